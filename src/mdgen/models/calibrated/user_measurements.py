"""Calibrates a model further on a user's own measurements, and scores that."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold

from mdgen.constants import Floats, Integers
from mdgen.learn.statistics import Z_90
from mdgen.models.calibrated import log_transforms
from mdgen.models.calibrated.features import DescribedGlasses
from mdgen.models.calibrated.log_transforms import RATIO
from mdgen.models.calibrated.model import CalibratedModel, Calibration, OwnCalibration
from mdgen.models.calibrated.residual_fit import ResidualPrior, fit_residual, in_blocks

#: The weakest residual of each quantity. With no trend, it fades away from the user's glasses.
PRIORS = {
    "packing": ResidualPrior(trend=0, amplitude=0.003, length=0.5, least_noise=0.001, centres=600),
    "young": ResidualPrior(trend=0, amplitude=0.015, length=0.5, least_noise=0.005, centres=600),
    "ratio": ResidualPrior(trend=0, amplitude=0.04, length=0.5, least_noise=0.02, centres=300),
}
_STRENGTHS = (1, 3, 10)  # times that amplitude
_LEAST_GAIN = 0.02  # in the typical error, for a stronger residual to be preferred
_MOST_TO_CHOOSE_BY = 600  # glasses
_PRIOR_GLASSES = 3  # the model's own std counts as so many glasses
_NARROWEST = 0.05  # of the model's own std, however exactly the glasses are fitted
_FOLDS, _MOST_SINGLY = 5, 10


def glass_numbers(fractions: Floats) -> Integers:
    """The same number for rows of the same composition, to 0.01 mol%."""
    return np.unique(fractions.round(4), axis=0, return_inverse=True)[1]


def calibrate_further(
    base: CalibratedModel, fractions: Floats, measured: Mapping[str, Floats]
) -> tuple[CalibratedModel, dict[str, Floats]]:
    """Fit to all rows, and predict each row from a fit that never saw its composition.

    The folds are five, or single glasses if there are ten or fewer. Each repeats every choice.

    Parameters
    ----------
    fractions
        Mole fractions of ``base.oxides``, shape (rows, oxides), of two glasses at least.
    measured
        By property, shape (rows,), NaN where it was not measured.
    """
    blocks = [base.quantities(fractions[rows], with_std=True) for rows in in_blocks(len(fractions))]
    values, stds, _ = np.concatenate(blocks, axis=2)
    numbers = glass_numbers(fractions)

    def fitted(rows: Any) -> CalibratedModel:
        columns = {name: column[rows] for name, column in measured.items()}
        return _fit(base, fractions[rows], columns, values[:, rows], stds[:, rows])

    count = numbers.max() + 1
    folds = GroupKFold(count if count <= _MOST_SINGLY else _FOLDS, shuffle=True, random_state=0)
    held_out: dict[str, Floats] = {}
    for train, test in folds.split(fractions, groups=numbers):
        for name, column in fitted(train).predict_many(base.oxides, fractions[test]).items():
            held_out.setdefault(name, np.empty(len(fractions)))[test] = column
    return fitted(slice(None)), held_out


def _fit(
    base: CalibratedModel,
    fractions: Floats,
    measured: Mapping[str, Floats],
    values: Floats,
    stds: Floats,
) -> CalibratedModel:
    """`base` with a residual of each quantity. `values` and `stds` are what it gives without."""
    glasses, numbers = base.chemistry.describe(fractions), glass_numbers(fractions)
    own = {}

    def calibrate(name: str, observed: Floats) -> None:
        index = base.quantity_names.index(name)
        rows = np.isfinite(observed)
        if len(set(numbers[rows])) > 1:
            targets = (observed - values[index])[rows]
            weakest = PRIORS.get(name) or _usual_prior(base.calibrations[name])
            own[name] = _own(glasses[rows], targets, stds[index, rows], numbers[rows], weakest)

    packing_cm3_g = base.chemistry.packing_cm3_g(fractions)
    calibrate("packing", log_transforms.observed_packing(measured, packing_cm3_g))
    calibrate("ratio", log_transforms.observed_ratio(measured))
    ratio = values[RATIO].copy()
    if "ratio" in own:
        no_terms = np.empty((len(ratio), 0))
        for rows in in_blocks(len(ratio)):
            ratio[rows] += own["ratio"].residual.evaluate(glasses[rows], no_terms[rows]).shift
    calibrate("young", log_transforms.observed_young(measured, ratio))
    for key in base.further_properties:
        calibrate(key, log_transforms.observed_logarithm(measured, key))
    return replace(base, own=own)


def _usual_prior(calibration: Calibration) -> ResidualPrior:
    """For a property that has no entry in `PRIORS`: in their proportion to SciGlass's residual."""
    amplitude = calibration.drift * calibration.residual.length / 2**0.5
    return ResidualPrior(
        trend=0, amplitude=amplitude / 20, length=0.5, least_noise=amplitude / 60, centres=600
    )


def _own(
    glasses: DescribedGlasses,
    targets: Floats,
    stds: Floats,
    numbers: Integers,
    weakest: ResidualPrior,
) -> OwnCalibration:
    """The residual whose strength, from none up, best predicts one left-out glass at a time."""
    no_terms = np.empty((len(targets), 0))
    shuffled = np.random.default_rng(0).permutation(np.unique(numbers))
    sample = np.isin(numbers, shuffled[:_MOST_TO_CHOOSE_BY])
    # Far too weak to move anything; it still extends the range and rescales the std.
    prior = replace(weakest, amplitude=1e-6 * weakest.amplitude)
    least = _typical(targets[sample], weakest)
    for strength in _STRENGTHS:
        tried = replace(weakest, amplitude=strength * weakest.amplitude)
        trial = fit_residual(
            glasses[sample],
            no_terms[sample],
            targets[sample],
            numbers[sample],
            replace(tried, centres=tried.centres // 3),
        )
        miss = _typical(targets[sample] - trial.held_out, weakest)
        if miss < (1 - _LEAST_GAIN) * least:
            prior, least = tried, miss
    fit = fit_residual(glasses, no_terms, targets, numbers, prior)

    # By what factor must the model's 90% intervals widen to hold nine held-out errors in ten?
    count = len(set(numbers))
    scaled = np.abs(targets - fit.held_out) / (Z_90 * stds)
    found = np.quantile(scaled, min(1, 0.9 * (count + 1) / count))
    # A few glasses can show that the intervals are too narrow, but hardly that they are too wide.
    evidence = count / (count + _PRIOR_GLASSES)
    widening = max(found, max(found, _NARROWEST) ** evidence)
    return OwnCalibration(fit.residual, float(widening))


def _typical(errors: Floats, prior: ResidualPrior) -> float:
    """The geometric mean, so that chasing a few large errors cannot pay for spoiling the rest."""
    return float(np.exp(np.log(np.hypot(errors, prior.least_noise)).mean()))
