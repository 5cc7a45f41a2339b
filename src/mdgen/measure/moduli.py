"""Isotropic moduli from a stiffness matrix."""

import numpy as np

from mdgen.constants import Floats


def young_GPa(bulk_GPa: float, shear_GPa: float) -> float:
    """E = 9KG / (3K + G)."""
    return 9 * bulk_GPa * shear_GPa / (3 * bulk_GPa + shear_GPa)


def poisson(bulk_GPa: float, shear_GPa: float) -> float:
    """nu = (3K - 2G) / (6K + 2G)."""
    return (3 * bulk_GPa - 2 * shear_GPa) / (6 * bulk_GPa + 2 * shear_GPa)


def _sums(matrix: Floats) -> tuple[float, float, float]:
    """The three sums of a (6, 6) matrix that its isotropic averages are made of."""
    normal = float(np.trace(matrix[:3, :3]))  # m11 + m22 + m33
    cross = (float(matrix[:3, :3].sum()) - normal) / 2  # m12 + m13 + m23
    tangential = float(np.trace(matrix[3:, 3:]))  # m44 + m55 + m66
    return normal, cross, tangential


def moduli(stiffness_GPa: Floats) -> dict[str, float]:
    """The moduli of an isotropic solid, from a stiffness matrix that need not be isotropic.

    K and G are given as Voigt's, Reuss's and Hill's averages. E and Poisson's ratio follow from
    Voigt's.

    Voigt (Eqs. 8 and 9 of Hu et al., npj Comput Mater 6, 25 (2020)):
    9K = c11 + c22 + c33 + 2 (c12 + c13 + c23) and
    15G = c11 + c22 + c33 - (c12 + c13 + c23) + 3 (c44 + c55 + c66).
    Reuss averages the compliance in the same way, and Hill is the mean of the two.

    Parameters
    ----------
    stiffness_GPa
        (6, 6) in the order xx, yy, zz, yz, xz, xy, for engineering shear strains.
    """
    stiffness_GPa = np.asarray(stiffness_GPa, dtype=float)
    normal, cross, tangential = _sums(stiffness_GPa)
    bulk = (normal + 2 * cross) / 9
    shear = (normal - cross + 3 * tangential) / 15
    compliance_per_GPa = np.linalg.inv(stiffness_GPa)
    normal, cross, tangential = _sums(compliance_per_GPa)
    bulk_reuss = 1 / (normal + 2 * cross)
    shear_reuss = 15 / (4 * (normal - cross) + 3 * tangential)
    return {
        "bulk_GPa": bulk,
        "shear_GPa": shear,
        "young_GPa": young_GPa(bulk, shear),
        "poisson": poisson(bulk, shear),
        "bulk_reuss_GPa": bulk_reuss,
        "shear_reuss_GPa": shear_reuss,
        "bulk_hill_GPa": (bulk + bulk_reuss) / 2,
        "shear_hill_GPa": (shear + shear_reuss) / 2,
    }
