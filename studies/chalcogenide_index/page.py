"""Tables and figures of the chalcogenide refractive index study, from its jobs' results."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import mean_absolute_error, r2_score

from mdgen.models.chalcogenides.gaussian_process import BANDS
from mdgen.report.markdown import markdown_table
from studies.chalcogenide_index import study as study
from studies.common.attribution import Attribution
from studies.common.shap_figure import dependence_figure, shap_figure

Jobs = list[dict[str, Any]]
#: Test R² on one split, from Tables 1 and 2 of Molecules 30, 1745 (2025).
PAPER = {
    "random forest": 0.865,
    "gradient boosting": 0.856,
    "AdaBoost": 0.820,
    "extra trees": 0.879,
    "histogram boosting": 0.850,
    "LightGBM": 0.859,
    "CatBoost": 0.892,
    "XGBoost": 0.868,
    study.PAPERS_STACK: 0.8985,
}
_TITLES = {"random": "Random splits", "publication": "By publication", "films": "Si-Ge-Te films"}


def index_tables(jobs: Jobs) -> dict[str, str]:
    """Markdown, by the name of its block in the page."""
    return {"index-scores": _scores(jobs), "index-coverage": _coverage(jobs)}


def index_figures(jobs: Jobs) -> dict[str, Figure]:
    """The shipped model's parity plot, and CatBoost's SHAP values."""
    shap = _of(jobs, "films")[0]["shap"]
    features, contributions = np.array(shap["features"]), np.array(shap["contributions"])
    attribution = Attribution(tuple(shap["names"]), features, contributions, shap["baseline"])
    label = "SHAP value for the index"
    return {
        "parity": _parity(jobs),
        "shap": shap_figure({"CatBoost": attribution}, label),
        "dependence": dependence_figure(attribution, label),
    }


def _of(jobs: Jobs, kind: str) -> Jobs:
    return [job for job in jobs if job["kind"] == kind]


def _pooled(jobs: Jobs, kind: str) -> pd.DataFrame:
    """A row for each test glass of each split, and a column for each model."""
    keys = ("measured", "std", "in_training_range")
    return pd.concat(
        pd.DataFrame(job["predictions"] | {key: job[key] for key in keys})
        for job in _of(jobs, kind)
    )


def _scores(jobs: Jobs) -> str:
    names = list(jobs[0]["predictions"])
    random, folds = (
        pd.DataFrame(
            {name: r2_score(job["measured"], job["predictions"][name]) for name in names}
            for job in _of(jobs, kind)
        )
        for kind in ("random", "publication")
    )
    pooled, films = _pooled(jobs, "publication"), _pooled(jobs, "films")
    header = [
        *("Model", "Paper", f"R², {len(random)} random splits", "Splits won"),
        *("R² by publication", "Mean of its folds", "Its MAE", "R², films", "MAE, films"),
    ]
    rows = [
        [
            name,
            PAPER.get(name, ""),
            f"{random[name].mean():.3f} ± {random[name].std():.3f}",
            "" if name == study.BASELINE else (random[name] > random[study.BASELINE]).sum(),
            f"{r2_score(pooled['measured'], pooled[name]):.3f}",
            f"{folds[name].mean():.3f}",
            f"{mean_absolute_error(pooled['measured'], pooled[name]):.3f}",
            f"{r2_score(films['measured'], films[name]):.2f}",
            f"{mean_absolute_error(films['measured'], films[name]):.2f}",
        ]
        for name in names
    ]
    weight = np.mean([job["stack_weights"][study.PROCESS] for job in jobs])
    return (
        f"{markdown_table(header, rows)}\n\n{len(pooled)} glasses and {jobs[0]['features']} "
        f"features. In the last stack the process has a mean weight of {weight:.2f}. "
        f"{(~films['in_training_range']).sum()} of the {len(films)} films are outside the "
        "training range of the infrared index."
    )


def _coverage(jobs: Jobs) -> str:
    unseen = pd.concat(pd.DataFrame(job["bands"]) for job in _of(jobs, "publication"))
    tests = {f"New publications, {BANDS[band]}": unseen[unseen["band"] == band] for band in BANDS}
    tests |= {
        f"Random splits, {BANDS['nd']}": _pooled(jobs, "random"),
        "Films, 1.55 µm": _pooled(jobs, "films"),
    }
    header = [
        *("Test", "Points", "Median error", "MAE", "ExtraTrees' MAE", "Median std"),
        *("Within 1 std", "Within 1.96 std"),
    ]
    rows = []
    for title, points in tests.items():
        errors = (points[study.PROCESS] - points["measured"]).abs()
        baseline = mean_absolute_error(points["measured"], points[study.BAND_BASELINE])
        sizes = (errors.median(), errors.mean(), baseline, points["std"].median())
        shares = ((errors <= width * points["std"]).mean() for width in (1, 1.96))
        rows.append(
            [title, len(points), *map("{:.3f}".format, sizes), *map("{:.0%}".format, shares)]
        )
    return markdown_table(header, rows)


def _parity(jobs: Jobs) -> Figure:
    figure = Figure(figsize=(10.5, 3.7), layout="constrained")
    for axes, (kind, title) in zip(figure.subplots(1, 3), _TITLES.items(), strict=True):
        points, ends = _pooled(jobs, kind), (2.2, 3.9) if kind == "films" else (1.8, 4.6)
        axes.plot(ends, ends, color="0.45", lw=0.8)
        bars = points["std"] if kind == "films" else None
        axes.errorbar(
            points["measured"], points[study.PROCESS], bars, fmt="o", ms=2.5, elinewidth=0.5
        )
        axes.set(title=title, xlabel="Measured index", ylabel="Gaussian process", aspect="equal")
    return figure
