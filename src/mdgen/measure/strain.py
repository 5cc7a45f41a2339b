"""Elastic constants from the energy of finite strains in stock LAMMPS. The kernel has no part."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from mdgen.constants import GPA_PER_EV_A3, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.measure.springs import spring_solver
from mdgen.measure.voigt import deformation
from mdgen.simulate.box import Box
from mdgen.simulate.force_paths import Coulomb, use_lammps_forces
from mdgen.simulate.lammps_session import Session
from mdgen.simulate.minimise import descend

#: These sizes of strain are tried in turn, until the box answers elastically.
STRAINS = (5e-4, 2e-4, 1e-4)
#: The answer is elastic if a strain and its opposite differ by less than this share of their sum.
_LARGEST_ASYMMETRY = 0.05
_FORCE_TOLERANCE_EV_A = 2e-5
_MESH_SPACING_A = 0.75
#: In a crystal a whole shell of atoms can cross the cutoff at once, and the energy then jumps. With
#: a cutoff of 12 Å, that jump would be 2% of the strain energy.
_COULOMB_CUTOFF_A = 14.0


def stiffness_from_strains_GPa(
    box: Box, force_field: ForceField, on_strain: Callable[[int, int], None] | None = None
) -> Floats:
    """The C that fits U(e) = U(0) + V eᵀ C e / 2, with the ions relaxed at each strain e.

    The strains are the six components and their 15 pairs, each with both signs.

    Returns
    -------
    (6, 6) in Voigt order, for a box relaxed at zero stress.

    Raises
    ------
    SimulationError
        If the box yields even at the smallest strain.
    """
    # The Coulomb sum keeps one mesh and one splitting parameter at every strain. A change in either
    # would shift the energy by more than the strain does.
    points = np.ceil(np.linalg.norm(box.cell_A, axis=1) / _MESH_SPACING_A).astype(int).clip(8)
    coulomb = Coulomb(
        _COULOMB_CUTOFF_A,
        "pair_modify table 0\nkspace_style pppm 1e-6\n"
        f"kspace_modify order 7 gewald 0.34 mesh {' '.join(map(str, points))}",
    )
    solve = spring_solver(box, force_field)
    rest_eV, rest_A = _relax_ions(box, force_field, coulomb, solve)

    def strained(strain: Floats, guess_A: Floats) -> tuple[float, Floats]:
        """Strain the box, and relax its ions from a guess of how they will move.

        Returns the energy above that at rest, and each ion's move beyond the strain's own.
        """
        stretch = deformation(strain)
        start = replace(box, positions_A=rest_A + guess_A).deformed(stretch)
        energy_eV, positions_A = _relax_ions(start, force_field, coulomb, solve)
        return energy_eV - rest_eV, positions_A @ np.linalg.inv(stretch) - rest_A

    for size in STRAINS:
        curvature_eV = _curvature_eV(strained, size, on_strain)
        if curvature_eV is not None:
            return curvature_eV / box.volume_A3 * GPA_PER_EV_A3
    raise SimulationError("unstable", f"the box yields at a strain of {STRAINS[-1]:g}")


def _curvature_eV(
    strained: Callable[[Floats, Floats], tuple[float, Floats]],
    size: float,
    on_strain: Callable[[int, int], None] | None,
) -> Floats | None:
    """d²U/de de by central differences, or None if a strain and its opposite disagree."""
    axes = size * np.eye(6)
    curvature = np.zeros((6, 6))
    # The diagonal comes first. The ions' responses to it give good guesses for the mixed strains.
    responses = []
    entries = [(i, i) for i in range(6)] + list(combinations(range(6), 2))
    for done, (i, j) in enumerate(entries):
        if on_strain:
            on_strain(done, len(entries))
        if i == j:
            forward, response = strained(axes[i], np.zeros(3))
            backward, opposite = strained(-axes[i], -response)
            responses.append((response - opposite) / 2)
            curvature[i, i] = forward + backward
        else:
            strain = axes[i] + axes[j]
            guess = responses[i] + responses[j]
            forward, _ = strained(strain, guess)
            backward, _ = strained(-strain, -guess)
            mixed = forward + backward - curvature[i, i] - curvature[j, j]
            curvature[i, j] = curvature[j, i] = mixed / 2
        if abs(forward - backward) > _LARGEST_ASYMMETRY * (forward + backward):
            return None
    return curvature / size**2


def _relax_ions(
    box: Box, force_field: ForceField, coulomb: Coulomb, solve: Callable[[Floats], Floats]
) -> tuple[float, Floats]:
    """Energy and positions at the minimum in a fixed cell.

    LAMMPS's own minimisers need ten times the evaluations, so it is only asked for the forces.
    """
    rotation = box.to_lower_triangular()
    upright = box.deformed(rotation)
    with Session() as session:
        session.create(upright, force_field.charges_e, force_field.masses_amu, tilted=True)
        use_lammps_forces(session, force_field, coulomb)
        session.command("thermo_style custom step pe")
        session.run("0")
        held_A = box.positions_A  # where LAMMPS has the atoms, before it wraps and rotates them
        forces = np.zeros((len(box), 3))

        def energy(flat_A: Floats) -> tuple[float, Floats]:
            nonlocal held_A
            wanted_A = flat_A.reshape(-1, 3)
            move_A = wanted_A - held_A
            held_A = wanted_A
            session.set_vectors("x", session.vectors("x") + move_A @ rotation)
            session.run("1 pre no")  # no integrator, so nothing moves
            forces[:] = session.vectors("f") @ rotation.T
            return session.thermo("pe"), -forces.ravel()

        # PPPM's forces are the gradient of its energy only to its accuracy.
        path = descend(energy, held_A.ravel(), largest_step=0.1, precondition=solve, noise=1e-9)
        for _ in islice(path, 2000):
            if np.abs(forces).max() < _FORCE_TOLERANCE_EV_A:
                return session.thermo("pe"), held_A
    raise SimulationError(
        "unconverged", f"a force of {np.abs(forces).max():.1e} eV/Å was left under strain"
    )
