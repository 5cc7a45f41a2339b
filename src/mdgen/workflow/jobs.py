"""The jobs that the workflow's rules start: ``python -m mdgen.workflow.jobs STAGE [JOB]``.

Each runs in the campaign's folder and takes its settings from the order, not from config.yaml.
"""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from mdgen.campaign.results import ResultsFolder
from mdgen.campaign.state import CampaignState, models_stamp
from mdgen.campaign.summary import missing_runs, summarize
from mdgen.dataset.read import read_rows
from mdgen.dataset.rows import BASE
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
    by_source: dict[Path | None, list[Recipe]] = {}
    for index in order.jobs[job].glasses:
        recipe = campaign.recipe(campaign.glasses[index])
        by_source.setdefault(order.sources.get(index), []).append(recipe)
    # Untouched glasses first: one that crashed the process, or that another holds, delays none.
    own = sorted(by_source.get(None, []), key=lambda recipe: (RESULTS.runs / recipe.name).exists())
    succeeded = [_attempt(recipe.name, _make, recipe) for recipe in own]
    for source, recipes in by_source.items():
        for record in _good_records(recipes, source):
            folder = RESULTS.runs / record.run_id
            succeeded.append(_attempt(f"analysing {folder.name}", stored_analysis, record, folder))
    return all(succeeded)


def _make(recipe: Recipe) -> None:
    from mdgen.runs.execute import execute

    record = execute(recipe, RESULTS.runs / recipe.name)
    print(recipe.name, "done" if record.ok else "failed", flush=True)


def _good_records(recipes: list[Recipe], source: Path | None) -> Iterator[RunRecord]:
    """From a dataset, or else from their own folders."""
    if source:
        keys = [(recipe.name, recipe.measurement) for recipe in recipes]
        yield from (row.record for row in read_rows(source, keys))
    else:
        records = (read_record(recipe, RESULTS.runs / recipe.name) for recipe in recipes)
        yield from (record for record in records if record and record.ok)


def collect(order: WorkOrder) -> bool:
    from mdgen.campaign.collect import collect

    collect(CampaignState(order.campaign, RESULTS))
    return True


def train(order: WorkOrder) -> bool:
    from mdgen.models.md.from_dataset import train_models

    campaign = order.campaign
    RESULTS.set_stamp("models", "")
    RESULTS.validation.unlink(missing_ok=True)
    settings, run_ids = campaign.config.models, campaign.base_run_ids()
    train_models(RESULTS.dataset, campaign.potential, settings, RESULTS.models, run_ids=run_ids)
    RESULTS.set_stamp("models", models_stamp(campaign, RESULTS))
    return True


def validate(order: WorkOrder) -> bool:
    from mdgen.report.validation import validate_models

    paths = RESULTS.dataset, RESULTS.models, RESULTS.validation, RESULTS.figures
    validate_models(*paths, run_ids=order.campaign.base_run_ids())
    return True


def report(order: WorkOrder) -> bool:
    from mdgen.report.page.write import write_report

    state = CampaignState(order.campaign, RESULTS)
    RESULTS.set_stamp("report", "")
    write_report(
        RESULTS.dataset,
        RESULTS.report,
        validation=RESULTS.validation if state.scores_are_current else None,
        missing=missing_runs(state),
        force=True,
    )
    RESULTS.set_stamp("report", state.report_stamp())
    return True


def check(order: WorkOrder) -> bool:
    """Fail if anything is missing. This alone turns a failed glass into an exit status."""
    summary = summarize(CampaignState(order.campaign, RESULTS))
    print(f"{summary['done']} of {summary['runs']} runs are done")
    return summary["complete"]


def salvage(order: WorkOrder, *failed_rules: str) -> bool:
    """Run the stages that a failed job blocks, on what exists. It ends with the report."""
    if "simulate" in failed_rules:
        state = CampaignState(order.campaign, RESULTS)
        if not state.dataset_is_current:
            collect(order)
            state = CampaignState(order.campaign, RESULTS)
        done = {(x.glass.split, x.glass.variant) for x in state.runs if x.status.state == "done"}
        can_train = order.campaign.config.train_models and ("train", BASE) in done
        if can_train and not state.scores_are_current and _attempt("train", train, order):
            _attempt("validate", validate, order)
    return CampaignState(order.campaign, RESULTS).report_is_current or report(order)


def _attempt(what: str, action: Callable[..., object], *arguments: object) -> bool:
    """Whether `action` ran to its end. If not, its error is printed and the job goes on."""
    try:
        action(*arguments)
    except Exception as error:
        _print_error(error, what)
        return False
    return True


def _print_error(error: Exception, where: str) -> None:
    traceback.print_exception(error)
    print(f"error: {where}: {str(error) or type(error).__name__}", file=sys.stderr, flush=True)


def main(stage: str, *arguments: str) -> int:
    stages: list[Callable[..., bool]]
    stages = [engine, simulate, collect, train, validate, report, check, salvage]
    run = {function.__name__: function for function in stages}[stage]
    try:
        return 0 if run(read_order(Path(os.environ[ORDER_VARIABLE])), *arguments) else 1
    except Exception as error:
        _print_error(error, stage)
        return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
