"""Checks a dataset: its checksums, and a sample of its runs made again from the file alone."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from mdgen.dataset.read import DatasetFile
from mdgen.dataset.rows import Row
from mdgen.errors import InputError, option
from mdgen.measure.crystallinity import HIGHEST_PEAK_OF_A_GLASS, bragg_peak
from mdgen.results.datasets import VerifyReport
from mdgen.runs.analysis import analyse
from mdgen.runs.execute import Progress, execute
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import Glass, RunRecord
from mdgen.simulate.engine import Engine

#: On another CPU or with other versions the trajectory is another replica's. These relative
#: differences are well above the scatter of replicas of 600 atoms, and catch gross faults only.
REPLICA_LIMITS = {"density_g_cm3": 0.1, "bulk_GPa": 0.5, "shear_GPa": 0.5}


def verify_dataset(
    path: str | Path,
    *,
    crystals: bool = False,
    resimulate: int = 0,
    seed: int = 0,
    trust_lammps_args: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> VerifyReport:
    """Check every array's checksum, then repeat `resimulate` runs, drawn with `seed`, and compare.

    Parameters
    ----------
    crystals
        Also look for crystals among the stored structures, as every new run does for itself. The
        result then has ``highest_bragg_peak``, and the ids of the ``crystallised`` runs.
    trust_lammps_args
        Pass the file's extra LAMMPS arguments on. They can read and write files, so a run that
        has any is otherwise refused. The file's MPI launcher is never used.
    on_progress
        Called with the MD steps done and their total.

    Returns
    -------
    dict
        ``ok``, counts, and under ``resimulated`` each run's verdict and differences in percent.
        The verdict is ``identical``, ``differs`` or, on another kind of CPU or with other
        versions, ``consistent`` if the differences are within `REPLICA_LIMITS`.
        ``structure`` says whether its stored structure results are ``reproduced`` or ``differ``,
        and is None if it has none of this release's.

    Raises
    ------
    InputError
        If the file is foreign, too new, truncated, damaged or altered.
    """
    if resimulate < 0:
        raise InputError(f"resimulate must be 0 or more, not {resimulate}")
    with DatasetFile(path) as file:
        arrays = file.check()
        runs, failures = len(file.keys("runs")), len(file.keys("failures"))
        drawn = random.Random(seed).sample(range(runs), min(resimulate, runs))
        rows = [file.row("runs", index) for index in sorted(drawn)]
        order = _look_for_crystals(file) if crystals else {}
    if resimulate and not rows:
        raise InputError(f"{path} has no good run to simulate again")
    recipes = [_safe_recipe(row.record, trust_lammps_args) for row in rows]
    steps = [recipe.protocol.steps for recipe in recipes]
    compared: list[dict[str, Any]] = []

    def report(progress: Progress) -> None:
        if on_progress:
            on_progress(sum(steps[: len(compared)]) + progress.steps_done, sum(steps))

    for row, recipe in zip(rows, recipes, strict=True):
        fresh = execute(recipe, None, report)
        compared.append(_compare(row, fresh) | {"structure": _compare_structure(row, fresh)})
    reproduced = all(
        run["verdict"] != "differs" and run["structure"] != "differ" for run in compared
    )
    return cast(
        VerifyReport,
        {
            "path": str(path),
            "ok": reproduced and not order.get("crystallised"),
            "arrays_intact": arrays,
            "runs": runs,
            "failures": failures,
            "resimulated": compared,
            **order,
        },
    )


def _look_for_crystals(file: DatasetFile) -> dict[str, Any]:
    run_ids = file["runs/run_id"].tolist()
    peaks = [bragg_peak(file.box(index)) for index in range(len(run_ids))]
    return {
        "highest_bragg_peak": max(peaks, default=None),
        "crystallised": [
            run_id
            for run_id, peak in zip(run_ids, peaks, strict=True)
            if peak > HIGHEST_PEAK_OF_A_GLASS
        ],
    }


def _safe_recipe(record: RunRecord, trust_lammps_args: bool) -> Recipe:
    """A dataset may come from anyone, so it does not get to choose a program to start."""
    engine = record.recipe.engine
    if engine.lammps_args and not trust_lammps_args:
        raise InputError(
            f"run {record.run_id} was made with the LAMMPS arguments {list(engine.lammps_args)}; "
            f"if they are safe here, add {option('trust_lammps_args', True)}"
        )
    return replace(record.recipe, engine=Engine(**engine.identity()))


def _compare(row: Row, fresh: RunRecord) -> dict[str, Any]:
    stored = row.record
    same_physics = row.key == (fresh.run_id, fresh.measurement)
    same_setup = same_physics and stored.environments == fresh.environments
    result = {"run_id": stored.run_id, "verdict": "differs", "same_cpu_and_versions": same_setup}
    if stored.glass is None or fresh.glass is None:
        return result | {"cause": fresh.attempts[-1].cause}
    change = {
        name: fresh.glass.properties[name] / stored.glass.properties[name] - 1
        for name in REPLICA_LIMITS
    }
    if _identical(stored.glass, fresh.glass, row.coordinate_bits):
        result["verdict"] = "identical"
    elif not same_setup and all(abs(change[name]) <= REPLICA_LIMITS[name] for name in change):
        result["verdict"] = "consistent"
    for name, relative_change in change.items():
        quantity = name.split("_")[0]
        result[f"{quantity}_percent"] = 100 * relative_change
    return result


def _compare_structure(row: Row, fresh: RunRecord) -> str | None:
    """Whether the stored structure results come out again.

    They were made either from the stored coordinates, or from the run's own before those were
    rounded. The fresh run stands for the second.
    """
    if not (row.analysis and row.analysis.is_current):
        return None
    stored = row.analysis.scalars
    for record in (row.record, fresh):
        again = analyse(record).scalars if record.ok else {}
        if again.keys() == stored.keys() and all(
            math.isclose(again[name], value, rel_tol=1e-3) for name, value in stored.items()
        ):
            return "reproduced"
    return "differ"


def _identical(stored: Glass, fresh: Glass, coordinate_bits: int) -> bool:
    """Equal numbers, and equal coordinates to the precision that the file keeps."""
    apart = (stored.box.fractional - fresh.box.fractional + 0.5) % 1 - 0.5
    return (
        all(fresh.properties.get(name) == value for name, value in stored.properties.items())
        and np.array_equal(stored.stiffness_GPa, fresh.stiffness_GPa)
        and np.array_equal(stored.box.cell_A, fresh.box.cell_A)
        and bool(np.abs(apart).max() <= 2.0**-coordinate_bits)
    )
