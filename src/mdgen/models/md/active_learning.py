"""Active learning: which glasses would teach the Gaussian process most about a region."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.models.md.gaussian_process_model import ProcessModel

#: Glasses that stand for a region. Their covariance takes 32 MB for each property.
REGION_SIZE = 2000
MIN_ADDITIVE_MOL_PERCENT = 2
MAX_OXIDES = 6
#: Glasses whose mole fractions all agree within this may round to the same box.
SAME_GLASS = 0.004


def sample_region(
    training_fractions: Floats,
    columns: Collection[int] = (),
    *,
    min_host: float | None = None,
    max_oxides: int = MAX_OXIDES,
    seed: int,
) -> Floats:
    """Up to `REGION_SIZE` distinct glasses in whole mol%, as mole fractions like those given.

    The host is the most abundant training oxide, with at least `min_host` mol%: by default, as
    in training. The additives are the other `columns`: by default, all. Each number of additives
    is drawn equally often, then the additives, and then their amounts uniformly from
    `MIN_ADDITIVE_MOL_PERCENT` up.
    """
    oxides = training_fractions.shape[1]
    host = training_fractions.sum(axis=0).argmax()
    additives = sorted(set(columns or range(oxides)) - {host})
    if not additives:
        raise InputError("the region needs an oxide beside the model's most abundant one")
    if max_oxides < 2:
        raise InputError(f"a glass of the region needs at least 2 oxides, not {max_oxides}")
    most_host = 100 - MIN_ADDITIVE_MOL_PERCENT
    if min_host is None:
        least_trained = round(100 * training_fractions[:, host].min())
        min_host = min(max(least_trained, 1), most_host)
    if not 1 <= min_host <= most_host:
        raise InputError(f"the least host must be from 1 to {most_host} mol%, not {min_host:g}")
    spare = 100 - math.ceil(min_host)
    rng = np.random.default_rng(seed)
    most = min(max_oxides - 1, len(additives), spare // MIN_ADDITIVE_MOL_PERCENT)
    percent = np.zeros((REGION_SIZE, oxides))
    for row, count in zip(percent, rng.integers(1, most + 1, REGION_SIZE), strict=True):
        # Cut the spare mol% at random places. Each piece is at least 1 long, every way of cutting
        # is equally likely, and the rest of each additive's minimum is added afterwards.
        cuts = rng.choice(spare - count * (MIN_ADDITIVE_MOL_PERCENT - 1), count, replace=False)
        gaps = np.diff(np.sort(cuts), prepend=-1)
        row[rng.choice(additives, count, replace=False)] = gaps + MIN_ADDITIVE_MOL_PERCENT - 1
    percent[:, host] = 100 - percent.sum(axis=1)
    return np.unique(percent, axis=0) / 100


def is_among(fractions: Floats, others: Floats) -> np.ndarray:
    """For each row, whether it is the same glass as one of `others`, within `SAME_GLASS`."""
    from scipy.spatial import KDTree

    distances, _ = KDTree(others).query(fractions, p=np.inf, distance_upper_bound=SAME_GLASS)
    return np.isfinite(distances)


def most_informative(
    model: ProcessModel, glasses: Floats, in_region: np.ndarray, open_to_choose: np.ndarray
) -> Iterator[tuple[int, Floats]]:
    """Rows of `glasses`, in the order that lowers the variance over a region fastest.

    With C the covariance of the model's errors and σ² the noise, one run of glass c lowers the
    summed variance of the region R by Σ_R C_rc² / (C_cc + σ²), whatever its result (Cohn, Neural
    Networks 9, 1071 (1996)). Each step takes the glass with the largest such gain, as a share of
    the first variance and summed over the three properties, and conditions C on it.

    Parameters
    ----------
    glasses
        Mole fractions of ``model.oxides``.
    in_region, open_to_choose
        Masks of its rows.

    Yields
    ------
    row, left
        The choice, and for each property the share of the region's variance that is then left.
    """
    inputs = model.features(glasses)
    states = [
        _Variance(posterior.covariance(inputs), posterior.moments(inputs)[2], in_region)
        for posterior in model.posteriors
    ]
    remaining = open_to_choose.copy()
    while remaining.any():
        gains = np.sum([state.gains() for state in states], axis=0)
        row = int(np.where(remaining, gains, -np.inf).argmax())
        remaining &= np.abs(glasses - glasses[row]).max(axis=1) >= SAME_GLASS
        yield row, np.array([state.observe(row) for state in states])


class _Variance:
    """The covariance of one property's errors, as more and more glasses count as simulated.

    It is C - UᵀU, where C is the model's `covariance` and each observation adds a row to U, which
    is `removed`. That matrix is never built. Only the two things that rank the glasses are kept up
    to date: its diagonal, `variances`, and each column's sum of `squares` over the region.
    """

    def __init__(self, covariance: Floats, noises: Floats, in_region: np.ndarray) -> None:
        self.covariance = covariance
        self.noises = noises
        self.weights = in_region.astype(float)
        self.removed = np.empty((0, len(noises)))
        self.variances = covariance.diagonal().copy()
        self.squares = np.einsum("r,rc,rc->c", self.weights, covariance, covariance)
        self.first = self.weights @ self.variances

    def gains(self) -> Floats:
        """For each glass, the share of the region's first variance that its run would remove."""
        return self.squares / (self.variances + self.noises) / self.first

    def observe(self, row: int) -> float:
        """Count one glass as simulated, and return the share of the first variance that is left."""
        column = self.covariance[row] - self.removed[:, row] @ self.removed
        update = column / np.sqrt(column[row] + self.noises[row])
        inside = self.weights * update
        overlaps = self.covariance @ inside - (self.removed @ inside) @ self.removed
        self.squares += update * (update * (inside @ update) - 2 * overlaps)
        self.variances -= update**2
        self.removed = np.vstack([self.removed, update])
        return float(self.weights @ self.variances / self.first)
