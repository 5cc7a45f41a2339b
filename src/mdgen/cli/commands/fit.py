"""``mdgen fit``."""

from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from mdgen.cli.commands.campaign import Profile, announce_wait, resumable
from mdgen.cli.printing import (
    AsJson,
    Columns,
    Force,
    Mol,
    Normalise,
    SheetName,
    Wt,
    listed_names,
    named_columns,
    print_result,
    progress_bar,
)

if TYPE_CHECKING:
    from mdgen.api.fit import FitReport


def fit(
    context: Context,
    table: Annotated[str, Argument(help="Compositions with measured density or moduli.")],
    out: Annotated[
        Path, Option("--out", "-o", metavar="FILE", help="The potential to write, as YAML.")
    ],
    potential: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The potential to start from.")
    ] = None,
    free: Annotated[
        list[str] | None,
        Option(metavar="ELEMENT ...", help="The ions to fit; by default those that it lacks."),
    ] = None,
    protocol: Annotated[
        str | None, Option(metavar="NAME|FILE", help="By default the potential's own.")
    ] = None,
    config: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The fit's stages and other settings.")
    ] = None,
    directory: Annotated[
        Path | None,
        Option("--directory", "-d", metavar="DIR", help="Keeps the rounds; by default NAME-fit."),
    ] = None,
    wt: Wt = False,
    mol: Mol = False,
    column: Columns = None,
    normalise: Normalise = False,
    sheet: SheetName = None,
    force: Force = False,
    profile: Profile = None,
    as_json: AsJson = False,
) -> None:
    """Refine a potential, or add an ion to it, from your measured glasses.

    Run it again to resume. Other arguments go to Snakemake, such as --cores 4.
    """
    from mdgen.api.fit import fit as run_fit

    # The parser gives an option one word, so the rest of `--free Zn Pb` ends up here.
    more_free = list(takewhile(lambda word: word[:1] != "-", context.args)) if free else []
    with resumable(), progress_bar("Starting") as update:
        report = run_fit(
            table,
            out,
            potential=potential,
            free=listed_names(" ".join([*(free or []), *more_free])) or (),
            protocol=protocol,
            config=config,
            directory=directory,
            wt=wt,
            mol=mol,
            columns=named_columns(column),
            normalise=normalise,
            sheet=sheet,
            force=force,
            profile=profile,
            snakemake_args=context.args[len(more_free) :],
            on_progress=lambda done, total: update(done, total, f"Quench {done} of {total}"),
            on_wait=announce_wait,
        ).report
    print_result(report if as_json else _for_reading(report), as_json)


def _for_reading(report: FitReport) -> dict[str, Any]:
    """The report with its two scores as one table, and its empty entries left out."""

    def percent(error: float | None) -> str:
        return "-" if error is None else f"{error:.1f}%"

    scores = {"before": report["before"], "after": report["after"]}
    shown = {key: value for key, value in report.items() if value and key not in scores}
    shown["held_out_rms_error"] = [
        {"": when, "glasses": score["glasses"], "failed": score["failed"]}
        | {name: percent(error) for name, error in score["rms_error_percent"].items()}
        for when, score in scores.items()
        if score
    ]
    return shown
