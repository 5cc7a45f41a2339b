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
from mdgen.campaign.state import CampaignRun, CampaignState
from mdgen.files import atomic_write
from mdgen.schema import StrictModel

#: The environment variable that takes the order's folder to every job, on every node.
ORDER_VARIABLE = "MDGEN_ORDER"
ORDER_FILE = "order.json"
#: Appears beside the order once Snakemake starts jobs, as it does not for a dry run.
STARTED_FILE = "started"
#: Appears before that, if another Snakemake is at work in the folder.
WAITING_FILE = "waiting"
#: Appears when the user stops `mdgen run`, who does not want to wait for the later stages.
STOPPED_FILE = "stopped"
WAITING_MESSAGE = "Waiting for the campaign that is running in this folder."


class Job(StrictModel):
    """Glasses that one process makes in turn, as indices into the campaign's."""

    glasses: tuple[int, ...]
    seconds: float
    memory_mb: int

    def runtime_minutes(self, attempt: int) -> int:
        """A limit that allows for a slow node and a retry, and doubles at each resubmission."""
        return (10 + math.ceil(3 * self.seconds / 60)) * 2 ** (attempt - 1)


class WorkOrder(StrictModel):
    """A campaign, its jobs by name, and the later stages that must run again.

    Attributes
    ----------
    sources
        The dataset of each glass that lies in one and lacks only its structure results.
    """

    campaign: Campaign
    jobs: dict[str, Job]
    sources: dict[int, Path]
    stale: tuple[str, ...]


def make_order(state: CampaignState, *, minutes_per_job: float, slots: int = 1) -> WorkOrder:
    """Deal the unfinished runs into equal jobs, as many as keep `slots` equally busy."""
    state.check_datasets()
    engine = state.campaign.config.engine
    left = {index: run for index, run in enumerate(state.runs) if run.needs_job}
    seconds = {index: _seconds(run) for index, run in left.items()}
    if engine.ranks > 1 and not all(run.finished for run in left.values()):
        from mdgen.simulate.ranks import launch_command

        launch_command(engine)  # refuses a missing launcher now, and not in every job
    rounds = math.ceil(sum(seconds.values()) / slots / max(60 * minutes_per_job, 1e-3))
    jobs = {}
    for glasses in _dealt(seconds, min(len(seconds), rounds * slots)):
        others = f"_and_{len(glasses) - 1}_more" if len(glasses) > 1 else ""
        jobs[state.runs[glasses[0]].name + others] = Job(
            glasses=tuple(glasses),
            seconds=sum(seconds[index] for index in glasses),
            memory_mb=max(cost.memory_mb(state.runs[index].recipe) for index in glasses),
        )
    learned = not state.campaign.config.train_models or state.models_are_current
    current = {
        "dataset": not jobs and state.dataset_is_current,
        "models": learned,
        "report": not jobs and learned and state.report_is_current,
    }
    return WorkOrder(
        campaign=state.campaign,
        jobs=jobs,
        sources={index: run.source for index, run in left.items() if run.source},
        stale=tuple(stage for stage in current if not current[stage]),
    )


def _seconds(run: CampaignRun) -> float:
    seconds = cost.analysis_seconds(run.recipe)
    if not run.finished:
        md_seconds = cost.md_seconds(run.recipe) * (1 - run.status.fraction_done)
        seconds += md_seconds / run.recipe.engine.cores + cost.other_seconds(run.recipe)
    return seconds


def _dealt(seconds: dict[int, float], count: int) -> list[list[int]]:
    """Longest first, each to the least busy job: a sweep's runs can differ a hundredfold."""
    jobs: list[list[int]] = [[] for _ in range(count)]
    loads = [(0.0, number) for number in range(count)]
    for index in sorted(seconds, key=seconds.__getitem__, reverse=True):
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
