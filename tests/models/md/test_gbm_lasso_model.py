import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from mdgen.chemistry.grids import grid
from mdgen.errors import InputError
from mdgen.forcefield.potential import load_potential
from mdgen.learn.boosting import GBMLassoRegressor
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.models.base_model import load_model, with_young_and_poisson
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_gbm_lasso, held_out_groups
from mdgen.models.md.transformer import ForceFieldDescriptors
from mdgen.models.md.validation import scores
from mdgen.properties import MECHANICAL, SIMULATED

OXIDES = ["CaO", "Li2O", "SiO2"]
RNG = np.random.default_rng(0)
AMOUNTS = RNG.dirichlet([2, 2, 12], 20)
LAW = np.array([[3.6, 90, 30], [2.4, 70, 25], [2.2, 40, 33]])
VALUES = AMOUNTS @ LAW * RNG.normal(1, 0.002, (20, 3))


def trained(rows):
    glasses = SimulatedGlasses.from_runs(OXIDES, AMOUNTS[rows], VALUES[rows])
    return fit_gbm_lasso(glasses, load_potential("teter"), ModelSettings(folds=4))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("my models {1}") / "gbm-lasso.npz"
    trained(slice(None)).save(path)
    return path


def test_stored_arrays_predict_as_the_estimators_do(stored):
    model = load_model(stored)
    others = np.random.default_rng(1).dirichlet([2, 2, 12], 1100)
    ours = model.predict_many(["SiO2", "li2o", "CaO"], 100 * others[:, ::-1])
    groups = held_out_groups(SimulatedGlasses.from_runs(OXIDES, AMOUNTS, VALUES))
    for name, values in zip(SIMULATED, model.training_values.T, strict=True):
        pipeline = make_pipeline(ForceFieldDescriptors(OXIDES), GBMLassoRegressor(folds=4))
        pipeline.fit(model.training_fractions, values, gbmlassoregressor__groups=groups)
        np.testing.assert_allclose(ours[name], pipeline.predict(others), rtol=1e-9)
    np.testing.assert_allclose(ours["young_GPa"], 2 * ours["shear_GPa"] * (1 + ours["poisson"]))


def test_cross_validation_does_not_credit_what_only_a_systems_own_glasses_reveal():
    oxides, rng = ["SiO2", "Na2O", "K2O", "CaO", "Al2O3"], np.random.default_rng(2)
    systems = [grid(pair) for pair in combinations(oxides[1:], 2)]
    amounts = np.array([[glass.get(x, 0) for x in oxides] for each in systems for glass in each])
    offsets = np.repeat(rng.normal(0, 1, (len(systems), 3)), len(systems[0]), axis=0)
    glasses = SimulatedGlasses.from_runs(oxides, amounts, 30 + offsets)
    model = fit_gbm_lasso(glasses, load_potential("teter"), ModelSettings())
    for name, spread in zip(SIMULATED, offsets.std(axis=0), strict=True):
        assert model.provenance["fits"][name]["cv_rmse"] > 0.7 * spread


def test_the_order_of_runs_does_not_change_the_file(stored, tmp_path):
    trained(slice(None, None, -1)).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize("name", ["md", "gbm-lasso"])
def test_predicting_needs_no_other_numerical_library(name):
    code = (
        "import sys, mdgen; print(mdgen.load_model(sys.argv[1]).predict('SiO2')['density_g_cm3'],"
        "*{'sklearn', 'scipy', 'pandas', 'numba', 'h5py'} & set(sys.modules))"
    )
    rho, *heavy = subprocess.check_output([sys.executable, "-c", code, name], text=True).split()
    assert float(rho) == pytest.approx(2.3, rel=0.05)
    assert heavy == []


def test_every_model_gives_the_same_columns(stored):
    columns = load_model(stored).predict("80SiO2-10CaO-10Li2O")
    assert list(columns) == list(load_model("md").predict("SiO2"))
    assert np.isnan([columns[f"{name}_std"] for name in MECHANICAL]).all()


@pytest.mark.parametrize("correlation", [-0.5, 0, 0.9])
def test_uncertainties_propagate_as_samples_do(correlation):
    covariance = np.array([[1, correlation], [correlation, 1]]) * np.outer([1.5, 0.4], [1.5, 0.4])
    K, G = np.random.default_rng(0).multivariate_normal([50, 28], covariance, 100_000).T
    given = {"bulk_GPa": 50, "shear_GPa": 28, "bulk_GPa_std": 1.5, "shear_GPa_std": 0.4}
    ours = with_young_and_poisson(given, correlation)
    E = 1 / (1 / (9 * K) + 1 / (3 * G))
    assert ours["young_GPa_std"] == pytest.approx(E.std(), rel=0.02)
    assert ours["poisson_std"] == pytest.approx((E / (2 * G) - 1).std(), rel=0.02)


def test_extrapolation_is_marked(stored):
    model = load_model(stored)
    assert model.predict("80SiO2-10CaO-10Li2O")["in_training_range"] is True
    assert model.predict("30SiO2-60CaO-10Li2O")["in_training_range"] is False


def test_an_untrained_oxide_is_refused_unless_absent(stored):
    model = load_model(stored)
    with pytest.raises(InputError, match="not trained on Na2O; it knows CaO, Li2O, SiO2"):
        model.predict("99.9SiO2-0.1Na2O")
    padded = model.predict_many(["SiO2", "Na2O", "CaO"], [[80, 0, 20]])
    assert padded["bulk_GPa"] == pytest.approx(model.predict("80SiO2-20CaO")["bulk_GPa"])


@pytest.mark.parametrize(
    ("oxides", "row", "cause"),
    [
        (["SiO2", "CaO"], [110, -10], "row 1: CaO has a negative amount"),
        (["SiO2", "CaO"], [100, np.nan], "row 1: the amount of CaO is not a number"),
        (["SiO2", "CaO"], [0, 0], "row 1: the amounts total 0"),
        (["SiO2", "CaO"], [100], "table of numbers"),
        (["SiO2", "sio2"], [50, 50], "SiO2 is given twice"),
    ],
)
def test_bad_rows_are_named(stored, oxides, row, cause):
    with pytest.raises(InputError, match=cause):
        load_model(stored).predict_many(oxides, [[80, 20], row])


def test_missing_damaged_and_newer_files(stored, tmp_path):
    with pytest.raises(InputError, match="there is no model at"):
        load_model(tmp_path)
    with pytest.raises(InputError, match="the shipped ones are calibrated, md, gbm-lasso"):
        load_model("gbm")
    path, whole = tmp_path / "model.npz", stored.read_bytes()
    for content in (b"", b"SiO2,CaO\n", whole[:2000], whole[:2000] + bytes(500) + whole[2500:]):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not an mdgen model, or is damaged"):
            load_model(path)
    np.savez(path, format_version=2)
    with pytest.raises(InputError, match="newer mdgen"):
        load_model(path)
    np.savez(path, format_version=1, kind="os.system")
    with pytest.raises(InputError, match=r"of the kind 'os\.system', which cannot be used"):
        load_model(path)


def test_scores_by_hand():
    result = scores(np.array([100, 100, 50, 10.0]), np.array([104, 90, 62.5, 14]))
    assert result.pop("rmse") == pytest.approx(np.sqrt((16 + 100 + 156.25 + 16) / 4))
    assert list(result.values()) == [0.25, 0.5, 0.5, 0.75]
