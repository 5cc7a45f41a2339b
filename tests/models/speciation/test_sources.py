import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mdgen
from mdgen.cli.main import main
from mdgen.dataset.add_analyses import analyse_datasets
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import batches
from mdgen.models.speciation.from_campaign import simulated_glasses
from mdgen.models.speciation.model import load_speciation
from mdgen.models.speciation.nmr_table import read_measured
from mdgen.models.speciation.structural_units import OXIDES, UNITS, former_shares, within_formers

pytestmark = pytest.mark.slow

PILOT = batches(BUNDLED)[0]


def as_table(glasses, fractions=None):
    oxides = pd.DataFrame(100 * glasses.amounts, columns=OXIDES)
    units = 100 * glasses.fractions if fractions is None else fractions
    return oxides.join(pd.DataFrame(units, columns=UNITS))


def of_each_former(glasses):
    return as_table(glasses, within_formers(glasses.fractions, np.nan))


@pytest.mark.parametrize(
    "written",
    [
        as_table,
        of_each_former,
        lambda glasses: as_table(glasses, glasses.fractions),
        lambda glasses: as_table(glasses).drop(columns=["B3", "Si5", "Si6", "Al6"]),
        lambda glasses: of_each_former(glasses).drop(columns="B3"),
        lambda glasses: as_table(glasses).replace(0, np.nan),
        lambda glasses: as_table(glasses).rename(columns={"Si3": "Q³(Si) %", "Al6": "Al5"}),
        lambda glasses: (
            as_table(glasses).drop(columns=["B3", "B4"]).assign(N4=of_each_former(glasses)["B4"])
        ),
    ],
)
def test_units_mean_the_same_however_they_are_written(written, made_up):
    glasses, left_out = read_measured(written(made_up))
    assert not left_out
    assert np.allclose(glasses.amounts, made_up.amounts)
    assert np.allclose(glasses.fractions, made_up.fractions)


def test_a_former_that_was_not_measured_is_not_predicted(made_up, tmp_path):
    table = as_table(made_up).drop(columns=list(UNITS[:7]))
    result = mdgen.train_speciation(table, tmp_path / "model.npz", method="statmech")
    assert len(result["left_out"]) == 9 and "nothing is measured" in result["left_out"][0]
    predicted = load_speciation(tmp_path / "model.npz").predict("20Na2O-60SiO2-20B2O3")
    assert "N4" in predicted and "Si4" not in predicted


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"SiO2": 50, "B2O3": 30, "B4": 20}, "B4 could be a share of its own element or of all"),
        ({"SiO2": 50, "P2O5": 30, "Q3": 100}, "whose is the column 'Q3'"),
        ({"SiO2": 80, "Q4": 50}, "Is a column missing"),
        ({"SiO2": 80, "Q4": 101, "Q3": -1}, "Q3 is negative"),
        ({"SiO2": 80, "Q4": 50, "Si4": 50}, "give the same unit"),
        ({"SiO2": 80, "density": 2.4}, "no column is a structural unit"),
        ({"CaO": 80, "Si4": 100}, "no network former"),
        ({"SiO2": 60, "ZnO": 20, "Q4": 100}, "ZnO"),
        ({"SiO2": 80, "Q4": 50, "Q3": 50}, "needs 6 usable compositions, but there are 1"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(columns, message, tmp_path):
    with pytest.raises(InputError, match=message):
        mdgen.train_speciation(pd.DataFrame([{"Na2O": 20, **columns}]), tmp_path / "model.npz")


def test_the_command_trains_scores_and_keeps_an_old_model(
    made_up, short_search, tmp_path, monkeypatch, capsys
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mdgen", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    table = as_table(made_up)[:9].filter(["Na2O", "SiO2", *UNITS[:5]])
    table.columns = ["Na2O", "SiO2", "Q4", "Q3", "Q2", "Q1", "Q0"]
    table.iloc[0, 2:] = [0, 0, 100, 0, 0]
    table.to_csv("nmr.csv", sep=";", decimal=",", index=False)
    result = json.loads(run("speciation", "nmr.csv", "--mol", "--json")[1])
    assert result["left_out"] == ["nmr.csv, row 2: its units do not fit its composition"]
    scores = {row["model"]: row for row in result["scores"]}
    assert scores["combined"]["rmse_random_points"] < scores["extra-trees"]["rmse_random_points"]
    assert scores["combined"]["rmse_systems_points"] is None
    assert load_speciation("speciation.npz").oxides == ("Na2O", "SiO2")
    before = Path("speciation.npz").read_bytes()
    code, _, error = run("speciation", "nmr.csv", "--mol", "--method", "mlp")
    assert code == 2 and "--force" in error and Path("speciation.npz").read_bytes() == before


def test_a_dataset_gives_the_units_that_its_analysis_counted(tmp_path):
    with pytest.raises(InputError, match="mdgen dataset analyse"):
        simulated_glasses(PILOT)
    analyse_datasets([PILOT], tmp_path / "pilot.h5")
    glasses, left_out = simulated_glasses(tmp_path / "pilot.h5")
    runs = mdgen.load_dataset(tmp_path / "pilot.h5")
    runs = runs[runs.filter(OXIDES).sum(axis=1) > 99.999]
    assert len(glasses) == len(runs) and f"{20 - len(runs)} runs with oxides outside" in left_out[0]
    assert np.allclose(glasses.fractions.sum(axis=1), 1)
    silicon = glasses.fractions[:, :7] / former_shares(glasses.amounts)[:, :1]
    assert np.allclose(silicon[:, 1], runs["Si_Q3"], atol=0.002)
    assert np.allclose(silicon[:, [0, 5, 6]].sum(axis=1), runs["Si_Q4"], atol=0.002)
    boron = within_formers(glasses.fractions, np.nan)[:, UNITS.index("B4")]
    assert np.allclose(boron, runs["N4"], equal_nan=True) and runs["N4"].notna().any()
