"""Charts as inline SVG.

A page has up to a few hundred, and Matplotlib takes about 0.1 s for each. These take a millisecond,
and every point has a tooltip. Colours and fonts come from the page's style sheet.
"""

import math
from collections.abc import Callable, Iterator
from html import escape

import numpy as np

from mdgen.constants import Floats
from mdgen.report.page.blocks import Chart, Series

WIDTH, HEIGHT = 360, 280
COLOURS = 8
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 346, 26, 236
Scale = Callable[[Floats], Floats]


def chart_svg(chart: Chart) -> str:
    """The chart as an ``<svg>`` element, with all its text escaped."""
    x_range, y_range = _ranges(chart)

    def to_x(x: Floats) -> Floats:
        return np.interp(x, x_range, (_LEFT, _RIGHT))

    def to_y(y: Floats) -> Floats:
        return np.interp(y, y_range, (_BOTTOM, _TOP))

    parts = []
    for y, label in ticks(*y_range).items():
        at = to_y(np.array(y))
        parts.append(line([(_LEFT, at), (_RIGHT, at)], "grid"))
        parts.append(text(_LEFT - 6, at + 4, label, "end"))
    for x, label in (chart.x_ticks or ticks(*x_range)).items():
        at = to_x(np.array(x))
        parts.append(line([(at, _BOTTOM), (at, _BOTTOM + 4)], "axis"))
        parts.append(text(at, _BOTTOM + 17, label))
    parts.append(line([(_LEFT, _TOP), (_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)], "axis"))
    if chart.parity:
        parts.append(line([(_LEFT, _BOTTOM), (_RIGHT, _TOP)], "axis"))
    middle = (_LEFT + _RIGHT) / 2
    parts.append(_legend(chart) if chart.legend else text(middle, 15, chart.title, "title"))
    parts.append(text(middle, HEIGHT - 9, chart.x_label))
    parts.append(f'<g transform="rotate(-90)">{text(-(_TOP + _BOTTOM) / 2, 13, chart.y_label)}</g>')
    for place, series in enumerate(chart.series):
        marks = "".join(_marks(series, place, len(chart.series), to_x, to_y))
        parts.append(f'<g class="c{series.colour % COLOURS}">{marks}</g>')
    return element(f"{chart.title} {chart.y_label} against {chart.x_label}", parts)


def element(description: str, parts: list[str]) -> str:
    label = escape(description.strip())
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}">'
        f"{''.join(parts)}</svg>"
    )


def text(x: float | Floats, y: float | Floats, content: str, style: str = "") -> str:
    classes = f' class="{style}"' if style else ""
    return f'<text x="{x:.0f}" y="{y:.0f}"{classes}>{escape(content)}</text>' if content else ""


def line(points: list, style: str) -> str:
    return f'<path class="{style}" d="M{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}"/>'


def ticks(low: float, high: float) -> dict[float, str]:
    """Up to seven round values in the range, with their labels."""
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(x * power for x in (1, 2, 5, 10) if (high - low) / (x * power) < 6.5)
    digits = max(0, -math.floor(math.log10(step) + 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {k * step: f"{k * step:.{digits}f}".replace("-", "−") for k in multiples}


def _legend(chart: Chart) -> str:
    """The labels in their colours, in place of a title."""
    keys = (f'<tspan class="c{x.colour % COLOURS}">{escape(x.label)}</tspan>' for x in chart.series)
    return f'<text x="{(_LEFT + _RIGHT) // 2}" y="15" class="key">{"&ensp;".join(keys)}</text>'


def _columns(series: Series) -> tuple[Floats, Floats, Floats, np.ndarray]:
    """x, y and error of the points that have a value, and their places in the series."""
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    errors = np.zeros(len(y)) if series.errors is None else np.asarray(series.errors, float)
    kept = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    return x[kept], y[kept], np.nan_to_num(errors[kept]), kept


def _ranges(chart: Chart) -> tuple[tuple[float, float], tuple[float, float]]:
    """The limits of the x and y axes, which hold every point and error bar."""
    columns = [_columns(series) for series in chart.series]
    x, y, errors, _ = (np.concatenate(parts) for parts in zip(*columns, strict=True))
    y = np.concatenate([y - errors, y + errors]).clip(max=chart.y_most or np.inf)
    if chart.parity:
        both = _padded(np.concatenate([x, y]))
        return both, both
    if chart.series[0].style == "bars":
        return (x.min() - 0.6, x.max() + 0.6), (0, 1.05 * y.max() or 1)
    return _padded(x, 0.12 if chart.x_ticks else 0.04), _padded(y)


def _padded(values: Floats, share: float = 0.05) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    margin = max(share * (high - low), 0.005 * abs(high)) or 1
    return low - margin, high + margin


def _marks(series: Series, place: int, count: int, to_x: Scale, to_y: Scale) -> Iterator[str]:
    """The SVG elements of one series, which is number `place` of the `count` in its chart."""
    x, y, errors, kept = _columns(series)
    across, up = to_x(x), to_y(y)
    if not len(x):
        return
    if series.style in ("line", "joined"):
        yield line(list(zip(across, up, strict=True)), "curve")
    if series.style == "dots":
        # Each dot is a line of no length with round ends, which takes less room than a circle.
        path = "".join(f"M{a:.1f},{b:.1f}h0" for a, b in zip(across, up, strict=True))
        yield f'<path class="dots" stroke-width="{3 if len(x) > 80 else 5}" d="{path}"/>'
    if series.style == "bars":
        width = 0.8 * (to_x(x[:1] + 0.5)[0] - to_x(x[:1] - 0.5)[0]) / count
        for left, top, value in zip(across + (place - count / 2) * width, up, y, strict=True):
            yield (
                f'<rect x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" '
                f'height="{_BOTTOM - top:.1f}"><title>{value:.3f}</title></rect>'
            )
    if errors.any():
        bars = zip(across, to_y(y - errors), to_y(y + errors), strict=True)
        path = "".join(f"M{a:.1f},{low:.1f}V{high:.1f}" for a, low, high in bars)
        yield f'<path class="error" d="{path}"/>'
    if series.style in ("points", "joined"):
        radius = 3 if len(x) < 150 else 2
        for a, b, value, error, row in zip(across, up, y, errors, kept, strict=True):
            name = series.label if series.names is None else series.names[row]
            tip = escape(f"{name}: {value:.4g}" + (f" ± {error:.2g}" if error else ""))
            yield f'<circle cx="{a:.1f}" cy="{b:.1f}" r="{radius}"><title>{tip}</title></circle>'
