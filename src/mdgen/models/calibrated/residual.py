"""One learned residual: a linear trend plus a sum of kernels. NumPy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdgen.constants import Floats
from mdgen.models.calibrated.features import DescribedGlasses

#: A glass is in range this near to a centre: about 10 mol% of SiO2 replaced by CaO.
RANGE_DISTANCE = 0.3
#: And with at most this mole fraction more of any oxide than was measured, which lets traces pass.
RANGE_EXCESS = 0.005


def squared_distances(points: Floats, others: Floats, plus: float = 0.0) -> Floats:
    """The squared distance from each point to each of `others`, plus `plus`.

    Since |a - b|² = |a|² + |b|² - 2 a·b, two more columns on each side let one matrix product give
    the whole result, of shape (points, others).
    """
    used = points.any(axis=0)  # a grid lacks most oxides, and their columns add no cross term
    own, other = (np.einsum("ij,ij->i", rows, rows) for rows in (points, others))
    left = np.column_stack([-2 * points[:, used], own + plus, np.ones(len(points))])
    return left @ np.column_stack([others[:, used], np.ones(len(others)), other]).T


def kernel(points: Floats, centres: Floats, length: float) -> Floats:
    """1 / (1 + d² / length²): a mixture of Gaussians of all widths, with no exponential to pay."""
    values = squared_distances(points, centres, plus=length**2)
    return np.divide(length**2, values, out=values)


def narrowed(kernels: Floats) -> Floats:
    """Raise `kernels` to the 16th power in place. They then halve at a fifth of the length."""
    for _ in range(4):
        kernels *= kernels
    return kernels


@dataclass(frozen=True, eq=False)
class ResidualValues:
    """A residual at some glasses. Every array has the shape (glasses,).

    Attributes
    ----------
    distance
        To the nearest centre.
    support
        About the number of publications nearby; None unless it was asked for.
    """

    shift: Floats
    distance: Floats
    in_range: np.ndarray
    support: Floats | None


@dataclass(frozen=True, eq=False)
class Residual:
    """shift = terms · slopes + Σ weight × kernel(point, centre).

    Attributes
    ----------
    centres
        The points of a spread of the measured glasses, in single precision to keep the file small.
    sources
        For each centre, the number of publications with a glass that is nearest to it.
    most
        The largest mole fraction of each oxide in a measured glass.
    """

    centres: Floats
    length: float
    weights: Floats
    slopes: Floats
    sources: Floats
    most: Floats

    @cached_property
    def _centres(self) -> Floats:
        return self.centres.astype(float)

    def evaluate(
        self, glasses: DescribedGlasses, terms: Floats, with_support: bool = False
    ) -> ResidualValues:
        """The residual at a few hundred glasses. Their `terms` have the shape (glasses, slopes)."""
        kernels = kernel(glasses.points, self._centres, self.length)
        shift = terms @ self.slopes + kernels @ self.weights
        # The largest kernel is that of the nearest centre, and its formula gives the distance.
        distance = self.length * np.sqrt(np.maximum(1 / kernels.max(axis=1) - 1, 0))
        within = (glasses.fractions <= self.most + RANGE_EXCESS).all(axis=1)
        support = narrowed(kernels) @ self.sources if with_support else None
        return ResidualValues(shift, distance, within & (distance <= RANGE_DISTANCE), support)
