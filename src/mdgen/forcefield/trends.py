"""How an ion's parameters follow the composition of its glass.

A fixed pair potential gives an ion one size and one charge everywhere. A real one adapts to its
neighbours: oxygen swells beside large cations, and boron goes from three to four bonds.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.forcefield.boron import four_coordinated_share
from mdgen.forcefield.forms import PairForm
from mdgen.forcefield.reshaping import reshaped
from mdgen.schema import StrictModel

#: Every other oxide counts as a modifier.
NETWORK_OXIDES = ("SiO2", "B2O3", "P2O5", "GeO2", "Al2O3")
DERIVED_VARIABLES = ("modifiers", "dilution", "n4", "n4_divalent")
#: The first few mol% of other oxides change silica most; `dilution` levels off on this scale.
_DILUTION_SCALE = 0.12


def composition_variables(amounts: Mapping[str, float]) -> dict[str, float]:
    """What a trend may depend on, for molar amounts of oxides. Each is from 0 to 1.

    Returns
    -------
    dict
        The mole fraction x of each oxide under its formula, and:

        - ``modifiers``: the sum of x over all but `NETWORK_OXIDES`;
        - ``dilution``: 1 - exp(-(1 - x(SiO2)) / 0.12), which is 0 in silica alone;
        - ``n4``: the share of boron with four bonds, by the rule of Dell, Bray and Xiao, where
          only the alkalis count as modifiers;
        - ``n4_divalent``: what that share gains when divalent ions count too. They bring it
          about far less well. This one is from -1 to 1.
    """
    total = math.fsum(amounts.values())
    fractions = {oxide: amount / total for oxide, amount in amounts.items() if amount}
    n4 = n4_with_divalent = 0.0
    if "B2O3" in fractions:
        others = {oxide: x for oxide, x in fractions.items() if parse_oxide(oxide).valence != 2}
        n4, n4_with_divalent = four_coordinated_share(others), four_coordinated_share(fractions)
    return fractions | {
        "modifiers": math.fsum(x for oxide, x in fractions.items() if oxide not in NETWORK_OXIDES),
        "dilution": 1 - math.exp(-(1 - fractions.get("SiO2", 0)) / _DILUTION_SCALE),
        "n4": n4,
        "n4_divalent": n4_with_divalent - n4,
    }


def _with_known_variables(trend: dict[str, float]) -> dict[str, float]:
    return {
        name if name in DERIVED_VARIABLES else parse_oxide(name).formula: slope
        for name, slope in trend.items()
    }


#: The slope of a logarithm against each of the `composition_variables`.
Slopes = Annotated[
    dict[str, Annotated[float, Field(ge=-5, le=5)]], AfterValidator(_with_known_variables)
]


class Trends(StrictModel):
    """Each trend gives a factor of exp(Σ slope × variable), over the `composition_variables`."""

    size: Slopes = Field(default={}, description="Stretches the ion's term with oxygen")
    strength: Slopes = Field(default={}, description="Multiplies that term, and a cation's charge")
    attraction: Slopes = Field(
        default={}, description="Deepens that term, and keeps its force at contact_A"
    )
    contact_A: float | None = Field(default=None, gt=0.5, le=5, description="About a bond's length")

    @model_validator(mode="after")
    def _has_a_contact(self) -> Self:
        if self.attraction and self.contact_A is None:
            raise ValueError("attraction needs contact_A")
        return self

    def term_in_glass(self, term: PairForm, variables: Mapping[str, float]) -> PairForm:
        """The ion's term with oxygen in a glass with these `composition_variables`."""
        if self.attraction and self.contact_A:
            attraction = _factor(self.attraction, variables)
            term = reshaped(term, self.contact_A, hardness=1, attraction=attraction)
        size, strength = _factor(self.size, variables), _factor(self.strength, variables)
        return _rounded_term(term.scaled(length=size, energy=strength))

    def charge_in_glass_e(self, charge_e: float, variables: Mapping[str, float]) -> float:
        """A cation's charge in that glass."""
        return _rounded(charge_e * _factor(self.strength, variables))


class Scale(StrictModel):
    """Stretches all distances, or multiplies all energies, by exp(Σ slope × variable).

    Neither changes the network that forms. The density goes with 1 / length³, and the moduli with
    energy / length³.
    """

    length: Slopes = Field(default={})
    energy: Slopes = Field(default={})

    def term_in_glass(self, term: PairForm, variables: Mapping[str, float]) -> PairForm:
        """Any short-range term in a glass with these `composition_variables`."""
        length, energy = _factor(self.length, variables), _factor(self.energy, variables)
        if length == energy == 1:  # a glass that has none of the variables keeps its name
            return term
        return _rounded_term(term.scaled(length=length, energy=energy))

    def charge_factor(self, variables: Mapping[str, float]) -> float:
        """For every charge, since the Coulomb energy is q² / r."""
        length, energy = _factor(self.length, variables), _factor(self.energy, variables)
        return _rounded(math.sqrt(length * energy))


def _factor(slopes: Mapping[str, float], variables: Mapping[str, float]) -> float:
    return math.exp(math.fsum(slope * variables.get(name, 0) for name, slope in slopes.items()))


def _rounded_term(term: PairForm) -> PairForm:
    return type(term)(**{name: _rounded(value) for name, value in term.model_dump().items()})


def _rounded(value: float) -> float:
    """Parameters name a run, so they must not depend on the last bit of a machine's exp."""
    return float(f"{value:.7g}")
