"""The study's commands on a small clone, whose labels follow a known law."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import mdgen
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.files import BUNDLED
from mdgen.runs.record import Attempt, Glass, RunRecord
from mdgen.simulate.box import Box
from scripts import retrain
from studies.hu2020 import measured, replay, rivals
from studies.hu2020.jobs import write_study
from studies.hu2020.replay import Replay

OXIDES = {"SiO2", "Na2O", "CaO", "Y2O3", "Al2O3", "Li2O", "B2O3", "ZrO2"}


def write_batch(clone, name, wanted):
    campaign, rows = mdgen.load_campaign(BUNDLED / f"workflow/campaigns/{name}.yaml"), []
    box = Box(("O",), np.zeros(1, dtype=int), np.zeros((1, 3)), np.eye(3))
    thermo = {"time_ps": np.ones(1), "stage": np.zeros(1)}
    for glass in filter(wanted, campaign.glasses):
        recipe = campaign.recipe(glass)
        x = recipe.composition
        rho = 2.2 + 4 * x.get("Y2O3", 0) + x.get("CaO", 0) + 0.01 * glass.replica
        values = {"density_g_cm3": rho, "bulk_GPa": 9 * rho**2, "shear_GPa": 40 * x["SiO2"]}
        made = Glass(values, np.eye(6), box, thermo, {}, 1.0, 1.0)
        record = RunRecord(recipe, recipe.name, "hessian-0", (Attempt(1),), ({},), made)
        rows.append(Row(record, glass.nominal, glass.split))
    write_dataset(clone / f"datasets/reference/{name}-batch001-0.h5", rows)


def test_a_part_of_the_dataset_gives_models_and_a_page(tmp_path, monkeypatch):
    pytest.importorskip("xgboost")
    monkeypatch.setattr(rivals, "_MOST_TREES", 3)
    monkeypatch.setattr(replay, "REPEATS", 1)
    monkeypatch.setattr(replay, "ROUNDS", 2)
    write_batch(
        tmp_path,
        "reference",
        lambda glass: (
            set(glass.units) <= OXIDES and (len(glass.units) < 3 or glass.split == "validation")
        ),
    )
    write_batch(tmp_path, "reference-small", lambda glass: glass.nominal == "SiO2")
    folder = tmp_path / "studies/hu2020"
    folder.mkdir(parents=True)
    shutil.copy(BUNDLED / "studies/hu2020/README.md", folder)
    retrain.md(tmp_path)
    trained = {file: file.stat().st_mtime_ns for file in (tmp_path / "models").iterdir()}
    write_study(tmp_path / "out/study.json", tmp_path)
    assert {file: file.stat().st_mtime_ns for file in (tmp_path / "models").iterdir()} == trained

    runs = pd.read_csv(tmp_path / "models/reference-runs.csv")
    page = (folder / "README.md").read_text(encoding="utf-8")
    assert f"rest on {len(runs)} of the campaign's 865 runs" in page
    assert "| Training | 36 of 498 | 14 of 95 |" in page
    assert "| SiO2 | `standard`, 700 | 5 | 2.2200 ± 0.0158 |" in page
    assert "| `hu2020`, 2,100 | 0 | pending |" in page
    assert "Suggested glasses to match" in page
    for figure in re.findall(r"\]\((figures/.*?)\)", page):
        assert imread(folder / figure).std() > 0.05

    scores = json.loads((tmp_path / "out/study.json").read_text())["validation"]["overall"]
    assert scores["label_noise"]["density_g_cm3"] == pytest.approx(0.005)
    assert "| Label noise | 0.0050 to 0.0050 |" in page
    assert scores["density_g_cm3"]["gaussian-process"]["rmse"] < 0.03
    assert f"| M5P | {scores['density_g_cm3']['m5p']['rmse']:.4f} |" in page


def test_outliers_are_the_papers_share_of_the_largest_misses():
    misses = np.repeat([-30.0, 2.0, np.nan], [15, 535, 7])
    rows = pd.DataFrame({"shear_GPa": 20 - misses, "model:shear_GPa": 20.0})
    scored = measured.errors(rows, "model", "shear_GPa")
    assert (scored["rows"], scored["trimmed_rmse"]) == (550, 2)
    assert scored["rmse"] == pytest.approx(np.sqrt((15 * 900 + 535 * 4) / 550))
    assert scored["mean_error"] == pytest.approx((535 * 2 - 450) / 550)


def test_glasses_needed_follow_a_power_law():
    sizes = np.array([10, 20, 40, 80])
    random = np.broadcast_to(sizes[:, None] ** -0.5, (2, 4, 3))
    assert Replay(sizes, random / 1.2, random).glasses_needed() == pytest.approx(
        [10, *sizes[1:] / 1.44]
    )
    assert Replay(sizes, random * 1.2, random).glasses_needed()[-1] is None
