"""Elastic constants from the second derivatives of the energy at a minimum."""

from collections.abc import Callable

import numpy as np

from mdgen.constants import GPA_PER_EV_A3, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.kernel.forces import STATICS, Kernel
from mdgen.measure.springs import spring_solver
from mdgen.measure.voigt import deformation
from mdgen.simulate.box import Box

#: The steps of the finite differences. The energy is smooth, so they are right to six digits.
_TINY_STRAIN, _TINY_MOVE_A = 1e-6, 1e-5
#: The relative residual at which a solve ends. The error of the constants is about its square.
_TOLERANCE = 1e-4
_MOST_ITERATIONS = 2000


def stiffness_from_hessian_GPa(box: Box, force_field: ForceField, *, threads: int = 1) -> Floats:
    """C = (B - Xᵀ H⁻¹ X) / V: the Born term less what the ions gain by relaxing.

    B = d²U/de de is the curvature against strain with the ions carried along, X = d²U/dr de, and
    H = d²U/dr dr (Lutsko, J Appl Phys 65, 2991 (1989)). H is never stored: its product with a
    vector is the change in the forces along that vector, so memory is linear in the atom count.

    Returns
    -------
    (6, 6) in Voigt order, for a box relaxed at zero stress.

    Raises
    ------
    SimulationError
        If some motion of the ions lowers the energy.
    """
    kernel = Kernel(force_field, box.kinds, box.cell_A, STATICS, threads)

    def gradient(positions_A: Floats, cell_A: Floats) -> Floats:
        """The 3 × atoms derivatives dU/dr, followed by the six dU/de."""
        forces = np.empty_like(positions_A)
        kernel.cell_A[:] = cell_A
        kernel.compute(positions_A, forces, with_energy=False)
        return -np.append(forces, kernel.virial_eV)

    def strained(strain: Floats) -> Floats:
        """The gradient of the box under this strain, with the ions carried along."""
        deformed = box.deformed(deformation(strain))
        return gradient(deformed.positions_A, deformed.cell_A)

    def curvature(move: Floats) -> Floats:
        """H times this move of the ions."""
        moved_A = box.positions_A + _TINY_MOVE_A * move.reshape(-1, 3)
        return (gradient(moved_A, box.cell_A) - at_rest)[:-6] / _TINY_MOVE_A

    at_rest = strained(np.zeros(6))
    by_strain = np.column_stack(
        [
            (strained(each) - strained(-each)) / (2 * _TINY_STRAIN)
            for each in _TINY_STRAIN * np.eye(6)
        ]
    )
    coupling = by_strain[:-6]  # X
    born = by_strain[-6:]  # B

    # The solver finds an unstable mode only if a load excites it. In a crystal, symmetry may keep
    # the six strains from doing so. A seventh, random load excites every mode.
    probe = np.random.default_rng(0).normal(size=(len(coupling), 1))
    loads = _without_drift(np.hstack([coupling, probe]))
    response = _solve(curvature, loads, spring_solver(box, force_field))[:, :6]
    stiffness = born - coupling.T @ response
    return (stiffness + stiffness.T) / 2 / box.volume_A3 * GPA_PER_EV_A3


def _without_drift(columns: Floats) -> Floats:
    """Remove from each column the translation of the whole box, which costs no energy."""
    vectors = columns.reshape(-1, 3, columns.shape[1])
    return (vectors - vectors.mean(axis=0)).reshape(columns.shape)


def _solve(
    curvature: Callable[[Floats], Floats], loads: Floats, precondition: Callable[[Floats], Floats]
) -> Floats:
    """H⁻¹ loads by block conjugate gradients (Ji and Li, BIT Numer Math 57, 379 (2017))."""
    solution, residual = np.zeros_like(loads), loads.copy()
    sizes = np.linalg.norm(loads, axis=0)
    wanted = _TOLERANCE * np.maximum(sizes, 1e-2 * sizes.max())  # symmetry can make a load zero
    search = precondition(residual)
    for _ in range(_MOST_ITERATIONS):
        # Find orthonormal directions to search in, without those that repeat the others.
        basis, singular, _ = np.linalg.svd(_without_drift(search), full_matrices=False)
        basis = basis[:, singular > 1e-8 * singular[0]]

        # Reduce H to those directions. At a minimum, it curves upwards along all of them.
        image = np.column_stack([curvature(move) for move in basis.T])
        block = basis.T @ image
        softest = np.linalg.eigvalsh(block)[0]
        if softest <= 0:
            raise SimulationError(
                "unstable", f"not a minimum: a motion of the ions has curvature {softest:.2g} eV/Å²"
            )

        # Take the best step within those directions.
        lengths = np.linalg.solve(block, basis.T @ residual)
        solution += basis @ lengths
        residual -= image @ lengths
        if (np.linalg.norm(residual, axis=0) < wanted).all():
            return solution

        # The next directions are made conjugate to these, so that they do not undo this step.
        search = precondition(residual)
        search -= basis @ np.linalg.solve(block, image.T @ search)
    raise SimulationError("unconverged", "the ions' response to strain did not converge")
