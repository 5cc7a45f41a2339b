"""From charge on the mesh to potential on the mesh, with the energy and the virial."""

import math
from typing import Any

from mdgen.constants import Floats
from mdgen.kernel.compiling import inlined, internal
from mdgen.kernel.mesh import SIGNS, Mesh
from mdgen.kernel.simd import LANES, fma, fms, load, minimum, pointer, scratch, splat, store, total


@internal
def _multiply(
    left: tuple[Any, int, int],
    right: tuple[Any, int],
    product: tuple[Any, int],
    shape: tuple[int, int, int],
) -> None:
    """A matrix product of `shape` (rows, inner, columns), with columns a multiple of eight.

    Each matrix is a pointer and the step between its rows; `left` also has that between columns.
    Blocks at the edges overlap their neighbours, and write the same values again.
    """
    (a, a_row, a_column), (b, b_row), (c, c_row), (rows, inner, columns) = (
        left,
        right,
        product,
        shape,
    )
    for i0 in range(0, rows, 4):
        i1, i2, i3 = min(i0 + 1, rows - 1), min(i0 + 2, rows - 1), min(i0 + 3, rows - 1)
        a0, a1 = pointer(a, i0 * a_row), pointer(a, i1 * a_row)
        a2, a3 = pointer(a, i2 * a_row), pointer(a, i3 * a_row)
        for j0 in range(0, columns, 2 * LANES):
            j1 = min(j0 + LANES, columns - LANES)
            p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = splat(a, 0)
            for n in range(inner):
                p, q, at = load(b, n * b_row + j0), load(b, n * b_row + j1), n * a_column
                p0, q0 = fma(p, a0[at], p0), fma(q, a0[at], q0)
                p1, q1 = fma(p, a1[at], p1), fma(q, a1[at], q1)
                p2, q2 = fma(p, a2[at], p2), fma(q, a2[at], q2)
                p3, q3 = fma(p, a3[at], p3), fma(q, a3[at], q3)
            _store_two(pointer(c, i0 * c_row), j0, p0, j1, q0)
            _store_two(pointer(c, i1 * c_row), j0, p1, j1, q1)
            _store_two(pointer(c, i2 * c_row), j0, p2, j1, q2)
            _store_two(pointer(c, i3 * c_row), j0, p3, j1, q3)


@inlined
def _store_two(row: Any, first_at: int, first: Any, second_at: int, second: Any) -> None:
    store(row, first_at, first)
    store(row, second_at, second)


@internal
def transform_planes(mesh: Mesh, first: int, last: int, back: bool) -> None:
    """Transform a range of x planes along z and y, or back."""
    _, ny, z_room = mesh.values.shape
    (nz, z_modes), y_modes = mesh.z_waves.shape, mesh.y_waves.shape[1]
    y_waves, rows = pointer(mesh.y_waves, 0), pointer(mesh.rows, first * ny * z_modes)
    for x in range(first, last):
        values = pointer(mesh.values, x * ny * z_room)
        plane = pointer(mesh.planes, x * y_modes * z_modes), z_modes
        if back:
            z_waves = pointer(mesh.z_waves_back, 0), z_room
            _multiply((y_waves, y_modes, 1), plane, (rows, z_modes), (ny, y_modes, z_modes))
            _multiply((rows, z_modes, 1), z_waves, (values, z_room), (ny, z_modes, z_room))
        else:
            z_waves = pointer(mesh.z_waves, 0), z_modes
            _multiply((values, z_room, 1), z_waves, (rows, z_modes), (ny, nz, z_modes))
            _multiply((y_waves, 1, y_modes), (rows, z_modes), plane, (y_modes, ny, z_modes))


@internal
def convolve(
    mesh: Mesh, k: int, inverse: Floats, volume_A3: float, outer_weight: float, sums: Any
) -> None:
    """Transform the modes of one k along x, apply the Coulomb kernel, and transform them back.

    The seven `sums` get the energy, E = sum of G |S|² over half of the wave vectors q, with
    G = 4 pi P / (V q²), and the virial, E delta_ab + sum of 2 G'(q²) |S|² q_a q_b.
    The potential and the virial are multiplied by `outer_weight`.
    """
    (nx, y_modes, z_modes), x_modes = mesh.planes.shape, mesh.x_waves.shape[1]
    x_waves, width = pointer(mesh.x_waves, 0), 2 * z_modes
    planes = pointer(mesh.planes, k * width), y_modes * z_modes
    modes = pointer(mesh.modes, k * x_modes * width)
    _multiply((x_waves, 1, x_modes), planes, (modes, width), (x_modes, nx, width))

    counting, zero = scratch(modes, 8), splat(modes, 0)
    for lane in range(LANES):
        counting[lane] = lane
    scale = outer_weight / volume_A3
    energy = xx = yy = zz = yz = xz = xy = zero
    weights = pointer(mesh.weights, k * x_modes * z_modes)
    for h in range(x_modes // 2):
        for block in range(0, z_modes, 2 * LANES):
            # Named by whether the x, y and z factors are cosines or sines.
            cc, l_lanes = pointer(modes, 2 * h * width + block), load(counting, 0) + block // 2
            cs, sc, ss = pointer(cc, z_modes), pointer(cc, width), pointer(cc, width + z_modes)
            ccc = ccs = csc = css = scc = scs = ssc = sss = zero
            for sign in range(4):
                a, b = SIGNS[sign]
                weight = load(weights, 2 * (h * z_modes + block) + sign * LANES) * scale
                qx = _wave_vector(inverse, 0, a * h, b * k, l_lanes)
                qy = _wave_vector(inverse, 1, a * h, b * k, l_lanes)
                qz = _wave_vector(inverse, 2, a * h, b * k, l_lanes)
                green, slope = _green(mesh, fma(qx, qx, fma(qy, qy, fma(qz, qz, 1e-12))), weight)
                real = load(cc, 0) - a * b * load(ss, 0) - a * load(sc, LANES) - b * load(cs, LANES)
                imaginary = (
                    load(cc, LANES) - a * b * load(ss, LANES) + a * load(sc, 0) + b * load(cs, 0)
                )
                power = fma(real, real, imaginary * imaginary)
                energy, pull = fma(green, power, energy), 2 * slope * power
                xx, yy, zz = fma(pull * qx, qx, xx), fma(pull * qy, qy, yy), fma(pull * qz, qz, zz)
                yz, xz, xy = fma(pull * qy, qz, yz), fma(pull * qx, qz, xz), fma(pull * qx, qy, xy)
                real, imaginary = 2 * green * real, 2 * green * imaginary  # dE/dS
                ccc, ssc = ccc + real, fms(real, a * b, ssc)
                scs, css = fms(real, a, scs), fms(real, b, css)
                ccs, sss = ccs + imaginary, fms(imaginary, a * b, sss)
                scc, csc = fma(imaginary, a, scc), fma(imaginary, b, csc)
            _store_two(cc, 0, ccc, LANES, ccs)
            _store_two(cs, 0, csc, LANES, css)
            _store_two(sc, 0, scc, LANES, scs)
            _store_two(ss, 0, ssc, LANES, sss)
    sums[0] = total(energy) / outer_weight
    sums[4], sums[5], sums[6] = total(yz), total(xz), total(xy)
    sums[1], sums[2], sums[3] = total(energy + xx), total(energy + yy), total(energy + zz)
    _multiply((x_waves, x_modes, 1), (modes, width), planes, (nx, x_modes, width))


@inlined
def _wave_vector(inverse: Floats, axis: int, h: int, k: int, l_lanes: Any) -> Any:
    return fma(l_lanes, inverse[axis, 2], h * inverse[axis, 0] + k * inverse[axis, 1]) * math.tau


@inlined
def _green(mesh: Mesh, q2: Any, weight: Any) -> tuple[Any, Any]:
    """weight P / q², and its derivative by q²."""
    u = minimum(fma(q2, mesh.u_per_k2, -1), 1)  # beyond 1 the weight is zero
    value = slope = splat(mesh.spectrum, 0)
    for index in range(len(mesh.spectrum)):
        slope, value = fma(slope, u, value), fma(value, u, mesh.spectrum[index])
    over_q2 = 1 / q2
    scale = weight * over_q2
    return scale * value, scale * fms(value, over_q2, slope * mesh.u_per_k2)
