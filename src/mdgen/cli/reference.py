"""``python -m mdgen.cli.reference``, which datasets/extend-reference runs from a pinned wheel."""

import math
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from mdgen.campaign.batches import Batches
from mdgen.campaign.definition import load_campaign
from mdgen.cli.printing import print_result
from mdgen.errors import InputError
from mdgen.files import shipped_or_own

CAMPAIGNS = ["reference", *(f"reference-{x}" for x in ("replicas", "small", "large", "hu2020"))]
Names = list[str] | None


def extend(
    status: Annotated[bool, typer.Option("--status", help="Only show what is there.")] = False,
    cores: Annotated[int, typer.Option(min=1, help="Glasses at a time.")] = 1,
    minutes: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    runs: Annotated[int | None, typer.Option(min=0, help="Stop after this many runs.")] = None,
    only: Annotated[Names, typer.Option(metavar="NAME", help="Simulate this campaign.")] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Runs in a full batch.")] = 25,
    folder: Annotated[Path, typer.Option(help="Of the batches.")] = Path("datasets/reference"),
    work: Annotated[Path, typer.Option(help="Of the checkpoints.")] = Path(".reference/runs"),
    campaign: Annotated[Names, typer.Option(help="Replaces the reference campaigns.")] = None,
    first: Annotated[str, typer.Option(help="The campaign whose runs go first.")] = "pilot",
    commit: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Simulate what the reference dataset lacks, and write it as new batch files."""
    deadline = time.monotonic() + (math.inf if minutes is None else 60 * minutes)
    files = [_file(name) for name in campaign or CAMPAIGNS]
    batches = Batches({file.stem: load_campaign(file) for file in files}, folder, work)
    if status:
        _print_status(batches)
        return
    pilot = load_campaign(_file(first))
    keys = {(recipe.name, recipe.measurement) for recipe in map(pilot.recipe, pilot.glasses)}
    todo = batches.lacking(keys, only or ())[:runs]

    # A flag and no exception, so that a second signal cannot cut the last write short.
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopped.set())

    def should_stop() -> bool:
        return stopped.is_set() or time.monotonic() > deadline

    def write() -> None:
        for path in batches.write({"commit": commit}):
            print(f"wrote {path}", flush=True)

    problems = 0
    ends = batches.simulate(todo, cores=cores, should_stop=should_stop)
    try:
        with closing(ends):
            for count, (run, problem) in enumerate(ends, 1):
                print(f"{count} of {len(todo)}  {run.name}  {problem or 'done'}", file=sys.stderr)
                problems += problem is not None
                if count % batch_size == 0:
                    write()
    finally:
        write()
    _print_status(batches)
    raise typer.Exit(130 if stopped.is_set() else 1 if problems else 0)


def _file(campaign: str) -> Path:
    return shipped_or_own(campaign, "workflow/campaigns", "campaign")


def _print_status(batches: Batches) -> None:
    table, failures = [], []
    for name, runs in batches.runs().items():
        counts = Counter(run.status.state for run in runs)
        states = {state: counts[state] for state in ("done", "failed", "pending")}
        table.append({"campaign": name, "runs": len(runs), **states})
        failures += [run for run in runs if run.status.state == "failed"]
    print_result(table, as_json=False)
    for run in failures:
        print(f"failed  {run.name}  {run.status.cause}: {run.status.detail}")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command()(extend)
    try:
        app(prog_name="datasets/extend-reference")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
