"""Sorts the cells of a table into named columns of glasses, and the notes around them."""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from mdgen.chemistry.composition import is_whole
from mdgen.errors import InputError
from mdgen.spreadsheets.cell_numbers import holds_number, is_balance, is_blank, read_amount
from mdgen.spreadsheets.find_table import TableLayout, headings_of, resembles_a_glass
from mdgen.spreadsheets.oxide_headings import AmountHeading
from mdgen.spreadsheets.repeated_columns import choose_parts
from mdgen.spreadsheets.wt_mol_labels import general_bases, stated_bases, unit_bases

#: The name of a row that sums up the others.
_SUMMARY = re.compile(
    r"(?i)(total|sum|mean|average|median|min|max|sd|std|st\.? ?dev|mw|molar mass.*)\W*"
)
_UNIT = re.compile(r"(?i)[(\[].*[)\]]|°C|GPa|g/c.*|kg/m.*|units?|[-–—]")
_UNKNOWN_UNIT = re.compile(r"[^0-9]*%[^0-9]*|[wma]/o")
_ABOUT_ALL = re.compile(r"(?i)\b(?:all\b|compos|oxide|amount|value|data|analys|unit|concentr)")
_NOTE_MARKS = ("#", "*", "†", "‡", "```")
#: A row of the table, or a column if the samples run across it.
Record = Sequence[Any]


@dataclass
class TableRecords:
    """A table's glasses and what stands around them.

    Attributes
    ----------
    indices
        The place of each glass among the layout's records.
    elements
        The amounts are of elements, and not of oxides.
    is_file, is_list
        Where the table came from. If neither is set, it is a DataFrame.
    columns
        The cells of every column, by its name, which is unique.
    parts
        The columns that each hold the amounts of one part of the glass.
    written
        The column that holds whole compositions as text, if there are no `parts`.
    twins
        The columns that give amounts a second time: in the other basis, or beside `written`.
    notes
        The place and text of each title, and of each footnote on the whole table.
    asides
        The place and text of each other note.
    skipped
        The place and first cell of each row that holds no glass, titles excepted.
    errors
        Why a glass cannot be read, by its number among the glasses.
    """

    indices: list[int]
    elements: bool
    is_file: bool = False
    is_list: bool = False
    columns: dict[str, list[Any]] = field(default_factory=dict)
    parts: dict[str, AmountHeading] = field(default_factory=dict)
    written: str | None = None
    twins: dict[str, AmountHeading] = field(default_factory=dict)
    notes: list[tuple[str, Any]] = field(default_factory=list)
    asides: list[tuple[str, Any]] = field(default_factory=list)
    skipped: list[tuple[str, Any]] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)


def sort_records(
    layout: TableLayout, wt: bool, other: Callable[[str], bool] | None
) -> TableRecords:
    """Split a table into its glasses, its columns and its notes.

    `wt` and `other` are as for `read_compositions`.
    """
    records = layout.records()
    header = records[layout.header] if layout.header >= 0 else []
    headings = {}
    for number, heading in headings_of(header, layout.elements).items():
        is_callers_own = other is not None and other(header[number])
        if not is_callers_own and not (layout.written and heading.kind == "compound"):
            headings[number] = heading
    amount_fields = list(layout.written or headings)

    filled = [index for index, record in enumerate(records) if _filled(record)]
    titles = [index for index in filled if index < layout.header]
    body = [index for index in filled if index > layout.header]
    units: Record = []
    if body and _is_row_of_units(records[body[0]], amount_fields):
        units = records[body.pop(0)]

    table = TableRecords([], layout.elements)
    skipped = []
    for index in body:
        record = records[index]
        # A long table may repeat its header on every page.
        if record in (header, units) or _is_note(record, amount_fields, layout):
            skipped.append(index)
        else:
            table.indices.append(index)
    if not table.indices:
        raise InputError("it has a header, but no glasses")
    if not layout.written:
        _refuse_second_header(layout, records, body, headings)
    _keep_notes(table, layout, records, titles, skipped)
    if layout.sheet.separator and header and not layout.turned:
        _mark_long_rows(table, layout, len(header))

    above = records[layout.header - 1] if layout.header > 0 else []
    glasses = [records[index] for index in table.indices]
    written = _fill_columns(table, layout, headings, (above, header, units), glasses)
    if written:
        _choose_written_column(table, written)
    else:
        table.parts, table.twins = choose_parts(table.parts, table.columns, wt)
    return table


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or ``name (2)`` and so on if it is taken."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate


def _filled(record: Record) -> list[Any]:
    return [cell for cell in record if cell is not None and cell != ""]


def _cells_in(record: Record, fields: list[int]) -> list[Any]:
    return [record[number] for number in fields if number < len(record)]


def _is_row_of_units(record: Record, amount_fields: list[int]) -> bool:
    if any(map(holds_number, record)):
        return False
    under_amounts = _cells_in(record, amount_fields)
    if any(
        unit_bases(cell) is not None or _UNKNOWN_UNIT.fullmatch(str(cell)) for cell in under_amounts
    ):
        return True
    return all(_UNIT.fullmatch(str(cell)) for cell in _filled(record))


def _is_note(record: Record, amount_fields: list[int], layout: TableLayout) -> bool:
    """Whether a row is a footnote, a subheading or a row of totals, and not meant for a glass."""
    first, *rest = _filled(record)
    if not isinstance(first, str):
        return False
    is_marked = first.startswith(_NOTE_MARKS)
    is_summary = bool(_SUMMARY.fullmatch(first))
    is_unit = "%" in first and unit_bases(first) is not None
    if rest and not (is_marked or is_summary or is_unit):
        return False
    amounts = _filled(_cells_in(record, amount_fields))
    if layout.written:
        if any(resembles_a_glass(str(cell), layout.elements) for cell in amounts):
            return False
        return is_marked or bool(stated_bases(first)) or not amounts
    if is_summary:
        return not is_whole(sum(map(read_amount, amounts)))
    return not any(holds_number(cell) or is_balance(cell) for cell in amounts)


def _refuse_second_header(
    layout: TableLayout, records: list[Record], body: list[int], headings: dict[int, AmountHeading]
) -> None:
    """Refuse a row that gives the columns a new meaning. The rows below it would be misread."""
    header = records[layout.header]
    for index in body:
        record = records[index]
        if record == header or any(map(holds_number, _cells_in(record, list(headings)))):
            continue
        named = headings_of(record, layout.elements)
        renames_a_column = len(_filled(record)) > 1 and named.keys() & headings.keys()
        if len(named) > 1 or renames_a_column:
            raise InputError(
                f"{layout.record_name(index)} is a second header: "
                "give each table a file or a sheet of its own"
            )


def _keep_notes(
    table: TableRecords,
    layout: TableLayout,
    records: list[Record],
    titles: list[int],
    skipped: list[int],
) -> None:
    """Fill in the table's `notes`, `asides` and `skipped`."""
    for index in titles + skipped:
        place = layout.record_name(index)
        cells = _filled(records[index])
        for cell in cells:
            if index < table.indices[0] or (index > table.indices[-1] and _is_about_all(cell)):
                table.notes.append((place, cell))
            else:
                table.asides.append((place, cell))
        is_title = index < layout.header and sum(map(holds_number, cells)) < 2
        if not is_title:
            table.skipped.append((place, cells[0]))
    table.notes.append(("the sheet's name", layout.sheet.name))
    for number_format in sorted(layout.sheet.formats):
        table.notes += [("a number format", basis) for basis in stated_bases(number_format)]


def _is_about_all(footnote: Any) -> bool:
    """Whether a footnote is about the whole table, as ``Water in wt%`` is not."""
    return unit_bases(footnote) is not None or bool(_ABOUT_ALL.search(str(footnote)))


def _mark_long_rows(table: TableRecords, layout: TableLayout, width: int) -> None:
    """A row with too many cells has a separator inside one, so its amounts may have moved."""
    for row, index in enumerate(table.indices):
        if any(layout.sheet.rows[index][width:]):
            table.errors[row] = (
                "it has more cells than the header: name every column, "
                f"and quote any cell that holds {layout.sheet.separator!r}"
            )


def _fill_columns(
    table: TableRecords,
    layout: TableLayout,
    headings: dict[int, AmountHeading],
    header_rows: tuple[Record, Record, Record],
    glasses: list[Record],
) -> list[str]:
    """Fill in the table's `columns` and `parts`, and return the columns of written compositions.

    `header_rows` are the row above the header, the header, and the row of units below it.
    """
    written = []
    group_bases: frozenset[str] = frozenset()
    columns = zip_longest(*header_rows, zip_longest(*glasses))
    for number, (above, heading, unit, column) in enumerate(columns):
        # A merged cell above the header spans the blank cells to its right.
        if not is_blank(above):
            group_bases = general_bases(above) or unit_bases(above) or frozenset()
        cells = list(column) if column else [None] * len(glasses)
        if is_blank(heading) and not _filled(cells):
            continue
        part = headings.get(number)
        if layout.turned and not _filled([*cells, unit]) and (part is None or part.qualified):
            # Where the samples run across, a title or a footnote stands among the headings.
            notes = table.asides if table.parts else table.notes
            notes.append((layout.field_name(number), heading))
            continue
        name = _column_name(above, heading, unit) or layout.field_name(number)
        name = unused_name(name, table.columns)
        table.columns[name] = cells

        if number in layout.written:
            written.append(name)
        elif part and (part.kind in ("oxide", "element") or any(map(holds_number, cells))):
            bases = part.bases | stated_bases(unit) | (unit_bases(unit) or frozenset())
            if not bases and len(group_bases) == 1:
                bases = group_bases
            table.parts[name] = part._replace(bases=bases)
    return written


def _column_name(above: Any, heading: Any, unit: Any) -> str:
    """A column's heading, followed by its unit in brackets if that has a row of its own."""
    if not is_blank(above) and is_blank(unit) and _UNIT.fullmatch(str(heading)):
        heading, unit = above, heading
    if is_blank(heading):
        heading = above
    name = "" if is_blank(heading) else str(heading).strip()
    bare_unit = str(unit or "").strip("()[]-–—")
    return f"{name} ({bare_unit})".strip() if bare_unit else name


def _choose_written_column(table: TableRecords, written: list[str]) -> None:
    candidates = [name for name in written if name.lower() == "composition"] or written
    if len(candidates) > 1:
        raise InputError(
            f"'{candidates[0]}' and '{candidates[1]}' both hold compositions: "
            "name the right column 'composition'"
        )
    table.written = candidates[0]
    table.twins, table.parts = table.parts, {}
