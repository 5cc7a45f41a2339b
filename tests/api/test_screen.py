from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdgen
from mdgen.models import screening
from mdgen.models.base_model import Model, with_young_and_poisson

OXIDES = ["SiO2", "Na2O", "CaO", "Al2O3"]


def test_it_finds_what_a_plain_loop_finds(monkeypatch):
    monkeypatch.setattr(screening, "_PIECE", 37)
    monkeypatch.setattr("mdgen.api.screen.MAX_ROWS", 20)
    grid = [(100 - sum(x), *x) for x in product(range(0, 36, 2), repeat=3) if sum(x) <= 30]
    every = mdgen.predict(pd.DataFrame(grid, columns=OXIDES).query("Na2O >= 4 and Al2O3 <= 12"))
    passing = every.query("density_g_cm3 <= 2.45").sort_values("young_GPa", ascending=False)
    assert 20 < len(passing) < len(every)

    found = mdgen.screen(
        "Na2O-CaO-Al2O3-SiO2",
        min_host=70,
        step=2,
        minimum={"na2o": 4},
        maximum={"Al2O3": 12, "density": 2.45},
        rank="E",
        top=3,
    )
    assert (found.screened, found.passed) == (len(every), len(passing))
    np.testing.assert_allclose(found.table["young_GPa"], passing["young_GPa"][:20])
    assert list(found.best["composition"]) == list(passing["composition"][:3])
    np.testing.assert_allclose(found.best["young_GPa_std"], passing["young_GPa_std"][:3])
    unbeaten = [
        glass.composition
        for glass in passing.itertuples()
        if not (
            passing["density_g_cm3"][passing["young_GPa"] > glass.young_GPa] <= glass.density_g_cm3
        ).any()
    ]
    assert list(found.pareto["composition"]) == unbeaten[::-1]
    hexagons = found.figure().axes[0].collections[0]
    assert hexagons.get_array().sum() == len(every)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=20))
def test_the_front_is_the_points_that_nothing_beats(points):
    density, young = np.array(points, dtype=float).reshape(-1, 2).T
    beaten = {p for p, q in product(points, points) if q != p and q[0] <= p[0] and q[1] >= p[1]}
    assert [points[i] for i in screening.pareto_front(density, young)] == sorted({*points} - beaten)


def test_rankings():
    def table(**options):
        return mdgen.screen(["Na2O", "BaO"], step=5, **options).table

    assert table(rank="density")["density_g_cm3"].is_monotonic_increasing
    assert table(rank="density", reverse=True)["density_g_cm3"].is_monotonic_decreasing
    by_default = table()
    assert (by_default["young_GPa"] / by_default["density_g_cm3"]).is_monotonic_decreasing
    wide = table(min_host=10, model="md")
    inside = table(min_host=10, model="md", in_range=True)
    assert len(inside) == wide["in_training_range"].sum() < len(wide)


class Steep(Model):
    """Its K turns negative at 20% Na2O, and just beyond that E is huge."""

    KIND = "steep"
    oxides = ("SiO2", "Na2O")

    def predict_block(self, fractions, with_std):
        ones = np.ones(len(fractions))
        bulk = 39.5 - 200 * fractions[:, 1]
        columns = {"density_g_cm3": 2 * ones, "bulk_GPa": bulk, "shear_GPa": 30 * ones}
        return with_young_and_poisson(columns) | {"in_training_range": ones > 0}


def test_impossible_predictions_never_win():
    found = mdgen.screen("Na2O", model=Steep(), rank="young")
    assert (found.screened, found.passed, found.best["composition"][0]) == (36, 20, "SiO2")
    assert found.figure().axes[0].collections[0].get_array().sum() == 20
    beyond = mdgen.predict("70SiO2-30Na2O", model=Steep())
    assert (beyond["young_GPa"], beyond["in_training_range"]) == (None, False)


@pytest.mark.parametrize("step", [5, 0.025])
def test_its_files_feed_predict_and_a_campaign(tmp_path, step):
    options = {"step": step, "maximum": {"CaO": 3 * step, "MgO": 3 * step}, "top": 4}
    found = mdgen.screen(["CaO", "MgO"], out=tmp_path, **options)
    again = mdgen.predict(found.files["table"])
    np.testing.assert_allclose(again["young_GPa"], found.table["young_GPa"])
    config = mdgen.load_campaign(found.files["campaign"]).config
    labels = [mdgen.parse_composition(glass).label for glass in config.train.compositions]
    assert labels == list(found.best["composition"])
    assert mdgen.campaign_status(tmp_path)["runs"] == 4 * config.replicas

    found.files["campaign"].write_text("edited")
    found.files["table"].unlink()
    with pytest.raises(mdgen.InputError, match="`force=True`"):
        mdgen.screen(["CaO", "MgO"], out=tmp_path, **options)
    assert found.files["campaign"].read_text() == "edited"
    assert not found.files["table"].exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": 0.001}, r"612,552,501 glasses, and the limit is 50,000,000"),
        ({"step": 0}, "`step`"),
        ({"step": float("nan")}, "`step`"),
        ({"min_host": 0.65}, "in mol%"),
        ({"min_host": 70, "minimum": {"SiO2": 60}}, "give one"),
        ({"minimum": {"Na2O": 40}}, "no glass on a 1 mol% grid"),
        ({"minimum": {"K2O": 4}}, "not among SiO2, Na2O, CaO"),
        ({"maximum": {"Na2O": "10 wt%"}}, "bounds on oxides are in mol%"),
        ({"minimum": {"hardness": 4}}, "'hardness' is not one of"),
        ({"minimum": {"young": "high"}}, "not a number"),
        ({"minimum": {"young": 80}, "maximum": {"E": 70}}, "is above"),
        ({"maximum": {"density": 1}}, r"the grid has density_g_cm3 from 2\.\d+ to"),
        ({"host": "GeO2"}, "not trained on GeO2"),
        ({"top": 0}, "`top`"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(mdgen.InputError, match=message):
        mdgen.screen(["Na2O", "CaO"], **options)
