"""Bad input, failing glasses, and commands and jobs that are killed."""

import contextlib
import random
import shutil
import time

import psutil
import pytest

import mdgen

pytestmark = pytest.mark.slow

CHECKPOINTS = "runs/*/*.npz"


@pytest.mark.parametrize("command", [("mdgen", "run"), ("snakemake",)])
@pytest.mark.parametrize(
    ("change", "named"),
    [({"train": {"compositions": ["90SiO2-10TiO"]}}, "no TiO"), ({"datasets": "x.h5"}, "x.h5")],
)
def test_bad_input_is_refused_before_any_job(fresh, command, change, named):
    with fresh.editing() as config:
        config |= change
    _, stderr = fresh.call(*command, status=2)
    assert named in stderr.splitlines()[-1]
    assert "Traceback" not in stderr
    assert not fresh.results.exists()


def test_a_failing_glass_costs_its_group_nothing_and_fails_every_run(fresh, reference):
    with fresh.editing("potential.yaml") as potential:
        potential["pairs"]["K-O"]["A_eV"] *= 100  # ions this large swell the glass into a foam
    with fresh.editing() as config:
        config["train"]["compositions"].insert(0, "60SiO2-40K2O")
        config["retries"] = 1
    summary = fresh.run("--cores", "1", status=1)
    assert len(fresh.written("logs/simulate/*")) == 1
    (missing,) = summary["missing"]
    assert missing["run"].startswith("60SiO2-40K2O")
    assert missing["state"] == "failed"
    assert fresh.numbers() == reference.numbers()
    assert missing["run"] in (fresh.folder / summary["report"]).read_text()

    simulated = fresh.written("runs/*/*")
    printed, _ = fresh.call("snakemake", status=1)
    assert f"{missing['run']}  {missing['cause']}: " in printed
    assert fresh.written("runs/*/*") == simulated

    # The dataset remembers the failure too.
    shutil.rmtree(fresh.results / "runs")
    assert fresh.status()["missing"] == [missing]
    with fresh.editing() as config:
        config["retries"] = 2
    assert fresh.status()["pending"] == 1


def simulating_job(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if {"mdgen.workflow.campaign_jobs", "simulate"} <= set(child.cmdline()):
                return child


def test_a_job_killed_for_good_does_not_block_the_dataset_or_the_models(finished):
    with finished.editing() as config:
        config["train"]["compositions"].append("70SiO2-30Na2O")
        config["train"]["compositions"].remove("SiO2")
    process = finished.start("mdgen", "run", "--resources", "resubmissions=0")
    finished.wait_for(lambda: simulating_job(process), process).kill()
    printed, _ = finished.finish(process, status=1)
    assert "pending  70SiO2-30Na2O" in printed
    assert "RMSE" in printed
    assert len(mdgen.load_dataset(finished.results / "dataset.h5")) == 3
    assert "results/report.html" in printed
    assert finished.status()["missing"][0]["run"] in (finished.results / "report.html").read_text()


def test_a_campaign_with_no_good_glass_still_has_a_report(fresh):
    with fresh.editing("potential.yaml") as potential:
        potential["pairs"]["K-O"]["A_eV"] *= 100
    with fresh.editing() as config:
        config |= {"train": {"compositions": ["60SiO2-40K2O"]}, "validation": None, "retries": 0}
    summary = fresh.run(status=1)
    assert (summary["failed"], summary["models"]) == (1, None)
    assert summary["missing"][0]["run"] in (fresh.folder / summary["report"]).read_text()


def test_sigterm_stops_everything_and_an_orphaned_snakemake_is_waited_for(fresh, reference):
    process = fresh.start("mdgen", "run")
    fresh.wait_for(lambda: fresh.written(CHECKPOINTS), process)
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    assert "The same command resumes" in fresh.finish(process, status=130)[1]
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert fresh.status()["pending"]

    process = fresh.start("mdgen", "run")
    assert fresh.wait_for(lambda: simulating_job(process), process)
    process.kill()
    assert fresh.run()["complete"]
    assert fresh.numbers() == reference.numbers()


def test_twenty_kills_at_random_moments_change_no_number(fresh, reference):
    """Each kill comes a random while after a sign of progress, so all stages get their share."""
    chance = random.Random(20)
    moments = [(None, 2.0)] * 2 + [(CHECKPOINTS, 0.1)] * 12
    moments += [(f"logs/{stage}.log", 1.0) for stage in ("collect", "collect", "train", "train")]
    moments += [("logs/validate.log", 1.0), ("logs/report.log", 1.0)]
    while moments:
        sign, most_seconds = moments[0]
        before = fresh.written(sign or "nothing").items()
        process = fresh.start(*chance.choice([("mdgen", "run"), ("snakemake",)]))
        if sign:
            fresh.wait_for(lambda: fresh.written(sign).items() - before, process)  # noqa: B023
        time.sleep(chance.uniform(0, most_seconds))
        if process.poll() is None:
            fresh.kill(process)
            moments.pop(0)
        else:  # it got to the end first, so the remaining kills need a new campaign
            fresh.finish(process)
            assert fresh.numbers() == reference.numbers()
            shutil.rmtree(fresh.results)
    assert fresh.run()["complete"]
    assert fresh.numbers() == reference.numbers()
