"""The tables and the extrapolation figure of the study's page."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from mdgen.report.markdown import markdown_table

_MODELS = {
    "GBM": "GBM",
    "RF": "Random forest",
    "XGB": "XGBoost",
    "ANN": "Neural network",
    "SVR": "SVR",
    "ridge": "Quadratic ridge",
    "makishima": "MM alone",
    "residual": "**MM + GBM**, trained on kept rows",
    "descriptors": "MM + GBM on four descriptors, trained on kept rows",
    "GBM_filtered": "Control: GBM, trained on kept rows",
    "residual_unfiltered": "Control: MM + GBM, trained on all rows",
}
_WAYS = {
    "filtered": "Kept rows, measured density",
    "unfiltered": "All rows, measured density",
    "unfiltered_without_density": "All rows, predicted density",
    "silicates_without_density": "All silicates, predicted density",
}
#: What the paper reports, on its own data, and the way of scoring that each figure belongs to.
_PAPER = {
    "GBM": ("0.910 / - / -", "unfiltered"),
    "residual": ("0.962 / 7.04 / 0.77", "filtered"),
    "descriptors": ("0.932 / - / -", "filtered"),
}
_PAPER_RISING = ("Y2O3", "La2O3", "MgO", "Li2O", "Ma", "ACFS", "Re/Al", "IMO/Si")
_EXTRAPOLATED = ("GBM", "ridge", "makishima", "residual", "residual_unfiltered")


def page_blocks(study: dict[str, Any]) -> dict[str, str]:
    """By the name of its block, each table of the page."""
    test, count = study["test"], study["glasses"]

    def every_way(scored: dict[str, Any], models: Any) -> str:
        rows = ([_MODELS[name], *(_cell(scored[way][name]) for way in _WAYS)] for name in models)
        return markdown_table(["R² / MSE / median error", *_WAYS.values()], rows)

    trends = {}
    for features in study["shap"].values():
        for rank, (name, trend) in enumerate(features.items(), 1):
            rank_text = f"{rank} of {len(features)}"
            trends[name] = [rank_text, f"{trend['mean_GPa']:.2f}", f"{trend['correlation']:+.2f}"]
    return {
        "glasses": markdown_table(
            ["Glasses", "Cleaned", "Kept by the filter", "Test (kept)", "Extrapolation (kept)"],
            [
                ["The paper", "2,861", "2,463", "a fifth", "29"],
                [
                    "Here",
                    f"{count['cleaned']:,}",
                    f"{count['kept']:,}",
                    f"{count['test']} ({count['test_kept']})",
                    f"{count['extrapolation']} ({count['extrapolation_kept']})",
                ],
            ],
        )
        + f"\n\nThe oxides are {', '.join(study['oxides'])}.",
        "recipe": markdown_table(
            ["R² / MSE / median error", "The paper", "Here"],
            ([_MODELS[name], its, _cell(test[way][name])] for name, (its, way) in _PAPER.items()),
        ),
        "test": every_way(test, _MODELS),
        "shap": markdown_table(
            ["Feature", "Rank", "Mean absolute SHAP value, GPa", "Correlation with the feature"],
            ([name, *trends[name]] for name in _PAPER_RISING),
        ),
        "extrapolation": every_way(study["extrapolation"], _EXTRAPOLATED),
    }


def _cell(scores: dict[str, float]) -> str:
    return "{r2:.3f} / {mse_GPa2:.1f} / {median_error_GPa:.2f}".format(**scores)


def errors_figure(panels: dict[str, pd.DataFrame]) -> Figure:
    """By title, the errors of GBM and of MM + GBM against the measured E."""
    figure = Figure(figsize=(5.2 * len(panels), 3.8), layout="constrained")
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, table) in zip(all_axes, panels.items(), strict=True):
        axes.axhline(0, color="0.45", lw=0.8, zorder=0)
        for name, label, colour, marker in (
            ("GBM", "GBM", "#D55E00", "^"),
            ("residual", "MM + GBM", "#0072B2", "o"),
        ):
            errors, size = table[name] - table["measured"], 8 if len(table) > 100 else 24
            axes.scatter(table["measured"], errors, size, colour, marker=marker, lw=0, label=label)
        axes.set(title=title, xlabel="Measured E, GPa", ylabel="Predicted less measured E, GPa")
    all_axes[-1].legend()
    return figure
