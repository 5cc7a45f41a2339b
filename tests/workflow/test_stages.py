"""The structure analysis, and sweeps, in a running campaign."""

import json
import shutil
from dataclasses import replace

import pytest

import mdgen
from mdgen.dataset.read import read_rows
from mdgen.dataset.write import write_dataset
from mdgen.files import BUNDLED

pytestmark = pytest.mark.slow


def test_rows_without_structure_results_are_analysed_once_with_no_md(fresh, reference):
    old = fresh.folder / "batch1.h5"
    rows = read_rows(reference.results / "dataset.h5")
    write_dataset(old, [replace(row, analysis=None) for row in rows], compact=True)
    before = old.read_bytes()
    with fresh.editing() as config:
        config |= {"datasets": "batch*.h5", "train_models": False}
    assert (fresh.status()["done"], fresh.status()["analysed"]) == (4, 0)
    summary = fresh.run()
    assert summary["complete"] and (fresh.folder / summary["report"]).exists()
    assert not fresh.quenches() and old.read_bytes() == before
    found, expected = (mdgen.load_dataset(x.results / "dataset.h5") for x in (fresh, reference))
    assert (found["Si_O_bond_A"] - expected["Si_O_bond_A"]).abs().le(1e-3).all()

    shutil.rmtree(fresh.results / "runs")
    assert fresh.status()["complete"]


def test_an_analysis_that_fails_costs_no_glass_and_is_all_that_is_repeated(finished, reference):
    measured = finished.written("runs/*/[qr]*.npz")
    for path in finished.results.glob("runs/*/structure-*"):
        path.unlink()
    blocked = path.with_name(".lock")
    blocked.unlink()
    blocked.mkdir()  # so that this one analysis cannot be stored
    summary = finished.run("--resources", "resubmissions=0", status=1)
    assert (summary["done"], summary["analysed"], summary["complete"]) == (4, 3, False)
    assert summary["scores"] and summary["report"]
    assert mdgen.load_dataset(finished.results / "dataset.h5")["Si_Q4"].isna().sum() == 1

    blocked.rmdir()
    assert finished.run()["complete"]
    assert finished.written("runs/*/[qr]*.npz") == measured
    assert finished.numbers() == reference.numbers()


def test_a_sweep_adds_labelled_runs_and_changes_no_model(finished, reference):
    before = finished.quenches()
    changes = [{"potential": "pedone"}, {"cooling_rate_K_per_ps": 800}, {"atoms": 180}]
    with finished.editing() as config:
        config["sweeps"] = [each | {"compositions": "80SiO2-20Na2O"} for each in changes]
    assert finished.run()["complete"]
    assert finished.quenches().items() > before.items()
    table = mdgen.load_dataset(finished.results / "dataset.h5", allow_mixed=True)
    swept = table[["variant", "potential", "cooling_rate_K_per_ps", "atoms"]].round()[4:]
    assert swept.to_numpy().tolist() == [
        ["potential=pedone", "pedone", 1233, 150],
        ["cooling_rate_K_per_ps=800", "teter", 800, 150],
        ["atoms=180", "teter", 1233, 180],
    ]
    scores = json.loads((finished.results / "validation.json").read_bytes())
    assert scores["predictions"] == reference.numbers()[1]

    with finished.editing() as config:
        config["sweeps"][2]["atoms"] = [240, 180]
    plan = mdgen.plan_campaign(finished.folder)
    left = {each["variant"]: each["runs_left"] for each in plan["variants"] if each["runs_left"]}
    assert (left, plan["training_glasses"]) == ({"atoms=240": 1}, 3)


def test_a_target_outside_the_campaign_neither_runs_nor_mentions_it(fresh):
    rules = f'include: "{BUNDLED / "Snakefile"}"\nrule study:\n    output: touch("study.txt")\n'
    (fresh.folder / "study.smk").write_text(rules)
    printed = "".join(fresh.call("snakemake", "--snakefile", "study.smk", "--", "study"))
    assert (fresh.folder / "study.txt").exists()
    assert not fresh.quenches()
    assert "runs done" not in printed
