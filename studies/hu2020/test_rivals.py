"""The models that the paper sets against GBM-LASSO."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from studies.hu2020.m5p import M5PRegressor, _best_splits
from studies.hu2020.rivals import GBMElasticNetRegressor


def test_a_weak_learner_is_scikit_learns_elastic_net():
    rng = np.random.default_rng(0)
    X = scale(rng.normal(size=(60, 6)) @ rng.normal(size=(6, 6)))
    y = scale(X[:, 0] - X[:, 3] + rng.normal(0, 0.1, 60))
    ours = GBMElasticNetRegressor(learning_rate=1, max_iterations=1, folds=3).fit(X, 7 * y)
    weight = 0.1 * np.abs(X.T @ y).max() / len(y)
    stock = ElasticNet(2 * weight, l1_ratio=0.5, tol=1e-12, max_iter=100_000).fit(X, y)
    np.testing.assert_allclose(ours.coef_, 7 * stock.coef_, atol=1e-5)


def test_splits_are_the_best_of_all():
    rng = np.random.default_rng(1)
    X, y = rng.integers(0, 6, (30, 3)).astype(float), rng.normal(size=30)
    for x, fall, threshold in zip(X.T, *_best_splits(X, y, 4), strict=True):
        falls = {
            cut: 30 * y.std() - sum(side.sum() * y[side].std() for side in (x < cut, x > cut))
            for cut in np.arange(5) + 0.5
            if 4 <= (x < cut).sum() <= 26
        }
        assert fall == pytest.approx(max(falls.values()))
        assert threshold == max(falls, key=falls.get)


def test_m5p_finds_two_planes_and_prunes_one():
    rng = np.random.default_rng(2)
    X, others = rng.uniform(-1, 1, (2, 600, 8))

    def law(X):
        return np.where(X[:, 2] > 0, 5 + X[:, 5], -2 * X[:, 5])

    tree = M5PRegressor(top=3).fit(X, law(X) + rng.normal(0, 0.05, 600))
    assert set(tree.columns_[:2]) == {2, 5}
    assert np.median(np.abs(tree.predict(others) - law(others))) < 0.08

    plane = M5PRegressor().fit(X, 3 * X[:, 1] - X[:, 4] + rng.normal(0, 0.05, 600))
    assert plane.root_.children == ()
    assert plane.predict(2 * others) == pytest.approx(6 * others[:, 1] - 2 * others[:, 4], abs=0.05)


def test_scikit_learns_checks():
    check_estimator(M5PRegressor(), on_skip=None)
