"""Classes, sampling and the report of the classification study."""

from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mdgen.models.chalcogenides.property_classes import MISSING, classify, terciles
from mdgen.models.chalcogenides.sampling import neighbour_batches


@given(st.lists(st.integers(0, 10**6), min_size=3, max_size=60, unique=True))
def test_terciles_make_equal_classes_and_keep_gaps(numbers):
    values = np.array([*numbers, np.nan])[:, None]
    labels = classify(values, terciles(values))[:, 0]
    assert labels[-1] == MISSING
    assert np.ptp(np.bincount(labels[:-1], minlength=3)) <= 1


def test_a_batch_holds_the_nearest_classes_equally():
    labels = np.repeat(np.arange(40), np.arange(1, 41))[:, None]
    batches = neighbour_batches(labels, lambda rows: labels[rows], np.random.default_rng(0), 0)
    seen = set()
    for batch in islice(batches, 40):
        classes, counts = np.unique(labels[batch], return_counts=True)
        assert np.ptp(classes) == 15
        assert counts.tolist() == [4] * 16
        seen |= {*classes}
    assert len(seen) == 40
