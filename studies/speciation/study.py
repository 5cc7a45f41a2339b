"""The paper's comparisons: scores, architecture search, learning curve and input ablation."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.learn.statistics import bootstrap_interval
from mdgen.models.speciation.enthalpies import fit_constants
from mdgen.models.speciation.glasses import SPLITS, GlassesWithUnits
from mdgen.models.speciation.literature import repaired
from mdgen.models.speciation.model import METHODS, SpeciationModel
from mdgen.models.speciation.scoring import BASELINE, HeldOut, extra_trees, hold_out
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import OXIDES, UNITS
from mdgen.models.speciation.training import FIRST_SETTINGS, fit, train

BLIND_SYSTEM = "Na2O-SiO2-P2O5"
QN = ("Si4", "Si3", "Si2", "Si1", "Si0")
_FOLDS = 10
_TRAINING_SHARES = (0.25, 0.5, 0.6, 0.7, 0.8, 0.9)
_RESAMPLES = 2000


def nmr_study(glasses: GlassesWithUnits) -> dict[str, Any]:
    """Every result on the paper's table, as JSON's types. None of them is a measured value."""
    blind = glasses.groups("systems") == BLIND_SYSTEM
    folds = {split: glasses.folds(split, _FOLDS) for split in SPLITS}
    folds["blind"] = [(np.flatnonzero(~blind), np.flatnonzero(blind))]
    held = {split: hold_out(glasses, METHODS, each) for split, each in folds.items()}
    mended = repaired(glasses)
    models = train(glasses, METHODS)
    return {
        "glasses": len(glasses),
        "systems": len(np.unique(glasses.groups("systems"))),
        "blind_glasses": int(blind.sum()),
        "repaired_glasses": int((mended.fractions != glasses.fractions).any(axis=1).sum()),
        "published": {split: _scores(glasses, each) for split, each in held.items()},
        "repaired": {split: _scores(mended, _refit(mended, each)) for split, each in held.items()},
        "cut_interval": _cut_interval(glasses, held["random"].predicted),
        "settings": {method: asdict(model.settings) for method, model in models.items()},
        "search": {method: model.provenance["search"] for method, model in models.items()},
        "learning_curve": _learning_curve(glasses, held["random"]),
        "sodium_silicates": sodium_silicate_curves(models, most_percent=60),
        "ablation": {name: _ablation(models[name]) for name in ("concatenated", "combined")},
    }


def md_study(glasses: GlassesWithUnits, shipped: SpeciationModel) -> dict[str, Any]:
    """Scores on simulated glasses, and Qn of Na2O-SiO2 from them and from the models."""
    held = {split: hold_out(glasses, METHODS, glasses.folds(split, 5)) for split in SPLITS}
    binary = np.isin(glasses.groups("systems"), ["SiO2", "Na2O-SiO2"])
    sodium_percent = 100 * glasses.amounts[binary, OXIDES.index("Na2O")]
    curves = sodium_silicate_curves({**train(glasses, METHODS), "shipped": shipped}, 40)
    return {
        "glasses": len(glasses),
        "systems": len(np.unique(glasses.groups("systems"))),
        "scores": {
            split: {name: glasses.rmse_points(values) for name, values in each.predicted.items()}
            for split, each in held.items()
        },
        "shipped_rmse_points": glasses.rmse_points(shipped.fractions(glasses.amounts)),
        "md": {"Na2O": sodium_percent.tolist(), **_qn(glasses.fractions[binary])},
        "sodium_silicates": curves,
    }


def sodium_silicate_curves(
    models: Mapping[str, SpeciationModel], most_percent: int
) -> dict[str, dict[str, list[float]]]:
    """For each model, mol% Na2O and the Qn along Na2O-SiO2."""
    percent, amounts = _sodium_silicates(most_percent)
    return {
        name: {"Na2O": percent.tolist(), **_qn(model.fractions(amounts))}
        for name, model in models.items()
    }


def _sodium_silicates(most_percent: int) -> tuple[Floats, Floats]:
    percent = np.arange(0, most_percent + 0.1, 0.5)
    amounts = np.zeros((len(percent), len(OXIDES)))
    amounts[:, OXIDES.index("Na2O")] = percent / 100
    amounts[:, OXIDES.index("SiO2")] = 1 - percent / 100
    return percent, amounts


def _qn(fractions: Floats) -> dict[str, list[float]]:
    return {unit: fractions[:, UNITS.index(unit)].tolist() for unit in QN}


def _scores(glasses: GlassesWithUnits, held: HeldOut) -> dict[str, float]:
    """The RMSE of all that was predicted, and of the variants that only the study needs."""
    tested = np.concatenate([test for _, test in held.folds])
    parts: dict[str, list[Floats]] = defaultdict(list)
    for (rows, test), models in zip(held.folds, held.models, strict=True):
        statmech = models["statmech"].fractions(glasses.amounts)
        unfaded = models["combined"].network_fractions(glasses.amounts[test], statmech[test])
        parts["unfaded"].append(unfaded)
        unsearched = fit(glasses[rows], "mlp", FIRST_SETTINGS, models["mlp"].constants)
        parts["unsearched"].append(unsearched.fractions(glasses.amounts[test]))
        both = np.hstack([glasses.amounts, statmech])
        for name, features in ((BASELINE, glasses.amounts), ("extra-trees-both", both)):
            parts[name].append(extra_trees(features[rows], glasses.fractions[rows], features[test]))
    predicted = {method: held.predicted[method][tested] for method in METHODS}
    predicted |= {name: np.vstack(each) for name, each in parts.items()}
    return {name: glasses[tested].rmse_points(values) for name, values in predicted.items()}


def _refit(glasses: GlassesWithUnits, held: HeldOut, share: float = 1) -> HeldOut:
    """Each fold's models again, on a `share` of its training rows, with the settings it chose."""
    predicted = {method: np.full_like(glasses.fractions, np.nan) for method in METHODS}
    refitted = []
    for number, ((rows, test), models) in enumerate(zip(held.folds, held.models, strict=True)):
        shuffled = np.random.default_rng(number).permutation(rows)
        known = glasses[np.sort(shuffled[: round(share * len(rows))])]
        constants = fit_constants(known.amounts, known.fractions)
        refitted.append({m: fit(known, m, models[m].settings, constants) for m in METHODS})
        for method, model in refitted[-1].items():
            predicted[method][test] = model.fractions(glasses.amounts[test])
    return HeldOut(held.folds, refitted, predicted)


def _learning_curve(glasses: GlassesWithUnits, held: HeldOut) -> dict[str, list[float]]:
    points = [*(_refit(glasses, held, share) for share in _TRAINING_SHARES), held]
    return {"share": [*_TRAINING_SHARES, 1.0]} | {
        method: [glasses.rmse_points(each.predicted[method]) for each in points]
        for method in METHODS
    }


def _cut_interval(glasses: GlassesWithUnits, predicted: Mapping[str, Floats]) -> list[float]:
    """The central 90% of 1 - RMSE(combined) / RMSE(mlp), over resamples of the glasses."""

    def cut(rows: Integers) -> float:
        combined, mlp = (glasses[rows].rmse_points(predicted[m][rows]) for m in ("combined", "mlp"))
        return 1 - combined / mlp

    return bootstrap_interval(cut, len(glasses), percent=90, resamples=_RESAMPLES).tolist()


def _ablation(model: SpeciationModel) -> dict[str, list[float]]:
    """Q3 of Na2O-SiO2 with one input, or neither, held at that of the glass with the most Q3."""
    percent, amounts = _sodium_silicates(60)
    statmech, q3 = statmech_fractions(amounts, model.constants), UNITS.index("Si3")
    held = np.full(len(percent), statmech[:, q3].argmax())
    inputs = {
        "both": (amounts, statmech),
        "statmech": (amounts[held], statmech),
        "composition": (amounts, statmech[held]),
    }
    return {"Na2O": percent.tolist()} | {
        name: model.network_fractions(*given)[:, q3].tolist() for name, given in inputs.items()
    }
