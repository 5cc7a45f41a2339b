"""The study of the refractive index, one split at a time. Everything is fitted inside the split."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, train_test_split

from mdgen.experiments.chalcogenides import element_columns, load_films
from mdgen.learn.tree_stack import TreeStackRegressor
from mdgen.models.chalcogenides.gaussian_process import BANDS, ND, IndexProcess
from mdgen.models.chalcogenides.gaussian_process_fit import conditioned, fit_process
from mdgen.models.chalcogenides.glasses import index_points, nd_glasses, numbered, without_extremes
from mdgen.models.chalcogenides.model import near_training
from mdgen.models.chalcogenides.transformer import ElementFeatures
from studies.common.attribution import attribute

PUBLICATION_FOLDS = 5
#: The members of the paper's best stack.
PAPERS_MEMBERS = ["extra trees", "CatBoost", "random forest", "AdaBoost"]
PAPERS_STACK, TREE_STACK, FULL_STACK = "paper's stack", "stack of eight", "stack with the process"
BASELINE, PROCESS = "ExtraTrees on at%", "Gaussian process"
#: It trains on the same measurements as the process.
BAND_BASELINE = "ExtraTrees on at% and band"


@dataclass(frozen=True, eq=False)
class Split:
    """What one split trains on and is tested on.

    Attributes
    ----------
    train, test
        Glasses with an nd, as `nd_glasses` gives them.
    points, unseen_points
        Measurements in all bands, as `index_points` gives them. The first are for training, and
        hold no test composition. The second are by the held-out publications, on compositions
        that are not among the first.
    """

    train: pd.DataFrame
    test: pd.DataFrame
    points: pd.DataFrame
    unseen_points: pd.DataFrame


def make_split(rows: pd.DataFrame, kind: str, number: int) -> Split:
    """Split `numbered` rows: ``random`` holds out 20% of the glasses, ``publication`` a fold of
    the publications, and ``films`` nothing.
    """
    glasses, points = nd_glasses(rows), index_points(rows)
    test, held_out = glasses.iloc[:0], []
    if kind == "random":
        test = train_test_split(glasses, test_size=0.2, random_state=number)[1]
    elif kind == "publication":
        folds = list(GroupKFold(PUBLICATION_FOLDS).split(glasses, groups=glasses["publication"]))
        test = glasses.iloc[folds[number][1]]
        others = sorted(set(points["publication"]) - set(glasses["publication"]))
        held_out = [*test["publication"], *others[number::PUBLICATION_FOLDS]]
    kept = rows[~rows["glass"].isin(test.index) & ~rows["publication"].isin(held_out)]
    known = index_points(kept)
    unseen = points[points["publication"].isin(held_out) & ~points["glass"].isin(known["glass"])]
    return Split(without_extremes(nd_glasses(kept)), test, known, unseen)


def study_split(
    measured: pd.DataFrame, kind: str, number: int, stack: TreeStackRegressor
) -> dict[str, Any]:
    """Fit `stack`, the process and the baseline, and return their predictions of the test glasses.

    For ``films`` those are the Si-Ge-Te films, and CatBoost's SHAP values come with them.
    """
    split, elements = make_split(numbered(measured), kind, number), element_columns(measured)
    train, test, band = split.train, split.test, ND
    if kind == "films":
        films = load_films().rename(columns={"index_infrared": "index"})
        test, band = films.reindex(columns=[*elements, "index"], fill_value=0), 0
    featurizer = ElementFeatures().fit(train[elements])
    features, test_features = (featurizer.transform(each[elements]) for each in (train, test))
    stack.fit(features, train["index"], None if kind == "random" else train["publication"])
    process = fit_process(featurizer.table_, split.points)

    held_out = pd.DataFrame({name: each.held_out for name, each in stack.members_.items()})
    held_out[PROCESS] = _process_held_out(process, split, stack.folds_, kind != "random")
    found = pd.DataFrame(
        {name: each.predict(test_features) for name, each in stack.members_.items()}
    )
    fractions = test[elements].to_numpy() / 100
    found[PROCESS], deviations = process.predict(fractions, np.full(len(test), band))
    full = LinearRegression(positive=True).fit(held_out, train["index"])
    papers = LinearRegression().fit(held_out[PAPERS_MEMBERS], train["index"])
    predictions = {
        BASELINE: _baseline(train, test, elements),
        BAND_BASELINE: _baseline(split.points, test.assign(band=band), [*elements, "band"]),
        **found,
        PAPERS_STACK: papers.predict(found[PAPERS_MEMBERS]),
        TREE_STACK: stack.predict(test_features),
        FULL_STACK: full.predict(found),
    }
    result = {
        "kind": kind,
        "features": features.shape[1],
        "measured": test["index"].to_numpy(),
        "predictions": {name: np.asarray(each) for name, each in predictions.items()},
        "std": deviations,
        "in_training_range": near_training(process, fractions, band),
        "stack_weights": dict(zip(held_out, full.coef_, strict=True)),
    }
    if kind == "publication":
        result["bands"] = _unseen_points(process, split, elements)
    if kind == "films":
        member = stack.members_["CatBoost"]
        names = featurizer.get_feature_names_out()[member.columns].tolist()
        result["shap"] = vars(attribute(member.estimator, features[:, member.columns], names))
    return result


def _process_held_out(
    process: IndexProcess, split: Split, folds: list[Any], by_publication: bool
) -> np.ndarray:
    """Its predictions on the stack's folds, with no measurement of a held-out glass in any band."""
    found = np.empty(len(split.train))
    for _, rows in folds:
        glasses = split.train.iloc[rows]
        hidden = split.points["glass"].isin(glasses.index)
        if by_publication:
            hidden |= split.points["publication"].isin(glasses["publication"])
        fractions = glasses[element_columns(glasses)].to_numpy() / 100
        partial = conditioned(process, np.flatnonzero(~hidden))
        found[rows] = partial.predict(fractions, np.full(len(rows), ND))[0]
    return found


def _unseen_points(process: IndexProcess, split: Split, elements: list[str]) -> dict[str, Any]:
    points = split.unseen_points
    bands = points["band"].to_numpy()
    indices, deviations = process.predict(points[elements].to_numpy() / 100, bands)
    return {
        "band": np.array(list(BANDS))[bands],
        "measured": points["index"].to_numpy(),
        PROCESS: indices,
        "std": deviations,
        BAND_BASELINE: _baseline(split.points, points, [*elements, "band"]),
    }


def _baseline(train: pd.DataFrame, test: pd.DataFrame, columns: list[str]) -> np.ndarray:
    trees = ExtraTreesRegressor(random_state=0).fit(train[columns], train["index"])
    return trees.predict(test[columns])
