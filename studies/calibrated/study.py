"""Scores `calibrated` on SciGlass, beside its baselines. No test row is ever dropped."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from mdgen.constants import Floats
from mdgen.dataset.dataframes import oxide_columns
from mdgen.models.calibrated.scoring import scores
from mdgen.models.calibrated.training import fit_calibrated
from mdgen.models.md.gaussian_process_model import ProcessModel
from studies.common.quadratic import quadratic_ridge
from studies.hu2020.domain import DOMAIN_OXIDES, in_domain

MEASURED = ("density_g_cm3", "young_GPa", "shear_GPa")
FEW_PUBLICATIONS, DRAWS = 5, 20

#: By predictor, a table of predictions with the index of the rows that were predicted.
Predictions = dict[str, pd.DataFrame]


def by_publication(md: ProcessModel, measured: pd.DataFrame) -> Predictions:
    """Every row, predicted in five folds that keep each publication together."""
    folds = GroupKFold(5, shuffle=True, random_state=0).split(
        measured, groups=measured["publication"]
    )
    return _joined(_predict(md, measured.iloc[train], measured.iloc[test]) for train, test in folds)


def from_simple_glasses(md: ProcessModel, measured: pd.DataFrame) -> Predictions:
    """The glasses of four or more oxides, predicted from those of three or fewer."""
    simple = (measured[oxide_columns(measured)] > 0).sum(axis=1) <= 3
    return _predict(md, measured[simple], measured[~simple])


def from_few_publications(md: ProcessModel, measured: pd.DataFrame) -> Predictions:
    """The domain, predicted from a few of its publications; the draws follow one another.

    They are drawn from those with all three properties of some glass.
    """
    domain = measured[in_domain(measured)]
    complete = domain.dropna()["publication"].unique()
    random = np.random.default_rng(0)
    draws = (random.choice(complete, FEW_PUBLICATIONS, replace=False) for _ in range(DRAWS))
    chosen = (domain["publication"].isin(drawn) for drawn in draws)
    return _joined(_predict(md, domain[rows], domain[~rows]) for rows in chosen)


def summary(measured: pd.DataFrame, predictions: Predictions) -> dict[str, Any]:
    """`scores` by property and predictor, on those rows of `measured` that were predicted.

    K and Poisson's ratio are scored where a row's E and G imply 0 < nu < 0.48.
    """
    index = predictions["calibrated"].index
    wanted = index.isin(measured.index)
    truth = measured.loc[index[wanted], list(MEASURED)]
    poisson = truth["young_GPa"] / (2 * truth["shear_GPa"]) - 1
    truth["poisson"] = poisson.where(poisson.between(0, 0.48, "neither"))
    truth["bulk_GPa"] = truth["young_GPa"] / (3 - 6 * truth["poisson"])
    arrays = {
        predictor: {name: table[name].to_numpy()[wanted] for name in table}
        for predictor, table in predictions.items()
    }
    return {
        name: {"rows": int(values.count())}
        | {
            predictor: scores(values.to_numpy(), columns, name)
            for predictor, columns in arrays.items()
            if name in columns and np.isfinite(columns[name]).all()
        }
        for name, values in truth.items()
        if values.count()
    }


def _joined(parts: Iterable[Predictions]) -> Predictions:
    listed = list(parts)
    return {name: pd.concat([part[name] for part in listed]) for name in listed[0]}


def _predict(md: ProcessModel, train: pd.DataFrame, test: pd.DataFrame) -> Predictions:
    oxides = oxide_columns(test)
    columns: dict[str, Any] = {
        "calibrated": fit_calibrated(md, train).predict_many(oxides, test[oxides]),
        "without_md": fit_calibrated(md, train, with_md=False).predict_many(oxides, test[oxides]),
        "ridge_on_all": _ridges(train, oxides)(test),
    }
    tables = {name: pd.DataFrame(each, index=test.index) for name, each in columns.items()}
    # These know the domain alone, and are NaN outside it.
    oxides, train, inside = list(DOMAIN_OXIDES), train[in_domain(train)], test[in_domain(test)]
    known = [oxide for oxide in oxides if oxide in md.oxides]
    simulated = inside[inside[known].sum(axis=1) > 100 - 1e-6]
    columns = {
        "ridge": _ridges(train, oxides)(inside),
        "robust_ridge": _ridges(train, oxides, robust=True)(inside),
    }
    tables |= {name: pd.DataFrame(each, index=inside.index) for name, each in columns.items()}
    alone = md.predict_many(known, simulated[known])
    tables["md"] = pd.DataFrame({name: alone[name] for name in MEASURED}, index=simulated.index)
    return {name: table.reindex(test.index) for name, table in tables.items()}


def _ridges(
    train: pd.DataFrame, oxides: list[str], robust: bool = False
) -> Callable[[pd.DataFrame], dict[str, Floats]]:
    """One for each property. The repeats of a composition are merged into their median."""
    fitted = {}
    for name in MEASURED:
        rows = train.dropna(subset=name).groupby(oxides, as_index=False)
        merged = rows.agg({name: "median", "publication": "first"})
        groups = merged["publication"].factorize()[0]
        fitted[name] = quadratic_ridge(
            merged[oxides].to_numpy(), merged[name].to_numpy(), groups, robust
        )
    return lambda test: {name: fit(test[oxides].to_numpy()) for name, fit in fitted.items()}
