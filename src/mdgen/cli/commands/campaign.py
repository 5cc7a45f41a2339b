"""``mdgen init``, ``plan``, ``run`` and ``status``."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from mdgen.cli.printing import AsJson, print_result, progress_bar

Folder = Annotated[
    Path, typer.Option("--directory", "-d", metavar="DIR", help="The campaign's folder.")
]
ConfigFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use this file in place of config.yaml.")
]
Profile = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="slurm, generic or your own.")
]
#: Lets a command take the arguments that are meant for Snakemake.
TAKES_SNAKEMAKE_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
#: How many runs in each state the summary lists by name.
_MOST_LISTED = {"running": 100, "failed": 100, "pending": 10}


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    campaign: Annotated[
        str, typer.Option(metavar="NAME", help="default, tiny, sweep, pilot or reference.")
    ] = "default",
) -> None:
    """Make a campaign folder."""
    from mdgen.api.campaign import init_campaign

    config_file = init_campaign(folder, campaign)
    print(f"Wrote {config_file}. Next: cd {shlex.quote(str(folder))} && mdgen plan && mdgen run")


def plan(
    context: typer.Context,
    folder: Folder = Path(),
    configfile: ConfigFile = None,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Check a campaign and estimate the work left.

    It takes the arguments of `run`, such as --config seed=2.
    """
    from mdgen.api.campaign import plan_campaign

    configfile, overrides = _config_as_in_run(folder, configfile, profile, context.args)
    print_result(plan_campaign(folder, configfile, overrides=overrides), as_json)


def status(
    context: typer.Context,
    folder: Folder = Path(),
    configfile: ConfigFile = None,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Show what is done, running and failed, and why.

    It takes the arguments of `run`, such as --config seed=2.
    """
    from mdgen.api.campaign import campaign_status

    configfile, overrides = _config_as_in_run(folder, configfile, profile, context.args)
    print_summary(campaign_status(folder, configfile, overrides=overrides), as_json)


def _config_as_in_run(
    folder: Path, configfile: Path | None, profile: str | None, snakemake_args: list[str]
) -> tuple[Path | None, dict[str, Any]]:
    """The config file and the overrides that `run` would use, given the same arguments."""
    if not (profile or snakemake_args):
        return configfile, {}  # this spares the second that importing Snakemake takes
    from mdgen.workflow.launch import config_of_run

    named_by_snakemake, overrides = config_of_run(folder, profile, snakemake_args)
    return configfile or named_by_snakemake, overrides


def run(
    context: typer.Context,
    folder: Folder = Path(),
    configfile: ConfigFile = None,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Run a campaign, or whatever it still lacks.

    Other arguments go to Snakemake, such as --cores 4 or --dry-run.
    """
    from mdgen.workflow.launch import run_campaign

    with resumable(), progress_bar("Starting") as update:

        def show_progress(progress: float, total: int, finished: int) -> None:
            is_simulating = finished < total
            activity = f"Finished {finished} of {total}" if is_simulating else "Writing the results"
            update(progress, total, activity)

        outcome = run_campaign(
            folder,
            configfile,
            profile=profile,
            snakemake_args=context.args,
            on_progress=show_progress,
            on_wait=announce_wait,
        )
    summary = outcome.summary
    if summary is None:
        sys.stderr.write(outcome.stderr)
        sys.stdout.write(outcome.stdout)
        raise typer.Exit(outcome.exit_status)
    if outcome.errors or (outcome.exit_status and not _only_glasses_failed(summary)):
        print_job_errors(outcome.errors, outcome.stderr)
    print_summary(summary, as_json)
    raise typer.Exit(outcome.exit_status)


@contextmanager
def resumable() -> Iterator[None]:
    """End with a short message and exit status 130 if the user stops a workflow."""
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. The same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None


def announce_wait() -> None:
    """Say that another workflow has the folder."""
    from mdgen.workflow.messages import WAITING_TEXT

    print(WAITING_TEXT, file=sys.stderr)


def print_job_errors(errors: list[str], snakemake_stderr: str) -> None:
    """Print why jobs failed, or the end of Snakemake's output if no job gave a reason."""
    lines = [f"error: {message}" for message in errors[:10]]
    print(*(lines or snakemake_stderr.splitlines()[-40:]), sep="\n", file=sys.stderr)


def _only_glasses_failed(summary: Mapping[str, Any]) -> bool:
    """Whether the failed glasses that the summary lists are all that is wrong."""
    return summary["failed"] > 0 and summary["pending"] == 0


def print_summary(summary: Mapping[str, Any], as_json: bool = False) -> None:
    """Print what is missing, the scores, and where the results are."""
    if as_json:
        print_result(summary, as_json)
        return
    _print_runs(summary)
    if len(summary["variants"]) > 1:
        print()
        print_result(summary["variants"], as_json=False)
    if summary["scores"]:
        from mdgen.report.tables import scores_table

        print(f"\n{scores_table(summary['scores'])}")
    names = ("dataset", "models", "validation", "figures", "report")
    paths = {name: summary[name] for name in names if summary[name]}
    if paths:
        print()
        print_result(paths, as_json=False)
    if summary["failed"]:
        print("\nFailed runs are not used. Raise `retries` to try them again with new seeds.")
    if not (summary["complete"] or summary["running"] or _only_glasses_failed(summary)):
        print("\nThe campaign is not finished. `mdgen run` does the rest.")


def _print_runs(summary: Mapping[str, Any]) -> None:
    """Print the counts, and then the runs that are not done or not analysed."""
    counts = [f"{summary[state]} {state}" for state in _MOST_LISTED if summary[state]]
    print(", ".join([f"{summary['done']} of {summary['runs']} runs done", *counts]))
    for state, most in _MOST_LISTED.items():
        runs = [run for run in summary["missing"] if run["state"] == state]
        for run in runs[:most]:
            note = f"{run['fraction_done']:.0%}"
            if state == "failed":
                note = f"{run['cause']}: {run['detail']}"
            print(f"  {state:<7}  {run['run']}  {note}")
        if len(runs) > most:
            print(f"  {state:<7}  and {len(runs) - most} more, which --json lists")
    unanalysed = summary["done"] - summary["analysed"]
    if unanalysed:
        print(f"  the structure of {unanalysed} is still to be analysed")
    for run in summary["analysis_errors"][: _MOST_LISTED["failed"]]:
        print(f"  not analysed  {run['run']}  {run['error']}")
