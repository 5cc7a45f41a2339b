"""Finds the parts of a glass among the columns whose headings name no oxide.

Such a column, like ``Alumina`` or ``R2O``, must not be passed over as if it were a property.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mdgen.chemistry.composition import is_whole
from mdgen.constants import Floats
from mdgen.spreadsheets.cell_numbers import UncalculatedFormula, is_balance, read_amount
from mdgen.spreadsheets.non_amount_headings import is_marked_as_no_amount, names_a_property_or_id
from mdgen.spreadsheets.oxide_headings import AmountHeading, component, is_derived, read_heading
from mdgen.spreadsheets.totals_and_fractions import (
    LARGEST_FRACTION,
    Amounts,
    Errors,
    Flags,
    like_the_others,
    rows_where,
    totals_of,
)
from mdgen.spreadsheets.traces import UNKNOWN_COLUMN_ADVICE
from mdgen.spreadsheets.wt_mol_labels import (
    ATOMIC,
    is_loss_on_ignition,
    stated_bases,
    words_of,
)

#: Rounding can move a total by this much.
_ROUNDING_PERCENT = 0.02
#: With all of its parts, a row that is not scaled totals at most this.
_LARGEST_TOTAL = 101
#: An analysis totals 100 within this. Any other total is a batch's, which sets no limit.
_ANALYSIS_ERROR_PERCENT = 5
#: Several oxides in one column: R2O, RO or Na2O+K2O.
_LUMPED = re.compile(r"(?:[RM][2₂]?O[23₂₃]?|(?:\w+O[0-9₀-₉]? ?\+ ?)+\w+O[0-9₀-₉]?)(?![\w/])")
#: A column closes a gap in the totals if it leaves at most this share of it, and one point.
_SHARE_LEFT = 0.1
_EXCEL_ERRORS = ("#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!")
#: An amount that is given roughly: 10-15, ~15, <5 or ca. 15 wt%.
_ROUGH_AMOUNT = re.compile(
    r"""
    (?: [~∼≈<>≤≥=\ ] | ca?\.? | approx\w*\.? | about | max\.? | min\.? | up\ to )*
    (?: [0-9.,]+ \ ?%?\ ? (?:[-–—…]|to) \ ? )?
    (?P<most> [0-9]+ (?:[.,][0-9]+)? )
    (?: [%?+.()\ ] | wt | mol | max | min | approx | est )*
    """,
    re.IGNORECASE | re.VERBOSE,
)


def unrecognised_parts(
    given: Amounts,
    others: Mapping[str, list[Any]],
    normalise: bool,
    has_balance: Flags,
    errors: Errors,
) -> Amounts:
    """Those of the columns `others` that belong to the glass.

    Parameters
    ----------
    given
        The recognised amounts.
    normalise, has_balance
        Whether rows will be scaled to 100, and which will be filled up to it by a ``bal.``. Their
        totals then prove nothing, so any column that could be an amount counts as one.
    errors
        It gets the rows in which such a column holds something other than a number.
    """
    totals = totals_of(given)
    to_percent = 1 if (totals > LARGEST_FRACTION).any() or has_balance.any() else 100
    lacking = 100 - to_percent * totals
    unchecked = has_balance | (normalise & ~is_whole(totals) & like_the_others(totals))
    columns = {name: cells for name, cells in others.items() if not is_marked_as_no_amount(name)}
    familiar = {
        name for name in columns if names_a_property_or_id(name) or _is_computed_from(name, given)
    }
    # A cell like #REF! could hold anything, so it gets an amount that the row has room for.
    if_unknown = np.where(unchecked, abs(lacking) / 2, 0) / to_percent
    percents = {
        name: to_percent * _amounts_in(cells, 0 * if_unknown if name in familiar else if_unknown)
        for name, cells in columns.items()
    }

    unfamiliar = {name: each for name, each in percents.items() if name not in familiar}
    found = _filling_the_gap(unfamiliar, lacking)
    for name, percent in unfamiliar.items():
        # Even a total of 99.3 is scaled, so a column counts if it would bring that nearer to 100.
        brings_nearer = normalise & (percent <= 2 * lacking)
        if (
            _is_named_as_an_amount(name, percent, lacking)
            or _has_room(percent, lacking, has_balance, unchecked)
            or _has_room(percent, lacking, has_balance, brings_nearer)
        ):
            found.append(name)
    scaled = unchecked & ~has_balance
    found += [name for name in familiar if _closes_the_gap(percents[name], lacking, scaled)]

    parts: Amounts = {}
    for name, cells in columns.items():
        if name in found and not is_loss_on_ignition(name):
            _note_unreadable(name, cells, unchecked | (percents[name] > 0), errors)
            parts[_part_named(name)] = percents[name] / to_percent
    return parts


def _is_computed_from(heading: str, given: Amounts) -> bool:
    """Whether a heading is a ratio or a sum of oxides that all have columns of their own."""
    oxides = {part.name for word in words_of(heading) if (part := component(word))}
    return is_derived(heading) and len(oxides) > 1 and oxides <= {part.name for part in given}


def _amounts_in(cells: list[Any], if_unknown: Floats) -> Floats:
    """A column's amounts. A rough one counts with its upper end, and any other text as 0."""
    values = np.fromiter(map(read_amount, cells), float)
    for row in rows_where(np.isnan(values)):
        cell = cells[row]
        text = str(cell)
        if len(text) < 40 and (rough := _ROUGH_AMOUNT.fullmatch(text)):
            values[row] = float(rough["most"].replace(",", "."))
        elif is_balance(cell) or isinstance(cell, UncalculatedFormula) or text in _EXCEL_ERRORS:
            values[row] = if_unknown[row]
    return np.where(values > 0, values, 0)


def _note_unreadable(name: str, cells: list[Any], rows: Flags, errors: Errors) -> None:
    for row in rows_where(rows & np.isnan(np.fromiter(map(read_amount, cells), float))):
        cause = f"it has '{cells[row]}' of {name}, which cannot be used. {UNKNOWN_COLUMN_ADVICE}"
        errors.setdefault(row, cause)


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
    if ATOMIC in stated_bases(heading):
        return False  # Beside oxides, it gives some of them a second time.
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


def _has_room(percent: Floats, lacking: Floats, has_balance: Flags, rows: Flags) -> bool:
    """Whether a column could be an amount that is missing from the totals of these `rows`."""
    is_a_batch = (abs(lacking) > _ANALYSIS_ERROR_PERCENT) & ~has_balance
    fits = is_a_batch | (percent <= lacking + _ANALYSIS_ERROR_PERCENT)
    return _mostly(fits, among=rows & (percent > 0))


def _closes_the_gap(percent: Floats, lacking: Floats, rows: Flags) -> bool:
    """Whether a column holds nearly what these `rows` lack of 100."""
    closes = abs(lacking - percent) <= np.minimum(_SHARE_LEFT * lacking, 1)
    return _mostly(closes, among=rows & (percent > 0))


def _part_named(heading: str) -> AmountHeading:
    if element := read_heading(heading, elements=True):
        return AmountHeading("foreign" if "%" in heading else "unknown", element.name)
    return AmountHeading("unknown", heading)
