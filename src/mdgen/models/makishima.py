"""Elastic moduli from packing density and bond energy, after Makishima and Mackenzie.

J. Non-Cryst. Solids 12, 35 (1973) and 17, 147 (1975). NumPy alone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.oxides import parse_oxide
from mdgen.errors import InputError
from mdgen.units import Floats

#: Each oxide's dissociation energy G in kJ/cm³ and packing volume V in cm³/mol. They are
#: recomputed, not the 1973 table: G is the enthalpy of atomisation times density over molar mass
#: (CRC Handbook), and V the volume of the ions, from Shannon's radii with 1.40 Å for oxygen.
#: B2O3 is the weak entry: three-coordinated boron needs a much lower G. P2O5 is the
#: hexagonal P4O10, with an enthalpy of formation of -2984 kJ/mol and 2.30 g/cm³.
CONSTANTS = {
    "SiO2": (68.1, 13.9),
    "B2O3": (83.3, 20.8),
    "Al2O3": (120.7, 21.1),
    "MgO": (89.1, 7.9),
    "CaO": (63.2, 9.4),
    "BaO": (36.5, 13.1),
    "Li2O": (78.5, 9.1),
    "Na2O": (32.2, 12.3),
    "K2O": (19.7, 20.2),
    "ZnO": (50.2, 7.9),
    "SrO": (49.5, 11.1),
    "PbO": (28.7, 11.2),
    "Fe2O3": (79.0, 22.1),
    "Y2O3": (77.9, 24.4),
    "La2O3": (68.0, 26.3),
    "TiO2": (100.0, 14.4),
    "GeO2": (58.9, 14.0),
    "ZrO2": (101.8, 14.8),
    "V2O5": (70.5, 35.4),
    "Ce2O3": (64.0, 26.0),
    "Eu2O3": (58.0, 25.1),
    "Er2O3": (74.1, 24.3),
    "P2O5": (54.6, 34.6),
    "FeO": (78.3, 8.1),
    "Nd2O3": (69.1, 25.6),
}


def oxide_constants(oxides: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    """G in kJ/cm³, V in cm³/mol and the molar mass in g/mol, each of shape (oxides,)."""
    parsed = [parse_oxide(oxide) for oxide in oxides]
    if unknown := [oxide.formula for oxide in parsed if oxide.formula not in CONSTANTS]:
        raise InputError(f"there are no Makishima-Mackenzie constants for {', '.join(unknown)}")
    energies, volumes = np.array([CONSTANTS[oxide.formula] for oxide in parsed]).T
    return energies, volumes, np.array([oxide.molar_mass_g_mol for oxide in parsed])


def makishima_mackenzie(
    oxides: Sequence[str], amounts: ArrayLike, density_g_cm3: ArrayLike
) -> dict[str, Floats]:
    """The model's moduli of glasses whose density is known.

    With mole fractions x, the packing density is Vt = density Σ x V / Σ x M. Then
    E = 2 Vt Σ x G, K = 1.2 Vt E, the shear modulus is 3EK / (9K - E) and nu = 1/2 - 1/(7.2 Vt).

    Parameters
    ----------
    amounts
        Moles on any scale, shape (glasses, oxides).
    density_g_cm3
        Shape (glasses,).

    Returns
    -------
    dict
        ``packing_density``, ``young_GPa``, ``bulk_GPa``, ``shear_GPa`` and ``poisson``, each of
        shape (glasses,).
    """
    energies, volumes, masses = oxide_constants(oxides)
    moles = np.asarray(amounts, dtype=float)
    packing = np.asarray(density_g_cm3, dtype=float) * (moles @ volumes) / (moles @ masses)
    young = 2 * packing * (moles @ energies) / moles.sum(axis=1)
    bulk = 1.2 * packing * young
    return {
        "packing_density": packing,
        "young_GPa": young,
        "bulk_GPa": bulk,
        "shear_GPa": 3 * young * bulk / (9 * bulk - young),
        "poisson": 0.5 - 1 / (7.2 * packing),
    }
