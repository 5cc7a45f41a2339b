"""The tables and the figure of the study's page."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mdgen.report.markdown import markdown_table

_PROPERTIES = {
    "density_g_cm3": ("Density, g/cm³", ".4f"),
    "young_GPa": ("E, GPa", ".2f"),
    "shear_GPa": ("G, GPa", ".2f"),
}
_PREDICTORS = {
    "calibrated": "`calibrated`",
    "without_md": "The same without MD",
    "ridge": "Quadratic ridge",
    "robust_ridge": "Quadratic ridge, Huber loss",
    "ridge_on_all": "Quadratic ridge, trained on all oxides",
    "md": "`md` alone",
}
_COVERED = ("density_g_cm3", "young_GPa", "shear_GPa", "bulk_GPa", "poisson")


def page_blocks(study: dict[str, Any]) -> dict[str, str]:
    """By the name of its block, each table of the page."""
    domain = study["domain"]
    gains = [
        " / ".join(
            f"{1 - domain[name]['calibrated'][key] / domain[name]['ridge'][key]:.0%}"
            for key in ("rmse", "median_error")
        )
        for name in _PROPERTIES
    ]
    subsets = {
        "The paper's domain": "domain",
        "All rows": "all",
        "In the training range": "in_range",
        "Outside it": "out_of_range",
    }
    coverage = markdown_table(
        ["Within 1.645 std", "Density", "E", "G", "K", "Poisson's ratio"],
        (
            [label, *(f"{study[key][name]['calibrated']['coverage_90']:.1%}" for name in _COVERED)]
            for label, key in subsets.items()
        ),
    )
    weights = study["md_weights"]
    return {
        "domain": _table([*_rows(domain), ["`calibrated`'s gain on the ridge", *gains]]),
        "all": _table(
            [
                *_rows(study["all"]),
                *_rows(study["in_range"], "In range: ", ["calibrated"]),
                *_rows(study["out_of_range"], "Out of range: ", ["calibrated"]),
            ]
        ),
        "coverage": coverage,
        "simple": _table(_rows(study["simple"])),
        "few": _table(_rows(study["few"], only=["calibrated", "without_md", "ridge"])),
        "basis": (
            f"The shipped model and these tables rest on {study['md_glasses']} simulated glasses. "
            f"The fitted weight of MD is {weights['packing']:.2f} for density, "
            f"{weights['young']:.2f} for E and {weights['ratio']:.2f} for K/G."
        ),
    }


def _table(rows: Iterable[list[str]]) -> str:
    return markdown_table(["RMSE / median error", *(x for x, _ in _PROPERTIES.values())], rows)


def _rows(
    scored: dict[str, Any], prefix: str = "", only: Iterable[str] = _PREDICTORS
) -> list[list[str]]:
    rows = [[f"{prefix}Test rows", *(f"{scored[name]['rows']:,}" for name in _PROPERTIES)]]
    for predictor in only:
        if all(predictor in scored[name] for name in _PROPERTIES):
            cells = [
                "{rmse:{0}} / {median_error:{0}}".format(form, **scored[name][predictor])
                for name, (_, form) in _PROPERTIES.items()
            ]
            rows.append([prefix + _PREDICTORS[predictor], *cells])
    return rows


def parity_figure(measured: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    """Held-out predictions against measurements, misprints included, for the same rows."""
    figure = Figure(figsize=(10.5, 3.6), layout="constrained")
    for axes, (name, (label, _)) in zip(figure.subplots(1, 3), _PROPERTIES.items(), strict=True):
        rows = measured[name].notna()
        x, y = measured.loc[rows, name], predicted.loc[rows, name]
        ends = np.array([0.95 * min(x.min(), y.min()), 1.03 * max(x.max(), y.max())])
        axes.plot(ends, ends, color="0.45", lw=0.8, zorder=0)
        axes.scatter(x, y, s=6, lw=0, alpha=0.5, color="#0072B2")
        axes.set(xlim=ends, ylim=ends, aspect="equal", xlabel="Measured", ylabel="Predicted")
        axes.set_title(f"{label} ({len(x):,} rows)", fontsize=11)
    return figure
