"""Runs a campaign: starts Snakemake, follows the runs, and reports how it ended."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from mdgen.campaign.config import read_config
from mdgen.campaign.results import ResultsFolder
from mdgen.campaign.state import CampaignState
from mdgen.campaign.summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED, user_path
from mdgen.runs.analysis import analysis_name
from mdgen.runs.folder import analysis_file
from mdgen.runs.recipe import Recipe
from mdgen.runs.status import RunStatus, run_status
from mdgen.workflow.work_order import (
    ORDER_FILE,
    ORDER_VARIABLE,
    STARTED_FILE,
    STOPPED_FILE,
    WAITING_FILE,
    new_order_folder,
    read_order,
)

#: Called with the runs' summed progress, their number, and how many have finished.
OnProgress = Callable[[float, int, int], None]
_SETS_PARALLELISM = ("-j", "--jobs", "-e", "--executor", "--profile")


@dataclass(frozen=True)
class CampaignOutcome:
    """How `run_campaign` ended.

    Attributes
    ----------
    exit_status
        0 unless a glass failed, or a job did.
    summary
        As from `campaign_status`. None if Snakemake started nothing although work is left, as in
        a dry run, or if it printed something else that it was asked for.
    stdout, stderr
        What Snakemake printed.
    """

    exit_status: int
    summary: dict[str, Any] | None
    stdout: str
    stderr: str

    @property
    def errors(self) -> list[str]:
        """The distinct messages of mdgen's own jobs."""
        lines = [line for line in self.stderr.splitlines() if line.startswith("error: ")]
        return list(dict.fromkeys(line.removeprefix("error: ") for line in lines))


def run_campaign(
    folder: str | Path = ".",
    configfile: str | Path | None = None,
    *,
    profile: str | Path | None = None,
    snakemake_args: Sequence[str] = (),
    on_progress: OnProgress | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> CampaignOutcome:
    """Do whatever a campaign still lacks, on all cores or through a profile.

    Parameters
    ----------
    folder
        Gets ``results/``. Snakemake runs in it.
    configfile
        By default ``config.yaml`` in `folder`.
    profile
        ``slurm``, ``generic``, or any Snakemake profile. The folder's own copy comes first.
    snakemake_args
        Passed on, such as ``["--cores", "4"]``.
    on_wait
        Called once if another campaign is running in `folder`, and this one must wait for it.

    Raises
    ------
    InputError
        For a bad campaign or bad arguments, before any job starts.
    """
    folder = user_path(folder)
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; `mdgen init DIR` starts a campaign")
    options = []
    if configfile:
        configfile = user_path(configfile)
        read_config(configfile)  # or Snakemake would meet a fault first, with a traceback
        options.append(f"--configfile={configfile.absolute()}")
    if profile:
        found = _find_profile(folder, profile)
        if (folder / found).resolve() != BUNDLED / "profiles/default":  # which always applies
            options.append(f"--profile={found}")
    if not any(each.startswith(_SETS_PARALLELISM) for each in [*options, *snakemake_args]):
        options.append("--cores=all")
    command = [sys.executable, "-P", "-m", "snakemake", *options]
    command += ["--snakefile", str(BUNDLED / "Snakefile"), *snakemake_args]
    order_folder = new_order_folder()
    environment = os.environ | {ORDER_VARIABLE: str(order_folder)}
    try:
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=stdout, stderr=stderr
            )
            try:
                if _starts_jobs(process, folder / order_folder, on_wait) and on_progress:
                    _follow(process, folder / order_folder, ResultsFolder(folder), on_progress)
                process.wait()
            finally:
                _stop(process, folder / order_folder)
            printed = _text(stdout), _text(stderr)
        return _outcome(process.returncode, *printed, folder / order_folder, ResultsFolder(folder))
    finally:
        shutil.rmtree(folder / order_folder, ignore_errors=True)


def _find_profile(folder: Path, profile: str | Path) -> Path | str:
    """Relative to `folder` where it lies in it, since Snakemake does not quote its scripts."""
    places = (Path("profiles", profile), Path(profile).absolute(), BUNDLED / "profiles" / profile)
    return next((place for place in places if any((folder / place).glob("*.yaml"))), profile)


def _starts_jobs(
    process: subprocess.Popen, order_folder: Path, on_wait: Callable[[], None]
) -> bool:
    """Wait until Snakemake starts its jobs, or ends without."""
    announced = False
    while not (order_folder / STARTED_FILE).exists():
        if not announced and (announced := (order_folder / WAITING_FILE).exists()):
            on_wait()
        if _has_ended(process, within_seconds=0.2):
            return False
    return True


def _follow(
    process: subprocess.Popen, order_folder: Path, results: ResultsFolder, on_progress: OnProgress
) -> None:
    """Report progress from the run folders, which works wherever the jobs run."""
    order = read_order(order_folder)
    campaign, indices = order.campaign, [i for job in order.jobs.values() for i in job.glasses]
    left = {index: campaign.recipe(campaign.glasses[index]) for index in indices}
    total = len(left)
    while True:
        start = time.monotonic()
        statuses = {i: _status(recipe, results, i in order.sources) for i, recipe in left.items()}
        left = {i: left[i] for i in left if statuses[i].state in ("running", "pending")}
        finished = total - len(left)
        on_progress(finished + sum(statuses[i].fraction_done for i in left), total, finished)
        # A large campaign is looked at less often, to spare a shared file system.
        if _has_ended(process, within_seconds=max(1, 100 * (time.monotonic() - start))):
            return


def _status(recipe: Recipe, results: ResultsFolder, only_analysed: bool) -> RunStatus:
    folder = results.runs / recipe.name
    if not only_analysed:
        return run_status(recipe, folder)
    done = analysis_file(folder, recipe.measurement, analysis_name()).exists()
    return RunStatus("done" if done else "pending")


def _has_ended(process: subprocess.Popen, within_seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(within_seconds)
    return process.returncode is not None


def _stop(process: subprocess.Popen, order_folder: Path) -> None:
    """End Snakemake and its local jobs. SIGTERM alone would have it wait for them."""
    if process.poll() is not None:
        return
    with suppress(OSError):
        (order_folder / STOPPED_FILE).touch()
    import psutil

    process.terminate()
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "mdgen.workflow.jobs" in child.cmdline():
                    child.terminate()
    # This cancels cluster jobs. Ctrl-C has sent one already, and a second would cut that short.
    if not _has_ended(process, within_seconds=10):
        process.send_signal(signal.SIGINT)
    process.wait()


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read().decode(errors="replace")


def _refusal(stderr: str) -> str:
    """Why Snakemake refused its arguments, without its usage text or traceback."""
    if missing := re.search(r"--executor.*invalid choice: '(slurm|cluster-generic)'", stderr):
        return (
            f"Snakemake's {missing[1]} executor is not installed; beside mdgen, "
            f"run `pip install snakemake-executor-plugin-{missing[1]}`"
        )
    if missing := re.search(r"profile directory given \((.*)\), but no", stderr):
        return f"profile '{missing[1]}' is not slurm, generic, default or a Snakemake profile"
    return "Snakemake: " + re.sub(r"^.*?[Ee]rror: ", "", stderr.strip().splitlines()[-1])


def _outcome(
    status: int, stdout: str, stderr: str, order_folder: Path, results: ResultsFolder
) -> CampaignOutcome:
    outcome = CampaignOutcome(status, None, stdout, stderr)
    if status == 2 and outcome.errors:
        raise InputError(outcome.errors[0])
    if not (order_folder / ORDER_FILE).exists():
        if status > 0 and stderr.strip() and ".smk" not in stderr:  # it never read the workflow
            raise InputError(_refusal(stderr))
        return outcome
    order = read_order(order_folder)
    had_nothing_to_do = not (status or stdout or order.stale)
    if not (had_nothing_to_do or (order_folder / STARTED_FILE).exists()):
        return outcome
    summary = summarize(CampaignState(order.campaign, results))
    return CampaignOutcome(1 if status or summary["failed"] else 0, summary, stdout, stderr)
