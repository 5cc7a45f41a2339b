"""The paper's comparisons with MD: its four models, and the extension to B2O3 and ZrO2."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mdgen.forcefield.potential import Potential
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.models.base_model import Model
from mdgen.models.md import validation
from mdgen.models.md.descriptors import descriptors
from mdgen.models.md.gbm_lasso_model import LinearModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.ions import ion_table
from mdgen.models.md.training import fit_gbm_lasso, fit_process, held_out_groups
from studies.hu2020.domain import PAPER_OXIDES
from studies.hu2020.m5p import M5PRegressor
from studies.hu2020.rivals import GBMElasticNetRegressor, fit_boosted_trees

EXTENSION = ("B2O3", "ZrO2")


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every model's predictions for the glasses of the paper's 12 oxides, and its GBM-LASSO."""

    splits: dict[str, validation.ComparedPredictions]
    gbm_lasso: LinearModel


@dataclass(frozen=True, eq=False)
class Extension:
    """Models without and with the B2O3 and ZrO2 glasses, and the groups that they are scored on."""

    models: dict[str, Model]
    groups: dict[str, SimulatedGlasses]


def made_of(glasses: SimulatedGlasses, oxides: Collection[str]) -> SimulatedGlasses:
    """Those that hold no other oxide."""
    return glasses.where(set(glass) <= set(oxides) for glass in glasses.compositions)


def holding(glasses: SimulatedGlasses, oxide: str) -> SimulatedGlasses:
    """Those that hold some of `oxide`."""
    return glasses.where(oxide in glass for glass in glasses.compositions)


def compare_models(
    training: SimulatedGlasses, unseen: SimulatedGlasses, potential: Potential
) -> Comparison:
    """Tables 2 and 3: each model is trained on the same glasses, in the same folds."""
    training = made_of(training, PAPER_OXIDES)
    linear = fit_gbm_lasso(training, potential, ModelSettings())
    models = {model.KIND: model for model in (fit_process(training), linear)}
    splits, _ = validation.compare(models, unseen)
    inputs = {
        split: descriptors(linear.table, each.glasses.fractions(linear.oxides))
        for split, each in splits.items()
    }
    groups = held_out_groups(splits["training"].glasses)
    rivals = {
        "gbm-elastic-net": lambda X, y: GBMElasticNetRegressor().fit(X, y, groups),
        "boosted-trees": lambda X, y: fit_boosted_trees(X, y, groups),
        "m5p": lambda X, y: M5PRegressor().fit(X, y),
    }
    for name, fit in rivals.items():
        fits = [fit(inputs["training"], values) for values in splits["training"].glasses.values.T]
        for split, each in splits.items():
            each.by_predictor[name] = np.column_stack([x.predict(inputs[split]) for x in fits])
    return Comparison(splits, linear)


def extend(
    training: SimulatedGlasses, unseen: SimulatedGlasses, potential: Potential, before: LinearModel
) -> Extension:
    """Fig. 5. Through its descriptors, `before` can be asked about oxides that it never saw."""
    training = made_of(training, PAPER_OXIDES + EXTENSION)
    after = fit_gbm_lasso(training, potential, ModelSettings())
    widened = replace(
        before,
        table=ion_table(potential, training.oxides),
        training_fractions=made_of(training, PAPER_OXIDES).fractions(training.oxides),
    )
    groups = {}
    for split, glasses in (("training", training), ("validation", made_of(unseen, after.oxides))):
        groups[f"Neither, {split}"] = made_of(glasses, PAPER_OXIDES)
        groups |= {f"{oxide}, {split}": holding(glasses, oxide) for oxide in EXTENSION}
    models: dict[str, Model] = {
        "GBM-LASSO before": widened,
        "GBM-LASSO after": after,
        "Gaussian process after": fit_process(training),
    }
    return Extension(models, groups)
