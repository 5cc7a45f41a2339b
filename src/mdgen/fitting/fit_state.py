"""The potential as a fit has it so far."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import Field

from mdgen.fitting.ions import with_ion
from mdgen.fitting.parameters import apply_parameters
from mdgen.forcefield.potential import Potential
from mdgen.schema import StrictModel


class FitState(StrictModel):
    """Where a fit stands between two rounds.

    Attributes
    ----------
    start
        The potential that it started from, with the first guess of each ion added since.
    parameters
        The changes to that.
    sensitivities
        Of each knob, as `mdgen.fitting.optimiser.surrogate.measure_sensitivities` gives them.
    """

    start: Potential
    parameters: dict[str, float] = Field(default={})
    sensitivities: dict[str, float] = Field(default={})

    @cached_property
    def potential(self) -> Potential:
        return apply_parameters(self.start, self.parameters)

    def with_oxides(self, oxides: Sequence[str]) -> FitState:
        """With a guess for each new oxide, modelled on the ions as they are fitted so far."""
        guessed, models = self.potential, list(self.start.species_of_oxide)
        for oxide in oxides:
            if oxide not in guessed.species_of_oxide:
                guessed = with_ion(guessed, oxide, models)
        start = self.start.changed(
            species=guessed.species | self.start.species, pairs=guessed.pairs | self.start.pairs
        )
        return FitState(start=start, parameters=self.parameters, sensitivities=self.sensitivities)
