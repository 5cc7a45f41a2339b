"""Ternary maps as inline SVG."""

from html import escape

import numpy as np

from mdgen.constants import Floats
from mdgen.report.page.blocks import Ternary, formula
from mdgen.report.page.svg import element, line, text, ticks

#: Of the first, second and third oxide: top, left and right.
_CORNERS = np.array([(156.0, 34.0), (38.0, 238.4), (274.0, 238.4)])
#: From dark blue to yellow, lighter all the way, so that it reads in grey too.
_COLOURS = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_BAR_X, _BAR_TOP, _BAR_HEIGHT, _BAR_STEPS = 310, 44, 170, 17


def ternary_svg(ternary: Ternary) -> str:
    """A marker for each glass, in the smallest triangle of round percentages that holds them."""
    percent, values = np.asarray(ternary.mol_percent, float), np.asarray(ternary.values, float)
    # The triangle starts at a multiple of 5 mol% of each oxide, and its sides span what is left.
    least = np.floor(percent.min(axis=0) / 5 + 0.02) * 5
    if least.sum() > 95:
        least[least.argmax()] -= 5
    span = 100 - least.sum()
    places = (percent - least) / span @ _CORNERS
    parts = [*_frame(ternary, least, span)]

    known = values[np.isfinite(values)]
    margin = 0.0
    if np.ptp(known) <= 1e-9:  # equal values still need a range for the colour bar
        margin = 0.01 * abs(known[0]) or 1
    low, high = known.min() - margin, known.max() + margin
    # Markers are nearly as wide as the usual gap between neighbours, in pixels.
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    to_nearest_other = np.where(apart > 1, apart, 99).min(axis=1)
    radius = np.clip(0.46 * np.median(to_nearest_other), 2.5, 11)
    fills = _colours((np.nan_to_num(values) - low) / (high - low))
    for (x, y), value, name, fill in zip(places, values, ternary.names, fills, strict=True):
        if np.isfinite(value):
            parts.append(
                f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.0f}" fill="{fill}">'
                f"<title>{escape(name)}: {value:.4g}</title></circle>"
            )
        else:
            cross = f"M{x - 4:.0f},{y - 4:.0f}l8,8m0,-8l-8,8"
            parts.append(
                f'<path class="failed" d="{cross}"><title>{escape(name)}: failed</title></path>'
            )
    parts += _colour_bar(low, high)
    parts.append(text(358, 14, ternary.label, "end"))
    return element(f"{ternary.label} in {'-'.join(ternary.oxides)}", parts)


def _frame(ternary: Ternary, least: Floats, span: float) -> list[str]:
    """Lines of constant mol% of each oxide, labelled along one edge each."""
    parts = []
    step = next(each for each in (1, 2, 5, 10, 20) if span / each <= 7)
    for oxide, (dx, dy, anchor) in enumerate([(15, 4, "start"), (-15, 4, "end"), (0, 24, "")]):
        for level in np.arange(step - least[oxide] % step, span - 1e-6, step):
            ends = [
                _CORNERS[oxide] * level / span + _CORNERS[other % 3] * (1 - level / span)
                for other in (oxide + 2, oxide + 1)
            ]
            parts.append(line(ends, "grid"))
            label = f"{least[oxide] + level:g}"
            parts.append(text(ends[0][0] + dx, ends[0][1] + dy, label, f"{anchor} faint"))
    parts.append(line([*_CORNERS, _CORNERS[0]], "axis"))
    for (x, y), dy, name, lowest in zip(
        _CORNERS, (-17, 38, 38), ternary.oxides, least, strict=True
    ):
        parts.append(text(x, y + dy, f"{formula(name)} {lowest + span:g}", "title"))
    return parts


def _colour_bar(low: float, high: float) -> list[str]:
    height = _BAR_HEIGHT // _BAR_STEPS
    parts = [
        f'<path d="M{_BAR_X},{_BAR_TOP + step * height}h9v{height}h-9" fill="{fill}"/>'
        for step, fill in enumerate(_colours(1 - (np.arange(_BAR_STEPS) + 0.5) / _BAR_STEPS))
    ]
    for value, label in ticks(low, high).items():
        y = _BAR_TOP + _BAR_HEIGHT * (high - value) / (high - low)
        parts.append(text(_BAR_X + 12, y + 4, label, "start"))
    return parts


def _colours(shares: Floats) -> list[str]:
    """The colour, as ``#rrggbb``, of each place from 0 to 1 along the colour bar."""
    stops = np.linspace(0, 1, len(_COLOURS))
    channels = np.column_stack([np.interp(shares, stops, each) for each in _COLOURS.T])
    return [f"#{rgb.tobytes().hex()}" for rgb in channels.astype(np.uint8)]
