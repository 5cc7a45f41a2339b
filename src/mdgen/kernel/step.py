"""One evaluation of the forces, as the phases between which threads wait for each other."""

import numpy as np
from numba import prange

from mdgen.constants import Floats
from mdgen.kernel.clusters import Clusters, hand_back, place
from mdgen.kernel.compiling import internal, share
from mdgen.kernel.mesh import Mesh
from mdgen.kernel.pair_lists import PairLists
from mdgen.kernel.real_space import collect_forces, pair_forces
from mdgen.kernel.reciprocal_space import convolve, transform_planes
from mdgen.kernel.simd import pointer
from mdgen.kernel.spreading import gather, spread
from mdgen.kernel.tables import PairTables

#: Indices into the 3 × 3 matrices of a kernel.
CELL, INVERSE, LISTED_INVERSE, PLANNED_INVERSE = range(4)
#: What `evaluate` returns.
DONE, STALE_LISTS, STALE_MESH = range(3)
LARGEST_MESH_STRAIN = 0.02


@internal
def _invert(matrices: Floats) -> float:
    """Store the cell's inverse and return its volume."""
    cell, inverse = matrices[CELL], matrices[INVERSE]
    for i in range(3):
        for j in range(3):
            a, b, c, d = (j + 1) % 3, (j + 2) % 3, (i + 1) % 3, (i + 2) % 3
            inverse[i, j] = cell[a, c] * cell[b, d] - cell[a, d] * cell[b, c]
    volume = cell[0, 0] * inverse[0, 0] + cell[0, 1] * inverse[1, 0] + cell[0, 2] * inverse[2, 0]
    for i in range(3):
        for j in range(3):
            inverse[i, j] /= volume
    return abs(volume)


@internal
def _strain_since(matrices: Floats, earlier: int) -> float:
    """A bound on the relative change of any length: the deformation's largest row or column."""
    largest = 0.0
    for i in range(3):
        row = column = 0.0
        for j in range(3):
            along = across = -1.0 * (i == j)
            for n in range(3):
                along += matrices[earlier, i, n] * matrices[CELL, n, j]
                across += matrices[earlier, j, n] * matrices[CELL, n, i]
            row, column = row + abs(along), column + abs(across)
        largest = max(largest, row, column)
    return largest


@internal
def _lists_hold(clusters: Clusters, typical_move_A: float, largest_move_A: float) -> bool:
    """Whether the moves' quartic mean and their maximum are within limits. False for NaN."""
    summed = largest = 0.0
    for moved in clusters.moved:
        summed, largest = summed + moved, max(largest, moved)
    typical = (summed / len(clusters.order)) ** 0.25
    return typical < typical_move_A and largest**0.25 < largest_move_A


@internal
def _sum_rows(rows: Floats, count: int, scale: float, result: Floats) -> None:
    for column in range(len(result)):
        summed = 0.0
        for row in range(count):
            summed += rows[row, column]
        result[column] = summed * scale


def evaluate(
    positions_A: Floats,
    forces_eV_A: Floats,
    with_energy: bool,
    tables: PairTables,
    inner_reach_A: float,
    clusters: Clusters,
    lists: PairLists,
    mesh: Mesh,
    taps: tuple,
    matrices: Floats,
    sums: Floats,
    net_forces: Floats,
    totals: Floats,
    reach_A: float,
    typical_move_A: float,
    largest_move_A: float,
    threads: int,
) -> int:
    """Fill the forces, and `totals` with the energy, the virial and the mean force taken off.

    `sums` has a row for each domain and each k, and `net_forces` one for each cluster.
    """
    volume_A3, weight = _invert(matrices), tables.outer_weight
    meshed = weight != 0 and len(mesh.values) > 0
    if meshed and not _strain_since(matrices, PLANNED_INVERSE) < LARGEST_MESH_STRAIN:
        return STALE_MESH
    cell_A, inverse, mean_force = matrices[CELL], matrices[INVERSE], totals[7:]
    count, domains, planes = len(clusters.moved), len(lists.slot_counts), len(mesh.values)
    for part in prange(threads):
        first, last = share(count, np.int64(part), threads)
        place(clusters, positions_A, cell_A, inverse, first, last)
    if weight:
        strained_A = reach_A * _strain_since(matrices, LISTED_INVERSE)
        if not _lists_hold(clusters, typical_move_A - strained_A, largest_move_A - strained_A / 2):
            return STALE_LISTS

    for part in prange(threads):
        first, last = share(domains, np.int64(part), threads)
        for domain in range(first, last):
            own = pointer(sums, 7 * domain)
            pair_forces(clusters, lists, tables, domain, cell_A, with_energy, inner_reach_A, own)
        if meshed:
            first, last = share(planes, np.int64(part), threads)
            spread(clusters, mesh, taps, first, last)
            transform_planes(mesh, first, last, np.bool_(False))
    if meshed:
        for k in prange(len(mesh.modes)):
            own = pointer(sums, 7 * (domains + np.int64(k)))
            convolve(mesh, np.int64(k), inverse, volume_A3, weight, own)
        for part in prange(threads):
            first, last = share(planes, np.int64(part), threads)
            transform_planes(mesh, first, last, np.bool_(True))
        for part in prange(threads):
            first, last = share(count, np.int64(part), threads)
            gather(clusters, mesh, taps, inverse, first, last, net_forces)

    # The mesh leaves a small net force, which would set the whole box drifting.
    _sum_rows(net_forces, count if meshed else 0, 1 / len(clusters.order), mean_force)
    _sum_rows(sums, len(sums) if meshed else domains, 1.0, totals[:7])
    for part in prange(threads):
        first, last = share(count, np.int64(part), threads)
        collect_forces(lists, clusters.forces_eV_A, first, last)
        hand_back(clusters, mean_force, forces_eV_A, first, last)
    return DONE
