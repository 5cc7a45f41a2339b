"""Chooses a kernel's parameters and the noise by their posterior probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs
from scipy.optimize import minimize

from mdgen.learn.process_posterior import CovarianceFunction
from mdgen.units import Floats, Integers

# Prior medians, for y of unit variance and features that span 0 to 1.
_LINEAR_VARIANCE = 1.0
_SMOOTH_VARIANCE = 0.1
_NOISE_VARIANCE = 0.01
_TOTAL_SHARPNESS = 8.0
# Prior standard deviations, here called widths.
_LOG_WIDTH = 2.0  # of the logarithm of each parameter above
_TREND_WIDTH = 0.5  # of the noise's trend
_EXPECTED_NOISE_WIDTH = 0.4  # replaces _LOG_WIDTH where the scatter is known, to about 20%
_BOUND = 3.5  # prior widths; within it the covariance matrix stays positive definite
_TOLERANCE = 0.02  # a step that gains less log probability than this ends the search


class CovarianceTerm(NamedTuple):
    """Which columns one term of a `CovarianceFunction` uses. A group shares one parameter."""

    linear: Sequence[Sequence[int]] = ()
    smooth: Sequence[Sequence[int]] = ()


@dataclass(frozen=True, eq=False)
class Observations:
    """Distinct inputs, with the mean, number and summed squared deviations of their values."""

    inputs: Floats
    means: Floats
    counts: Integers
    scatter: Floats


class Likelihood:
    """The log probability of parameters given `data`, with its gradient.

    The vector of parameters holds those of the kernel, then the noise, and last the noise's trend.
    Each is given as its distance from its prior median, in prior widths, so the prior is a standard
    normal one. scikit-learn's Gaussian process would build an n × n derivative for each parameter.
    Here all of a term's derivatives come from two matrix products with its columns.

    `expected_noise` is the variance of one observation, where that is known beforehand.
    """

    def __init__(
        self,
        terms: Sequence[CovarianceTerm],
        data: Observations,
        expected_noise: float | None = None,
    ) -> None:
        self.data = data
        self._noise_median = expected_noise or _NOISE_VARIANCE
        self._noise_width = _EXPECTED_NOISE_WIDTH if expected_noise else _LOG_WIDTH
        features = data.inputs.shape[1]
        # Both tables have a row for each term: its level, then a slope for each feature, then a
        # sharpness for each feature. `_owners` says which parameter sets each cell, and a cell
        # that the term does not use keeps the median 0.
        self._medians = np.zeros((len(terms), 1 + 2 * features))
        self._owners = np.zeros(self._medians.shape, dtype=int)
        self.size = 0
        for row, term in enumerate(terms):
            variance = _SMOOTH_VARIANCE if len(term.smooth) else _LINEAR_VARIANCE
            sharpness = _TOTAL_SHARPNESS / max(1, sum(map(len, term.smooth)))
            for start, groups, median in (
                (0, [[0]], variance),
                (1, term.linear, variance),
                (1 + features, term.smooth, sharpness),
            ):
                for group in groups:
                    cells = row, start + np.asarray(group, dtype=int)
                    self._medians[cells] = median
                    self._owners[cells] = self.size
                    self.size += 1
        self.size += 2  # the noise and its trend

    def unpack(self, parameters: Floats) -> tuple[CovarianceFunction, float, float]:
        """The kernel, the noise and the noise's trend."""
        table = self._medians * np.exp(_LOG_WIDTH * parameters[self._owners])
        noise = self._noise_median * np.exp(self._noise_width * parameters[-2])
        slopes, sharpness = np.hsplit(table[:, 1:], 2)
        kernel = CovarianceFunction(levels=table[:, 0], slopes=slopes, sharpness=sharpness)
        return kernel, float(noise), float(_TREND_WIDTH * parameters[-1])

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        """Minus the log probability of `parameters`, up to a constant, and its gradient.

        With C the covariance of the means y, twice the loss is yᵀC⁻¹y + ln det C, plus a term for
        the scatter of the replicas about their means, plus the squared parameters for the prior.
        """
        data, z = self.data, self.data.inputs
        kernel, noise, trend = self.unpack(parameters)
        terms = range(len(kernel.levels))
        smooth = [kernel.smooth(term, z, z) for term in terms]
        linear = [kernel.linear(term, z, z) for term in terms]
        noises = noise * np.exp(trend * data.means)
        covariance = np.diag(noises / data.counts)
        for first, second in zip(linear, smooth, strict=True):
            covariance += first * second
        inverse, weights, log_determinant = solved(covariance, data.means)
        replicas = (data.counts - 1) * np.log(noises) + data.scatter / noises
        loss = (data.means @ weights + log_determinant + replicas.sum()) / 2

        # The loss changes by ½ Σ pull × (the change of the covariance). `by_cell` collects
        # twice its derivative by the logarithm of each cell of the table of kernel parameters.
        pull = inverse - np.outer(weights, weights)
        by_cell = []
        for term in terms:
            on_linear = pull * smooth[term]
            on_exponent = on_linear * linear[term]
            on_slopes = kernel.slopes[term] * _quadratic_forms(on_linear, z, kernel.slopes[term])
            on_sharpness = kernel.sharpness[term] * (
                _quadratic_forms(on_exponent, z, kernel.sharpness[term])
                - on_exponent.sum(axis=0) @ (z * z)
            )
            by_cell.append([kernel.levels[term] * on_linear.sum(), *on_slopes, *on_sharpness])
        # A parameter that sets several cells gets the sum of their derivatives.
        gradient = _LOG_WIDTH * np.bincount(self._owners.ravel(), np.ravel(by_cell), self.size)
        on_noises = pull.diagonal() * noises / data.counts + data.counts - 1 - data.scatter / noises
        gradient[-2] = self._noise_width * on_noises.sum()
        gradient[-1] = _TREND_WIDTH * on_noises @ data.means
        return float(loss + parameters @ parameters / 2), gradient / 2 + parameters

    def maximise(self) -> tuple[CovarianceFunction, float, float]:
        """The most probable kernel, noise and trend. The search starts at the prior medians."""
        start = np.zeros(self.size)
        # SciPy's tolerance is relative, so the loss is lifted to a known size.
        lift = 1e3 * (1 + abs(self.loss(start)[0]) + self.data.counts.sum())

        def lifted(parameters: Floats) -> tuple[float, Floats]:
            loss, gradient = self.loss(parameters)
            return loss + lift, gradient

        options = {"ftol": _TOLERANCE / lift, "maxiter": 100, "maxcor": 30}
        bounds = [(-_BOUND, _BOUND)] * self.size
        reach = _BOUND * _LOG_WIDTH / self._noise_width  # enough data overrule any expectation
        bounds[-2] = (-reach, reach)
        return self.unpack(minimize(lifted, start, jac=True, bounds=bounds, options=options).x)


def solved(covariance: Floats, values: Floats) -> tuple[Floats, Floats, float]:
    """C⁻¹, C⁻¹y and ln det C."""
    factor, failed = dpotrf(covariance.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
    weights, _ = dpotrs(factor, values, lower=True)
    lower, _ = dpotri(factor, lower=True)
    # LAPACK fills one triangle. Mirroring it counts the diagonal twice.
    inverse = np.ascontiguousarray(lower + lower.T)
    inverse.flat[:: len(inverse) + 1] /= 2
    return inverse, weights, 2 * float(np.log(factor.diagonal()).sum())


def _quadratic_forms(matrix: Floats, z: Floats, wanted: Floats) -> Floats:
    """zᵀMz for each column z where `wanted` is not zero."""
    forms = np.zeros(z.shape[1])
    used = z[:, wanted > 0]
    forms[wanted > 0] = (used * (matrix @ used)).sum(axis=0)
    return forms
