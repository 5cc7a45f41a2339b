"""Scores speciation models on glasses that took no part in their training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from mdgen.constants import Floats
from mdgen.models.speciation.glasses import Folds, GlassesWithUnits
from mdgen.models.speciation.model import SpeciationModel
from mdgen.models.speciation.structural_units import FORMER_OF_UNIT, former_shares, within_formers
from mdgen.models.speciation.training import train

BASELINE = "extra-trees"


@dataclass(frozen=True)
class HeldOut:
    """Each fold's models, and what they and the baseline give for the rows that it left out.

    `predicted` has shape (glasses, units) for each method, and is NaN for rows of no test fold.
    """

    folds: Folds
    models: list[dict[str, SpeciationModel]]
    predicted: dict[str, Floats]


def hold_out(
    glasses: GlassesWithUnits,
    methods: Sequence[str],
    folds: Folds,
    on_fold: Callable[[], None] = lambda: None,
) -> HeldOut:
    """Train anew in each fold, enthalpies and search included, and predict its test rows."""
    predicted = {name: np.full_like(glasses.fractions, np.nan) for name in (*methods, BASELINE)}
    models = []
    for rows, test in folds:
        models.append(train(glasses[rows], methods))
        for method, model in models[-1].items():
            predicted[method][test] = model.fractions(glasses.amounts[test])
        predicted[BASELINE][test] = extra_trees(
            glasses.amounts[rows], completed(glasses[rows]), glasses.amounts[test]
        )
        on_fold()
    return HeldOut(folds, models, predicted)


def extra_trees(features: Floats, fractions: Floats, others: Floats) -> Floats:
    """The baseline: scikit-learn's untuned ExtraTrees, trained and then asked for `others`."""
    return ExtraTreesRegressor(random_state=0).fit(features, fractions).predict(others)


def completed(glasses: GlassesWithUnits) -> Floats:
    """The fractions, with a former's mean speciation where it was not measured."""
    mean = within_formers(np.nansum(glasses.fractions, axis=0, keepdims=True), 0)
    filling = mean * former_shares(glasses.amounts)[:, FORMER_OF_UNIT]
    return np.where(np.isnan(glasses.fractions), filling, glasses.fractions)
