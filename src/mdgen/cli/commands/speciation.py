"""``mdgen speciation``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdgen.cli.printing import (
    AsJson,
    Force,
    IgnoreBelow,
    Mol,
    SheetName,
    Wt,
    print_result,
    progress_bar,
)


def speciation(
    source: Annotated[
        Path, Argument(help="A table of compositions and NMR units, or a campaign's dataset.h5.")
    ],
    out: Annotated[
        Path, Option("--out", "-o", metavar="FILE", help="Where to write the model.")
    ] = Path("speciation.npz"),
    method: Annotated[
        str, Option(metavar="NAME", help="combined, concatenated, mlp or statmech.")
    ] = "combined",
    wt: Wt = False,
    mol: Mol = False,
    normalise: Annotated[
        bool, Option("--normalise", help="Scale compositions that do not total 100.")
    ] = False,
    ignore_below: IgnoreBelow = 0,
    sheet: SheetName = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train and score a model of Qn and coordination, on NMR or on MD."""
    from mdgen.api.speciation import train_speciation

    with progress_bar("training") as update:
        result = train_speciation(
            source,
            out,
            method=method,
            wt=wt,
            mol=mol,
            normalise=normalise,
            ignore_below=ignore_below,
            sheet=sheet,
            force=force,
            on_progress=update,
        )
    numbered = dict(enumerate(result["left_out"], start=1))
    print_result(result if as_json else {**result, "left_out": numbered}, as_json)
