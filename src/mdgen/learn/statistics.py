"""What every study's scores are made of. NumPy alone."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mdgen.constants import Floats, Integers

#: A normal error is within this many standard deviations nine times in ten.
Z_90 = 1.6449


def rms(values: Floats) -> Floats:
    """The root mean square along the first axis."""
    return np.sqrt(np.mean(values**2, axis=0))


def bootstrap_interval(
    statistic: Callable[[Integers], Any], count: int, *, percent: float, resamples: int
) -> Floats:
    """The central `percent` of a statistic over seeded draws of `count` rows, shape (2, ...)."""
    draws = np.random.default_rng(0).integers(count, size=(resamples, count))
    ends = [(100 - percent) / 2, (100 + percent) / 2]
    return np.percentile([statistic(rows) for rows in draws], ends, axis=0)
