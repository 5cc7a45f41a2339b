"""Drops the small amounts of what a model or a potential lacks, and keeps account of them."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mdgen.chemistry.element_glasses import molar_mass_g_mol
from mdgen.constants import Floats
from mdgen.errors import option
from mdgen.spreadsheets.oxide_headings import AmountHeading
from mdgen.spreadsheets.totals_and_fractions import (
    Amounts,
    Errors,
    Flags,
    dry_hint,
    rows_where,
    totals_of,
)

#: A message suggests dropping an amount only up to this size.
_LARGEST_TRACE_PERCENT = 2
#: For a part whose formula is unknown, the molar mass of silica stands in.
_USUAL_MOLAR_MASS_G_MOL = 60.0
UNKNOWN_COLUMN_ADVICE = (
    "If such a column is an oxide, head it with its formula, or add it to that oxide's column. "
    "If it is no part of the glass, end its heading with (none), or with a unit such as (GPa)"
)


class DroppedTraces(NamedTuple):
    """What is left of a table's amounts, and what each glass lost.

    Attributes
    ----------
    kept
        The usable parts, in percent.
    listed
        For each glass, a text like ``0.2% SO3, 0.1% Cl``.
    percent
        For each glass, the share that it lost: in mol% or in wt%, whichever is larger.
    """

    kept: Amounts
    listed: list[str]
    percent: Floats


def drop_traces(
    percent: Amounts,
    by_weight: Flags,
    known: Collection[str] | None,
    ignore_below: float,
    errors: Errors,
) -> DroppedTraces:
    """Leave out every part that is not `known`. A row with `ignore_below` or more gets an error."""
    kept = {}
    listed = [""] * len(by_weight)
    too_large: dict[int, dict[AmountHeading, float]] = {}
    for part, values in percent.items():
        if part.kind in ("oxide", "element") and (known is None or part.name in known):
            kept[part] = values
            continue
        for row in rows_where(values > 0):
            if values[row] >= ignore_below - 1e-12:
                too_large.setdefault(row, {})[part] = values[row]
            else:
                trace = f"{values[row]:g}% {part.name}"
                listed[row] = f"{listed[row]}, {trace}" if listed[row] else trace

    # One limit is advised for the whole table, so that the user need not try again and again.
    sizes = [max(parts.values()) for parts in too_large.values()]
    largest_trace = max((size for size in sizes if size <= _LARGEST_TRACE_PERCENT), default=0)
    next_tenth = (math.floor(10 * largest_trace + 1e-9) + 1) / 10
    for row, parts in too_large.items():
        errors.setdefault(row, _cannot_be_used(parts, max(next_tenth, 0.5), known))
    return DroppedTraces(kept, listed, _lost_percent(percent, kept, by_weight))


def _lost_percent(percent: Amounts, kept: Amounts, by_weight: Flags) -> Floats:
    lost = np.zeros(len(by_weight))
    if len(kept) == len(percent):
        return lost
    in_other_basis = {}
    for part, values in percent.items():
        molar_mass = molar_mass_g_mol(part.name) or _USUAL_MOLAR_MASS_G_MOL
        in_other_basis[part] = np.where(by_weight, values / molar_mass, values * molar_mass)
    for amounts in (percent, in_other_basis):
        dropped = {part: values for part, values in amounts.items() if part not in kept}
        totals = totals_of(amounts)
        lost = np.maximum(lost, 100 * totals_of(dropped) / np.where(totals > 0, totals, 1))
    return lost


def _cannot_be_used(
    percents: dict[AmountHeading, float], advised_limit: float, known: Collection[str] | None
) -> str:
    """The message for one row. It names every part that is in the way, the largest first."""
    parts = sorted(percents, key=lambda part: -percents[part])
    found = " and ".join(f"{percents[part]:g}% {part.name}" for part in parts)
    message = f"it has {found}, which cannot be used"
    if any(part.kind == "unknown" for part in parts):
        message += f". {UNKNOWN_COLUMN_ADVICE}"
    if percents[parts[0]] < advised_limit:
        message += f". {option('ignore_below', advised_limit)} drops such traces and lists them"
    message += dry_hint([part.name for part in parts])
    usable = "simple oxides" if known is None else ", ".join(sorted(known))
    return f"{message}. Usable are {usable}"
