"""SHAP values and their figures."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from studies.common.attribution import attribute
from studies.common.shap_figure import dependence_figure, shap_figure

X = np.random.default_rng(0).uniform(-1, 1, (80, 3))
Y = 5 + X[:, 2] ** 2 + 0.1 * X[:, 0]


def test_shap_values_add_up_and_are_drawn_by_importance():
    trees = GradientBoostingRegressor(n_estimators=30, random_state=0).fit(X, Y)
    shares = attribute(trees, X, ["weak", "idle", "strong"])
    assert shares.baseline + shares.contributions.sum(axis=1) == pytest.approx(trees.predict(X))
    axes = shap_figure({"Trees": shares}, "GPa", most=2).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["strong", "weak"]
    assert np.array_equal(axes.collections[0].get_offsets()[:, 0], shares.contributions[:, 2])
    (dots,) = dependence_figure(shares, "GPa", most=1).axes[0].collections
    assert np.array_equal(dots.get_offsets(), np.c_[X[:, 2], shares.contributions[:, 2]])
