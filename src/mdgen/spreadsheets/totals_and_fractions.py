"""Turns the cells of a table into checked mole fractions.

Nothing here stops at a bad row. Each function notes the cause in `errors`, by the row's number,
and the first cause that a row gets is the one that is reported.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdgen.chemistry.composition import is_whole
from mdgen.chemistry.element_glasses import (
    formula_terms,
    is_element,
    molar_mass_g_mol,
    parse_elements,
)
from mdgen.chemistry.notation import read_amounts
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.spreadsheets.cell_numbers import UncalculatedFormula, is_balance, read_amount
from mdgen.spreadsheets.non_amount_headings import is_marked_as_no_amount
from mdgen.spreadsheets.oxide_headings import AmountHeading, component
from mdgen.spreadsheets.wt_mol_labels import WT, is_loss_on_ignition, stated_bases

#: The amount of each part in each glass.
Amounts = dict[AmountHeading, Floats]
Errors = dict[int, str]
Flags = NDArray[np.bool_]

#: Two versions of one amount, each rounded by itself, may differ by this share of the glass.
_TWIN_TOLERANCE = 0.01
#: A total above this is in percent, and one below it is in fractions.
LARGEST_FRACTION = 2


def amounts_from_columns(
    columns: Mapping[str, list[Any]], parts: Mapping[str, AmountHeading], errors: Errors
) -> Amounts:
    """Each part's amounts as they are written. A ``bal.`` is 0 until `fill_balances`."""
    amounts: Amounts = {}
    heading_of: dict[str, str] = {}
    for name, part in parts.items():
        if part.kind == "typo":
            raise InputError(
                f"the column '{name}' is nearly {part.name}, but has a wrong character, such as "
                f"a zero for the letter O: correct or rename it"
            )
        if part.name in heading_of:
            raise InputError(f"{part.name} is given twice: '{heading_of[part.name]}' and '{name}'")
        heading_of[part.name] = name
        values = np.fromiter(map(read_amount, columns[name]), float)
        for row in rows_where(np.isnan(values) | (values < 0)):
            cell = columns[name][row]
            refuse_formula(cell)
            if not is_balance(cell):
                fault = "negative" if values[row] < 0 else "not a number"
                errors.setdefault(row, f"{name} is {fault}: '{cell}'")
            values[row] = 0
        amounts[part] = values
    return amounts


def amounts_from_written(
    cells: Sequence[Any], elements: bool, by_weight: Flags, errors: Errors
) -> Amounts:
    """The amounts in whole compositions, given as texts or mappings.

    A formula of elements comes out in atomic %, even if it was written by weight.
    """
    amounts: Amounts = defaultdict(lambda: np.zeros(len(cells)))
    for row, cell in enumerate(cells):
        refuse_formula(cell)
        try:
            terms = _terms(cell, elements, bool(by_weight[row]))
        except InputError as error:
            errors.setdefault(row, str(error))
            continue
        for part, amount in terms.items():
            amounts[part][row] = amount
    return dict(amounts)


def refuse_formula(cell: Any) -> None:
    """Raise an `InputError` for a formula with no value. The whole workbook will be like that."""
    if isinstance(cell, UncalculatedFormula):
        raise InputError(
            f"the cell {cell.address} holds the formula {cell}, but not its value: "
            "open the workbook in Excel or LibreOffice, and save it"
        )


def rows_where(condition: Flags) -> list[int]:
    """The numbers of the rows in which `condition` holds."""
    return np.flatnonzero(condition).tolist()


def totals_of(amounts: Amounts) -> Floats:
    """The sum of each row's amounts."""
    return np.sum(list(amounts.values()), axis=0)


def find_balances(
    columns: Mapping[str, list[Any]], parts: Mapping[str, AmountHeading], errors: Errors
) -> dict[int, AmountHeading]:
    """For each row that has a ``bal.``, the part in which it stands."""
    balances: dict[int, AmountHeading] = {}
    for name, part in parts.items():
        marks = {cell for cell in set(map(str, columns[name])) if is_balance(cell)}
        for row, cell in enumerate(columns[name] if marks else []):
            if not is_balance(cell):
                continue
            if row in balances:
                errors.setdefault(row, f"both {balances[row].name} and {part.name} are '{cell}'")
            balances[row] = part
    return balances


def losses_on_ignition(
    columns: Mapping[str, list[Any]], has_balance: Flags, by_weight: Flags, errors: Errors
) -> Floats:
    """The share of the 100 that LOI takes in each row with a ``bal.``, and 0 in the others."""
    losses = np.zeros(len(has_balance))
    names = [name for name in columns if is_loss_on_ignition(name)]
    for name in [name for name in names if not is_marked_as_no_amount(name)]:
        # A loss in wt% is no part of a total in mol%.
        counts = has_balance & by_weight if WT in stated_bases(name) else has_balance
        for row in rows_where(counts):
            cell = columns[name][row]
            loss = read_amount(cell)
            if math.isnan(loss):
                errors.setdefault(row, f"the balance needs {name}, which is not a number: '{cell}'")
            elif loss and losses[row]:
                cause = "it has two losses on ignition: end the heading of one with (none)"
                errors.setdefault(row, cause)
            else:
                losses[row] += loss
    return losses


def fill_balances(
    amounts: Amounts,
    balances: Mapping[int, AmountHeading],
    losses: Floats,
    says_percent: bool,
    errors: Errors,
) -> None:
    """Give each ``bal.`` what the rest of its row, with its loss on ignition, leaves of 100."""
    totals = totals_of(amounts) + losses
    is_percent = says_percent or (totals > LARGEST_FRACTION).any()
    for row, part in balances.items():
        if not is_percent:
            cause = f"{part.name} could be the rest to 1 or to 100: put % in the headings"
            errors.setdefault(row, cause)
        elif totals[row] >= 100:
            errors.setdefault(row, f"the others total {totals[row]:g}, which leaves no {part.name}")
        else:
            amounts[part][row] = 100 - totals[row]


def as_percent(amounts: Amounts, one_scale: bool, normalise: bool, errors: Errors) -> Amounts:
    """Check each row's total, and give its amounts in percent.

    With `one_scale`, the rows are either all percentages or all fractions.
    """
    if not amounts:
        return amounts
    totals = totals_of(amounts)
    is_percent = totals > LARGEST_FRACTION
    if normalise:
        accepted = like_the_others(totals) if one_scale else totals > 0
        scale = 100 / np.where(totals > 0, totals, 1)
    else:
        accepted = is_whole(totals)
        if one_scale and is_percent.any():
            accepted &= is_percent  # Among percentages, a total of 1 is an unfinished row.
        scale = np.where(is_percent, 1, 100)
    for row in rows_where(~accepted):
        errors.setdefault(row, _wrong_total(amounts, row, totals[row], normalise))
    return {part: values * scale for part, values in amounts.items()}


def as_elements(amounts: Amounts, by_weight: Flags) -> Amounts:
    """Split compounds into their elements, in wt% or atomic %. Each row keeps its total."""
    if all(part.kind != "compound" for part in amounts):
        return amounts
    bases = frozenset(basis for part in amounts for basis in part.bases)
    split: Amounts = defaultdict(lambda: np.zeros(len(by_weight)))
    for part, values in amounts.items():
        if part.kind not in ("compound", "element"):
            split[part] += values
            continue
        for symbol, count in formula_terms(part.name):
            mass_share = count * molar_mass_g_mol(symbol) / molar_mass_g_mol(part.name)
            element = AmountHeading("element", symbol, bases)
            split[element] += values * np.where(by_weight, mass_share, count)
    new_totals = totals_of(split)
    scale = totals_of(amounts) / np.where(new_totals > 0, new_totals, 1)
    return {part: values * scale for part, values in split.items()}


def mole_fractions(amounts: Amounts, by_weight: Flags) -> Floats:
    """An array of shape (rows, parts) whose rows sum to 1. A row that holds nothing is NaN."""
    if not amounts:
        return np.empty((len(by_weight), 0))
    moles = np.column_stack(list(amounts.values()))
    moles[by_weight] /= [molar_mass_g_mol(part.name) for part in amounts]
    with np.errstate(invalid="ignore"):
        return moles / moles.sum(axis=1, keepdims=True)


def check_twins(
    twins: Amounts, names: Sequence[str], fractions: Floats, exact: bool, errors: Errors
) -> None:
    """Note the rows in which a second set of amounts contradicts the composition.

    Unless `exact`, the unit of that set is unknown, and it is enough that the glass has its oxides.
    """
    masses = fractions * [molar_mass_g_mol(name) for name in names]
    mass_fractions = masses / masses.sum(axis=1, keepdims=True)
    whole = 100 if any((values > 1).any() for values in twins.values()) else 1
    for part, values in twins.items():
        shares = mass_fractions if WT in part.bases else fractions
        expected = shares[:, names.index(part.name)] if part.name in names else 0 * values
        if exact:
            wrong = abs(values / whole - expected) > _TWIN_TOLERANCE
        else:
            wrong = (values > 0) & (expected == 0)
        for row in rows_where(wrong):
            unit = "wt%" if WT in part.bases else "mol%"
            errors.setdefault(
                row,
                f"{part.name} is {values[row]:g} in a column of its own, "
                f"but {100 * expected[row]:.4g} {unit} by the other columns",
            )


def dry_hint(names: Collection[str]) -> str:
    """Advice on water, if it is among the parts that are named."""
    if not any(name.startswith("H2O") for name in names):
        return ""
    normalise = option("normalise", True)
    return f". To read the analysis as dry, head the H2O column 'LOI', and add {normalise}"


def _terms(cell: Any, elements: bool, wt: bool) -> dict[AmountHeading, float]:
    """The parts and amounts of one written composition."""
    if isinstance(cell, Mapping):
        written = [(str(name), read_amount(value)) for name, value in cell.items()]
    elif not isinstance(cell, str) or not cell:
        raise InputError("it holds no composition; write one like 70SiO2-20Na2O-10CaO")
    elif elements:
        written = list(parse_elements(cell, wt).items())
    else:
        written, _ = read_amounts(cell)
    terms = {}
    for name, amount in written:
        part = _written_part(name, elements)
        if part in terms:
            raise InputError(f"{part.name} is given twice")
        if math.isnan(amount):
            raise InputError(f"{part.name} is not a number")
        if amount < 0:
            raise InputError(f"{part.name} is negative")
        terms[part] = amount
    return terms


def _written_part(name: str, elements: bool) -> AmountHeading:
    part = component(name, elements)
    if part is not None and part.kind != "typo":
        return part
    if is_element(name):
        return AmountHeading("foreign", name)
    if elements:
        raise InputError(f"unknown element '{name}'")
    return AmountHeading("oxide", parse_oxide(name).formula)


def like_the_others(totals: Floats) -> Flags:
    """Which totals may be scaled to 100. One far from the others is an error bar or a misprint."""
    if (abs(totals - 100) < 10).any():
        usual, factor = 100.0, 2
    elif totals.any():
        # Batches and molar ratios vary more than analyses do.
        usual, factor = float(np.quantile(totals[totals > 0], 0.5, method="higher")), 10
    else:
        return totals > 0
    return (totals >= usual / factor) & (totals <= usual * factor)


def _wrong_total(amounts: Amounts, row: int, total: float, normalise: bool) -> str:
    counted = [part.name for part, values in amounts.items() if values[row]]
    if not counted:
        return "the amounts total 0"
    found = f"the amounts total {total:g} ({' + '.join(counted)})"
    if normalise:
        return f"{found}, too far from the other rows to be a glass"
    advice = dry_hint(counted)
    if not advice and 95 <= total <= 105:
        advice = f". For an analysis, predict and calibrate take {option('normalise', True)}"
    return f"{found}, but must total 99 to 101 (or, in every row, 1 as fractions){advice}"
