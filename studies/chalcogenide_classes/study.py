"""The study of the classes, one repeat at a time. Limits come from the training labels alone."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import accuracy_score, f1_score, recall_score
from sklearn.model_selection import KFold

from mdgen.constants import Floats, Integers
from mdgen.experiments.chalcogenides import element_columns
from mdgen.models.chalcogenides.aggregation import GCN, GraphSAGE
from mdgen.models.chalcogenides.gaussian_process import BANDS
from mdgen.models.chalcogenides.glasses import class_glasses, numbered
from mdgen.models.chalcogenides.graphs import amount_graphs, level_graphs
from mdgen.models.chalcogenides.model import CLASS_KEYS
from mdgen.models.chalcogenides.networks import NetworkDesign, train_network
from mdgen.models.chalcogenides.property_classes import (
    CLASSES,
    MISSING,
    PROPERTIES,
    classify,
    terciles,
)
from mdgen.models.chalcogenides.sampling import BATCH_SIZE
from mdgen.models.chalcogenides.training import STEPS, fit_model

#: The only elements that the paper's graphs have nodes for.
PAPERS_ELEMENTS = ["Ge", "As", "Se", "Te", "S"]
REPEATS, PERCENTS = 5, (10, 20, 50, 100)
EPOCHS, MOST_STEPS = 300, 2000
PAPERS_RECIPE, TREES = "paper's recipe", "ExtraTrees"
RECIPES = {
    "graph network": NetworkDesign(),
    "graph network, shuffled batches": NetworkDesign(size_exponent=None),
    PAPERS_RECIPE: NetworkDesign(size_exponent=0, rank_weight=0),
    "GCN": NetworkDesign(GCN, edges=False, size_exponent=None),
    "GraphSAGE": NetworkDesign(GraphSAGE, edges=False, size_exponent=None),
}


def study_five_elements(
    measured: pd.DataFrame, repeat: int, most_steps: int = MOST_STEPS
) -> list[dict[str, Any]]:
    """Scores of every model on Ge-As-Se-Te-S glasses, at each of `PERCENTS` of the training set."""
    others = [name for name in element_columns(measured) if name not in PAPERS_ELEMENTS]
    glasses = class_glasses(numbered(measured[~measured[others].any(axis=1)].drop(columns=others)))
    fractions, bands = glasses[PAPERS_ELEMENTS].to_numpy() / 100, glasses["band"].to_numpy()
    values = glasses[list(PROPERTIES)].to_numpy()
    pool, test = _fold(len(glasses), repeat)
    by_amount, scores = amount_graphs(np.eye(len(PAPERS_ELEMENTS)), fractions), []
    for percent in PERCENTS:
        train = pool[: len(pool) * percent // 100]
        limits, levels = terciles(values[train]), _level_limits(fractions[train])
        steps = min(most_steps, EPOCHS * math.ceil(len(train) / BATCH_SIZE))
        found = {
            TREES: _trees(fractions, bands, classify(values, limits), train, test),
            f"{TREES}, three levels": _trees(
                classify(fractions, levels), bands, classify(values, limits), train, test
            ),
        }
        for name, recipe in RECIPES.items():
            graphs = level_graphs(levels, fractions) if name == PAPERS_RECIPE else by_amount
            known = (graphs.subset(train), bands[train], values[train])
            network = train_network(recipe, *known, limits, steps=steps, seed=repeat)
            found[name] = network.logits(graphs.subset(test), bands[test]).argmax(axis=2)
        truth = classify(values[test], limits)
        scores += [each | {"percent": percent} for each in _scores(truth, found)]
    return scores


def study_all_elements(
    measured: pd.DataFrame, repeat: int, steps: int = STEPS
) -> list[dict[str, Any]]:
    """Scores of the shipped kind of model, as `predict_many` gives its classes, and of the trees.

    Test glasses with an element that the model refuses are left out of both.
    """
    rows = numbered(measured)
    glasses = class_glasses(rows)
    train, test = _fold(len(glasses), repeat)
    known = rows[rows["glass"].isin(glasses.index[train])].drop(columns="glass")
    model = fit_model(known, steps, seed=repeat)
    refused = glasses[[name for name in model.columns if name not in model.elements]].any(axis=1)
    test, bands = test[~refused.to_numpy()[test]], glasses["band"].to_numpy()
    amounts = glasses[list(model.columns)].to_numpy()
    ours = np.empty((len(test), len(PROPERTIES)), dtype=int)
    for place, band in enumerate(BANDS):
        chosen = bands[test] == place
        columns = model.predict_many(model.columns, amounts[test[chosen]], band)
        ours[chosen] = np.transpose(
            [[CLASSES.index(each) for each in columns[f"{key}_class"]] for key in CLASS_KEYS]
        )
    labels = classify(glasses[list(PROPERTIES)].to_numpy(), model.limits)
    found = {"shipped model": ours, TREES: _trees(amounts, bands, labels, train, test)}
    return list(_scores(labels[test], found))


def _fold(glasses: int, repeat: int) -> tuple[Integers, Integers]:
    """Training rows in a random order, and test rows. The repeats test every glass once."""
    train, test = list(KFold(REPEATS, shuffle=True, random_state=0).split(range(glasses)))[repeat]
    return np.random.default_rng(repeat).permutation(train), test


def _level_limits(fractions: Floats) -> Floats:
    """Low is none, and the median of the amounts that are not zero parts medium from high."""
    medians = np.nanmedian(np.where(fractions > 0, fractions, np.nan), axis=0)
    return np.column_stack([np.zeros_like(medians), medians])


def _trees(
    amounts: np.ndarray, bands: Integers, labels: Integers, train: Integers, test: Integers
) -> Integers:
    """One ensemble a property. That of the index is told the band, as the networks are."""
    columns = []
    for name, column in zip(PROPERTIES, labels.T, strict=True):
        inputs = np.column_stack([amounts, bands]) if name == "index" else amounts
        known = train[column[train] != MISSING]
        trees = ExtraTreesClassifier(random_state=0).fit(inputs[known], column[known])
        columns.append(trees.predict(inputs[test]))
    return np.column_stack(columns)


def _scores(truth: Integers, found: dict[str, Integers]) -> Iterator[dict[str, Any]]:
    """Recall and F1 are means over the classes."""
    for model, predicted in found.items():
        for place, name in enumerate(PROPERTIES):
            known = truth[:, place] != MISSING
            pair = truth[known, place], predicted[known, place]
            yield {
                "model": model,
                "property": name,
                "tested": int(known.sum()),
                "accuracy": accuracy_score(*pair),
                "recall": recall_score(*pair, average="macro", zero_division=0),
                "F1": f1_score(*pair, average="macro"),
            }
