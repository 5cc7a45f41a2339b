"""What one start of Snakemake has to do: the unfinished runs, grouped into jobs.

Snakemake deletes a failed job's outputs and forgets why it ran a job once .snakemake/ is lost.
So it never owns a run's files: it is told which runs are unfinished and which stages are stale.
"""

import heapq
import math
import time
import uuid
from pathlib import Path

from mdgen.campaign import cost
from mdgen.campaign.definition import Campaign
from mdgen.campaign.results_folder import STAGES, Stage
from mdgen.campaign.run_states import CampaignRun, CampaignState
from mdgen.files import atomic_write
from mdgen.schema import StrictModel

#: The environment variable that takes the order's folder to every job, on every node.
ORDER_VARIABLE = "MDGEN_ORDER"
ORDER_FILE = "order.json"
#: Takes the --configfile of `mdgen run` to the Snakefile. Snakemake's own option would have
#: Snakemake read the file first, and end with a traceback where mdgen names the fault.
CONFIG_VARIABLE = "MDGEN_CONFIG"


class Job(StrictModel):
    """The glasses that one process makes in turn, given by their indices in the campaign."""

    glasses: tuple[int, ...]
    seconds: float
    memory_mb: int

    def runtime_minutes(self, attempt: int) -> int:
        """A limit that allows for a slow node and a retry, and doubles at each resubmission."""
        first_limit = 10 + math.ceil(3 * self.seconds / 60)
        return first_limit * 2 ** (attempt - 1)


class WorkOrder(StrictModel):
    """A campaign, its jobs by name, and the later stages that must run again.

    Attributes
    ----------
    sources
        Some glasses lie in a dataset and lack only their structure results. This gives that
        dataset for the index of each.
    """

    campaign: Campaign
    jobs: dict[str, Job]
    sources: dict[int, Path]
    stale: tuple[Stage, ...]


def make_order(state: CampaignState, *, minutes_per_job: float, slots: int = 1) -> WorkOrder:
    """Share the unfinished runs among jobs of equal length.

    `slots` is the number of jobs that run at once. The number of jobs is a multiple of it, so that
    no core is idle at the end.
    """
    engine = state.campaign.config.engine
    left = {index: run for index, run in enumerate(state.runs) if run.needs_job}
    if engine.ranks > 1 and not all(run.finished for run in left.values()):
        from mdgen.simulate.ranks import launch_command

        launch_command(engine)  # refuses a missing launcher now, and not in every job

    seconds = {index: _seconds_left(run) for index, run in left.items()}
    seconds_per_slot = sum(seconds.values()) / slots
    seconds_per_job = max(60 * minutes_per_job, 1e-3)  # 0 minutes gives each glass its own job
    job_count = min(len(left), slots * math.ceil(seconds_per_slot / seconds_per_job))
    jobs = {}
    for glasses in _deal(seconds, job_count):
        name = left[glasses[0]].name
        if len(glasses) > 1:
            name += f"_and_{len(glasses) - 1}_more"
        jobs[name] = Job(
            glasses=tuple(glasses),
            seconds=sum(seconds[index] for index in glasses),
            memory_mb=max(cost.memory_mb(left[index].recipe) for index in glasses),
        )
    return WorkOrder(
        campaign=state.campaign,
        jobs=jobs,
        sources={index: run.source for index, run in left.items() if run.source},
        stale=_stale_stages(state, has_jobs=bool(jobs)),
    )


def _stale_stages(state: CampaignState, *, has_jobs: bool) -> tuple[Stage, ...]:
    """The first stage that must run again, and all that follow it."""
    wanted: tuple[Stage, ...] = STAGES
    if not state.campaign.config.train_models:
        wanted = ("dataset", "report")
    for position, stage in enumerate(wanted):
        if has_jobs or not state.is_current(stage):
            return wanted[position:]
    return ()


def _seconds_left(run: CampaignRun) -> float:
    """The estimated wall time that a run still needs."""
    seconds = cost.analysis_seconds(run.recipe)
    if not run.finished:
        md_seconds = cost.md_seconds(run.recipe) * (1 - run.status.fraction_done)
        seconds += md_seconds / run.recipe.engine.cores + cost.other_seconds(run.recipe)
    return seconds


def _deal(seconds: dict[int, float], job_count: int) -> list[list[int]]:
    """Share out the runs, longest first, each to the job that has the least work so far.

    Equal numbers of runs would not do, because those of a sweep can differ a hundredfold.
    """
    jobs: list[list[int]] = [[] for _ in range(job_count)]
    loads = [(0.0, number) for number in range(job_count)]  # a heap, with the least busy job first
    for index in sorted(seconds, key=lambda index: seconds[index], reverse=True):
        load, number = loads[0]
        heapq.heapreplace(loads, (load + seconds[index], number))
        jobs[number].append(index)
    return [sorted(job) for job in jobs]


def new_order_folder() -> Path:
    """A place of its own for each start, so that no start disturbs another's jobs."""
    return Path(".snakemake/mdgen", f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}")


def write_order(order: WorkOrder, folder: Path) -> None:
    with atomic_write(folder / ORDER_FILE) as scratch:
        scratch.write_text(order.model_dump_json(), encoding="utf-8")


def read_order(folder: Path) -> WorkOrder:
    return WorkOrder.model_validate_json((folder / ORDER_FILE).read_bytes())
