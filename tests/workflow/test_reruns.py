"""What a campaign does, and what it does not do again."""

import json
import select
import shutil

import h5py
import pytest

import mdgen
from mdgen.dataset.read import DatasetFile
from mdgen.runs.folder import locked

pytestmark = pytest.mark.slow


def test_a_run_ends_with_scores_and_paths(reference):
    assert "4 of 4 runs done" in reference.printed
    assert "RMSE" in reference.printed
    for path in ("results/dataset.h5", "results/models", "results/validation.json"):
        assert path in reference.printed
        assert (reference.folder / path).exists()
    assert "results/report.html" in reference.printed
    assert (reference.results / "report.html").exists()
    table = mdgen.load_dataset(reference.results / "dataset.h5")
    assert list(table["split"]) == ["train", "train", "train", "validation"]
    assert table["density_g_cm3"].between(1.8, 3.0).all()
    assert table["Si_coordination"].between(3.8, 4.3).all()
    assert table["O_non_bridging"][0] < table["O_non_bridging"][1]


def test_running_again_after_a_move_and_without_snakemakes_folder_does_nothing(finished):
    before = finished.written()
    assert finished.run()["complete"]
    assert "Nothing to be done" in finished.call("snakemake")[1]
    assert finished.written() == before


def test_a_deleted_or_damaged_result_is_made_again_without_md(finished, reference):
    quenches = finished.quenches()
    for name in ("validation.json", "models/md.npz"):
        (finished.results / name).unlink()
        assert finished.status()["report"] is None
    assert finished.run()["complete"]

    (finished.results / "dataset.h5").write_bytes(b"\x89HDF, and no more")
    assert "delete it" in finished.call("mdgen", "status", status=2)[1]
    (finished.results / "dataset.h5").unlink()
    next(finished.results.glob("runs/*/result-*")).write_bytes(b"")
    assert finished.run()["complete"]
    assert finished.quenches() == quenches
    assert finished.numbers() == reference.numbers()


def test_a_dry_run_and_a_plan_show_the_work_and_write_no_result(fresh):
    printed, _ = fresh.call("mdgen", "run", "--dry-run")
    assert "rule simulate" in printed
    plan = json.loads(fresh.call("mdgen", "plan", "--json")[0])
    assert (plan["training_glasses"], plan["validation_glasses"], plan["runs_left"]) == (3, 1, 4)
    assert plan["core_hours_left"] > 0
    assert plan["disk_left_mb"] > 0
    assert not fresh.results.exists()


def test_adding_a_system_simulates_only_its_glasses(finished):
    before = finished.quenches()
    with finished.editing() as config:
        config["train"]["grids"] = [{"systems": ["K2O-SiO2"], "step_mol_percent": 20}]
    assert finished.run()["done"] == 5
    after = finished.quenches()
    assert after.items() >= before.items()
    assert [name.split("_")[0] for name in after.keys() - before] == ["80SiO2-20K2O"]
    assert set(finished.numbers()[0]) == set(after)


def test_a_model_setting_and_an_unrelated_species_repeat_no_md(finished):
    simulated, trained = finished.written("runs/*/*"), finished.written("models/*")
    reported = finished.written("report.html")
    with finished.editing() as config:
        config["models"]["learning_rate"] = 0.2
    assert finished.status()["scores"] is None
    with finished.editing("potential.yaml") as potential:
        assert "Ra" not in potential["species"]
        potential["species"]["Ra"] = {"oxide": "RaO", "charge_e": 1.2}
        potential["pairs"]["Ra-O"] = potential["pairs"]["Ca-O"]
    finished.call("snakemake")
    assert finished.written("runs/*/*") == simulated
    with DatasetFile(finished.results / "dataset.h5") as dataset:
        assert dataset.campaign["models"]["learning_rate"] == 0.2
    assert finished.written("models/*") != trained
    assert finished.written("report.html") != reported
    assert finished.status()["complete"]


@pytest.mark.parametrize("changed", ["potential.yaml", "protocol.yaml"])
def test_changed_physics_repeats_exactly_the_runs_affected_and_keeps_the_old(finished, changed):
    before, original = finished.quenches(), (finished.folder / changed).read_bytes()
    with finished.editing(changed) as content:
        if changed == "potential.yaml":
            content["pairs"]["Ca-O"]["A_eV"] *= 1.01
            affected = [name for name in before if "CaO" in name]
        else:
            content["stages"][0]["temperature_K"] += 100
            affected = list(before)
    assert finished.run("results/dataset.h5")["scores"] is None
    after = finished.quenches()
    new = after.keys() - before
    assert after.items() >= before.items()
    assert sorted(n.split("_")[0] for n in new) == sorted(n.split("_")[0] for n in affected)
    assert run_ids(finished) == new | before.keys() - affected

    (finished.folder / changed).write_bytes(original)
    finished.run("results/dataset.h5")
    assert finished.quenches() == after
    assert run_ids(finished) == set(before)


def run_ids(study):
    return set(mdgen.load_dataset(study.results / "dataset.h5")["run_id"])


def test_a_configfile_inherits_nothing(fresh):
    (fresh.folder / "other.yaml").write_text("train: {compositions: [70SiO2-30K2O]}")
    printed = "".join(fresh.call("snakemake", "--dry-run", "--configfile", "other.yaml"))
    campaign = mdgen.load_campaign(fresh.folder / "other.yaml")
    assert campaign.config.atoms == 2100
    # The name is a hash of atoms, seed, potential and protocol.
    assert f"job={campaign.recipe(campaign.glasses[0]).name}\n" in printed
    assert "Na2O" not in printed


def test_a_named_dataset_is_not_simulated_again(fresh, reference):
    with fresh.editing() as config:
        config["datasets"] = [str(reference.results / "dataset.h5")]
        config["train"]["compositions"] = ["80SiO2-10Na2O-10CaO", "70SiO2-30Na2O"]
        config["validation"]["compositions"] = ["SiO2"]
    fresh.run("results/dataset.h5")
    assert [name.split("_")[0] for name in fresh.quenches()] == ["70SiO2-30Na2O"]
    table = mdgen.load_dataset(fresh.results / "dataset.h5").set_index("composition")
    old = mdgen.load_dataset(reference.results / "dataset.h5").set_index("composition")
    assert len(table) == 3
    assert table.loc["SiO2", "split"] == "validation"
    assert table.loc["SiO2", "bulk_GPa"] == old.loc["SiO2", "bulk_GPa"]


def test_a_dataset_without_run_folders_loses_nothing(finished):
    everything = run_ids(finished)
    shutil.rmtree(finished.results / "runs")
    (finished.folder / "less.yaml").write_bytes((finished.folder / "config.yaml").read_bytes())
    with finished.editing("less.yaml") as config:
        del config["validation"]
    finished.run("--configfile", "less.yaml", "results/dataset.h5")
    assert len(run_ids(finished)) == 3
    finished.run("results/dataset.h5")
    assert run_ids(finished) == everything
    assert not finished.written("runs/**/*")


def damaged(path):
    """The bytes of a dataset, with one flipped in its structures, which a status never reads."""
    with h5py.File(path) as file:
        chunk = file["structures/fractional"].id.get_chunk_info(0)
    content = bytearray(path.read_bytes())
    content[chunk.byte_offset + chunk.size // 2] ^= 0xFF
    return content


@pytest.mark.parametrize("name", ["dataset.h5", "kept/old.h5"])
def test_a_damaged_source_is_refused_before_anything_is_written(finished, name):
    shutil.rmtree(finished.results / "runs")
    (finished.results / name).parent.mkdir(exist_ok=True)
    (finished.results / name).write_bytes(damaged(finished.results / "dataset.h5"))
    before = finished.written()
    _, stderr = finished.call("mdgen", "run", status=2)
    assert f"results/{name} is truncated or damaged" in stderr
    assert finished.written() == before


def test_deleting_all_output_keeps_the_only_good_copy(finished):
    dataset = finished.results / "dataset.h5"
    good = dataset.read_bytes()
    shutil.rmtree(finished.results / "runs")
    (finished.results / "kept").mkdir()
    (finished.results / "kept/old.h5").write_bytes(damaged(dataset))
    with finished.editing() as config:
        config["seed"] += 1  # so the damaged file supplies no run, and is not refused
    finished.call("snakemake", "--delete-all-output")
    assert not dataset.exists()
    assert good in [path.read_bytes() for path in finished.results.glob("kept/*.h5")]


def test_a_second_run_says_that_it_waits(finished):
    (finished.results / ".complete").unlink()
    with locked(finished.results):
        process = finished.start("mdgen", "run", "--profile", "default")
        assert select.select([process.stderr], [], [], 300)[0]
        assert "Waiting for the campaign" in process.stderr.readline()
    assert "4 of 4 runs done" in finished.finish(process)[0]
