"""The five learners, with the settings that the search may try."""

from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from mdgen.extras import import_extra
from mdgen.learn.tuning import SettingRange
from studies.residual.samples import SEED


@dataclass(frozen=True)
class Learner:
    """An untuned estimator, its search space, and the trials that it gets by default."""

    estimator: BaseEstimator
    space: dict[str, SettingRange | list[Any]]
    trials: int


def learners() -> dict[str, Learner]:
    """By the paper's abbreviations. A learner that is quick gets more trials."""
    boosting: dict[str, SettingRange | list[Any]] = {
        "n_estimators": SettingRange(100, 500, log=True),
        "learning_rate": SettingRange(0.02, 0.2, log=True),
        "max_depth": SettingRange(3, 8),
        "subsample": SettingRange(0.5, 1.0),
    }
    xgboost = import_extra("xgboost", "studies")
    return {
        "GBM": Learner(
            GradientBoostingRegressor(random_state=SEED),
            boosting
            | {
                "min_samples_leaf": SettingRange(1, 20, log=True),
                "max_features": SettingRange(0.2, 0.6),
            },
            trials=21,
        ),
        "RF": Learner(
            RandomForestRegressor(random_state=SEED),
            {
                "max_features": SettingRange(0.15, 0.8),
                "min_samples_leaf": SettingRange(1, 8, log=True),
                "max_depth": SettingRange(8, 40, log=True),
            },
            trials=15,
        ),
        "XGB": Learner(
            xgboost.XGBRegressor(random_state=SEED, n_jobs=1),
            boosting
            | {
                "min_child_weight": SettingRange(1, 20, log=True),
                "colsample_bytree": SettingRange(0.3, 1.0),
                "reg_lambda": SettingRange(0.1, 30.0, log=True),
            },
            trials=40,
        ),
        "ANN": Learner(
            _standardised(
                MLPRegressor(
                    early_stopping=True, n_iter_no_change=20, max_iter=600, random_state=SEED
                )
            ),
            {
                "regressor__mlpregressor__hidden_layer_sizes": [
                    (64,),
                    (32, 32),
                    (64, 64),
                    (128, 64),
                ],
                "regressor__mlpregressor__alpha": SettingRange(1e-4, 1.0, log=True),
                "regressor__mlpregressor__learning_rate_init": SettingRange(1e-3, 2e-2, log=True),
            },
            trials=22,
        ),
        "SVR": Learner(
            _standardised(SVR()),
            {
                "regressor__svr__C": SettingRange(0.3, 30.0, log=True),
                "regressor__svr__gamma": SettingRange(0.01, 0.5, log=True),
                "regressor__svr__epsilon": SettingRange(0.02, 0.3, log=True),
            },
            trials=30,
        ),
    }


def _standardised(estimator: BaseEstimator) -> BaseEstimator:
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), estimator), transformer=StandardScaler()
    )
