"""The kernel as its callers see it: positions and a cell in; forces, energy and virial out."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numba
import numpy as np

from mdgen.constants import COULOMB_EV_A, Floats, Integers
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.kernel import step
from mdgen.kernel.clusters import empty_clusters, sort_atoms
from mdgen.kernel.compiling import compiled_for
from mdgen.kernel.mesh import no_mesh, plan_mesh
from mdgen.kernel.pair_lists import empty_lists, list_pairs
from mdgen.kernel.split import CoulombSplit
from mdgen.kernel.tables import INNER_FADE_A, build_tables

_INNER_SKIN_A = 0.1


@dataclass(frozen=True)
class Accuracy:
    """The kernel's numerical settings.

    Attributes
    ----------
    beta
        The sharpness of the Coulomb split.
    spline_order, points_per_wave
        The mesh: its B-spline, and its points in the shortest wavelength that is summed.
    skin_A, typical_move_A, largest_move_A
        Lists reach `skin_A` past the cutoff, and last until the quartic mean of the atoms' moves,
        or the largest, reaches its limit. With a largest move over half the skin they miss a few
        pairs at the cutoff, where the force fades to zero.
    """

    dtype: Any
    beta: float
    spline_order: int
    points_per_wave: float
    skin_A: float
    typical_move_A: float
    largest_move_A: float

    def for_charges(self, charges_e: Floats) -> Accuracy:
        """The settings that keep the error, which grows with the mean q², at that of silica."""
        excess = max(1.0, float((charges_e**2).mean()) / 2.9)
        return replace(
            self,
            beta=self.beta + 1.25 * math.log(excess),
            points_per_wave=self.points_per_wave * excess ** (1 / self.spline_order),
        )

    def for_wolf_coulomb(self) -> Accuracy:
        """That force is strong close to its cutoff, so pairs that lists miss heat the melt."""
        return replace(
            self,
            typical_move_A=min(self.typical_move_A, 0.5 * self.skin_A),
            largest_move_A=min(self.largest_move_A, 1.5 * self.skin_A),
        )


#: For MD: forces within 1e-3 eV/Å RMS.
DYNAMICS = Accuracy(np.float32, 12.0, 5, 3.8, 0.85, 0.7, 2.4)
#: For relaxation and second derivatives: an energy that is smooth to rounding error.
STATICS = Accuracy(np.float64, 16.0, 8, 3.2, 0.6, 0.6, 0.3)


class Kernel:
    """Forces on one set of atoms, in any periodic cell.

    It keeps pair lists and a mesh between calls, so the last digits of a result depend on the
    calls before it. They do not depend on `threads`.

    Attributes
    ----------
    cell_A
        (3, 3), one edge a row. Change it in place.
    virial_eV
        After a call: -dU/d(strain), in the order xx, yy, zz, yz, xz, xy.
    """

    def __init__(
        self,
        force_field: ForceField,
        kinds: Integers,
        cell_A: Floats,
        accuracy: Accuracy,
        threads: int = 1,
    ) -> None:
        self._kinds, self._charges_e = kinds, force_field.long_range_charges_e[kinds]
        if force_field.wolf_coulomb:
            accuracy = accuracy.for_wolf_coulomb()
        self._accuracy = accuracy = accuracy.for_charges(self._charges_e)
        self._threads = min(threads, numba.config.NUMBA_NUM_THREADS)
        if self._threads > 1:
            numba.set_num_threads(self._threads)
        self._split = CoulombSplit(max(force_field.cutoff_A, 8.0), accuracy.beta)
        self._self_energy_eV = (
            COULOMB_EV_A * self._split.self_potential_per_A * (self._charges_e**2).sum() / 2
        )
        self._tables = cache(partial(build_tables, force_field, self._split, accuracy.dtype))
        self._reach_A = float(np.sqrt(self._tables(1.0).last_knot_A2) + accuracy.skin_A)
        self._clusters = empty_clusters(len(kinds), accuracy.dtype)
        self._room = 1.0
        self._lists = empty_lists(len(kinds), self._room, accuracy.dtype)
        self._matrices, self._totals = np.zeros((4, 3, 3)), np.zeros(10)
        self.cell_A, self.virial_eV = self._matrices[step.CELL], self._totals[1:7]
        self.cell_A[:], self._first_volume_A3 = cell_A, abs(np.linalg.det(cell_A))
        if force_field.wolf_coulomb:
            self._mesh = no_mesh(accuracy.dtype)
            self._collect_arguments()
        else:
            self._plan_mesh()
        example = np.zeros((1, 3)), np.zeros((1, 3)), True, self._tables(1.0), 0.0
        self._evaluate = self._compiled(step.evaluate, (*example, *self._arguments))
        self._list_pairs: Any = None

    @property
    def energy_eV(self) -> float:
        """The potential energy, after a call `with_energy`."""
        return float(self._totals[0] - self._self_energy_eV)

    def compute(
        self,
        positions_A: Floats,
        forces_eV_A: Floats,
        *,
        with_energy: bool,
        outer_weight: float = 1.0,
    ) -> None:
        """Fill `forces_eV_A`. Both arrays are (atoms, 3), C-contiguous float64.

        For multiple time steps, force and virial are the inner part plus `outer_weight` times the
        outer part: the mesh, and pairs past `INNER_FADE_A`. A weight of zero is several times
        cheaper and gives no energy. It may follow a weight above one by a few fs at most.
        """
        tables = self._tables(outer_weight)
        inner_reach_A = INNER_FADE_A[1] + _INNER_SKIN_A if outer_weight > 1 else 0.0
        while stale := self._evaluate(
            positions_A, forces_eV_A, with_energy, tables, inner_reach_A, *self._arguments
        ):
            self._check_for_blow_up(positions_A)
            if stale == step.STALE_MESH:
                self._plan_mesh()
            else:
                self._build_lists(positions_A)

    def _check_for_blow_up(self, positions_A: Floats) -> None:
        """Lists or a mesh for a cell that has exploded or imploded would exhaust the memory."""
        if not (np.isfinite(self.cell_A).all() and np.abs(positions_A).max() < 1e9):
            raise SimulationError("not_finite", "a position or the cell is not finite")
        growth = abs(np.linalg.det(self.cell_A)) / self._first_volume_A3
        if not 0.1 < growth < 10:
            cause = "boiled" if growth > 1 else "collapsed"
            raise SimulationError(cause, f"the volume changed by a factor of {growth:.2g}")

    def _compiled(self, function: Any, arguments: tuple) -> Any:
        return compiled_for(function, arguments, threaded=self._threads > 1)

    def _plan_mesh(self) -> None:
        accuracy, wavelength_A = self._accuracy, 2 * np.pi / self._split.largest_wave_vector_per_A
        self._matrices[step.PLANNED_INVERSE] = np.linalg.inv(self.cell_A)
        self._mesh = plan_mesh(
            self.cell_A,
            self._split,
            order=accuracy.spline_order,
            spacing_A=wavelength_A / accuracy.points_per_wave,
            dtype=accuracy.dtype,
        )
        self._collect_arguments()

    def _collect_arguments(self) -> None:
        accuracy = self._accuracy
        self._arguments = (
            self._clusters,
            self._lists,
            self._mesh,
            tuple(range(accuracy.spline_order)),
            self._matrices,
            np.zeros((len(self._lists.slot_counts) + len(self._mesh.modes), 7)),
            np.zeros((len(self._clusters.moved), 3)),
            self._totals,
            self._reach_A,
            accuracy.typical_move_A,
            accuracy.largest_move_A,
            self._threads,
        )

    def _build_lists(self, positions_A: Floats) -> None:
        inverse = self._matrices[step.LISTED_INVERSE] = self._matrices[step.INVERSE]
        heights_A = 1 / np.linalg.norm(inverse, axis=0)
        partition = sort_atoms(
            self._clusters, positions_A @ inverse, heights_A, self._kinds, self._charges_e
        )
        while True:
            arguments = (
                self._clusters,
                partition,
                self._lists,
                self.cell_A,
                self._reach_A,
                self._reach_A / heights_A,
                self._tables(1.0).kind_stride,
            )
            self._list_pairs = self._list_pairs or self._compiled(list_pairs, arguments)
            self._list_pairs(*arguments)
            if self._lists.slot_counts.min() >= 0:
                return
            self._room *= 1.5
            self._lists = empty_lists(len(self._kinds), self._room, self._accuracy.dtype)
            self._collect_arguments()
