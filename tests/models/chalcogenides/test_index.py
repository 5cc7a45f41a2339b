"""The element features, and the Gaussian process for the refractive index."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.utils import estimator_checks

from mdgen.models.chalcogenides import gaussian_process_fit
from mdgen.models.chalcogenides.element_properties import element_table
from mdgen.models.chalcogenides.features import element_features
from mdgen.models.chalcogenides.transformer import ElementFeatures

pytestmark = pytest.mark.slow


def test_features_of_gese4_by_hand():
    glass = pd.DataFrame({"Ge": [20], "Se": [80], "Te": [0]})
    found = ElementFeatures().set_output(transform="pandas").fit_transform(glass).iloc[0]
    expected = {
        "atomic_number_mean": 33.6,
        "atomic_number_diff": 0.8,
        "atomic_number_mismatch": 0.8 / 33.6,
        "atomic_number_min": 32,
        "atomic_number_max": 34,
        "atomic_number_range": 2,
        "coordination_mean": 2.4,
        "p_electrons_frac": 3.6 / 15.6,
        "th_density": (72.63 + 4 * 78.97) / (72.63 / 5.323 + 4 * 78.97 / 4.809),
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)


@settings(max_examples=20)
@given(st.lists(st.floats(0.001, 1), min_size=3, max_size=3))
def test_an_absent_element_changes_no_feature(shares):
    fractions = np.array([shares]) / sum(shares)
    three = element_features(element_table(["Ga", "La", "S"]), fractions)
    four = element_features(element_table(["Ga", "La", "S", "Cl"]), np.c_[fractions, 0])
    for name in three.keys() & four.keys():
        assert three[name] == pytest.approx(four[name], abs=1e-9), name


# scikit-learn's other checks feed random numbers, which are not compositions.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
    ],
)
def test_the_features_pass_the_checks_that_apply(check):
    check("ElementFeatures", ElementFeatures())


@pytest.fixture(scope="module")
def synthetic():
    """A smooth law with dispersion. One publication's values are all 30% too low."""
    random = np.random.default_rng(0)
    points = pd.DataFrame(100 * random.dirichlet([2, 2, 5], 150), columns=["Ge", "As", "Se"])
    points["band"], points["publication"] = random.integers(3, size=150), np.arange(150) // 6
    law = 2.45 + 0.008 * points["As"] - 0.002 * points["Ge"] + 0.05 * points["band"]
    points["index"] = law * random.normal(1, 0.004, 150) * np.where(points.index < 6, 0.7, 1)
    return points, law, gaussian_process_fit.fit_process(element_table(["Ge", "As", "Se"]), points)


def test_the_process_finds_the_law_behind_a_wrong_series(synthetic):
    points, law, process = synthetic
    rows = points["band"] < 2
    indices, _ = process.predict(process.fractions[rows], process.bands[rows])
    assert np.abs(indices - law[rows]).max() < 0.03


def test_the_objective_is_the_likelihood_and_has_its_gradient(synthetic):
    start, groups = gaussian_process_fit._START, np.arange(150) % 7
    multiples = 1 + groups / 3
    base = replace(
        synthetic[2], publications=groups, offset_variances=multiples, noise_variances=multiples
    )
    covariance = gaussian_process_fit._with_settings(base, start).measured_covariance()
    normal = multivariate_normal(np.full(150, base.log_indices.mean()), covariance)
    expected = -normal.logpdf(base.log_indices) - 75 * np.log(2 * np.pi)
    assert gaussian_process_fit.objective(start, base)[0] == pytest.approx(expected)
    at = start + np.random.default_rng(1).normal(0, 0.3, len(start))
    numeric = approx_fprime(at, lambda each: gaussian_process_fit.objective(each, base)[0], 1e-5)
    assert gaussian_process_fit.objective(at, base)[1] == pytest.approx(numeric, rel=1e-2, abs=1e-2)
