"""The covariance function, or kernel: its form, its parameters' priors and its gradient.

It needs NumPy alone. A model says with `CovarianceTerm` which of its features each term uses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats

# Prior medians, for y of unit variance and features that span 0 to 1.
_LINEAR_VARIANCE = 1.0
_SMOOTH_VARIANCE = 0.1
_TOTAL_SHARPNESS = 8.0
#: The prior standard deviation, here called width, of the logarithm of each parameter.
LOG_WIDTH = 2.0


class CovarianceTerm(NamedTuple):
    """Which columns one term of a `CovarianceFunction` uses. A group shares one parameter."""

    linear: Sequence[Sequence[int]] = ()
    smooth: Sequence[Sequence[int]] = ()


@dataclass(frozen=True, eq=False)
class CovarianceFunction:
    """k(a, b) = Σ_t (v_t + Σ_j d_tj a_j b_j) exp(-½ Σ_j s_tj (a_j - b_j)²).

    Each term t is a linear function whose level and slopes drift smoothly. With s = 0 it is
    linear, and with d = 0 it is the squared exponential.

    Attributes
    ----------
    levels
        v, shape (terms,).
    slopes, sharpness
        d and s, shape (terms, features).
    """

    levels: Floats
    slopes: Floats
    sharpness: Floats

    def linear(self, term: int, a: Floats, b: Floats) -> Floats:
        """The first factor of a term, shape (len(a), len(b)), or a scalar if it has no slope."""
        if not self.slopes[term].any():
            return self.levels[term]
        left, right = self._linear_halves(term, a, b)
        return left @ right.T

    def _linear_halves(self, term: int, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """Two thin matrices, for which ``left @ right.T`` is the first factor of a term."""
        # A grid lacks most oxides, and their columns add nothing.
        used = np.flatnonzero(self.slopes[term] * a.any(axis=0))
        left = np.column_stack([a[:, used] * self.slopes[term, used], np.ones(len(a))])
        return left, np.column_stack([b[:, used], np.full(len(b), self.levels[term])])

    def smooth(self, term: int, a: Floats, b: Floats) -> Floats:
        """The second factor of a term, or the scalar 1 if the term has no sharpness.

        Since -½ |a - b|² = a·b - ½ |a|² - ½ |b|², two more columns on each side let one matrix
        product give the whole exponent.
        """
        used = np.flatnonzero(self.sharpness[term])
        if not len(used):
            return np.ones(())
        a, b = (x[:, used] * np.sqrt(self.sharpness[term, used]) for x in (a, b))
        left = np.column_stack([a, -0.5 * (a * a).sum(axis=1), np.ones(len(a))])
        right = np.column_stack([b, np.ones(len(b)), -0.5 * (b * b).sum(axis=1)])
        exponent = left @ right.T
        return np.exp(exponent, out=exponent)

    def __call__(self, a: Floats, b: Floats) -> Floats:
        total = np.zeros((len(a), len(b)))
        for term in range(len(self.levels)):
            total += self.linear(term, a, b) * self.smooth(term, a, b)
        return total

    def weighted_sum(self, a: Floats, b: Floats, weights: Floats) -> Floats:
        """k(a, b) @ weights. It sums over b first, so only the smooth factors are ever built."""
        total = np.zeros(len(a))
        for term in range(len(self.levels)):
            left, right = self._linear_halves(term, a, b)
            if self.sharpness[term].any():
                sums = self.smooth(term, a, b) @ (weights[:, None] * right)
                total += np.einsum("ij,ij->i", left, sums)
            else:
                total += left @ (weights @ right)
        return total

    def diagonal(self, a: Floats) -> Floats:
        """k(a, a) for each row."""
        return self.levels.sum() + (a * a) @ self.slopes.sum(axis=0)


class CovarianceParameters:
    """The `size` free parameters of a `CovarianceFunction` with these `terms`.

    Each is given as the distance of its logarithm from that of its prior median, in prior widths.
    """

    def __init__(self, terms: Sequence[CovarianceTerm], features: int) -> None:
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

    def function(self, parameters: Floats) -> CovarianceFunction:
        """The covariance function that the first `size` of `parameters` stand for."""
        table = self._medians * np.exp(LOG_WIDTH * parameters[self._owners])
        slopes, sharpness = np.hsplit(table[:, 1:], 2)
        return CovarianceFunction(levels=table[:, 0], slopes=slopes, sharpness=sharpness)

    def gradient(
        self,
        kernel: CovarianceFunction,
        z: Floats,
        linear: list[Floats],
        smooth: list[Floats],
        pull: Floats,
    ) -> Floats:
        """The derivative of Σ pull × k(z, z) by each parameter.

        `linear` and `smooth` are the two factors of each term at the inputs z. scikit-learn's
        Gaussian process would build an n × n derivative for each parameter. Here all of a term's
        derivatives come from two matrix products with its columns.
        """
        by_cell = []  # the derivative by the logarithm of each cell of the table
        for term in range(len(kernel.levels)):
            on_linear = pull * smooth[term]
            on_exponent = on_linear * linear[term]
            on_slopes = kernel.slopes[term] * _quadratic_forms(on_linear, z, kernel.slopes[term])
            on_sharpness = kernel.sharpness[term] * (
                _quadratic_forms(on_exponent, z, kernel.sharpness[term])
                - on_exponent.sum(axis=0) @ (z * z)
            )
            by_cell.append([kernel.levels[term] * on_linear.sum(), *on_slopes, *on_sharpness])
        # A parameter that sets several cells gets the sum of their derivatives.
        return LOG_WIDTH * np.bincount(self._owners.ravel(), np.ravel(by_cell), self.size)


def _quadratic_forms(matrix: Floats, z: Floats, wanted: Floats) -> Floats:
    """zᵀMz for each column z where `wanted` is not zero."""
    forms = np.zeros(z.shape[1])
    used = z[:, wanted > 0]
    forms[wanted > 0] = (used * (matrix @ used)).sum(axis=0)
    return forms
