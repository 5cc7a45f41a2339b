"""Decides whether amounts are wt% or mol%, from all that a table says about it."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdgen.errors import InputError, option
from mdgen.spreadsheets.headings import (
    ATOMIC,
    MOL,
    UNKNOWN_UNIT,
    WT,
    speaks_of_weight,
    stated_bases,
    unit_bases,
)
from mdgen.spreadsheets.records import TableRecords

_ABOUT_THE_GLASS = re.compile(r"(?i)total|sum|compos|oxide|compon|recipe|sample|glass|formula")
_ENDS_IN_A_UNIT = re.compile(r"[(\[][a-zA-Z. ]+%[)\]]$")
Statement = tuple[str, Any]


def rows_by_weight(
    records: TableRecords,
    *,
    wt: bool,
    elements: bool,
    titles: list[Statement],
    hints: list[Statement],
    row_name: Callable[[int], str],
) -> NDArray[np.bool_]:
    """For each glass, whether its amounts are by weight.

    Parameters
    ----------
    wt
        What the user said.
    titles
        The place and text of further statements on the whole table, such as the sheet's name.
    hints
        Texts that may or may not be about the amounts. If one says wt% and nothing settles the
        question, it is an error.
    """
    claims: dict[str, str] = {WT: option("wt", True)} if wt else {}
    for name, part in records.parts.items():
        for basis in part.bases - ({UNKNOWN_UNIT} if wt else set()):
            if basis not in (WT, MOL) and not (elements and basis == ATOMIC):
                raise InputError(f"the column '{name}' is in {basis}: give it in mol% or wt%")
            claims.setdefault(WT if basis == WT else MOL, f"the column '{name}'")
    about_the_glass = [
        (f"the column '{name}'", name)
        for name in records.columns
        if name == records.written or (records.parts and _labels_all(name))
    ]
    for place, text in (
        [] if records.twins and records.parts else [*about_the_glass, *records.notes, *titles]
    ):
        for basis in _molar_or_weight(stated_bases(text), elements):
            claims.setdefault(basis, place)
    _refuse_both(claims)

    by_row: dict[int, str] = {}
    for row, basis, name in _stated_in_rows(records, elements):
        if by_row.setdefault(row, basis) != basis:
            raise InputError(f"{row_name(row)} says both wt% and mol%")
        if basis not in claims:
            _refuse_both({**claims, basis: f"{row_name(row)} of '{name}'"})
    count = len(records.indices)
    if not claims and len(by_row) < count:
        doubts = [(row_name(row), basis) for row, basis in by_row.items() if basis == WT][:1]
        doubts += [(place, WT) for place, text in records.notes if speaks_of_weight(text)]
        for place, text in [*doubts, *records.asides, *_mentions(records, row_name), *hints]:
            if WT in stated_bases(text):
                raise InputError(
                    f"{place} mentions weight, but nothing says that all amounts are wt%: add "
                    f"{option('wt', True)} if so, or else put mol% in the header"
                )
    by_weight = np.full(count, WT in claims)
    by_weight[[row for row, basis in by_row.items() if basis == WT]] = True
    return by_weight


def _labels_all(heading: str) -> bool:
    """Whether its unit is that of the amounts, as in ``Total (wt%)`` but not ``LOI (wt%)``."""
    return bool(_ABOUT_THE_GLASS.match(heading) or unit_bases(heading))


def _molar_or_weight(bases: frozenset[str], elements: bool) -> set[str]:
    return set(bases & {WT, MOL}) | ({MOL} if elements and ATOMIC in bases else set())


def _refuse_both(claims: dict[str, str]) -> None:
    if len(claims) > 1:
        if claims[WT] == claims[MOL]:
            raise InputError(f"{claims[WT]} says both wt% and mol%")
        raise InputError(f"{claims[WT]} says wt%, but {claims[MOL]} says mol%")


def _stated_in_rows(records: TableRecords, elements: bool) -> Iterator[tuple[int, str, str]]:
    """From cells like ``72 wt%``, a column of units, or one of names like ``A (wt%)``."""
    for name, cells in records.columns.items():
        if name == records.written:
            cells = [str(dict(cell)) if isinstance(cell, Mapping) else cell for cell in cells]
        texts = {cell for cell in cells if isinstance(cell, str) and cell}
        if name in records.parts or name == records.written:
            bases = {text: stated_bases(text) for text in texts if "%" in text}
        elif name not in records.twins and all(
            len(text) > 1 and unit_bases(text) is not None for text in texts
        ):
            bases = {text: unit_bases(text) or frozenset() for text in texts}
        elif all(_ENDS_IN_A_UNIT.search(text) for text in texts):
            bases = {text: stated_bases(text) for text in texts}
        else:
            continue
        for row, cell in enumerate(cells if bases else ()):
            if isinstance(cell, str) and cell in bases:
                yield from ((row, each, name) for each in _molar_or_weight(bases[cell], elements))


def _mentions(records: TableRecords, row_name: Callable[[int], str]) -> Iterator[Statement]:
    for name, cells in records.columns.items():
        if name not in records.parts and name != records.written:
            yield f"the column '{name}'", name
            for row, cell in enumerate(cells):
                if isinstance(cell, str) and re.search(r"(?i)%|wt\b|weight|mass|w/w", cell):
                    yield f"{row_name(row)} of '{name}'", cell
