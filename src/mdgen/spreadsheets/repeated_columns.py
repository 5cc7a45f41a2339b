"""Decides which columns count, where a table gives some amounts twice."""

from typing import Any

from mdgen.errors import InputError
from mdgen.spreadsheets.cell_numbers import read_amount
from mdgen.spreadsheets.oxide_headings import AmountHeading
from mdgen.spreadsheets.wt_mol_labels import MOL, WT

#: What each column of amounts holds, by the column's name.
Parts = dict[str, AmountHeading]


def choose_parts(parts: Parts, columns: dict[str, list[Any]], wt: bool) -> tuple[Parts, Parts]:
    """The columns that make up the glass, and those that repeat it in the other basis.

    Where both bases are complete, the one by weight counts if `wt`, and else the molar one.
    """
    plain = {part.name for part in parts.values() if not part.qualified}
    parts = {
        name: part for name, part in parts.items() if not (part.qualified and part.name in plain)
    }

    by_weight = {name: part for name, part in parts.items() if part.bases == {WT}}
    molar = {name: part for name, part in parts.items() if part.bases == {MOL}}
    main, second = (by_weight, molar) if wt else (molar, by_weight)
    if len(second) > len(main):
        main, second = second, main
    main_names = {part.name for part in main.values()}
    repeats_main = all(part.name in main_names for part in second.values())
    if repeats_main and len(main) + len(second) == len(parts):
        return _with_iron_once(main, columns), second
    return _with_iron_once(parts, columns), {}


def _with_iron_once(parts: Parts, columns: dict[str, list[Any]]) -> Parts:
    """Leave out total iron where FeO and Fe2O3 are given too, so that no iron counts twice."""
    iron = [name for name, part in parts.items() if part.name in ("FeO", "Fe2O3")]
    totals = [name for name in iron if parts[name].total_iron]
    separate = [name for name in iron if name not in totals]
    if not totals or len(iron) == 1:
        return parts

    def rows_with_iron(names: list[str]) -> set[int]:
        return {
            row for name in names for row, cell in enumerate(columns[name]) if read_amount(cell)
        }

    if len(separate) == 2 and rows_with_iron(totals) <= rows_with_iron(separate):
        return {name: part for name, part in parts.items() if name not in totals}
    another = next(name for name in iron if name != totals[0])
    raise InputError(
        f"'{totals[0]}' is all of the iron, so '{another}' would count some of it twice: "
        "keep one of them, or give FeO and Fe2O3 in every row"
    )
