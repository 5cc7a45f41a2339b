"""The refractive index paper's method as one estimator: select, tune, and stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.feature_selection import RFECV, mutual_info_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold
from sklearn.utils.validation import check_is_fitted, validate_data

from mdgen.constants import Floats, Integers
from mdgen.learn.tree_ensembles import SPACES, untuned
from mdgen.learn.tuning import tune

INFORMATIVE_FEATURES = 30
_FEWEST_FEATURES, _ELIMINATED_AT_ONCE = 18, 6
_WITHOUT_IMPORTANCES = "histogram boosting"


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted ensemble, the columns that it uses, and its held-out predictions in training."""

    estimator: Any
    columns: Integers
    held_out: Floats

    def predict(self, features: Floats) -> Floats:
        """Predict from all the features, of which it picks its own columns."""
        return self.estimator.predict(features[:, self.columns])


class TreeStackRegressor(RegressorMixin, BaseEstimator):
    """A linear stack of tuned tree ensembles. Every choice is made on the rows given to `fit`.

    The 30 features of most mutual information with y are kept. Recursive elimination chooses
    among them for each ensemble, and Optuna its settings. A linear regression with no negative
    weight then combines the ensembles' held-out predictions.

    Parameters
    ----------
    ensembles
        Names from `mdgen.learn.tree_ensembles.SPACES`; by default all eight.
    trials
        How many settings Optuna tries for each ensemble.
    folds
        The number of folds. Elimination, tuning and stacking all use the same ones.

    Attributes
    ----------
    members_
        Each ensemble's `Member`, by name.
    folds_
        Pairs of training and held-out row numbers.
    stack_
        The linear regression.
    """

    def __init__(
        self,
        ensembles: Sequence[str] = tuple(SPACES),
        trials: int = 8,
        folds: int = 4,
        random_state: int = 0,
    ) -> None:
        self.ensembles = ensembles
        self.trials = trials
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to X, shape (samples, features). Rows of one of `groups` stay in one fold."""
        features, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2 * self.folds
        )
        target, seed = target.astype(np.float64), self.random_state
        shuffled = KFold(self.folds, shuffle=True, random_state=seed)
        splitter = shuffled if groups is None else GroupKFold(self.folds)
        self.folds_ = list(splitter.split(features, groups=groups))
        information = mutual_info_regression(features, target, random_state=seed)
        informative = np.argsort(-information, kind="stable")[:INFORMATIVE_FEATURES]
        self.members_ = {
            name: self._member(name, features, target, informative) for name in self.ensembles
        }
        held_out = np.column_stack([each.held_out for each in self.members_.values()])
        self.stack_ = LinearRegression(positive=True).fit(held_out, target)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The stack's predictions."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        columns = [each.predict(features) for each in self.members_.values()]
        return self.stack_.predict(np.column_stack(columns))

    def _member(self, name: str, features: Floats, target: Floats, columns: Integers) -> Member:
        estimator = untuned(name, self.random_state)
        if name != _WITHOUT_IMPORTANCES and len(columns) > _FEWEST_FEATURES:
            elimination = RFECV(
                estimator,
                step=_ELIMINATED_AT_ONCE,
                min_features_to_select=_FEWEST_FEATURES,
                cv=self.folds_,
                scoring="neg_mean_squared_error",
            )
            columns = columns[elimination.fit(features[:, columns], target).support_]
        chosen = features[:, columns]
        tuned = tune(
            estimator, SPACES[name], chosen, target,
            folds=self.folds_, trials=self.trials, seed=self.random_state,
        )  # fmt: skip
        fitted = clone(estimator).set_params(**tuned.settings).fit(chosen, target)
        return Member(fitted, columns, tuned.held_out)
