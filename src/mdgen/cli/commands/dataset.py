"""``mdgen dataset info``, ``verify``, ``export``, ``merge`` and ``analyse``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from mdgen.cli.printing import AsJson, Force, print_result, progress_bar

app = Typer(no_args_is_help=True, help="Inspect, verify, export, merge and analyse datasets.")

_CAMPAIGNS_OWN = Path("results/dataset.h5")
_FAILURES_SHOWN = 20
Dataset = Annotated[Path, Argument(help="An mdgen HDF5 file.")]
Label = Annotated[str | None, Option(metavar="LABEL", help="Only the rows with this label.")]
AllowMixed = Annotated[
    bool, Option("--allow-mixed", help="Accept rows of a sweep, or of other physics.")
]
Inputs = Annotated[list[Path], Argument(help="The files to join; they stay as they are.")]
Output = Annotated[Path, Option("--out", "-o", help="The new dataset.")]
Compact = Annotated[
    bool, Option("--compact", help="16-bit coordinates and rounded cooling curves.")
]


@app.command()
def info(dataset: Dataset = _CAMPAIGNS_OWN, as_json: AsJson = False) -> None:
    """Say what a dataset holds and how it was made."""
    from mdgen.dataset.info import dataset_info

    result = dataset_info(dataset)
    shown = dict(result)
    if not as_json:
        del shown["campaign"]
        if (hidden := result["failures"] - _FAILURES_SHOWN) > 0:
            more = {"run_id": f"{hidden} more; see --json"}
            shown["failed_runs"] = [*result["failed_runs"][:_FAILURES_SHOWN], more]
    print_result(shown, as_json)


@app.command()
def verify(
    dataset: Dataset = _CAMPAIGNS_OWN,
    crystals: Annotated[
        bool, Option("--crystals", help="Also look for runs that have crystallised.")
    ] = False,
    resimulate: Annotated[
        int, Option(metavar="N", help="Also simulate N runs again and compare.")
    ] = 0,
    seed: Annotated[int, Option(metavar="S", help="Chooses those runs.")] = 0,
    trust_lammps_args: Annotated[
        bool, Option("--trust-lammps-args", help="Pass the file's extra arguments to LAMMPS.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check a dataset's checksums, and that its runs can be reproduced."""
    from mdgen.dataset.verify import verify_dataset

    with progress_bar("verifying") as update:
        result = verify_dataset(
            dataset,
            crystals=crystals,
            resimulate=resimulate,
            seed=seed,
            trust_lammps_args=trust_lammps_args,
            on_progress=update,
        )
    print_result(result, as_json)
    if not result["ok"]:
        fault = "have crystallised" if result.get("crystallised") else "could not be reproduced"
        print(f"error: {dataset} holds runs that {fault}", file=sys.stderr)
        raise Exit(1)


@app.command()
def export(
    out: Annotated[
        Path, Option("--out", "-o", help="A .csv, .parquet, .extxyz or .data file, or a folder.")
    ],
    dataset: Dataset = _CAMPAIGNS_OWN,
    format: Annotated[
        str | None, Option(metavar="csv|parquet|extxyz|lammps", help="By default, --out's ending.")
    ] = None,
    run: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this run or composition; repeatable.")
    ] = None,
    means: Annotated[bool, Option("--means", help="Means over replicas, with _std.")] = False,
    variant: Label = None,
    potential: Label = None,
    protocol: Label = None,
    method: Label = None,
    allow_mixed: AllowMixed = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the table of properties, or the structures, for other programs."""
    from mdgen.dataset.export import export_dataset

    with progress_bar("exporting") as update:
        result = export_dataset(
            dataset,
            out,
            format=format,
            runs=run or (),
            means=means,
            variant=variant,
            potential=potential,
            protocol=protocol,
            method=method,
            allow_mixed=allow_mixed,
            force=force,
            on_progress=update,
        )
    print_result(result, as_json)


@app.command()
def merge(
    datasets: Inputs,
    out: Output,
    compact: Compact = False,
    allow_mixed: AllowMixed = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Join datasets, keeping each run once."""
    from mdgen.dataset.merge import merge_datasets

    result = merge_datasets(datasets, out, compact=compact, allow_mixed=allow_mixed, force=force)
    print_result(result, as_json)


@app.command()
def analyse(
    datasets: Inputs,
    out: Output,
    compact: Compact = False,
    allow_mixed: AllowMixed = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Join datasets, and add the structure results that they lack. Runs no MD."""
    from mdgen.dataset.add_analyses import analyse_datasets

    with progress_bar("analysing") as update:
        result = analyse_datasets(
            datasets,
            out,
            compact=compact,
            allow_mixed=allow_mixed,
            force=force,
            on_progress=update,
        )
    print_result(result, as_json)
