import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from mdgen.chemistry.oxide_table import modelled_oxides
from mdgen.experiments.sciglass import load_sciglass
from mdgen.files import BUNDLED
from mdgen.measure.moduli import poisson, young_GPa
from mdgen.models.base_model import load_model
from mdgen.models.calibrated import log_transforms
from mdgen.models.calibrated.residual import kernel
from mdgen.models.calibrated.residual_fit import ResidualPrior, fit_residual
from mdgen.models.calibrated.training import fit_calibrated
from mdgen.properties import MECHANICAL

PRIOR = ResidualPrior(trend=0.3, amplitude=0.2, length=1.0, least_noise=0.005, centres=200)


@pytest.fixture(scope="module")
def model():
    return load_model("calibrated")


@pytest.fixture(scope="module")
def measured():
    return load_sciglass()


@pytest.mark.parametrize(
    ("glass", "density", "young", "ratio"),
    [  # makers' data sheets, with the compositions in wt%
        ("SiO2", 2.20, 72.7, 0.17),
        ("81SiO2-13B2O3-4Na2O-2Al2O3", 2.23, 63.0, 0.20),
        ("72.5SiO2-13.5Na2O-9CaO-4MgO-1Al2O3", 2.50, 72.0, 0.22),
    ],
)
def test_commercial_glasses_have_their_known_properties(model, glass, density, young, ratio):
    found = model.predict(glass, wt=True)
    assert found["density_g_cm3"] == pytest.approx(density, rel=0.01)
    assert found["young_GPa"] == pytest.approx(young, rel=0.04)
    assert found["poisson"] == pytest.approx(ratio, abs=0.015)
    assert found["in_training_range"]


@settings(max_examples=40)
@given(st.dictionaries(st.integers(0, 20), st.floats(1e-6, 1), min_size=1, max_size=8))
def test_any_mixture_is_one_stable_solid_with_finite_uncertainties(model, amounts):
    total = sum(amounts.values())
    found = model.predict({model.oxides[index]: x / total for index, x in amounts.items()})
    bulk, shear = found["bulk_GPa"], found["shear_GPa"]
    assert found["young_GPa"] == pytest.approx(young_GPa(bulk, shear))
    assert found["poisson"] == pytest.approx(poisson(bulk, shear))
    assert 1.5 < found["density_g_cm3"] < 13 and 0 < found["poisson"] < 0.5
    assert all(0 < found[f"{name}_std"] < found[name] for name in MECHANICAL)


def test_the_range_is_that_of_the_measurements_and_doubt_grows_beyond_it(model):
    phosphate, iron, odd = map(
        model.predict, ["50P2O5-50Na2O", "60SiO2-20Na2O-20FeO", "50K2O-50Er2O3"]
    )
    assert phosphate["in_training_range"]  # though MD has no P2O5
    assert not iron["in_training_range"]  # no modulus was measured with FeO
    assert not odd["in_training_range"]
    assert (
        odd["young_GPa_std"] / odd["young_GPa"]
        > 2 * phosphate["young_GPa_std"] / phosphate["young_GPa"]
    )


def test_a_glass_does_not_depend_on_its_company_or_on_with_std(model):
    fractions = np.random.default_rng(0).dirichlet([20] + [0.3] * 20, 600)
    together = model.predict_many(model.oxides, fractions)
    alone = model.predict_many(model.oxides[::-1], fractions[550:551, ::-1], with_std=False)
    for name in (*MECHANICAL, "in_training_range"):
        assert alone[name] == pytest.approx(together[name][550:551], rel=1e-8)


def test_the_file_is_small_credits_its_data_and_predicts_with_numpy_alone(model):
    assert list(model.oxides) == modelled_oxides()
    assert (BUNDLED / "models/calibrated.npz").stat().st_size < 1e6
    assert "SciGlass" in model.provenance["credit"] and "ODbL" in model.provenance["credit"]
    code = (
        "import sys, mdgen; mdgen.load_model('calibrated').predict('SiO2');"
        "print(*{'pymatgen', 'scipy', 'pandas', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_md_is_followed_in_its_range_and_continued_in_a_line_beyond(model):
    def departure(**percent):
        fractions = np.array([[percent.get(oxide, 0) / 100 for oxide in model.oxides]])
        return model.simulated.departures(model.chemistry, fractions)[:, 0]

    md = model.simulated.model
    softening = md.predict("80SiO2-20Na2O")["young_GPa"] / md.predict("SiO2")["young_GPa"]
    assert departure(SiO2=80, Na2O=20)[log_transforms.YOUNG] == pytest.approx(np.log(softening))
    assert departure(SiO2=20, CaO=80) == pytest.approx(2 * departure(SiO2=60, CaO=40))
    assert departure(SiO2=80, Nd2O3=20) == pytest.approx(departure(SiO2=80, Ce2O3=20))


@given(st.floats(20, 150), st.floats(0.05, 0.4), st.permutations(MECHANICAL[1:]))
def test_any_two_elastic_constants_give_the_same_solid(young, nu, names):
    solid = {"young_GPa": young, "poisson": nu}
    solid |= {"shear_GPa": young / (2 + 2 * nu), "bulk_GPa": young / (3 - 6 * nu)}
    two = {name: np.array([solid[name]]) for name in names[:2]}
    values = [
        [0.0],
        log_transforms.observed_young(two, np.zeros(1)),
        log_transforms.observed_ratio(two),
    ]
    back = log_transforms.properties(np.array(values), np.ones(1), None)
    assert {name: back[name].item() for name in solid} == pytest.approx(solid)


def test_uncertainties_are_carried_over_as_sampling_does():
    values, stds = np.array([[-0.6], [4.3], [0.4]]), np.array([[0.01], [0.03], [0.06]])
    draws = values + stds * np.random.default_rng(0).normal(size=(3, 20_000))
    sampled = log_transforms.properties(draws, np.ones(1), None)
    carried = log_transforms.properties(values, np.ones(1), stds)
    for name in MECHANICAL:
        assert carried[f"{name}_std"] == pytest.approx([sampled[name].std()], rel=0.03)


def soda_glasses(model, soda):
    fractions = np.zeros((len(soda), len(model.oxides)))
    fractions[:, 0], fractions[:, model.oxides.index("Na2O")] = 1 - soda, soda
    return model.chemistry.describe(fractions)


def test_neither_misprints_nor_a_source_with_many_twins_move_the_fit(model):
    random = np.random.default_rng(0)
    soda = np.append(random.uniform(0.05, 0.45, 120), random.uniform(0.248, 0.252, 400))
    sources = np.append(np.arange(120) // 6, np.full(400, 20))
    truth = 0.1 * np.sin(8 * soda)
    targets = truth + random.normal(0, 0.005, 520) + 0.1 * (sources == 20)
    targets[:120:15] += np.log(10)
    glasses = soda_glasses(model, soda)
    fit = fit_residual(glasses, glasses.terms, targets, sources, PRIOR)
    assert fit.residual.evaluate(glasses, glasses.terms).shift == pytest.approx(truth, abs=0.006)


@given(st.integers(0, 1000), st.floats(0.5, 2))
def test_the_kernel_is_its_formula_whichever_columns_are_zero(seed, length):
    rng = np.random.default_rng(seed)
    points, centres = (rng.random((rows, 5)) * (rng.random(5) < 0.6) for rows in (4, 7))
    expected = 1 / (1 + (cdist(points, centres) / length) ** 2)
    np.testing.assert_allclose(kernel(points, centres, length), expected, rtol=1e-12)


def test_with_equal_weights_it_is_a_gaussian_process_and_held_out_is_a_refit(model):
    # Errors far below the least noise give every row the weight 2 share / noise².
    glasses, sources = soda_glasses(model, np.linspace(0, 0.55, 12)), np.arange(12) % 4
    targets, no_terms = 1e-5 * np.random.default_rng(0).normal(size=12), np.empty((12, 0))
    fit = fit_residual(glasses, no_terms, targets, sources, ResidualPrior(0, 0.2, 1.0, 0.05, 12))
    covariance = 0.2**2 * kernel(glasses.points, glasses.points, 1.0)
    for source in range(4):
        seen = sources != source
        noisy = covariance[seen][:, seen] + np.diag(0.05**2 / 2 / fit.shares[seen])
        expected = covariance[~seen][:, seen] @ np.linalg.solve(noisy, targets[seen])
        assert fit.held_out[~seen] == pytest.approx(expected, abs=3e-8)


def test_without_md_no_simulated_value_is_used(model, measured):
    some = measured.dropna().groupby("publication").head(1)
    blind = fit_calibrated(model.simulated.model, some, with_md=False)
    fractions = pd.DataFrame(some, columns=model.oxides).to_numpy() / 100
    assert blind.simulated.departures(blind.chemistry, fractions) == pytest.approx(0, abs=1e-9)
