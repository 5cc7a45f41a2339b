"""The shipped model of chalcogenide glasses: plain arrays that predict with NumPy alone."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.composition import checked_amount
from mdgen.chemistry.element_glasses import CHALCOGENS, parse_elements
from mdgen.constants import Floats, Integers
from mdgen.errors import InputError
from mdgen.models.chalcogenides.gaussian_process import BANDS, IndexProcess, distances
from mdgen.models.chalcogenides.graphs import Layer, amount_graphs, class_logits
from mdgen.models.chalcogenides.property_classes import CLASSES, classify
from mdgen.models.composition_checks import in_range, placed_columns
from mdgen.results.predictions import Prediction

#: In the training range, some measured glass is this near: about the share of atoms to replace.
MOST_DISTANCE = 0.15
#: For each of `labels.PROPERTIES`: how its keys begin, and the unit that ends those of its range.
CLASS_KEYS = {"tg": "_K", "expansion": "_ppm_K", "index": ""}
_BLOCK = 256  # glasses whose intermediate arrays stay small


@dataclass(frozen=True, eq=False)
class ChalcogenideModel:
    """A Gaussian process for the index, and the graph network for the classes of Tg and expansion.

    Attributes
    ----------
    columns
        The elements that the arrays are laid out by.
    node_descriptors, layers
        The network's input for each element, and its weights.
    limits
        Between low and medium and between medium and high, for Tg, expansion and index.
    class_ceilings
        For each element, the largest atomic fraction that the glasses with a Tg and those with an
        expansion both reach.
    provenance
        What it was trained on, and by which version.
    """

    KIND: ClassVar[str] = "chalcogenides"

    columns: tuple[str, ...]
    process: IndexProcess
    node_descriptors: Floats
    layers: dict[str, Layer]
    limits: Floats
    class_ceilings: Floats
    provenance: dict[str, Any]

    @cached_property
    def elements(self) -> tuple[str, ...]:
        """The elements that it predicts for: those of the glasses with a measured index."""
        return tuple(np.array(self.columns)[self.process.fractions.any(axis=0)].tolist())

    def predict(
        self, composition: str | Mapping[str, float], wt: bool = False, band: str = "infrared"
    ) -> Prediction:
        """`predict_many` for one glass: text as `parse_elements` takes it, or amounts by name."""
        if not isinstance(composition, str):
            # Amounts by name are written out as text, so that the same checks apply to both.
            terms = (f"{checked_amount(*each):.12f}{each[0]}" for each in composition.items())
            composition = "-".join(terms)
        glass = parse_elements(composition, wt)
        columns = self.predict_many(list(glass), [list(glass.values())], band)
        return cast(Prediction, {name: column.item() for name, column in columns.items()})

    def predict_many(
        self, elements: Iterable[str], amounts: ArrayLike, band: str = "infrared"
    ) -> dict[str, np.ndarray]:
        """Predict glasses given in at% or atomic fractions, shape (glasses, elements).

        Parameters
        ----------
        band
            That of the index, one of `BANDS`.

        Returns
        -------
        dict
            Arrays of shape (glasses,): ``refractive_index``, ``refractive_index_std`` and
            ``wavelength_band``; ``tg_class``, and its range from
            ``tg_from_K`` to ``tg_to_K``, NaN at an open end; the same for ``expansion`` (in
            ``ppm_K``) and ``index``; and ``in_training_range``.

        Raises
        ------
        InputError
            For an element that it was not trained on, a glass with no S, Se or Te, or a row that
            is no composition.
        """
        if band not in BANDS:
            raise InputError(f"the band must be one of {', '.join(BANDS)}, not '{band}'")
        elements, place = list(elements), list(BANDS).index(band)
        given, placement = placed_columns(elements, amounts, self.elements)
        lacking = np.flatnonzero(~given[:, [name in CHALCOGENS for name in elements]].any(axis=1))
        if lacking.size:
            raise InputError(f"row {lacking[0]} has no S, Se or Te, so it is no chalcogenide")
        elements_to_columns = np.array(self.elements)[:, None] == np.array(self.columns)
        placement = placement @ elements_to_columns
        indices, deviations = np.empty((2, len(given)))
        classes = np.empty((len(given), len(CLASS_KEYS)), dtype=int)
        inside = np.empty(len(given), dtype=bool)
        for start in range(0, len(given), _BLOCK):
            rows = slice(start, start + _BLOCK)
            fractions = given[rows] @ placement
            fractions /= fractions.sum(axis=1, keepdims=True)
            bands = np.full(len(fractions), place)
            indices[rows], deviations[rows] = self.process.predict(fractions, bands)
            graphs = amount_graphs(self.node_descriptors, fractions)
            classes[rows, :-1] = class_logits(self.layers, graphs).argmax(axis=2)
            inside[rows] = near_training(self.process, fractions, place)
            inside[rows] &= (fractions <= self.class_ceilings + 1e-9).all(axis=1)
        # The index's class is read off the index, so that the two cannot disagree.
        classes[:, -1] = classify(indices, self.limits[-1])
        return {
            "refractive_index": indices,
            "refractive_index_std": deviations,
            "wavelength_band": np.full(len(given), BANDS[band]),
            **self._class_columns(classes),
            "in_training_range": inside,
        }

    def _class_columns(self, classes: Integers) -> dict[str, np.ndarray]:
        """Each class by name, with the two ends of its range."""
        columns: dict[str, np.ndarray] = {}
        for place, (name, unit) in enumerate(CLASS_KEYS.items()):
            chosen, ends = classes[:, place], np.array([np.nan, *self.limits[place], np.nan])
            columns |= {
                f"{name}_class": np.array(CLASSES)[chosen],
                f"{name}_from{unit}": ends[chosen],
                f"{name}_to{unit}": ends[chosen + 1],
            }
        return columns


def near_training(process: IndexProcess, fractions: Floats, band: int) -> np.ndarray:
    """Whether each amount is within its measured range, and a glass measured in `band` is near.

    Ranges alone would pass Si20Ge60Te20, although no such glass was measured. Any band's glasses
    would pass sulfur in the infrared, where its index comes out 0.2 too low.
    """
    in_band = process.fractions[process.bands == band]
    nearest = distances(fractions, in_band).min(axis=1) / math.sqrt(2)
    return in_range(fractions, process.distinct[0]) & (nearest <= MOST_DISTANCE)
