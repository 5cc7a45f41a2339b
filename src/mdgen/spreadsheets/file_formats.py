"""The file formats that a table may have, and how each is opened as plain rows of cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mdgen.errors import InputError
from mdgen.spreadsheets.cell_numbers import UncalculatedFormula

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_XLSX_SUFFIXES = (".xlsx", ".xlsm")
_WORKBOOK_SUFFIXES = (*_XLSX_SUFFIXES, ".xls", ".ods")
TABLE_SUFFIXES = (*_TEXT_SUFFIXES, *_WORKBOOK_SUFFIXES)
SEPARATORS = ("\t", ";", ",")


@dataclass
class Sheet:
    """Rows of cells. Text has no spaces around it, and an empty cell is ``""`` or None.

    Attributes
    ----------
    name, hidden
        These describe a workbook's sheet.
    separator
        The character between the cells of a text file.
    row_names
        What a DataFrame calls its rows. A file's rows are counted from 1.
    formats
        A workbook's number formats, which can show a unit after each number.
    """

    rows: list[Sequence[Any]]
    name: str = ""
    hidden: bool = False
    separator: str = ""
    row_names: Sequence[Any] | None = None
    formats: set[str] = field(default_factory=set)


def read_file(path: Path) -> list[Sheet] | str:
    """The sheets of a workbook, or the content of a text file, whose separator is still unknown."""
    if not path.is_file():
        raise InputError("there is no such file")
    suffix = path.suffix.lower()
    if suffix in _WORKBOOK_SUFFIXES:
        return _read_workbook(path)
    if suffix in _TEXT_SUFFIXES:
        return _read_text(path)
    raise InputError("a table's name must end in .csv, .tsv, .txt, .xlsx, .xls or .ods")


def _read_text(path: Path) -> str:
    """The content of a file in any of Excel's encodings: UTF-16, UTF-8 or Windows-1252."""
    from bs4 import UnicodeDammit

    # It follows a byte-order mark, and else takes the first of these that fits. Libraries that
    # guess from statistics garble a short table's ₂ and °.
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or ""


def split_text(text: str, separator: str, strict: bool = True) -> Iterator[list[str]]:
    """The rows of a text table. Unless `strict`, a stray quote can swallow the rows below it."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            line = reader.line_num + 1
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"line {line} has a quote that does not end its cell ({error})") from None


def _read_workbook(path: Path) -> list[Sheet]:
    """Every sheet of a workbook, with the values that its formulas last had."""
    try:
        if path.suffix.lower() in _XLSX_SUFFIXES:
            return _read_xlsx(path)
        return _read_xls_or_ods(path)
    except Exception as error:  # The libraries have many kinds of error for a damaged file.
        raise InputError(f"it is not an Excel workbook, or is damaged: {error}") from None


def frame_sheet(frame: Any) -> Sheet:
    """The header and rows of a pandas DataFrame."""
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in values]
    return Sheet([header, *rows], row_names=["of names", *frame.index])


def _read_xls_or_ods(path: Path) -> list[Sheet]:
    from python_calamine import SheetVisibleEnum, load_workbook

    sheets = []
    with load_workbook(path) as book:
        for about in book.sheets_metadata:
            page = book.get_sheet_by_name(about.name, load_merged_cells=False)
            rows = page.to_python(skip_empty_area=False, preserve_errors=True)
            sheet = Sheet([], about.name, hidden=about.visible != SheetVisibleEnum.Visible)
            sheet.rows = [[_calamine_value(cell) for cell in row] for row in rows]
            sheets.append(sheet)
    return sheets


def _calamine_value(cell: Any) -> Any:
    from python_calamine import CellError

    if isinstance(cell, CellError):
        return cell.value  # such as #REF!
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)  # Sample 7 must not become 7.0.
    return cell.strip() if isinstance(cell, str) else cell


def _read_xlsx(path: Path) -> list[Sheet]:
    """Read with openpyxl, since calamine shows neither formulas nor number formats."""
    sheets = _xlsx_sheets(path, stored_values=False)
    rows = (row for sheet in sheets for row in sheet.rows)
    if not any(isinstance(cell, UncalculatedFormula) for row in rows for cell in row):
        return sheets
    # openpyxl gives either formulas or their stored values, so the values take a second pass.
    for sheet, stored in zip(sheets, _xlsx_sheets(path, stored_values=True), strict=True):
        for index, stored_row in enumerate(stored.rows):
            pairs = zip(sheet.rows[index], stored_row, strict=True)
            sheet.rows[index] = [cell if value is None else value for cell, value in pairs]
        sheet.formats |= stored.formats
    return sheets


def _xlsx_sheets(path: Path, stored_values: bool) -> list[Sheet]:
    from openpyxl import load_workbook

    sheets = []
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        for page in load_workbook(stream, read_only=True, data_only=stored_values).worksheets:
            page.reset_dimensions()  # Some programs store wrong ones, which would cut rows off.
            sheet = Sheet([], page.title, hidden=page.sheet_state != "visible")
            sheet.rows = [[_xlsx_value(cell, sheet.formats) for cell in row] for row in page.rows]
            sheets.append(sheet)
    return sheets


def _xlsx_value(cell: Any, formats: set[str]) -> Any:
    """What a cell shows. Its number format is added to `formats`."""
    value = cell.value
    if cell.data_type == "f":
        return UncalculatedFormula(cell.coordinate, str(value))
    if cell.data_type == "str" and value is None:
        return ""  # A formula was calculated, and gave empty text.
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float) and cell.number_format != "General":
        formats.add(cell.number_format)
        if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
            return str(value).zfill(len(cell.number_format))  # as for sample 007
    return value
