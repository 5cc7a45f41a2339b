"""A dataset's good runs in other programs' formats."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from mdgen.dataset.dataframes import load_dataset, refuse_mixed_rows, replica_means
from mdgen.dataset.read import DatasetFile
from mdgen.dataset.rows import Row
from mdgen.errors import InputError, option
from mdgen.extras import import_extra
from mdgen.files import atomic_write, check_target, user_path
from mdgen.results.datasets import ExportReport
from mdgen.runs.folder import remove_partial
from mdgen.spreadsheets.write_table import FORMULA_START

FORMATS = ("csv", "parquet", "extxyz", "lammps")
_SUFFIXES = {".csv": "csv", ".parquet": "parquet", ".extxyz": "extxyz", ".xyz": "extxyz"}
_SUFFIXES |= dict.fromkeys((".data", ".lmp"), "lammps")


def export_dataset(
    path: str | Path,
    out: str | Path,
    *,
    format: str | None = None,
    runs: Sequence[str] = (),
    means: bool = False,
    variant: str | None = None,
    potential: str | None = None,
    protocol: str | None = None,
    method: str | None = None,
    allow_mixed: bool = False,
    force: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> ExportReport:
    """Write the table (``csv``, ``parquet``) or the structures (``extxyz``, ``lammps``).

    Parameters
    ----------
    out
        A file. For ``lammps``, a folder that gets ``<run id>.data`` for each run, or a
        ``.data`` file if there is one run.
    format
        By default, what the ending of `out` says.
    runs
        Run ids or composition labels to keep; all by default.
    means
        A table of `replica_means` in place of single runs.
    variant, potential, protocol, method, allow_mixed
        As for `load_dataset`.
    force
        Replace files that exist. The dataset itself is never replaced.
    on_progress
        Called with the structures written and their total.
    """
    source, target = user_path(path), user_path(out)
    by_suffix = _SUFFIXES.get(target.suffix.lower())
    format = format.lower() if format else by_suffix
    if format not in FORMATS:
        unknown = f"unknown format '{format}'" if format else f"the name {out} gives no format"
        raise InputError(f"{unknown}: choose {option('format')} from {', '.join(FORMATS)}")
    if by_suffix not in (None, format):
        raise InputError(f"the name {out} says {by_suffix}, but the format is {format}")
    if format == "parquet":
        import_extra("pyarrow", "parquet")
    tabular = format in ("csv", "parquet")
    if means and not tabular:
        raise InputError(f"means need a table, csv or parquet; {format} holds single structures")
    frame = load_dataset(
        source,
        variant=variant,
        potential=potential,
        protocol=protocol,
        method=method,
        allow_mixed=True,
    )
    frame = _selected(frame, runs, source)
    if not allow_mixed:
        refuse_mixed_rows(frame, source)
    if format == "lammps" and by_suffix and len(frame) != 1:
        raise InputError(
            f"a LAMMPS data file holds one structure, and there are {len(frame)}: "
            f"choose one with {option('runs')}, or give a folder and {option('format', 'lammps')}"
        )
    files = [target]
    if format == "lammps" and not by_suffix:
        files = [target / f"{Path(run_id).name}.data" for run_id in frame["run_id"]]
    for file in files:
        check_target(file, [source], force)
    remove_partial(target.parent, target.name)
    if tabular:
        frame = replica_means(frame) if means else frame
        _write_table(frame, target, format)
    elif format == "extxyz":
        _write_extxyz(_rows(source, frame, on_progress), target)
    else:
        for file, row in zip(files, _rows(source, frame, on_progress), strict=True):
            _write_lammps_data(row, file)
    return {"out": str(target), "format": format, "rows": len(frame)}


def _selected(frame: pd.DataFrame, runs: Sequence[str], source: Path) -> pd.DataFrame:
    labels = frame[["run_id", "composition", "nominal_composition"]]
    if unknown := sorted(set(runs) - set(labels.to_numpy().ravel())):
        raise InputError(f"{source} has no good run with the id or composition '{unknown[0]}'")
    return frame[labels.isin(list(runs)).any(axis=1)] if runs else frame


def _write_table(frame: pd.DataFrame, target: Path, format: str) -> None:
    with atomic_write(target) as scratch:
        if format == "parquet":
            frame.to_parquet(scratch, index=False)
        else:
            # A spreadsheet would run a potential's or protocol's name that begins like a formula.
            inert = frame.replace(f"^({FORMULA_START.pattern})", r"'\1", regex=True)
            inert.to_csv(scratch, index=False)


def _rows(
    source: Path, frame: pd.DataFrame, on_progress: Callable[[int, int], None] | None
) -> Iterator[Row]:
    with DatasetFile(source) as file:
        file.check()
        keys = zip(file["runs/run_id"].tolist(), file["runs/method"].tolist(), strict=True)
        index_of = {key: index for index, key in enumerate(keys)}
        for done, key in enumerate(zip(frame["run_id"], frame["method"], strict=True)):
            if on_progress:
                on_progress(done, len(frame))
            yield file.row("runs", index_of[key])


def _write_extxyz(rows: Iterator[Row], target: Path) -> None:
    from ase.io.extxyz import write_extxyz

    with atomic_write(target) as scratch, scratch.open("w", encoding="utf-8") as stream:
        for row in rows:
            atoms, recipe = row.record.to_atoms(), row.record.recipe
            atoms.info |= {"split": row.split, "method": recipe.method}
            atoms.info |= row.analysis.scalars if row.analysis else {}
            for name, text in (
                ("variant", row.variant),
                ("potential", recipe.potential.name),
                ("protocol", recipe.protocol.name),
            ):
                atoms.info[name] = " ".join(text.split())  # the header must stay one line
            write_extxyz(stream, atoms)


def _write_lammps_data(row: Row, target: Path) -> None:
    from ase.io.lammpsdata import write_lammps_data

    assert row.record.glass
    atoms = row.record.to_atoms()
    atoms.new_array("type", row.record.glass.box.kinds + 1)  # Fe2+ and Fe3+ stay two types
    with atomic_write(target) as scratch, scratch.open("w") as stream:
        write_lammps_data(stream, atoms, masses=True, atom_style="charge", force_skew=True)
