"""``mdgen suggest``."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdgen.cli.printing import AsJson, Force, IgnoreBelow, Mol, SheetName, Wt, print_result


def suggest(
    count: Annotated[int, Argument(metavar="N", help="How many glasses.")],
    oxides: Annotated[
        list[str] | None,
        Argument(metavar="[OXIDE]...", help="The region's oxides; by default all of the model's."),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="md|PATH", help="By default results/models if it exists, or else md."),
    ] = None,
    min_host: Annotated[
        float | None, Option(metavar="PCT", help="Least host in mol%; by default as trained.")
    ] = None,
    max_oxides: Annotated[
        int | None, Option(metavar="K", help="Most oxides in one glass; by default 6.")
    ] = None,
    among: Annotated[
        Path | None, Option(metavar="TABLE", help="Take the region from these compositions.")
    ] = None,
    wt: Wt = False,
    mol: Mol = False,
    ignore_below: IgnoreBelow = 0,
    sheet: SheetName = None,
    seed: Annotated[int, Option(metavar="S", help="Of the sample of the region.")] = 0,
    out: Annotated[
        Path | None, Option("--out", "-o", help="Also write a .csv, .tsv or .xlsx table.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Propose the glasses whose simulation would most reduce a model's uncertainty."""
    from mdgen.api.suggest import suggest

    rows = suggest(
        count,
        oxides or (),
        model=model,
        min_host=min_host,
        max_oxides=max_oxides,
        among=among,
        wt=wt,
        mol=mol,
        ignore_below=ignore_below,
        sheet=sheet,
        seed=seed,
        out=out,
        force=force,
    )
    print_result(rows, as_json)
    if out is None:
        line = f"compositions: [{', '.join(row['composition'] for row in rows)}]"
    else:
        line = f"tables: [{json.dumps(str(out), ensure_ascii=False)}]"
    if not as_json:
        print(f"\nTo simulate them, add under `train:` in config.yaml:\n  {line}", file=sys.stderr)
