import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn import gaussian_process as stock
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct
from sklearn.utils.estimator_checks import check_estimator

from mdgen.chemistry.grids import grid, random_glasses
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.learn.gaussian_process.covariance_function import CovarianceFunction, CovarianceTerm
from mdgen.learn.gaussian_process.likelihood import Likelihood, Observations
from mdgen.learn.gaussian_process.regressor import GaussianProcessRegressor, _inflation
from mdgen.models.base_model import load_model
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_process, held_out_groups
from mdgen.models.md.validation import coverage, predictions
from mdgen.properties import SIMULATED

OXIDES = ["SiO2", "Na2O", "K2O", "CaO", "Al2O3"]
TERMS = [CovarianceTerm(linear=[[0, 1]]), CovarianceTerm(linear=[[2]], smooth=[[0], [1, 2]])]


def wavy(rng, count, noise=0.1):
    X = rng.random((count, 3)) * [1, 50, 0.01]
    return X, 10 + 3 * X[:, 0] + np.sin(X[:, 1] / 10) + rng.normal(0, noise, count)


def scatter_of(fit):
    process = fit.posterior_.process
    return process.scale * np.sqrt(process.noise)


def stock_twin(fit, rows):
    """scikit-learn's process with the same parameters, fitted to some of the same rows."""
    process, kernel = fit.posterior_.process, fit.posterior_.process.kernel
    slope = kernel.slopes[0, 0]
    twin = slope * DotProduct(np.sqrt(kernel.levels[0] / slope))
    twin += ConstantKernel(kernel.levels[1]) * RBF(kernel.sharpness[1] ** -0.5)
    noises = process.noise_at(process.targets)[rows]
    inputs = fit.posterior_.scaled(fit.posterior_.inputs)[rows]
    return stock.GaussianProcessRegressor(twin, alpha=noises, optimizer=None).fit(
        inputs, process.targets[rows]
    )


def test_it_equals_scikit_learns_process():
    rng = np.random.default_rng(0)
    (X, y), (others, _), groups = wavy(rng, 90), wavy(rng, 20), np.arange(90) % 6
    fit = GaussianProcessRegressor().fit(X, y, groups)
    posterior, scale = fit.posterior_, y.std()

    mean, covariance = stock_twin(fit, slice(None)).predict(
        posterior.scaled(others), return_cov=True
    )
    np.testing.assert_allclose(fit.predict(others), y.mean() + scale * mean, rtol=1e-6)
    covariance *= scale**2 * posterior.process.inflation
    np.testing.assert_allclose(posterior.moments(others)[1], covariance.diagonal(), rtol=0.01)
    np.testing.assert_allclose(posterior.covariance(others), covariance, atol=1e-5)

    out = groups == 2
    refitted = y.mean() + scale * stock_twin(fit, ~out).predict(posterior.scaled(X[out]))
    np.testing.assert_allclose(fit.held_out_errors_[out], y[out] - refitted, atol=1e-7)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([None, 0.05]))
def test_the_loss_is_that_of_all_replicas_and_has_its_gradient(seed, expected_noise):
    rng = np.random.default_rng(seed)
    z, counts = rng.random((8, 3)), rng.integers(1, 4, 8)
    place = np.repeat(np.arange(8), counts)
    y = rng.normal(0, 0.3, len(place))
    means = np.bincount(place, y) / counts
    data = Observations(z, means, counts, np.bincount(place, (y - means[place]) ** 2))
    likelihood = Likelihood(TERMS, data, expected_noise)
    first, second = rng.normal(0, 0.5, (2, likelihood.size))

    def plainly(parameters):
        kernel, noise, trend = likelihood.unpack(parameters)
        covariance = kernel(z[place], z[place]) + np.diag(noise * np.exp(trend * means[place]))
        return parameters @ parameters / 2 - multivariate_normal(cov=covariance).logpdf(y)

    loss, gradient = likelihood.loss(first)
    assert loss - likelihood.loss(second)[0] == pytest.approx(plainly(first) - plainly(second))
    np.testing.assert_allclose(gradient, approx_fprime(first, plainly, 1e-7), rtol=1e-3, atol=1e-3)


@given(st.integers(0, 1000))
def test_the_kernel_is_its_formula_whichever_columns_are_zero(seed):
    rng = np.random.default_rng(seed)
    levels = rng.random(6)
    slopes, sharpness = rng.random((2, 6, 3)) * (rng.random((2, 6, 3)) < 0.4)
    a, b = (rng.normal(size=(rows, 3)) * (rng.random(3) < 0.6) for rows in (4, 7))
    linear = levels + (a[:, None] * b) @ slopes.T
    expected = (linear * np.exp(-0.5 * (a[:, None] - b) ** 2 @ sharpness.T)).sum(axis=2)
    kernel, weights = CovarianceFunction(levels, slopes, sharpness), rng.normal(size=7)
    np.testing.assert_allclose(kernel(a, b), expected, atol=1e-12)
    np.testing.assert_allclose(kernel.weighted_sum(a, b, weights), expected @ weights, atol=1e-12)


def test_rows_beyond_the_basis_still_count():
    X, y = wavy(np.random.default_rng(1), 1500, noise=0.3)
    others, truth = wavy(np.random.default_rng(2), 300, noise=0)
    large = GaussianProcessRegressor(max_basis=60).fit(X, y)
    basis = large.posterior_.process.basis
    small = GaussianProcessRegressor().fit(X[basis], y[basis])
    errors = [np.std(each.predict(others) - truth) for each in (large, small)]
    assert len(basis) == 60
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(("actual", "expected"), [(0.25, 1), (4, 4), (20, 20)])
def test_held_out_errors_widen_the_intervals_and_never_narrow_them(actual, expected):
    rng = np.random.default_rng(3)
    variances, noises = rng.uniform(0.1, 2, (2, 4000))
    errors = rng.normal(0, np.sqrt(actual * variances + noises))
    assert _inflation(errors, variances, noises) == pytest.approx(expected, rel=0.1)


def test_scikit_learns_checks():
    check_estimator(GaussianProcessRegressor(), on_skip=None)


def simulated(compositions, rng, replicas=1):
    """Additive molar volumes, and moduli that level off, with the scatter of real runs."""
    x = np.repeat(
        [[glass.get(oxide, 0) for oxide in OXIDES] for glass in compositions], replicas, 0
    )
    masses = [parse_oxide(oxide).molar_mass_g_mol for oxide in OXIDES]
    loosened = np.tanh(x @ [0, 4, 5, 2, -1])
    law = [x @ masses / (x @ [26, 28, 42, 15, 40]), 57 - 28 * loosened, 38 * np.exp(-loosened)]
    noise = rng.normal(1, [0.005, 0.035, 0.02], (len(x), 3))
    return SimulatedGlasses.from_runs(OXIDES, x, np.transpose(law) * noise)


@pytest.fixture(scope="module")
def training():
    systems = [[], *([oxide] for oxide in OXIDES[1:]), ["Na2O", "CaO"], ["K2O", "Al2O3"]]
    systems += [["Na2O", "K2O"], ["CaO", "Al2O3"]]
    return simulated([x for system in systems for x in grid(system)], np.random.default_rng(4))


def test_it_predicts_richer_glasses_near_their_noise_with_fair_intervals(training, tmp_path):
    fit_process(training).save(tmp_path / "md.npz")
    model = load_model(tmp_path)
    drawn = random_glasses(OXIDES[1:], oxides=4, count=100, seed=0, atoms=2100)
    unseen = simulated(drawn, np.random.default_rng(5), replicas=2)
    predicted = predictions({"ours": model}, unseen)
    ours, stds = predicted.by_predictor["ours"], predicted.stds["ours"]
    errors, ridge = (
        np.sqrt(np.mean((values - unseen.values) ** 2, axis=0))
        for values in (ours, predicted.by_predictor["quadratic-ridge"])
    )
    assert (errors < np.minimum(ridge, 2 * unseen.label_noise())).all()
    assert coverage(unseen, ours, stds) == pytest.approx([0.9] * 3, abs=0.07)

    far = model.predict("40SiO2-30Na2O-30Al2O3")
    assert far["density_g_cm3_std"] > 1.5 * np.median(stds[:, 0])
    assert far["young_GPa"] == pytest.approx(2 * far["shear_GPa"] * (1 + far["poisson"]))
    quick = model.predict_many(OXIDES, unseen.fractions(OXIDES), with_std=False)
    np.testing.assert_allclose(quick["bulk_GPa"], ours[:, 1])
    assert np.isnan(quick["bulk_GPa_std"]).all()


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.slow
def test_a_handful_of_glasses_does_not_claim_narrow_intervals(training, count):
    inside = []
    for seed in range(20):
        chosen = np.random.default_rng(seed).permutation(len(training)) < count
        model = fit_process(training.where(chosen))
        known = [set(glass) <= set(model.oxides) for glass in training.compositions]
        unseen = training.where(known & ~chosen)
        predicted = predictions({"ours": model}, unseen)
        inside.append(coverage(unseen, predicted.by_predictor["ours"], predicted.stds["ours"]))
    assert np.mean(inside) > 0.82


def test_ternary_systems_are_held_out_whole_unless_they_are_most_of_the_data(training):
    assert len(set(held_out_groups(training))) == 1 + 4 * 7 + 4
    one_system = training.where(set(x) <= {"SiO2", "Na2O", "CaO"} for x in training.compositions)
    assert len(set(held_out_groups(one_system))) == len(one_system)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 6))
def test_a_handful_of_glasses_gives_finite_positive_predictions(training, seed, count):
    few = training.where(np.random.default_rng(seed).permutation(len(training)) < count)
    model = fit_process(few)
    amounts = np.random.default_rng(seed).dirichlet(np.ones(len(model.oxides)), 20)
    columns = model.predict_many(model.oxides, amounts)
    for name in SIMULATED:
        assert (columns[name] > 0).all()
        assert (columns[f"{name}_std"] > 0).all() and np.isfinite(columns[f"{name}_std"]).all()


def test_few_single_runs_do_not_hide_the_noise():
    """Left to 12 rows, the estimate of the noise is often far too low."""
    lowest = {}
    for expected in (None, 0.1):
        fits = [
            GaussianProcessRegressor(expected_scatter=expected).fit(*wavy(rng, 12, noise=0.1))
            for rng in map(np.random.default_rng, range(20))
        ]
        lowest[expected] = min(scatter_of(fit) for fit in fits)
    assert lowest[None] < 0.06
    assert lowest[0.1] > 0.08


@pytest.mark.parametrize("expected", [0.02, 0.5])
def test_replicas_overrule_a_wrong_expectation_of_the_noise(expected):
    rng = np.random.default_rng(6)
    X, y = (np.repeat(each, 20, axis=0) for each in wavy(rng, 40, noise=0))
    fit = GaussianProcessRegressor(expected_scatter=expected).fit(X, rng.normal(y, 0.1))
    assert scatter_of(fit) == pytest.approx(0.1, rel=0.1)


def test_smaller_boxes_are_expected_to_scatter_more(training):
    few = training.where(np.arange(len(training)) < 4)
    small, large = (fit_process(few, atoms).provenance["fits"] for atoms in (500, 8000))
    for name in SIMULATED:
        assert 2.5 < small[name]["run_noise"] / large[name]["run_noise"] < 4.5
