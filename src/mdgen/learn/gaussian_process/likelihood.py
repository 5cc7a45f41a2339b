"""Chooses a kernel's parameters and the noise by their posterior probability."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs
from scipy.optimize import minimize

from mdgen.constants import Floats, Integers
from mdgen.learn.gaussian_process.covariance_function import (
    LOG_WIDTH,
    CovarianceFunction,
    CovarianceParameters,
    CovarianceTerm,
)

_NOISE_VARIANCE = 0.01  # the prior median, for y of unit variance
# Prior standard deviations, here called widths.
_TREND_WIDTH = 0.5  # of the noise's trend
_EXPECTED_NOISE_WIDTH = 0.4  # replaces LOG_WIDTH where the scatter is known, to about 20%
_BOUND = 3.5  # prior widths; within it the covariance matrix stays positive definite
_TOLERANCE = 0.02  # a step that gains less log probability than this ends the search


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
    normal one.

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
        self._noise_width = _EXPECTED_NOISE_WIDTH if expected_noise else LOG_WIDTH
        self._covariance = CovarianceParameters(terms, features=data.inputs.shape[1])
        self.size = self._covariance.size + 2  # the noise and its trend

    def unpack(self, parameters: Floats) -> tuple[CovarianceFunction, float, float]:
        """The kernel, the noise and the noise's trend."""
        noise = self._noise_median * np.exp(self._noise_width * parameters[-2])
        kernel = self._covariance.function(parameters)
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

        # The loss changes by ½ Σ pull × (the change of the covariance).
        pull = inverse - np.outer(weights, weights)
        gradient = np.zeros(self.size)
        gradient[:-2] = self._covariance.gradient(kernel, z, linear, smooth, pull)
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
        reach = _BOUND * LOG_WIDTH / self._noise_width  # enough data overrule any expectation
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
