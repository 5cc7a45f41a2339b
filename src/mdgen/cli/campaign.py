"""``mdgen init``, ``plan``, ``run`` and ``status``."""

import shlex
import signal
import sys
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


def plan(folder: Folder = Path(), configfile: ConfigFile = None, as_json: AsJson = False) -> None:
    """Check a campaign and estimate the work left."""
    from mdgen.api.campaign import plan_campaign

    print_result(plan_campaign(folder, configfile), as_json)


def status(folder: Folder = Path(), configfile: ConfigFile = None, as_json: AsJson = False) -> None:
    """Show what is done, running and failed, and why."""
    from mdgen.api.campaign import campaign_status

    print_summary(campaign_status(folder, configfile), as_json)


def run(
    context: typer.Context,
    folder: Folder = Path(),
    configfile: ConfigFile = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="slurm, generic or your own.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a campaign, or whatever it still lacks.

    Other arguments go to Snakemake, such as --cores 4 or --dry-run.
    """
    from mdgen.workflow.launch import run_campaign
    from mdgen.workflow.work_order import WAITING_MESSAGE

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar("Starting") as update:
            outcome = run_campaign(
                folder,
                configfile,
                profile=profile,
                snakemake_args=context.args,
                on_progress=lambda progress, total, finished: update(
                    progress, total, _activity(finished, total)
                ),
                on_wait=lambda: print(WAITING_MESSAGE, file=sys.stderr),
            )
    except KeyboardInterrupt:
        print("Stopped. The same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    summary = outcome.summary
    if summary is None:
        sys.stderr.write(outcome.stderr)
        sys.stdout.write(outcome.stdout)
        raise typer.Exit(outcome.exit_status)
    if outcome.errors:
        print(*(f"error: {message}" for message in outcome.errors[:10]), sep="\n", file=sys.stderr)
    elif outcome.exit_status and (summary["pending"] or not summary["failed"]):
        print(*outcome.stderr.splitlines()[-40:], sep="\n", file=sys.stderr)
    print_summary(summary, as_json)
    raise typer.Exit(outcome.exit_status)


def _activity(finished: int, total: int) -> str:
    return f"Finished {finished} of {total}" if finished < total else "Writing the results"


def print_summary(summary: dict[str, Any], as_json: bool = False) -> None:
    """Print what is missing, the scores, and where the results are."""
    if as_json:
        print_result(summary, as_json)
        return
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
    if unanalysed := summary["done"] - summary["analysed"]:
        print(f"  the structure of {unanalysed} is still to be analysed")
    for run in summary["analysis_errors"][: _MOST_LISTED["failed"]]:
        print(f"  not analysed  {run['run']}  {run['error']}")
    if len(summary["variants"]) > 1:
        print()
        print_result(summary["variants"], as_json=False)
    if summary["scores"]:
        from mdgen.report.tables import scores_table

        print(f"\n{scores_table(summary['scores'])}")
    names = ("dataset", "models", "validation", "figures", "report")
    if paths := {name: summary[name] for name in names if summary[name]}:
        print()
        print_result(paths, as_json=False)
    if summary["failed"]:
        print("\nFailed runs are not used. Raise `retries` to try them again with new seeds.")
    if not (summary["complete"] or summary["running"]) and (
        summary["pending"] or not summary["failed"]
    ):
        print("\nThe campaign is not finished. `mdgen run` does the rest.")
