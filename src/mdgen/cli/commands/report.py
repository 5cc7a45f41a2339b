"""``mdgen report``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdgen.cli.printing import AsJson, Force, print_result


def report(
    dataset: Annotated[Path, Argument(help="An mdgen HDF5 file.")],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The page.")] = Path(
        "report.html"
    ),
    validation: Annotated[
        Path | None, Option(metavar="FILE", help="The validation.json of its models.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the HTML report of any dataset. A campaign writes its own."""
    from mdgen.report.page.write import write_report

    print_result(
        {"report": write_report(dataset, out, validation=validation, force=force)}, as_json
    )
