"""Drops the small amounts of what a model or a potential lacks, and keeps account of them."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mdgen.chemistry.elements import molar_mass_g_mol
from mdgen.errors import option
from mdgen.spreadsheets.amounts import Amounts, Errors, Flags, dry_hint, rows_where, totals_of
from mdgen.spreadsheets.headings import AmountHeading
from mdgen.units import Floats

#: A message suggests dropping an amount only up to this size.
_LARGEST_TRACE_PERCENT = 2
#: For a part whose formula is unknown, the molar mass of silica stands in.
_USUAL_MOLAR_MASS_G_MOL = 60.0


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
    for part, values in percent.items():
        if part.kind in ("oxide", "element") and (known is None or part.name in known):
            kept[part] = values
            continue
        largest = float(values.max())
        for row in rows_where(values > 0):
            if values[row] >= ignore_below - 1e-12:
                errors.setdefault(row, _cannot_be_used(part, values[row], largest, known))
            else:
                trace = f"{values[row]:g}% {part.name}"
                listed[row] = f"{listed[row]}, {trace}" if listed[row] else trace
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
    part: AmountHeading, percent: float, largest_percent: float, known: Collection[str] | None
) -> str:
    message = f"it has {percent:g}% {part.name}, which cannot be used"
    if part.kind == "unknown":
        message += (
            ". If that column is an oxide, head it with its formula. If it is no part of the "
            "glass, end its heading with a unit, such as (GPa) or (none)"
        )
    if percent <= _LARGEST_TRACE_PERCENT:
        message += f". {option('ignore_below', 0.5)} drops such traces under 0.5% and lists them"
        enough = (math.floor(10 * largest_percent + 1e-9) + 1) / 10  # the next tenth above it
        if 0.5 < enough <= _LARGEST_TRACE_PERCENT:
            message += f"; {part.name} would need {option('ignore_below', enough)}"
    message += dry_hint([part.name])
    usable = "simple oxides" if known is None else ", ".join(sorted(known))
    return f"{message}. Usable are {usable}"
