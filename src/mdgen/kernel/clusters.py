"""Atoms sorted into compact clusters of eight, and copied between that order and the caller's."""

from typing import Any, NamedTuple

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.kernel.compiling import aligned_zeros, inlined, internal
from mdgen.kernel.simd import LANES, floor, fma, load, pointer, scratch, splat, store, total

#: Fractional coordinates are sorted as integers of 16 bits, which NumPy does in linear time.
KEY_RANGE = 1 << 16
#: A cluster's x, y and z lanes follow each other.
STRIDE = 3 * LANES
FAR_AWAY_A = 1e6  # where the padding of the last cluster sits


class Clusters(NamedTuple):
    """Arrays in cluster order. Those of shape (clusters, 3, 8) hold a vector for each atom."""

    order: np.ndarray  # (atoms,) the caller's index of each atom
    kinds: np.ndarray  # (clusters * 8,)
    charges_e: np.ndarray  # (clusters * 8,)
    sorted_at: np.ndarray  # fractional coordinates when sorted, within [0, 1)
    images: np.ndarray  # the whole cells that were taken off to get there
    positions_A: np.ndarray  # those cells taken off, and measured from the cell's centre
    fractional: np.ndarray  # wrapped anew at each step
    forces_eV_A: np.ndarray
    moved: np.ndarray  # (clusters,) sum of the fourth powers of the moves since sorting, in Å⁴


def empty_clusters(atoms: int, dtype: Any) -> Clusters:
    count = -(-atoms // LANES)
    vectors = (count, 3, LANES)
    return Clusters(
        np.zeros(atoms, np.int64),
        np.zeros(count * LANES, np.int32),
        aligned_zeros(count * LANES, dtype),
        sorted_at=aligned_zeros(vectors, float),
        images=aligned_zeros(vectors, float),
        positions_A=aligned_zeros(vectors, dtype),
        fractional=aligned_zeros(vectors, dtype),
        forces_eV_A=aligned_zeros(vectors, dtype),
        moved=np.zeros(count),
    )


class Partition(NamedTuple):
    """The cell cut into slabs along x, each slab into columns along y, and those into clusters.

    All cuts are by rank, so every cluster but the last is full however uneven the density.
    """

    columns_per_slab: int
    column_starts: np.ndarray  # (columns + 1,) first cluster of each
    slab_edges: np.ndarray  # the lowest key in each
    column_edges: np.ndarray
    cluster_edges: np.ndarray


def sort_atoms(
    clusters: Clusters, fractional: Floats, heights_A: Floats, kinds: Integers, charges_e: Floats
) -> Partition:
    """Fill `clusters` with a new order for these (atoms, 3) unwrapped coordinates."""
    count, atoms = len(clusters.moved), len(fractional)
    across = heights_A * (count / heights_A.prod()) ** (1 / 3)
    slabs = min(max(1, round(across[0])), count)
    columns_per_slab = min(max(1, round(across[1])), count // slabs)
    columns = slabs * columns_per_slab
    column_starts = np.arange(columns + 1) * count // columns
    images = np.floor(fractional)
    inside = fractional - images
    keys = np.minimum(inside.T * KEY_RANGE, KEY_RANGE - 1).astype(np.uint16, order="C")
    order, edges = np.argsort(keys[0], kind="stable"), []
    for axis, starts in enumerate((column_starts[::columns_per_slab], column_starts)):
        edges.append(keys[axis, order[starts[:-1] * LANES]].astype(np.int64))
        group = np.empty(atoms, np.uint16)
        group[order] = np.repeat(np.arange(len(starts) - 1), np.diff(starts) * LANES)[:atoms]
        order = np.lexsort((keys[axis + 1], group))
    edges.append(keys[2, order[::LANES]].astype(np.int64))

    clusters.order[:] = order
    clusters.kinds[:atoms] = kinds[order]
    clusters.charges_e[:atoms] = charges_e[order]
    padded = np.append(order, [order[-1]] * (-atoms % LANES)).astype(np.int64)
    for target, source in ((clusters.sorted_at, inside), (clusters.images, images)):
        target[:] = source.take(padded, axis=0).reshape(count, LANES, 3).transpose(0, 2, 1)
    return Partition(columns_per_slab, column_starts, *edges)


@inlined
def _times_column(x: Any, y: Any, z: Any, matrix: Floats, column: int) -> Any:
    """One component of the row vectors (x, y, z) times a 3 × 3 matrix."""
    return fma(x, matrix[0, column], fma(y, matrix[1, column], z * matrix[2, column]))


@inlined
def _store_positions(
    clusters: Clusters, cluster: int, a: Any, b: Any, c: Any, cell_A: Floats
) -> None:
    lanes = pointer(clusters.positions_A, cluster * STRIDE)
    for axis in range(3):
        store(lanes, axis * LANES, _times_column(a - 0.5, b - 0.5, c - 0.5, cell_A, axis))
    for padding in range(len(clusters.order) - cluster * LANES, LANES):
        lanes[padding] = FAR_AWAY_A


@internal
def place(
    clusters: Clusters, positions_A: Floats, cell_A: Floats, inverse: Floats, first: int, last: int
) -> None:
    """Copy the caller's (atoms, 3) positions into a range of clusters."""
    atoms, order = len(clusters.order), pointer(clusters.order, 0)
    source = pointer(positions_A, 0)
    batch = 16  # clusters; reading back lanes just written one by one would stall
    lanes = scratch(positions_A, 16 * 24)
    for start in range(first, last, batch):
        end = min(start + batch, last)
        for cluster in range(start, end):
            for lane in range(LANES):
                atom = order[min(cluster * LANES + lane, atoms - 1)]
                for axis in range(3):
                    lanes[(cluster - start) * STRIDE + axis * LANES + lane] = source[
                        3 * atom + axis
                    ]
        for cluster in range(start, end):
            here, at = pointer(lanes, (cluster - start) * STRIDE), cluster * STRIDE
            x, y, z = load(here, 0), load(here, LANES), load(here, 2 * LANES)
            a = _times_column(x, y, z, inverse, 0) - load(clusters.images, at)
            b = _times_column(x, y, z, inverse, 1) - load(clusters.images, at + LANES)
            c = _times_column(x, y, z, inverse, 2) - load(clusters.images, at + 2 * LANES)
            store(clusters.fractional, at, a - floor(a))
            store(clusters.fractional, at + LANES, b - floor(b))
            store(clusters.fractional, at + 2 * LANES, c - floor(c))
            da = a - load(clusters.sorted_at, at)
            db = b - load(clusters.sorted_at, at + LANES)
            dc = c - load(clusters.sorted_at, at + 2 * LANES)
            squared = splat(lanes, 0)
            for axis in range(3):
                move = _times_column(da, db, dc, cell_A, axis)
                squared = fma(move, move, squared)
            clusters.moved[cluster] = total(squared * squared)
            _store_positions(clusters, cluster, a, b, c, cell_A)


@internal
def place_as_sorted(clusters: Clusters, cell_A: Floats) -> None:
    """Put every atom where it was when sorted."""
    for cluster in range(len(clusters.moved)):
        lanes = pointer(clusters.sorted_at, cluster * STRIDE)
        a, b, c = load(lanes, 0), load(lanes, LANES), load(lanes, 2 * LANES)
        _store_positions(clusters, cluster, a, b, c, cell_A)


@internal
def hand_back(
    clusters: Clusters, mean_force: Floats, forces_eV_A: Floats, first: int, last: int
) -> None:
    """Move the forces of a range of clusters, less their mean, to the caller's array."""
    source, target = pointer(clusters.forces_eV_A, 0), pointer(forces_eV_A, 0)
    order, x, y, z = pointer(clusters.order, 0), mean_force[0], mean_force[1], mean_force[2]
    for cluster in range(first, last):
        for lane in range(min(LANES, len(clusters.order) - cluster * LANES)):
            at, atom = cluster * STRIDE + lane, order[cluster * LANES + lane]
            target[3 * atom] = source[at] - x
            target[3 * atom + 1] = source[at + LANES] - y
            target[3 * atom + 2] = source[at + 2 * LANES] - z
        for at in range(cluster * STRIDE, (cluster + 1) * STRIDE, LANES):
            store(source, at, splat(source, 0))
