"""The masses of atoms and the radii of ions."""

from functools import cache

from mdgen.errors import InputError

_ROMAN = {"II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8, "IX": 9, "X": 10}


def atomic_mass_amu(element: str) -> float:
    """IUPAC's standard atomic weight of 2016, as ASE lists it.

    pymatgen's weights are older ones (15.9994 for oxygen, against 15.999). They would change every
    density and every composition given by weight, and so the names of stored runs.
    """
    from ase.data import atomic_masses, atomic_numbers

    return float(atomic_masses[atomic_numbers[element]])


@cache
def shannon_radii_A(element: str, valence: int) -> dict[int, float]:
    """An ion's radius for each coordination, the lowest coordination first.

    They are those of Shannon, Acta Cryst. A32, 751 (1976), from pymatgen. Where he lists two spin
    states, the high-spin radius is taken, since oxygen is a weak ligand.

    Raises
    ------
    InputError
        If he lists none for this ion.
    """
    from pymatgen.core import Element  # which takes longer than a whole prediction

    listed = Element(element).data.get("Shannon radii", {}).get(str(valence), {})
    radii_A: dict[int, float] = {}
    for geometry, by_spin in listed.items():
        # IVPY and IVSQ are pyramidal and square sites with four neighbours.
        coordination = _ROMAN.get(geometry.removesuffix("PY").removesuffix("SQ"))
        if coordination and coordination not in radii_A:
            radii_A[coordination] = max(each["ionic_radius"] for each in by_spin.values())
    if not radii_A:
        raise InputError(f"no radius is known for the ion {element}{valence}+")
    return dict(sorted(radii_A.items()))
