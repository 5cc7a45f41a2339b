"""CSV, TSV and Excel files as plain rows of cells, and back."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
EXCEL_SUFFIXES = (".xlsx", ".xlsm")
SEPARATORS = ("\t", ";", ",")
MAX_EXCEL_ROWS = 1_048_575

FORMULA_START = re.compile(r"[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,5})(?:\.[0-9]{1,9})?")
_HARMLESS = re.compile(r"[-+]?[0-9.,]*(?:[eE][-+]?[0-9]+)?")


@dataclass
class Sheet:
    """Rows of cells. Text is stripped, and an empty cell is ``""`` or None.

    Attributes
    ----------
    name
        Of a workbook's sheet.
    row_names
        What a DataFrame calls its rows; a file's are counted from 1.
    formats
        A workbook's number formats, which can show a unit.
    """

    rows: list[Sequence[Any]]
    name: str = ""
    hidden: bool = False
    separator: str = ""
    row_names: Sequence[Any] | None = None
    formats: set[str] = field(default_factory=set)


def read_text(path: Path) -> str:
    """A text table's content."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text: save it as 'CSV UTF-8' or as .xlsx") from None


def split_text(text: str, separator: str, strict: bool = True) -> Iterator[list[str]]:
    """The rows of a text table. Unless `strict`, a stray quote can swallow the rows below it."""
    stream, start = io.StringIO(text), 1
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            start = reader.line_num + 1
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"line {start} has a quote that does not end its cell ({error})") from None


def read_workbook(path: Path) -> list[Sheet]:
    """Every sheet of an Excel file, with the values that its formulas last had."""
    from openpyxl import load_workbook

    sheets = []
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            for page in load_workbook(stream, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs store wrong ones, which would cut rows off
                sheet = Sheet([], page.title, hidden=page.sheet_state != "visible")
                sheet.rows = [[_shown(cell, sheet.formats) for cell in row] for row in page.rows]
                sheets.append(sheet)
    except Exception as error:  # zipfile, XML and openpyxl have many names for a damaged file
        raise InputError(f"it is not an Excel workbook, or is damaged: {error}") from None
    return sheets


def _shown(cell: Any, formats: set[str]) -> Any:
    value = cell.value
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float) and (shown_as := cell.number_format) != "General":
        formats.add(shown_as)
        if isinstance(value, int) and re.fullmatch("00+", shown_as):
            return f"{value:0{len(shown_as)}}"  # sample 007
    return value


def frame_sheet(frame: Any) -> Sheet:
    """A pandas DataFrame's header and rows."""
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[cell.strip() if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Sheet([header, *rows], row_names=["of names", *frame.index])


def check_suffix(path: Path) -> None:
    """Raise an `InputError` unless `write_table` can write a file of this name."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"the name {path} must end in .csv, .tsv or .xlsx")


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    """Write columns, lists or arrays, as CSV, TSV or Excel. No text becomes a formula."""
    check_suffix(path)
    with atomic_write(path) as scratch:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(scratch, list(columns), list(map(_cells, columns.values())))
            return
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(_inert(columns))
        cells = [
            _cells(column) if _is_numeric(column) else _inert(_cells(column))
            for column in columns.values()
        ]
        writer.writerows(zip(*cells, strict=True))
        # Without the byte-order mark, Excel would garble SiO₂.
        content = text.getvalue()
        scratch.write_bytes(content.encode("ascii" if content.isascii() else "utf-8-sig"))


def _is_numeric(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biuf"


def _cells(column: Any) -> list[Any]:
    """Plain values, with None for NaN."""
    values = column.tolist() if isinstance(column, np.ndarray) else column
    if _is_numeric(column) and not np.isnan(column).any():
        return values
    return [None if value != value else value for value in values]


def _inert(cells: Iterable[Any]) -> list[Any]:
    return [
        f"'{cell}"
        if isinstance(cell, str) and FORMULA_START.match(cell) and not _HARMLESS.fullmatch(cell)
        else cell
        for cell in cells
    ]


def _write_workbook(path: Path, header: list[str], columns: list[list[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(columns[0]) > MAX_EXCEL_ROWS:
        raise InputError(f"an Excel sheet holds {MAX_EXCEL_ROWS:,} rows: write a .csv file")
    book = Workbook(write_only=True)
    page = book.create_sheet("mdgen")
    page.freeze_panes = "A2"

    def stored(value: Any, numeric: bool) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if numeric:
            cell = WriteOnlyCell(page, float(value))
            cell.number_format = f"0.{'0' * len(value.partition('.')[2])}".rstrip(".")  # as typed
        else:
            cell = WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
            cell.data_type = "s"  # or openpyxl stores =... as a formula
        return cell

    page.append([stored(name, False) for name in header])
    numeric = list(map(_reads_as_numbers, columns))
    for row in zip(*columns, strict=True):
        page.append(list(map(stored, row, numeric, strict=False)))
    book.save(path)


def _reads_as_numbers(column: list[Any]) -> bool:
    """Whether its texts lose nothing as numbers, which 007 would, or 1.1 beside 1.10."""
    texts = {cell for cell in column if isinstance(cell, str) and cell}
    return all(map(_PLAIN_NUMBER.fullmatch, texts)) and len(set(map(float, texts))) == len(texts)
