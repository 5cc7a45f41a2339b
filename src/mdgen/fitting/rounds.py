"""A round of a fit: choose glasses, vary the parameters, simulate, and step."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mdgen.errors import SimulationError
from mdgen.fitting import selection
from mdgen.fitting.config import FitSettings, FitStage
from mdgen.fitting.fit_state import FitState
from mdgen.fitting.ions import species_name
from mdgen.fitting.observing import observe
from mdgen.fitting.optimiser.step import SMALLEST_EXPOSURE, take_step
from mdgen.fitting.optimiser.surrogate import exposure
from mdgen.fitting.parameters import (
    ENERGY,
    LENGTH,
    apply_parameters,
    free_parameters,
    knob_of,
    settings_in_glass,
)
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import OXYGEN
from mdgen.runs.recipe import Recipe
from mdgen.simulate.protocol import Protocol

_REACH_PER_JITTER = 4


class PlannedTrial(NamedTuple):
    """A trial that has no result yet, and the quench that gives it one."""

    trial: Trial
    recipe: Recipe

    def run(self) -> Trial:
        """The trial with what the quench gave."""
        outcome = observe(self.recipe)
        if isinstance(outcome, str):
            return self.trial.model_copy(update={"failure": outcome})
        simulated = {name: round(value, 4) for name, value in outcome.items()}
        return self.trial.model_copy(update={"simulated": simulated})


class Round:
    """Round `number`, counted from 1. All that it does follows from its arguments.

    `stage.free` holds ``O`` and formulas of oxides.
    """

    def __init__(
        self, number: int, before: FitState, stage: FitStage, settings: FitSettings
    ) -> None:
        self.number, self.stage, self.settings = number, stage, settings
        self.free_oxides = [each for each in stage.free if each != OXYGEN]
        self.state = before.with_oxides(self.free_oxides)
        start = self.state.start
        species = [each if each == OXYGEN else species_name(start, each) for each in stage.free]
        self.free = free_parameters(start, species, trends=stage.trends)

    def plan(self, glasses: pd.DataFrame, protocol: Protocol) -> list[PlannedTrial]:
        """Its quenches, for a table of `distinct_glasses`."""
        random = np.random.default_rng([self.settings.seed, self.number])
        known = list(self.state.start.species_of_oxide)
        glasses = selection.made_of(glasses, known)
        # A stage that holds oxygen adds ions, and learns nothing from the glasses of every round.
        always = self.settings.always if OXYGEN in self.stage.free else ()
        chosen = [selection.find_glass(glasses, composition) for composition in always]
        count = self.stage.glasses - len(chosen)
        chosen.append(selection.draw_glasses(glasses, self.free_oxides or known, count, random))
        trials = selection.as_trials(pd.concat(chosen), known, self.stage.atoms)
        return [self._jittered(trial, protocol, random) for trial in trials]

    def _jittered(
        self, trial: Trial, protocol: Protocol, random: np.random.Generator
    ) -> PlannedTrial:
        """A knob that acts on little of the glass is varied more, so that its effect shows."""
        start, parameters = self.state.start, dict(self.state.parameters)

        def share(knob: str) -> float:
            return exposure(knob, trial.cation_shares, start)

        for knob in sorted({knob_of(name) for name in self.free}):
            if share(knob) > 0 and knob not in (LENGTH, ENERGY):  # their effects are known
                width = self.stage.jitter / math.sqrt(max(share(knob), SMALLEST_EXPOSURE))
                width /= self.state.sensitivities.get(knob, 1.0)
                parameters[knob] = parameters.get(knob, 0) + width * random.standard_normal()
        settings = settings_in_glass(parameters, trial.variables)
        acting = {knob: round(value, 3) for knob, value in settings.items() if share(knob) > 0}
        potential, seed = apply_parameters(start, parameters), int(random.integers(2**62))
        recipe = Recipe(trial.units, potential, protocol, seed, retries=0)
        return PlannedTrial(trial.model_copy(update={"settings": acting}), recipe)

    def finish(
        self, earlier: Sequence[Trial], own: Sequence[Trial]
    ) -> tuple[FitState, dict[str, float]]:
        """The state after its step, and the estimated errors before it.

        Raises
        ------
        SimulationError
            If most of its own quenches failed, which leaves too little to learn from.
        """
        failures = [trial.failure for trial in own if trial.failure]
        if len(failures) > len(own) / 2:
            raise SimulationError(
                max(failures, key=failures.count),
                f"{len(failures)} of the {len(own)} glasses of round {self.number} failed; a "
                f"smaller jitter, or a protocol with a cooler melt, may help",
            )
        return take_step(
            [trial for trial in (*earlier, *own) if not trial.failure],
            self.state,
            self.free,
            reach=_REACH_PER_JITTER * self.stage.jitter,
            coordination=self.settings.coordination,
        )
