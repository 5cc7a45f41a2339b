"""Fits one residual: a sparse Gaussian process with Cauchy errors, weighted by source."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import block_diag, cho_solve, cholesky, solve_triangular

from mdgen.constants import Floats, Integers
from mdgen.models.calibrated.features import DescribedGlasses
from mdgen.models.calibrated.residual import Residual, kernel, narrowed, squared_distances

_TWIN_DISTANCE = 0.01  # in mole fractions: a source's glasses this near count as one
_MOST_PER_SOURCE = 60  # distinct glasses; more add ever less, since they share their errors
_FIRST_SCALE = 12  # times the least noise, for the first pass, which has no errors to go by
_PRIOR_GLASSES = 2  # a source's noise leans on that of all, as if by so many glasses
_COARSE_PASSES = 3  # with a third of the centres, which cannot bend to a misprint
_CENTRES_PER_DRAW = 20
_BLOCK = 2048


@dataclass(frozen=True)
class ResidualPrior:
    """What is expected of a residual, in the logarithmic unit of its quantity.

    Attributes
    ----------
    trend, amplitude
        Standard deviations of a slope, and of the Gaussian process.
    length
        The distance at which the kernel has fallen to a half.
    least_noise
        No source is taken to be more precise.
    centres
        The most kernels. Time grows with their square and linearly with the glasses.
    passes
        How often the glasses are weighed and fitted again, once all the kernels are in use.
    """

    trend: float
    amplitude: float
    length: float
    least_noise: float
    centres: int
    passes: int = 4


@dataclass(frozen=True, eq=False)
class ResidualFit:
    """A residual, and for each training row what it gives without that row's source.

    Attributes
    ----------
    shares
        What each row counts for, before its error is known.
    """

    residual: Residual
    held_out: Floats
    held_out_support: Floats
    shares: Floats


def fit_residual(
    glasses: DescribedGlasses,
    terms: Floats,
    targets: Floats,
    sources: Integers,
    prior: ResidualPrior,
    measurements: ArrayLike = 1,
) -> ResidualFit:
    """Learn `targets`, shape (glasses,), by iteratively reweighted least squares.

    A source's repeats of a glass become their median. A glass then has the weight
    2 share / (s² + error²), where s is the typical error of its source. So a misprint counts for
    nearly nothing, and so does a source that disagrees with the rest. No row is dropped.

    Parameters
    ----------
    terms
        Of the linear trend, shape (glasses, terms).
    sources
        A number for each row's publication.
    measurements
        How many measured values stand behind each row.
    """
    # Merge each source's repeats of a glass. `merged` gives every row's place among the results.
    keys = np.column_stack([sources, glasses.fractions.round(6)])
    _, first, merged = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    targets = pd.Series(targets).groupby(merged).median().to_numpy()
    glasses, terms = glasses[first], terms[first]
    sources = np.unique(sources[first], return_inverse=True)[1]

    # The residual is linear in these columns: the trend's terms, then a kernel for each centre.
    stored_centres = _spread_out(glasses.points, prior.centres).astype(np.float32)
    centres, slopes = stored_centres.astype(float), terms.shape[1]
    basis = np.empty((len(targets), slopes + len(centres)))
    basis[:, :slopes] = prior.trend * terms
    for rows in in_blocks(len(basis)):
        basis[rows, slopes:] = kernel(glasses.points[rows], centres, prior.length)
    covariance = kernel(centres, centres, prior.length) + 1e-5 * np.eye(len(centres))
    precision = block_diag(np.eye(slopes), covariance / prior.amplitude**2)

    # What each glass counts for: less if it has near twins, or if its source has very many.
    distinct = _distinctness(glasses.fractions, sources)
    sizes = np.bincount(sources, distinct)
    shares = distinct / (1 + sizes / _MOST_PER_SOURCE)[sources]
    shares *= np.broadcast_to(measurements, len(merged))[first]

    # Fit, weigh each glass by its error, and fit again. The first passes use fewer centres.
    next_weights = shares / (_FIRST_SCALE * prior.least_noise) ** 2
    coarse = slopes + math.ceil(len(centres) / 3)
    for size in [coarse] * _COARSE_PASSES + [len(precision)] * prior.passes:
        weights = next_weights
        solution, factor = _solve(basis[:, :size], targets, weights, precision[:size, :size])
        errors = targets - basis[:, :size] @ solution
        # A source's noise is the geometric mean of its squared errors, drawn towards that of all.
        logs = np.log(prior.least_noise**2 + errors**2)
        pooled = _PRIOR_GLASSES * np.average(logs, weights=shares)
        noise = np.exp((pooled + np.bincount(sources, distinct * logs)) / (_PRIOR_GLASSES + sizes))
        next_weights = 2 * shares / (noise[sources] + errors**2)

    held_out = targets - _held_out_errors(basis, factor, weights, errors, sources)
    counts, support = _support(basis[:, slopes:], sources)
    residual = Residual(
        stored_centres,
        prior.length,
        weights=solution[slopes:],
        slopes=prior.trend * solution[:slopes],
        sources=counts,
        most=glasses.fractions.max(axis=0),
    )
    return ResidualFit(
        residual, held_out[merged], support[merged], (shares / np.bincount(merged))[merged]
    )


def in_blocks(rows: int) -> Iterator[slice]:
    """Slices short enough that their kernels take little memory."""
    return (slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK))


def _by_source(sources: Integers) -> Iterator[Integers]:
    """Row numbers, in batches of shape (sources, rows of each).

    The sources of a batch are equally large, so NumPy can treat their matrices as one stack.
    """
    sizes = np.bincount(sources)
    order = np.argsort(sources, kind="stable")
    for size in np.unique(sizes):
        rows = order[sizes[sources[order]] == size].reshape(-1, size)
        batches = min(len(rows), math.ceil(rows.size / _BLOCK))
        yield from np.array_split(rows, batches)


def _spread_out(points: Floats, count: int) -> Floats:
    """Up to `count` distinct points, each drawn in proportion to its distance from the earlier."""
    random = np.random.default_rng(0)
    gaps = np.full(len(points), 1e3)  # from each point to the nearest chosen one
    chosen = np.empty(0, dtype=int)
    while draws := min(_CENTRES_PER_DRAW, count - len(chosen), int(np.count_nonzero(gaps))):
        drawn = random.choice(len(points), draws, replace=False, p=gaps / gaps.sum())
        chosen = np.append(chosen, drawn)
        nearest = squared_distances(points[drawn], points).min(axis=0)
        gaps = np.minimum(gaps, np.sqrt(np.where(nearest > 1e-6, nearest, 0)))
    return points[chosen]


def _distinctness(fractions: Floats, sources: Integers) -> Floats:
    """One over the number of near twins that a glass has in its own source, itself included."""
    distinct = np.empty(len(sources))
    for rows in _by_source(sources):
        scaled = fractions[rows] / _TWIN_DISTANCE
        products = scaled @ scaled.mT
        norms = np.diagonal(products, axis1=1, axis2=2)
        # Minus the squared distance between every two glasses of a source.
        exponents = 2 * products - norms[:, None] - norms[:, :, None]
        distinct[rows] = 1 / np.exp(np.maximum(exponents, -50)).sum(axis=2)
    return distinct


def _solve(
    basis: Floats, targets: Floats, weights: Floats, precision: Floats
) -> tuple[Floats, Floats]:
    """The posterior mean of the coefficients, and the Cholesky factor of their precision."""
    normal = precision.copy()
    for rows in in_blocks(len(basis)):
        scaled = basis[rows] * np.sqrt(weights[rows])[:, None]
        normal += scaled.T @ scaled
    normal[np.diag_indices_from(normal)] *= 1 + 1e-13  # more than the sums' rounding takes away
    factor = cholesky(normal, lower=True)
    return cho_solve((factor, True), (weights * targets) @ basis), factor


def _held_out_errors(
    basis: Floats, factor: Floats, weights: Floats, errors: Floats, sources: Integers
) -> Floats:
    """The error that each row would have had, if its source had been left out of the fit.

    For a source's errors e that is (I - H)⁻¹ e, where H is its block of the hat matrix, which takes
    the targets to the fitted values. So no fit has to be repeated.
    """
    held_out = np.empty(len(errors))
    for rows in _by_source(sources):
        whitened = solve_triangular(factor, basis[rows.ravel()].T, lower=True, check_finite=False)
        whitened = whitened.T.reshape(*rows.shape, -1)
        hat = whitened @ whitened.mT * weights[rows][:, None]
        held_out[rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, errors[rows, None])[..., 0]
    return held_out


def _support(kernels: Floats, sources: Integers) -> tuple[Floats, Floats]:
    """How many sources have a glass at each centre, and how many others lie near each row.

    A glass is at the centre that is nearest to it. `kernels` has the shape (rows, centres).
    """
    present = np.zeros((sources.max() + 1, kernels.shape[1]), dtype=bool)
    for rows in in_blocks(len(kernels)):
        present[sources[rows], kernels[rows].argmax(axis=1)] = True
    counts = present.sum(axis=0, dtype=float)
    support = np.empty(len(kernels))
    for rows in in_blocks(len(kernels)):
        other_sources = counts - present[sources[rows]]
        support[rows] = np.vecdot(narrowed(kernels[rows].copy()), other_sources)
    return counts, support
