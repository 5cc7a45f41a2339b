"""The mesh that carries the smooth part of the Coulomb term, and its plan for a cell.

This is smooth particle-mesh Ewald (Essmann et al., J Chem Phys 103, 8577 (1995)), split anew.
Few wave vectors count, so three small matrix products beat an FFT, and any number of points will
do. Each axis runs on past the cell's face by a spline's width; the transforms' cosines and sines
are periodic, so nothing has to be wrapped.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mdgen.constants import COULOMB_EV_A, Floats
from mdgen.kernel.compiling import aligned, aligned_zeros
from mdgen.kernel.simd import LANES
from mdgen.kernel.split import SPECTRUM_RANGE, CoulombSplit

#: The signs of h and k in the four wave vectors (±h, ±k, l) that share their cosines and sines.
SIGNS = ((1, 1), (1, -1), (-1, 1), (-1, -1))


class Mesh(NamedTuple):
    """A mode is a cosine or a sine. Along x and y they alternate; along z, eight at a time."""

    spline: np.ndarray  # (order, 8) Horner coefficients of the weight at each point
    points: np.ndarray  # (3,) per cell edge
    values: np.ndarray  # (x, y, z) charge, and later potential
    x_waves: np.ndarray  # (x, x modes)
    y_waves: np.ndarray  # (y, y modes)
    z_waves: np.ndarray  # (z, z modes)
    z_waves_back: np.ndarray  # (z modes, z)
    rows: np.ndarray  # (x, y, z modes) after the transform along z
    planes: np.ndarray  # (x, y modes, z modes) after that along y
    modes: np.ndarray  # (k, x modes, 2, z modes) after that along x
    weights: np.ndarray  # (k, h, blocks of l, 4 signs, 8) all of a mode's factor but P / (V k²)
    spectrum: np.ndarray  # see CoulombSplit.spectrum
    u_per_k2: float  # u = u_per_k2 k² - 1


@cache
def _spline(order: int) -> Floats:
    """Coefficients, highest first, in t, of the B-spline M(t + order - 1 - point)."""
    coefficients = np.zeros((order, LANES))
    for point in range(order):
        piece = order - 1 - point
        for power in range(order):
            coefficients[order - 1 - power, point] = math.comb(order - 1, power) * sum(
                (-1) ** j * math.comb(order, j) * (piece - j) ** (order - 1 - power)
                for j in range(piece + 1)
            )
    return coefficients / math.factorial(order - 1)


def _waves(points: int, length: int, frequencies: int, block: int) -> Floats:
    """(length, 2 frequencies) cosines and sines, `block` of one and then of the other."""
    phase = 2 * np.pi / points * (np.outer(np.arange(length), np.arange(frequencies)) % points)
    phase = phase.reshape(length, -1, 1, block)
    return np.concatenate([np.cos(phase), np.sin(phase)], axis=2).reshape(length, -1)


def no_mesh(dtype: Any) -> Mesh:
    """One without planes, for a truncated Coulomb term. It runs in the same compiled code."""
    flat, solid, modes, weights = (np.zeros((0,) * axes, dtype) for axes in (2, 3, 4, 5))
    waves, points, spectrum = (flat,) * 4, np.zeros(3, np.int64), np.zeros(0, dtype)
    return Mesh(flat, points, solid, *waves, solid, solid, modes, weights, spectrum, 0.0)


def plan_mesh(
    cell_A: Floats, split: CoulombSplit, *, order: int, spacing_A: float, dtype: Any
) -> Mesh:
    """A mesh for this cell and for any within a few percent of strain."""
    lengths_A, k_max = np.linalg.norm(cell_A, axis=1), split.largest_wave_vector_per_A
    points = np.ceil(lengths_A / spacing_A).astype(np.int64)
    nh, nk, nl = (lengths_A * k_max / (2 * np.pi)).astype(int) + 1
    nl = -(-nl // LANES) * LANES
    nx, ny, nz = points + order  # one more than needed, as a coordinate may round up to 1
    z_room = -(-(points[2] + LANES) // LANES) * LANES

    k, h, l_blocks, sign, lane = np.ogrid[:nk, :nh, : nl // LANES, :4, :LANES]
    signs = np.array(SIGNS)
    indices = h * signs[sign, 0], k * signs[sign, 1], l_blocks * LANES + lane
    reciprocal = 2 * np.pi * np.linalg.inv(cell_A)
    k2 = sum(sum(row[axis] * indices[axis] for axis in range(3)) ** 2 for row in reciprocal)
    weights = np.where((k2 > 0) & (k2 < k_max**2), 4 * np.pi * COULOMB_EV_A, 0)
    for index, count in zip(indices, points, strict=True):
        smoothing = np.sinc(np.minimum(np.abs(index) / count, 0.5)) ** (2 * order)
        weights = weights / smoothing / np.where(index == 0, 2, 1)  # ±0 would count twice

    z_waves = _waves(points[2], z_room, nl, LANES)
    return Mesh(
        aligned(_spline(order), dtype),
        points,
        aligned_zeros((nx, ny, z_room), dtype),
        aligned(_waves(points[0], nx, nh, 1), dtype),
        aligned(_waves(points[1], ny, nk, 1), dtype),
        aligned(z_waves[:nz], dtype),
        aligned(z_waves.T, dtype),
        aligned_zeros((nx, ny, 2 * nl), dtype),
        aligned_zeros((nx, 2 * nk, 2 * nl), dtype),
        aligned_zeros((nk, 2 * nh, 2, 2 * nl), dtype),
        aligned(weights, dtype),
        split.spectrum.astype(dtype),
        2 / (SPECTRUM_RANGE * k_max**2),
    )
