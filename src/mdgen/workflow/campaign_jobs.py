"""The jobs that the workflow's rules start: ``python -m mdgen.workflow.campaign_jobs STAGE [JOB]``.

Each runs in the campaign's folder and takes its settings from the order, not from config.yaml.
"""

import os
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignState, models_inputs
from mdgen.campaign.status_summary import missing_runs, summarize
from mdgen.dataset.read import read_rows
from mdgen.dataset.rows import BASE
from mdgen.errors import InputError, describe
from mdgen.runs.analysis import stored_analysis
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import RunRecord, read_record
from mdgen.workflow.work_order import ORDER_VARIABLE, WorkOrder, read_order

RESULTS = ResultsFolder()


def engine(order: WorkOrder) -> bool:
    """Start LAMMPS as the jobs will."""
    from mdgen.simulate.lammps_session import Session

    with Session(order.campaign.config.engine.lammps_args):
        return True


def simulate(order: WorkOrder, job: str) -> bool:
    """Make a job's glasses in turn, and then analyse them, so that no analysis can cost a glass.

    A failed glass is a record, and so no failure of the job.
    """
    campaign = order.campaign
    # The glasses that need MD are under None. The others lie in a dataset and need only analysis.
    recipes_by_source: dict[Path | None, list[Recipe]] = defaultdict(list)
    for index in order.jobs[job].glasses:
        recipe = campaign.recipe(campaign.glasses[index])
        recipes_by_source[order.sources.get(index)].append(recipe)

    # A glass that was begun comes last: it may have crashed a job, or another job may hold it.
    succeeded = []
    for recipe in sorted(recipes_by_source[None], key=_was_begun):
        succeeded.append(_attempt(recipe.name, _make, recipe))
    for source, recipes in recipes_by_source.items():
        for record in _good_records(recipes, source):
            folder = RESULTS.runs / record.run_id
            succeeded.append(_attempt(f"analysing {folder.name}", stored_analysis, record, folder))
    return all(succeeded)


def _was_begun(recipe: Recipe) -> bool:
    return (RESULTS.runs / recipe.name).exists()


def _make(recipe: Recipe) -> None:
    from mdgen.runs.execute import execute

    record = execute(recipe, RESULTS.runs / recipe.name)
    print(recipe.name, "done" if record.ok else "failed", flush=True)


def _good_records(recipes: list[Recipe], source: Path | None) -> Iterator[RunRecord]:
    """The records of the good runs, from the dataset `source` or else from their own folders."""
    if source:
        keys = [(recipe.name, recipe.measurement) for recipe in recipes]
        for row in read_rows(source, keys):
            yield row.record
    else:
        for recipe in recipes:
            record = read_record(recipe, RESULTS.runs / recipe.name)
            if record and record.ok:
                yield record


def collect(order: WorkOrder) -> bool:
    """Write the dataset."""
    from mdgen.campaign.collect import collect

    collect(CampaignState(order.campaign, RESULTS))
    return True


# Each of the next three notes its inputs before it starts. So if it outlives its Snakemake and
# another one changes those inputs meanwhile, its files do not pass for current.


def train(order: WorkOrder) -> bool:
    """Train the models on the dataset."""
    from mdgen.models.md.from_dataset import train_models

    campaign = order.campaign
    inputs = models_inputs(campaign, RESULTS)
    RESULTS.remove_from("models")
    settings = campaign.config.models
    run_ids = campaign.base_run_ids()
    train_models(RESULTS.dataset, campaign.potential, settings, RESULTS.models, run_ids=run_ids)
    RESULTS.set_stamp("models", inputs)
    return True


def validate(order: WorkOrder) -> bool:
    """Score the models."""
    from mdgen.report.validation import validate_models

    inputs = CampaignState(order.campaign, RESULTS).inputs_of("scores")
    RESULTS.remove_from("scores")
    run_ids = order.campaign.base_run_ids()
    validate_models(RESULTS.dataset, RESULTS.models, RESULTS.validation, RESULTS.figures, run_ids)
    RESULTS.set_stamp("scores", inputs)
    return True


def report(order: WorkOrder) -> bool:
    """Write the report, with the scores if they are current."""
    from mdgen.report.page.write import write_report

    state = CampaignState(order.campaign, RESULTS)
    inputs = state.inputs_of("report")
    RESULTS.remove("report")
    validation = RESULTS.validation if state.is_current("scores") else None
    write_report(
        RESULTS.dataset, RESULTS.report, validation=validation, missing=missing_runs(state)
    )
    RESULTS.set_stamp("report", inputs)
    return True


def check(order: WorkOrder) -> bool:
    """Fail if anything is missing. This alone turns a failed glass into an exit status."""
    summary = summarize(CampaignState(order.campaign, RESULTS))
    print(f"{summary['done']} of {summary['runs']} runs are done")
    return summary["complete"]


def salvage(order: WorkOrder, *failed_rules: str) -> bool:
    """Run the stages that a failed job blocks, on the runs that exist. It ends with the report."""
    state = CampaignState(order.campaign, RESULTS)
    if "simulate" in failed_rules:
        if not state.is_current("dataset"):
            collect(order)
        must_train = _can_train(state) and not state.is_current("scores")
        if must_train and _attempt("train", train, order):
            _attempt("validate", validate, order)
    return state.is_current("report") or report(order)


def _can_train(state: CampaignState) -> bool:
    """Whether models are wanted, and there is a good run for them to learn from."""
    if not state.campaign.config.train_models:
        return False
    good_glasses = [run.glass for run in state.runs if run.status.state == "done"]
    return any(glass.split == "train" and glass.variant == BASE for glass in good_glasses)


def _attempt(what: str, action: Callable[..., object], *arguments: object) -> bool:
    """Whether `action` ran to its end. If not, its error is printed and the job goes on."""
    try:
        action(*arguments)
    except Exception as error:
        _print_error(error, what)
        return False
    return True


def _print_error(error: Exception, where: str) -> None:
    """Write the line that `mdgen run` shows. Only an unforeseen error gets a traceback too."""
    if not isinstance(error, InputError | OSError):
        traceback.print_exception(error)
    print(f"error: {where}: {describe(error)}", file=sys.stderr, flush=True)


def main(stage: str, *arguments: str) -> int:
    """Run the function of this module that is called `stage`, and return the exit status."""
    stages: list[Callable[..., bool]]
    stages = [engine, simulate, collect, train, validate, report, check, salvage]
    stage_by_name = {function.__name__: function for function in stages}
    try:
        order = read_order(Path(os.environ[ORDER_VARIABLE]))
        succeeded = stage_by_name[stage](order, *arguments)
    except Exception as error:
        _print_error(error, stage)
        return 1
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
