"""Errors of fresh simulations against measured glasses that the fit has not seen."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mdgen.fitting import selection
from mdgen.fitting.rounds import PlannedTrial
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import Potential
from mdgen.runs.recipe import Recipe
from mdgen.simulate.protocol import Protocol

SCORED = ("density_g_cm3", "young_GPa", "shear_GPa")


def plan_scoring(
    glasses: pd.DataFrame, potential: Potential, protocol: Protocol, *, atoms: int
) -> list[PlannedTrial]:
    """One quench, with no jitter, of each of these glasses that the potential covers."""
    known = list(potential.species_of_oxide)
    trials = selection.as_trials(selection.made_of(glasses, known), known, atoms)
    return [PlannedTrial(trial, Recipe(trial.units, potential, protocol)) for trial in trials]


def relative_errors(trial: Trial) -> dict[str, float]:
    """Simulated over measured, less 1, for each of `SCORED` that was measured."""
    simulated, measured = trial.simulated, trial.measured
    errors = {name: simulated[name] / measured[name] - 1 for name in SCORED if name in measured}
    if "volume_A3" in measured:
        errors["density_g_cm3"] = measured["volume_A3"] / simulated["volume_A3"] - 1
    return errors


def rms_errors_percent(trials: Sequence[Trial]) -> dict[str, float | None]:
    """The RMS of `relative_errors`, or None for a property that no successful trial has.

    It includes the scatter of single runs and of the measurements.
    """
    errors = pd.DataFrame(
        [relative_errors(trial) for trial in trials if not trial.failure], columns=list(SCORED)
    )
    rms = 100 * np.sqrt((errors.astype(float) ** 2).mean())
    return {name: None if math.isnan(rms[name]) else float(rms[name]) for name in SCORED}
