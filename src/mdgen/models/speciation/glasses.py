"""Glasses of known structure, and how they are split into folds."""

from dataclasses import dataclass

import numpy as np

from mdgen.constants import Floats
from mdgen.learn.statistics import rms
from mdgen.models.speciation.structural_units import FORMER_OF_UNIT, UNITS, former_shares, systems

Folds = list[tuple[np.ndarray, np.ndarray]]
#: Folds of glasses at random, and of whole sets of oxides.
SPLITS = ("random", "systems")

_SCORED = [unit != "B3" for unit in UNITS]  # B3 only mirrors B4


@dataclass(frozen=True)
class GlassesWithUnits:
    """Compositions and their structural units.

    Attributes
    ----------
    amounts
        Mole fractions, shape (glasses, `OXIDES`).
    fractions
        Of all former cations, shape (glasses, `UNITS`); NaN where a former was not measured.
    """

    amounts: Floats
    fractions: Floats

    def __len__(self) -> int:
        return len(self.amounts)

    def __getitem__(self, rows: np.ndarray) -> GlassesWithUnits:
        return GlassesWithUnits(self.amounts[rows], self.fractions[rows])

    @property
    def measured(self) -> np.ndarray:
        """Shape (glasses, units): whether the unit's former is there, and was measured."""
        return ~np.isnan(self.fractions) & (former_shares(self.amounts) > 0)[:, FORMER_OF_UNIT]

    def groups(self, split: str) -> np.ndarray:
        """A label for each glass. Repeats of one composition always share theirs."""
        if split == "systems":
            return systems(self.amounts)
        return np.unique(self.amounts.round(4), axis=0, return_inverse=True)[1]

    def folds(self, split: str, count: int) -> Folds:
        """Training and test rows of up to `count` folds; none if there is only one group."""
        from sklearn.model_selection import GroupKFold

        groups = self.groups(split)
        count = min(count, len(np.unique(groups)))
        if count < 2:
            return []
        splitter = GroupKFold(count, shuffle=True, random_state=0)
        return list(splitter.split(self.amounts, groups=groups))

    def rmse_points(self, predicted: Floats, present_only: bool = False) -> float:
        """The root mean square error, in per cent of all former cations.

        As in the paper, it runs over all units but B3, those of absent formers included. With
        `present_only` it leaves these out: they are zero for any model.
        """
        misses = predicted - self.fractions
        scored = (self.measured if present_only else ~np.isnan(misses)) & _SCORED
        return float(100 * rms(misses[scored]))
