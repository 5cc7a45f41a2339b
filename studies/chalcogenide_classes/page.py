"""Tables of the study of chalcogenide classes, from its jobs' results."""

from typing import Any

import pandas as pd

from mdgen.models.chalcogenides.property_classes import PROPERTIES
from mdgen.report.markdown import markdown_table

_METRICS = ("accuracy", "recall", "F1")
_NAMES = ("Tg", "Expansion", "Index")
#: What the text of Sci. Rep. (2025), s41598-025-04391-9, gives: by model, metric and % of labels.
PAPER = {
    "in the paper: its network": {
        "accuracy": {10: 0.782, 100: 0.846},
        "recall": {10: 0.735, 100: 0.885},
        "F1": {10: 0.678, 100: 0.821},
    },
    "in the paper: GraphSAGE": {
        "accuracy": {10: 0.723},
        "recall": {100: 0.769},
        "F1": {10: 0.527, 100: 0.819},
    },
    "in the paper: GCN": {"F1": {100: 0.716}},
}


def class_tables(jobs: list[dict[str, Any]]) -> dict[str, str]:
    """Markdown, by the name of its block in the page."""
    scores = pd.concat(
        pd.DataFrame(job["scores"]).assign(elements=job["elements"], repeat=repeat)
        for repeat, job in enumerate(jobs)
    )
    five, everything = (scores[scores["elements"] == each] for each in ("five", "all"))
    return {
        **{f"class-{metric}": _by_percent(five, metric) for metric in _METRICS},
        "class-five": _by_property(five[five["percent"] == 100]),
        "class-all": _by_property(everything),
    }


def _over_repeats(scores: pd.DataFrame, metric: str) -> str:
    means = scores.groupby("repeat")[metric].mean()
    return f"{means.mean():.3f} ± {means.std():.3f}"


def _by_percent(scores: pd.DataFrame, metric: str) -> str:
    percents = sorted(scores["percent"].unique())
    rows = [
        [model, *(_over_repeats(part, metric) for _, part in own.groupby("percent"))]
        for model, own in scores.groupby("model", sort=False)
    ]
    rows += [
        [model, *(figures[metric].get(percent, "") for percent in percents)]
        for model, figures in PAPER.items()
        if metric in figures
    ]
    return markdown_table([metric.capitalize(), *(f"{each:.0f}%" for each in percents)], rows)


def _by_property(scores: pd.DataFrame) -> str:
    rows = []
    for model, own in scores.groupby("model", sort=False):
        totals = own.groupby("property").agg({"accuracy": "mean", "tested": "sum"})
        totals = totals.loc[list(PROPERTIES)]
        means = (_over_repeats(own, metric) for metric in _METRICS)
        rows.append([model, *(f"{each:.3f}" for each in totals["accuracy"]), *means])
    counted = (f"{name} ({count:,})" for name, count in zip(_NAMES, totals["tested"], strict=True))
    return markdown_table(["Accuracy (glasses)", *counted, "Mean", "Recall", "F1"], rows)
