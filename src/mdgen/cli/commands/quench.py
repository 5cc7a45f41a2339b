"""``mdgen quench``."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mdgen.cli.printing import AsJson, print_result, progress_bar
from mdgen.properties import MECHANICAL

_HEADING = ("composition", "atoms", "potential", "protocol", "replicas")


def quench(
    composition: Annotated[str, Argument(help="Such as 70SiO2-20Na2O-10CaO, in mol%.")],
    wt: Annotated[bool, Option("--wt", help="The amounts are wt%.")] = False,
    ignore_below: Annotated[
        float, Option(metavar="PCT", help="Leave out components under this %, and list them.")
    ] = 0,
    atoms: Annotated[int, Option(metavar="N", help="At least this many atoms.")] = 2100,
    protocol: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Such as quick or standard; by default the potential's."),
    ] = None,
    potential: Annotated[
        str, Option(metavar="NAME|FILE", help="A shipped potential or a YAML file.")
    ] = "teter",
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same glass.")] = 0,
    replicas: Annotated[int, Option(metavar="N", help="Independent glasses, for error bars.")] = 1,
    method: Annotated[
        str, Option(metavar="hessian|strain", help="How the stiffness is measured.")
    ] = "hessian",
    forces: Annotated[
        str, Option(metavar="kernel|lammps", help="mdgen's kernel, or LAMMPS's own styles.")
    ] = "kernel",
    threads: Annotated[int, Option(metavar="N", help="Threads of the kernel.")] = 1,
    kspace: Annotated[str, Option(metavar="pppm|ewald", help="With --forces lammps.")] = "pppm",
    ranks: Annotated[int, Option(metavar="N", help="MPI ranks, with --forces lammps.")] = 1,
    lammps_args: Annotated[
        str, Option(metavar="ARGS", help="Such as '-sf opt', with --forces lammps.")
    ] = "",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep checkpoints and results here; run again to resume."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Melt and quench one glass, and print its density and elastic moduli."""
    from mdgen.api.quench import quench as run_quench
    from mdgen.runs.execute import Progress

    has_started = False
    with progress_bar("starting") as update:

        def show(replica: int, progress: Progress) -> None:
            nonlocal has_started
            if out is None and not has_started:
                print("this glass will not be saved; --out DIR keeps it", file=sys.stderr)
            has_started = True
            if progress.phase == "waiting":
                print(f"waiting for the process that is using {out}", file=sys.stderr)
                return
            text: str = progress.phase
            if replicas > 1:
                text += f", replica {replica + 1} of {replicas}"
            if progress.attempt > 0:
                text += f", attempt {progress.attempt + 1}"
            update(replica * progress.steps + progress.steps_done, replicas * progress.steps, text)

        result = run_quench(
            composition,
            wt=wt,
            ignore_below=ignore_below,
            atoms=atoms,
            protocol=protocol,
            potential=potential,
            seed=seed,
            replicas=replicas,
            method=method,
            forces=forces,
            kspace=kspace,
            threads=threads,
            ranks=ranks,
            lammps_args=lammps_args,
            out=out,
            on_progress=show,
        )
    print_result(result if as_json else _brief(result, out), as_json)


def _brief(result: Mapping[str, Any], out: Path | None) -> dict[str, Any]:
    """The part of the result that a person reads."""
    brief = {key: result[key] for key in _HEADING}
    if result["nominal_composition"] != result["composition"]:
        brief["composition"] += f" (as built, for {result['nominal_composition']})"
    if result["ignored"]:
        brief["ignored"] = result["ignored"]
    end_GPa = result["protocol_end_GPa"]
    pressure = "a fixed volume" if end_GPa is None else f"{end_GPa:g} GPa"
    brief["protocol"] += f", which ends at {result['protocol_end_K']:g} K and {pressure}"
    brief["in_validated_range"] = "yes" if result["in_validated_range"] else "NO"
    brief["measured_at"] = "0 K and 0 GPa, after relaxing the last configuration"
    for key in MECHANICAL:
        spread = result[f"{key}_std"]
        brief[key] = f"{result[key]:#.4g}" + ("" if spread is None else f" ± {spread:.2g}")
    brief |= {key: result[key] for key in ("stiffness_GPa", "steps")}
    brief["md_seconds"] = round(result["md_seconds"], 1)
    attempts = [attempt for run in result["runs"] for attempt in run["attempts"]]
    if causes := [attempt["cause"] for attempt in attempts if attempt["cause"]]:
        brief["retried_after"] = causes
    if result["notes"]:
        brief["notes"] = "; ".join(result["notes"])
    return brief | ({"saved_in": out} if out else {})
