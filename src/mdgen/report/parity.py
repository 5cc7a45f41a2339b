"""Parity plots: predictions against MD."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mdgen.learn.statistics import Z_90
from mdgen.models.md.validation import ComparedPredictions, scores
from mdgen.properties import SIMULATED
from mdgen.report.labels import PREDICTOR_LABELS, PROPERTY_LABELS, counted

# Okabe and Ito's colours, with shapes as well for print.
_COLOURS = ("#000000", "#56B4E9", "#009E73", "#D55E00", "#0072B2", "#CC79A7", "#E69F00")
_MARKERS = "*os^DvP"
_MODELS = ("gaussian-process", "gbm-lasso")


def parity_figure(splits: Mapping[str, ComparedPredictions]) -> Figure:
    """A row of panels for each model and a column for each property, marked by oxide count.

    Training glasses are grey if there are validation glasses to show.
    """
    figure = Figure(figsize=(11.5, 8.2), layout="constrained")
    panels = figure.subplots(len(_MODELS), len(SIMULATED))
    for column in range(len(SIMULATED)):
        shown = np.concatenate(
            [
                values[:, column]
                for each in splits.values()
                for values in (each.glasses.values, *(each.by_predictor[x] for x in _MODELS))
            ]
        )
        margin = max(0.06 * np.ptp(shown), 0.01 * shown.max())
        limits = np.array([shown.min() - margin, shown.max() + margin])
        for axes, model in zip(panels[:, column], _MODELS, strict=True):
            _draw(axes, splits, model, column, limits)
    keys: dict[str, Artist] = {}
    for axes in panels[:, 0]:
        handles, labels = axes.get_legend_handles_labels()
        keys.update(zip(labels, handles, strict=True))
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=8, frameon=False)
    return figure


def _draw(
    axes: Axes, splits: Mapping[str, ComparedPredictions], model: str, column: int, ends: np.ndarray
) -> None:
    name, unit = PROPERTY_LABELS[SIMULATED[column]]
    split = "validation" if "validation" in splits else "training"
    predictions = splits[split]
    simulated = predictions.glasses.values[:, column]
    predicted = predictions.by_predictor[model][:, column]
    axes.fill_between(ends, 0.9 * ends, 1.1 * ends, color="0.93", lw=0, label="within 10%")
    axes.plot(ends, ends, color="0.45", lw=0.8)
    if split == "validation":
        trained = splits["training"]
        fitted = trained.glasses.values[:, column], trained.by_predictor[model][:, column]
        axes.scatter(*fitted, s=8, color="0.65", linewidths=0, label="training")
        if model in predictions.stds:
            bars = Z_90 * predictions.stds[model][:, column]
            axes.vlines(
                simulated, predicted - bars, predicted + bars, "0.5", lw=0.5, label="90% interval"
            )
    counts = predictions.oxide_counts
    for count in np.unique(counts):
        style = (count - 1) % len(_COLOURS)
        axes.scatter(
            simulated[counts == count],
            predicted[counts == count],
            s=70 if count == 1 else 26,
            color=_COLOURS[style],
            marker=_MARKERS[style],
            edgecolors="white",
            linewidths=0.3,
            label=counted(count, "oxide", "oxides"),
            zorder=3 + 1 / count,
        )
    rmse = scores(simulated, predicted)["rmse"]
    axes.text(0.04, 0.96, f"RMSE {rmse:.3g} {unit}", transform=axes.transAxes, va="top")
    axes.set(xlim=ends, ylim=ends, aspect="equal")
    axes.set(xlabel=f"MD, {unit}", ylabel=f"{PREDICTOR_LABELS[model]}, {unit}")
    axes.set_title(f"{name}: {split} ({counted(len(counts), 'glass', 'glasses')})", fontsize=11)
