"""What every model of density and moduli does, and how one is found. NumPy alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.composition import parse_composition
from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.files import BUNDLED, user_path
from mdgen.measure.moduli import poisson, young_GPa
from mdgen.models.composition_checks import placed_amounts
from mdgen.models.model_file import read_model, write_model
from mdgen.properties import MECHANICAL, range_key
from mdgen.results.predictions import Prediction

SHIPPED = ("calibrated", "md", "gbm-lasso")
PROCESS_FILE, LINEAR_FILE = "md.npz", "gbm-lasso.npz"
_BLOCK = 512  # glasses whose intermediate arrays fit in the processor's cache


class Model(ABC):
    """A frozen dataclass of plain arrays that predicts density and moduli."""

    KIND: ClassVar[str]

    @property
    @abstractmethod
    def oxides(self) -> tuple[str, ...]:
        """The oxides that it was trained on."""

    @property
    def properties(self) -> tuple[str, ...]:
        """The keys of the properties that it predicts."""
        return MECHANICAL

    @abstractmethod
    def predict_block(self, fractions: Floats, with_std: bool) -> dict[str, np.ndarray]:
        """Predict a few hundred glasses, given as checked mole fractions of `oxides`.

        It gives `properties`, whether they are in range, and those ``_std`` that it has.
        """

    def predict(self, composition: str | Mapping[str, float], wt: bool = False) -> Prediction:
        """`predict_many` for one glass, written as `parse_composition` takes it."""
        glass = parse_composition(composition, wt)
        columns = self.predict_many(list(glass), [list(glass.values())])
        return cast(Prediction, {name: column.item() for name, column in columns.items()})

    def predict_many(
        self, oxides: Sequence[str], amounts: ArrayLike, with_std: bool = True
    ) -> dict[str, np.ndarray]:
        """Predict glasses given in mol% or mole fractions, shape (glasses, oxides).

        Returns
        -------
        dict
            Arrays of shape (glasses,): each of `properties`, and its uncertainty as
            ``NAME_std``, which is NaN if the model has none or `with_std` is false; and
            ``in_training_range``, false where some amount is outside what was trained.

        Raises
        ------
        InputError
            For any amount of an oxide that it was not trained on, or a row that is no composition.
        """
        given, placement = placed_amounts(oxides, amounts, self.oxides)
        names = [name + ending for name in self.properties for ending in ("", "_std")]
        columns = {name: np.full(len(given), np.nan) for name in names}
        for name in self.properties:
            columns[range_key(name)] = np.empty(len(given), dtype=bool)
        for start in range(0, len(given), _BLOCK):
            rows = slice(start, start + _BLOCK)
            fractions = given[rows] @ placement
            fractions /= fractions.sum(axis=1, keepdims=True)
            for name, values in self.predict_block(fractions, with_std).items():
                columns[name][rows] = values
        return columns

    def save(self, path: str | Path) -> None:
        """Write its file, for `load_model`."""
        write_model(self, path)


@dataclass(frozen=True, eq=False)
class SimulationModel(Model):
    """A model that learned from MD alone.

    Attributes
    ----------
    training_fractions, training_values
        The glasses that it was trained on: shapes (glasses, oxides) and (glasses, 3).
    provenance
        Settings, versions, what made the data, and each property's cross-validated error.
    """

    training_fractions: Floats
    training_values: Floats
    provenance: dict[str, Any]


def load_model(name_or_path: str | Path) -> Model:
    """A model: one of `SHIPPED` by name, a file, or the Gaussian process in a campaign's folder."""
    if isinstance(name_or_path, str) and name_or_path.lower() in SHIPPED:
        path = BUNDLED / "models" / f"{name_or_path.lower()}.npz"
    elif (path := user_path(name_or_path)).is_dir():
        path /= PROCESS_FILE
    elif not path.exists():
        raise InputError(f"there is no model at {path}; the shipped ones are {', '.join(SHIPPED)}")
    return read_model(path, Model)  # type: ignore[type-abstract]


def with_young_and_poisson(
    columns: dict[str, Any], correlation: float = 0.0
) -> dict[str, np.ndarray]:
    """`columns` with the E and Poisson's ratio of its K and G, and their ``_std`` if it has theirs.

    To first order, with w = G / (3K + G): dE/E = w dK/K + (1 - w) dG/G, and
    dν = 1.5 w (1 - w) (dK/K - dG/G). `correlation` is that of the errors of K and G.
    """
    bulk, shear = columns["bulk_GPa"], columns["shear_GPa"]
    derived: dict[str, Any] = {"young_GPa": young_GPa(bulk, shear), "poisson": poisson(bulk, shear)}
    if "bulk_GPa_std" in columns:
        k, g = columns["bulk_GPa_std"] / bulk, columns["shear_GPa_std"] / shear

        def spread(a: Floats, b: Floats) -> Floats:
            return np.sqrt(a * a + b * b + 2 * correlation * a * b)

        w = shear / (3 * bulk + shear)
        derived["young_GPa_std"] = derived["young_GPa"] * spread(w * k, (1 - w) * g)
        derived["poisson_std"] = 1.5 * w * (1 - w) * spread(k, -g)
    return columns | derived
