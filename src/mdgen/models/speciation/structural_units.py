"""The oxides and structural units that speciation models know, and a glass's share of each."""

import numpy as np

from mdgen.constants import Floats

MODIFIERS = ("Li2O", "Na2O", "K2O", "Cs2O", "MgO", "CaO")
FORMERS = ("SiO2", "P2O5", "B2O3", "Al2O3")
OXIDES = MODIFIERS + FORMERS

#: Si4 to Si0 and P3 to P0 are Qn: tetrahedra with n bridging oxygens. In the others the number is
#: a coordination. B3 is all trigonal boron, and Al6 is five- plus six-coordinated aluminium.
UNITS_OF = {
    "Si": ("Si4", "Si3", "Si2", "Si1", "Si0", "Si5", "Si6"),
    "P": ("P3", "P2", "P1", "P0"),
    "B": ("B3", "B4"),
    "Al": ("Al4", "Al6"),
}
UNITS = tuple(unit for units in UNITS_OF.values() for unit in units)
#: The names under which `structure` reports units, as fractions of their own former.
WITHIN_FORMER_NAMES = {
    **{f"Si_Q{n}": f"Si{n}" for n in range(5)},
    **{f"P_Q{n}": f"P{n}" for n in range(4)},
    "N4": "B4",
}
#: For each unit, the place of its former in `FORMERS`.
FORMER_OF_UNIT = np.repeat(np.arange(len(FORMERS)), [len(units) for units in UNITS_OF.values()])
#: Shape (units, formers): a product with it sums each former's units.
MEMBERSHIP = np.eye(len(FORMERS))[FORMER_OF_UNIT]
#: Shape (units, units): a product with it puts that sum in each unit's place.
SAME_FORMER = MEMBERSHIP @ MEMBERSHIP.T

#: How far a former's measured units may sum from its share of all formers.
SHARE_TOLERANCE = 0.1

_CATIONS = np.array([1, 2, 2, 2])  # in a formula unit of each of FORMERS
#: The non-bridging oxygens of each of `UNITS`, or NaN where the unit does not say.
_NON_BRIDGING = np.array([0, 1, 2, 3, 4, np.nan, np.nan, 0, 1, 2, 3, *[np.nan] * 4])
#: Non-bridging oxygens for each Si or P. Analyses are off by 0.1 or 0.2, a wrong column by 1.
_CHARGE_TOLERANCE = 0.5


def former_shares(amounts: Floats) -> Floats:
    """Si, P, B and Al as fractions of their sum: shape (glasses, 4), from (glasses, `OXIDES`)."""
    cations = amounts[:, len(MODIFIERS) :] * _CATIONS
    return cations / cations.sum(axis=1, keepdims=True)


def modifier_charge(amounts: Floats) -> Floats:
    """Modifier charges for each former cation, shape (glasses,). M2O and MO both bring two."""
    return 2 * amounts[:, : len(MODIFIERS)].sum(axis=1) / (amounts[:, len(MODIFIERS) :] @ _CATIONS)


def modifier_mix(amounts: Floats) -> Floats:
    """Each modifier's share of their charge, shape (glasses, 6); equal if there is none."""
    modifiers = amounts[:, : len(MODIFIERS)]
    has_none = ~modifiers.any(axis=1, keepdims=True)
    modifiers = np.where(has_none, 1.0, modifiers)
    return modifiers / modifiers.sum(axis=1, keepdims=True)


def within_formers(fractions: Floats, absent: float) -> Floats:
    """Each unit as a fraction of its own former, or `absent` where there is none of that."""
    totals = fractions @ SAME_FORMER
    return np.divide(fractions, totals, out=np.full_like(totals, absent), where=totals > 0)


def systems(amounts: Floats) -> np.ndarray:
    """Each glass's set of oxides, as in ``Na2O-SiO2``."""
    return np.array(["-".join(np.compress(row > 0, OXIDES)) for row in amounts])


def impossible(amounts: Floats, fractions: Floats) -> np.ndarray:
    """True where no glass of that composition could have these fractions (NaN: not measured).

    That is so if some former's units are far from summing to its share, or if a plain silicate
    or phosphate breaks charge balance: with all of its one former tetrahedral, each modifier
    charge makes one non-bridging oxygen.
    """
    shares = former_shares(amounts)
    known = np.nan_to_num(fractions)
    is_measured = ~np.isnan(fractions) @ MEMBERSHIP > 0  # for each former
    misses_share = np.abs(known @ MEMBERSHIP - shares) > SHARE_TOLERANCE
    off_share = (is_measured & misses_share).any(axis=1)

    silicon_and_phosphorus = shares[:, :2]
    is_qn = ~np.isnan(_NON_BRIDGING)
    has_one_former = (silicon_and_phosphorus == 1).any(axis=1)
    is_tetrahedral = known[:, is_qn].sum(axis=1) > 0.98
    most_non_bridging = silicon_and_phosphorus @ [4, 3]
    expected = np.minimum(modifier_charge(amounts), most_non_bridging)
    found = known[:, is_qn] @ _NON_BRIDGING[is_qn]
    unbalanced = has_one_former & is_tetrahedral & (np.abs(found - expected) > _CHARGE_TOLERANCE)
    return off_share | unbalanced
