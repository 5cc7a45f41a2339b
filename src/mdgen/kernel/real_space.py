"""Forces, energy and virial of the listed pairs: one atom against eight at a time."""

from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.kernel.clusters import STRIDE, Clusters
from mdgen.kernel.compiling import inlined, internal, share
from mdgen.kernel.pair_lists import SLOT, WORD, PairLists, append_marked, fill_slot
from mdgen.kernel.simd import LANES, any_less, fma, fms, load, pointer, splat, store, total
from mdgen.kernel.tables import PairTables, coefficients_at, energies_at, locate

Y, Z = LANES, 2 * LANES


@inlined
def _apart(atom: Any, slot: Any) -> Any:
    return atom[0] - load(slot, 0), atom[1] - load(slot, Y), atom[2] - load(slot, Z)


@inlined
def _push(slot: Any, atom: Any, force_over_r: Any, reaction: Any) -> Any:
    """Add the pair forces to a slot, and return `reaction` with their opposite added."""
    dx, dy, dz = _apart(atom, slot)
    store(slot, STRIDE, fms(force_over_r, dx, load(slot, STRIDE)))
    store(slot, STRIDE + Y, fms(force_over_r, dy, load(slot, STRIDE + Y)))
    store(slot, STRIDE + Z, fms(force_over_r, dz, load(slot, STRIDE + Z)))
    x, y, z = reaction
    return fma(force_over_r, dx, x), fma(force_over_r, dy, y), fma(force_over_r, dz, z)


@inlined
def _force_over_r(table: Any, rows: Any, excess: Any) -> Any:
    c0, c1, c2, c3 = coefficients_at(table, rows)
    return fma(fma(fma(c3, excess, c2), excess, c1), excess, c0)


@inlined
def _energy(table: Any, at_knots: Any, rows: Any, excess: Any) -> Any:
    """U(knot) less half the integral of F / r over r²."""
    c0, c1, c2, c3 = coefficients_at(table, rows)
    mean = fma(fma(fma(c3 * (1 / 8), excess, c2 * (1 / 6)), excess, c1 * (1 / 4)), excess, c0 * 0.5)
    return fms(mean, excess, energies_at(at_knots, rows))


@internal
def pair_forces(
    clusters: Clusters,
    lists: PairLists,
    tables: PairTables,
    domain: int,
    cell_A: Floats,
    with_energy: bool,
    inner_reach_A: float,
    sums: Any,
) -> None:
    """Leave one domain's forces in its slots, and its energy and virial in the seven `sums`.

    With no weight on the outer force it walks the inner lists. Otherwise it walks the full ones,
    and prunes them to `inner_reach_A` on the way, unless that is zero.
    """
    first, last = share(len(clusters.moved), domain, len(lists.slot_counts))
    slots = pointer(lists.slots, domain * lists.slots.shape[1])
    kinds = pointer(lists.slot_kinds, domain * lists.slot_kinds.shape[1])
    images = pointer(lists.slot_images, domain * lists.slot_images.shape[1] * 4)
    starts = pointer(lists.starts, domain * lists.starts.shape[1])
    listed = pointer(lists.partners, domain * lists.partners.shape[1])
    inner_starts = pointer(lists.inner_starts, domain * lists.starts.shape[1])
    inner_listed = pointer(lists.inner_partners, domain * lists.partners.shape[1])
    prune, inner_A2, kept = inner_reach_A > 0, splat(slots, inner_reach_A**2), 0
    if tables.outer_weight == 0:
        starts, listed, prune = inner_starts, inner_listed, False
    rows = pointer(lists.rows, domain * lists.rows.shape[1])
    excess = pointer(lists.excess, domain * lists.excess.shape[1])
    for slot in range(lists.slot_counts[domain]):
        fill_slot(
            pointer(slots, slot * SLOT), pointer(images, 4 * slot), clusters.positions_A, cell_A
        )

    zero, energy_eV, last_knot_A2 = splat(slots, 0), 0.0, tables.last_knot_A2
    for index in range(min(last * LANES, len(clusters.order)) - first * LANES):
        at = index // LANES * SLOT + index % LANES
        own = pointer(slots, at)
        atom = splat(slots, own[0]), splat(slots, own[Y]), splat(slots, own[Z])
        partners = pointer(listed, starts[index])
        count = starts[index + 1] - starts[index]
        # Rows are found in a pass of their own, or the CPU would wait for each before its loads.
        for word in range(0, count, WORD):
            marks = 0
            for entry in range(word, min(word + WORD, count)):
                offset, out = partners[entry], pointer(rows, entry * LANES)
                dx, dy, dz = _apart(atom, pointer(slots, offset))
                r2 = fma(dx, dx, fma(dy, dy, dz * dz))
                store(excess, entry * LANES, locate(r2, last_knot_A2, pointer(kinds, offset), out))
                if prune:
                    marks |= any_less(r2, inner_A2) << (entry - word)
            kept = append_marked(inner_listed, kept, pointer(partners, word), marks)
        if prune:
            inner_starts[index + 1] = kept

        # An atom's own cluster lists each of its pairs twice, so those count half.
        table = pointer(tables.weighted, 2 * kinds[at] * tables.kinds)
        halved = 0.5 * _force_over_r(table, rows, load(excess, 0))
        force = _push(pointer(slots, partners[0]), atom, halved, (zero, zero, zero))
        for entry in range(1, count):
            size = _force_over_r(table, pointer(rows, entry * LANES), load(excess, entry * LANES))
            force = _push(pointer(slots, partners[entry]), atom, size, force)
        own[STRIDE] += total(force[0])
        own[STRIDE + Y] += total(force[1])
        own[STRIDE + Z] += total(force[2])

        if with_energy:
            table = pointer(tables.coefficients, 2 * kinds[at] * tables.kinds)
            at_knots = pointer(tables.energies_eV, kinds[at] * tables.kinds // 2)
            energy = 0.5 * _energy(table, at_knots, rows, load(excess, 0))
            for lane in range(LANES, count * LANES, LANES):
                energy += _energy(table, at_knots, pointer(rows, lane), load(excess, lane))
            energy_eV += total(energy)

    xx = yy = zz = yz = xz = xy = zero
    for slot in range(lists.slot_counts[domain]):
        lanes = pointer(slots, slot * SLOT)
        x, y, z = load(lanes, 0), load(lanes, Y), load(lanes, Z)
        fx, fy, fz = load(lanes, STRIDE), load(lanes, STRIDE + Y), load(lanes, STRIDE + Z)
        xx, yy, zz = fma(x, fx, xx), fma(y, fy, yy), fma(z, fz, zz)
        yz, xz, xy = fma(y, fz, yz), fma(x, fz, xz), fma(x, fy, xy)
    sums[0], sums[1], sums[2], sums[3] = energy_eV, total(xx), total(yy), total(zz)
    sums[4], sums[5], sums[6] = total(yz), total(xz), total(xy)


@internal
def collect_forces(lists: PairLists, forces_eV_A: np.ndarray, first: int, last: int) -> None:
    """Add to a range of clusters the forces on all their images."""
    for domain in range(len(lists.slot_counts)):
        slots = pointer(lists.slots, domain * lists.slots.shape[1] + STRIDE)
        images = pointer(lists.slot_images, domain * lists.slot_images.shape[1] * 4)
        for slot in range(lists.slot_counts[domain]):
            if first <= images[4 * slot] < last:
                target = pointer(forces_eV_A, images[4 * slot] * STRIDE)
                for axis in range(0, STRIDE, LANES):
                    store(target, axis, load(target, axis) + load(slots, slot * SLOT + axis))
