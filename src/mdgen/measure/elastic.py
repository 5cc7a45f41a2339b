"""Density and stiffness of a box at its nearest minimum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.simulate.box import Box

#: Raised when the same box would give other numbers; stored glasses are then measured again.
REVISION = 1

Method = Literal["hessian", "strain"]


@dataclass(frozen=True, eq=False)
class Elasticity:
    """A relaxed box and its properties at 0 K and zero stress.

    Attributes
    ----------
    stiffness_GPa
        (6, 6) in Voigt order, along the Cartesian axes of the box that was given.
    checks
        The minimum's energy, the largest force and stress left, and the steps that it took.
    """

    box: Box
    density_g_cm3: float
    stiffness_GPa: Floats
    checks: dict[str, float]


def measure_elastic(
    box: Box,
    force_field: ForceField,
    *,
    method: Method = "hessian",
    threads: int = 1,
    on_strain: Callable[[int, int], None] | None = None,
    check_relaxed: Callable[[Box], None] | None = None,
) -> Elasticity:
    """Relax cell and ions, then take c_ij = d²U/de_i de_j / V with the ions relaxed.

    This is Eq. 7 of Hu et al., npj Comput Mater 6, 25 (2020).

    Parameters
    ----------
    check_relaxed
        Sees the relaxed box before its stiffness is measured, and may refuse it by raising.

    Raises
    ------
    SimulationError
        If the relaxation does not converge, or what it reaches is not a stable minimum.
    """
    from threadpoolctl import threadpool_limits

    from mdgen.measure.hessian import stiffness_from_hessian_GPa
    from mdgen.measure.relaxation import relax
    from mdgen.measure.strain import stiffness_from_strains_GPa

    with threadpool_limits(1, user_api="blas"):  # BLAS sums in another order on more threads
        relaxed = relax(box, force_field, threads=threads)
        if check_relaxed:
            check_relaxed(relaxed.box)
        # Strains alone would not notice a saddle, so the Hessian vouches for the minimum each time.
        stiffness_GPa = stiffness_from_hessian_GPa(relaxed.box, force_field, threads=threads)
        if method == "strain":
            stiffness_GPa = stiffness_from_strains_GPa(relaxed.box, force_field, on_strain)
    softest_GPa = float(np.linalg.eigvalsh(stiffness_GPa)[0])
    if softest_GPa <= 0:
        raise SimulationError(
            "unstable", f"the stiffness has an eigenvalue of {softest_GPa:.3g} GPa"
        )
    checks = {
        "relaxed_energy_eV": relaxed.energy_eV,
        "residual_force_eV_A": relaxed.force_eV_A,
        "residual_stress_GPa": relaxed.stress_GPa,
        "relaxation_steps": float(relaxed.iterations),
        "softest_stiffness_GPa": softest_GPa,
    }
    density_g_cm3 = force_field.density_g_cm3(box.kinds, relaxed.box.volume_A3)
    return Elasticity(relaxed.box, density_g_cm3, stiffness_GPa, checks)
