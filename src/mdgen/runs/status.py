"""A quick look at a run's folder, which neither writes nor waits."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mdgen.runs.folder import PROGRESS, is_locked, result_file
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import read_record


@dataclass(frozen=True)
class RunStatus:
    """Where a run stands.

    Attributes
    ----------
    state
        An interrupted run is ``pending``, with the share of MD that it will not repeat.
    fraction_done
        Share of the current attempt's MD steps that are safely on disk.
    cause, detail
        Why the last attempt of a failed run failed.
    """

    state: Literal["done", "failed", "running", "pending"]
    fraction_done: float = 0.0
    cause: str | None = None
    detail: str | None = None


def run_status(recipe: Recipe, folder: Path) -> RunStatus:
    """The status of `recipe` in its own `folder`, which need not exist."""
    if result_file(folder, recipe.measurement).exists():
        return RunStatus("done", 1.0)
    if not folder.exists():
        return RunStatus("pending")
    if record := read_record(recipe, folder):
        if record.ok:  # it finished since the first look
            return RunStatus("done", 1.0)
        return RunStatus("failed", 1.0, record.attempts[-1].cause, record.attempts[-1].detail)
    try:
        fraction_done = json.loads((folder / PROGRESS).read_bytes())["fraction_done"]
    except FileNotFoundError, ValueError:
        fraction_done = 0.0
    return RunStatus("running" if is_locked(folder) else "pending", fraction_done)
