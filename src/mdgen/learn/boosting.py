"""GBM-LASSO: gradient boosting with LASSO regressions as its weak learners."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import GroupKFold
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from mdgen.constants import Floats
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.learn.lasso import solve_lasso
from mdgen.schema import validated

_DEFAULTS = ModelSettings()
#: Cross-validation ends once the weak learners' penalty has fallen this far past its best value.
_PATIENCE = 0.1
#: Boosting stands still once correlations, as a share of the first, are down to rounding noise.
_EXHAUSTED = 1e-7


class GBMLassoRegressor(RegressorMixin, BaseEstimator):
    """Boosted LASSO, after Hu et al., npj Comput. Mater. 6, 25 (2020).

    From the mean of y, each iteration fits the residual r with a LASSO on standardised columns,
    b = argmin ‖r - Xb‖²/2n + λ‖b‖₁, and adds ``learning_rate`` × b to the model. The paper gives no
    λ. Here λ = ``penalty`` × max|Xᵀr|/n, a fixed share of the smallest λ that gives b = 0. So λ
    falls with the residual, and the number of iterations is what regularises the model.

    That number is chosen by cross-validation with de Jong's criterion (`de_jong_iterations`).
    Each fold is standardised on its own training rows. The model is then fitted to all rows.

    Parameters
    ----------
    learning_rate, penalty, max_iterations, folds
        As in `ModelSettings`. With fewer groups than folds, each group is a fold.
    random_state
        Seed of the split into folds.

    Attributes
    ----------
    coef_, intercept_
        The sum of the weak learners, in the units of X and y.
    n_iterations_
        Zero if no iteration clearly beats the mean, or if there is only one group.
    cv_errors_
        Mean squared test error, shape (iterations tried + 1, folds); empty for one group.
    """

    _ridge_share: ClassVar[float] = 0.0

    def __init__(
        self,
        learning_rate: float = _DEFAULTS.learning_rate,
        penalty: float = _DEFAULTS.penalty,
        max_iterations: int = _DEFAULTS.max_iterations,
        folds: int = _DEFAULTS.folds,
        random_state: int | None = _DEFAULTS.seed,
    ) -> None:
        self.learning_rate = learning_rate
        self.penalty = penalty
        self.max_iterations = max_iterations
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to X, shape (samples, features), and y, shape (samples,).

        Rows of one group are never split between folds. By default equal rows of X, such as
        replicas of one composition, form a group.
        """
        settings = {k: v for k, v in self.get_params().items() if k != "random_state"}
        validated(ModelSettings, settings, type(self).__name__)
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        target = target.astype(np.float64)
        if groups is None:
            # Single precision hides the last bits, which depend on a row's place in a product.
            groups = np.unique(features.astype(np.float32), axis=0, return_inverse=True)[1]
        check_consistent_length(target, groups)
        # More threads are slower at this size, and would change the last bits.
        with threadpool_limits(1):
            self.cv_errors_ = self._cross_validate(features, target, np.asarray(groups))
            self.n_iterations_ = de_jong_iterations(self.cv_errors_) if self.cv_errors_.size else 0
            stages = self._boost(features, target)
            self.coef_, self.intercept_ = next(islice(stages, self.n_iterations_, None))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predictions, shape (samples,)."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_

    def _boost(self, X: Floats, y: Floats) -> Iterator[tuple[Floats, float]]:
        return boost(X, y, self.learning_rate, self.penalty, self._ridge_share)

    def _cross_validate(self, X: Floats, y: Floats, groups: np.ndarray) -> Floats:
        """The test errors, shape (iterations + 1, folds). All folds advance together."""
        count = min(self.folds, len(np.unique(groups)))
        if count < 2:
            return np.empty((0, 0))
        splitter = GroupKFold(count, shuffle=True, random_state=self.random_state)
        curves = [
            self._test_errors(X, y, train, test) for train, test in splitter.split(X, y, groups)
        ]
        # Each iteration lowers the penalty by this share of itself.
        decay = self.learning_rate * (1 - self.penalty)
        patience = np.log(_PATIENCE) / np.log1p(-decay)
        by_iteration = islice(zip(*curves, strict=True), self.max_iterations + 1)
        errors, best = [], 0
        for iteration, row in enumerate(by_iteration):
            errors.append(row)
            if sum(row) < sum(errors[best]):
                best = iteration
            if iteration - best > patience:
                break
        return np.array(errors)

    def _test_errors(
        self, X: Floats, y: Floats, train: np.ndarray, test: np.ndarray
    ) -> Iterator[float]:
        held_out, truth = X[test], y[test]
        for coefficients, intercept in self._boost(X[train], y[train]):
            misses = held_out @ coefficients + intercept - truth
            yield float(misses @ misses) / len(misses)


def boost(
    X: Floats, y: Floats, learning_rate: float, penalty: float, ridge_share: float
) -> Iterator[tuple[Floats, float]]:
    """The coefficients and intercept, in the units of X and y, after 0, 1, 2, ... iterations.

    Each weak learner also has the penalty ½ `ridge_share` λ ‖b‖² / sd(y).
    """
    centre, spread, mean = X.mean(axis=0), X.std(axis=0), y.mean()
    # A column that is constant but for rounding must not be blown up into a feature.
    spread[spread <= 1e-10 * np.abs(centre)] = np.inf
    X = (X - centre) / spread
    # These two are all that a LASSO needs of the data. The residual itself is never computed.
    gram = X.T @ X / len(y)
    correlations = X.T @ (y - mean) / len(y)
    del X  # to save memory, since every fold's generator is alive at once
    floor = max(_EXHAUSTED * np.abs(correlations).max(), 1e-14 * abs(mean))
    ridge_per_penalty = ridge_share / (y.std() or 1)
    total, weak = np.zeros_like(centre), np.zeros_like(centre)
    while True:
        coefficients = total / spread
        yield coefficients, float(mean - centre @ coefficients)
        largest = np.abs(correlations).max()
        if largest > floor:
            weight = penalty * largest
            weak = solve_lasso(gram, correlations, weight, weak, ridge_per_penalty * weight)
            used = np.flatnonzero(weak)
            total += learning_rate * weak
            correlations -= learning_rate * weak[used] @ gram[used]


def de_jong_iterations(errors: Floats) -> int:
    """The fewest iterations whose mean test error is within one standard error of the lowest.

    This is the conservative criterion of de Jong et al., Sci. Rep. 6, 34256 (2016).

    Parameters
    ----------
    errors
        Test errors, shape (iterations + 1, folds). Row 0 is the model before any iteration.
    """
    means = errors.mean(axis=1)
    best = means.argmin()
    standard_error = errors[best].std(ddof=1) / np.sqrt(errors.shape[1])
    return int(np.argmax(means <= means[best] + standard_error))
