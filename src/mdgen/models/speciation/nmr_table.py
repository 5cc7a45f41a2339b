"""Reads the structural units of a user's NMR table."""

import re
import unicodedata
from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.models.speciation.glasses import GlassesWithUnits
from mdgen.models.speciation.structural_units import (
    FORMER_OF_UNIT,
    FORMERS,
    MEMBERSHIP,
    OXIDES,
    SAME_FORMER,
    SHARE_TOLERANCE,
    UNITS,
    UNITS_OF,
    WITHIN_FORMER_NAMES,
    former_shares,
    impossible,
    within_formers,
)
from mdgen.spreadsheets.composition_table import CompositionTable
from mdgen.spreadsheets.read_compositions import read_compositions

#: The unit for each heading, in lower case without marks: "si3", and also "siq3" and "q3si".
_SPELLINGS = {
    **{name.lower(): name for name in (*UNITS, "Al5", "N4", "Q0", "Q1", "Q2", "Q3", "Q4")},
    **{
        spelling.lower(): unit
        for name, unit in WITHIN_FORMER_NAMES.items()
        if "_" in name
        for spelling in (name.replace("_", ""), "".join(reversed(name.split("_"))))
    },
}
_PAIRS = (("B3", "B4"), ("Al4", "Al6"))
_LARGEST_FRACTION = 1.5  # a table with more in some cell is in per cent


def read_measured(source: Any, **options: Any) -> tuple[GlassesWithUnits, list[str]]:
    """The usable rows of a table, and a line on each row or trace that was left out.

    `source` and `options` go to `read_compositions`.

    Units may be per cent or fractions, of all formers or each of its own. A former whose cells
    are all blank was not measured; among other cells, a blank is zero.

    Raises
    ------
    InputError
        If there are no units, if a value is negative, or if it is not clear what they are
        a share of.
    """
    table = read_compositions(
        source,
        known=OXIDES,
        other=lambda heading: bool(_unit_named(heading)),
        strict=False,
        **options,
    )
    left_out = table.error_lines()
    table = table.usable()
    amounts = np.zeros((len(table), len(OXIDES)))
    amounts[:, [OXIDES.index(name) for name in table.components]] = table.fractions
    for row in np.flatnonzero(~amounts[:, -len(FORMERS) :].any(axis=1))[:1]:
        raise InputError(f"{table.where(row)}: it has no network former: {', '.join(FORMERS)}")
    fractions = _of_all_formers(_unit_columns(table), former_shares(amounts))
    unmeasured = ~GlassesWithUnits(amounts, fractions).measured.any(axis=1)
    unsound = impossible(amounts, fractions)
    left_out += [
        f"{table.where(row)}: "
        + ("its units do not fit its composition" if unsound[row] else "nothing is measured")
        for row in np.flatnonzero(unsound | unmeasured).tolist()
    ]
    left_out += [
        f"{table.where(row)}: its {text}" for row, text in enumerate(table.ignored) if text
    ]
    if unsound.mean() > 0.25:
        raise InputError(
            f"{table.where(int(unsound.argmax()))}: its units do not add up, or cannot hold its "
            f"modifiers' charge, as in {unsound.sum()} of {len(table)} rows. Is a column missing?"
        )
    # Scale each former's units so that they sum to exactly its share.
    exact = within_formers(np.nan_to_num(fractions), 0) * former_shares(amounts)[:, FORMER_OF_UNIT]
    # A trace of a former passes the check on sums even if all its cells are zero.
    blank = np.isnan(fractions) | (exact @ SAME_FORMER == 0)
    exact[blank & (former_shares(amounts) > 0)[:, FORMER_OF_UNIT]] = np.nan
    return GlassesWithUnits(amounts, exact)[~unsound & ~unmeasured], left_out


def _unit_named(heading: object) -> str | None:
    """The unit that a heading like ``Si3``, ``Si_Q3`` or ``Q³ (%)`` stands for, if any."""
    plain = unicodedata.normalize("NFKC", str(heading)).lower()
    return _SPELLINGS.get(re.sub(r"[\s_^%()\[\]-]", "", plain))


def _unit_columns(table: CompositionTable) -> dict[str, Floats]:
    """The columns that hold a unit or N4, by that name, as fractions and not per cent."""
    columns: dict[str, Floats] = {}
    headings: dict[str, str] = {}
    for heading in table.other_columns:
        if not (unit := _unit_named(heading)):
            continue
        if unit.startswith("Q"):
            owners = [x for x, oxide in (("Si", "SiO2"), ("P", "P2O5")) if _has(table, oxide)]
            if len(owners) != 1 or owners[0] + unit[1] not in UNITS:
                raise InputError(f"whose is the column '{heading}'? Name it like Si_Q3 or P_Q3")
            unit = owners[0] + unit[1]
        first = headings.setdefault("B4" if unit == "N4" else unit, heading)
        if first != heading:
            raise InputError(f"the columns '{first}' and '{heading}' give the same unit")
        columns[unit] = table.numbers(heading)
        for row in np.flatnonzero(columns[unit] < 0)[:1]:
            raise InputError(f"{table.where(row)}: {heading} is negative")
    if not columns:
        raise InputError(f"no column is a structural unit: {', '.join(UNITS)}, Q0 to Q4, or N4")
    if "Al5" in columns:
        higher = np.array([columns.pop(unit) for unit in ("Al5", "Al6") if unit in columns])
        columns["Al6"] = np.where(np.isnan(higher).all(axis=0), np.nan, np.nansum(higher, axis=0))
    # N4 is often a fraction in a table whose other units are per cent.
    for names in ({"N4"} & set(columns), set(columns) - {"N4"}):
        if any((columns[name] > _LARGEST_FRACTION).any() for name in names):
            columns |= {name: columns[name] / 100 for name in names}
    return columns


def _has(table: CompositionTable, oxide: str) -> bool:
    return bool(table.fractions[:, np.equal(table.components, oxide)].any())


def _of_all_formers(columns: dict[str, Floats], shares: Floats) -> Floats:
    """The table's units as fractions of all former cations, shape (rows, units).

    Each former ends up either complete or all NaN. `shares` is as `former_shares` gives it.
    """
    n4 = columns.pop("N4", None)
    if n4 is not None:
        columns.pop("B3", None)
    values = np.column_stack([columns.get(unit, np.full(len(shares), np.nan)) for unit in UNITS])
    # Where a row has any value for a former, that former's blank cells are zeros.
    given = ~np.isnan(values) @ MEMBERSHIP > 0
    values = np.where(given[:, FORMER_OF_UNIT], np.nan_to_num(values), np.nan)

    # A table may have just one of B3 and B4, or of Al4 and Al6. The other is then the rest.
    lone = [
        (has, lacks)
        for pair in _PAIRS
        for has, lacks in (pair, pair[::-1])
        if has in columns and lacks not in columns
    ]

    # Do a former's units sum to its share of all formers, or to 1? Only a former that has all its
    # columns can tell, and only in a glass that has other formers too.
    complete = [not any(has in units for has, _ in lone) for units in UNITS_OF.values()]
    sums = np.nan_to_num(values) @ MEMBERSHIP
    mixed = given & (shares > 0) & (shares < 1)
    telling = mixed & complete
    votes_for_all = (telling & (np.abs(sums - shares) < SHARE_TOLERANCE)).sum()
    votes_for_own = (telling & (np.abs(sums - 1) < SHARE_TOLERANCE)).sum()
    if votes_for_all == votes_for_own:
        for has, lacks in lone:
            if mixed[:, FORMER_OF_UNIT[UNITS.index(has)]].any():
                or_n4 = ", or name it N4 if it is a share of boron" if has == "B4" else ""
                raise InputError(
                    f"{has} could be a share of its own element or of all formers: add a column "
                    f"{lacks}{or_n4}"
                )

    by_unit = shares[:, FORMER_OF_UNIT]
    if votes_for_own > votes_for_all:
        values *= by_unit
    if n4 is not None:
        values[:, UNITS.index("B4")] = n4 * by_unit[:, UNITS.index("B4")]
        lone.append(("B4", "B3"))
    for has, lacks in lone:
        rest = by_unit[:, UNITS.index(has)] - values[:, UNITS.index(has)]
        values[:, UNITS.index(lacks)] = rest.clip(min=0)
    # A former that the glass lacks is known to be zero, even where its cells are blank.
    return np.where(by_unit > 0, values, np.nan_to_num(values))
