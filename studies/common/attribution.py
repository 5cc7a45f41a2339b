"""What each feature adds to a tree model's predictions, by SHAP."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mdgen.constants import Floats
from mdgen.extras import import_extra


@dataclass(frozen=True, eq=False)
class Attribution:
    """Features and their SHAP values, both of shape (rows, features).

    A row's `contributions` and `baseline` add up to its prediction, and have its unit.
    """

    names: tuple[str, ...]
    features: Floats
    contributions: Floats
    baseline: float

    @property
    def importances(self) -> dict[str, float]:
        """Each feature's mean absolute contribution, largest first."""
        means = np.abs(self.contributions).mean(axis=0)
        return {self.names[i]: float(means[i]) for i in np.argsort(-means, kind="stable")}


def attribute(trees: Any, features: ArrayLike, names: Sequence[str]) -> Attribution:
    """Exact SHAP values of a fitted tree regressor: scikit-learn, XGBoost, LightGBM or CatBoost."""
    explainer = import_extra("shap", "studies").TreeExplainer(trees)
    contributions = explainer.shap_values(features)
    baseline = np.asarray(explainer.expected_value).item()
    return Attribution(tuple(names), np.asarray(features, dtype=float), contributions, baseline)
