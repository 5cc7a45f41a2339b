"""The one reader of users' tables of compositions. docs/compositions.md says what it takes."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdgen.chemistry.composition import Composition
from mdgen.chemistry.elements import names_a_chalcogenide
from mdgen.errors import InputError, option
from mdgen.files import user_path
from mdgen.spreadsheets import amounts
from mdgen.spreadsheets.basis import rows_by_weight
from mdgen.spreadsheets.cells import read_number
from mdgen.spreadsheets.headings import component
from mdgen.spreadsheets.layout import NO_TABLE, TableLayout, find_in_file, find_in_sheet
from mdgen.spreadsheets.records import TableRecords, sort_records
from mdgen.spreadsheets.sheets import frame_sheet
from mdgen.spreadsheets.unrecognised_columns import unrecognised_parts
from mdgen.units import Floats

MAX_IGNORED_PERCENT = 10
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True, eq=False)
class CompositionTable:
    """The glasses of a user's table, and everything else that it holds.

    Attributes
    ----------
    components
        Oxide formulas, or symbols if `elements`.
    fractions
        Mole fractions, shape (glasses, components). Each row sums to 1.
    by_weight
        For each glass, whether it was written in wt%.
    ignored
        For each glass, the traces that were left out, as ``0.2% SO3``.
    columns
        Every column as it was written. A unit from a row of units is joined to its name.
    other_columns
        The names of those that are not the composition.
    positions
        Of each glass among a DataFrame's rows; None for other sources and turned tables.
    where
        Names the file and row of a glass, by its index, for a message.
    """

    components: tuple[str, ...]
    fractions: Floats
    elements: bool
    by_weight: NDArray[np.bool_]
    ignored: list[str]
    columns: dict[str, list[Any]]
    other_columns: tuple[str, ...]
    positions: list[int] | None
    where: Callable[[int], str]

    def __len__(self) -> int:
        return len(self.fractions)

    def compositions(self) -> list[Composition]:
        """Each glass by itself."""
        rows = self.fractions.tolist()
        return [Composition(dict(zip(self.components, row, strict=True))) for row in rows]

    def labels(self) -> list[str]:
        """Each glass in mol% or atomic %, as ``70SiO2-20Na2O-10CaO`` or ``Ge30As13Se57``."""
        if not self.elements:
            return [glass.label for glass in self.compositions()]
        return [
            "".join(f"{name}{x:.4g}" for name, x in zip(self.components, row, strict=True) if x)
            for row in (100 * self.fractions).tolist()
        ]

    def numbers(self, column: str) -> Floats:
        """A column as numbers, with NaN for blanks and dashes.

        Raises
        ------
        InputError
            For a cell that is no number, or is ``2,500`` in a table with no other decimal comma.
        """
        cells = self.columns[column]
        values = [read_number(cell) for cell in cells]
        if None in values:
            row = values.index(None)
            raise InputError(f"{self.where(row)}: {column} is not a number: '{cells[row]}'")
        doubtful = [row for row, cell in enumerate(cells) if _THOUSANDS.fullmatch(str(cell))]
        if doubtful and not self._has_decimal_commas():
            raise InputError(
                f"{self.where(doubtful[0])}: the comma in {column} = {cells[doubtful[0]]} could "
                f"mark decimals or thousands: write a decimal point, or no mark"
            )
        return np.array(values, dtype=float)

    def _has_decimal_commas(self) -> bool:
        return any(
            isinstance(cell, str)
            and "," in cell
            and read_number(cell) is not None
            and not (name in self.other_columns and _THOUSANDS.fullmatch(cell))
            for name, cells in self.columns.items()
            for cell in cells
        )


def read_compositions(
    source: Any,
    *,
    wt: bool = False,
    known: Collection[str] | Callable[[bool], Collection[str]] | None = None,
    ignore_below: float = 0,
    sheet: str | None = None,
    elements: bool | None = False,
    normalise: bool = False,
    other: Callable[[str], bool] | None = None,
) -> CompositionTable:
    """Read glasses from a table as people keep them.

    Parameters
    ----------
    source
        A CSV, TSV or Excel file; a DataFrame; or a list of compositions, as text or mappings.
    wt
        The amounts are by weight. A table may also say so itself.
    known
        The oxides or elements that can be used; by default all. Or a function that gives them,
        told whether the table is one of elements.
    ignore_below
        Anything else is left out where it is under this percentage, and listed in ``ignored``.
    sheet
        Which sheet of a workbook, if several hold compositions.
    elements
        Whether the table must be one of elements, or of oxides. None takes either.
    normalise
        Scale any total to 100, where otherwise it must be from 99 to 101.
    other
        Says which headings are the caller's own data, however like a formula they look.

    Raises
    ------
    InputError
        Names the file and the row or column of whatever is wrong, contradictory or ambiguous.
    """
    if not 0 <= ignore_below <= MAX_IGNORED_PERCENT:
        raise InputError(f"{option('ignore_below')} must be from 0 to {MAX_IGNORED_PERCENT} (%)")
    name = str(source) if isinstance(source, str | Path) else ""
    name = name or ("the DataFrame" if hasattr(source, "columns") else "")
    try:
        found = _locate(source, sheet, partial(sort_records, source=name, wt=wt, other=other))
        if elements is not None and found.elements != elements:
            kinds = ("oxides", "elements")
            raise InputError(f"it holds {kinds[found.elements]}, but {kinds[elements]} are needed")
        usable = known(found.elements) if callable(known) else known
        table = _read(found, wt, usable, ignore_below, normalise)
    except InputError as error:
        joint = ", " if re.match(r"(row|column) \S+:", str(error)) else ": "
        raise InputError(f"{name}{joint}{error}" if name else str(error)) from None
    return replace(table, where=lambda row: f"{name}, " * bool(name) + found.row_name(row))


@dataclass(frozen=True)
class _Found:
    records: TableRecords
    elements: bool
    row_name: Callable[[int], str]
    titles: list[tuple[str, Any]]
    hints: list[tuple[str, Any]]
    positions: list[int] | None = None


def _locate(source: Any, sheet: str | None, sort: Callable[[TableLayout], TableRecords]) -> _Found:
    if isinstance(source, str | Path):
        path = user_path(source)
        layout, others = find_in_file(path, sheet)
        titles = [("the sheet's name", layout.sheet.name)]
        titles += [("a number format", shown) for shown in layout.sheet.formats]
        hints = [("the file's name", path.stem)]
        for other in others if sheet is None else []:
            hints += [(f"the sheet '{other.name}'", cell) for row in other.rows for cell in row]
        return replace(_in_layout(layout, sort), titles=titles, hints=hints)
    if sheet is not None:
        raise InputError("only an Excel file has sheets to choose from")
    if not hasattr(source, "columns"):
        return _in_list(source)
    if sum(isinstance(label, str) and bool(component(label)) for label in source.index[:100]) > 1:
        source = source.reset_index() if not any(map(component, map(str, source))) else source
    if not (frame_layout := find_in_sheet(frame_sheet(source))):
        raise InputError(NO_TABLE)
    found = _in_layout(frame_layout, sort)
    positions = [index - 1 for index in found.records.indices]
    return found if frame_layout.turned or -1 in positions else replace(found, positions=positions)


def _in_layout(layout: TableLayout, sort: Callable[[TableLayout], TableRecords]) -> _Found:
    records = sort(layout)
    return _Found(
        records, layout.elements, lambda row: layout.record_name(records.indices[row]), [], []
    )


def _in_list(source: Any) -> _Found:
    cells = list(source) if isinstance(source, Iterable) and not isinstance(source, Mapping) else []
    if not cells:
        raise InputError("give a table's file, a DataFrame, or a list of compositions")
    first = cells[0]
    elements = (
        names_a_chalcogenide(" ".join(map(str, first)))
        and all(component(str(key), True) for key in first)
        if isinstance(first, Mapping)
        else names_a_chalcogenide(str(first))
    )
    records = TableRecords(list(range(len(cells))), {"composition": cells}, written="composition")
    return _Found(records, elements, lambda row: f"composition '{str(cells[row])[:200]}'", [], [])


def _read(
    found: _Found, wt: bool, known: Collection[str] | None, ignore_below: float, normalise: bool
) -> CompositionTable:
    records, row_name = found.records, found.row_name
    by_weight = rows_by_weight(
        records,
        wt=wt,
        elements=found.elements,
        titles=found.titles,
        hints=found.hints,
        row_name=row_name,
    )
    own = {*records.parts, *records.twins, records.written}
    others = {name: cells for name, cells in records.columns.items() if name not in own}
    to_convert = by_weight
    if records.written:
        cells = records.columns[records.written]
        given = amounts.from_written(cells, found.elements, by_weight, row_name)
        # A Composition is molar, and so is what a formula of elements has become.
        molar = (Composition, str) if found.elements else Composition
        to_convert = by_weight & [not isinstance(cell, molar) for cell in cells]
    else:
        given = amounts.from_columns(records.columns, records.parts, row_name)
        given |= unrecognised_parts(np.sum(list(given.values()), axis=0), others)
    percent = amounts.shares(given, row_name, one_scale=not records.written, normalise=normalise)
    percent = amounts.as_elements(percent, to_convert)
    kept, ignored = amounts.drop_traces(percent, known, ignore_below, row_name)
    components = tuple(part.name for part in kept)
    fractions = amounts.mole_fractions(kept, to_convert)
    dropped = {part.name for part in percent}.difference(components)
    twins = {name: part for name, part in records.twins.items() if part.name not in dropped}
    again = amounts.from_columns(records.columns, twins, row_name)
    again = amounts.as_elements(again, ~by_weight)
    amounts.check_twins(again, components, fractions, row_name, exact=not records.written)
    return CompositionTable(
        components=components,
        fractions=fractions,
        elements=found.elements,
        by_weight=by_weight,
        ignored=ignored,
        columns=records.columns,
        other_columns=tuple(others),
        positions=found.positions,
        where=row_name,
    )
