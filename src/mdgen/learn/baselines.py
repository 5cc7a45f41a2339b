"""The simple predictors that stand beside every model."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from mdgen.constants import Floats

_PENALTIES = np.logspace(-6, 1, 29)  # on mole fractions


def baselines(fractions: Floats, values: Floats) -> dict[str, Callable[[Floats], Floats]]:
    """Functions from mole fractions to properties, by name, fitted to these glasses.

    The ridges are quadratic and linear in the amounts. Each property's penalty is chosen by
    leaving one glass out.
    """

    def mean(others: Floats) -> Floats:
        return np.tile(values.mean(axis=0), (len(others), 1))

    def ridge(degree: int) -> Callable[[Floats], Floats]:
        if len(values) == 1:
            return mean
        terms = PolynomialFeatures(degree, include_bias=False)
        pipeline = make_pipeline(terms, RidgeCV(_PENALTIES, alpha_per_target=True))
        return pipeline.fit(fractions, values).predict

    return {"quadratic-ridge": ridge(2), "ridge": ridge(1), "mean": mean}
