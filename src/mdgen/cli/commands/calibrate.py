"""``mdgen calibrate``."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from mdgen.cli.printing import (
    AsJson,
    Columns,
    Force,
    IgnoreBelow,
    Mol,
    Normalise,
    SheetName,
    Wt,
    named_columns,
    print_result,
)

_MOST_LISTED = 5


def calibrate(
    table: Annotated[Path, Argument(help="Compositions with measured density or moduli.")],
    out: Annotated[
        Path, Option("--out", "-o", metavar="FILE", help="The model to write, for --model FILE.")
    ],
    wt: Wt = False,
    mol: Mol = False,
    column: Columns = None,
    ignore_below: IgnoreBelow = 0,
    normalise: Normalise = False,
    sheet: SheetName = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Adapt the default model to your own measurements."""
    from mdgen.api.calibrate import calibrate as fit

    report = fit(
        table,
        out,
        wt=wt,
        mol=mol,
        columns=named_columns(column),
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        force=force,
    ).report
    print_result(report if as_json else _for_reading(report), as_json)
    if unusable := report["unusable"]:
        print(
            f"error: the model was made without {len(unusable):,} faulty rows or values. "
            f"The first is {unusable[0]}",
            file=sys.stderr,
        )
        raise Exit(1)


def _for_reading(report: Mapping[str, Any]) -> dict[str, Any]:
    """The report with its scores as a table, its long lists cut, and its empty entries left out."""

    def change(scored: dict[str, Any], key: str, form: str) -> str:
        return f"{scored['before'][key]:{form}} -> {scored['after'][key]:{form}}"

    scores = [
        {
            "property": name,
            "column": scored["column"],
            "glasses": scored["glasses"],
            "RMSE": change(scored, "rmse", "#.3g"),
            "median error": change(scored, "median_error", "#.3g"),
            "in 90% interval": change(scored, "coverage_90", ".0%"),
        }
        for name, scored in report["scores"].items()
    ]
    traces = [f"{row}: {listed}" for row, listed in report["ignored"].items()]
    shown = {**report} | {
        "scores": scores,
        "ignored": _first_few(traces),
        "unusable": _first_few(report["unusable"]),
        "skipped_rows": _first_few(report["skipped_rows"]),
        "note": "scores are before -> after, with each glass held out of its own fit",
    }
    return {key: value for key, value in shown.items() if value}


def _first_few(lines: list[str]) -> dict[int, str]:
    """The first lines of a list, numbered, so that each is printed on a line of its own."""
    shown = lines[:_MOST_LISTED]
    if len(lines) > len(shown):
        shown.append(f"{len(lines) - len(shown):,} more: see --json")
    return dict(enumerate(shown, start=1))
