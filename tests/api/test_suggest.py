import json
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdgen
from mdgen.chemistry.grids import grid
from mdgen.models.md import active_learning
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_process

pytestmark = pytest.mark.slow

OXIDES = ["CaO", "Na2O", "SiO2"]


@pytest.fixture(scope="module")
def model():
    """It knows the soda binary well, and one glass with lime."""
    glasses = [*grid([]), *grid(["Na2O"]), grid(["CaO"])[0]]
    x = np.array([[glass.get(oxide, 0) for oxide in OXIDES] for glass in glasses])
    values = np.exp(x @ [[0.6, 0.3, -0.4], [0.2, -2, -2.5], [0, 0, 0]]) * [2.3, 57, 38]
    noise = np.random.default_rng(0).normal(1, [0.002, 0.01, 0.01], values.shape)
    return fit_process(SimulatedGlasses.from_runs(OXIDES, x, values * noise))


@pytest.fixture
def campaign(model, tmp_path, monkeypatch):
    model.save(tmp_path / "results/models/md.npz")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_each_choice_is_the_best_of_all(model):
    glasses = active_learning.sample_region(model.training_fractions, seed=0)[::12]
    in_region, inputs = np.arange(len(glasses)) % 3 > 0, model.features(glasses)

    def left(rows):
        shares = []
        for posterior in model.posteriors:
            C, noises = posterior.covariance(inputs), posterior.moments(inputs)[2]
            seen = C[np.ix_(rows, rows)] + np.diag(noises[rows])
            after = C - C[:, rows] @ np.linalg.solve(seen, C[rows])
            shares.append(after.diagonal()[in_region].sum() / C.diagonal()[in_region].sum())
        return np.array(shares)

    chosen, everything = [], np.ones(len(glasses), dtype=bool)
    for row, shares in islice(
        active_learning.most_informative(model, glasses, in_region, everything), 4
    ):
        others = set(range(len(glasses))) - set(chosen)
        assert row == min(others, key=lambda other: left([*chosen, other]).sum())
        chosen.append(row)
        np.testing.assert_allclose(shares, left(chosen), rtol=1e-6)


@settings(max_examples=8)
@given(st.integers(0, 99), st.floats(1, 98), st.integers(2, 9))
def test_a_region_keeps_its_bounds(seed, min_host, max_oxides):
    trained = np.array([[0.1, 0.7, 0.1, 0.1, 0.0]])
    percent = 100 * active_learning.sample_region(
        trained, [0, 2, 4], min_host=min_host, max_oxides=max_oxides, seed=seed
    )
    assert percent.sum(axis=1) == pytest.approx(100)
    assert min_host - 1e-9 <= percent[:, 1].min() < min_host + 2
    assert not percent[:, 3].any()
    assert np.delete(percent, 1, 1)[np.delete(percent, 1, 1) > 0].min() == pytest.approx(2)
    assert (percent > 0).sum(axis=1).max() <= max_oxides


def test_a_campaign_takes_the_suggestions_for_its_own_model(campaign):
    command = [sys.executable, "-c", "from mdgen.cli.main import main; main()", "suggest", "5"]
    rows = json.loads(subprocess.check_output([*command, "-o", "next.csv", "--json"]))
    labels = [row["composition"] for row in rows]
    assert mdgen.parse_composition(labels[0])["CaO"] > 0.15
    assert (np.diff([1, *(row["variance_left"] for row in rows)]) < 0).all()

    (campaign / "config.yaml").write_text("train: {tables: [next.csv]}")
    assert [glass.nominal for glass in mdgen.load_campaign().glasses] == labels
    with pytest.raises(mdgen.InputError, match=r"next\.csv exists"):
        mdgen.suggest(1, out="next.csv")


def test_a_table_is_the_region_and_nothing_is_suggested_twice(campaign):
    table = ["80SiO2-20Na2O", "70SiO2-30CaO", "70.1SiO2-29.9CaO", "82SiO2-18Na2O"]
    first, second = (row["composition"] for row in mdgen.suggest(2, among=table))
    assert first in table[1:3]
    assert second == table[3]
    with pytest.raises(mdgen.InputError, match="has 2 distinct new glasses, and not 3"):
        mdgen.suggest(3, among=table)
    (row,) = mdgen.suggest(1, among=[table[0], "69.86SiO2-29.94CaO-0.2SO3"], ignore_below=0.5)
    assert (row["composition"], row["ignored"]) == ("70SiO2-30CaO", "0.2% SO3")


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (0, {}, "from 1 to 500"),
        (1, {"oxides": ["K2O"]}, "not trained on K2O"),
        (1, {"oxides": ["SiO2"]}, "needs an oxide beside"),
        (1, {"min_host": 0.65}, "from 1 to 98 mol%"),
        (1, {"oxides": "CaO-K2O-SiO2"}, "not trained on K2O"),
        (1, {"wt": True}, "for the table of `among`"),
        (1, {"max_oxides": 1}, "at least 2 oxides"),
        (1, {"model": "gbm-lasso"}, "no Gaussian process"),
        (1, {"among": ["SiO2"], "min_host": 70}, "not both"),
    ],
)
def test_bad_input_is_named(campaign, count, options, cause):
    with pytest.raises(mdgen.InputError, match=cause):
        mdgen.suggest(count, **options)
