"""The boosting machines that the paper sets against GBM-LASSO."""

from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import GroupKFold

from mdgen.constants import Floats
from mdgen.extras import import_extra
from mdgen.learn.boosting import GBMLassoRegressor, de_jong_iterations

_TREES = {"learning_rate": 0.05, "max_depth": 4, "colsample_bytree": 0.2, "max_bin": 64}
_MOST_TREES, _FOLDS = 500, 10


class GBMElasticNetRegressor(GBMLassoRegressor):
    """`GBMLassoRegressor` whose weak learners are elastic nets, with equal L1 and L2 weights."""

    _ridge_share: ClassVar[float] = 1.0


def fit_boosted_trees(X: Floats, y: Floats, groups: np.ndarray) -> Any:
    """XGBoost, with the number of trees chosen as GBM-LASSO's iterations are."""
    xgboost = import_extra("xgboost", "studies")

    def trees(count: int) -> Any:
        return xgboost.XGBRegressor(n_estimators=count, n_jobs=1, random_state=0, **_TREES)

    errors = []
    for train, test in GroupKFold(_FOLDS, shuffle=True, random_state=0).split(X, y, groups):
        fit = trees(_MOST_TREES)
        fit.fit(X[train], y[train], eval_set=[(X[test], y[test])], verbose=False)
        errors.append(fit.evals_result()["validation_0"]["rmse"])
    return trees(1 + de_jong_iterations(np.square(errors).T)).fit(X, y)
