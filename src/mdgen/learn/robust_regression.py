"""Bayesian linear regression that finds its own priors and shrugs off outliers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from mdgen.constants import Floats

_ITERATIONS = 5
#: Of Student's t distribution for the noise. About one measurement in ten is far off.
_DEGREES_OF_FREEDOM = 4


class Coefficients(NamedTuple):
    """The coefficients are ``mean + root @ z``, with z standard normal."""

    mean: Floats
    root: Floats
    noise: float


def regress(
    design: Floats, values: Floats, relative_noise: Floats, groups: Sequence[str]
) -> Coefficients:
    """Fit values = design @ coefficients + noise.

    Coefficients of one group share a prior variance. Those variances and the noise's are found by
    the fixed-point updates of MacKay, Neural Comput 4, 415 (1992), each held towards 1 as if by two
    more observations.

    Parameters
    ----------
    design
        (rows, coefficients), scaled so that a coefficient of 1 is plausible.
    relative_noise
        (rows,) variances, up to a common factor.
    groups
        A label for each coefficient.
    """
    _, group = np.unique(groups, return_inverse=True)
    prior_variances = np.full(group.max() + 1, 4.0)
    noise_variance, trust = 2.0, np.ones(len(values))
    for _ in range(_ITERATIONS):
        precision = trust / relative_noise / noise_variance
        scaled = design * np.sqrt(precision)[:, None]
        curvature = scaled.T @ scaled + np.diag(1 / prior_variances[group])
        root, _ = lapack.dtrtri(np.linalg.cholesky(curvature).T)
        mean = root @ (root.T @ (design.T @ (precision * values)))

        determined = 1 - (root**2).sum(axis=1) / prior_variances[group]
        prior_variances = (np.bincount(group, mean**2) + 2) / (np.bincount(group, determined) + 2)
        squared_errors = (values - design @ mean) ** 2 / relative_noise
        freedom = max(trust.mean() * (len(values) - determined.sum()), 0)
        noise_variance = (trust @ squared_errors + 2) / (freedom + 2)
        trust = (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + squared_errors / noise_variance)
    return Coefficients(mean, root, float(np.sqrt(noise_variance)))
