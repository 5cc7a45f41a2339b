import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from mdgen.errors import InputError
from mdgen.learn.boosting import GBMLassoRegressor, de_jong_iterations
from mdgen.learn.lasso import RIDGE, solve_lasso
from mdgen.models.md.transformer import ForceFieldDescriptors

OXIDES = ["SiO2", "Na2O", "CaO", "Al2O3", "Li2O"]


def compositions(rng, count):
    return rng.dirichlet([20, 2, 2, 2, 2], count)


def staged_by_scikit_learn(X, y, others, iterations):
    """Predictions for `others` after 0, 1, ... iterations, from stock parts alone."""
    scaler = StandardScaler().fit(X)
    X, others = scaler.transform(X), scaler.transform(others)
    residual, stages = y - y.mean(), [np.full(len(others), y.mean())]
    for _ in range(iterations):
        alpha = 0.1 * np.abs(X.T @ residual).max() / len(y)
        weak = Lasso(alpha, tol=1e-12, max_iter=100_000).fit(X, residual)
        residual = residual - 0.05 * weak.predict(X)
        stages.append(stages[-1] + 0.05 * weak.predict(others))
    return np.array(stages)


def test_it_equals_boosting_built_from_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 8)) @ rng.normal(size=(8, 8)) * np.logspace(-2, 3, 8) + 5
    y = 30 * X[:, 0] - 0.001 * X[:, 7] + rng.normal(size=30)
    groups = np.arange(30) // 2
    ours = GBMLassoRegressor(folds=3, max_iterations=40).fit(X, y, groups)

    for fold, (train, test) in enumerate(
        GroupKFold(3, shuffle=True, random_state=0).split(X, y, groups)
    ):
        stages = staged_by_scikit_learn(X[train], y[train], X[test], 40)
        errors = ((stages - y[test]) ** 2).mean(axis=1)
        np.testing.assert_allclose(ours.cv_errors_[:, fold], errors, rtol=1e-5)
    assert ours.n_iterations_ > 5
    expected = staged_by_scikit_learn(X, y, X, ours.n_iterations_)[-1]
    np.testing.assert_allclose(ours.predict(X), expected, rtol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(0, 1000), st.integers(2, 80), st.sampled_from([0.9, 0.1, 1e-3]), st.booleans())
def test_the_lasso_is_optimal_on_collinear_descriptors(seed, count, share, warm):
    rng = np.random.default_rng(seed)
    X = ForceFieldDescriptors(OXIDES).fit_transform(compositions(rng, count))
    X = StandardScaler().fit_transform(X)
    gram, correlations = X.T @ X / count, X.T @ rng.normal(size=count) / count
    penalty = share * np.abs(correlations).max()
    start = rng.normal(size=511) * (rng.random(511) < 0.05 * warm)

    b = solve_lasso(gram, correlations, penalty, start)

    gradient = (correlations - gram @ b - RIDGE * b) / penalty
    assert np.abs(gradient).max() < 1 + 1e-5
    np.testing.assert_allclose(gradient[b != 0], np.sign(b[b != 0]), atol=1e-5)


def test_de_jong_takes_the_first_within_one_standard_error():
    # The lowest mean is 2, with a standard error of 1.
    errors = np.array([[9, 9], [3.1, 3.1], [2.9, 2.9], [1, 3], [2.5, 2.5]])
    assert de_jong_iterations(errors) == 2


def test_replicas_never_straddle_folds():
    """Labels that are noise shared between replicas can be predicted only through a leak."""
    rng = np.random.default_rng(1)
    X = np.repeat(rng.normal(size=(20, 60)), 4, axis=0)
    y = np.repeat(rng.normal(size=20), 4)
    honest = GBMLassoRegressor().fit(X, y)
    leaky = GBMLassoRegressor(max_iterations=80).fit(X, y, groups=np.arange(80))
    assert honest.cv_errors_.mean(axis=1).min() > 0.5 * y.var()
    assert leaky.cv_errors_.mean(axis=1).min() < 0.05 * y.var()


def test_one_glass_or_constant_labels_give_the_mean():
    X = ForceFieldDescriptors(OXIDES).fit_transform(compositions(np.random.default_rng(2), 6))
    assert GBMLassoRegressor().fit(X[[0, 0]], [2, 3]).predict(X) == pytest.approx(2.5)
    assert GBMLassoRegressor().fit(X, [0.1] * 6).predict(X) == pytest.approx(0.1)


def test_a_pipeline_learns_a_curved_law():
    x = compositions(np.random.default_rng(3), 90)
    y = x @ [60, 62, 56, 102, 30] / (x @ [27, 24, 14, 38, 14] + 40 * x[:, 1] * x[:, 3])
    pipeline = make_pipeline(ForceFieldDescriptors(OXIDES), GBMLassoRegressor(folds=3))
    assert pipeline.fit(x[:60], y[:60]).score(x[60:], y[60:]) > 0.99


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="learning_rate"):
        GBMLassoRegressor(learning_rate=5).fit([[0], [1]], [0, 1])


def test_scikit_learns_checks():
    check_estimator(GBMLassoRegressor(learning_rate=0.3, folds=3), on_skip=None)
