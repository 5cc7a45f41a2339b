"""The labelled glasses that models are trained and scored on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mdgen.chemistry.composition import Composition
from mdgen.constants import Floats, Integers
from mdgen.properties import SIMULATED

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class SimulatedGlasses:
    """Distinct compositions, each with the density, K and G of its runs, shape (replicas, 3)."""

    compositions: tuple[Composition, ...]
    runs: tuple[Floats, ...]

    @classmethod
    def from_runs(cls, oxides: Sequence[str], amounts: Floats, values: Floats) -> SimulatedGlasses:
        """Gather the runs of each composition, and sort, so that their order does not matter."""
        runs: dict[Composition, list[list[float]]] = {}
        for row, value in zip(amounts.tolist(), values.tolist(), strict=True):
            runs.setdefault(Composition(dict(zip(oxides, row, strict=True))), []).append(value)
        compositions = sorted(runs, key=lambda glass: (len(glass), list(glass.items())))
        return cls(tuple(compositions), tuple(np.array(sorted(runs[x])) for x in compositions))

    @classmethod
    def from_table(cls, runs: pd.DataFrame, split: str) -> SimulatedGlasses:
        """Those of one split of a `load_dataset` table."""
        from mdgen.dataset.dataframes import oxide_columns

        rows, oxides = runs[runs["split"] == split], oxide_columns(runs)
        return cls.from_runs(oxides, rows[oxides].to_numpy(), rows[list(SIMULATED)].to_numpy())

    def __len__(self) -> int:
        return len(self.compositions)

    @cached_property
    def values(self) -> Floats:
        """Means over replicas, shape (glasses, 3). So no replica can leak into another fold."""
        return np.reshape([runs.mean(axis=0) for runs in self.runs], (-1, len(SIMULATED)))

    @property
    def replicas(self) -> Integers:
        """The number of runs of each glass."""
        return np.array([len(runs) for runs in self.runs], dtype=int)

    @property
    def oxides(self) -> list[str]:
        """Those that occur, by name."""
        return sorted({oxide for glass in self.compositions for oxide in glass})

    def fractions(self, oxides: Sequence[str]) -> Floats:
        """Mole fractions, shape (glasses, oxides)."""
        rows = [[glass.get(oxide, 0.0) for oxide in oxides] for glass in self.compositions]
        return np.reshape(rows, (len(self), len(oxides)))

    def where(self, keep: Iterable[bool]) -> SimulatedGlasses:
        """Those for which `keep` is true."""
        return self.take(np.flatnonzero(list(keep)))

    def take(self, rows: Integers) -> SimulatedGlasses:
        """Those at these places, which may repeat."""
        return SimulatedGlasses(
            tuple(self.compositions[row] for row in rows), tuple(self.runs[row] for row in rows)
        )

    def label_noise(self) -> Floats | None:
        """The RMSE that the true law would score on `values`, or None without any replica.

        It is the pooled variance between replicas, over each glass's number of them.
        """
        if not (freedom := (self.replicas - 1).sum()):
            return None
        squares = sum(len(runs) * runs.var(axis=0) for runs in self.runs)
        return np.sqrt(squares / freedom * np.mean(1 / self.replicas))
