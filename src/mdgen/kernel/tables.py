"""Pair forces as cubic splines in r², and their lookup eight pairs at a time.

The knots are the float32 values of r² whose mantissa ends in zeros, so the leading bits of r² are
the row number. That needs no square root, and puts the knots closest where the force is steepest.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mdgen.constants import COULOMB_EV_A, Floats
from mdgen.forcefield.fading import fade
from mdgen.forcefield.field import ForceField
from mdgen.kernel.compiling import aligned
from mdgen.kernel.simd import (
    LANES,
    Vector,
    address,
    broadcast,
    call_llvm,
    load_lanes,
    shuffle,
    store_lanes,
)
from mdgen.kernel.split import CoulombSplit

#: With multiple time steps, a pair force passes from the inner part to the outer over this range.
#: The first two shells, which vibrate fastest, lie below it.
INNER_FADE_A = (3.3, 5.2)

_DROPPED_BITS = 18  # of the mantissa's 23, which leaves 32 rows for each doubling of r²
_FIRST_BITS = int(np.float32(1 / 16).view(np.int32))  # closer than 0.25 Å is an atom with itself
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_INTEGERS, _SINGLES = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)
#: Rows are addressed in pairs of numbers, the largest unit that x86 scales an index by for free.
_UNITS_PER_ROW = 2


class PairTables(NamedTuple):
    """F / r = c0 + c1 d + c2 d² + c3 d³, with d the excess of r² over a row's knot.

    The spline and its slope are continuous, and the energy is its exact integral.
    """

    coefficients: np.ndarray  # (kinds, kinds, rows, 4)
    weighted: np.ndarray  # the same for the inner force plus `outer_weight` times the outer
    outer_weight: float
    energies_eV: np.ndarray  # (kinds, kinds, rows) at each knot
    last_knot_A2: float  # its row is zero
    kind_stride: int  # added to a row's address for each kind of the second atom
    kinds: int


def inner_share(r_A: Floats) -> Floats:
    """The share of a pair force that belongs to the inner part."""
    return fade(r_A, *INNER_FADE_A)


def build_tables(
    force_field: ForceField, split: CoulombSplit, dtype: Any, outer_weight: float
) -> PairTables:
    """Tables of the short-range term plus the real-space part of a full Coulomb term."""
    last_bits = int(np.float32(max(force_field.range_A, split.cutoff_A) ** 2).view(np.int32))
    step = 1 << _DROPPED_BITS
    bits = np.arange(_FIRST_BITS, last_bits + step, step, dtype=np.int32)
    knots = bits.view(np.float32).astype(float)
    width, nudge = np.diff(knots), 1e-6 * knots
    r_A = np.sqrt([knots - nudge, knots, knots + nudge])
    coulomb = COULOMB_EV_A * split.real_space_force_per_A2(r_A)
    kinds, charges = len(force_field.species), force_field.long_range_charges_e
    coefficients, weighted = np.zeros((2, kinds, kinds, len(knots), 4))
    weights = outer_weight + (1 - outer_weight) * inner_share(r_A)
    for i, j in combinations_with_replacement(range(kinds), 2):
        force = force_field.short_range_force_eV_A(i, j, r_A) + charges[i] * charges[j] * coulomb
        for table, weight in ((coefficients, 1), (weighted, weights)):
            below, value, above = weight * force / r_A
            slope = (above - below) / (2 * nudge)
            value[-1] = slope[-1] = 0
            table[i, j, 1:-1] = table[j, i, 1:-1] = _hermite(value, slope, width)[1:]
    powers = np.arange(1, 5)
    work = (coefficients[:, :, :-1] * width[:, None] ** powers / powers).sum(-1) / 2
    energies = np.zeros(coefficients.shape[:3])
    energies[:, :, 1:-1] = np.cumsum(work[:, :, :0:-1], axis=-1)[:, :, ::-1]
    stride = len(knots) * _UNITS_PER_ROW
    return PairTables(
        aligned(coefficients, dtype),
        aligned(weighted, dtype),
        float(outer_weight),
        energies.astype(dtype),
        float(knots[-1]),
        stride,
        kinds,
    )


def _hermite(value: Floats, slope: Floats, width: Floats) -> Floats:
    """(intervals, 4) coefficients of the cubics with these values and slopes at both ends."""
    chord, left, right = np.diff(value) / width, slope[:-1], slope[1:]
    curve = (3 * chord - 2 * left - right) / width, (left + right - 2 * chord) / width**2
    return np.stack([value[:-1], left, *curve], axis=-1)


@intrinsic
def locate(_: Any, r2: Any, last_knot: Any, kind_offsets: Any, rows: Any) -> Any:
    """Write each lane's row address to `rows`, and return its d.

    `kind_offsets` points to the second atoms' kinds times `kind_stride`. Any r², NaN too, gives a
    row inside the table.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        squared, last, offsets, out = values
        single = r2.dtype == types.float32
        last = builder.bitcast(builder.fptrunc(last, ir.FloatType()), _I32)
        bits = builder.bitcast(squared if single else builder.fptrunc(squared, _SINGLES), _INTEGERS)
        bits = call_llvm(builder, "umin", bits, broadcast(builder, last))
        bits = call_llvm(builder, "umax", bits, _INTEGERS([_FIRST_BITS] * LANES))
        bits = builder.and_(bits, _INTEGERS([-1 << _DROPPED_BITS] * LANES))
        row = builder.lshr(bits, _INTEGERS([_DROPPED_BITS - 1] * LANES))
        store_lanes(builder, builder.add(row, load_lanes(builder, offsets)), out)
        knot = builder.bitcast(bits, _SINGLES)
        return builder.fsub(squared, knot if single else builder.fpext(knot, squared.type))

    return r2(r2, types.float64, kind_offsets, rows), generate


def _each_lane(builder: Any, rows: Any, fetch: Callable) -> list:
    """`fetch` of each lane's address, counted from the first knot."""
    first = _I64(_FIRST_BITS >> (_DROPPED_BITS - 1))
    stored = (builder.load(builder.gep(rows, [_I32(lane)])) for lane in range(LANES))
    return [fetch(builder.sub(builder.zext(row, _I64), first)) for row in stored]


@intrinsic
def coefficients_at(_: Any, table: Any, rows: Any) -> Any:
    """c0, c1, c2 and c3 of eight rows. Eight plain loads and a transpose beat four gathers."""
    result = types.UniTuple(Vector(table.dtype), 4)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def row(units: Any) -> Any:
            start = address(context, builder, table, values[0], builder.mul(units, _I64(2)))
            return load_lanes(builder, start, 4)

        lanes = _each_lane(builder, values[1], row)
        a, b, c, d = (shuffle(builder, lanes[n], lanes[n + 4], list(range(8))) for n in range(4))
        columns = []
        for zipped in ([0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]):
            ab, cd = shuffle(builder, a, b, zipped), shuffle(builder, c, d, zipped)
            columns.append(shuffle(builder, ab, cd, [0, 1, 8, 9, 4, 5, 12, 13]))
            columns.append(shuffle(builder, ab, cd, [2, 3, 10, 11, 6, 7, 14, 15]))
        return context.make_tuple(builder, result, columns)

    return result(table, rows), generate


@intrinsic
def energies_at(_: Any, table: Any, rows: Any) -> Any:
    """The energy at the knots of eight rows."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def energy(units: Any) -> Any:
            row = builder.lshr(units, _I64(1))
            return builder.load(address(context, builder, table, values[0], row))

        energies = context.get_value_type(signature.return_type)(None)
        for lane, value in enumerate(_each_lane(builder, values[1], energy)):
            energies = builder.insert_element(energies, value, _I32(lane))
        return energies

    return Vector(table.dtype)(table, rows), generate
