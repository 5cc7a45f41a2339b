"""How an ion's parameters follow the composition of its glass.

A fixed pair potential gives an ion one size and one charge everywhere. A real one adapts to its
neighbours: oxygen swells beside large cations, and boron goes from three to four bonds.
"""

import math
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from mdgen.chemistry.oxides import parse_oxide
from mdgen.forcefield.boron import four_coordinated_share

#: Every other oxide counts as a modifier.
NETWORK_OXIDES = ("SiO2", "B2O3", "P2O5", "GeO2", "Al2O3")
DERIVED_VARIABLES = ("modifiers", "dilution", "n4")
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
        - ``n4``: the share of boron with four bonds, by the rule of Dell, Bray and Xiao.
    """
    total = math.fsum(amounts.values())
    fractions = {oxide: amount / total for oxide, amount in amounts.items() if amount}
    return fractions | {
        "modifiers": math.fsum(x for oxide, x in fractions.items() if oxide not in NETWORK_OXIDES),
        "dilution": 1 - math.exp(-(1 - fractions.get("SiO2", 0)) / _DILUTION_SCALE),
        "n4": four_coordinated_share(fractions) if "B2O3" in fractions else 0.0,
    }


def _with_known_variables(trend: dict[str, float]) -> dict[str, float]:
    return {
        name if name in DERIVED_VARIABLES else parse_oxide(name).formula: slope
        for name, slope in trend.items()
    }


#: The slope of a logarithm against each of the `composition_variables`.
Trend = Annotated[
    dict[str, Annotated[float, Field(ge=-2, le=2)]], AfterValidator(_with_known_variables)
]


def trend_factor(trend: Mapping[str, float], variables: Mapping[str, float]) -> float:
    """exp(Σ slope × variable), rounded so that a run's name does not depend on the last bit."""
    exponent = math.fsum(slope * variables.get(name, 0) for name, slope in trend.items())
    return round(math.exp(exponent), 8)
