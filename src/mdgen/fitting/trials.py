"""One quench of a fit: what was tried, what was measured, and what came out."""

from functools import cached_property

from pydantic import Field

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.forcefield.trends import composition_variables
from mdgen.schema import StrictModel


class Trial(StrictModel):
    """A measured glass, simulated with parameters near those of its round.

    Attributes
    ----------
    units
        Formula units of each oxide in the box.
    measured, simulated
        Keyed as `mdgen.fitting.observing.observe` returns them.
    settings
        Of each knob that acts on this glass, trends and jitter included.
    failure
        The cause, if the quench gave no glass.
    """

    units: dict[str, int]
    measured: dict[str, float]
    settings: dict[str, float] = Field(default={})
    simulated: dict[str, float] = Field(default={})
    failure: str | None = None

    @cached_property
    def atoms(self) -> int:
        return sum(parse_oxide(oxide).atoms * count for oxide, count in self.units.items())

    @cached_property
    def variables(self) -> dict[str, float]:
        """The glass's `composition_variables`."""
        return composition_variables(self.units)

    @cached_property
    def cation_shares(self) -> dict[str, float]:
        """The share of all cations that each oxide brings."""
        cations = {oxide: parse_oxide(oxide).cations * n for oxide, n in self.units.items()}
        return {oxide: count / sum(cations.values()) for oxide, count in cations.items()}
