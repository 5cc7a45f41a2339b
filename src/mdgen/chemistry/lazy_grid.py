"""A grid of compositions that is counted, and walked in pieces, without being built."""

import math
from collections.abc import Mapping

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.errors import InputError, option

MIN_STEP_MOL_PERCENT = 0.001
#: Counting stops here, which keeps it in 64-bit integers.
MOST_COUNTED = 10**12
_SLACK = 1e-9


class Lattice:
    """Every glass whose additives rise in steps from their least amounts, the host filling up.

    Parameters
    ----------
    ranges_mol_percent
        The least and most of each oxide, the host first.

    Attributes
    ----------
    oxides
        In the order given.
    size
        The number of glasses, or `MOST_COUNTED` if there are more.
    """

    def __init__(
        self, ranges_mol_percent: Mapping[str, tuple[float, float]], step_mol_percent: float
    ) -> None:
        if not MIN_STEP_MOL_PERCENT <= step_mol_percent <= 100:
            raise InputError(
                f"{option('step')} must be from {MIN_STEP_MOL_PERCENT} to 100 mol%, "
                f"not {step_mol_percent:g}"
            )
        self.oxides = tuple(ranges_mol_percent)
        self._step = step_mol_percent
        (least_host, most_host), *additives = ranges_mol_percent.values()
        self._least = np.array([least for least, _ in additives])

        # A glass is a way of spending steps on the additives. The host's bounds limit the total.
        spare = 100 - self._least.sum()
        self._budget = self._steps_in(spare - least_host)
        fewest_steps = -self._steps_in(most_host - spare)  # negated twice, to round up

        # ways[r] counts the choices for the additives that remain, with r steps left to spend.
        # With none remaining there is one choice, if enough steps have been spent.
        left = np.arange(self._budget + 1)
        ways = (self._budget - left >= fewest_steps).astype(np.int64)
        self._ways_below: list[Integers] = []
        for least, most in reversed(additives):
            # One more additive takes from 0 to `most_steps` steps, so it sums a stretch of `ways`.
            most_steps = self._steps_in(most - least)
            below = np.concatenate([[0], np.cumsum(ways)])
            ways = below[left + 1] - below[np.maximum(left - most_steps, 0)]
            ways = np.minimum(ways, MOST_COUNTED)
            self._ways_below.insert(0, below)
        self.size = int(ways[-1]) if len(ways) else 0

    def _steps_in(self, mol_percent: float) -> int:
        return math.floor(mol_percent / self._step + _SLACK)

    def amounts(self, indices: Integers) -> Floats:
        """The glasses at these places from 0 to `size`, in mol%: shape (glasses, oxides).

        The glasses are in order of their first additive, then of their second, and so on. So the
        running counts say how many steps the first additive has at a given place, and what is left
        of that place goes to the next additive.
        """
        amounts = np.empty((len(indices), len(self.oxides)))
        left = np.full(len(indices), self._budget)
        for column, below in enumerate(self._ways_below):
            position = below[left + 1] - 1 - indices
            after = np.searchsorted(below, position, side="right") - 1
            amounts[:, column + 1] = self._least[column] + (left - after) * self._step
            left = after
            indices = below[after + 1] - 1 - position
        amounts[:, 0] = np.maximum(100 - amounts[:, 1:].sum(axis=1), 0)
        return amounts.round(9)
