"""A Gaussian process with replicas, and with uncertainties that are checked on held-out groups."""

from collections.abc import Sequence
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_consistent_length, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from mdgen.constants import Floats, Integers
from mdgen.learn.gaussian_process.covariance_function import CovarianceFunction, CovarianceTerm
from mdgen.learn.gaussian_process.likelihood import Likelihood, Observations, solved
from mdgen.learn.gaussian_process.posterior import FittedProcess, Posterior

_INFLATIONS = np.logspace(0, 2, 101)
_BLOCK = 512


class GaussianProcessRegressor(RegressorMixin, BaseEstimator):
    """Gaussian process regression: y is linear in X, with a level and slopes that vary smoothly.

    Columns are scaled to span 0 to 1, and y to unit variance. The kernel's parameters and the
    noise maximise the marginal likelihood times a broad log-normal prior, which keeps a fit to
    three rows sensible. Equal rows of X are replicas, whose scatter enters the likelihood. The
    noise may grow or shrink with y.

    Each group is then predicted from all the others, with those parameters. If its errors are
    larger than the process expects, the predicted variance is inflated to match.

    Parameters
    ----------
    terms
        The columns of each term of the kernel, each a `CovarianceTerm`. By default there is a
        linear term, and a squared exponential with one length for each column.
    same_units
        Scale all columns by the widest one's span, so that one that hardly varies counts little.
    max_basis
        If there are more distinct rows than this, only this many well-spread ones are used to
        choose the parameters, and as the basis of the solution. All rows are still fitted, at a
        cost that grows linearly.
    expected_scatter
        The standard deviation of one observation, in the units of y, if it is known to about 20%.
        A few dozen rows without replicas cannot tell noise from signal; more data overrule it.

    Attributes
    ----------
    posterior_
        The `Posterior`, which predicts with NumPy alone.
    held_out_errors_, held_out_stds_
        For each row of the basis: its mean y minus its prediction without its group, and the
        standard deviation of that.
    """

    def __init__(
        self,
        terms: Sequence[CovarianceTerm] | None = None,
        *,
        same_units: bool = False,
        max_basis: int = 800,
        expected_scatter: float | None = None,
    ) -> None:
        self.terms = terms
        self.same_units = same_units
        self.max_basis = max_basis
        self.expected_scatter = expected_scatter

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to X, shape (samples, features), and y, shape (samples,).

        `groups` says which rows are held out together; by default, only equal rows.
        """
        check_scalar(self.max_basis, "max_basis", (int, np.integer), min_val=1)
        if self.expected_scatter is not None:
            check_scalar(
                self.expected_scatter,
                "expected_scatter",
                Real,
                min_val=0,
                include_boundaries="neither",
            )
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        check_consistent_length(target, groups)
        target = target.astype(np.float64)

        # Replicas are merged: each distinct row keeps the mean and the scatter of its values.
        first, place = _distinct_rows(features)
        inputs = features[first]
        counts = np.bincount(place)
        centre = target.mean()
        scale = _unless_flat(target.std(), target[0])
        standardised = (target - centre) / scale
        means = np.bincount(place, standardised) / counts
        scatter = np.bincount(place, (standardised - means[place]) ** 2).astype(float)

        origin = inputs.min(axis=0)
        span = np.ptp(inputs, axis=0)
        span = _unless_flat(span.max() if self.same_units else span, origin)
        scaled = (inputs - origin) / span
        basis = _spread_rows(scaled, self.max_basis)
        data = Observations(scaled[basis], means[basis], counts[basis], scatter[basis])

        columns = range(features.shape[1])
        terms = self.terms or [
            CovarianceTerm(linear=[columns]),
            CovarianceTerm(smooth=[[j] for j in columns]),
        ]
        expected_noise = None
        if self.expected_scatter is not None:
            expected_noise = float(self.expected_scatter / scale) ** 2
        # More threads would change the last bits.
        with threadpool_limits(1):
            kernel, noise, trend = Likelihood(terms, data, expected_noise).maximise()
            noises = noise * np.exp(trend * data.means) / data.counts
            held_together = basis if groups is None else np.asarray(groups)[first[basis]]
            errors, variances = _held_out(kernel, data, noises, held_together)
        inflation = _inflation(errors, variances, noises)

        process = FittedProcess(
            kernel=kernel,
            origin=origin,
            span=span,
            centre=float(centre),
            scale=float(scale),
            noise=noise,
            noise_trend=trend,
            targets=means,
            counts=counts,
            basis=basis,
            inflation=inflation,
        )
        self.posterior_ = Posterior(process, inputs)
        self.held_out_errors_ = scale * errors
        self.held_out_stds_ = scale * np.sqrt(inflation * variances + noises)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Predictions, and with `return_std` the standard deviation of one new observation."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        blocks = [features[rows] for rows in gen_batches(len(features), _BLOCK)]
        if not return_std:
            return np.concatenate([self.posterior_.mean(block) for block in blocks])
        mean, variance, noise = np.hstack([self.posterior_.moments(block) for block in blocks])
        return mean, np.sqrt(variance + noise)


def _distinct_rows(features: Floats) -> tuple[Integers, Integers]:
    """Where each distinct row first occurs, in that order, and each row's place in that list."""
    _, first, inverse = np.unique(features, axis=0, return_index=True, return_inverse=True)
    return np.unique(first[inverse.ravel()], return_inverse=True)


def _unless_flat(spread: Floats, value: Floats) -> Floats:
    """`spread` as a scale to divide by, unless it is only the rounding error of a constant `value`.

    Dividing by a rounding error would blow it up into a signal, so the value's size is used then.
    """
    return np.where(spread > 1e-10 * np.abs(value), spread, np.maximum(np.abs(value), 1))


def _spread_rows(rows: Floats, most: int) -> Integers:
    """The numbers of at most `most` rows that cover all kinds of row, however rare.

    Each row that is chosen is the one farthest from all that were chosen before it.
    """
    if len(rows) <= most:
        return np.arange(len(rows))
    chosen = [0]
    squares = (rows * rows).sum(axis=1)
    distances = np.full(len(rows), np.inf)
    while len(chosen) < most:
        last = chosen[-1]
        distances = np.minimum(distances, squares + squares[last] - 2 * (rows @ rows[last]))
        distances[last] = -np.inf
        chosen.append(int(distances.argmax()))
    return np.sort(chosen)


def _held_out(
    kernel: CovarianceFunction, data: Observations, noises: Floats, groups: np.ndarray
) -> tuple[Floats, Floats]:
    """Each row's error without its group, and the variance of that error less the row's noise.

    With C the covariance of all rows, the errors of a group g have the covariance ((C⁻¹)_gg)⁻¹,
    and are that times (C⁻¹y)_g, so nothing is fitted again.
    """
    inverse, weights, _ = solved(kernel(data.inputs, data.inputs) + np.diag(noises), data.means)
    errors, variances = np.empty((2, len(noises)))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(inverse[np.ix_(rows, rows)])
        errors[rows] = covariance @ weights[rows]
        variances[rows] = covariance.diagonal()
    return errors, (variances - noises).clip(0)


def _inflation(errors: Floats, variances: Floats, noises: Floats) -> float:
    """The most probable factor on `variances`, under a log-normal prior.

    It is never below 1, because the parameters have seen the held-out rows.
    """
    totals = _INFLATIONS[:, None] * variances + noises
    misfits = (np.log(totals) + errors**2 / totals).sum(axis=1)  # -2 ln(likelihood)
    losses = misfits + np.log(_INFLATIONS) ** 2
    return float(_INFLATIONS[losses.argmin()])
