"""Trains and scores a model of structural units, on NMR or on MD."""

from collections.abc import Callable
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, cast

import numpy as np

from mdgen.errors import InputError
from mdgen.files import check_target, user_path
from mdgen.models.speciation.glasses import SPLITS, GlassesWithUnits
from mdgen.models.speciation.model import METHODS
from mdgen.results.predictions import SpeciationReport

FEWEST_COMPOSITIONS = 6
_FOLDS = 5


def train_speciation(
    source: Any,
    out: str | Path,
    *,
    method: str = "combined",
    wt: bool = False,
    mol: bool = False,
    normalise: bool = False,
    ignore_below: float = 0,
    sheet: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> SpeciationReport:
    """Train a model of Qn and coordination, score it by cross-validation, and write it to `out`.

    Parameters
    ----------
    source
        A campaign's ``dataset.h5``; or a file or DataFrame of compositions and measured units,
        as docs/reference/models.md describes.
    method
        ``combined``, ``concatenated``, ``mlp`` or ``statmech``.
    wt, mol, normalise, ignore_below, sheet
        For a table, as in `read_compositions`.
    force
        Replace `out` if it exists.
    on_progress
        Called with the trainings done and their total.

    Returns
    -------
    dict
        What was trained, what was ``left_out``, and ``scores``: a row for the model, for
        statistical mechanics alone and for ExtraTrees. RMSEs are in per cent of all former
        cations, over the units of the formers that each glass has, on held-out ``random`` glasses
        and whole ``systems``; the latter is None if there is only one system.
    """
    if method not in METHODS:
        raise InputError(f"unknown method '{method}': choose from {', '.join(METHODS)}")
    path, target = user_path(source) if isinstance(source, str | Path) else None, user_path(out)
    check_target(target, [path] if path else [], force)
    if path and path.suffix.lower() in (".h5", ".hdf5"):
        from mdgen.models.speciation.from_campaign import simulated_glasses

        if wt or mol or normalise or ignore_below or sheet:
            raise InputError(f"{path} is a dataset; the options for tables do not apply to it")
        glasses, left_out = simulated_glasses(path)
    else:
        from mdgen.models.speciation.nmr_table import read_measured

        glasses, left_out = read_measured(
            source, wt=wt, mol=mol, normalise=normalise, ignore_below=ignore_below, sheet=sheet
        )
    if (distinct := len(np.unique(glasses.groups("random")))) < FEWEST_COMPOSITIONS:
        why = f"; left out: {'; '.join(left_out[:3])}" if left_out else ""
        raise InputError(
            f"training needs {FEWEST_COMPOSITIONS} usable compositions, but there are {distinct}"
            + why
        )
    return cast(
        SpeciationReport,
        _train_and_score(glasses, method, target, on_progress) | {"left_out": left_out},
    )


def _train_and_score(
    glasses: GlassesWithUnits,
    method: str,
    target: Path,
    on_progress: Callable[[int, int], None] | None,
) -> dict[str, Any]:
    from threadpoolctl import threadpool_limits

    from mdgen.models.speciation.scoring import BASELINE, hold_out
    from mdgen.models.speciation.training import train

    methods = list(dict.fromkeys([method, "statmech"]))
    folds = {split: glasses.folds(split, _FOLDS) for split in SPLITS}
    done, total = count(), 1 + sum(map(len, folds.values()))

    def advance() -> None:
        if on_progress:
            on_progress(next(done), total)

    advance()
    # More threads are slower at this size, and would change the last bits.
    with threadpool_limits(1):
        held = {split: hold_out(glasses, methods, folds[split], advance) for split in SPLITS}
        model = train(glasses, [method])[method]
    scores = []
    for name in (*methods, BASELINE):
        row: dict[str, Any] = {"model": name}
        for split, each in held.items():
            error = None
            if each.folds:
                error = glasses.rmse_points(each.predicted[name], present_only=True)
            row[f"rmse_{split}_points"] = error
        scores.append(row)
    facts = {"glasses": len(glasses), "systems": len(np.unique(glasses.groups("systems")))}
    provenance = {**model.provenance, **facts, "scores": scores, "mdgen": version("mdgen")}
    replace(model, provenance=provenance).save(target)
    advance()
    settings = {name: value for name, value in asdict(model.settings).items() if value}
    return {
        "model": str(target),
        "method": method,
        **facts,
        "oxides": model.oxides,
        "settings": settings,
        "scores": scores,
    }
