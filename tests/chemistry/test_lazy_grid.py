import math
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mdgen.chemistry.lazy_grid import MOST_COUNTED, Lattice

RANGES = st.tuples(st.integers(0, 12), st.integers(0, 14)).map(lambda x: (x[0] / 2, sum(x)))


@given(
    additives=st.lists(RANGES, min_size=1, max_size=3),
    host=st.tuples(st.integers(60, 100), st.integers(60, 100)),
    step=st.sampled_from([1, 2.5, 3]),
)
def test_it_holds_what_nested_loops_find_each_once(additives, host, step):
    axes = [np.arange(least, most + 1e-9, step).tolist() for least, most in additives]
    expected = [[100 - sum(x), *x] for x in product(*axes) if host[0] <= 100 - sum(x) <= host[1]]
    lattice = Lattice(dict(enumerate([host, *additives])), step)
    assert lattice.size == len(expected)
    assert lattice.amounts(np.arange(lattice.size)).tolist() == expected


def test_grids_are_counted_without_being_built():
    def size(additives, step):
        return Lattice(dict(enumerate([(65, 100), *[(0, 100)] * additives])), step).size

    assert size(4, 1) == 82_251  # the screen of Hu et al.
    assert size(4, 0.1) == math.comb(354, 4)
    assert size(20, 0.001) == MOST_COUNTED
