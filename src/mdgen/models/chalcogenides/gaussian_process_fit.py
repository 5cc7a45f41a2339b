"""Fits the refractive index's Gaussian process to measurements, some of which are wrong."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize

from mdgen.constants import Floats
from mdgen.models.chalcogenides.features import ElementTable
from mdgen.models.chalcogenides.gaussian_process import (
    BANDS,
    ND,
    TERMS,
    IndexProcess,
    root_distances,
)

#: Size and polarizability, as in the Lorentz-Lorenz relation; the gap, as in Moss's; bonding.
DESCRIPTORS = (
    *("atomic_weight", "covalent_radius_pyykko", "dipole_polarizability", "density"),
    *("ionization_energy", "electron_affinity", "p_electrons", "coordination"),
)
_DEGREES_OF_FREEDOM = 3
_ROUNDS, _STEPS, _REWEIGHTINGS = 2, 8, 3
# The prior's centre: v₁ to v₅, each band's offset and noise variance, then the lengths.
_START = np.log([1e-3, 1e-2, 1e-3, 1e-3, 1e-4, *[5e-4] * 3, *[2e-4] * 3, *[3.0] * 8, 0.2])
_PRIOR_DEVIATION = 1.5
_SERIES_LENGTHS, _SERIES_RIDGES = (0.15, 0.3, 0.6), (0.03, 0.3)
_BY_POINT = (
    *("fractions", "bands", "publications", "log_indices"),
    *("offset_variances", "noise_variances"),
)
_SPLITS = np.cumsum([len(TERMS), len(BANDS), len(BANDS)])


def fit_process(table: ElementTable, points: pd.DataFrame) -> IndexProcess:
    """Maximise the marginal likelihood of `points`, as `index_points` gives them.

    A publication's offset and a point's own error both follow Student's t with 3 degrees of
    freedom, by expectation-maximisation. So a wrong value or a wrong series loses its weight, and
    none is dropped.
    """
    fractions = points[list(table.elements)].to_numpy() / 100
    properties = table.columns(*DESCRIPTORS)
    means = fractions @ properties
    ones = np.ones(len(points))
    base = IndexProcess(
        descriptors=(properties - means.mean(axis=0)) / np.maximum(means.std(axis=0), 1e-9),
        lengths=np.empty(0),
        variances=np.empty(0),
        fractions=fractions,
        bands=points["band"].to_numpy(),
        publications=pd.factorize(points["publication"])[0],
        log_indices=np.log(points["index"].to_numpy()),
        offset_variances=ones,
        noise_variances=ones,
        scatter_variances=np.empty(0),
        std_scales=np.ones(len(BANDS)),
        weights=ones,
        series_length=1.0,
        series_weights=np.empty(0),
    )
    settings = _START
    for _ in range(_ROUNDS):
        for _ in range(_REWEIGHTINGS):
            base = _reweighted(base, settings)
        settings = minimize(
            objective, settings, (base,), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}
        ).x
    process = _with_settings(_reweighted(base, settings), settings)
    return _calibrated(conditioned(process, np.arange(len(points))))


def conditioned(process: IndexProcess, rows: np.ndarray) -> IndexProcess:
    """The process with the same settings, solved for some of its points."""
    process = replace(process, **{name: getattr(process, name)[rows] for name in _BY_POINT})
    residuals = process.log_indices - process.log_indices.mean()
    weights = cho_solve(cho_factor(process.measured_covariance()), residuals)
    residuals -= process.covariance(process.fractions, process.bands) @ weights

    # What the process leaves of the nd values is interpolated, as `IndexProcess` describes.
    glasses, place = process.distinct
    in_nd = process.bands == ND
    medians = pd.Series(residuals[in_nd]).groupby(place[in_nd]).median()
    series_weights = np.zeros(len(glasses))
    length, kriged_weights = _kriged(glasses[medians.index], medians.to_numpy())
    series_weights[medians.index] = kriged_weights
    return replace(process, weights=weights, series_length=length, series_weights=series_weights)


def _kriged(glasses: Floats, residuals: Floats) -> tuple[float, Floats]:
    """The length and weights whose leave-one-out error, wᵢ / (K⁻¹)ᵢᵢ, is least."""
    near, fits = root_distances(glasses, glasses), []
    for length, ridge in product(_SERIES_LENGTHS, _SERIES_RIDGES):
        inverse = np.linalg.inv(np.exp(-near / length) + ridge * np.eye(len(near)))
        weights = inverse @ residuals
        fits.append((np.sum((weights / inverse.diagonal()) ** 2), length, weights))
    return min(fits, key=lambda fit: fit[0])[1:]


def objective(settings: Floats, base: IndexProcess) -> tuple[float, Floats]:
    """Minus the log posterior of the logarithmic `settings`, and its gradient.

    The gradient is ½ Σ W ∘ ∂K, with W = K⁻¹ − α αᵀ and α = K⁻¹ y.
    """
    process = _with_settings(base, settings)
    precision, alpha, half_log_determinant = _solve(process)
    slopes = (precision - np.outer(alpha, alpha)) / 2
    in_band = slopes * (process.bands[:, None] == process.bands)
    linear, smooth, local, far, near = process.kernels(process.fractions, process.fractions)

    # By the variance of each of TERMS.
    terms = [
        np.vdot(slopes, linear),
        np.vdot(slopes, smooth),
        np.vdot(slopes, local),
        in_band.sum(),
        np.vdot(in_band, smooth),
    ]

    # By each band's variance of the publications' offsets, and of the points' own errors.
    shared = (slopes * (process.sources[:, None] == process.sources)).sum(axis=1)
    offsets = np.bincount(process.bands, shared * process.offset_variances, len(BANDS))
    noises = np.bincount(process.bands, slopes.diagonal() * process.noise_variances, len(BANDS))

    # By the lengths. For M = (1 + r) e⁻ʳ, ∂M / ∂ ln l = e⁻ʳ (Δz / l)².
    pull = (process.variances[1] * slopes + process.variances[4] * in_band) * smooth / (1 + far)
    scaled = process.fractions @ process.descriptors / process.lengths[:-1]
    lengths = 2 * (pull.sum(axis=1) @ scaled**2 - (scaled * (pull @ scaled)).sum(axis=0))
    local_length = process.variances[2] * np.vdot(slopes, local * near**2 / (1 + near))

    gradient = np.concatenate([process.variances * terms, offsets, noises, lengths, [local_length]])
    strayed = (settings - _START) / _PRIOR_DEVIATION
    misfit = alpha @ (process.log_indices - process.log_indices.mean())
    value = half_log_determinant + (misfit + strayed @ strayed) / 2
    return float(value), gradient + strayed / _PRIOR_DEVIATION


def _with_settings(base: IndexProcess, settings: Floats) -> IndexProcess:
    """The process for these logarithmic `settings`, which are in the order of `_START`.

    `base` holds each point's error variances as multiples of those of its band.
    """
    variances, offsets, noises, lengths = np.split(np.exp(settings), _SPLITS)
    return replace(
        base,
        variances=variances,
        lengths=lengths,
        offset_variances=base.offset_variances * offsets[base.bands],
        noise_variances=base.noise_variances * noises[base.bands],
        scatter_variances=offsets + noises,
    )


def _solve(process: IndexProcess) -> tuple[Floats, Floats, float]:
    """K⁻¹, α and ½ ln |K|."""
    factor = np.linalg.cholesky(process.measured_covariance())
    lower = lapack.dpotri(factor, lower=True)[0]
    precision = lower + np.tril(lower, -1).T
    alpha = precision @ (process.log_indices - process.log_indices.mean())
    return precision, alpha, np.log(factor.diagonal()).sum()


def _reweighted(base: IndexProcess, settings: Floats) -> IndexProcess:
    """Each error's variance becomes (ν + E[e²] / σ²) / (ν + 1) times its band's σ²."""
    process = _with_settings(base, settings)
    precision, alpha, _ = _solve(process)
    sources = process.sources

    def multiples(old: Floats, variances: Floats, pulls: Floats, precisions: Floats) -> Floats:
        expected = old * (1 + variances * (pulls**2 - precisions))
        return (_DEGREES_OF_FREEDOM + expected) / (_DEGREES_OF_FREEDOM + 1)

    within = (precision * (sources[:, None] == sources)).sum(axis=1)
    # An offset is shared by all points of its source, so it feels the sum over them.
    source_pulls = np.bincount(sources, alpha)[sources]
    source_precisions = np.bincount(sources, within)[sources]
    return replace(
        base,
        offset_variances=multiples(
            base.offset_variances, process.offset_variances, source_pulls, source_precisions
        ),
        noise_variances=multiples(
            base.noise_variances, process.noise_variances, alpha, precision.diagonal()
        ),
    )


def _calibrated(process: IndexProcess) -> IndexProcess:
    """Leave out each publication in turn, and scale the deviations to its misses.

    Predicted from the other publications alone, its points g would miss by C α_g. Those misses
    have the covariance C = ((K⁻¹)_gg)⁻¹, so nothing has to be fitted again.
    """
    precision, misses = _solve(process)[0], np.empty(len(process.bands))
    errors = process.offset_variances + process.noise_variances
    for publication in np.unique(process.publications):
        rows = np.flatnonzero(process.publications == publication)
        covariance = np.linalg.inv(precision[np.ix_(rows, rows)])
        scatter = process.scatter_variances[process.bands[rows]]
        deviations = np.sqrt(covariance.diagonal() - errors[rows] + scatter)
        misses[rows] = np.abs(covariance @ process.weights[rows]) / deviations
    widths = [np.quantile(misses[process.bands == band], 0.95) for band in range(len(BANDS))]
    return replace(process, std_scales=np.array(widths) / 1.96)
