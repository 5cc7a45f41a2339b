"""The shipped cluster profiles on a real one-node Slurm, which .ci/with-slurm starts."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mdgen.runs.folder import locked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "MDGEN_TEST_SLURM" not in os.environ,
        reason="no private Slurm is running: use `.ci/with-slurm make test` for the cluster tests",
    ),
]
#: The options for each way of following jobs. They also shorten the pauses between polls.
POLLING_WITH = {
    "sacct": ["--profile=slurm", "--slurm-init-seconds-before-status-checks=1"],
    "squeue": [
        "--profile=slurm",
        "--slurm-init-seconds-before-status-checks=1",
        "--slurm-status-command=squeue",
    ],
    "qstat": ["--profile=generic"],
}


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def jobs(states):
    return slurm("squeue", "--noheader", "--format=%i", f"--states={states}").split()


@pytest.fixture
def study(new_study):
    study = new_study("study")
    study.folder.mkdir()
    study.call("mdgen", "init", ".")
    study.environment["PYTHONPATH"] = str(Path(sys.prefix, "executors"))
    yield study.write_inputs()
    for job in jobs("pending,running"):  # those of a test that failed
        slurm("scancel", job)


def submit(study, polling, *arguments):
    sooner = ["--latency-wait=2", "--seconds-between-status-checks=1"]
    return study.start("mdgen", "run", *sooner, *POLLING_WITH[polling], *arguments)


def with_one_short_glass(study):
    with study.editing() as config:
        config |= {"train": {"compositions": ["SiO2"]}, "validation": None, "train_models": False}


def hold_the_last_run(study, reference):
    """While this lasts, the job cannot end by itself."""
    return locked(study.results / "runs" / list(reference.numbers()[0])[-1])


def test_a_job_can_start_mpi_ranks(study):
    with_one_short_glass(study)
    with study.editing() as config:
        config["engine"] = {"forces": "lammps", "ranks": 2}
    with study.editing("protocol.yaml") as protocol:
        protocol["stages"] = [{"ensemble": "nvt", "temperature_K": 3000, "time_ps": 0.02}]
    assert "1 of 1 runs done" in study.finish(submit(study, "sacct"))[0]


def cancel(job):
    slurm("scancel", job)


def preempt(_job):
    slurm("srun", "--partition=urgent", "--exclusive", "--ntasks=1", "true")


@pytest.mark.parametrize(
    ("polling", "kill", "state"),
    [
        ("sacct", cancel, "CANCELLED by 0"),
        ("squeue", preempt, "PREEMPTED"),
        ("qstat", cancel, "CANCELLED by 0"),
    ],
)
def test_a_job_killed_midway_is_resubmitted_and_changes_no_number(
    study, reference, polling, kill, state
):
    """On this cluster, srun also gives each of the slurm profile's jobs the variables of PMI."""
    earlier = set(jobs("all"))
    process = submit(study, polling)
    with hold_the_last_run(study, reference):
        assert study.wait_for(lambda: len(study.quenches()) >= 1, process), study.finish(process)
        (job,) = jobs("running")  # four short glasses are one job
        kill(job)
        study.wait_for(lambda: job in jobs("cancelled,preempted"), process)
    before = study.quenches()
    study.finish(process)
    assert slurm("sacct", "-nPX", "--format=State", f"--jobs={job}").strip() == state
    assert len(set(jobs("all")) - earlier) == (3 if kill is preempt else 2)
    assert study.quenches().items() >= before.items()
    assert study.numbers() == reference.numbers()


@contextlib.contextmanager
def accounting_down():
    """Stop the private Slurm's slurmdbd, so that every call of sacct fails."""
    daemon = psutil.Process(int(Path("/etc/slurm/slurmdbd.pid").read_text()))
    daemon.terminate()
    daemon.wait(60)
    try:
        yield
    finally:
        subprocess.run(["slurmdbd"], check=True)
        while subprocess.run(["sacct"], capture_output=True).returncode:
            time.sleep(0.2)


@pytest.mark.parametrize(
    ("polling", "arguments", "words"),
    [
        ("sacct", ["--default-resources=slurm_account=nobody"], "account nobody"),
        ("squeue", ["--default-resources=slurm_partition=none"], "Invalid partition name"),
        ("qstat", ["--cluster-generic-submit-cmd=qsub -A nobody"], "Invalid account"),
    ],
)
def test_a_refused_submission_stops_at_once_with_slurms_message(study, polling, arguments, words):
    process = submit(study, polling, *arguments, "--resources=minutes_per_job=0")
    _, stderr = study.finish(process, status=2)
    (message,) = stderr.splitlines()
    assert words in message
    (log,) = study.folder.glob(".snakemake/log/*")
    assert "Trying to restart" not in log.read_text()


def test_snakemake_started_by_hand_stops_at_a_refusal_too(study):
    arguments = ["--profile=profiles/slurm", "--default-resources=slurm_partition=none"]
    _, stderr = study.call("snakemake", *arguments, status=1)
    assert "the cluster refused a job" in stderr and "Trying to restart" not in stderr


def test_a_job_that_can_never_start_is_not_waited_for(study):
    process = submit(study, "sacct", "--default-resources=slurm_partition=short")
    assert "PartitionTimeLimit" in study.finish(process, status=1)[1]
    assert not jobs("pending")


def test_sigterm_cancels_the_jobs_of_a_run_that_ignores_sigint(study, reference):
    """A command that a script starts with & ignores SIGINT. The pauses between polls are 40 s."""
    with hold_the_last_run(study, reference):
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        process = study.start("mdgen", "run", "--profile=slurm")
        signal.signal(signal.SIGINT, handler)
        (job,) = study.wait_for(lambda: jobs("running"), process)
        process.terminate()
        process.wait(timeout=25)
        assert "The same command resumes" in study.finish(process, status=130)[1]
        assert job in jobs("completing,cancelled")


def test_a_campaign_ends_although_every_poll_of_sacct_fails(study):
    """It comes last, because accounting takes a while to catch up afterwards."""
    with_one_short_glass(study)
    with accounting_down():
        assert "1 of 1 runs done" in study.finish(submit(study, "sacct"))[0]


def test_a_fit_spreads_its_quenches_over_the_cluster(study):
    rows = [f"{100 - soda},{soda},{2.2 + soda / 110:.2f}" for soda in (15, 20, 25, 30)]
    (study.folder / "lab.csv").write_text("\n".join(["SiO2 (mol%),Na2O,density", *rows]))
    stage = "{free: Na, rounds: 1, glasses: 4, atoms: 150, jitter: 0.5}"
    config = f"{{protocol: protocol.yaml, score_atoms: 150, score_start: false, stages: {stage}}}"
    (study.folder / "fit.yaml").write_text(config)
    earlier = set(jobs("all"))
    options = ["--latency-wait=2", "--seconds-between-status-checks=1", *POLLING_WITH["squeue"]]
    study.call("mdgen", "fit", "lab.csv", "--config=fit.yaml", "--out=mine.yaml", *options)
    assert len(set(jobs("all")) - earlier) == 3  # two for the round, and one for the score
    assert "Na-O" in (study.folder / "mine.yaml").read_text()
