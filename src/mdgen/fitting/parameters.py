"""What a fit may change in a potential.

A *knob* is one way to change one term, such as ``Na:size``. Its setting is the logarithm of a
factor, counted in `UNITS` that all change a glass by a similar amount. A *parameter* is either a
knob's setting in every glass, or its slope against a composition variable: ``Na:size:B2O3``.
"""

import math
from collections.abc import Collection, Mapping

from mdgen.fitting.ions import contact_A
from mdgen.forcefield.potential import OXYGEN, Potential, Species
from mdgen.forcefield.reshaping import reshaped
from mdgen.forcefield.trends import NETWORK_OXIDES, Scale, Trends

#: ``size`` stretches a species' term with oxygen. ``strength`` multiplies it, and a cation's
#: charge with it. ``hardness`` and ``attraction`` reshape it. ``repulsion`` multiplies the term
#: of two cations.
UNITS = {"size": 0.006, "strength": 0.02, "hardness": 0.03, "attraction": 0.1, "repulsion": 0.15}
#: Two knobs act on all terms at once, as `mdgen.forcefield.trends.Scale` says.
WHOLE = "all"
LENGTH, ENERGY = f"{WHOLE}:length", f"{WHOLE}:energy"
UNITS |= {"length": 0.004, "energy": 0.08}
#: How far, in `UNITS`, a parameter is expected to end from its start before any data are seen.
_EXPECTED_SETTING, _EXPECTED_SLOPE = 8.0, 4.0
_EXPECTED_OXYGEN_SLOPE = 2.5
#: What every ion may depend on: the kind of network that it sits in, and how modified that is.
_COMMON_VARIABLES = ("B2O3", "P2O5", "GeO2", "Al2O3", "modifiers")

Parameters = Mapping[str, float]


def knob_of(parameter: str) -> str:
    """``Na:size`` for ``Na:size:B2O3``, and for itself."""
    return ":".join(parameter.split(":")[:2])


def variable_of(parameter: str) -> str | None:
    """``B2O3`` for ``Na:size:B2O3``; None for a parameter that is no slope."""
    parts = parameter.split(":")
    return parts[2] if len(parts) == 3 else None


def species_of(parameter: str) -> list[str]:
    """The one species, or the two cations, whose term a knob or a parameter changes."""
    return parameter.split(":")[0].split("-")


def kind_of(parameter: str) -> str:
    """Which of the `UNITS` it is."""
    return parameter.split(":")[1]


def expected_size(parameter: str) -> float:
    """The width of the prior that holds a parameter to its start where the data say nothing."""
    if variable_of(parameter) is None:
        return _EXPECTED_SETTING
    return _EXPECTED_OXYGEN_SLOPE if species_of(parameter) == [OXYGEN] else _EXPECTED_SLOPE


def free_parameters(potential: Potential, free: Collection[str], *, trends: bool) -> list[str]:
    """The parameters of the `free` species. None changes a glass that has none of them."""
    charges_can_change = OXYGEN not in potential.fixed_charges_e
    names = []
    for name in free:
        kinds = ["size", "hardness", "attraction"]
        if name != OXYGEN and charges_can_change:
            kinds.append("strength")
        names += [f"{name}:{kind}" for kind in kinds]
        if trends:
            names += _slopes(potential, name, with_strength=charges_can_change)
    for pair in potential.pairs:
        both = pair.split("-")
        if OXYGEN not in both and any(name in free for name in both):
            names.append(f"{pair}:repulsion")
    return names


def _slopes(potential: Potential, name: str, *, with_strength: bool) -> list[str]:
    oxide = potential.species[name].oxide
    variables = list(_COMMON_VARIABLES)
    if oxide in (None, "SiO2"):
        variables.append("dilution")
    if oxide == "B2O3":
        variables += ["n4", "n4_divalent"]
    kinds = ["size"]
    if oxide and with_strength:
        kinds.append("strength")
    if oxide in (None, *NETWORK_OXIDES):
        kinds.append("attraction")
    slopes = [f"{name}:{kind}:{variable}" for kind in kinds for variable in variables]
    if oxide and oxide not in NETWORK_OXIDES:  # each cation polarises oxygen in its own way
        slopes.append(f"{OXYGEN}:size:{oxide}")
    own_variables = [oxide or "dilution"]
    if oxide == "B2O3":
        own_variables += ["n4", "n4_divalent"]
    return slopes + [f"{knob}:{each}" for knob in (LENGTH, ENERGY) for each in own_variables]


def settings_in_glass(parameters: Parameters, variables: Mapping[str, float]) -> dict[str, float]:
    """The setting of each knob in a glass with these composition variables."""
    settings: dict[str, float] = {}
    for name, value in parameters.items():
        variable = variable_of(name)
        share = 1.0 if variable is None else variables.get(variable, 0.0)
        settings[knob_of(name)] = settings.get(knob_of(name), 0.0) + share * value
    return settings


def apply_parameters(start: Potential, parameters: Parameters) -> Potential:
    """The potential that these parameters make of `start`. Those not given are zero."""

    def factor(knob: str) -> float:
        return math.exp(UNITS[kind_of(knob)] * parameters.get(knob, 0.0))

    changed = {name.split(":")[0] for name in parameters}
    species, pairs = dict(start.species), dict(start.pairs)
    for pair in changed & pairs.keys():
        pairs[pair] = pairs[pair].scaled(length=1, energy=factor(f"{pair}:repulsion"))
    for name in changed & species.keys():
        size, strength = factor(f"{name}:size"), factor(f"{name}:strength")
        contact_before_A = contact_A(start, name)
        term = reshaped(
            start.oxygen_term(name),
            contact_before_A,
            hardness=factor(f"{name}:hardness"),
            attraction=factor(f"{name}:attraction"),
        )
        pair = f"{name}-{OXYGEN}" if f"{name}-{OXYGEN}" in pairs else f"{OXYGEN}-{name}"
        pairs[pair] = term.scaled(length=size, energy=strength)
        charge_e = species[name].charge_e
        changes = {
            "charge_e": charge_e if charge_e == "neutral" else charge_e * strength,
            "trends": _changed_trends(species[name], name, parameters, size * contact_before_A),
        }
        species[name] = species[name].model_copy(update=changes)
    return start.changed(species=species, pairs=pairs, scale=_changed_scale(start, parameters))


def _changed_scale(start: Potential, parameters: Parameters) -> Scale | None:
    slopes = (start.scale or Scale()).model_dump()
    for parameter, value in parameters.items():
        if species_of(parameter) == [WHOLE]:
            variable, kind = variable_of(parameter), kind_of(parameter)
            # Mole fractions total 1, so the same slope on each of them is a constant.
            for each in [variable] if variable else start.species_of_oxide:
                slopes[kind][each] = slopes[kind].get(each, 0.0) + UNITS[kind] * value
    return Scale(**slopes) if any(slopes.values()) else None


def _changed_trends(
    start: Species, name: str, parameters: Parameters, new_contact_A: float
) -> Trends | None:
    slopes = (start.trends or Trends()).model_dump(exclude={"contact_A"})
    for parameter, value in parameters.items():
        variable, kind = variable_of(parameter), kind_of(parameter)
        if variable and species_of(parameter) == [name]:
            slopes[kind][variable] = slopes[kind].get(variable, 0.0) + UNITS[kind] * value
    if not any(slopes.values()):
        return None
    return Trends(**slopes, contact_A=new_contact_A if slopes["attraction"] else None)
