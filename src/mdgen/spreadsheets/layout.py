"""Finds the table in a file: its sheet, its separator, its header and which way it runs."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from mdgen.chemistry.elements import CHALCOGENS, formula_terms, names_a_chalcogenide, parse_elements
from mdgen.chemistry.notation import read_amounts
from mdgen.errors import InputError, option
from mdgen.spreadsheets import sheets
from mdgen.spreadsheets.cells import holds_number, is_blank, read_amount
from mdgen.spreadsheets.headings import AmountHeading, component, read_heading
from mdgen.spreadsheets.sheets import Sheet

#: The table must start within this many rows and columns.
SEARCHED = 100
_AMOUNT_OF_OXIDE = re.compile(r"(?i)(?<![a-z0-9])[0-9][0-9.,]* ?%? ?[a-z]{1,2}[0-9₂]?o(?![a-z])")
NO_TABLE = (
    "found no compositions: give it a header of oxides, such as SiO2, Na2O and CaO, "
    "or a column of glasses written like 70SiO2-20Na2O-10CaO"
)


@dataclass(frozen=True)
class TableLayout:
    """Where the compositions are. A record is a row, or a column if the table is `turned`.

    Attributes
    ----------
    header
        The record that names the fields; -1 if there is none.
    written
        The fields that hold whole compositions as text; empty if each oxide has its own.
    merit
        Compares ways to read one file: whether any record totals 100, then how much is named.
    """

    sheet: Sheet
    turned: bool
    elements: bool
    header: int
    written: tuple[int, ...]
    merit: tuple[float, ...]

    def records(self) -> list[Sequence[Any]]:
        """The sheet's cells, one glass to a record."""
        return list(zip_longest(*self.sheet.rows)) if self.turned else self.sheet.rows

    def record_name(self, index: int) -> str:
        """``row 7``, or ``column 7`` in a turned table."""
        return f"column {index + 1}" if self.turned else self._row_name(index)

    def field_name(self, index: int) -> str:
        """``column 7``, or ``row 7`` in a turned table."""
        return self._row_name(index) if self.turned else f"column {index + 1}"

    def _row_name(self, index: int) -> str:
        return f"row {self.sheet.row_names[index] if self.sheet.row_names else index + 1}"


def find_in_file(path: Path, sheet_name: str | None) -> tuple[TableLayout, list[Sheet]]:
    """The file's one table, and the workbook's other sheets."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError("there is no such file")
    if suffix in sheets.EXCEL_SUFFIXES:
        return _find_in_workbook(sheets.read_workbook(path), sheet_name)
    if suffix not in sheets.TEXT_SUFFIXES:
        raise InputError("a table's name must end in .csv, .tsv, .txt or .xlsx: save it as one")
    if sheet_name is not None:
        raise InputError("only an Excel file has sheets to choose from")
    text = sheets.read_text(path)
    found = [
        layout
        for mark in sheets.SEPARATORS
        for rows in [islice(sheets.split_text(text, mark, strict=False), SEARCHED)]
        if (layout := find_in_sheet(Sheet(list(rows), separator=mark)))
    ]
    if not found:
        raise InputError(NO_TABLE if text.strip() else "it is empty")
    best = max(found, key=lambda layout: layout.merit)
    rows = sheets.split_text(text, best.sheet.separator)
    return replace(best, sheet=replace(best.sheet, rows=list(rows))), []


def _find_in_workbook(book: list[Sheet], name: str | None) -> tuple[TableLayout, list[Sheet]]:
    chosen = [sheet for sheet in book if not sheet.hidden]
    if name is not None:
        chosen = [sheet for sheet in book if sheet.name.strip().lower() == name.strip().lower()]
        if not chosen:
            raise InputError(f"it has no sheet '{name}', only {_listed(book)}")
    found = [layout for sheet in chosen if (layout := find_in_sheet(sheet))]
    # A sheet of molar masses or prices names oxides too, but nothing on it totals 100.
    found = [layout for layout in found if layout.merit[0]] or found
    if not found:
        raise InputError(NO_TABLE)
    if len(found) > 1:
        names = _listed([layout.sheet for layout in found])
        raise InputError(
            f"the sheets {names} each hold compositions: choose one with {option('sheet')}"
        )
    return found[0], [sheet for sheet in book if sheet is not found[0].sheet]


def _listed(book: list[Sheet]) -> str:
    return ", ".join(f"'{sheet.name}'" for sheet in book)


def find_in_sheet(sheet: Sheet) -> TableLayout | None:
    """The reading of a sheet that makes most sense, if any does."""
    found = list(_readings(sheet, elements=False))
    # Silicates have names like NS2, so elements are tried only where there are no oxides.
    if not any(layout.written or layout.merit[1] > 1 for layout in found):
        found += _readings(sheet, elements=True)
    return max(found, key=lambda layout: layout.merit, default=None)


def _readings(sheet: Sheet, elements: bool) -> Iterator[TableLayout]:
    corner: list[Sequence[Any]] = [row[: 3 * SEARCHED] for row in sheet.rows[:SEARCHED]]
    for turned, records in ((False, corner), (True, list(zip_longest(*corner))[:SEARCHED])):
        if reading := _by_fields(records, elements, turned):
            header, whole, named = reading
            yield TableLayout(sheet, turned, elements, header, (), (whole, named, not turned))
    if text_reading := _by_text(corner, elements):
        header, fields, share = text_reading
        width = max(map(len, corner))
        yield TableLayout(sheet, False, elements, header, fields, (share > 0, 1 + share, width))


def headings_of(record: Sequence[Any], elements: bool) -> dict[int, AmountHeading]:
    """The fields of a header that name a part of the glass."""
    texts = ((index, cell) for index, cell in enumerate(record) if isinstance(cell, str))
    return {index: found for index, cell in texts if (found := read_heading(cell, elements))}


def _by_fields(
    records: Sequence[Sequence[Any]], elements: bool, turned: bool
) -> tuple[int, bool, int] | None:
    """The header that names the most oxides, whether a record totals 100, and how many it names."""
    # Compounds down a column, as As2S3 and As2Se3, are whole glasses.
    kinds = ("oxide", "element") if turned else ("oxide", "element", "compound")
    best: dict[int, AmountHeading] = {}
    header, most = -1, 0
    for index, record in enumerate(records):
        found = headings_of(record, elements)
        names = {each.name for each in found.values() if each.kind in kinds}
        if len(names) == 1 and elements and not names & CHALCOGENS:
            continue
        if len(names) > most and (not elements or any(map(names_a_chalcogenide, names))):
            best, header, most = found, index, len(names)
        elif most > 1 and sum(holds_number(cell) for cell in record) > 1:
            break  # a second table further down must not hide this one
    if not best:
        return None
    first_of_each = {each.name: field for field, each in reversed(best.items())}.values()
    totals = (
        math.fsum(read_amount(record[field]) for field in first_of_each if field < len(record))
        for record in records[header + 1 :]
    )
    return header, any(_nearly_whole(total) for total in totals), most


def _by_text(rows: list[Sequence[Any]], elements: bool) -> tuple[int, tuple, float] | None:
    """The header, the columns of written compositions, and the share of rows that have one."""
    columns = list(zip_longest(*rows))
    mixtures = [[_mixture_total(cell, elements) for cell in column] for column in columns]
    for column, totals in zip(columns, mixtures, strict=True):
        if elements and sum(map(bool, totals)) == 1 and any(map(holds_number, column)):
            totals[:] = [0] * len(totals)  # a compound over its amounts
    counts = [(sum(map(_nearly_whole, totals)), sum(map(bool, totals))) for totals in mixtures]
    most = max(counts, default=(0, 0))
    if most == (0, 0):
        return None
    fields = tuple(field for field, count in enumerate(counts) if count == most)
    cells = columns[fields[0]]
    # A mistyped first glass is still a glass, and must not be taken for the header.
    first = next(
        index
        for index, cell in enumerate(cells)
        if mixtures[fields[0]][index] or resembles_a_glass(str(cell), elements)
    )
    header = max((index for index in range(first) if not is_blank(cells[index])), default=-1)
    return header, fields, most[0] / len(rows)


def resembles_a_glass(text: str, elements: bool) -> bool:
    """Whether `text` was meant for a composition, even if it cannot be read as one."""
    if elements:
        return names_a_chalcogenide(text) and bool(formula_terms(text) or re.search(r"\d", text))
    return bool(_AMOUNT_OF_OXIDE.search(text) or component(text))


def _mixture_total(cell: Any, elements: bool) -> float:
    """The total of a composition of several parts that is written as text; else 0."""
    if not isinstance(cell, str):
        return 0
    try:
        if elements:
            counted = names_a_chalcogenide(cell) and re.search("[0-9₀-₉]", cell)
            return 100 if counted and len(parse_elements(cell)) > 1 else 0
        amounts, _ = read_amounts(cell)
    except InputError:
        return 0
    has_oxide = any((part := component(name)) and part.kind != "foreign" for name, _ in amounts)
    return sum(amount for _, amount in amounts) if has_oxide and len(amounts) > 1 else 0


def _nearly_whole(total: float) -> bool:
    return 90 < total < 110 or 0.9 < total < 1.1
