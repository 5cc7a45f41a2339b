"""Simple oxides: one element, in one valence, with oxygen."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from mdgen.chemistry.periodic_table import atomic_mass_amu
from mdgen.errors import InputError

_FORMULA = re.compile(r"([a-z]{1,2})([1-9]?)o([1-9][0-9]?)?")
_NOT_CATIONS = {"X", "O", "F", "He", "Ne", "Ar", "Kr"}
_MAX_VALENCE = 8


@dataclass(frozen=True)
class Oxide:
    """An oxide's formula unit: Al2O3 has ``element="Al"``, ``cations=2`` and ``oxygens=3``."""

    formula: str
    element: str
    cations: int
    oxygens: int

    @property
    def valence(self) -> int:
        """The cation's formal charge."""
        return 2 * self.oxygens // self.cations

    @property
    def atoms(self) -> int:
        """Atoms in one formula unit."""
        return self.cations + self.oxygens

    @property
    def molar_mass_g_mol(self) -> float:
        """Mass of a mole of formula units, from IUPAC's standard atomic weights."""
        return self.cations * atomic_mass_amu(self.element) + self.oxygens * atomic_mass_amu("O")


@lru_cache(maxsize=1024)
def parse_oxide(text: str) -> Oxide:
    """The oxide that `text` names, in any letter case, with plain or subscript digits.

    Raises
    ------
    InputError
        If it is not the simplest formula of one element, in one valence, with oxygen.
    """
    from ase.data import atomic_numbers

    plain = unicodedata.normalize("NFKC", str(text)).strip().lower()
    match = _FORMULA.fullmatch(plain)
    element = match[1].capitalize() if match else "X"
    if not match or element not in atomic_numbers or element in _NOT_CATIONS:
        hint = "is a zero typed for the letter O?" if "0" in plain else "write it like Al2O3"
        raise InputError(f"unknown oxide '{text}': {hint}")
    cations, oxygens = int(match[2] or 1), int(match[3] or 1)
    if math.gcd(cations, oxygens) > 1:
        raise InputError(f"unknown oxide '{text}': write its simplest formula, as P2O5 for P4O10")
    if cations > 2:
        raise InputError(
            f"oxide '{text}' mixes valences: give one oxide for each, as FeO and Fe2O3 for Fe3O4"
        )
    if 2 * oxygens > _MAX_VALENCE * cations:
        raise InputError(f"unknown oxide '{text}': no cation binds that much oxygen")
    formula = f"{element}{cations if cations > 1 else ''}O{oxygens if oxygens > 1 else ''}"
    return Oxide(formula, element, cations, oxygens)
