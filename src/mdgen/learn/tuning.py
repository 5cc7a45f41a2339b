"""Bayesian optimisation of any scikit-learn estimator's settings, inside given folds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from mdgen.constants import Floats
from mdgen.extras import import_extra


@dataclass(frozen=True)
class SettingRange:
    """The bounds of a setting, both included. Two `int` bounds make it a whole number."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True, eq=False)
class TuningResult:
    """The result of a search.

    Attributes
    ----------
    settings
        The best, for ``set_params``. Empty if no trial beat the estimator as it was given.
    mse
        Their mean squared error, averaged over the folds.
    held_out
        Their prediction of each row from the fold that held it out, shape (rows,).
    """

    settings: dict[str, Any]
    mse: float
    held_out: Floats


def tune(
    estimator: BaseEstimator,
    space: Mapping[str, SettingRange | list[Any]],
    X: ArrayLike,
    y: ArrayLike,
    *,
    folds: Iterable[tuple[np.ndarray, np.ndarray]],
    trials: int,
    seed: int = 0,
) -> TuningResult:
    """Minimise the squared error with Optuna's tree-structured Parzen estimator.

    The estimator's own settings are scored first. A third of the `trials` that follow, ten at
    most, are random: Optuna's own ten would leave a short search with no Bayesian step. After
    those, a trial stops at the first fold that leaves it behind the median.

    Parameters
    ----------
    space
        By the name that ``set_params`` takes: a `SettingRange`, or a list of choices.
    X, y
        Training rows only.
    folds
        Pairs of training and held-out row numbers, such as ``KFold().split(X)`` gives.
    """
    optuna = import_extra("optuna", "studies")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    splits, features, targets = list(folds), np.asarray(X), np.asarray(y)

    def scored(settings: dict[str, Any], trial: Any = None) -> TuningResult:
        held_out, errors = np.full(len(targets), np.nan), []
        for fold, (train, test) in enumerate(splits, 1):
            fitted = clone(estimator).set_params(**settings).fit(features[train], targets[train])
            held_out[test] = fitted.predict(features[test])
            errors.append(np.mean((held_out[test] - targets[test]) ** 2))
            if trial and fold < len(splits):
                # As a share of the untuned error, since the pruner compares across folds.
                trial.report(np.sum(errors) / np.sum(untuned_errors[:fold]), fold)
                if trial.should_prune():
                    raise optuna.TrialPruned
        return TuningResult(settings, float(np.mean(errors)), held_out)

    finished = [scored({})]
    untuned_errors = [np.mean((finished[0].held_out - targets)[test] ** 2) for _, test in splits]

    def objective(trial: Any) -> float:
        settings = {name: _suggest(trial, name, values) for name, values in space.items()}
        finished.append(scored(settings, trial))
        return finished[-1].mse

    random_trials = min(10, max(2, trials // 3))
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=random_trials),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=random_trials),
    )
    study.optimize(objective, n_trials=trials)
    return min(finished, key=lambda each: each.mse)


def _suggest(trial: Any, name: str, values: SettingRange | list[Any]) -> Any:
    if isinstance(values, list):  # by position, since Optuna's own choices must be scalars
        return values[trial.suggest_categorical(name, range(len(values)))]
    whole = isinstance(values.low, int) and isinstance(values.high, int)
    suggest = trial.suggest_int if whole else trial.suggest_float
    return suggest(name, values.low, values.high, log=values.log)
