"""The folder of ``mdgen quench --out``. It holds one glass, and the user's files stay untouched."""

import csv
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mdgen.errors import InputError
from mdgen.files import atomic_write
from mdgen.runs.folder import PROGRESS, is_locked, locked, remove_partial
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import RunRecord

FORMAT_VERSION = 1
RESULT, STRUCTURE, THERMO = "result.json", "relaxed.extxyz", "thermo.csv"
_OWNER = "owner.json"


@contextmanager
def claimed(out: Path, recipe: Recipe, on_wait: Callable[[], None]) -> Iterator[Path]:
    """Hold `out` for `recipe` and its replicas, and yield the folder that their runs go in.

    Raises
    ------
    InputError
        If `out` holds another glass, or files of the user's that the results would replace.
    """
    runs = out / "runs"
    for path in (runs, *runs.parents):
        if path.exists() and not path.is_dir():
            raise InputError(f"out: {path} is a file, where a folder is needed")
    _check(out, recipe, in_use=is_locked(runs))  # before anything is written or waited for
    with locked(runs, on_wait):
        _check(out, recipe, in_use=False)
        for progress in list(runs.glob(f"*/{PROGRESS}")):
            if list(progress.parent.glob("[!.]*")) == [progress]:
                shutil.rmtree(progress.parent)  # a run that never reached a checkpoint
        owner = {"format_version": FORMAT_VERSION, "run_id": recipe.name, **recipe.identity()}
        with atomic_write(runs / _OWNER) as scratch:
            scratch.write_text(json.dumps(owner, indent=2))
        yield runs


def _check(out: Path, recipe: Recipe, in_use: bool) -> None:
    """Raise an `InputError` unless `out` is free, or already belongs to `recipe`."""
    runs = out / "runs"
    results = [out / name for name in (RESULT, STRUCTURE, THERMO) if (out / name).exists()]
    try:
        owner = json.loads((runs / _OWNER).read_bytes())
        run_id = owner["run_id"]
    except FileNotFoundError, ValueError, KeyError, TypeError:
        if (runs / recipe.name).is_dir() and (runs / _OWNER).exists():
            return  # only the note of ownership is damaged
        if taken := [*results, *runs.glob("[!.]*")]:
            raise InputError(
                f"out: {taken[0]} is not from a quench, and would be overwritten or mixed with; "
                f"choose another folder"
            ) from None
        return
    # A run that was refused or stopped before its first checkpoint has no claim.
    has_work = in_use or results or any(runs.glob("*/[!.]*.npz"))
    if run_id != recipe.name and has_work:
        changed = [key for key, value in recipe.identity().items() if owner.get(key) != value]
        raise InputError(
            f"out: {out} holds another run, {run_id}, which differs in "
            f"{', '.join(changed).replace('formula_units', 'composition or atoms')}; "
            f"choose another folder"
        )


def write_results(out: Path, summary: Mapping[str, Any], records: Sequence[RunRecord]) -> None:
    """Write the relaxed structures, the thermo histories and, last, the result."""
    from ase.io.extxyz import write_extxyz

    for name in (STRUCTURE, THERMO, RESULT):
        remove_partial(out, name)
    with atomic_write(out / STRUCTURE) as scratch, scratch.open("w") as stream:
        write_extxyz(stream, [record.to_atoms() for record in records])
    curves = {each.recipe.replica: each.glass.thermo for each in records if each.glass}
    with atomic_write(out / THERMO) as scratch, scratch.open("w", newline="") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow([*curves[0], "replica"])
        for replica, thermo in curves.items():
            for block in zip(*thermo.values(), strict=True):
                table.writerow([*(f"{value:.10g}" for value in block), replica])
    with atomic_write(out / RESULT) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **summary}, indent=2))
