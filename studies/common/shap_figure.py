"""Plots of SHAP values."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from mdgen.constants import Floats
from studies.common.attribution import Attribution

_BINS = 80
_HALF_HEIGHT = 0.38


def shap_figure(panels: Mapping[str, Attribution], axis_label: str, most: int = 12) -> Figure:
    """One panel by title, with a row for each of the `most` important features and a dot a glass.

    Parameters
    ----------
    axis_label
        What the contributions are to, with its unit.
    """
    rows = min(most, max(len(each.names) for each in panels.values()))
    figure = Figure(figsize=(5.2 * len(panels) + 1, 0.3 * rows + 1.3), layout="constrained")
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, attribution) in zip(all_axes, panels.items(), strict=True):
        dots = _draw(axes, attribution, most)
        axes.set(title=title, xlabel=axis_label)
    bar = figure.colorbar(dots, ax=all_axes, label="Value of the feature", aspect=30, pad=0.02)
    bar.set_ticks([0, 1], labels=["low", "high"])
    return figure


def dependence_figure(attribution: Attribution, axis_label: str, most: int = 4) -> Figure:
    """A panel for each of the `most` important features: its contribution against its value."""
    names = list(attribution.importances)[:most]
    figure = Figure(figsize=(2.8 * len(names) + 0.5, 2.9), layout="constrained")
    all_axes = figure.subplots(1, len(names), squeeze=False, sharey=True)[0]
    for axes, name in zip(all_axes, names, strict=True):
        column = attribution.names.index(name)
        axes.axhline(0, color="0.6", lw=0.8, zorder=0)
        axes.scatter(attribution.features[:, column], attribution.contributions[:, column], s=6)
        axes.set_xlabel(name)
    all_axes[0].set_ylabel(axis_label)
    return figure


def _draw(axes: Axes, attribution: Attribution, most: int) -> PathCollection:
    names = list(attribution.importances)[:most]
    axes.axvline(0, color="0.6", lw=0.8, zorder=0)
    for row, name in enumerate(names):
        column = attribution.names.index(name)
        shifts = attribution.contributions[:, column]
        shades = _shades(attribution.features[:, column])
        dots = axes.scatter(
            shifts, row + _offsets(shifts), c=shades, s=7, lw=0, cmap="viridis", vmin=0, vmax=1
        )
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)
    return dots


def _shades(values: Floats) -> Floats:
    """0 to 1 by rank among the distinct values, so that a rare oxide's few amounts still show."""
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks / max(1, len(distinct) - 1)


def _offsets(shifts: Floats) -> Floats:
    """Spread the dots that share a bin to both sides of their row."""
    bins = np.digitize(shifts, np.histogram_bin_edges(shifts, _BINS))
    offsets = np.zeros(len(shifts))
    for each in np.unique(bins):
        places = np.arange(np.count_nonzero(bins == each))
        offsets[bins == each] = (places + 1) // 2 * (-1) ** places
    return _HALF_HEIGHT * offsets / max(4, np.abs(offsets).max())
