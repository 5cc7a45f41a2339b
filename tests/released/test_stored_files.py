"""What users stored with each release opens whole, gives its values, and repeats no MD."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mdgen

RELEASES = sorted((Path(__file__).parent / "data").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def folder(request, tmp_path):
    """A copy of one release's files, since the originals are never edited."""
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture
def values(folder):
    return json.loads((folder / "values.json").read_bytes())


def run(folder, *arguments):
    command = [Path(sys.executable).with_name("mdgen"), *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_holds(found, stored, where="", tolerance=1e-9):
    """Every stored value is found again. A later release may add keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in found, f"{where}/{key}"
            assert_holds(found[key], value, f"{where}/{key}", tolerance)
    elif isinstance(stored, list):
        for index, pair in enumerate(zip(found, stored, strict=True)):
            assert_holds(*pair, f"{where}/{index}", tolerance)
    elif isinstance(stored, float):
        assert found == pytest.approx(stored, rel=tolerance, abs=1e-14), where
    else:
        assert found == stored, where


def rows(dataset):
    return json.loads(mdgen.load_dataset(dataset).to_json(orient="records", double_precision=15))


def quenches(folder):
    """The end of each MD run. It holds its wall time, so a repeat would differ."""
    found = {path: path.read_bytes() for path in folder.glob("**/runs/*/quench-*.npz")}
    assert found
    return found


def test_the_dataset_gives_every_stored_cell(folder, values):
    assert_holds(rows(folder / "campaign/results/dataset.h5"), values["dataset"])


def test_the_dataset_gives_every_structure_and_curve(folder, values):
    dataset = folder / "campaign/results/dataset.h5"
    for row in values["dataset"]:
        atoms = mdgen.load_structure(dataset, row["run_id"])
        assert len(atoms) == row["atoms"]
        density_g_cm3 = 1.66054 * atoms.get_masses().sum() / atoms.get_volume()
        assert density_g_cm3 == pytest.approx(row["density_g_cm3"], rel=1e-3)
        assert len(mdgen.load_cooling_curve(dataset, row["run_id"])) > 0
        assert len(mdgen.load_structure_curves(dataset, row["run_id"])) > 0


def test_every_model_predicts_its_stored_values(folder, values):
    for model, stored in values["predictions"].items():
        found = run(folder, "predict", values["glass"], "--model", model)
        assert_holds(found, stored, model, tolerance=1e-6)


def test_the_same_quench_gives_its_stored_result_and_repeats_no_md(folder, values):
    before = quenches(folder / "quench")
    result = json.loads((folder / "quench/result.json").read_bytes())
    assert_holds(run(folder, *values["quench_command"]), values["quench"])
    assert_holds(json.loads((folder / "quench/result.json").read_bytes()), result)
    assert quenches(folder / "quench") == before


@pytest.mark.slow
def test_running_the_campaign_again_keeps_its_rows_and_repeats_no_md(folder, values):
    campaign = folder / "campaign"
    before = quenches(campaign)
    assert run(campaign, "run")["complete"]
    # Without the dataset, its rows have to come from the run folders.
    (campaign / "results/dataset.h5").unlink()
    assert run(campaign, "run")["complete"]
    assert quenches(campaign) == before
    assert_holds(rows(campaign / "results/dataset.h5"), values["dataset"])
