"""Finds the table in a file: its sheet, its separator, its header and which way it runs.

Every way to read the first rows is tried, and the one that makes most sense is taken.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from mdgen.chemistry.element_glasses import (
    CHALCOGENS,
    formula_terms,
    names_a_chalcogenide,
    parse_elements,
)
from mdgen.chemistry.notation import read_amounts
from mdgen.errors import InputError, option
from mdgen.spreadsheets import file_formats
from mdgen.spreadsheets.cell_numbers import holds_number, is_balance, is_blank, read_amount
from mdgen.spreadsheets.file_formats import Sheet
from mdgen.spreadsheets.oxide_headings import AmountHeading, component, read_heading

#: The table must start within this many rows and columns.
SEARCHED = 100
#: A number and the start of an oxide, as in 70SiO.
_AMOUNT_OF_OXIDE = re.compile(r"(?i)(?<![a-z0-9])[0-9][0-9.,]* ?%? ?[a-z]{1,2}[0-9₂]?o(?![a-z])")
ELEMENTS_FOR_OXIDES = (
    "its headings are elements, but oxides are needed. If the amounts are those of oxides, head "
    "them like SiO2 and Na2O; if they are those of elements, convert them first"
)
Records = Sequence[Sequence[Any]]


class Merit(NamedTuple):
    """How much sense a reading makes. Of two readings, the first field that differs decides.

    Attributes
    ----------
    has_whole_glass
        Some record totals about 100.
    named
        The number of oxides in the header. Written compositions count from 1 to 2, by their share
        of the rows, so that they beat a header of one oxide only.
    tie_breaker
        It favours glasses in rows, and the separator that gives the most columns.
    """

    has_whole_glass: bool
    named: float
    tie_breaker: int


@dataclass(frozen=True)
class TableLayout:
    """Where the compositions are.

    A record holds one glass, and a field one of its amounts or properties. Records are rows and
    fields are columns, unless the table is `turned`.

    Attributes
    ----------
    elements
        The amounts are of elements, and not of oxides.
    header
        The record that names the fields, or -1 if there is none.
    written
        The fields that hold whole compositions as text. It is empty if each oxide has its own.
    """

    sheet: Sheet
    turned: bool
    elements: bool
    header: int
    written: tuple[int, ...]
    merit: Merit

    def records(self) -> list[Sequence[Any]]:
        """The sheet's cells, one glass to a record."""
        return _transposed(self.sheet.rows) if self.turned else self.sheet.rows

    def record_name(self, index: int) -> str:
        """``row 7``, or ``column 7`` in a turned table."""
        return f"column {index + 1}" if self.turned else self._row_name(index)

    def field_name(self, index: int) -> str:
        """``column 7``, or ``row 7`` in a turned table."""
        return self._row_name(index) if self.turned else f"column {index + 1}"

    def _row_name(self, index: int) -> str:
        return f"row {self.sheet.row_names[index] if self.sheet.row_names else index + 1}"


def find_in_file(path: Path, sheet_name: str | None) -> TableLayout:
    """The one table of compositions in a file."""
    content = file_formats.read_file(path)
    if not isinstance(content, str):
        return _find_in_workbook(content, sheet_name)
    if sheet_name is not None:
        raise InputError("only a workbook has sheets to choose from")
    return _find_in_text(content)


def find_in_sheet(sheet: Sheet) -> TableLayout | None:
    """The reading of a sheet that makes most sense, if any does."""
    found = list(_readings(sheet, elements=False))
    # Silicates have names like NS2, so elements are tried only where there are no oxides.
    if not any(layout.written or layout.merit.named > 1 for layout in found):
        found += _readings(sheet, elements=True)
    return max(found, key=lambda layout: layout.merit, default=None)


def no_table(tried: Sequence[Sheet]) -> InputError:
    """The error for sheets in which no compositions were found."""
    for sheet in tried:
        corner = _corner(sheet)
        for record in corner + _transposed(corner):
            names = {heading.name for heading in headings_of(record, elements=True).values()}
            if len(names) > 1 and names & {"Si", "Al", "Na", "Ca", "O"}:
                return InputError(ELEMENTS_FOR_OXIDES)
    return InputError(
        "found no compositions: give it a header of oxides, such as SiO2, Na2O and CaO, "
        "or a column of glasses written like 70SiO2-20Na2O-10CaO"
    )


def headings_of(record: Sequence[Any], elements: bool) -> dict[int, AmountHeading]:
    """The fields of a header that name a part of the glass."""
    headings = {}
    for index, cell in enumerate(record):
        if isinstance(cell, str) and (heading := read_heading(cell, elements)):
            headings[index] = heading
    return headings


def resembles_a_glass(text: str, elements: bool) -> bool:
    """Whether `text` was meant for a composition, even if it cannot be read as one."""
    if elements:
        return names_a_chalcogenide(text) and bool(formula_terms(text) or re.search(r"\d", text))
    return bool(_AMOUNT_OF_OXIDE.search(text) or component(text))


def _find_in_text(text: str) -> TableLayout:
    if not text.strip():
        raise InputError("it is empty")
    tried = []
    for separator in file_formats.SEPARATORS:
        first_rows = islice(file_formats.split_text(text, separator, strict=False), SEARCHED)
        tried.append(Sheet(list(first_rows), separator=separator))
    found = [layout for sheet in tried if (layout := find_in_sheet(sheet))]
    if not found:
        raise no_table(tried)
    best = max(found, key=lambda layout: layout.merit)
    all_rows = file_formats.split_text(text, best.sheet.separator)
    return replace(best, sheet=replace(best.sheet, rows=list(all_rows)))


def _find_in_workbook(book: list[Sheet], name: str | None) -> TableLayout:
    if name is None:
        tried = [sheet for sheet in book if not sheet.hidden]
    else:
        tried = [sheet for sheet in book if sheet.name.strip().lower() == name.strip().lower()]
        if not tried:
            raise InputError(f"it has no sheet '{name}', only {_sheet_names(book)}")
    found = [layout for sheet in tried if (layout := find_in_sheet(sheet))]
    if not found:
        raise no_table(tried)
    # A sheet of molar masses or prices names oxides too, but nothing on it totals 100.
    found = [layout for layout in found if layout.merit.has_whole_glass] or found
    if len(found) > 1:
        names = _sheet_names([layout.sheet for layout in found])
        raise InputError(
            f"the sheets {names} each hold compositions: choose one with {option('sheet')}"
        )
    return found[0]


def _sheet_names(book: list[Sheet]) -> str:
    return ", ".join(f"'{sheet.name}'" for sheet in book)


def _corner(sheet: Sheet) -> list[Sequence[Any]]:
    """The part of a sheet that is searched."""
    return [row[: 3 * SEARCHED] for row in sheet.rows[:SEARCHED]]


def _transposed(rows: Records) -> list[Sequence[Any]]:
    return list(zip_longest(*rows))


def _readings(sheet: Sheet, elements: bool) -> Iterator[TableLayout]:
    """The ways to read a sheet: by rows, by columns, or as a column of written compositions."""
    corner = _corner(sheet)
    for turned in (False, True):
        records = _transposed(corner)[:SEARCHED] if turned else corner
        header, named = _find_header(records, elements, turned)
        if named:
            whole = _has_whole_glass(records[header], records[header + 1 :], elements)
            merit = Merit(whole, named, tie_breaker=0 if turned else 1)
            yield TableLayout(sheet, turned, elements, header, (), merit)
    if layout := _as_written_compositions(sheet, corner, elements):
        yield layout


def _find_header(records: Records, elements: bool, turned: bool) -> tuple[int, int]:
    """The record that names the most oxides or elements, and how many it names."""
    # Compounds down a column, such as As2S3 and As2Se3, are whole glasses.
    kinds = ("oxide", "element") if turned else ("oxide", "element", "compound")
    header, most = -1, 0
    for index, record in enumerate(records):
        headings = headings_of(record, elements).values()
        names = {heading.name for heading in headings if heading.kind in kinds}
        if elements and len(names) == 1 and not names & CHALCOGENS:
            continue
        can_be_a_header = not elements or any(map(names_a_chalcogenide, names))
        if can_be_a_header and len(names) > most:
            header, most = index, len(names)
        elif most > 1 and sum(map(holds_number, record)) > 1:
            break  # The glasses have begun, and a second table further down must not hide them.
    return header, most


def _has_whole_glass(header: Sequence[Any], records: Records, elements: bool) -> bool:
    field_of: dict[str, int] = {}
    for field, heading in headings_of(header, elements).items():
        field_of.setdefault(heading.name, field)  # An oxide may be there in both wt% and mol%.
    for record in records:
        cells = [record[field] for field in field_of.values() if field < len(record)]
        if _is_nearly_whole(sum(map(read_amount, cells))) or any(map(is_balance, cells)):
            return True
    return False


def _as_written_compositions(sheet: Sheet, corner: Records, elements: bool) -> TableLayout | None:
    """The reading in which a column holds texts like 70SiO2-30Na2O, if one does."""
    columns = _transposed(corner)
    totals = [_written_totals(column, elements) for column in columns]
    # For each column: how many compositions total about 100, and how many there are in all.
    counts = [(sum(map(_is_nearly_whole, each)), sum(map(bool, each))) for each in totals]
    best = max(counts, default=(0, 0))
    whole_glasses, glasses = best
    if not glasses:
        return None
    fields = tuple(field for field, count in enumerate(counts) if count == best)
    cells = columns[fields[0]]
    # A mistyped first glass is still a glass, and must not be taken for the header.
    first_glass = next(
        index
        for index, cell in enumerate(cells)
        if totals[fields[0]][index] or resembles_a_glass(str(cell), elements)
    )
    header = max((index for index in range(first_glass) if not is_blank(cells[index])), default=-1)
    merit = Merit(whole_glasses > 0, 1 + whole_glasses / len(corner), tie_breaker=len(columns))
    return TableLayout(sheet, False, elements, header, fields, merit)


def _written_totals(column: Sequence[Any], elements: bool) -> list[float]:
    totals = [_written_total(cell, elements) for cell in column]
    if elements and sum(map(bool, totals)) == 1 and any(map(holds_number, column)):
        return [0] * len(totals)  # It is a compound, such as GeS2, that heads its amounts.
    return totals


def _written_total(cell: Any, elements: bool) -> float:
    """The total of a written composition of several parts, or 0 for any other cell."""
    if not isinstance(cell, str):
        return 0
    try:
        if elements:
            is_formula = names_a_chalcogenide(cell) and re.search("[0-9₀-₉]", cell)
            return 100 if is_formula and len(parse_elements(cell)) > 1 else 0
        terms, _ = read_amounts(cell)
    except InputError:
        return 0
    parts = [component(name) for name, _ in terms]
    has_oxide = any(part and part.kind != "foreign" for part in parts)
    return sum(amount for _, amount in terms) if has_oxide and len(terms) > 1 else 0


def _is_nearly_whole(total: float) -> bool:
    return 90 < total < 110 or 0.9 < total < 1.1
