"""``mdgen elastic``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mdgen.cli.cell_option import Cell, cell_sizes
from mdgen.cli.printing import (
    AsJson,
    Elements,
    Force,
    StructureFormat,
    listed_names,
    print_result,
    progress_bar,
)
from mdgen.errors import InputError


def elastic(
    structure: Annotated[Path, Argument(help="A periodic structure that ASE reads.")],
    potential: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped potential or a YAML file.")
    ] = "teter",
    method: Annotated[
        str, Option(metavar="hessian|strain", help="Second derivatives, or strains in LAMMPS.")
    ] = "hessian",
    format: StructureFormat = None,
    elements: Elements = None,
    cell: Cell = None,
    valence: Annotated[
        list[str] | None,
        Option(metavar="Fe=3", help="The valence of an element that has several. Repeatable."),
    ] = None,
    threads: Annotated[int, Option(metavar="N", help="Threads of the kernel.")] = 1,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the relaxed structure as extended XYZ.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Relax a structure at 0 K, and print its density and elastic constants."""
    from mdgen.api.elastic import elastic as measure

    with progress_bar("relaxing") as update:
        result = measure(
            structure,
            potential=potential,
            method=method,
            format=format,
            elements=listed_names(elements),
            cell_A=cell_sizes(cell),
            valences=dict(map(_valence, valence or [])),
            threads=threads,
            out=out,
            force=force,
            on_strain=lambda done, strains: update(done, strains, "straining"),
        )
    not_blank = {key: value for key, value in result.items() if value not in (None, [])}
    print_result(result if as_json else not_blank, as_json)


def _valence(text: str) -> tuple[str, int]:
    element, _, valence = text.partition("=")
    try:
        return element.strip(), int(valence)
    except ValueError:
        raise InputError(f"--valence must be like Fe=3, not '{text}'") from None
