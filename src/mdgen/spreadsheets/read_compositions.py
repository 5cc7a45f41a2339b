"""The one reader of users' tables of compositions. docs/reference/tables.md gives its rules."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mdgen.chemistry.composition import Composition
from mdgen.chemistry.element_glasses import CHALCOGENS
from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.spreadsheets.composition_table import CompositionTable
from mdgen.spreadsheets.file_frame_or_list import TableSource, open_source, source_name
from mdgen.spreadsheets.find_table import ELEMENTS_FOR_OXIDES
from mdgen.spreadsheets.rows_and_notes import TableRecords
from mdgen.spreadsheets.totals_and_fractions import (
    Amounts,
    Errors,
    Flags,
    amounts_from_columns,
    amounts_from_written,
    as_elements,
    as_percent,
    check_twins,
    fill_balances,
    find_balances,
    losses_on_ignition,
    mole_fractions,
    rows_where,
    totals_of,
)
from mdgen.spreadsheets.traces import drop_traces
from mdgen.spreadsheets.unrecognised_columns import unrecognised_parts
from mdgen.spreadsheets.wt_or_mol import chosen_basis, rows_by_weight

MAX_IGNORED_PERCENT = 10
#: With less S, Se and Te than this in every row, a table of elements is an analysis of oxides.
_LEAST_CHALCOGEN_PERCENT = 5


def read_compositions(
    source: Any,
    *,
    wt: bool = False,
    mol: bool = False,
    known: Collection[str] | Callable[[bool], Collection[str]] | None = None,
    ignore_below: float = 0,
    sheet: str | None = None,
    elements: bool | None = False,
    normalise: bool = False,
    other: Callable[[str], bool] | None = None,
    strict: bool = True,
) -> CompositionTable:
    """Read glasses from a table as people keep them.

    Parameters
    ----------
    source
        A CSV, TSV, Excel or OpenDocument file; a DataFrame; or a list of compositions, as text or
        mappings.
    wt, mol
        The amounts are by weight, or molar. A file needs one of the two unless it says so itself.
        A DataFrame or a list is molar by default.
    known
        The oxides or elements that can be used; by default all. It can also be a function that
        gives them, and is told whether the table is one of elements.
    ignore_below
        Anything else is left out where it is under this percentage, and listed in ``ignored``.
    sheet
        Which sheet of a workbook to read, if several hold compositions.
    elements
        Whether the table must be one of elements, or of oxides. None takes either.
    normalise
        Scale each total to 100. Otherwise it must be from 99 to 101.
    other
        A function that says which headings are the caller's own data, even if they look like
        formulas.
    strict
        If false, a row that cannot be used is listed in ``errors``, and the others are read.

    Raises
    ------
    InputError
        Names the file and the row or column of whatever is wrong, contradictory or ambiguous.
    """
    if not 0 <= ignore_below <= MAX_IGNORED_PERCENT:
        raise InputError(f"{option('ignore_below')} must be from 0 to {MAX_IGNORED_PERCENT} (%)")
    basis = chosen_basis(wt, mol)
    name = source_name(source)
    try:
        opened = open_source(source, sheet, wt, other)
        holds_elements = opened.records.elements
        if elements is not None and holds_elements != elements:
            found, needed = ("elements", "oxides") if holds_elements else ("oxides", "elements")
            raise InputError(f"it holds {found}, but {needed} are needed")
        usable = known(holds_elements) if callable(known) else known
        table = _read(opened, basis, usable, ignore_below, normalise, other)
    except InputError as error:
        raise InputError(f"{name}: {error}" if name else str(error)) from None

    prefix = f"{name}, " if name else ""
    skipped_rows = [
        f"{prefix}{place} holds no glass and is left out: {first_cell!r}"
        for place, first_cell in opened.records.skipped
    ]
    for line in skipped_rows:
        logging.getLogger("mdgen").warning("%s", line)
    table = replace(
        table, skipped_rows=skipped_rows, where=lambda row: prefix + opened.row_name(row)
    )
    return table.with_errors({}, strict)


def _read(
    source: TableSource,
    basis: str | None,
    known: Collection[str] | None,
    ignore_below: float,
    normalise: bool,
    other: Callable[[str], bool] | None,
) -> CompositionTable:
    records = source.records
    errors = dict(records.errors)
    composition_columns = {*records.parts, *records.twins, records.written}
    others = {
        name: cells for name, cells in records.columns.items() if name not in composition_columns
    }

    by_weight = rows_by_weight(records, basis, errors)
    if records.written:
        cells = records.columns[records.written]
        given = amounts_from_written(cells, records.elements, by_weight, errors)
        # A Composition is always molar, and a formula of elements has just been made so.
        molar_types = (Composition, str) if records.elements else Composition
        to_convert = by_weight & [not isinstance(cell, molar_types) for cell in cells]
    else:
        unknown = {name: cells for name, cells in others.items() if not (other and other(name))}
        given = _amounts_in_columns(records, unknown, by_weight, normalise, errors)
        to_convert = by_weight

    percent = as_percent(given, not records.written, normalise, errors)
    percent = as_elements(percent, to_convert)
    if records.elements and not records.written:
        _require_chalcogens(percent)
    traces = drop_traces(percent, to_convert, known, ignore_below, errors)
    components = tuple(part.name for part in traces.kept)
    fractions = mole_fractions(traces.kept, to_convert)
    for row in rows_where(~(fractions > 0).any(axis=1)):
        errors.setdefault(row, "nothing in it can be used")
    dropped = {part.name for part in percent} - set(components)
    _check_twins(records, components, fractions, dropped, by_weight, errors)

    return CompositionTable(
        components=components,
        fractions=fractions,
        elements=records.elements,
        by_weight=by_weight,
        ignored=traces.listed,
        ignored_percent=traces.percent,
        errors=errors,
        skipped_rows=[],
        columns=records.columns,
        other_columns=tuple(others),
        positions=source.positions,
        where=source.row_name,
    )


def _amounts_in_columns(
    records: TableRecords,
    others: Mapping[str, list[Any]],
    by_weight: Flags,
    normalise: bool,
    errors: Errors,
) -> Amounts:
    """The amounts of a table that has a column for each part."""
    given = amounts_from_columns(records.columns, records.parts, errors)
    if not given:
        return given
    balances = find_balances(records.columns, records.parts, errors)
    has_balance = np.isin(np.arange(len(records.indices)), list(balances))
    given |= unrecognised_parts(given, others, normalise, has_balance, errors)
    says_percent = any("%" in name for name in records.parts)
    losses = losses_on_ignition(others, has_balance, by_weight, errors)
    fill_balances(given, balances, losses, says_percent, errors)
    return given


def _require_chalcogens(percent: Amounts) -> None:
    chalcogens = {part: values for part, values in percent.items() if part.name in CHALCOGENS}
    most = totals_of(chalcogens).max()
    if 0 < most < _LEAST_CHALCOGEN_PERCENT:
        raise InputError(ELEMENTS_FOR_OXIDES)


def _check_twins(
    records: TableRecords,
    components: tuple[str, ...],
    fractions: Floats,
    dropped: set[str],
    by_weight: Flags,
    errors: Errors,
) -> None:
    """Compare the glasses with the columns that give their amounts a second time."""
    twins = {name: part for name, part in records.twins.items() if part.name not in dropped}
    again = amounts_from_columns(records.columns, twins, errors)
    again = as_elements(again, ~by_weight)  # They are in the other basis.
    check_twins(again, components, fractions, not records.written, errors)
