"""Chooses the models for a table of glasses, and loads only those that it needs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.chemistry.element_glasses import CHALCOGENS
from mdgen.errors import InputError, option
from mdgen.models.base_model import SHIPPED, Model, load_model
from mdgen.models.screening import possible_predictions
from mdgen.spreadsheets.composition_table import CompositionTable

DEFAULT_MODEL = "calibrated"


@dataclass(frozen=True)
class Predictor:
    """What the user chose. The fields are the arguments of `predict`."""

    model: str | Path | Model | None
    structure: bool
    structure_model: str | Path | None
    band: str | None

    def components(self, elements: bool) -> Collection[str]:
        """The elements, or the oxides, that every model in use knows."""
        if elements:
            return self._chalcogenides.elements
        if not self._speciation:
            return self._moduli.oxides
        return [oxide for oxide in self._moduli.oxides if oxide in self._speciation.oxides]

    def refusals(self, table: CompositionTable) -> dict[int, str]:
        """Why each glass that the models cannot describe is refused, by its row."""
        if table.elements:
            return _without_any(sorted(CHALCOGENS), table, "so it is no chalcogenide")
        if not self._speciation:
            return {}
        from mdgen.models.speciation.structural_units import FORMERS

        consequence = f"so it has no network for {option('structure')} to describe"
        return _without_any(FORMERS, table, consequence)

    def predict(self, table: CompositionTable) -> dict[str, np.ndarray]:
        """A column for each predicted quantity. The table must hold none of the `refusals`."""
        if table.elements:
            band = {} if self.band is None else {"band": self.band}
            return self._chalcogenides.predict_many(table.components, table.fractions, **band)
        columns = possible_predictions(self._moduli, table.components, table.fractions)
        return columns | self._units(table) if self._speciation else columns

    def _units(self, table: CompositionTable) -> dict[str, np.ndarray]:
        columns = self._speciation.predict_many(table.components, table.fractions)
        inside = columns.pop("in_training_range")
        # The units of a former that no glass has are all 0 or NaN.
        present = {name: values for name, values in columns.items() if (values > 0).any()}
        formers = {_former_of(name) for name in present}
        units = {name: values for name, values in columns.items() if _former_of(name) in formers}
        return units | {"structure_in_training_range": inside}

    @cached_property
    def _moduli(self) -> Model:
        if self.band is not None:
            raise InputError(f"{option('band')} is for chalcogenides, such as Ge30As13Se57")
        if isinstance(self.model, Model):
            return self.model
        return load_model(DEFAULT_MODEL if self.model is None else self.model)

    @cached_property
    def _speciation(self) -> Any:
        if not self.structure and self.structure_model is None:
            return None
        from mdgen.models.speciation.model import load_speciation

        return load_speciation(self.structure_model)

    @cached_property
    def _chalcogenides(self) -> Any:
        from mdgen.models.chalcogenides.load_and_train import load_chalcogenide_model

        if self.structure or self.structure_model is not None:
            raise InputError(f"{option('structure')} is for oxide glasses")
        if isinstance(self.model, Model) or str(self.model).lower() in SHIPPED:
            raise InputError(
                f"that model is for oxide glasses: leave {option('model')} out for chalcogenides"
            )
        return load_chalcogenide_model(self.model)


def _former_of(unit: str) -> str:
    """``Si`` for Si4 and Si_Q4."""
    return unit.partition("_")[0].rstrip("0123456789")


def _without_any(
    needed: Collection[str], table: CompositionTable, consequence: str
) -> dict[int, str]:
    has_one = table.fractions[:, [name in needed for name in table.components]].any(axis=1)
    cause = f"it has none of {', '.join(needed)}, {consequence}"
    return dict.fromkeys(np.flatnonzero(~has_one).tolist(), cause)
