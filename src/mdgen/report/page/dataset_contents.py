"""A dataset's rows, as the sections of the page want them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from mdgen.dataset.dataframes import STIFFNESS, oxide_columns, replica_means, structure_columns
from mdgen.dataset.rows import BASE
from mdgen.dataset.variants import VARIANTS
from mdgen.properties import MECHANICAL, PROPERTIES
from mdgen.report.page.blocks import formula


class Quantity(NamedTuple):
    """A column of the dataset as the page shows it: times `scale`, to `digits` decimals."""

    column: str
    name: str
    unit: str
    digits: int
    scale: float = 1.0

    @property
    def label(self) -> str:
        return f"{self.name}, {self.unit}" if self.unit else self.name


def _of_property(key: str) -> Quantity:
    row = PROPERTIES[key]
    return Quantity(key, row.label, row.unit.symbol, row.decimals)


DENSITY = _of_property("density_g_cm3")
BULK = _of_property("bulk_GPa")
SHEAR = _of_property("shear_GPa")
YOUNG = _of_property("young_GPa")
QUANTITIES = (
    *map(_of_property, MECHANICAL),
    Quantity("tg_K", "Simulated Tg", "K", 0),
    Quantity("expansion_per_K", "Expansion", "10⁻⁶/K", 1, 1e6),
    Quantity("O_non_bridging", "Non-bridging O", "%", 1, 100),
    Quantity("N4", "N₄", "", 2),
)
#: Potentials differ most in these, so a sweep draws them too.
NETWORK = (
    Quantity("Si_Q3", "Fraction of Si in Q³", "", 2),
    Quantity("Si_O_Si_angle_deg", "Si-O-Si angle", "degrees", 1),
    Quantity("Si_O_bond_A", "Si-O length", "Å", 3),
    Quantity("ring_size_mean", "Mean ring size", "", 2),
)
_SHOWN = (*(each.column for each in QUANTITIES + NETWORK), "Si_Q", "Al_coordination")
#: Near zero, the scatter of a share is not in proportion to it.
_SHARES = ("O_non_bridging", "N4", "Si_Q3")
_ENOUGH_REPLICAS = 4


@dataclass(frozen=True, eq=False)
class DatasetContents:
    """The tables of `load_dataset` and `load_failures`, with mixed rows allowed."""

    runs: pd.DataFrame
    failures: pd.DataFrame

    @cached_property
    def oxides(self) -> list[str]:
        """The oxides of the good runs, the most used first."""
        return list(self.runs[oxide_columns(self.runs)].sum().sort_values(ascending=False).index)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return self.held(QUANTITIES)

    def held(self, quantities: Iterable[Quantity]) -> list[Quantity]:
        """Those of `quantities` that some run has a value for."""
        return [x for x in quantities if x.column in self.runs and self.runs[x.column].count()]

    @cached_property
    def base(self) -> dict[str, str]:
        """The potential, protocol and method of the campaign's own runs, or of most runs."""
        own = self.runs[self.runs["variant"] == BASE]
        counts = (own if len(own) else self.runs).value_counts(["variant", *VARIANTS])
        return dict(zip(("variant", *VARIANTS), counts.index[0], strict=True))

    def is_base(self, rows: pd.DataFrame) -> pd.Series:
        return (rows[list(self.base)] == pd.Series(self.base)).all(axis=1)

    @cached_property
    def all_glasses(self) -> pd.DataFrame:
        """A row for each glass: its `name`, and the scaled mean of each quantity over its runs.

        Each quantity also gets an ``_error``, the standard error of that mean. Two runs may agree
        by chance, so a glass with few runs takes the relative scatter between the replicas of all
        glasses of its setting and size.
        Tg and expansion never get less than the errors of their runs' own fits.
        """
        unused = [
            x for x in (*STIFFNESS, *structure_columns(self.runs)) if not x.startswith(_SHOWN)
        ]
        glasses = replica_means(self.runs.drop(columns=unused, errors="ignore")).copy()
        added = {"name": glasses["nominal_composition"].map(formula)}
        for quantity in self.held(QUANTITIES + NETWORK):
            column = quantity.column
            error = self._scatter(glasses, column) / np.sqrt(glasses["replicas"])
            if f"{column}_std" in self.runs:
                error = np.fmax(error, self._error_from_fits(glasses, column))
            added[column] = quantity.scale * glasses[column]
            added[f"{column}_error"] = quantity.scale * error
        kept = glasses.drop(columns=[name for name in added if name in glasses])
        return pd.concat([kept, pd.DataFrame(added)], axis=1)

    def _scatter(self, glasses: pd.DataFrame, column: str) -> pd.Series:
        """The standard deviation of each glass's runs, or a pooled one if it has too few."""
        own = glasses[f"{column}_std"]
        if column in _SHARES:
            return own
        size = np.log2(glasses["atoms"]).round()  # boxes within a factor of about two are alike
        setting = [size, *(glasses[name] for name in self.base)]
        relative_variance = (own / glasses[column]).where(glasses["replicas"] > 1) ** 2
        pooled = np.sqrt(relative_variance.groupby(setting).transform("mean"))
        too_few = glasses["replicas"].between(2, _ENOUGH_REPLICAS - 1) & pooled.notna()
        return own.mask(too_few | own.isna(), pooled * glasses[column].abs())

    def _error_from_fits(self, glasses: pd.DataFrame, column: str) -> pd.Series:
        """The error of each glass's mean that follows from the errors of its runs' own fits."""
        same = ["composition", "split", "atoms", *self.base]
        variances = (self.runs[f"{column}_std"] ** 2).groupby([self.runs[name] for name in same])
        of_mean = np.sqrt(variances.sum(min_count=1)) / variances.count()
        return glasses[same].join(of_mean.rename("error"), on=same)["error"]

    @cached_property
    def glasses(self) -> pd.DataFrame:
        """The rows of `all_glasses` that have the base setting."""
        return self.all_glasses[self.is_base(self.all_glasses)].reset_index(drop=True)


def thinned(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most so many rows, evenly spaced."""
    return rows.iloc[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def part_shown(shown: int, total: int, what: str) -> list[str]:
    """A note that only some are shown, if that is so."""
    return [f"Shown: {shown:,} of {total:,} {what}."] if shown < total else []
