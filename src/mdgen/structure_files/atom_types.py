"""Gives elements to the numbered atom types of a LAMMPS file."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mdgen.errors import InputError, option

if TYPE_CHECKING:
    from ase import Atoms

#: An element, with a valence if one is needed: Si, or Fe3+.
_ION = re.compile(r"(?P<element>[A-Z][a-z]?)(?:(?P<valence>[1-8])\+)?")
#: A mass that has been rounded never stands for one of these. So 40.0 is Ca, and not Ar.
_UNLIKELY_IN_A_SOLID = ("He", "Ne", "Ar", "Kr", "Xe", "Rn", "Po", "At", "Fr")
#: How far a mass is from the atomic weight with two decimals, with one and with none.
_ROUNDINGS_AMU = (0.01, 0.06, 0.6)


def name_types(atoms: Atoms, elements: Sequence[str] | None) -> None:
    """Set the elements of `atoms` from `elements`, or else from the masses of their types.

    The reader marks with ``info["only_types"]`` the atoms of a file that names no elements. For
    those, ASE has taken the element of the nearest mass, or H for type 1 and He for type 2.
    """
    only_types = atoms.info.pop("only_types", False)
    if elements is not None:
        _name_from_list(atoms, elements)
    elif only_types and atoms.has("masses"):
        _name_from_masses(atoms)
    elif only_types or _has_placeholders_for_elements(atoms):
        raise InputError(f"it has atom types but no elements; {_name_them()}")


def element_and_valence(name: str) -> tuple[str, int]:
    """``("Fe", 3)`` for ``Fe3+``. The valence is 0 if the name has none."""
    from ase.data import atomic_numbers

    ion = _ION.fullmatch(name)
    if not ion or not atomic_numbers.get(ion["element"]):
        raise InputError(f"{option('elements')}: '{name}' is no element")
    return ion["element"], int(ion["valence"] or 0)


def number_of_mass(mass_amu: float) -> int | None:
    """The atomic number of the one element that has this mass, as people round it, or None."""
    from ase.data import atomic_masses, atomic_numbers

    distances_amu = np.abs(atomic_masses - mass_amu)
    distances_amu[[atomic_numbers["X"], atomic_numbers["Po"]]] = np.inf  # Po has the mass of Bi
    for rounding_amu in _ROUNDINGS_AMU:
        matches = np.flatnonzero(distances_amu <= rounding_amu)
        if len(matches):
            return int(matches[0]) if len(matches) == 1 else None
        distances_amu[[atomic_numbers[name] for name in _UNLIKELY_IN_A_SOLID]] = np.inf
    return None


def _name_them() -> str:
    return f"name them in order, like {option('elements', ['Si', 'O', 'Na'])}"


def _has_placeholders_for_elements(atoms: Atoms) -> bool:
    """Whether some program has filled in symbols for types whose elements it did not know."""
    if not atoms.has("type"):
        return False
    types = np.unique(atoms.arrays["type"])
    counts_from_one = np.array_equal(types, np.arange(1, len(types) + 1))
    as_ase_does = counts_from_one and np.array_equal(atoms.arrays["type"], atoms.numbers)
    as_lammps_does = len(types) > 1 and set(atoms.symbols) == {"C"}
    return as_ase_does or as_lammps_does


def _name_from_masses(atoms: Atoms) -> None:
    masses_amu, types = atoms.get_masses(), atoms.arrays["type"]
    if len(set(types)) > 1 and len(set(masses_amu)) == 1 and masses_amu[0] == 1:
        raise InputError(f"all of its atom types have the mass 1; {_name_them()}")
    for mass_amu in np.unique(masses_amu):
        number = number_of_mass(mass_amu)
        if number is None:
            raise InputError(
                f"the mass {mass_amu:g} does not tell the element of its atom type; {_name_them()}"
            )
        atoms.numbers[masses_amu == mass_amu] = number


def _name_from_list(atoms: Atoms, elements: Sequence[str]) -> None:
    from ase.data import atomic_numbers

    types = atoms.arrays.get("type")
    if types is None or types.dtype.kind != "i" or types.min(initial=1) < 1:
        raise InputError(f"{option('elements')} is for files whose atom types are numbered from 1")
    ions = [element_and_valence(name) for name in elements]
    if types.max(initial=0) > len(ions):
        raise InputError(
            f"it has {types.max()} atom types, and {option('elements')} names {len(ions)}"
        )
    atoms.numbers = np.array([atomic_numbers[element] for element, _ in ions])[types - 1]
    atoms.arrays["valence"] = np.array([valence for _, valence in ions])[types - 1]
