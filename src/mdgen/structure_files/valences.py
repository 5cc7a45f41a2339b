"""Says which of a potential's species each atom is, where an element has several valences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import Floats, Integers
from mdgen.errors import InputError, option
from mdgen.forcefield.field import element_of
from mdgen.forcefield.potential import OXYGEN, Potential

if TYPE_CHECKING:
    from ase import Atoms

#: A valence that is worked out from partial charges must be this near to a whole number.
_VALENCE_TOLERANCE = 0.25


def species_of_atoms(
    atoms: Atoms, potential: Potential, valences: Mapping[str, int] | None = None
) -> list[str]:
    """The name of each atom's species, such as ``Si`` or ``Fe3+``.

    An atom's valence is taken from `valences`, which is keyed by element. Next comes the atoms'
    own array ``valence``, and last their partial charges, which all of mdgen's files have. An
    element that the potential lacks keeps its symbol.
    """
    symbols, valences = np.array(atoms.get_chemical_symbols()), valences or {}
    for element in valences:
        if element not in symbols or element == OXYGEN:
            raise InputError(f"{option('valences')}: the structure has no cation '{element}'")
    names = symbols.astype(object)
    for element in sorted(set(symbols) - {OXYGEN}):
        species_of_valence = {
            parse_oxide(oxide).valence: name
            for oxide, name in potential.species_of_oxide.items()
            if element_of(name) == element
        }
        if not species_of_valence:
            continue
        members = symbols == element
        found = _stated_valences(atoms, members, valences.get(element))
        if not found.all() and len(species_of_valence) == 1:
            found[found == 0] = next(iter(species_of_valence))
        if not found.all():
            from_charges = _valences_from_charges(atoms, members, potential, species_of_valence)
            found = np.where(found == 0, from_charges, found)
        _check_valences(found, element, species_of_valence, potential.name)
        names[members] = [species_of_valence[valence] for valence in found]
    return names.tolist()


def _stated_valences(atoms: Atoms, members: np.ndarray, given: int | None) -> Integers:
    """The valence of each of these atoms, or 0 where nobody has stated it."""
    if given is not None:
        return np.full(members.sum(), given)
    if atoms.has("valence") and atoms.arrays["valence"].dtype.kind == "i":
        return atoms.arrays["valence"][members]
    return np.zeros(members.sum(), dtype=int)


def _valences_from_charges(
    atoms: Atoms, members: np.ndarray, potential: Potential, species_of_valence: dict[int, str]
) -> Integers:
    """The valence that each atom's partial charge stands for, or 0 if it stands for none.

    Most potentials scale all formal charges by one factor, which oxygen's charge then shows.
    """
    charges_e = _charges_e(atoms)
    own_e, oxygen_e = charges_e[members], charges_e[atoms.symbols == OXYGEN]
    found = np.zeros(len(own_e), dtype=int)
    if len(oxygen_e) and oxygen_e.mean() < 0:
        formal = -2 * own_e / oxygen_e.mean()
        is_whole = np.abs(formal - np.rint(formal)) < _VALENCE_TOLERANCE
        found[is_whole] = np.rint(formal[is_whole])
    # The potential's own charges are the surest sign, whether it scales them alike or not.
    exact = np.zeros_like(found)
    for valence, name in species_of_valence.items():
        exact[np.isclose(own_e, potential.fixed_charges_e[name], atol=1e-4)] = valence
    return exact if exact.all() else found


def _charges_e(atoms: Atoms) -> Floats:
    """ASE puts a file's column ``charges`` among the results of a calculator."""
    results = getattr(atoms.calc, "results", {})
    if "charges" in results and not atoms.has("initial_charges"):
        return np.asarray(results["charges"])
    return atoms.get_initial_charges()


def _check_valences(
    found: Integers, element: str, species_of_valence: dict[int, str], potential_name: str
) -> None:
    known = " and ".join(f"{element}{valence}+" for valence in species_of_valence)
    if not found.all():
        one_valence = option("valences", {element: max(species_of_valence)})
        by_type = option("elements", ["Si", "O", *species_of_valence.values()])
        raise InputError(
            f"the valence of {element} is ambiguous: potential '{potential_name}' has {known}. "
            f"Give it, like {one_valence}; for a mixture, put partial charges in the file, or "
            f"name its atom types, like {by_type}"
        )
    for valence in np.unique(found):
        if valence not in species_of_valence:
            raise InputError(
                f"potential '{potential_name}' has no {element}{valence}+; it has {known}"
            )
