"""The sampling error of a model's scores."""

import numpy as np
import pytest

from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.validation import sampling_intervals

pytestmark = pytest.mark.slow


def test_sampling_intervals_have_the_width_that_normal_errors_give():
    # The RMS of n normal values scatters by 1 / sqrt(2n) of itself.
    rng, count = np.random.default_rng(0), 200
    soda = np.repeat(np.linspace(1, 30, count), 2)
    runs = rng.normal(50, [1, 2, 3], (2 * count, 3))
    glasses = SimulatedGlasses.from_runs(
        ["SiO2", "Na2O"], np.column_stack([100 - soda, soda]), runs
    )
    misses = rng.normal(0, [6, 5, 4], (count, 3))
    intervals = sampling_intervals(glasses, glasses.values + misses)
    for (low, high), spread in zip(
        intervals, ([6, 5, 4], [0.5**0.5, 2**0.5, 4.5**0.5]), strict=True
    ):
        assert (low + high) / 2 == pytest.approx(spread, rel=0.15)
        assert (high - low) / (high + low) == pytest.approx(1.96 / np.sqrt(2 * count), rel=0.25)
