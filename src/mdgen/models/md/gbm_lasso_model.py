"""A trained GBM-LASSO model. NumPy alone."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mdgen.constants import Floats
from mdgen.models.base_model import SimulationModel, with_young_and_poisson
from mdgen.models.composition_checks import in_range
from mdgen.models.md.descriptors import IonTable, descriptors
from mdgen.properties import SIMULATED


@dataclass(frozen=True, eq=False)
class LinearModel(SimulationModel):
    """GBM-LASSO for density, K and G. A sum of linear learners is linear in the descriptors.

    Attributes
    ----------
    table
        What the descriptors need, so that no potential file is read to predict.
    coefficients, intercepts
        Shapes (descriptors, 3) and (3,), in the order of `SIMULATED`.
    """

    KIND: ClassVar[str] = "gbm-lasso"

    table: IonTable
    coefficients: Floats
    intercepts: Floats

    @property
    def oxides(self) -> tuple[str, ...]:
        """The oxides that it was trained on."""
        return self.table.oxides

    def predict_block(self, fractions: Floats, with_std: bool) -> dict[str, np.ndarray]:
        """It has no uncertainties."""
        values = descriptors(self.table, fractions) @ self.coefficients + self.intercepts
        columns = with_young_and_poisson(dict(zip(SIMULATED, values.T, strict=True)))
        return columns | {"in_training_range": in_range(fractions, self.training_fractions)}
