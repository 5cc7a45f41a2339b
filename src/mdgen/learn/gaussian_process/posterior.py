"""The predictions of a fitted Gaussian process. NumPy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.learn.gaussian_process.covariance_function import CovarianceFunction

_JITTER = 1e-10  # of the mean prior variance, so that the basis' covariance can be factorised
#: A direction in which the data have less than this signal-to-noise ratio keeps its prior variance.
_UNINFORMED = 1e-2
_ROWS = 1000  # training rows that are taken in at a time, which bounds the memory


@dataclass(frozen=True, eq=False)
class FittedProcess:
    """Everything that a fit learned. Its inputs are not here: the caller keeps or remakes them.

    Attributes
    ----------
    origin, span, centre, scale
        The kernel sees (X - origin) / span and describes (y - centre) / scale.
    noise, noise_trend
        One observation at the standardised value y has the variance noise × exp(noise_trend × y).
    targets, counts
        The standardised mean and the number of the observations at each distinct input.
    basis
        The inputs on which the solution is expanded. With all of them it is exact.
    inflation
        Widens the variance of the underlying function to what held-out data showed.
    """

    kernel: CovarianceFunction
    origin: Floats
    span: Floats
    centre: float
    scale: float
    noise: float
    noise_trend: float
    targets: Floats
    counts: Integers
    basis: Integers
    inflation: float

    def noise_at(self, standardised: Floats) -> Floats:
        """The variance of one observation. Its trend is not extrapolated."""
        within = np.clip(standardised, self.targets.min(), self.targets.max())
        return self.noise * np.exp(self.noise_trend * within)


@dataclass(frozen=True, eq=False)
class Posterior:
    """A process conditioned on its data, at `inputs` of shape (distinct inputs, features).

    It is the projected process of Rasmussen and Williams, Gaussian Processes for Machine Learning
    (2006), section 8.3.4, so its cost grows linearly with the inputs beyond the basis.
    """

    process: FittedProcess
    inputs: Floats

    def scaled(self, X: Floats) -> Floats:
        """Rows as the kernel sees them."""
        return (X - self.process.origin) / self.process.span

    @cached_property
    def _basis(self) -> Floats:
        return self.scaled(self.inputs[self.process.basis])

    @cached_property
    def _noises(self) -> Floats:
        """N, the variance of each input's mean observation."""
        return self.process.noise_at(self.process.targets) / self.process.counts

    @cached_property
    def _normal_equations(self) -> tuple[Floats, Floats, Floats]:
        """The process as a linear regression: the matrices W and ΦᵀN⁻¹Φ, and the vector ΦᵀN⁻¹y.

        W is the inverse Cholesky factor of k(basis, basis). The process is then a regression on the
        columns of Φ = k(inputs, basis) Wᵀ, with independent coefficients of prior variance 1.
        """
        process = self.process
        gram = process.kernel(self._basis, self._basis)
        gram += _JITTER * gram.diagonal().mean() * np.eye(len(gram))
        whitening = _lower_inverse(np.linalg.cholesky(gram))
        spread = np.sqrt(self._noises)
        precision, evidence = np.zeros_like(gram), np.zeros(len(gram))
        for start in range(0, len(self.inputs), _ROWS):
            rows = slice(start, start + _ROWS)
            design = process.kernel(self.scaled(self.inputs[rows]), self._basis) @ whitening.T
            design /= spread[rows, None]
            precision += design.T @ design
            evidence += (process.targets[rows] / spread[rows]) @ design
        return whitening, precision, evidence

    @cached_property
    def _weights(self) -> Floats:
        """The prediction at x is k(x, basis) times these."""
        if len(self._basis) == len(self.inputs):  # the same weights, for a fifth of the work
            covariance = self.process.kernel(self._basis, self._basis) + np.diag(self._noises)
            return np.linalg.solve(covariance, self.process.targets)
        whitening, precision, evidence = self._normal_equations
        return np.linalg.solve(precision + np.eye(len(precision)), evidence) @ whitening

    @cached_property
    def _explaining(self) -> Floats:
        """The matrix R for which the data lower the prior variance at x by |k(x, basis) R|²."""
        whitening, precision, _ = self._normal_equations
        ratios, directions = np.linalg.eigh(precision)
        informed = ratios > _UNINFORMED
        shares = ratios[informed] / (1 + ratios[informed])
        return whitening.T @ (directions[:, informed] * np.sqrt(shares))

    def mean(self, X: Floats) -> Floats:
        """The prediction, in the units of y."""
        mean = self.process.kernel.weighted_sum(self.scaled(X), self._basis, self._weights)
        return self.process.centre + self.process.scale * mean

    def moments(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """The prediction, the variance of its error, and the variance of one new observation."""
        process, rows = self.process, self.scaled(X)
        covariance = process.kernel(rows, self._basis)
        mean = covariance @ self._weights
        explained = covariance @ self._explaining
        left = process.kernel.diagonal(rows) - np.einsum("ij,ij->i", explained, explained)
        return (
            process.centre + process.scale * mean,
            process.scale**2 * process.inflation * left.clip(0),
            process.scale**2 * process.noise_at(mean),
        )

    def covariance(self, X: Floats) -> Floats:
        """The covariance of the errors of the predictions, shape (len(X), len(X))."""
        process, rows = self.process, self.scaled(X)
        explained = process.kernel(rows, self._basis) @ self._explaining
        left = process.kernel(rows, rows) - explained @ explained.T
        return process.scale**2 * process.inflation * left


def _lower_inverse(lower: Floats) -> Floats:
    """The inverse of a lower triangular matrix, from the inverses of its two diagonal blocks.

    NumPy's own inverse makes no use of the zeros, and takes five times as long.
    """
    half = len(lower) // 2
    if half < 32:
        return np.linalg.inv(lower)
    first = _lower_inverse(lower[:half, :half])
    second = _lower_inverse(lower[half:, half:])
    corner = -second @ lower[half:, :half] @ first
    return np.block([[first, np.zeros(corner.T.shape)], [corner, second]])
