"""The refractive index paper's eight tree ensembles, and the settings that are searched."""

from typing import Any

from sklearn import ensemble
from sklearn.tree import DecisionTreeRegressor

from mdgen.extras import import_extra
from mdgen.learn.tuning import SettingRange

_RATE = SettingRange(0.05, 0.4, log=True)  # the learning rate
_SHARE = SettingRange(0.15, 0.7)  # the share of the features that a tree or a split may use
_LEAF = SettingRange(2, 20, log=True)  # the fewest rows in a leaf
SPACES: dict[str, dict[str, SettingRange]] = {
    "random forest": {"max_features": _SHARE, "min_samples_leaf": SettingRange(1, 3)},
    "gradient boosting": {
        "learning_rate": _RATE,
        "max_depth": SettingRange(3, 6),
        "max_features": _SHARE,
    },
    "AdaBoost": {
        "learning_rate": SettingRange(0.2, 2.0),
        "estimator__max_depth": SettingRange(4, 12),
    },
    "extra trees": {
        "max_features": SettingRange(0.2, 1.0),
        "min_samples_split": SettingRange(2, 5),
    },
    "histogram boosting": {
        "learning_rate": _RATE,
        "min_samples_leaf": _LEAF,
        "max_features": _SHARE,
    },
    "LightGBM": {"learning_rate": _RATE, "min_child_samples": _LEAF, "colsample_bytree": _SHARE},
    "CatBoost": {
        "learning_rate": _RATE,
        "depth": SettingRange(4, 6),
        "l2_leaf_reg": SettingRange(0.1, 10.0, log=True),
    },
    "XGBoost": {
        "learning_rate": _RATE,
        "max_depth": SettingRange(3, 6),
        "colsample_bytree": _SHARE,
    },
}


def untuned(name: str, seed: int) -> Any:
    """One of `SPACES`, on one thread. It has few trees, because a study fits it 700 times."""
    match name:
        case "random forest":
            model = ensemble.RandomForestRegressor(40, max_features=0.3)
        case "gradient boosting":
            model = ensemble.GradientBoostingRegressor(
                n_estimators=80, learning_rate=0.15, max_depth=4, max_features=0.3
            )
        case "AdaBoost":
            tree = DecisionTreeRegressor(max_depth=8, max_features=0.3)
            model = ensemble.AdaBoostRegressor(tree, n_estimators=30)
        case "extra trees":
            model = ensemble.ExtraTreesRegressor(50, max_features=0.5)
        case "histogram boosting":
            model = ensemble.HistGradientBoostingRegressor(
                max_iter=50, learning_rate=0.15, max_leaf_nodes=12, min_samples_leaf=5, max_bins=64
            )
        case "LightGBM":
            model = import_extra("lightgbm", "chalcogenides").LGBMRegressor(
                n_estimators=150, num_leaves=15, min_child_samples=5, max_bin=63, n_jobs=1,
                importance_type="gain", verbose=-1,
            )  # fmt: skip
        case "CatBoost":
            model = import_extra("catboost", "chalcogenides").CatBoostRegressor(
                iterations=200, learning_rate=0.15, depth=5, border_count=48, thread_count=1,
                verbose=False, allow_writing_files=False,
            )  # fmt: skip
        case "XGBoost":
            model = import_extra("xgboost", "chalcogenides").XGBRegressor(
                n_estimators=100, learning_rate=0.15, max_depth=4, max_bin=64, n_jobs=1
            )
        case _:
            raise ValueError(f"the ensembles are {', '.join(SPACES)}, not '{name}'")
    return model.set_params(random_state=seed)
