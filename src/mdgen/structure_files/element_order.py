"""Catches a list of elements that is in another order than the atom types of its file.

Each piece of evidence in the file is asked in turn which order it favours. The user's order is
refused only if another order of the very same elements fits where it does not.
"""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING

import numpy as np

from mdgen.errors import InputError, option
from mdgen.structure_files.atom_types import element_and_valence, number_of_mass

if TYPE_CHECKING:
    from ase import Atoms

_ANIONS = ("O", "F", "Cl", "Br", "I", "S", "Se", "Te", "N")
_ELEMENTS_OF_VALENCE = {
    -2: "O",
    -1: "F Cl",
    1: "H Li Na K Rb Cs Ag",
    2: "Be Mg Ca Sr Ba Zn Cd Ni Pb",
    3: "B Al Ga In Sc Y La Nd Gd Er Yb Lu Bi",
    4: "Si Ge Ti Zr Hf Th",
    5: "P Nb Ta",
}
_USUAL_VALENCE = {
    element: valence for valence, names in _ELEMENTS_OF_VALENCE.items() for element in names.split()
}
#: Every order of up to this many types is tried. Eight have 40,320.
_MOST_TYPES_TO_REORDER = 8
#: Two cations are swapped if one is clearly the larger atom, yet has clearly the shorter bonds.
_CLEARLY_LARGER_A, _CLEARLY_SHORTER_A = 0.4, 0.25


def check_element_order(atoms: Atoms, elements: Sequence[str]) -> None:
    """Raise an `InputError` with the likely order if the file contradicts that of `elements`."""
    types = atoms.arrays["type"] - 1
    present = np.unique(types)
    names = [elements[index] for index in present]
    members = [types == index for index in present]
    for evidence, favoured_order in (
        ("its masses", _order_by_mass),
        ("its charges", _order_by_charge),
        ("the numbers of atoms, which would not be neutral", _order_by_neutrality),
        ("the lengths of its bonds", _order_by_bond_length),
    ):
        likely = favoured_order(atoms, names, members)
        if likely != names:
            whole_list = list(elements)
            for index, name in zip(present, likely, strict=True):
                whole_list[index] = name
            raise InputError(
                f"{option('elements', list(elements))} contradicts {evidence}; the order is "
                f"probably {','.join(whole_list)}. If yours is right, write the elements into the "
                f"file and leave the option out"
            )


# Each function below takes the name of each type and a mask of its atoms, and returns the names in
# the order that it favours. That is the order given, if it has nothing to say.


def _order_by_mass(atoms: Atoms, names: list[str], members: list[np.ndarray]) -> list[str]:
    from ase.data import chemical_symbols

    if not atoms.has("masses"):
        return names
    numbers = [number_of_mass(atoms.get_masses()[mask][0]) for mask in members]
    by_mass = [chemical_symbols[number or 0] for number in numbers]
    if sorted(by_mass) != sorted(_elements(names)):
        return names  # these masses are of other elements, or in other units
    unused = list(names)
    return [unused.pop(_elements(unused).index(element)) for element in by_mass]


def _order_by_charge(atoms: Atoms, names: list[str], members: list[np.ndarray]) -> list[str]:
    charges_e = np.array([atoms.get_initial_charges()[mask].mean() for mask in members])
    elements, most_negative = _elements(names), int(charges_e.argmin())
    if "O" not in elements or charges_e[most_negative] >= 0 or elements[most_negative] in _ANIONS:
        return names
    oxygen = elements.index("O")
    if charges_e[oxygen] < 0:
        return names
    return _order_by_neutrality(atoms, _swapped(names, oxygen, most_negative), members)


def _order_by_neutrality(atoms: Atoms, names: list[str], members: list[np.ndarray]) -> list[str]:
    ions = [element_and_valence(name) for name in names]
    valences = [valence or _USUAL_VALENCE.get(element, 0) for element, valence in ions]
    if 0 in valences or "O" not in names or len(names) > _MOST_TYPES_TO_REORDER:
        return names
    orders = np.array(list(permutations(range(len(names)))))
    counts = [mask.sum() for mask in members]
    net_charges = np.array(valences)[orders] @ counts
    # A few atoms may be missing on purpose, and then another order can be neutral by chance.
    if abs(net_charges[0]) <= 0.01 * len(atoms):
        return names
    neutral_orders = orders[net_charges == 0]
    if not len(neutral_orders):
        return names
    moved_types = (neutral_orders != orders[0]).sum(axis=1)
    return [names[index] for index in neutral_orders[moved_types.argmin()]]


def _order_by_bond_length(atoms: Atoms, names: list[str], members: list[np.ndarray]) -> list[str]:
    from ase.data import atomic_numbers, covalent_radii
    from scipy.spatial import KDTree

    is_oxygen = atoms.numbers == atomic_numbers["O"]
    if not is_oxygen.any() or atoms.cell.rank < 3 or not np.isfinite(atoms.positions).all():
        return names
    positions_A = atoms.get_positions(wrap=True)
    nearest_oxygen_A, _ = KDTree(positions_A[is_oxygen]).query(positions_A)
    # Images are not searched, so an atom at a face may miss its oxygen. The low quartile does not.
    bonds_A = [np.quantile(nearest_oxygen_A[mask], 0.25) for mask in members]
    elements = _elements(names)
    radii_A = [covalent_radii[atomic_numbers[element]] for element in elements]
    cations = [
        index
        for index, element in enumerate(elements)
        if element not in _ANIONS and members[index].sum() >= 8
    ]
    for pair in combinations(cations, 2):
        small, large = sorted(pair, key=lambda index: radii_A[index])
        is_larger = radii_A[large] - radii_A[small] > _CLEARLY_LARGER_A
        if is_larger and bonds_A[small] - bonds_A[large] > _CLEARLY_SHORTER_A:
            return _swapped(names, small, large)
    return names


def _elements(names: list[str]) -> list[str]:
    return [element_and_valence(name)[0] for name in names]


def _swapped(names: list[str], first: int, second: int) -> list[str]:
    swapped = list(names)
    swapped[first], swapped[second] = names[second], names[first]
    return swapped
