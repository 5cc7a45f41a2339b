"""Runs a campaign: starts Snakemake, follows the runs, and reports how it ended."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignState
from mdgen.campaign.status_summary import summarize
from mdgen.errors import InputError
from mdgen.files import BUNDLED, user_path
from mdgen.results.campaigns import CampaignStatus
from mdgen.runs.analysis import analysis_name
from mdgen.runs.folder import analysis_file
from mdgen.runs.recipe import Recipe
from mdgen.runs.status import RunStatus, run_status
from mdgen.workflow.run_snakemake import SnakemakeRun, run_snakemake, workflow_options
from mdgen.workflow.work_order import (
    CONFIG_VARIABLE,
    ORDER_VARIABLE,
    WorkOrder,
    new_order_folder,
    read_order,
)

#: Called with the runs' summed progress, their number, and how many have finished.
OnProgress = Callable[[float, int, int], None]
SNAKEFILE = BUNDLED / "Snakefile"


@dataclass(frozen=True)
class CampaignOutcome:
    """How `run_campaign` ended.

    Attributes
    ----------
    exit_status
        0 unless a glass failed, or a job did.
    summary
        As from `campaign_status`. It is None if Snakemake was asked for something other than
        running the campaign, as in a dry run, or if it failed before the first job.
    stdout, stderr
        What Snakemake printed.
    errors
        Why jobs failed, each reason once.
    """

    exit_status: int
    summary: CampaignStatus | None
    stdout: str
    stderr: str
    errors: list[str]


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
        For a bad campaign or bad arguments, or if the cluster refuses the first job.
    OSError
        If the disk is full or read-only.
    """
    folder = _existing(folder)
    order_folder = new_order_folder()
    environment = {ORDER_VARIABLE: str(order_folder)}
    if configfile:
        configfile = user_path(configfile)
        if not configfile.is_file():
            raise InputError(f"there is no config file {configfile}")
        environment[CONFIG_VARIABLE] = str(configfile.absolute())
    watcher = _Watcher(folder / order_folder, ResultsFolder(folder), on_progress)
    try:
        run = run_snakemake(
            SNAKEFILE,
            folder,
            profile=profile,
            snakemake_args=snakemake_args,
            environment=environment,
            on_wait=on_wait,
            on_tick=watcher.report_progress,
            on_end=watcher.sum_up,
        )
    finally:
        shutil.rmtree(folder / order_folder, ignore_errors=True)
    summary, exit_status = watcher.summary, run.exit_status
    if summary is not None and (exit_status or summary["failed"]):
        exit_status = 1
    return CampaignOutcome(exit_status, summary, run.stdout, run.stderr, run.errors)


def config_of_run(
    folder: str | Path, profile: str | None, snakemake_args: Sequence[str]
) -> tuple[Path | None, dict[str, Any]]:
    """The config file, if any, and the overrides that `run_campaign` would take from these."""
    from mdgen.workflow import arguments

    folder = _existing(folder)
    all_arguments = [*workflow_options(SNAKEFILE, folder, profile), *snakemake_args]
    with chdir(folder):
        _, options = arguments.parse(all_arguments)
    for target in options.targets:
        if not Path(target).is_relative_to("results"):
            raise InputError(f"unexpected argument '{target}'; name a folder with --directory")
    configfile = folder / options.configfile[0] if options.configfile else None
    return configfile, arguments.config_overrides(options)


def _existing(folder: str | Path) -> Path:
    folder = user_path(folder)
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; `mdgen init DIR` starts a campaign")
    return folder


class _Watcher:
    """Follows a campaign through its run folders, which works wherever the jobs run."""

    def __init__(
        self, order_folder: Path, results: ResultsFolder, on_progress: OnProgress | None
    ) -> None:
        self.order_folder = order_folder
        self.results = results
        self.on_progress = on_progress
        self.summary: CampaignStatus | None = None
        self.finished: set[int] = set()

    @cached_property
    def order(self) -> WorkOrder:
        """It exists only once Snakemake has read the Snakefile."""
        return read_order(self.order_folder)

    @cached_property
    def recipes(self) -> dict[int, Recipe]:
        """The recipe of each glass that is in a job, by its index in the campaign."""
        campaign = self.order.campaign
        indices = [index for job in self.order.jobs.values() for index in job.glasses]
        return {index: campaign.recipe(campaign.glasses[index]) for index in indices}

    def report_progress(self) -> None:
        if self.on_progress is None:
            return
        under_way = 0.0
        for index in self.recipes.keys() - self.finished:
            status = self._status(index)
            if status.state in ("done", "failed"):
                self.finished.add(index)
            else:
                under_way += status.fraction_done
        self.on_progress(len(self.finished) + under_way, len(self.recipes), len(self.finished))

    def _status(self, index: int) -> RunStatus:
        recipe = self.recipes[index]
        folder = self.results.runs / recipe.name
        if index not in self.order.sources:
            return run_status(recipe, folder)
        # This glass comes from a dataset, so its job only analyses it.
        is_analysed = analysis_file(folder, recipe.measurement, analysis_name()).exists()
        return RunStatus("done" if is_analysed else "pending")

    def sum_up(self, run: SnakemakeRun) -> None:
        """Make the summary, while no other campaign can change the results."""
        had_nothing_to_do = run.exit_status == 0 and not run.only_asked
        if run.started_jobs or had_nothing_to_do:
            self.summary = cast(
                CampaignStatus, summarize(CampaignState(self.order.campaign, self.results))
            )
