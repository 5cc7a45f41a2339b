"""For each atom, the periodic images of clusters within its reach.

The clusters are dealt into domains. A domain keeps a private copy, a *slot*, of each image that it
needs. So the force loop knows nothing of periodicity, any cell works however small or skewed, and
threads never write to the same place. The domains depend on the atom count alone, which makes
every sum the same for any number of threads.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import prange
from numba.cpython.unsafe.numbers import trailing_zeros

from mdgen.constants import Floats
from mdgen.kernel.clusters import KEY_RANGE, STRIDE, Clusters, Partition, place_as_sorted
from mdgen.kernel.compiling import aligned_zeros, inlined, internal, share
from mdgen.kernel.simd import LANES, any_less, fma, load, pointer, splat, store

#: A slot is its x, y and z lanes, then those of the force on it.
SLOT = 2 * STRIDE
WORD = 64  # entries that one integer can mark


class PairLists(NamedTuple):
    """The first index of each array is the domain. Its own clusters fill its first slots."""

    slot_counts: np.ndarray  # (domains,) or -1 where an array was too small
    slot_images: np.ndarray  # (domains, slots, 4) the cluster, and its shift in whole cells
    slot_kinds: np.ndarray  # (domains, slots * SLOT) kinds times the tables' stride
    slots: np.ndarray  # (domains, slots * SLOT)
    starts: np.ndarray  # (domains, atoms + 1) where each atom's partners begin
    partners: np.ndarray  # (domains, entries) offsets into `slots`, the atom's own cluster first
    inner_starts: np.ndarray  # the same two for the inner force, pruned at each outer step
    inner_partners: np.ndarray
    rows: np.ndarray  # (domains, slots * 8) scratch for table rows
    excess: np.ndarray  # (domains, slots * 8) scratch for r² above a row's knot
    nearby: np.ndarray  # (domains, slots) scratch for the slots around one cluster
    slot_of_hash: np.ndarray  # (domains, a power of two)


def empty_lists(atoms: int, room: float, dtype: Any) -> PairLists:
    """Lists with `room` times the space that a typical glass needs."""
    domains = 2 ** int(math.log(max(1, atoms / 500), 4))  # 2 from 2,000 atoms, 4 from 8,000, ...
    clusters = math.ceil(atoms / LANES / domains) + 1
    slots = math.ceil(room * (4 * clusters + 300))
    starts = domains, clusters * LANES + 1
    partners = domains, math.ceil(room * 36 * clusters * LANES) + slots
    return PairLists(
        np.zeros(domains, np.int64),
        np.zeros((domains, slots, 4), np.int32),
        aligned_zeros((domains, slots * SLOT), np.int32),
        aligned_zeros((domains, slots * SLOT), dtype),
        np.zeros(starts, np.int64),
        np.zeros(partners, np.uint32),
        np.zeros(starts, np.int64),
        np.zeros(partners, np.uint32),
        aligned_zeros((domains, slots * LANES), np.int32),
        aligned_zeros((domains, slots * LANES), dtype),
        np.zeros((domains, slots), np.uint32),
        np.zeros((domains, 2 ** math.ceil(math.log2(2 * slots))), np.int32),
    )


@inlined
def fill_slot(slot: Any, image: Any, positions_A: np.ndarray, cell_A: Floats) -> None:
    """Copy a cluster, shifted by whole cells, into a slot, and zero the forces there."""
    for axis in range(3):
        shift = image[1] * cell_A[0, axis] + image[2] * cell_A[1, axis] + image[3] * cell_A[2, axis]
        store(slot, axis * LANES, load(positions_A, image[0] * STRIDE + axis * LANES) + shift)
        store(slot, STRIDE + axis * LANES, splat(slot, 0))


@inlined
def append_marked(target: Any, count: int, source: Any, marks: int) -> int:
    """Append the entries whose bits are set in `marks`, and return the new count.

    Appending inside the loop that tests them would make each load wait for the test before it.
    """
    while marks:
        target[count] = source[trailing_zeros(marks)]
        count, marks = count + 1, marks & (marks - 1)
    return count


@inlined
def _reaches(lanes: Any, x: Any, y: Any, z: Any, reach_A2: Any) -> bool:
    dx, dy, dz = load(lanes, 0) - x, load(lanes, LANES) - y, load(lanes, 2 * LANES) - z
    return any_less(fma(dx, dx, fma(dy, dy, dz * dz)), reach_A2)


@inlined
def _last_interval_from(edges: Any, count: int, key: int) -> tuple[int, int]:
    """(whole cells, index) of the last of the periodic intervals that starts at or below `key`."""
    cells, inside, below = key // KEY_RANGE, key % KEY_RANGE, 0
    for index in range(count):
        below += edges[index] <= inside
    return (cells, below - 1) if below else (cells - 1, count - 1)


@inlined
def _next_interval(interval: tuple[int, int], count: int) -> tuple[int, int]:
    cells, index = interval
    return (cells, index + 1) if index + 1 < count else (cells + 1, 0)


@inlined
def _keys_in_reach(sorted_at: Floats, cluster: int, axis: int, reach: float) -> tuple[int, int]:
    """The key just below, and the last key inside, the cluster's reach along an axis."""
    lanes, low, high = pointer(sorted_at, cluster * STRIDE + axis * LANES), 1.0, 0.0
    for lane in range(LANES):
        low, high = min(low, lanes[lane]), max(high, lanes[lane])
    return math.floor((low - reach) * KEY_RANGE) - 1, math.floor((high + reach) * KEY_RANGE)


@inlined
def _bounding_sphere(lanes: Any, atoms: int) -> tuple[float, float, float, float]:
    x = y = z = radius_A2 = 0.0
    for lane in range(atoms):
        x, y, z = x + lanes[lane], y + lanes[LANES + lane], z + lanes[2 * LANES + lane]
    x, y, z = x / atoms, y / atoms, z / atoms
    for lane in range(atoms):
        dx, dy, dz = lanes[lane] - x, lanes[LANES + lane] - y, lanes[2 * LANES + lane] - z
        radius_A2 = max(radius_A2, dx * dx + dy * dy + dz * dz)
    return x, y, z, math.sqrt(radius_A2)


@inlined
def _slot_for(
    lists: PairLists, domain: int, cluster: int, a: int, b: int, c: int, count: int
) -> int:
    """The slot that holds this image. If there is none yet, it becomes slot number `count`."""
    known = pointer(lists.slot_of_hash, domain * lists.slot_of_hash.shape[1])
    images = pointer(lists.slot_images, domain * lists.slot_images.shape[1] * 4)
    mask = lists.slot_of_hash.shape[1] - 1
    place = (((cluster + 1000003 * a + 7368787 * b + 15485863 * c) * 2654435761) >> 13) & mask
    while known[place] >= 0:
        image = pointer(images, 4 * known[place])
        if image[0] == cluster and image[1] == a and image[2] == b and image[3] == c:
            return known[place]
        place = (place + 1) & mask
    known[place], image = count, pointer(images, 4 * count)
    image[0], image[1], image[2], image[3] = cluster, a, b, c
    return count


@internal
def _list_domain(
    clusters: Clusters,
    partition: Partition,
    lists: PairLists,
    domain: int,
    cell_A: Floats,
    reach_A: float,
    reach: Floats,
    kind_stride: int,
) -> None:
    """Build one domain's lists. Its slot count stays -1 if it runs out of room.

    A pair of images is listed once, from the one that comes first by slab, column and cluster.
    """
    first, last = share(len(clusters.moved), domain, len(lists.slot_counts))
    slots = pointer(lists.slots, domain * lists.slots.shape[1])
    images = pointer(lists.slot_images, domain * lists.slot_images.shape[1] * 4)
    partners = pointer(lists.partners, domain * lists.partners.shape[1])
    nearby = pointer(lists.nearby, domain * lists.nearby.shape[1])
    column_starts, per_slab = pointer(partition.column_starts, 0), partition.columns_per_slab
    slabs, reach_A2 = len(partition.slab_edges), splat(slots, reach_A * reach_A)
    for place in range(lists.slot_of_hash.shape[1]):
        lists.slot_of_hash[domain, place] = -1
    count = entries = own_column = 0
    lists.slot_counts[domain] = -1
    for cluster in range(first, last):
        _slot_for(lists, domain, cluster, 0, 0, 0, count)
        fill_slot(
            pointer(slots, count * SLOT), pointer(images, 4 * count), clusters.positions_A, cell_A
        )
        count += 1

    for cluster in range(first, last):
        while column_starts[own_column + 1] <= cluster:
            own_column += 1
        own_slab, own = (0, own_column // per_slab), pointer(slots, (cluster - first) * SLOT)
        atoms = min(LANES, len(clusters.order) - cluster * LANES)
        x, y, z, radius_A = _bounding_sphere(own, atoms)
        outer_A2 = splat(slots, (reach_A + radius_A) ** 2)
        high_x = _keys_in_reach(clusters.sorted_at, cluster, 0, reach[0])[1]
        low_y, high_y = _keys_in_reach(clusters.sorted_at, cluster, 1, reach[1])
        low_z, high_z = _keys_in_reach(clusters.sorted_at, cluster, 2, reach[2])
        found, slab = 0, own_slab
        while partition.slab_edges[slab[1]] + slab[0] * KEY_RANGE <= high_x:
            y_edges = pointer(partition.column_edges, slab[1] * per_slab)
            start = (0, own_column % per_slab)
            column = start if slab == own_slab else _last_interval_from(y_edges, per_slab, low_y)
            while y_edges[column[1]] + column[0] * KEY_RANGE <= high_y:
                base = column_starts[slab[1] * per_slab + column[1]]
                height = column_starts[slab[1] * per_slab + column[1] + 1] - base
                z_edges = pointer(partition.cluster_edges, base)
                if slab == own_slab and column == start:
                    level = _next_interval((0, cluster - base), height)
                else:
                    level = _last_interval_from(z_edges, height, low_z)
                while z_edges[level[1]] + level[0] * KEY_RANGE <= high_z:
                    a, b, c, other = slab[0], column[0], level[0], base + level[1]
                    level = _next_interval(level, height)
                    if _reaches(
                        pointer(clusters.positions_A, other * STRIDE),
                        x - a * cell_A[0, 0] - b * cell_A[1, 0] - c * cell_A[2, 0],
                        y - a * cell_A[0, 1] - b * cell_A[1, 1] - c * cell_A[2, 1],
                        z - a * cell_A[0, 2] - b * cell_A[1, 2] - c * cell_A[2, 2],
                        outer_A2,
                    ):
                        if count == lists.nearby.shape[1]:
                            return
                        slot = _slot_for(lists, domain, other, a, b, c, count)
                        if slot == count:
                            image = pointer(images, 4 * slot)
                            fill_slot(
                                pointer(slots, slot * SLOT), image, clusters.positions_A, cell_A
                            )
                            count += 1
                        nearby[found] = slot * SLOT
                        found += 1
                column = _next_interval(column, per_slab)
            slab = _next_interval(slab, slabs)

        for lane in range(atoms):
            if entries + found + 2 > lists.partners.shape[1]:
                return
            partners[entries] = (cluster - first) * SLOT
            entries += 1
            ax, ay, az = own[lane], own[LANES + lane], own[2 * LANES + lane]
            for word in range(0, found, WORD):
                marks = 0
                for index in range(word, min(word + WORD, found)):
                    within = _reaches(pointer(slots, nearby[index]), ax, ay, az, reach_A2)
                    marks |= within << (index - word)
                entries = append_marked(partners, entries, pointer(nearby, word), marks)
            lists.starts[domain, (cluster - first) * LANES + lane + 1] = entries

    kinds = pointer(lists.slot_kinds, domain * lists.slot_kinds.shape[1])
    for slot in range(count):
        source = pointer(clusters.kinds, images[4 * slot] * LANES)
        for lane in range(LANES):
            kinds[slot * SLOT + lane] = source[lane] * kind_stride
    lists.slot_counts[domain] = count


def list_pairs(
    clusters: Clusters,
    partition: Partition,
    lists: PairLists,
    cell_A: Floats,
    reach_A: float,
    reach: Floats,
    kind_stride: int,
) -> None:
    """Fill the lists. `reach` is `reach_A` as a fraction of each of the cell's heights."""
    place_as_sorted(clusters, cell_A)
    # Numba drops a store into a tuple's array from a parallel loop, so the callee does them all.
    for domain in prange(len(lists.slot_counts)):
        _list_domain(
            clusters, partition, lists, np.int64(domain), cell_A, reach_A, reach, kind_stride
        )
