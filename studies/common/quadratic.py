"""The baseline for measured glasses: ridge regression on mol% and their products."""

from collections.abc import Callable

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import PolynomialFeatures

from mdgen.constants import Floats, Integers

_PENALTIES = np.logspace(-6, 1, 15)  # on mole fractions, for a sum of squared errors
_HUBER_PASSES, _HUBER_MEDIANS = 6, 2


def quadratic_ridge(
    mol_percent: Floats, values: Floats, groups: Integers, robust: bool = False
) -> Callable[[Floats], Floats]:
    """Fit, and return the function that predicts from mol%, shape (glasses, oxides).

    The penalty has the least absolute error over five folds that keep each of `groups` together.
    The least squared error would be decided by a few misprints.

    Parameters
    ----------
    robust
        Use Huber's loss, which is linear beyond twice the median error.
    """
    expand = PolynomialFeatures(2, include_bias=False).fit(mol_percent).transform
    terms, weights = expand(mol_percent / 100), np.ones(len(values))
    folds = list(GroupKFold(min(5, len(set(groups)))).split(terms, groups=groups))
    for _ in range(_HUBER_PASSES if robust else 1):
        misses = np.zeros(len(_PENALTIES))
        for train, test in folds:
            slopes, intercepts = _path(terms[train], values[train], weights[train])
            misses += np.abs(terms[test] @ slopes + intercepts - values[test, None]).sum(axis=0)
        slopes, intercepts = (each[..., misses.argmin()] for each in _path(terms, values, weights))
        errors = np.abs(terms @ slopes + intercepts - values)
        bend = _HUBER_MEDIANS * np.median(errors)
        weights = bend / np.maximum(errors, bend)
    return lambda others: expand(others / 100) @ slopes + intercepts


def _path(terms: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Slopes and intercepts for every penalty, from one factorisation."""
    means, roots = np.average(terms, axis=0, weights=weights), np.sqrt(weights)
    centred = (terms - means) * roots[:, None]
    spectrum, axes = np.linalg.eigh(centred.T @ centred)
    slopes = axes @ (
        ((roots * values) @ centred @ axes)[:, None] / (spectrum[:, None] + _PENALTIES)
    )
    return slopes, np.average(values, weights=weights) - means @ slopes
