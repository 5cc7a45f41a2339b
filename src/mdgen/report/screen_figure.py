"""Young's modulus against density over a grid, as in Fig. 8 of Hu et al. (2020)."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from mdgen.models.screening import ScreenFindings, ScreenGoal
from mdgen.properties import PROPERTIES

_HEXAGONS_ACROSS = 60
_FINE_BINS = 900  # counted first, so that a huge grid costs the plot no memory
_PIECE = 1 << 20
_AXES = ("density_g_cm3", "young_GPa")


def screen_figure(found: ScreenFindings, goal: ScreenGoal, top: int, title: str) -> Figure:
    """A hexagonal histogram of every glass, with the bounds, the Pareto front and the best."""
    figure = Figure(figsize=(7.2, 5.4), dpi=120)
    axes = figure.add_axes((0.1, 0.1, 0.76, 0.82))
    limits = [_padded(*found.extremes[name]) for name in _AXES]
    x, y, counts = _fine_histogram(found, limits)
    hexagons = axes.hexbin(
        x,
        y,
        C=counts,
        reduce_C_function=sum,
        gridsize=_HEXAGONS_ACROSS,
        extent=(*limits[0], *limits[1]),
        cmap="plasma",
        linewidths=0.2,
    )
    hexagons.set_norm(LogNorm(1, max(10, np.max(np.asarray(hexagons.get_array())))))
    bar = figure.colorbar(
        hexagons, figure.add_axes((0.88, 0.1, 0.025, 0.82)), format="{x:,.0f}", label="Glasses"
    )
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    _shade_excluded(axes, goal, limits)
    axes.plot(*(found.front[name] for name in _AXES), ".-", c="#009E73", ms=4, label="Pareto front")
    axes.plot(
        *(found.best[name][:top] for name in _AXES),
        "o",
        markerfacecolor="white",
        markeredgecolor="black",
        label=f"Best {min(top, found.passed)}",
    )
    x_label, y_label = (PROPERTIES[key].label_with_unit for key in _AXES)
    axes.set(xlim=limits[0], ylim=limits[1], xlabel=x_label, ylabel=y_label)
    axes.set_title(title, fontsize=10, parse_math=False, wrap=True, y=1)
    axes.legend(loc="lower right", fontsize=9)
    return figure


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = max(0.05 * (high - low), 0.001 * high)
    return low - margin, high + margin


def _fine_histogram(found: ScreenFindings, limits: list[tuple[float, float]]) -> list[np.ndarray]:
    """The centres and counts of the occupied bins."""
    counts = np.zeros((_FINE_BINS, _FINE_BINS))
    for start in range(0, len(found.young_GPa), _PIECE):
        rows = slice(start, start + _PIECE)
        x, y = found.density_g_cm3[rows], found.young_GPa[rows]
        piece, *edges = np.histogram2d(x, y, bins=_FINE_BINS, range=limits)
        counts += piece
    occupied = np.nonzero(counts)
    centres = [
        (each[bins] + each[bins + 1]) / 2 for each, bins in zip(edges, occupied, strict=True)
    ]
    return [*centres, counts[occupied]]


def _shade_excluded(axes: Axes, goal: ScreenGoal, limits: list[tuple[float, float]]) -> None:
    label: str | None = "Outside the bounds"
    for name, (low, high) in zip(_AXES, limits, strict=True):
        span = axes.axvspan if name == "density_g_cm3" else axes.axhspan
        least, most = goal.bounds.get(name, (-math.inf, math.inf))
        for start, end in ((low, least), (most, high)):
            if start < end:
                span(
                    start,
                    end,
                    facecolor=(0.9, 0.9, 0.9, 0.6),
                    edgecolor="0.3",
                    ls="--",
                    label=label,
                )
                label = None
