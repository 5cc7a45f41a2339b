"""The shipped cluster profiles on a real one-node Slurm, which .ci/with-slurm starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from mdgen.runs.folder import locked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "MDGEN_TEST_SLURM" not in os.environ,
        reason="no private Slurm is running: use `.ci/with-slurm make test` for the cluster tests",
    ),
]
#: Without a database Slurm knows no account and no sacct. The rest only shortens the waiting.
FOR_THIS_CLUSTER = {
    "slurm": [
        "--slurm-no-account",
        "--slurm-status-command=squeue",
        "--slurm-init-seconds-before-status-checks=1",
    ],
    "generic": [],
}


def jobs(states):
    command = ["squeue", "--noheader", "--format=%i", f"--states={states}"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


@pytest.fixture
def study(new_study):
    study = new_study("study")
    study.folder.mkdir()
    study.call("mdgen", "init", ".")
    study.environment["PYTHONPATH"] = str(Path(sys.prefix, "executors"))
    return study.write_inputs()


def submit(study, profile):
    sooner = ["--latency-wait=2", "--seconds-between-status-checks=1"]
    return study.start("mdgen", "run", "--profile", profile, *sooner, *FOR_THIS_CLUSTER[profile])


def test_a_job_can_start_mpi_ranks(study):
    with study.editing("protocol.yaml") as protocol:
        protocol["stages"] = [{"ensemble": "nvt", "temperature_K": 3000, "time_ps": 0.02}]
    with study.editing() as config:
        config |= {"train": {"compositions": ["SiO2"]}, "validation": None, "train_models": False}
        config["engine"] = {"forces": "lammps", "ranks": 2}
    assert "1 of 1 runs done" in study.finish(submit(study, "slurm"))[0]


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_a_job_cancelled_midway_is_resubmitted_and_changes_no_number(study, reference, profile):
    earlier = set(jobs("all"))
    process = submit(study, profile)
    # Holding the last run keeps the job from ending before Slurm's signal reaches it.
    with locked(study.results / "runs" / list(reference.numbers()[0])[-1]):
        assert study.wait_for(lambda: len(study.quenches()) >= 1, process), study.finish(process)
        (job,) = jobs("running")  # four short glasses are one job
        subprocess.run(["scancel", job], check=True)
        study.wait_for(lambda: job in jobs("cancelled"), process)
    before = study.quenches()
    study.finish(process)
    assert len(set(jobs("all")) - earlier) == 2
    assert study.quenches().items() >= before.items()
    assert study.numbers() == reference.numbers()
