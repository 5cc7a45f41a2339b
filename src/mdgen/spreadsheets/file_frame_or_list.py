"""Takes the glasses out of a file, a DataFrame or a list, so that the rest need not know which."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdgen.chemistry.element_glasses import names_a_chalcogenide
from mdgen.errors import InputError
from mdgen.files import user_path
from mdgen.spreadsheets.file_formats import frame_sheet
from mdgen.spreadsheets.find_table import TableLayout, find_in_file, find_in_sheet, no_table
from mdgen.spreadsheets.oxide_headings import component
from mdgen.spreadsheets.rows_and_notes import TableRecords, sort_records


@dataclass(frozen=True)
class TableSource:
    """A table's sorted cells, and where its glasses stand.

    Attributes
    ----------
    row_name
        Gives a text like ``row 7`` for the number of a glass.
    positions
        The place of each glass among a DataFrame's rows. It is None if the glasses are not rows
        of a DataFrame.
    """

    records: TableRecords
    row_name: Callable[[int], str]
    positions: list[int] | None = None


def source_name(source: Any) -> str:
    """What a message calls the source. A list has no name."""
    if isinstance(source, str | Path):
        return str(source)
    return "the DataFrame" if hasattr(source, "columns") else ""


def open_source(
    source: Any, sheet: str | None, wt: bool, other: Callable[[str], bool] | None
) -> TableSource:
    """Find the table in `source`. The arguments are those of `read_compositions`."""
    is_file = isinstance(source, str | Path)
    if is_file:
        layout = find_in_file(user_path(source), sheet)
    elif sheet is not None:
        raise InputError("only a workbook has sheets to choose from")
    elif hasattr(source, "columns"):
        layout = _find_in_frame(source)
    else:
        return _open_list(source)

    records = sort_records(layout, wt, other)
    records.is_file = is_file
    positions = None
    if not is_file and not layout.turned and 0 not in records.indices:
        positions = [index - 1 for index in records.indices]  # Record 0 is the DataFrame's header.
    return TableSource(records, lambda row: layout.record_name(records.indices[row]), positions)


def _find_in_frame(frame: Any) -> TableLayout:
    oxides_in_index = [
        name for name in frame.index[:100] if isinstance(name, str) and component(name)
    ]
    oxides_in_header = [name for name in frame if component(str(name))]
    if len(oxides_in_index) > 1 and not oxides_in_header:
        frame = frame.reset_index()
    sheet = frame_sheet(frame)
    layout = find_in_sheet(sheet)
    if layout is None:
        raise no_table([sheet])
    return layout


def _open_list(source: Any) -> TableSource:
    is_list = isinstance(source, Iterable) and not isinstance(source, Mapping)
    glasses = list(source) if is_list else []
    if not glasses:
        raise InputError("give a table's file, a DataFrame, or a list of compositions")
    records = TableRecords(
        indices=list(range(len(glasses))),
        elements=_is_of_elements(glasses[0]),
        is_list=True,
        columns={"composition": glasses},
        written="composition",
    )
    return TableSource(records, lambda row: f"composition '{str(glasses[row])[:200]}'")


def _is_of_elements(glass: Any) -> bool:
    if not isinstance(glass, Mapping):
        return names_a_chalcogenide(str(glass))
    names = [str(name) for name in glass]
    all_are_elements = all(component(name, elements=True) for name in names)
    return all_are_elements and names_a_chalcogenide(" ".join(names))
