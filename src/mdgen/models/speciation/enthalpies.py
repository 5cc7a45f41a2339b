"""Fits the constants of the statistical mechanical model to measured structures."""

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import least_squares

from mdgen.constants import Floats
from mdgen.models.speciation.statistical_mechanics import draw
from mdgen.models.speciation.structural_units import (
    FORMER_OF_UNIT,
    MODIFIERS,
    UNITS,
    former_shares,
    impossible,
    modifier_charge,
    modifier_mix,
)

# What is fitted for each modifier, in kJ/mol. A level is the enthalpy of a former's first unit
# against Si Q4, and a step is the rise from one unit to the next. Steps are positive, as a unit
# that has charge already attracts less. Columns: former, is a level, prior, its width, bounds.
_PARAMETERS = np.array(
    [
        (0, False, 15, 10, 0.5, 80),  # from Si4 to Si3
        (0, False, 15, 10, 0.5, 80),  # from Si3 to Si2
        (0, False, 15, 10, 0.5, 80),  # from Si2 to Si1
        (1, True, -20, 20, -150, 150),  # P3
        (1, False, 15, 10, 0.5, 80),  # from P3 to P2
        (1, False, 15, 10, 0.5, 80),  # from P2 to P1
        (2, True, -10, 20, -150, 150),  # B3
        (2, False, 5, 10, 0.5, 80),  # from B3 to B2
        (2, False, 5, 10, 0.5, 80),  # from B2 to B4
        (2, False, 5, 10, 0.5, 80),  # from B4 to B1
        (3, True, -10, 20, -150, 150),  # Al6
        (2, False, 0.45, 0.1, 0.05, 0.95),  # the critical charge, for each former cation
    ]
).T
_FORMER, _IS_LEVEL = _PARAMETERS[0].astype(int), _PARAMETERS[1].astype(bool)
_PRIOR, _WIDTH, _LOWEST, _HIGHEST = _PARAMETERS[2:]
#: Sums levels and steps into `draw`'s constants. Si has no level.
_TO_CONSTANTS = block_diag(*(np.triu(np.ones((size, size))) for size in (4, 3, 4, 1, 1)))[1:]

#: Dietzel's z / (r + 1.40 Å)², from Shannon's radii for six neighbours, in the order of MODIFIERS.
_FIELD_STRENGTH = np.array([1, 1, 1, 1, 2, 2]) / (np.array([76, 102, 138, 167, 72, 100]) + 140) ** 2
#: How far modifiers differ, along field strength and beside it, as a share of the prior's width.
_MODIFIER_SPREAD = 0.3
_MEASUREMENT_STD = 0.03


def fit_constants(amounts: Floats, fractions: Floats) -> Floats:
    """The constants of `statmech_fractions`, shape (6, 13), by least squares in two stages.

    Binary glasses give each former's steps, and boron's critical charge. With those fixed,
    glasses of several formers give the levels, which say how the formers compete. A former
    that has no binary gets its steps in the second stage.

    A weak Gaussian prior ties the modifiers to a common value and a trend with field strength,
    so a modifier that was never measured with some former takes after its neighbours. Rows
    that are `impossible` are ignored: no constants could reproduce them.

    Parameters
    ----------
    amounts
        Shape (glasses, `OXIDES`).
    fractions
        Of all former cations, shape (glasses, `UNITS`); NaN where not measured.
    """
    sound = ~impossible(amounts, fractions)
    amounts, fractions = amounts[sound], fractions[sound]
    # The model has no Si5 or Si6. All their oxygens bridge, as Q4's do.
    higher = [UNITS.index("Si5"), UNITS.index("Si6")]
    fractions[:, UNITS.index("Si4")] += np.nansum(fractions[:, higher], axis=1)
    fractions[:, higher] = np.nan

    present = former_shares(amounts) > 0
    binary = (present.sum(axis=1) == 1) & ((amounts > 0).sum(axis=1) == 2)
    from_binaries = present[binary].any(axis=0)[_FORMER] & ~_IS_LEVEL
    parameters = np.tile(_PRIOR, (len(MODIFIERS), 1))
    for rows, free in ((binary, from_binaries), (~binary, ~from_binaries)):
        if rows.any() and free.any():
            parameters[:, free] = _fit(amounts[rows], fractions[rows], parameters, free)
    return parameters @ _TO_CONSTANTS


def _fit(amounts: Floats, fractions: Floats, parameters: Floats, free: np.ndarray) -> Floats:
    """The most probable values of the `free` columns of `parameters`."""
    shares, charge, mix = former_shares(amounts), modifier_charge(amounts), modifier_mix(amounts)
    measured = ~np.isnan(fractions) & (shares > 0)[:, FORMER_OF_UNIT]
    prior = parameters[:, free].ravel()
    # This matrix turns departures from the prior into independent errors of variance 1.
    whiten = np.kron(_modifier_whitening(), np.diag(1 / _WIDTH[free]))
    # For finite differences: no change of the constants, then one for each free parameter.
    nudge = 1e-5 * _WIDTH[free]
    nudges = np.vstack([np.zeros(len(_TO_CONSTANTS.T)), nudge[:, None] * _TO_CONSTANTS[free]])

    def constants(values: Floats) -> Floats:
        trial = parameters.copy()
        trial[:, free] = values.reshape(len(MODIFIERS), -1)
        return mix @ trial @ _TO_CONSTANTS

    def residuals(values: Floats) -> Floats:
        misses = (draw(shares, charge, constants(values)) - fractions)[measured]
        return np.concatenate([misses / _MEASUREMENT_STD, whiten @ (values - prior)])

    def jacobian(values: Floats) -> Floats:
        # A glass sees only its mean over modifiers, so one nudge of that serves all six.
        nudged = draw(
            np.tile(shares, (len(nudges), 1)),
            np.tile(charge, len(nudges)),
            np.concatenate(constants(values) + nudges[:, None]),
        ).reshape(len(nudges), *fractions.shape)[:, measured]
        slopes = (nudged[1:] - nudged[0]).T / (nudge * _MEASUREMENT_STD)
        by_modifier = mix[np.nonzero(measured)[0], :, None] * slopes[:, None]
        return np.vstack([by_modifier.reshape(len(slopes), len(prior)), whiten])

    lowest, highest, width, is_level = (
        np.tile(each[free], len(MODIFIERS)) for each in (_LOWEST, _HIGHEST, _WIDTH, _IS_LEVEL)
    )
    # Each order in which the formers fill up is a local minimum, so levels get a second start.
    shifts = [0, -2] if is_level.any() else [0]
    starts = [prior + shift * width * is_level for shift in shifts]
    fits = [
        least_squares(residuals, start, jacobian, (lowest, highest), x_scale=width, ftol=1e-5)
        for start in starts
    ]
    return min(fits, key=lambda fit: fit.cost).x.reshape(len(MODIFIERS), -1)


def _modifier_whitening() -> Floats:
    """The inverse Cholesky factor of the prior's covariance between modifiers."""
    trend = np.log(_FIELD_STRENGTH)
    trend = (trend - trend.mean()) / trend.std()
    covariance = 1 + _MODIFIER_SPREAD**2 * (np.outer(trend, trend) + np.eye(len(trend)))
    return np.linalg.inv(np.linalg.cholesky(covariance))
