"""Glasses that are written as elements, such as the chalcogenide Ge30As13Se57."""

import re
import unicodedata
from collections import defaultdict

from ase.data import atomic_numbers

from mdgen.chemistry.composition import check_total, is_whole
from mdgen.chemistry.notation import read_amounts, split_basis
from mdgen.chemistry.periodic_table import atomic_mass_amu
from mdgen.errors import InputError

CHALCOGENS = frozenset({"S", "Se", "Te"})
_TERM = re.compile(r"([A-Z][a-z]?)(?:([0-9]+(?:[.,][0-9]+)?|\.[0-9]+)[ -]?)?")
_MOST_ATOMS_IN_A_COMPOUND = 20  # above it, Ge20Se70 is taken for a slip and not for Ge2Se7


def is_element(symbol: str) -> bool:
    """Whether `symbol` is an element up to uranium, in its own letter case."""
    return 0 < atomic_numbers.get(symbol, 0) <= atomic_numbers["U"]


def formula_terms(formula: str) -> list[tuple[str, float]]:
    """``As2S3`` as ``[("As", 2), ("S", 3)]``; empty if it is not such a formula."""
    terms = _TERM.findall(formula)
    if _TERM.sub("", formula) or not all(is_element(symbol) for symbol, _ in terms):
        return []
    return [(symbol, float(count.replace(",", ".") or 1)) for symbol, count in terms]


def molar_mass_g_mol(formula: str) -> float:
    """The molar mass of an element or a compound, from IUPAC's standard atomic weights."""
    terms = formula_terms(formula)
    return float(sum(count * atomic_mass_amu(symbol) for symbol, count in terms))


def names_a_chalcogenide(text: str) -> bool:
    """Whether `text` holds the symbol S, Se or Te, and no oxygen."""
    symbols = set(re.findall(r"[A-Z][a-z]*", unicodedata.normalize("NFKC", text)))
    return bool(symbols & CHALCOGENS) and "O" not in symbols


def parse_elements(text: str, wt: bool = False) -> dict[str, float]:
    """Atomic % from ``Ge30As13Se57``, ``30Ge-13As-57Se``, ``As2S3`` or ``80GeS2-20Ga2S3``.

    Parameters
    ----------
    wt
        The amounts of the elements, or of the compounds, are by weight. Text may also say so.

    Raises
    ------
    InputError
        For an unknown or repeated element, or amounts that total neither 100 nor 1.
    """
    # Atomic % of elements is mol% under another name.
    plain, says_wt = split_basis(re.sub(r"(?i)\bat(?:omic)?\.? ?%", "mol%", text))
    if wt and says_wt is False:
        raise InputError("it says at% or mol%, but wt% was asked for")
    by_weight = wt or says_wt

    # The text is one formula, as Ge30As13Se57 is, or else a list, as 80GeS2-20Ga2S3 is.
    parts = formula_terms(plain)
    is_one_formula = bool(parts)
    if not is_one_formula and re.search("[0-9]", plain):
        parts, _ = read_amounts(plain)
    if not parts or not all(formula_terms(name) and amount >= 0 for name, amount in parts):
        raise InputError("write elements like Ge30As13Se57, As2S3 or 80GeS2-20Ga2S3")
    names = [name for name, _ in parts]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice")

    # A compound such as As2S3 counts a few whole atoms, and need not total 100.
    total = sum(amount for _, amount in parts)
    counts_atoms = is_one_formula and all(amount % 1 == 0 for _, amount in parts)
    is_compound = counts_atoms and 0 < total <= _MOST_ATOMS_IN_A_COMPOUND
    if not is_compound:
        check_total(total)
    elif by_weight and not is_whole(total):
        raise InputError("a compound's formula counts atoms, so it cannot be wt%")

    atoms: dict[str, float] = defaultdict(float)
    for name, amount in parts:
        amount_per_mole = molar_mass_g_mol(name) if by_weight else 1
        for symbol, count in formula_terms(name):
            atoms[symbol] += count * amount / amount_per_mole
    return {symbol: 100 * count / sum(atoms.values()) for symbol, count in atoms.items()}
