import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from mdgen.errors import InputError
from mdgen.extras import import_extra
from mdgen.learn.tuning import SettingRange, tune

pytestmark = pytest.mark.slow

X = np.random.default_rng(0).uniform(-1, 1, (80, 3))
Y = 5 + X[:, 2] ** 2 + 0.1 * X[:, 0]


def test_the_search_finds_the_form_of_the_data_and_repeats_itself():
    model = make_pipeline(PolynomialFeatures(1, include_bias=False), Ridge())
    space = {
        "polynomialfeatures__degree": SettingRange(1, 2),
        "ridge__alpha": SettingRange(1e-4, 1e3, log=True),
        "ridge__fit_intercept": [False, True],
    }
    first, second = (tune(model, space, X, Y, folds=KFold(3).split(X), trials=20) for _ in "12")
    assert first.settings == second.settings
    assert first.settings["polynomialfeatures__degree"] == 2
    assert first.settings["ridge__fit_intercept"] is True
    model.set_params(**first.settings)
    scores = cross_val_score(model, X, Y, cv=KFold(3), scoring="neg_mean_squared_error")
    assert first.mse == pytest.approx(-scores.mean())
    assert first.held_out == pytest.approx(cross_val_predict(model, X, Y, cv=KFold(3)))


def test_settings_that_no_trial_beats_are_kept():
    line = X @ [1, 2, 3]
    space = {"alpha": SettingRange(1.0, 10.0)}
    assert tune(Ridge(1e-6), space, X, line, folds=KFold(3).split(X), trials=3).settings == {}


def test_a_missing_library_names_its_extra():
    with pytest.raises(InputError, match=r"needs no_such_library.*\.\[studies\]"):
        import_extra("no_such_library", "studies")
