"""The stack of tree ensembles."""

import numpy as np
import pytest
from sklearn.utils import estimator_checks

from mdgen.learn.tree_ensembles import SPACES, untuned
from mdgen.learn.tree_stack import TreeStackRegressor

pytestmark = pytest.mark.slow


def test_the_stack_passes_scikit_learns_checks():
    estimator_checks.check_estimator(
        TreeStackRegressor(("LightGBM",), trials=0, folds=2), on_skip=None
    )


@pytest.mark.parametrize("name", SPACES)
def test_each_ensemble_takes_its_space_and_learns(name):
    X = np.random.default_rng(0).uniform(size=(150, 2))
    highest = {setting: bounds.high for setting, bounds in SPACES[name].items()}
    model = untuned(name, 0).set_params(**highest).fit(X[:120], X[:120, 0])
    assert np.abs(model.predict(X[120:]) - X[120:, 0]).mean() < 0.1
