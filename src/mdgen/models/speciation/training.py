"""Trains speciation models. All that is chosen is chosen inside the glasses given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import OptimizeResult, basinhopping

from mdgen.constants import Floats
from mdgen.models.speciation.enthalpies import fit_constants
from mdgen.models.speciation.glasses import SPLITS, GlassesWithUnits
from mdgen.models.speciation.model import (
    NetworkSettings,
    SpeciationModel,
    faded,
    nearest_distances,
    network_inputs,
)
from mdgen.models.speciation.network import fit_network
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import MEMBERSHIP, UNITS_OF

#: Where the search starts. The widths are the paper's best.
FIRST_SETTINGS = NetworkSettings((13, 16), 1e-2)

_INNER_FOLDS = 5
_NETWORKS = 5
_DEPTHS = ((16,), FIRST_SETTINGS.widths, (13, 16, 16))
_PENALTIES = (1e-4, 1e-3, 3e-3, FIRST_SETTINGS.penalty, 3e-2)
_HOPS = 6
_NARROWEST, _WIDEST = 3, 48
_REACHES = np.geomspace(0.02, 0.64, 21)


@dataclass(frozen=True)
class _Fold:
    """An inner fold, with what enthalpies fitted to its training rows give for every glass."""

    train: np.ndarray
    test: np.ndarray
    statmech: Floats


def train(glasses: GlassesWithUnits, methods: Sequence[str]) -> dict[str, SpeciationModel]:
    """A model by each of `methods`, with its settings searched by cross-validation.

    ``provenance["search"]`` lists the settings tried and their validation RMSE in points.
    """
    constants = fit_constants(glasses.amounts, glasses.fractions)

    @cache
    def folds(split: str) -> list[_Fold]:
        return [
            _Fold(rows, test, _statmech(glasses[rows], glasses.amounts))
            for rows, test in glasses.folds(split, _INNER_FOLDS)
        ]

    models = {}
    for method in methods:
        settings, tried = NetworkSettings(), {}
        if method != "statmech":
            tried = _search(method, glasses, folds("random"))
            settings = min(tried, key=tried.__getitem__)
        if method == "combined":
            reach = _best_reach(settings, glasses, [folds(split) for split in SPLITS])
            settings = replace(settings, reach=reach)
        search = [
            {"widths": each.widths, "penalty": each.penalty, "rmse_points": error}
            for each, error in tried.items()
        ]
        model = fit(glasses, method, settings, constants)
        models[method] = replace(model, provenance={"search": search})
    return models


def fit(
    glasses: GlassesWithUnits, method: str, settings: NetworkSettings, constants: Floats
) -> SpeciationModel:
    """A model with the given settings and statistical mechanical constants."""
    amounts = glasses.amounts
    inputs = network_inputs(method, amounts, statmech_fractions(amounts, constants))
    networks = tuple(
        fit_network(inputs, glasses.fractions, settings.widths, settings.penalty, start)
        for start in range(0 if method == "statmech" else _NETWORKS)
    )
    measured = (glasses.measured @ MEMBERSHIP).any(axis=0)
    return SpeciationModel(
        method,
        constants,
        networks,
        settings,
        training_amounts=amounts[: 0 if settings.reach is None else None],
        highest=np.array([amounts[has].max(axis=0, initial=0) for has in amounts.T > 0]),
        elements=tuple(element for element, has in zip(UNITS_OF, measured, strict=True) if has),
        provenance={},
    )


def _statmech(training: GlassesWithUnits, amounts: Floats) -> Floats:
    return statmech_fractions(amounts, fit_constants(training.amounts, training.fractions))


def _out_of_fold(
    method: str, settings: NetworkSettings, glasses: GlassesWithUnits, folds: list[_Fold]
) -> Floats:
    predicted = np.empty_like(glasses.fractions)
    for fold in folds:
        known, held_out = (
            network_inputs(method, glasses.amounts[rows], fold.statmech[rows])
            for rows in (fold.train, fold.test)
        )
        fractions = glasses.fractions[fold.train]
        network = fit_network(known, fractions, settings.widths, settings.penalty, seed=0)
        predicted[fold.test] = network.fractions(held_out)
    return predicted


def _search(
    method: str, glasses: GlassesWithUnits, folds: list[_Fold]
) -> dict[NetworkSettings, float]:
    """A grid over weight decay, one over depth, and basin-hopping over the layers' widths."""
    tried: dict[NetworkSettings, float] = {}

    def error(widths: tuple[int, ...], penalty: float) -> float:
        settings = NetworkSettings(widths, penalty)
        if settings not in tried:
            predicted = _out_of_fold(method, settings, glasses, folds)
            tried[settings] = glasses.rmse_points(predicted)
        return tried[settings]

    penalty = min(_PENALTIES, key=lambda each: error(FIRST_SETTINGS.widths, each))
    widths = min(_DEPTHS, key=lambda each: error(each, penalty))

    def cost(doublings: Floats) -> float:
        whole = np.rint(2**doublings).clip(_NARROWEST, _WIDEST).astype(int)
        return np.log(error(tuple(whole.tolist()), penalty) + 1e-9)

    hop = {"niter": _HOPS, "stepsize": 1.0, "T": 0.02, "seed": 0}
    basinhopping(cost, np.log2(widths), minimizer_kwargs={"method": _stay}, **hop)
    return tried


def _stay(cost: Callable[[Floats], float], start: Floats, **_: object) -> OptimizeResult:
    """Basin-hopping's local step. Widths are whole numbers, so there is no slope to follow."""
    return OptimizeResult(x=start, fun=cost(start), success=True)


def _best_reach(
    settings: NetworkSettings, glasses: GlassesWithUnits, splits: list[list[_Fold]]
) -> float:
    """The reach with the lowest geometric mean of the errors on random and on unseen systems."""
    errors = np.ones(len(_REACHES))
    for folds in filter(None, splits):
        learned = _out_of_fold("combined", settings, glasses, folds)
        statmech, distances = np.empty_like(learned), np.empty(len(glasses))
        for fold in folds:
            statmech[fold.test] = fold.statmech[fold.test]
            distances[fold.test] = nearest_distances(
                glasses.amounts[fold.test], glasses.amounts[fold.train]
            )
        errors *= [glasses.rmse_points(faded(statmech, learned, distances, r)) for r in _REACHES]
    return float(_REACHES[errors.argmin()])
