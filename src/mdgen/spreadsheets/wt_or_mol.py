"""Decides whether a table's amounts are wt% or mol%. It never guesses."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdgen.errors import InputError, option
from mdgen.spreadsheets.cell_numbers import holds_number, read_amount
from mdgen.spreadsheets.rows_and_notes import TableRecords
from mdgen.spreadsheets.wt_mol_labels import (
    ATOMIC,
    MOL,
    UNKNOWN_UNIT,
    WT,
    closing_bases,
    general_bases,
    stated_bases,
    unit_bases,
    without_bases,
    words_of,
)

#: After words like these, a unit is that of the amounts: ``Total (wt%)``, ``Sample ID (wt%)``.
_ABOUT_THE_GLASS = re.compile(
    r"""(?:
        (?: total | sum\w* | compos\w* | compon\w* | oxides?(?:\ contents?)? | recipe | formula
          | samples? | glass(?:es)? | name | id | no | code | nominal | analy[sz]ed | of | in
        ) (?:\ |$)
    )+""",
    re.IGNORECASE | re.VERBOSE,
)
#: A cheap first look, since a long table has many names and few of them end in a unit.
_MAY_HOLD_A_UNIT = re.compile(r"(?i)%|frac|cent|w[te]|mass|mol")
#: predict, screen and suggest write one of these columns, and mol% unless a heading says otherwise.
OWN_RESULT_COLUMNS = ("in_training_range", "variance_left")


class Statement(NamedTuple):
    """A place that says wt% or mol%.

    One that is not `decisive` may be about only a part of the amounts. It cannot settle their
    basis, but it must not contradict it either.
    """

    basis: str
    place: str
    decisive: bool = True


def chosen_basis(wt: bool, mol: bool) -> str | None:
    """The basis that the user's options name, if they name one."""
    if wt and mol:
        raise InputError(f"give either {_either_option()}, not both")
    if wt:
        return WT
    return MOL if mol else None


def rows_by_weight(
    records: TableRecords, chosen: str | None, errors: dict[int, str]
) -> NDArray[np.bool_]:
    """For each glass, whether its amounts are by weight.

    `chosen` is the basis that the user gave. A row whose own basis is missing or contradictory
    gets an entry in `errors`.

    Raises
    ------
    InputError
        If the table contradicts itself or the user, or if a file does not state its basis.
    """
    statements = (
        [Statement(chosen, option("wt", True) if chosen == WT else option("mol", True))]
        if chosen
        else []
    )
    statements += _about_the_table(records)
    if contradiction := _contradiction(statements):
        raise InputError(contradiction)
    by_row: dict[int, list[Statement]] = {}
    for row, statement in _about_single_rows(records):
        by_row.setdefault(row, []).append(statement)

    table_basis = _settled(statements)
    if table_basis is None and _is_molar_by_default(records, statements, by_row):
        default = MOL
    else:
        default = table_basis or ""
    bases = np.full(len(records.indices), default, dtype=object)
    for row, own in by_row.items():
        if contradiction := _contradiction(statements + own):
            errors.setdefault(row, contradiction)
        bases[row] = _settled(own) or table_basis or ""

    unstated = np.flatnonzero(bases == "")
    if len(unstated) == len(bases):
        molar = "atomic % or mol%" if records.elements else "mol%"
        raise InputError(
            f"it does not say whether its amounts are wt% or {molar}: add {_either_option()}"
        )
    for row in unstated.tolist():
        errors.setdefault(row, "unlike other rows, it does not say whether it is wt% or mol%")
    return bases == WT


def _either_option() -> str:
    return f"{option('wt', True)} or {option('mol', True)}"


def _settled(statements: list[Statement]) -> str | None:
    return next((each.basis for each in statements if each.decisive), None)


def _contradiction(statements: list[Statement]) -> str | None:
    places: dict[str, str] = {}
    for statement in statements:
        places.setdefault(statement.basis, statement.place)
    if len(places) < 2:
        return None
    if places[WT] == places[MOL]:
        return f"{places[WT]} says both wt% and mol%"
    return f"{places[WT]} says wt%, but {places[MOL]} says mol%"


def _is_molar_by_default(
    records: TableRecords, statements: list[Statement], by_row: dict[int, list[Statement]]
) -> bool:
    """Whether amounts that nothing labels are mol%, as in Python and in mdgen's own results."""
    if records.is_list:
        return True
    if records.is_file and not any(name in records.columns for name in OWN_RESULT_COLUMNS):
        return False
    everything = statements + [each for own in by_row.values() for each in own]
    says_weight = any(each.basis == WT for each in everything)
    has_unknown_unit = any(UNKNOWN_UNIT in part.bases for part in records.parts.values())
    return not says_weight and not has_unknown_unit


def _about_the_table(records: TableRecords) -> Iterator[Statement]:
    """What the headings, titles and notes say."""
    covers_all = _units_cover_all(records)
    for name, part in records.parts.items():
        for unit in sorted(part.bases - {UNKNOWN_UNIT}):
            if not _molar_or_weight({unit}, records.elements):
                raise InputError(f"the column '{name}' is in {unit}: give it in mol% or wt%")
        for basis in _molar_or_weight(part.bases, records.elements):
            yield Statement(basis, f"the column '{name}'", covers_all)
    if records.parts and records.twins:
        return  # The table has a block in each basis, so a title cannot be about both.

    texts = []
    for name in records.columns:
        words = " ".join(words_of(without_bases(name)))
        labels_the_parts = _ABOUT_THE_GLASS.fullmatch(words) or unit_bases(name)
        if name == records.written or (
            labels_the_parts and records.parts and name not in records.parts
        ):
            texts.append((f"the column '{name}'", name))
    for place, text in texts + records.notes:
        bases = _molar_or_weight(general_bases(text), records.elements)
        if len(bases) == 1:  # A text that names both says nothing.
            yield Statement(bases.pop(), place)
    for place, text in records.asides:
        for basis in _molar_or_weight(general_bases(text), records.elements):
            yield Statement(basis, place, decisive=False)


def _units_cover_all(records: TableRecords) -> bool:
    """Whether the units in some oxides' headings also hold for the oxides that have none.

    A unit on the first oxide or on a main one does. A unit on a dopant may be the dopant's alone.
    """
    names = list(records.parts)
    labelled = [name for name in names if records.parts[name].bases - {UNKNOWN_UNIT}]
    if not labelled:
        return False
    if names[0] in labelled or 2 * len(labelled) >= len(names):
        return True
    sums = {
        name: np.nansum([read_amount(cell) for cell in records.columns[name]]) for name in names
    }
    return any(sums[name] >= max(sums.values()) / 10 for name in labelled)


def _about_single_rows(records: TableRecords) -> Iterator[tuple[int, Statement]]:
    """What cells like ``72 wt%``, a column of units, and names like ``A (wt%)`` say."""
    for name, cells in records.columns.items():
        if name in records.twins:
            continue
        if name == records.written:
            cells = [str(dict(cell)) if isinstance(cell, Mapping) else cell for cell in cells]
        texts = {cell for cell in cells if isinstance(cell, str) and cell}
        holds_amounts = name in records.parts or name == records.written
        bases_of, decisive = _bases_of_texts(texts, holds_amounts)
        if not any(bases_of.values()):
            continue
        for row, cell in enumerate(cells):
            if isinstance(cell, str) and cell in bases_of:
                for basis in _molar_or_weight(bases_of[cell], records.elements):
                    yield row, Statement(basis, f"its cell in '{name}'", decisive)


def _bases_of_texts(texts: set[str], holds_amounts: bool) -> tuple[dict[str, Any], bool]:
    """The bases that each text of one column states, and whether those are decisive."""
    if holds_amounts:
        return {text: stated_bases(text) for text in texts if "%" in text}, True
    # A single letter is a sample's name, although x or g could be a unit.
    if all(len(text) > 1 and unit_bases(text) is not None for text in texts):
        return {text: unit_bases(text) for text in texts}, True
    # A cell like "0.3 wt%" is some other quantity, with a unit of its own.
    names = [text for text in texts if _MAY_HOLD_A_UNIT.search(text) and not holds_number(text)]
    every_name_is_labelled = all(general_bases(text) and closing_bases(text) for text in texts)
    return {text: closing_bases(text) for text in names}, every_name_is_labelled


def _molar_or_weight(bases: Any, elements: bool) -> set[str]:
    """Those of `bases` that amounts can have. Among elements, at% is the same as mol%."""
    usable = {basis for basis in bases if basis in (WT, MOL)}
    if elements and ATOMIC in bases:
        usable.add(MOL)
    return usable
