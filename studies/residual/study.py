"""Tunes, fits and scores every model of the study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import mean_squared_error, median_absolute_error, r2_score
from sklearn.model_selection import KFold

from mdgen.constants import Floats
from mdgen.learn.tuning import tune
from mdgen.models.makishima import makishima_mackenzie
from studies.common.attribution import Attribution, attribute
from studies.common.quadratic import quadratic_ridge
from studies.residual.chemistry import four_descriptors
from studies.residual.learners import learners
from studies.residual.samples import SEED, Samples

#: For each tuned model, its settings.
Settings = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Method:
    """What a model learns from.

    Attributes
    ----------
    tuned_as
        The method whose search gives it its settings. A control borrows those of its twin.
    residual
        It learns the measured E less Makishima and Mackenzie's, and not E itself.
    filtered
        It trains only on glasses whose residual is not negative.
    """

    learner: str
    tuned_as: str
    residual: bool = False
    filtered: bool = False
    descriptors: bool = False


METHODS = {
    **{name: Method(name, name) for name in ("GBM", "RF", "XGB", "ANN", "SVR")},
    "residual": Method("GBM", "residual", residual=True, filtered=True),
    "descriptors": Method("GBM", "descriptors", residual=True, filtered=True, descriptors=True),
    "GBM_filtered": Method("GBM", "GBM", filtered=True),
    "residual_unfiltered": Method("GBM", "residual", residual=True),
}


@dataclass(frozen=True, eq=False)
class StudyResults:
    """Scores as JSON takes them, and what the figures show.

    Attributes
    ----------
    test, extrapolation
        A row a glass: ``measured``, ``kept`` by the filter, ``silicate`` with at most 10 mol% each
        of B2O3 and P2O5, and each model's E in GPa; ``with_density`` and ``without_density``.
    """

    scores: dict[str, Any]
    test: dict[str, pd.DataFrame]
    extrapolation: dict[str, pd.DataFrame]
    attributions: dict[str, Attribution]


def search(samples: Samples, trials: int | None = None) -> dict[str, dict[str, Any]]:
    """Each method's best settings over five folds of the training glasses.

    Parameters
    ----------
    trials
        For every search, in place of each learner's own number.
    """
    best = {}
    for name, method in METHODS.items():
        if method.tuned_as == name:
            learner = learners()[method.learner]
            X, y = _training_set(samples, method)
            folds = KFold(5, shuffle=True, random_state=SEED).split(X)
            count = trials or learner.trials
            tuned = tune(learner.estimator, learner.space, X, y, folds=folds, trials=count)
            best[name] = tuned.settings
    return best


def evaluate(samples: Samples, settings: Settings) -> StudyResults:
    """Fit on the training glasses, and predict the test and the extrapolation glasses."""
    oxides, train = samples.oxides, samples.train

    def fitted(method: Method, X: Floats, y: Floats) -> Any:
        estimator = clone(learners()[method.learner].estimator)
        return estimator.set_params(**settings[method.tuned_as]).fit(X, y)

    models = {name: fitted(each, *_training_set(samples, each)) for name, each in METHODS.items()}
    amounts = train[oxides].to_numpy()
    densities = fitted(METHODS["GBM"], amounts, train["density_g_cm3"].to_numpy())
    ridge = quadratic_ridge(amounts, train["young_GPa"].to_numpy(), np.arange(len(train)))

    def predicted(glasses: pd.DataFrame) -> dict[str, pd.DataFrame]:
        unseen = glasses[oxides].to_numpy()
        columns = {
            "measured": glasses["young_GPa"],
            "kept": _residuals_GPa(glasses, oxides) >= 0,
            "silicate": (glasses[["B2O3", "P2O5"]] <= 10).all(axis=1),
            "ridge": ridge(unseen),
        } | {name: models[name].predict(_inputs(glasses, oxides, METHODS[name])) for name in models}
        tables = {}
        for source, density in (
            ("with_density", glasses["density_g_cm3"]),
            ("without_density", densities.predict(unseen)),
        ):
            physical = makishima_mackenzie(oxides, unseen, density)["young_GPa"]
            sums = {name: columns[name] + physical for name in models if METHODS[name].residual}
            tables[source] = pd.DataFrame(columns | sums | {"makishima": physical})
        return tables

    test, extrapolation = predicted(samples.test), predicted(samples.extrapolation)
    kept = test["with_density"]["kept"]
    shown = samples.test.loc[kept, oxides]
    attributions = {
        name: attribute(models[name], table.to_numpy(), list(table))
        for name, table in (("residual", shown), ("descriptors", four_descriptors(shown)))
    }
    everything = pd.concat([train, samples.test, samples.extrapolation])
    outside = extrapolation["without_density"]
    scores = {
        "oxides": oxides,
        "glasses": {
            "cleaned": len(everything),
            "kept": int((_residuals_GPa(everything, oxides) >= 0).sum()),
            "train": len(train),
            "test": len(kept),
            "test_kept": int(kept.sum()),
            "extrapolation": len(outside),
            "extrapolation_kept": int(outside["kept"].sum()),
        },
        "settings": dict(settings),
        "test": _every_way(test),
        "extrapolation": _every_way(extrapolation),
        "shap": {name: _trends(each) for name, each in attributions.items()},
    }
    return StudyResults(scores, test, extrapolation, attributions)


def _residuals_GPa(glasses: pd.DataFrame, oxides: list[str]) -> Floats:
    physical = makishima_mackenzie(oxides, glasses[oxides], glasses["density_g_cm3"])
    return glasses["young_GPa"].to_numpy() - physical["young_GPa"]


def _inputs(glasses: pd.DataFrame, oxides: list[str], method: Method) -> Floats:
    return (four_descriptors(glasses[oxides]) if method.descriptors else glasses[oxides]).to_numpy()


def _training_set(samples: Samples, method: Method) -> tuple[Floats, Floats]:
    residuals = _residuals_GPa(samples.train, samples.oxides)
    targets = residuals if method.residual else samples.train["young_GPa"].to_numpy()
    rows = residuals >= (0 if method.filtered else -np.inf)
    return _inputs(samples.train, samples.oxides, method)[rows], targets[rows]


def _every_way(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The paper's way; on every row; and as for an unmade glass, on every row and on silicates."""
    given = tables["with_density"]
    ways = {
        "filtered": given[given["kept"]],
        "unfiltered": given,
        "unfiltered_without_density": tables["without_density"],
        "silicates_without_density": tables["without_density"][given["silicate"]],
    }
    return {
        way: {
            name: {
                "r2": r2_score(table["measured"], table[name]),
                "mse_GPa2": mean_squared_error(table["measured"], table[name]),
                "median_error_GPa": median_absolute_error(table["measured"], table[name]),
            }
            for name in table.columns.drop(["measured", "kept", "silicate"])
        }
        for way, table in ways.items()
    }


def _trends(attribution: Attribution) -> dict[str, dict[str, float]]:
    """Each feature's importance, and the correlation of its value with its contribution."""
    features, contributions = (
        pd.DataFrame(values, columns=list(attribution.names))
        for values in (attribution.features, attribution.contributions)
    )
    correlations = features.corrwith(contributions).fillna(0)
    return {
        name: {"mean_GPa": mean, "correlation": float(correlations[name])}
        for name, mean in attribution.importances.items()
    }
