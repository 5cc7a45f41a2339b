"""The step from one round's parameters to the next: Gauss-Newton on the surrogates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats
from mdgen.fitting.fit_state import FitState
from mdgen.fitting.optimiser.surrogate import Estimate, estimate, measure_sensitivities, tabulate
from mdgen.fitting.optimiser.targets import misses
from mdgen.fitting.parameters import ENERGY, LENGTH, UNITS, expected_size, knob_of, variable_of
from mdgen.fitting.trials import Trial

#: The latest trials that a surrogate learns from, for a whole glass and for one ion's structure.
_MOST_TRIALS, _MOST_TRIALS_OF_AN_ION = 4000, 800
_ITERATIONS = 30
#: A trial's error is about this many times the error that matters, so the prior counts for more.
_CAUTION = 2.5
#: The surrogate is only roughly linear, so its slopes are less certain than it believes.
_EXTRA_DOUBT = 3.0
#: Less of an ion than this gives it no wider jitter, and no longer a step.
SMALLEST_EXPOSURE = 0.08


class _Linearised(NamedTuple):
    """The loss is Σ weights × max(0, |errors + jacobian @ move| - allowed)² + move @ doubt @ move.

    The last term is what the uncertainty of the slopes adds to the expected loss. It keeps a step
    short along parameters whose effect is still unknown.
    """

    errors: Floats
    allowed: Floats
    weights: Floats
    jacobian: Floats
    doubt: Floats


def take_step(
    trials: Sequence[Trial],
    state: FitState,
    free: Sequence[str],
    *,
    reach: float,
    coordination: Mapping[str, tuple[float, float]],
) -> tuple[FitState, dict[str, float]]:
    """Move the `free` parameters towards the least loss.

    Parameters
    ----------
    trials
        All successful ones so far, oldest first.
    reach
        The most that a usual knob may move in any glass, times the root of its exposure there.

    Returns
    -------
    The state after the step, and each target's estimated RMS error before it, beyond what is
    allowed and in units of the error that matters. Such estimates flatter: trust fresh runs.
    """
    start, parameters = state.start, dict.fromkeys(free, 0.0) | state.parameters
    glasses = tabulate(trials, start, parameters, state.sensitivities)
    knob_index = np.array([glasses.knobs.index(knob_of(name)) for name in free])
    # (trials, free): how far a knob's setting moves in each glass for a unit of each parameter.
    variables = [variable_of(name) for name in free]
    gearing = np.column_stack(
        [glasses.variables[each] if each else np.ones(len(trials)) for each in variables]
    )
    by_target = defaultdict(list)
    for row, trial in enumerate(trials):
        for miss in misses(trial, start, coordination):
            by_target[miss.target].append((row, miss))

    random, parts, rms_errors = np.random.default_rng(len(trials)), [], {}
    sensitivities = state.sensitivities
    for target, found in sorted(by_target.items()):
        ion = target.partition(":")[0] if ":" in target else None
        latest = found[-(_MOST_TRIALS_OF_AN_ION if ion else _MOST_TRIALS) :]
        rows = np.array([row for row, _ in latest])
        columns = np.array([miss[1:] for _, miss in latest]).T
        errors, allowed, weights, relative_noise, per_length, per_energy = columns
        known = UNITS["length"] * np.outer(per_length, np.array(glasses.knobs) == LENGTH)
        known += UNITS["energy"] * np.outer(per_energy, np.array(glasses.knobs) == ENERGY)
        fitted = estimate(glasses.rows(rows), errors, relative_noise, known, start, ion, random)
        if target == "volume":
            sensitivities = measure_sensitivities(glasses.rows(rows), fitted.slopes)
        weights *= len(found) / len(latest)
        part = _linearise(fitted, allowed, weights, knob_index, gearing[rows])
        excess = _beyond(part.errors, part.allowed)
        rms_errors[target] = float(np.sqrt(np.average(excess**2, weights=weights)))
        parts.append(part)
    *stacked, doubts = zip(*parts, strict=True)
    errors, allowed, weights, jacobian = map(np.concatenate, stacked)
    loss = _Linearised(errors, allowed, weights, jacobian, np.sum(doubts, axis=0))

    exposures = glasses.exposures[:, knob_index]
    leverage = gearing * np.sqrt(np.maximum(exposures, SMALLEST_EXPOSURE)) * (exposures > 0)
    leverage *= [sensitivities.get(knob_of(name), 1.0) for name in free]
    leverage[:, [knob_of(name) in (LENGTH, ENERGY) for name in free]] /= 3  # known slopes go far
    values = np.array([parameters[name] for name in free])
    widths = np.array([expected_size(name) for name in free]) / _CAUTION
    move = _minimise(loss, values, widths, leverage / reach, knob_index)
    parameters |= dict(zip(free, (values + move).round(4).tolist(), strict=True))
    return FitState(start=start, parameters=parameters, sensitivities=sensitivities), rms_errors


def _linearise(
    fitted: Estimate, allowed: Floats, weights: Floats, knob_index: np.ndarray, gearing: Floats
) -> _Linearised:
    def by_parameter(slopes: Floats) -> Floats:
        return slopes[:, knob_index] * gearing

    # Well inside its allowed range a target does not count, so neither does doubt about it.
    counts = weights * (abs(fitted.errors) > allowed - 1)
    doubt = np.zeros((len(knob_index), len(knob_index)))
    for draw in fitted.slope_doubts:
        scaled = (by_parameter(draw) * np.sqrt(counts)[:, None])[counts > 0]
        doubt += _EXTRA_DOUBT * scaled.T @ scaled / len(fitted.slope_doubts)
    return _Linearised(fitted.errors, allowed, weights, by_parameter(fitted.slopes), doubt)


def _beyond(errors: Floats, allowed: Floats) -> Floats:
    """The part of each error that lies outside of ±`allowed`."""
    return errors - errors.clip(-allowed, allowed)


def _minimise(
    loss: _Linearised, values: Floats, widths: Floats, leverage: Floats, knob_index: np.ndarray
) -> Floats:
    """Newton's method on the loss plus Σ ((value + move) / width)², within a trust region.

    A knob whose move, `leverage` @ move, passes 1 in some glass is damped more until it does not.
    """
    same_knob = knob_index[:, None] == knob_index

    def overreach(move: Floats) -> Floats:
        return abs((leverage * move) @ same_knob).max(axis=0)

    move, damping = np.zeros(len(values)), np.full(len(values), 0.02)
    for _ in range(_ITERATIONS):
        excess = _beyond(loss.errors + loss.jacobian @ move, loss.allowed)
        active = excess != 0
        scaled = loss.jacobian[active] * np.sqrt(loss.weights[active])[:, None]
        curvature = scaled.T @ scaled + loss.doubt + np.diag(1 / widths**2 + damping)
        gradient = loss.jacobian.T @ (loss.weights * excess) + loss.doubt @ move
        gradient += (values + move) / widths**2 + damping * move
        # Half steps, since whole ones can jump to and fro across the edge of an allowed range.
        move -= np.linalg.solve(curvature, gradient) / 2
        damping *= np.where(overreach(move) > 1, 1.7, 1)
    return move / np.maximum(overreach(move), 1)
