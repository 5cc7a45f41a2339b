"""Finds the parts of a glass among the columns whose headings name no oxide.

Such a column, like ``Alumina`` or ``R2O``, must not be passed over as if it were a property.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mdgen.chemistry.composition import is_whole
from mdgen.spreadsheets.cell_numbers import read_amount
from mdgen.spreadsheets.oxide_headings import AmountHeading, is_derived, read_heading
from mdgen.spreadsheets.totals_and_fractions import (
    LARGEST_FRACTION,
    Amounts,
    Flags,
    like_the_others,
)
from mdgen.spreadsheets.wt_mol_labels import LOSS_ON_IGNITION, MOL, WT, stated_bases, unit_bases
from mdgen.units import Floats

#: Rounding can move a total by this much.
_ROUNDING_PERCENT = 0.02
#: With all of its parts, a row that is not scaled totals at most this.
_LARGEST_TOTAL = 101
#: An analysis totals 100 within this. Any other total is a batch's, which sets no limit.
_ANALYSIS_ERROR_PERCENT = 5
#: Several oxides in one column: R2O, RO or Na2O+K2O.
_LUMPED = re.compile(r"(?:[RM][2₂]?O[23₂₃]?|(?:\w+O[0-9₀-₉]? ?\+ ?)+\w+O[0-9₀-₉]?)(?![\w/])")
#: Headings that are surely not amounts. One that is missing here can only cause a message.
_NOT_AN_AMOUNT = re.compile(
    r"""
      \#|№|(?:
        no|nr|id|name|number|index|sample|probe|melt|run|code|batch|year|date|ref\w*
      | (?:glass|total|sum|summe)(?!\ (?!id|no|name|code|wt|mol)[a-z])   # but not Total iron
      | mw|molar\ mass|mol\w*\.?\ w\w+
      | dens\w*|dichte|rho|ρ|d|e|g|k|young\w*|shear|bulk|poisson\w*|nu|ν|hardness|hv
      | t|t[gmlx]|temp\w*|time|cte|n|nd|nbo|n4|q[0-4]|variance|in_training
    )(?![^\W_])
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]$")


def unrecognised_parts(
    totals: Floats, others: Mapping[str, list[Any]], normalise: bool, has_balance: Flags
) -> Amounts:
    """Those of the columns `others` that belong to the glass.

    Parameters
    ----------
    totals
        The sum of each row's recognised amounts.
    normalise, has_balance
        Whether rows will be scaled to 100, and which will be filled up to it by a ``bal.``. Their
        totals then prove nothing, so any column that could be an amount counts as one.
    """
    to_percent = 1 if (totals > LARGEST_FRACTION).any() or has_balance.any() else 100
    lacking = 100 - to_percent * totals
    unchecked = has_balance | (normalise & ~is_whole(totals) & like_the_others(totals))
    candidates = {}
    for name, cells in others.items():
        if _could_name_an_amount(name) and (values := _amounts_in(cells)) is not None:
            candidates[name] = values

    percents = {name: to_percent * values for name, values in candidates.items()}
    found = _filling_the_gap(percents, lacking)
    for name, percent in percents.items():
        if _is_named_as_an_amount(name, percent, lacking) or (
            unchecked.any() and _would_be_hidden(name, percent, lacking, unchecked)
        ):
            found.append(name)
        elif normalise and _would_be_hidden(name, percent, lacking, percent <= 2 * lacking):
            found.append(name)  # Even a total of 99.3 is scaled, and this would bring it nearer.
    return {
        _part_named(name): values
        for name, values in candidates.items()
        if name in found and not LOSS_ON_IGNITION.search(name)
    }


def _could_name_an_amount(heading: str) -> bool:
    if stated_bases(heading) - {WT, MOL}:
        return False  # It is in ppm or vol%.
    is_element_in_percent = "%" in heading and read_heading(heading, elements=True)
    return bool(is_element_in_percent) or not _NOT_AN_AMOUNT.match(heading)


def _amounts_in(cells: list[Any]) -> Floats | None:
    """A column's amounts, with 0 for a stray text. None if it is not a column of amounts."""
    values = np.fromiter(map(read_amount, cells), float)
    positive = values > 0
    unreadable = np.isnan(values) | (values < 0)
    if not positive.any() or positive.sum() < unreadable.sum():
        return None
    return np.where(positive, values, 0)


def _mostly(condition: Flags, among: Flags) -> bool:
    """Whether `condition` holds in at least half of some rows. The others may be faulty."""
    return bool(among.any() and condition[among].mean() >= 0.5)


def _filling_the_gap(percents: dict[str, Floats], lacking: Floats) -> list[str]:
    """The columns that hold just what the rows lack of 100, either alone or all together."""
    small_enough = [
        name
        for name, percent in percents.items()
        if _mostly(percent <= lacking + _ROUNDING_PERCENT, among=percent > 0)
    ]
    for names in [[name] for name in small_enough] + [small_enough]:
        together = sum((percents[name] for name in names), np.zeros_like(lacking))
        fills = abs(together - lacking) <= _ROUNDING_PERCENT
        if _mostly(fills & (lacking > 3 * _ROUNDING_PERCENT), among=together > 0):
            return names
    return []


def _is_named_as_an_amount(heading: str, percent: Floats, lacking: Floats) -> bool:
    """Whether a column is headed like ``Se``, ``R2O`` or ``Soda (wt%)``, and fits the total."""
    total_with_it = 100 - lacking + percent
    if not _mostly(total_with_it <= _LARGEST_TOTAL, among=percent > 0):
        return False
    is_element = read_heading(heading, elements=True) is not None
    if is_element and "%" in heading:
        return True
    # Co or V can mean something else, so these must also bring the totals nearer to 100.
    has_basis = stated_bases(heading) and not is_derived(heading)
    if is_element or has_basis or _LUMPED.match(heading):
        return _mostly(percent < 2 * lacking, among=percent > 0)
    return False


def _would_be_hidden(heading: str, percent: Floats, lacking: Floats, rows: Flags) -> bool:
    """Whether a column could be an amount that is missing from the totals of these `rows`."""
    in_brackets = _BRACKETS.search(heading)
    if in_brackets and unit_bases(in_brackets[1]) is None:
        return False  # It has a unit that no amount has.
    if is_derived(heading) and not _LUMPED.match(heading):
        return False
    is_a_batch = abs(lacking) > _ANALYSIS_ERROR_PERCENT
    fits = is_a_batch | (percent <= lacking + _ANALYSIS_ERROR_PERCENT)
    return _mostly(fits, among=rows & (percent > 0))


def _part_named(heading: str) -> AmountHeading:
    if element := read_heading(heading, elements=True):
        return AmountHeading("foreign", element.name)
    return AmountHeading("unknown", heading)
