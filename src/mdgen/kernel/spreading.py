"""Charges onto the mesh, and forces back from it.

`taps` is a tuple as long as the spline's order: a tuple's length is known when the code is
compiled, so the loops over it unroll.
"""

from typing import Any

from mdgen.constants import Floats
from mdgen.kernel.clusters import STRIDE, Clusters
from mdgen.kernel.compiling import inlined, internal
from mdgen.kernel.mesh import Mesh
from mdgen.kernel.simd import LANES, fma, load, pointer, scratch, splat, store, total


@inlined
def _weights(spline: Any, taps: tuple, fractional: Any, points: Any) -> tuple[int, Any, Any]:
    """The first mesh point along an axis, the weights from there on, and their slopes."""
    scaled = splat(spline, 0), fractional * points
    first = int(scaled[1])
    t, value, slope = splat(spline, scaled[1]) - first, load(spline, 0), scaled[0]
    for power in range(1, len(taps)):
        slope = value if power == 1 else fma(slope, t, value)
        value = fma(value, t, load(spline, power * LANES))
    return first, value, slope


@internal
def spread(clusters: Clusters, mesh: Mesh, taps: tuple, first: int, last: int) -> None:
    """Fill a range of the mesh's x planes with charge."""
    spline, values = pointer(mesh.spline, 0), pointer(mesh.values, 0)
    row = mesh.values.shape[2]
    plane = mesh.values.shape[1] * row
    for at in range(first * plane, last * plane, LANES):
        store(values, at, splat(values, 0))
    real, charges = mesh.values.dtype.type, pointer(clusters.charges_e, 0)
    nx, ny, nz = real(mesh.points[0]), real(mesh.points[1]), real(mesh.points[2])
    weights = scratch(values, 128)
    corners, planes = scratch(mesh.points, 8), scratch(mesh.points, 8)
    for cluster in range(len(clusters.moved)):
        lanes, count = pointer(clusters.fractional, cluster * STRIDE), 0
        z_weights = scratch(values, 64)
        for lane in range(LANES):
            x, x_weights, _ = _weights(spline, taps, lanes[lane], nx)
            if x + len(taps) <= first or x >= last:
                continue
            y, y_weights, _ = _weights(spline, taps, lanes[LANES + lane], ny)
            z, along_z, _ = _weights(spline, taps, lanes[2 * LANES + lane], nz)
            store(weights, 2 * count * LANES, x_weights)
            store(weights, (2 * count + 1) * LANES, y_weights)
            store(z_weights, count * LANES, along_z * charges[cluster * LANES + lane])
            corners[count], planes[count] = x * plane + y * row + z, x
            count += 1
        for atom in range(count):
            xy, along_z = pointer(weights, 2 * atom * LANES), load(z_weights, atom * LANES)
            for a in range(len(taps)):
                if first <= planes[atom] + a < last:
                    line, corner = along_z * xy[a], pointer(values, corners[atom] + a * plane)
                    for b in range(len(taps)):
                        store(corner, b * row, fma(line, xy[LANES + b], load(corner, b * row)))


@internal
def gather(
    clusters: Clusters, mesh: Mesh, taps: tuple, inverse: Floats, first: int, last: int, net: Floats
) -> None:
    """Set the forces on a range of clusters to minus the gradient of the mesh's potential.

    Each cluster's sum goes to its row of `net`, (clusters, 3).
    """
    spline, values = pointer(mesh.spline, 0), pointer(mesh.values, 0)
    row = mesh.values.shape[2]
    plane = mesh.values.shape[1] * row
    real, zero = mesh.values.dtype.type, splat(values, 0)
    nx, ny, nz = real(mesh.points[0]), real(mesh.points[1]), real(mesh.points[2])
    weights, corners = scratch(values, 384), scratch(mesh.points, 8)
    for cluster in range(first, last):
        lanes = pointer(clusters.fractional, cluster * STRIDE)
        gradient = pointer(clusters.forces_eV_A, cluster * STRIDE)
        for lane in range(LANES):
            own = pointer(weights, 6 * lane * LANES)
            x = _store_weights(own, 0, spline, taps, lanes[lane], nx)
            y = _store_weights(own, 1, spline, taps, lanes[LANES + lane], ny)
            z = _store_weights(own, 2, spline, taps, lanes[2 * LANES + lane], nz)
            corners[lane] = x * plane + y * row + z
        for lane in range(LANES):
            own, by_x, by_y, plain = pointer(weights, 6 * lane * LANES), zero, zero, zero
            for a in range(len(taps)):
                corner = pointer(values, corners[lane] + a * plane)
                line, slope = load(corner, 0) * own[2 * LANES], load(corner, 0) * own[3 * LANES]
                for b in range(1, len(taps)):
                    line = fma(load(corner, b * row), own[2 * LANES + b], line)
                    slope = fma(load(corner, b * row), own[3 * LANES + b], slope)
                by_x, by_y = fma(line, own[LANES + a], by_x), fma(slope, own[a], by_y)
                plain = fma(line, own[a], plain)
            gradient[lane] = total(by_x * load(own, 4 * LANES))
            gradient[LANES + lane] = total(by_y * load(own, 4 * LANES))
            gradient[2 * LANES + lane] = total(plain * load(own, 5 * LANES))
    for cluster in range(first, last):
        forces = pointer(clusters.forces_eV_A, cluster * STRIDE)
        charges = load(clusters.charges_e, cluster * LANES)
        u, v = load(forces, 0) * charges * -nx, load(forces, LANES) * charges * -ny
        w = load(forces, 2 * LANES) * charges * -nz
        for axis in range(3):
            force = fma(u, inverse[axis, 0], fma(v, inverse[axis, 1], w * inverse[axis, 2]))
            store(forces, axis * LANES, force)
            net[cluster, axis] = total(force)


@inlined
def _store_weights(
    target: Any, axis: int, spline: Any, taps: tuple, fractional: Any, points: Any
) -> int:
    first, value, slope = _weights(spline, taps, fractional, points)
    store(target, 2 * axis * LANES, value)
    store(target, (2 * axis + 1) * LANES, slope)
    return first
