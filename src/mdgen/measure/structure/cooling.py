"""The simulated glass transition and thermal expansion, from a cooling curve."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from mdgen.constants import BOLTZMANN_EV_K, GPA_PER_EV_A3, Floats, Integers
from mdgen.simulate.protocol import Protocol, Segment

#: Stages further than this from the final pressure are left out.
_PRESSURE_RANGE_GPA = 0.2
_MOST_POINTS = 400
_FEWEST_ON_A_BRANCH, _ENOUGH_FOR_NOISE = 4, 12
#: Each fit ends where the enthalpy per atom is one of these amounts above a harmonic solid's. A
#: melt's curve goes on bending, so without an end Tg would depend on where the protocol starts.
_MELT_EV = np.linspace(0.08, 0.16, 9)
#: The smallest step at Tg and the most that a glass has, of the potential energy's heat capacity.
#: Both are in units of k per atom, of which a harmonic solid has 1.5.
_SMALLEST_STEP, _MOST_IN_A_GLASS = 0.25, 1.9
#: The most energy per atom that a glass gains up to Tg, beyond what a harmonic solid gains. Those
#: with a clear step gain 0.02 to 0.04 eV. With more, the cold branch is a melt already, and the
#: bend in the curve comes from the network breaking up.
_MOST_BELOW_TG_EV = 0.045
_EXPANSION_BELOW_K, _EXPANSION_AT_MOST_K = 1000.0, 1500.0


@dataclass(frozen=True, eq=False)
class Cooling:
    """What a cooling curve says. A value that it does not support is None.

    Attributes
    ----------
    tg_K, tg_K_std
        Where the lines of glass and melt meet, and its error.
    expansion_per_K, expansion_per_K_std
        The glass's linear coefficient, (1/3) d ln V / dT, and its standard error.
    cooling_rate_K_per_ps
        At `tg_K`, or without one the mean of the ramps.
    temperature_K, enthalpy_eV, volume_A3
        The points that were used, coldest first and per atom. The enthalpy has no kinetic part.
    fitted_eV
        The two lines, at as many of those points as they were fitted to.
    """

    temperature_K: Floats = field(repr=False)
    enthalpy_eV: Floats = field(repr=False)
    volume_A3: Floats = field(repr=False)
    fitted_eV: Floats | None = field(default=None, repr=False)
    tg_K: float | None = None
    tg_K_std: float | None = None
    expansion_per_K: float | None = None
    expansion_per_K_std: float | None = None
    cooling_rate_K_per_ps: float | None = None

    @property
    def scalars(self) -> dict[str, float]:
        """The numbers that are not None, by name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, float)}


def measure_cooling(thermo: Mapping[str, Floats], protocol: Protocol, atoms: int) -> Cooling:
    """Tg, expansion and cooling rate from a run's thermo history, given by column.

    Only the ramps of the last descent count, as far back as they keep its ensemble and stay within
    0.2 GPa of its final pressure P. The enthalpy is U + P V with that one P, since the set
    pressure's own P V would bend the curve wherever the pressure is released.
    """
    ramps = _last_descent(protocol)
    in_ramps = np.isin(thermo["stage"], [ramp.stage for ramp in ramps])
    rows = np.flatnonzero(in_ramps)[::-1]  # the coldest comes first
    if not len(rows):
        return Cooling(temperature_K=np.zeros(0), enthalpy_eV=np.zeros(0), volume_A3=np.zeros(0))
    temperature_K = _points(thermo["target_K"], rows)
    energy_eV = _points(thermo["potential_eV"], rows)
    volume_A3 = _points(thermo["volume_A3"], rows)
    has_barostat = ramps[-1].ensemble == "npt"
    pressure_GPa = ramps[-1].end_GPa if has_barostat else 0
    enthalpy_eV = (energy_eV + pressure_GPa * volume_A3 / GPA_PER_EV_A3) / atoms

    transition = _transition(temperature_K, enthalpy_eV, atoms)
    tg_K, tg_K_std, fitted_eV = transition or (None, None, None)
    expansion = _expansion(temperature_K, volume_A3, tg_K) if has_barostat else None
    expansion_per_K, expansion_per_K_std = expansion or (None, None)
    return Cooling(
        temperature_K=temperature_K,
        enthalpy_eV=enthalpy_eV,
        volume_A3=volume_A3 / atoms,
        fitted_eV=fitted_eV,
        tg_K=tg_K,
        tg_K_std=tg_K_std,
        expansion_per_K=expansion_per_K,
        expansion_per_K_std=expansion_per_K_std,
        cooling_rate_K_per_ps=_cooling_rate_K_per_ps(ramps, tg_K),
    )


def _points(column: Floats, rows: Integers) -> Floats:
    """These rows of a column, with neighbours averaged so that at most `_MOST_POINTS` are left."""
    rows_per_point = math.ceil(len(rows) / _MOST_POINTS)
    starts = np.arange(0, len(rows), rows_per_point)
    sums = np.add.reduceat(np.asarray(column, float)[rows], starts)
    return sums / np.diff(starts, append=len(rows))


def _cooling_rate_K_per_ps(ramps: list[Segment], tg_K: float | None) -> float:
    """The rate of the ramp that is nearest to Tg, or without a Tg the mean rate of all."""
    if tg_K is not None:
        ramps = [min(ramps, key=lambda ramp: max(ramp.end_K - tg_K, tg_K - ramp.start_K))]
    cooled_K = sum(ramp.start_K - ramp.end_K for ramp in ramps)
    time_ps = sum(ramp.time_ps for ramp in ramps)
    return float(f"{cooled_K / time_ps:.4g}")


def _last_descent(protocol: Protocol) -> list[Segment]:
    """The segments of the protocol's last cooling stages, in order.

    The search goes backwards from the end, and passes over holds. It stops where the glass was
    reheated, or was cooled in another ensemble or at another pressure.
    """
    stages: dict[int, list[Segment]] = {}
    for segment in protocol.segments:
        stages.setdefault(segment.stage, []).append(segment)
    ramps: list[Segment] = []
    for segments in reversed(stages.values()):
        first, last = segments[0], segments[-1]
        was_reheated = ramps and min(first.start_K, last.end_K) < ramps[0].start_K - 1e-6
        if was_reheated:
            break
        if first.start_K > last.end_K:
            final = ramps[-1] if ramps else last
            away_GPa = max(abs(first.start_GPa - final.end_GPa), abs(last.end_GPa - final.end_GPa))
            at_other_pressure = last.ensemble == "npt" and away_GPa > _PRESSURE_RANGE_GPA + 1e-9
            if last.ensemble != final.ensemble or at_other_pressure:
                break
            ramps = segments + ramps
    return ramps


def _transition(
    temperature_K: Floats, enthalpy_eV: Floats, atoms: int
) -> tuple[float, float, Floats] | None:
    """Fit two straight lines that meet at Tg, and return Tg, its error and the lines' values.

    The error of Tg has three parts:

    - the spread of the likely breaks between the lines;
    - the standard error of one fit;
    - the spread of fictive temperatures that a box of N atoms freezes in, Tg √(k / N Δc), with Δc
      the step in heat capacity. It shifts the whole glass line, so one curve cannot show it.

    Returns None if the curve shows no clear transition.
    """
    # Find how many points each fit takes. Noise barely moves a count, as it would a first crossing.
    excess_eV = enthalpy_eV - 1.5 * BOLTZMANN_EV_K * temperature_K
    counts = (excess_eV < excess_eV[0] + _MELT_EV[:, None]).sum(axis=1)
    if len(excess_eV) - counts[0] < _FEWEST_ON_A_BRANCH:
        return None  # the ramp hardly reaches the melt

    # Tg is the mean of all fits' breaks, each weighted by its likelihood.
    found = (_break_chances(temperature_K[:count], enthalpy_eV[:count]) for count in counts)
    fits = [each for each in found if each is not None]
    if 2 * len(fits) < len(counts):
        return None  # most fits break at an end
    breaks_K, chances = np.hstack(fits)
    tg_K = float(np.average(breaks_K, weights=chances))
    spread_K = np.sqrt(np.average((breaks_K - tg_K) ** 2, weights=chances))

    # Fit the two lines with that break, to the points of the longest fit.
    temperature_K, enthalpy_eV = temperature_K[: counts[-1]], enthalpy_eV[: counts[-1]]
    hinge_K = np.maximum(temperature_K - tg_K, 0)
    design = np.column_stack([np.ones_like(temperature_K), temperature_K, hinge_K])
    coefficients = np.linalg.lstsq(design, enthalpy_eV)[0]
    fitted_eV = design @ coefficients
    glass_capacity, step = coefficients[1:] / BOLTZMANN_EV_K

    # Find the errors. A fourth column stands for a shift of the break. The noise grows with T, so
    # each point's own residual stands for its noise.
    influence = np.linalg.pinv(np.column_stack([design, temperature_K > tg_K]))
    noise_eV = (enthalpy_eV - fitted_eV) * np.sqrt(len(fitted_eV) / (len(fitted_eV) - 4))
    step_std, shift_std = np.linalg.norm(influence[2:] * noise_eV, axis=1) / BOLTZMANN_EV_K
    if step < max(_SMALLEST_STEP, 3 * step_std):
        return None  # the step is too small to be sure of

    relaxed_eV = (glass_capacity - 1.5) * BOLTZMANN_EV_K * (tg_K - temperature_K[0])
    if glass_capacity > _MOST_IN_A_GLASS or relaxed_eV > _MOST_BELOW_TG_EV:
        return None  # the cold branch is still relaxing
    error_K = math.hypot(spread_K, shift_std / step, tg_K / math.sqrt(atoms * step))
    return (tg_K, error_K, fitted_eV) if error_K < tg_K / 4 else None


def _break_chances(temperature_K: Floats, enthalpy_eV: Floats) -> Floats | None:
    """The temperatures at which two joined lines may break, and the chance of each.

    A short, noisy curve has several nearly equal optima, so the best one alone would mislead.

    Returns
    -------
    An array with a row of temperatures and a row of chances, or None if the best break is at an
    end of the curve.
    """
    if len(temperature_K) < 3 * _FEWEST_ON_A_BRANCH:
        return None
    ends_K = temperature_K[[_FEWEST_ON_A_BRANCH - 1, -_FEWEST_ON_A_BRANCH]]
    breaks_K = np.linspace(ends_K[0], ends_K[1], 300)
    hinges = np.maximum(temperature_K[:, None] - breaks_K, 0)
    # With the one straight line projected out, each break is a regression on a single column.
    line = np.linalg.qr(np.column_stack([np.ones_like(temperature_K), temperature_K]))[0]
    bends = hinges - line @ (line.T @ hinges)
    off_line_eV = enthalpy_eV - line @ (line.T @ enthalpy_eV)
    steps = off_line_eV @ bends / (bends**2).sum(axis=0)
    squared_errors = ((off_line_eV[:, None] - steps * bends) ** 2).sum(axis=0)
    if squared_errors.argmin() in (0, len(breaks_K) - 1):
        return None
    # This is the likelihood for Gaussian noise of unknown size, after fitting three coefficients.
    chances = (squared_errors.min() / squared_errors) ** ((len(temperature_K) - 3) / 2)
    return np.array([breaks_K, chances / chances.sum()])


def _expansion(
    temperature_K: Floats, volume_A3: Floats, tg_K: float | None
) -> tuple[float, float] | None:
    """The linear expansion coefficient of the glass, and its error.

    It is a third of the slope of ln V below 1000 K, or else over the four coldest points. Returns
    None if those points reach into the melt.
    """
    limit_K = min(tg_K or np.inf, _EXPANSION_AT_MOST_K)
    is_cold = temperature_K <= min(limit_K, _EXPANSION_BELOW_K)
    points = max(int(is_cold.sum()), 4)
    if points > len(temperature_K) or temperature_K[points - 1] > limit_K:
        return None
    above_K = temperature_K[:points] - temperature_K[0]
    strain = np.log(volume_A3[:points]) / 3
    design = np.column_stack([np.ones(points), above_K])
    influence = np.linalg.pinv(design)[1]  # the weight of each point in the slope
    variance = _slope_variance(design, influence, strain)
    if points < _ENOUGH_FOR_NOISE:  # a few points may line up by chance
        noise = _noise_per_K(temperature_K[:_ENOUGH_FOR_NOISE], volume_A3[:_ENOUGH_FOR_NOISE])
        variance = max(variance, noise * (influence**2 @ temperature_K[:points]))
    return float(influence @ strain), float(np.sqrt(variance))


def _slope_variance(design: Floats, influence: Floats, strain: Floats) -> float:
    """The variance of the slope of `strain`, whose noise is white noise plus a random walk.

    The walk comes from the small, lasting jumps in which a cooling glass shrinks. White noise alone
    would understate the error several times. The ratio of walk to white noise is unknown, so the
    variance is averaged over a range of ratios, each weighted by its restricted likelihood.
    """
    above_K = design[:, 1]
    walk_covariance = np.minimum.outer(above_K, above_K) / above_K[-1]

    # Turn to axes in which the residuals are independent, whatever the ratio.
    residual_axes = np.linalg.qr(design, mode="complete")[0][:, 2:]
    walk_variances, rotation = np.linalg.eigh(residual_axes.T @ walk_covariance @ residual_axes)
    squares = (strain @ residual_axes @ rotation) ** 2

    # For each ratio, find the size of the white noise that fits best, and how well it fits.
    ratios = np.geomspace(0.1, 1000, 25)
    variances = 1 + ratios[:, None] * walk_variances
    scales = (squares / variances).mean(axis=1) + np.finfo(float).tiny
    log_likelihoods = -0.5 * (np.log(variances).sum(axis=1) + (len(strain) - 2) * np.log(scales))

    from_walk = influence @ walk_covariance @ influence
    slope_variances = scales * (influence @ influence + ratios * from_walk)
    weights = np.exp(log_likelihoods - log_likelihoods.max())
    return float(np.average(slope_variances, weights=weights))


def _noise_per_K(temperature_K: Floats, volume_A3: Floats) -> float:
    """The thermal variance of the strain, divided by the temperature.

    It is estimated from how far each point lies off the line through its two neighbours.
    """
    strain = np.log(volume_A3) / 3
    gaps_K = np.diff(temperature_K)
    share = gaps_K[1:] / (gaps_K[1:] + gaps_K[:-1])
    off = strain[1:-1] - share * strain[:-2] - (1 - share) * strain[2:]
    return float(np.mean(off**2 / (1 + share**2 + (1 - share) ** 2) / temperature_K[1:-1]))
