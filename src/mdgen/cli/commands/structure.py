"""``mdgen structure``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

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


def structure(
    structure: Annotated[Path, Argument(help="A periodic structure or trajectory that ASE reads.")],
    frames: Annotated[
        str, Option(metavar="SLICE", help="The frames to average, like -1 or 100::10.")
    ] = ":",
    format: StructureFormat = None,
    elements: Elements = None,
    cell: Cell = None,
    cutoff: Annotated[
        list[str] | None,
        Option(metavar="Na-O=3.0", help="A longest bond in Å, not the first minimum. Repeatable."),
    ] = None,
    formers: Annotated[
        str | None,
        Option(metavar="Si,Al,...", help="The network's elements.  [default: Si,B,Al,P,Ge]"),
    ] = None,
    r_max: Annotated[
        float, Option(metavar="Å", help="The range of g(r); a longer one sharpens S(q).")
    ] = 15.0,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write g(r), S(q), angles and a figure here.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Print coordination, bonds, angles, Qn, N4 and rings; write g(r) and S(q)."""
    from mdgen.api.structure import structure as measure

    with progress_bar("reading frames") as update:
        result = measure(
            structure,
            frames=frames,
            format=format,
            elements=listed_names(elements),
            cell_A=cell_sizes(cell),
            cutoffs_A=dict(map(_cutoff, cutoff or [])),
            formers=listed_names(formers),
            r_max_A=r_max,
            out=out,
            force=force,
            on_frame=update,
        )
    numbers = {key: value for key, value in result.items() if key != "curves"}
    print_result(numbers if as_json else _for_people(numbers), as_json)


def _cutoff(text: str) -> tuple[str, float]:
    bond, _, length = text.partition("=")
    try:
        return bond.strip(), float(length)
    except ValueError:
        raise InputError(f"--cutoff must be like Na-O=3.0, not '{text}'") from None


def _for_people(result: Mapping[str, Any]) -> dict[str, Any]:
    def shares(fractions: dict[int, float]) -> str:
        return ", ".join(f"{n}: {share:.1%}" for n, share in fractions.items() if share >= 5e-4)

    def spread(key: str, means: str, spreads: str, digits: int) -> str | None:
        if key not in result[means]:
            return None
        return f"{result[means][key]:.{digits}f} ± {result[spreads][key]:.{digits}f}"

    bonds = {name: f"{name}-{result['ligand']}" for name in result["coordination"]}
    rings = {size: count for size, count in result["rings_per_former"].items() if count}
    shown = {
        "atoms": ", ".join(f"{count} {name}" for name, count in result["elements"].items()),
        "frames": result["frames"],
        "vacuum": result["vacuum"],
        "density_g_cm3": result["density_g_cm3"],
        "bonds": [
            {
                "bond": bond,
                "cutoff_A": result["cutoff_A"].get(bond),
                "length_A": spread(bond, "bond_length_A", "bond_spread_A", 3),
                "coordination": f"{result['coordination'][name]:.2f}",
                "atoms with each": shares(result["coordination_fractions"][name]),
            }
            for name, bond in bonds.items()
        ],
        "angle_deg": {
            angle: spread(angle, "angle_deg", "angle_spread_deg", 1)
            for angle in result["angle_deg"]
        },
        "oxygen": {kind: f"{share:.1%}" for kind, share in result["oxygen"].items()},
        "qn": [
            {"former": name} | {f"Q{n}": f"{share:.1%}" for n, share in enumerate(fractions)}
            for name, fractions in result["qn"].items()
        ],
        "n4": result["n4"],
        "rings_per_former": ", ".join(f"{size}: {count:.3g}" for size, count in rings.items()),
        "ring_size_mean": result["ring_size_mean"],
    }
    return {key: value for key, value in shown.items() if value not in (None, "", [], {})}
