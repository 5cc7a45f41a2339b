"""Writes columns of results as CSV, TSV or Excel files."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write

MAX_EXCEL_ROWS = 1_048_575
#: A spreadsheet program runs a cell that starts like this as a formula.
FORMULA_START = re.compile(r"[=+\-@\t\r]")
_NUMBER_OR_DASH = re.compile(r"[-+]?[0-9.,]*(?:[eE][-+]?[0-9]+)?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,5})(?:\.[0-9]{1,9})?")


def check_suffix(path: Path) -> None:
    """Raise an `InputError` unless `write_table` can write a file of this name."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"the name {path} must end in .csv, .tsv or .xlsx")


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    """Write columns, given as lists or arrays, to a file. No text becomes a formula."""
    check_suffix(path)
    suffix = path.suffix.lower()
    with atomic_write(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(scratch, columns)
        else:
            _write_text(scratch, columns, separator="\t" if suffix == ".tsv" else ",")


def _write_text(path: Path, columns: Mapping[str, Any], separator: str) -> None:
    cells = [
        _plain_values(column) if _is_numeric(column) else _without_formulas(_plain_values(column))
        for column in columns.values()
    ]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(_without_formulas(columns))
    writer.writerows(zip(*cells, strict=True))
    text = stream.getvalue()
    # Without the byte-order mark, Excel would garble SiO₂.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _is_numeric(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biuf"


def _plain_values(column: Any) -> list[Any]:
    """A column as a list of Python's own values, with None for NaN."""
    values = column.tolist() if isinstance(column, np.ndarray) else column
    if _is_numeric(column) and not np.isnan(column).any():
        return values
    return [None if value != value else value for value in values]  # Only NaN differs from itself.


def _without_formulas(cells: Iterable[Any]) -> list[Any]:
    """Put an apostrophe before each text that a spreadsheet program would run."""
    return [f"'{cell}" if _looks_like_a_formula(cell) else cell for cell in cells]


def _looks_like_a_formula(cell: Any) -> bool:
    if not isinstance(cell, str):
        return False
    return bool(FORMULA_START.match(cell)) and not _NUMBER_OR_DASH.fullmatch(cell)


def _write_workbook(path: Path, columns: Mapping[str, Any]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    cells = [_plain_values(column) for column in columns.values()]
    if len(cells[0]) > MAX_EXCEL_ROWS:
        raise InputError(f"an Excel sheet holds {MAX_EXCEL_ROWS:,} rows: write a .csv file")
    book = Workbook(write_only=True)
    page = book.create_sheet("mdgen")
    page.freeze_panes = "A2"

    def stored(value: Any, as_number: bool) -> Any:
        if not isinstance(value, str):
            return value
        if not value:
            return None
        if as_number:
            cell = WriteOnlyCell(page, float(value))
            decimals = len(value.partition(".")[2])  # It shows as many as were typed.
            cell.number_format = "0." + "0" * decimals if decimals else "0"
        else:
            cell = WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
            cell.data_type = "s"  # Otherwise openpyxl stores =A1 as a formula.
        return cell

    page.append([stored(name, as_number=False) for name in columns])
    as_numbers = [_texts_are_numbers(column) for column in cells]
    for row in zip(*cells, strict=True):
        page.append(list(map(stored, row, as_numbers, strict=True)))
    # Saved to memory first, since openpyxl prints tracebacks of its own if the disk fails it.
    content = io.BytesIO()
    book.save(content)
    path.write_bytes(content.getbuffer())


def _texts_are_numbers(column: list[Any]) -> bool:
    """Whether a column's texts lose nothing as numbers. 007 would, and so would 1.10 beside 1.1."""
    texts = {cell for cell in column if isinstance(cell, str) and cell}
    if not all(_PLAIN_NUMBER.fullmatch(text) for text in texts):
        return False
    return len({float(text) for text in texts}) == len(texts)
