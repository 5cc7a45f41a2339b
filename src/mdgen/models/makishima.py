"""Elastic moduli from packing density and bond energy, after Makishima and Mackenzie.

J. Non-Cryst. Solids 12, 35 (1973) and 17, 147 (1975). Each oxide's dissociation energy G and
packing volume V are in `mdgen.chemistry.oxide_table`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.oxide_table import OXIDES
from mdgen.constants import Floats
from mdgen.errors import InputError


def oxide_constants(oxides: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    """G in kJ/cm³, V in cm³/mol and the molar mass in g/mol, each of shape (oxides,)."""
    parsed = [parse_oxide(oxide) for oxide in oxides]
    if unknown := [oxide.formula for oxide in parsed if oxide.formula not in OXIDES]:
        raise InputError(f"there are no Makishima-Mackenzie constants for {', '.join(unknown)}")
    rows = [OXIDES[oxide.formula] for oxide in parsed]
    energies = np.array([row.dissociation_kJ_cm3 for row in rows])
    volumes = np.array([row.packing_cm3_mol for row in rows])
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
