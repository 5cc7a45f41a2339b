"""What a finished fit gives: its scores, and a potential that says where it can be trusted."""

from typing import TypedDict

import pandas as pd

from mdgen.fitting import selection
from mdgen.fitting.folder import FitFolder
from mdgen.fitting.scoring import SCORED, rms_errors_percent
from mdgen.forcefield.potential import OXYGEN
from mdgen.forcefield.validity import ValidatedRange
from mdgen.properties import PROPERTIES

#: The table's range counts as validated if the held-out errors are within these, in %.
GOOD_ENOUGH_PERCENT = {"density_g_cm3": 2.0, "young_GPa": 8.0, "shear_GPa": 8.0}
FEWEST_HELD_OUT = 4


class Score(TypedDict):
    """Of one quench of each held-out glass. An error is None where nothing was measured."""

    glasses: int
    failed: int
    rms_error_percent: dict[str, float | None]


def score_after(folder: FitFolder, number: int) -> Score:
    """Of the potential after this round, or for 0, before the fit."""
    trials = folder.score(number).trials
    failed = sum(trial.failure is not None for trial in trials)
    return Score(glasses=len(trials), failed=failed, rms_error_percent=rms_errors_percent(trials))


def validated_ranges(folder: FitFolder, score: Score) -> tuple[ValidatedRange, ...]:
    """The start's ranges that the fit has not touched, and the table's if it is met well."""
    fit = folder.definition
    frees_oxygen = any(OXYGEN in stage.free for stage in fit.stages)
    ranges = [
        each
        for each in fit.start.validated
        if not frees_oxygen and each.mol_percent.keys().isdisjoint(fit.free_oxides)
    ]
    errors = {name: x for name, x in score["rms_error_percent"].items() if x is not None}
    enough_evidence = score["glasses"] >= FEWEST_HELD_OUT and "density_g_cm3" in errors
    all_close = all(errors[name] <= GOOD_ENOUGH_PERCENT[name] for name in errors)
    if score["failed"] or not (enough_evidence and all_close):
        return tuple(ranges)

    tables = pd.concat([pd.read_csv(folder.training_file), pd.read_csv(folder.held_out_file)])
    known = folder.state_after(fit.rounds).start.species_of_oxide
    amounts = selection.made_of(tables, known).filter(items=list(known))
    bounds = {
        oxide: (max(0.0, column.min() // 1), min(100.0, column.max() // 1 + 1))
        for oxide, column in amounts.items()
        if column.any()
    }
    listed = [f"{errors[x]:.1f}% in {PROPERTIES[x].label.lower()}" for x in SCORED if x in errors]
    evidence = f"RMS errors on {score['glasses']} held-out glasses: {', '.join(listed)}."
    return (*ranges, ValidatedRange(mol_percent=bounds, evidence=evidence))
