"""Relaxation of cell and ions to the nearest minimum at 0 K and zero stress."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from mdgen.constants import GPA_PER_EV_A3, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.kernel.forces import STATICS, Kernel
from mdgen.measure.springs import spring_solver
from mdgen.measure.voigt import deformation, stress_tensor, stress_vector
from mdgen.simulate.box import Box
from mdgen.simulate.health import check_volume
from mdgen.simulate.minimise import descend

FORCE_TOLERANCE_EV_A = 1e-5
STRESS_TOLERANCE_GPA = 1e-5
#: The most steps in each round. Every round builds its springs from the box as it then is. The
#: first is short, since the thermal noise that it removes changes the springs most.
ROUNDS = (30, *[500] * 20)
_LARGEST_STEP_A = 0.1
_STIFFNESS_GUESS_EV_A3 = 1.0


class Relaxed(NamedTuple):
    """A box at or on its way to a minimum, with the largest force and stress component left."""

    box: Box
    energy_eV: float
    force_eV_A: float
    stress_GPa: float
    iterations: int

    @property
    def converged(self) -> bool:
        return self.force_eV_A < FORCE_TOLERANCE_EV_A and self.stress_GPa < STRESS_TOLERANCE_GPA


def relax(
    box: Box, force_field: ForceField, *, threads: int = 1, rounds: tuple[int, ...] = ROUNDS
) -> Relaxed:
    """Minimise the energy over all positions and the six strains. The cell does not rotate.

    Raises
    ------
    SimulationError
        If the tolerances are not met within `rounds`, or the cell collapses or flies apart.
    """
    iterations = 0
    for limit in rounds:
        relaxed = _descend(box, force_field, threads, limit)
        box, iterations = relaxed.box, iterations + relaxed.iterations
        check_volume(box, force_field, temperature_K=None)
        if relaxed.converged:
            return relaxed._replace(iterations=iterations)
    raise SimulationError(
        "unconverged",
        f"{iterations} steps of relaxation left a force of {relaxed.force_eV_A:.1e} eV/Å and a "
        f"stress of {relaxed.stress_GPa:.1e} GPa",
    )


def _descend(start: Box, force_field: ForceField, threads: int, limit: int) -> Relaxed:
    """Take up to `limit` steps towards the minimum.

    The minimiser sees one flat vector. It holds the positions before any strain, followed by the
    six strains. Those are multiplied by a length, so that every variable is in Å.
    """
    kernel = Kernel(force_field, start.kinds, start.cell_A, STATICS, threads)
    solve = spring_solver(start, force_field)
    forces = np.zeros((len(start), 3))
    length_A = 10.0  # so that a step strains the cell by 1% at most
    cell_spring_eV_A2 = _STIFFNESS_GUESS_EV_A3 * start.volume_A3 / length_A**2
    box = start

    def energy(variables: Floats) -> tuple[float, Floats]:
        """The energy and its gradient. `box`, `forces` and `kernel` are left at this point."""
        nonlocal box
        stretch = deformation(variables[-6:] / length_A)
        box = replace(start, positions_A=variables[:-6].reshape(-1, 3)).deformed(stretch)
        kernel.cell_A[:] = box.cell_A
        kernel.compute(box.positions_A, forces, with_energy=True)
        # The forces and the virial are those of the strained box, so they are mapped back.
        by_strain = stress_vector(np.linalg.solve(stretch, stress_tensor(kernel.virial_eV)))
        return kernel.energy_eV, -np.append(forces @ stretch, by_strain / length_A)

    def precondition(gradient: Floats) -> Floats:
        return np.append(solve(gradient[:-6]), gradient[-6:] / cell_spring_eV_A2)

    variables = np.append(start.positions_A, np.zeros(6))
    path = descend(energy, variables, largest_step=_LARGEST_STEP_A, precondition=precondition)
    for iteration, _ in enumerate(islice(path, limit + 1)):
        stress_GPa = float(np.abs(kernel.virial_eV).max() / box.volume_A3 * GPA_PER_EV_A3)
        force_eV_A = float(np.abs(forces).max())
        reached = Relaxed(box, kernel.energy_eV, force_eV_A, stress_GPa, iteration)
        if reached.converged:
            break
    return reached
