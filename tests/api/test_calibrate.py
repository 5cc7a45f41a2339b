import json
import sys

import numpy as np
import pandas as pd
import pytest

import mdgen
from mdgen.cli.main import main
from mdgen.errors import InputError

pytestmark = pytest.mark.slow

OXIDES = ["SiO2", "Na2O", "CaO", "Al2O3"]
GLASS = "70SiO2-15Na2O-10CaO-5Al2O3"


@pytest.fixture(scope="module")
def base():
    return mdgen.load_model("calibrated")


@pytest.fixture(scope="module")
def laboratory(base):
    """Glasses that are 1.5% denser and 6% stiffer than predicted, with a little scatter."""

    def measure(count, seed=0):
        random = np.random.default_rng(seed)
        percent = 100 * random.dirichlet([280, 60, 40, 20], count)
        found = base.predict_many(OXIDES, percent)
        return pd.DataFrame(percent, columns=OXIDES).assign(
            density_g_cm3=found["density_g_cm3"] * random.normal(1.015, 0.001, count),
            young_GPa=found["young_GPa"] * random.normal(1.06, 0.01, count),
        )

    return measure


def test_three_glasses_move_their_neighbours_and_leave_other_families(base, laboratory):
    own = mdgen.calibrate(laboratory(3)).model
    near, before = own.predict(GLASS), base.predict(GLASS)
    assert near["density_g_cm3"] / before["density_g_cm3"] == pytest.approx(1.015, abs=0.004)
    assert near["shear_GPa"] / before["shear_GPa"] == pytest.approx(1.06, abs=0.02)
    assert near["poisson"] == pytest.approx(before["poisson"])
    far, before = own.predict("50P2O5-50Na2O"), base.predict("50P2O5-50Na2O")
    assert far["young_GPa"] == pytest.approx(before["young_GPa"], rel=0.01)
    assert far["young_GPa_std"] / far["young_GPa"] >= before["young_GPa_std"] / before["young_GPa"]


def test_scores_and_intervals_hold_for_new_glasses_despite_blanks_and_a_misprint(laboratory):
    table, new = laboratory(150), laboratory(400, seed=1)
    table.loc[::3, "young_GPa"] = np.nan
    table.loc[7, "density_g_cm3"] *= 10
    result = mdgen.calibrate(table)
    young = result.report["scores"]["young_GPa"]
    predicted = result.model.predict_many(OXIDES, new[OXIDES])
    assert young["glasses"] == 100 and young["after"]["rmse"] < young["before"]["rmse"] / 4
    misses = predicted["young_GPa"] - new["young_GPa"]
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(young["after"]["rmse"], rel=0.25)
    assert 0.83 < np.mean(misses.abs() < 1.645 * predicted["young_GPa_std"]) < 0.98
    assert predicted["density_g_cm3"] == pytest.approx(new["density_g_cm3"], rel=0.006)
    assert result.report["suspects"][0]["measured"] == table.loc[7, "density_g_cm3"]


def test_one_cell_in_another_unit_is_named_and_moves_nothing(laboratory):
    table = laboratory(5)
    clean = mdgen.calibrate(table.assign(young_GPa=table["young_GPa"].drop(2)))
    table.loc[2, "young_GPa"] *= 1000
    result = mdgen.calibrate(table)
    assert result.model.predict(GLASS) == clean.model.predict(GLASS)
    assert result.report["suspects"][0]["row"].endswith("row 2")


def test_its_own_predictions_are_never_taken_for_measurements(laboratory):
    table = laboratory(4)
    report = mdgen.calibrate(mdgen.predict(table)).report
    columns = {name: scored["column"] for name, scored in report["scores"].items()}
    assert columns == {"density_g_cm3": "density_g_cm3_given", "young_GPa": "young_GPa_given"}
    with pytest.raises(InputError, match="no column holds measurements"):
        mdgen.calibrate(mdgen.predict(mdgen.predict(table[OXIDES])))


def test_an_analysis_that_falls_short_of_100_can_be_normalised(laboratory):
    table = laboratory(3)
    short = table.assign(**(0.985 * table[OXIDES]))
    found = mdgen.calibrate(short, normalise=True).model.predict(GLASS)
    assert found == pytest.approx(mdgen.calibrate(table).model.predict(GLASS))


def test_pure_scatter_is_not_reported_as_learned_even_with_repeated_rows(base, laboratory):
    table = laboratory(25)[OXIDES]
    young = base.predict_many(OXIDES, table)["young_GPa"]
    table["E (GPa)"] = young * np.random.default_rng(1).normal(1, 0.05, 25)
    scored = mdgen.calibrate(pd.concat([table] * 4)).report["scores"]["young_GPa"]
    assert scored["glasses"] == 25
    assert 0.93 < scored["after"]["rmse"] / scored["before"]["rmse"] < 1.2


def test_poissons_ratio_alone_leaves_density_and_e(base, laboratory):
    own = mdgen.calibrate(laboratory(6)[OXIDES].assign(nu=0.26)).model.predict(GLASS)
    assert own["poisson"] == pytest.approx(0.26, abs=0.008)
    for name in ("density_g_cm3", "young_GPa"):
        assert own[name] == base.predict(GLASS)[name]


def test_own_glasses_extend_the_training_range(base):
    table = pd.DataFrame({"SiO2": [62, 60, 58], "Na2O": 20, "FeO": [18, 20, 22], "rho": 2.9})
    glass = "60SiO2-20Na2O-20FeO"
    assert not mdgen.calibrate(table).model.predict(glass)["in_training_range"]
    assert mdgen.calibrate(table.assign(E=70)).model.predict(glass)["in_training_range"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Tg": 550}, "no column holds measurements.*'Tg'"),
        ({"density": 2450}, "'density' is 10\\d\\d times"),
        ({"E (GPa)": 10.1}, "true unit"),
        ({"Density (oz/gal)": 330}, "unit in the heading 'Density \\(oz/gal\\)' is unknown"),
        ({"density": 2.4, "rho": 2.5}, "'density' and 'rho' both hold"),
        ({"E": [60, 0, 61]}, "row .*: E cannot be 0"),
        ({"nu": [0.2, 0.2, 22]}, "table has 2; .*nu cannot be 22"),
        ({"rho": [2.47, 2430, 2.39]}, "table has 2; .*row 1 does not count, as rho is .* times"),
        ({"E": [60, None, 61]}, "3 different glasses, but the table has 2"),
    ],
)
def test_unusable_measurements_are_refused_by_name(columns, message):
    with pytest.raises(InputError, match=message):
        mdgen.calibrate(pd.DataFrame({"SiO2": [70, 75, 80], "Na2O": [30, 25, 20], **columns}))


def test_the_command_writes_a_model_that_predict_uses_and_overwrites_nothing(
    laboratory, tmp_path, monkeypatch, capsys
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mdgen", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    monkeypatch.chdir(tmp_path)
    table = laboratory(5)
    table.assign(Sample=list("abcde")).to_csv("lab.csv", index=False, sep=";", decimal=",")
    status, text = run("calibrate", "lab.csv", "--mol", "-o", "lab.npz")
    assert status == 0 and "young_GPa" in text and "Sample" in text
    found = json.loads(run("predict", GLASS, "--model", "lab.npz", "--json")[1])
    assert found["young_GPa"] == pytest.approx(
        mdgen.calibrate(table).model.predict(GLASS)["young_GPa"]
    )
    for out, cause in (("lab.npz", "exists"), ("lab.csv", "is an input"), ("md", "shipped model")):
        status, text = run("calibrate", "lab.csv", "--mol", "-o", out)
        assert status == 2 and cause in text
    report = json.loads(
        run("calibrate", "lab.csv", "--mol", "-o", "lab.npz", "--force", "--json")[1]
    )
    assert report["scores"]["density_g_cm3"]["glasses"] == 5
