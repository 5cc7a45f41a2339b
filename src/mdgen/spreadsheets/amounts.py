"""Turns the cells of a table into checked mole fractions."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdgen.chemistry.composition import is_whole
from mdgen.chemistry.elements import formula_terms, is_element, molar_mass_g_mol, parse_elements
from mdgen.chemistry.notation import read_amounts
from mdgen.chemistry.oxides import parse_oxide
from mdgen.errors import InputError, option
from mdgen.spreadsheets.cells import read_amount
from mdgen.spreadsheets.headings import WT, AmountHeading, component
from mdgen.units import Floats

#: Two versions of one amount, rounded and perhaps normalised apart, may differ by this fraction.
_TWIN_TOLERANCE = 0.01
_MOST_TRACE_PERCENT = 2
RowName = Callable[[int], str]
Amounts = dict[AmountHeading, Floats]


def from_columns(
    columns: Mapping[str, list[Any]], parts: Mapping[str, AmountHeading], row_name: RowName
) -> Amounts:
    """Each part's amounts as written."""
    amounts: Amounts = {}
    heading_of: dict[str, str] = {}
    for name, part in parts.items():
        if part.kind == "typo":
            raise InputError(
                f"the column '{name}' is nearly {part.name}, but has a wrong character, such as "
                f"a zero for the letter O: correct or rename it"
            )
        if heading_of.setdefault(part.name, name) != name:
            raise InputError(f"{part.name} is given twice: '{heading_of[part.name]}' and '{name}'")
        values = np.fromiter(map(read_amount, columns[name]), float)
        for row in np.flatnonzero(~(values >= 0))[:1]:
            fault = "negative" if values[row] < 0 else "not a number"
            raise InputError(f"{row_name(row)}: {name} is {fault}: '{columns[name][row]}'")
        amounts[part] = values
    return amounts


def from_written(
    cells: Sequence[Any], elements: bool, by_weight: NDArray[np.bool_], row_name: RowName
) -> Amounts:
    """The same from texts or mappings. Elements come as atomic %, however they were written."""
    amounts: Amounts = defaultdict(lambda: np.zeros(len(cells)))
    for row, cell in enumerate(cells):
        try:
            seen = set()
            for part, amount in _terms(cell, elements, bool(by_weight[row])):
                if part in seen:
                    raise InputError(f"{part.name} is given twice")
                if not amount >= 0:
                    raise InputError(
                        f"{part.name} is {'negative' if amount < 0 else 'not a number'}"
                    )
                seen.add(part)
                amounts[part][row] = amount
        except InputError as error:
            raise InputError(f"{row_name(row)}: {error}") from None
    return dict(amounts)


def _terms(cell: Any, elements: bool, wt: bool) -> list[tuple[AmountHeading, float]]:
    if isinstance(cell, Mapping):
        terms = [(str(name), read_amount(value)) for name, value in cell.items()]
    elif not isinstance(cell, str) or not cell:
        raise InputError("it holds no composition; write one like 70SiO2-20Na2O-10CaO")
    else:
        terms = list(parse_elements(cell, wt).items()) if elements else read_amounts(cell)[0]
    parts = []
    for name, amount in terms:
        part = component(name, elements)
        if part is None and is_element(name):
            part = AmountHeading("foreign", name)
        elif part is None or part.kind == "typo":
            if elements:
                raise InputError(f"unknown element '{name}'")
            part = AmountHeading("oxide", parse_oxide(name).formula)
        parts.append((part, amount))
    return parts


def shares(amounts: Amounts, row_name: RowName, one_scale: bool, normalise: bool) -> Amounts:
    """Amounts as percentages, once each row is seen to total 100 or 1."""
    totals = np.sum(list(amounts.values()), axis=0) if amounts else np.zeros(1)
    if normalise and totals.all():
        return {part: 100 * values / totals for part, values in amounts.items()}
    good = totals > 0 if normalise else is_whole(totals)
    if one_scale and not normalise and (totals > 2).any():
        good &= totals > 2  # among percentages, a total of 1 is an unfinished row
    for row in np.flatnonzero(~good)[:1]:
        counted = " + ".join(part.name for part, values in amounts.items() if values[row])
        others = int((~good).sum()) - 1
        raise InputError(
            f"{row_name(row)}: the amounts total {totals[row]:g}{f' ({counted})' * bool(counted)}, "
            f"but must total 99 to 101 (or, in every row, 1 as fractions)"
            + f"; {others:,} more {'rows are' if others > 1 else 'row is'} off" * bool(others)
            + f". For an analysis, predict and calibrate take {option('normalise', True)}"
            * bool(95 <= totals[row] <= 105)
        )
    return {part: values * np.where(totals > 2, 1, 100) for part, values in amounts.items()}


def as_elements(amounts: Amounts, by_weight: NDArray[np.bool_]) -> Amounts:
    """Compounds as their elements, in wt% or atomic %, with each row's total unchanged."""
    if all(part.kind != "compound" for part in amounts):
        return amounts
    split: Amounts = defaultdict(lambda: np.zeros(len(by_weight)))
    bases = frozenset().union(*(part.bases for part in amounts))
    for part, values in amounts.items():
        if part.kind == "foreign":
            split[part] += values
            continue
        for symbol, count in formula_terms(part.name):
            mass_share = molar_mass_g_mol(symbol) / molar_mass_g_mol(part.name)
            split[AmountHeading("element", symbol, bases)] += (
                count * values * np.where(by_weight, mass_share, 1)
            )
    scale = sum(amounts.values()) / np.maximum(sum(split.values()), 1e-300)
    return {part: values * scale for part, values in split.items()}


def drop_traces(
    percent: Amounts, known: Collection[str] | None, ignore_below: float, row_name: RowName
) -> tuple[Amounts, list[str]]:
    """The usable parts, and for each row a list of the traces that were left out."""
    kept = {}
    ignored = [""] * len(next(iter(percent.values())))
    for part, values in percent.items():
        if part.kind != "foreign" and (known is None or part.name in known):
            kept[part] = values
            continue
        present = np.flatnonzero(values)
        for row in present[values[present] >= ignore_below - 1e-12][:1]:
            raise InputError(f"{row_name(row)}: {_unusable(part.name, values, row, known)}")
        for row in present.tolist():
            ignored[row] += f"{', ' * bool(ignored[row])}{values[row]:g}% {part.name}"
    return kept, ignored


def _unusable(name: str, percent: Floats, row: int, known: Collection[str] | None) -> str:
    enough = math.floor(percent.max() * 10 + 1e-9) / 10 + 0.1
    hint = (
        f". {option('ignore_below', 0.5)} drops such traces under 0.5% and lists them in each row"
    )
    hint += f"; {name} would need {option('ignore_below', round(float(enough), 1))}" * (
        0.55 < enough <= _MOST_TRACE_PERCENT
    )
    return (
        f"it has {percent[row]:g}% {name}, which cannot be used"
        + hint * bool(percent[row] <= _MOST_TRACE_PERCENT)
        + f". Usable are {'simple oxides' if known is None else ', '.join(sorted(known))}"
    )


def mole_fractions(kept: Amounts, by_weight: NDArray[np.bool_]) -> Floats:
    """Shape (rows, parts), with rows that sum to 1."""
    moles = np.column_stack(list(kept.values()))
    moles[by_weight] /= [molar_mass_g_mol(part.name) for part in kept]
    return moles / moles.sum(axis=1, keepdims=True)


def check_twins(
    twins: Amounts, names: Sequence[str], fractions: Floats, row_name: RowName, exact: bool
) -> None:
    """Refuse further columns of amounts that contradict the composition.

    Unless `exact`, their unit is unknown, and it is enough that the glass has those oxides.
    """
    weights = fractions * [molar_mass_g_mol(name) for name in names]
    scale = 100 if any((values > 1).any() for values in twins.values()) else 1
    for part, values in twins.items():
        whole = weights / weights.sum(axis=1, keepdims=True) if WT in part.bases else fractions
        expected = whole[:, names.index(part.name)] if part.name in names else 0 * values
        wrong = abs(values / scale - expected) > _TWIN_TOLERANCE
        for row in np.flatnonzero(wrong if exact else (values > 0) & (expected == 0))[:1]:
            raise InputError(
                f"{row_name(row)}: {part.name} is {values[row]:g} in a column of its own, but "
                f"{100 * expected[row]:.4g} {''.join(part.bases) or 'mol%'} by the other columns"
            )
