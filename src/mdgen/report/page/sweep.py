"""The section that compares potentials, cooling rates and box sizes."""

import numpy as np
import pandas as pd

from mdgen.dataset.rows import BASE
from mdgen.dataset.variants import VARIANTS
from mdgen.report.page.blocks import Block, Chart, Charts, Series, Table, Tabs, number
from mdgen.report.page.dataset_contents import (
    NETWORK,
    QUANTITIES,
    DatasetContents,
    Quantity,
    part_shown,
)

_AXES = {"potential": "Potential", "cooling_rate_K_per_ps": "Cooling rate, K/ps", "atoms": "Atoms"}
_DRAWN = QUANTITIES + NETWORK
_MOST_CURVES, _MOST_SETTINGS = 8, 200


def sweep_section(contents: DatasetContents) -> list[Block]:
    """Empty unless some runs have another setting than the base."""
    glasses = contents.all_glasses
    if len(glasses) == len(contents.glasses):
        return []
    columns = ["name", *contents.base, "cooling_rate_K_per_ps", "atoms"]
    columns += [f"{x.column}{end}" for x in contents.held(_DRAWN) for end in ("", "_error")]
    glasses = glasses[columns].assign(setting=_settings(contents, glasses))
    base = glasses[contents.is_base(glasses)].drop_duplicates("name").set_index("name")
    others = list(glasses[~contents.is_base(glasses)].groupby("setting", sort=False))
    rows = []
    for setting, swept in others[:_MOST_SETTINGS]:
        swept = swept.drop_duplicates("name").set_index("name")
        shared = swept.index.intersection(base.index)
        changes = [_change(swept.loc[shared], base.loc[shared], x) for x in contents.quantities]
        rows.append([setting, len(shared), *changes])
    panels = {
        label.partition(",")[0]: blocks
        for axis, label in _AXES.items()
        if (blocks := _along(contents, glasses, axis))
    }
    return [
        "Mean change from the base setting, over the glasses that were made with both. ± is the "
        "standard error from the scatter of the runs, where replicas or a fit give one. The other "
        "sections show the base setting alone.",
        Table(["Setting", "Glasses", *(x.label for x in contents.quantities)], rows),
        *part_shown(len(rows), len(others), "settings"),
        *([Tabs(panels)] if panels else []),
    ]


def _settings(contents: DatasetContents, glasses: pd.DataFrame) -> list[str]:
    """A sweep's label, like ``potential=shik,atoms=700``; merged rows get one of that form."""
    return [
        row["variant"]
        if row["variant"] != BASE
        else ",".join(f"{x}={row[x]}" for x in VARIANTS if row[x] != contents.base[x])
        for row in glasses[["variant", *VARIANTS]].to_dict("records")
    ]


def _change(swept: pd.DataFrame, base: pd.DataFrame, quantity: Quantity) -> str:
    """The mean change of one quantity from `base` to `swept`, with its sign and its error."""
    changes = (swept[quantity.column] - base[quantity.column]).dropna()
    if not len(changes):
        return number(None, 0)
    variances = sum(rows[f"{quantity.column}_error"][changes.index] ** 2 for rows in (swept, base))
    error = np.sqrt(np.sum(np.asarray(variances))) / len(changes)
    sign = "+" if round(changes.mean(), quantity.digits) > 0 else ""
    return sign + number(changes.mean(), quantity.digits, error)


def _along(contents: DatasetContents, glasses: pd.DataFrame, axis: str) -> list[Block]:
    """Each quantity against one axis, with a curve for each glass and setting of the other axes."""
    # Take this axis out of labels like "potential=shik,atoms=700". What is left names a curve.
    rest = glasses["setting"].str.replace(f"(^|,){axis}=[^,]*", "", regex=True).str.strip(",")
    if (rest == glasses["setting"]).all():
        return []
    names = glasses["name"] + np.where(rest == "", "", " (" + rest + ")")
    glasses = _placed_on_axis(contents, glasses, axis)

    # A curve needs two settings. Those at the base setting of the other axes come first.
    varied = glasses["setting"].groupby(names).transform("nunique") > 1
    off_base = rest[varied] != ""
    order = list(names[off_base.sort_values(kind="stable").index].unique())
    curves = {x: glasses[names == x].sort_values("place") for x in order[:_MOST_CURVES]}
    if not curves:
        return []
    tick_places = pd.concat(curves.values()).groupby("tick")["place"].mean().dropna()
    x_ticks = {place: str(tick) for tick, place in tick_places.items()}

    charts = []
    for each in contents.held(_DRAWN):
        series = [
            Series(x, rows["place"], rows[each.column], "joined", n, rows[f"{each.column}_error"])
            for n, (x, rows) in enumerate(curves.items())
            if rows[each.column].count()
        ]
        if series:
            charts.append(Chart(_AXES[axis], each.label, series, x_ticks=x_ticks))
    return [Charts(charts), *part_shown(len(curves), len(order), "curves")]


def _placed_on_axis(contents: DatasetContents, glasses: pd.DataFrame, axis: str) -> pd.DataFrame:
    """`glasses` with each one's ``place`` along the axis, and the label of its ``tick`` there."""
    if axis == "potential":
        levels = list(dict.fromkeys([contents.base[axis], *glasses[axis]]))
        return glasses.assign(place=glasses[axis].map(levels.index), tick=glasses[axis])
    # A box has a few more atoms than were asked for, so the ticks show what the sweep asked.
    asked = glasses["setting"].str.extract(f"{axis}=([^,]*)")[0].astype(float)
    of_base = glasses[axis][asked.isna()].median()
    ticks = asked.fillna(of_base).map("{:g}".format)
    return glasses.assign(place=np.log10(glasses[axis]), tick=ticks)
