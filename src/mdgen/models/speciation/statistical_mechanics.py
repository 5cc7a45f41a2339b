"""The statistical mechanical model: modifiers draw structural units from Wallenius's urn.

Each modifier charge converts one unit i, drawn with probability nᵢwᵢ / Σ nⱼwⱼ, where nᵢ is what
is left of it and wᵢ = exp(-Hᵢ/kT). On a clock τ that advances by 1 / Σ nⱼwⱼ with each draw, every
unit decays on its own at the rate wᵢ. So the limit of many draws is a decay chain for each former,
known in closed form, and the τ at which the modifiers are used up is the only unknown.
"""

import numpy as np

from mdgen.constants import Floats
from mdgen.models.speciation.structural_units import (
    FORMER_OF_UNIT,
    UNITS,
    former_shares,
    modifier_charge,
    modifier_mix,
    within_formers,
)

FICTIVE_TEMPERATURE_K = 700.0
#: The units that can be drawn. B2 and B1 are trigonal boron with two and one bridging oxygens.
REACTANTS = (
    *("Si4", "Si3", "Si2", "Si1"),
    *("P3", "P2", "P1"),
    *("B3", "B2", "B4", "B1"),
    "Al6",
)

_RT_KJ_MOL = 8.314462618e-3 * FICTIVE_TEMPERATURE_K


def _places(*units: str) -> list[int]:
    return [REACTANTS.index(unit) for unit in units]


_B3, _B4, _AL = _places("B3", "B4", "Al6")
# The chains of units, in the order in which one atom passes through them.
_SI = _places("Si4", "Si3", "Si2", "Si1")
_P = _places("P3", "P2", "P1")
_FROM_B3 = _places("B3", "B2", "B1")
_FROM_B4 = _places("B4", "B2", "B1")

_CHUNK = 2048  # glasses whose arrays fit in the processor's cache
_CHARGE_TOLERANCE = 1e-11
_MAX_ITERATIONS = 80  # bisection alone reaches double precision in fewer


def statmech_fractions(amounts: Floats, constants: Floats) -> Floats:
    """The fraction of all former cations in each of `UNITS`, shape (glasses, units).

    Parameters
    ----------
    amounts
        Mol% or mole fractions of `OXIDES`, shape (glasses, 10). Each glass needs a former.
    constants
        A row for each of `MODIFIERS`, shape (6, 13): the enthalpies of `REACTANTS` in kJ/mol,
        then the critical charge of the boron anomaly. A glass with several modifiers takes
        their mean, weighted by charge.
    """
    fractions = np.empty((len(amounts), len(UNITS)))
    for start in range(0, len(amounts), _CHUNK):
        chunk = amounts[start : start + _CHUNK]
        fractions[start : start + _CHUNK] = draw(
            former_shares(chunk), modifier_charge(chunk), modifier_mix(chunk) @ constants
        )
    return fractions


def draw(shares: Floats, charge: Floats, constants: Floats) -> Floats:
    """`statmech_fractions` with a row of constants for each glass.

    The reactions are Qn → Qn-1 for Si and P, and Al6 → Al4. Up to the critical charge, B3 → B4.
    Past it, B3 → B2 → B1 → B0, and a B4 that is drawn turns into B2, which takes no charge.
    Modifiers beyond what the formers can hold are left over.

    Parameters
    ----------
    shares, charge
        As `former_shares` and `modifier_charge` give them.
    constants
        Shape (glasses, 13). No two enthalpies of one former may be equal.
    """
    enthalpies, critical_charge = constants[:, :-1], constants[:, -1]
    rates = np.exp(-enthalpies.T / _RT_KJ_MOL, order="C")  # shape (reactants, glasses)
    silicon, phosphorus, boron, aluminium = shares.T
    si_chain, p_chain = _chain(rates[_SI]), _chain(rates[_P])
    # The charge that the glass can still take at τ is Σ room × exp(-rate τ).
    room = np.zeros_like(rates)
    room[_SI] = silicon * si_chain.sum(axis=0)
    room[_P] = phosphorus * p_chain.sum(axis=0)
    room[_B3] = boron
    room[_AL] = aluminium

    # The early stage takes the charge up to the critical one, and turns B3 into B4.
    early = np.where(boron > 0, np.minimum(charge, critical_charge), charge)
    clock = _time_to_take(early, room, rates)
    decayed = np.exp(-rates * clock)
    b4 = 1 - decayed[_B3]

    # Glasses with more charge go on to the late stage, in which both B3 and B4 break down.
    late = np.flatnonzero(charge > early)
    if late.size:
        room = (room * decayed)[:, late]
        late_rates = rates[:, late]
        room[_FROM_B3] = room[_B3] * _chain(late_rates[_FROM_B3]).sum(axis=0)
        room[_FROM_B4] += (boron * b4)[late] * _chain(late_rates[_FROM_B4])[1:].sum(axis=0)
        late_clock = _time_to_take((charge - early)[late], room, late_rates)
        since = np.exp(-late_rates * late_clock)
        decayed[:, late] *= since
        b4[late] *= since[_B4]

    occupied = np.vstack(
        [
            _occupancy(si_chain, decayed[_SI]),
            np.zeros((2, len(shares))),  # no reaction gives five- or six-coordinated Si
            _occupancy(p_chain, decayed[_P]),
            [1 - b4, b4, 1 - decayed[_AL], decayed[_AL]],
        ]
    ).T.clip(min=0)
    return within_formers(occupied, 0) * shares[:, FORMER_OF_UNIT]


def _chain(rates: Floats) -> Floats:
    """Bateman's coefficients A of a decay chain, shape (links, links, glasses).

    At the time τ, the fraction of the atoms that have had at most j draws is
    Σᵢ A[j, i] exp(-rateᵢ τ).
    """
    count = len(rates)
    coefficients = np.zeros((count, *rates.shape))
    coefficients[0, 0] = 1
    for j in range(1, count):
        coefficients[j, :j] = coefficients[j - 1, :j] * rates[j] / (rates[j] - rates[:j])
        coefficients[j, j] = 1 - coefficients[j, :j].sum(axis=0)
    return coefficients


def _occupancy(chain: Floats, decayed: Floats) -> Floats:
    """The fractions that have had 0, 1, 2, ... draws."""
    return np.diff(np.einsum("jig,ig->jg", chain, decayed), axis=0, prepend=0, append=1)


def _time_to_take(charge: Floats, room: Floats, rates: Floats) -> Floats:
    """The τ at which Σ room × (1 - exp(-rate τ)) = charge; a very late one if there is none.

    Rates span many decades, so this is Newton's method on ln τ, with bisection as its guard.
    """
    in_use = room.any(axis=1)
    room, rates = room[in_use], rates[in_use]
    left = room.sum(axis=0) - charge
    # The bracket of ln τ: from before anything has decayed, to after everything has.
    low = np.log(1e-13 / rates.max(axis=0))
    high = np.log(50 / rates.min(axis=0))
    clock = np.where(charge > 0, np.exp(high), 0)
    unsolved = np.flatnonzero((charge > 0) & (left > _CHARGE_TOLERANCE))
    room, rates = room[:, unsolved], rates[:, unsolved]
    left, low, high = left[unsolved], low[unsolved], high[unsolved]
    log_clock = np.log(charge[unsolved] / (room * rates).sum(axis=0)).clip(low, high)
    for _ in range(_MAX_ITERATIONS):
        now = np.exp(log_clock)
        clock[unsolved] = now
        remaining = room * np.exp(np.maximum(rates * -now, -100))  # denormal numbers are slow
        excess = remaining.sum(axis=0) - left
        going = np.abs(excess) > _CHARGE_TOLERANCE
        if not going.any():
            break
        too_early = excess > 0
        low = np.where(too_early, log_clock, low)
        high = np.where(too_early, high, log_clock)
        slope = now * np.einsum("ig,ig->g", remaining, rates)
        newton = log_clock + (excess / np.maximum(slope, 1e-30)).clip(-2, 2)
        log_clock = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
        log_clock = np.where(going, log_clock, np.log(now))
        if going.mean() < 0.5:  # most are solved, so it pays to drop them from the arrays
            unsolved, room, rates = unsolved[going], room[:, going], rates[:, going]
            left, low, high, log_clock = (each[going] for each in (left, low, high, log_clock))
    return clock
