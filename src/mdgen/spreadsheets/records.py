"""Sorts the cells of a table into named columns of glasses, and the notes around them."""

import logging
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from mdgen.chemistry.composition import is_whole
from mdgen.errors import InputError
from mdgen.spreadsheets.cells import holds_number, is_blank, read_amount
from mdgen.spreadsheets.headings import MOL, WT, AmountHeading, stated_bases, unit_bases
from mdgen.spreadsheets.layout import TableLayout, headings_of, resembles_a_glass

_SUMMARY = re.compile(
    r"(?i)(total|sum|mean|average|median|min|max|sd|std|st\.? ?dev|mw|molar mass.*)\W*"
)
_UNIT = re.compile(r"(?i)[(\[].*[)\]]|°C|GPa|g/c.*|kg/m.*|units?|[-–—]")
_NOTE_MARKS = ("#", "*", "```")
Record = Sequence[Any]


@dataclass
class TableRecords:
    """A table's glasses and what stands around them.

    Attributes
    ----------
    indices
        Of each glass among the layout's records.
    columns
        Every column by its name, which is unique.
    parts, twins
        The columns that hold amounts; and those that give them again, in the other of wt%
        and mol%, or beside `written`.
    written
        The column that holds whole compositions, if there are no `parts`.
    notes, asides
        The place and text of cells above and below the glasses, and of those among them.
    """

    indices: list[int]
    columns: dict[str, list[Any]] = field(default_factory=dict)
    parts: dict[str, AmountHeading] = field(default_factory=dict)
    twins: dict[str, AmountHeading] = field(default_factory=dict)
    written: str | None = None
    notes: list[tuple[str, Any]] = field(default_factory=list)
    asides: list[tuple[str, Any]] = field(default_factory=list)


def sort_records(
    layout: TableLayout, source: str, wt: bool, other: Callable[[str], bool] | None
) -> TableRecords:
    """Split a table up. A row of one text, or of column totals, is left out with a warning."""
    records = layout.records()
    filled = [index for index, record in enumerate(records) if _filled(record)]
    header = records[layout.header] if layout.header >= 0 else []
    before = [index for index in filled if index < layout.header]
    body = [index for index in filled if index > layout.header]
    headings = {
        number: heading
        for number, heading in headings_of(header, layout.elements).items()
        if not (other and other(header[number]))
        and not (layout.written and heading.kind == "compound")
    }
    fields = list(layout.written or headings)
    above = records[layout.header - 1] if layout.header > 0 else []
    units = records[body.pop(0)] if body and _is_units(records[body[0]], fields) else []

    result = TableRecords([])
    skipped: list[int] = []
    for index in body:
        (skipped if _is_note(records[index], fields, layout) else result.indices).append(index)
    if not result.indices:
        raise InputError("it has a header, but no glasses")
    for index in skipped:
        logging.getLogger("mdgen").warning(
            "%s, %s holds no glass and is left out: %r",
            *(source, layout.record_name(index), _filled(records[index])[0]),
        )
    for index in before + skipped:
        among = result.indices[0] < index < result.indices[-1]
        notes = result.asides if among else result.notes
        notes += [(layout.record_name(index), cell) for cell in _filled(records[index])]
    if layout.sheet.separator and header and not layout.turned:
        _refuse_long_rows(layout, result.indices, len(header))

    group: frozenset[str] = frozenset()
    written = []
    by_field = zip_longest(*(records[index] for index in result.indices))
    for number, (name, unit, over, cells) in enumerate(zip_longest(header, units, above, by_field)):
        # A merged cell above the header spans the blank ones to its right.
        group = group if is_blank(over) else stated_bases(over) or unit_bases(over) or frozenset()
        cells = list(cells or [None] * len(result.indices))
        if is_blank(name) and not _filled(cells):
            continue
        if not is_blank(over) and is_blank(unit) and _UNIT.fullmatch(str(name)):
            name, unit = over, name
        name = str(_filled([name, over, layout.field_name(number)])[0]).strip()
        if shown_unit := str(unit or "").strip("()[]-–—"):
            name += f" ({shown_unit})"
        name = unused_name(name, result.columns)
        result.columns[name] = cells
        part = headings.get(number)
        if number in layout.written:
            written.append(name)
        elif part and (part.kind in ("oxide", "element") or any(map(holds_number, cells))):
            bases = part.bases | stated_bases(unit) | (unit_bases(unit) or set())
            result.parts[name] = part._replace(bases=bases or (group if len(group) == 1 else bases))
    _choose_columns(result, written, wt)
    return result


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or ``name (2)`` and so on if it is taken."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate


def _choose_columns(records: TableRecords, written: list[str], wt: bool) -> None:
    """Where a table gives its glasses twice, decide which columns count."""
    if written:
        named = [name for name in written if name.lower() == "composition"] or written
        if len(named) > 1:
            raise InputError(
                f"'{named[0]}' and '{named[1]}' both hold compositions: "
                f"name the right column 'composition'"
            )
        records.written, records.twins, records.parts = named[0], records.parts, {}
        return
    plain = {part.name for part in records.parts.values() if not part.qualified}
    parts = {
        name: part
        for name, part in records.parts.items()
        if not (part.qualified and part.name in plain)
    }
    blocks = [
        {name: part for name, part in parts.items() if part.bases == {basis}}
        for basis in ((WT, MOL) if wt else (MOL, WT))
    ]
    first, second = sorted(blocks, key=len, reverse=True)
    repeats = {part.name for part in second.values()} <= {part.name for part in first.values()}
    if repeats and len(first) + len(second) == len(parts):
        records.parts, records.twins = first, second
    else:
        records.parts = parts


def _refuse_long_rows(layout: TableLayout, indices: list[int], width: int) -> None:
    for index in indices:
        if any(layout.sheet.rows[index][width:]):
            raise InputError(
                f"{layout.record_name(index)} has more cells than the header: name every column, "
                f"and quote any cell that holds {layout.sheet.separator!r}"
            )


def _filled(record: Record) -> list[Any]:
    return [cell for cell in record if cell is not None and cell != ""]


def _is_units(record: Record, fields: list[int]) -> bool:
    if any(map(holds_number, record)):
        return False
    if any(unit_bases(record[number]) is not None for number in fields if number < len(record)):
        return True
    return all(_UNIT.fullmatch(str(cell)) for cell in _filled(record))


def _is_note(record: Record, fields: list[int], layout: TableLayout) -> bool:
    first, *rest = _filled(record)
    if not isinstance(first, str) or (rest and not _may_be_a_note(first)):
        return False
    amounts = _filled([record[number] for number in fields if number < len(record)])
    if layout.written:
        remark = first.startswith(_NOTE_MARKS) or stated_bases(first)
        glass = any(resembles_a_glass(str(cell), layout.elements) for cell in amounts)
        return not glass and bool(remark or not amounts)
    if _SUMMARY.fullmatch(first):
        return not is_whole(sum(map(read_amount, amounts)))
    # Below a second header, such as "#, SiO2, K2O", the columns mean something else.
    return not any(map(holds_number, amounts)) and len(headings_of(rest, layout.elements)) < 2


def _may_be_a_note(first_cell: str) -> bool:
    return first_cell.startswith(_NOTE_MARKS) or bool(_SUMMARY.fullmatch(first_cell))
