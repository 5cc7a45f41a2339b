"""The model ``calibrated``. NumPy alone."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mdgen.constants import Floats
from mdgen.models.base_model import Model
from mdgen.models.calibrated import log_transforms
from mdgen.models.calibrated.extended_md_model import ExtendedMDModel
from mdgen.models.calibrated.features import DescribedGlasses, OxideConstants
from mdgen.models.calibrated.log_transforms import PACKING, QUANTITIES, YOUNG
from mdgen.models.calibrated.residual import RANGE_DISTANCE, Residual
from mdgen.properties import MECHANICAL, range_key

_LEAST_SUPPORT = 0.01  # less is no different from none
_MD_WEIGHT_SCALE = 2  # MD's weight may move from 1 by twice as much as another slope from 0


def trend_terms(glasses: DescribedGlasses, departure: Floats) -> Floats:
    """The terms of a residual's linear trend, shape (glasses, terms).

    They are the glasses' own terms, MD's `departure` from silica, so that the measurements can
    rescale it, and a constant. The constant is large, so that the prior on slopes leaves it free.
    """
    constant = np.full(len(departure), 100.0)
    return np.column_stack([glasses.terms, _MD_WEIGHT_SCALE * departure, constant])


def spread_terms(glasses: DescribedGlasses, support: Floats) -> Floats:
    """What ln(std) is linear in: a constant, the classes of cations, and ln(support)."""
    return np.column_stack(
        [np.ones(len(support)), glasses.classes, np.log(support + _LEAST_SUPPORT)]
    )


@dataclass(frozen=True, eq=False)
class Calibration:
    """One quantity as SciGlass has it.

    Attributes
    ----------
    spread
        The slope of ln(std) along each of `spread_terms`.
    drift
        The std that a unit of distance adds outside the range, where no error can be measured.
    """

    residual: Residual
    spread: Floats
    drift: float


@dataclass(frozen=True, eq=False)
class OwnCalibration:
    """A user's further residual, and the factor by which its held-out errors exceed the std."""

    residual: Residual
    widening: float


@dataclass(frozen=True, eq=False)
class CalibratedModel(Model):
    """MD, plus a residual from SciGlass, plus one from a user's measurements if there are any.

    Its ``_std`` is the scale of a new measurement about the prediction: nine in ten lie within
    1.645 of them. A glass is ``in_training_range`` if it is near measurements of both density and
    moduli, whatever MD covers.

    Attributes
    ----------
    calibrations, own
        By the names in `quantity_names`. `own` has those that the user's data could improve.
    provenance
        What it learned from, and the credit and licence of those data.
    """

    KIND: ClassVar[str] = "calibrated"

    chemistry: OxideConstants
    simulated: ExtendedMDModel
    calibrations: dict[str, Calibration]
    own: dict[str, OwnCalibration]
    provenance: dict[str, Any]

    @property
    def oxides(self) -> tuple[str, ...]:
        """The oxides that it was trained on."""
        return self.chemistry.oxides

    @property
    def further_properties(self) -> tuple[str, ...]:
        """The keys of the properties that it learned beside density and the moduli."""
        return tuple(name for name in self.calibrations if name not in QUANTITIES)

    @property
    def properties(self) -> tuple[str, ...]:
        """The keys of the properties that it predicts."""
        return (*MECHANICAL, *self.further_properties)

    @property
    def quantity_names(self) -> tuple[str, ...]:
        """What the rows of `quantities` hold."""
        return (*QUANTITIES, *self.further_properties)

    @property
    def md_weights(self) -> dict[str, float]:
        """By quantity, the share of MD's differences between glasses that the measurements keep."""
        weights = {}
        for name in QUANTITIES:
            slope = self.calibrations[name].residual.slopes[-2]  # see `trend_terms`
            weights[name] = float(1 + _MD_WEIGHT_SCALE * slope)
        return weights

    def predict_block(self, fractions: Floats, with_std: bool) -> dict[str, np.ndarray]:
        """Medians, and standard deviations to first order in the relative error."""
        values, stds, inside = self.quantities(fractions, with_std)
        packing_cm3_g = self.chemistry.packing_cm3_g(fractions)
        mechanical = values[: len(QUANTITIES)]
        columns = log_transforms.properties(mechanical, packing_cm3_g, stds if with_std else None)
        columns["in_training_range"] = inside[PACKING] & inside[YOUNG]
        for index, key in enumerate(self.further_properties, start=len(QUANTITIES)):
            columns[key] = np.exp(values[index])
            if with_std:
                columns[f"{key}_std"] = columns[key] * stds[index]
            columns[range_key(key)] = inside[index]
        return columns

    def quantities(self, fractions: Floats, with_std: bool) -> tuple[Floats, Floats, np.ndarray]:
        """Values, standard deviations and whether each is in range: shape (quantities, glasses)."""
        glasses = self.chemistry.describe(fractions)
        # MD says nothing of the further properties, so their rows start from zero.
        values = np.zeros((len(self.quantity_names), len(fractions)))
        values[: len(QUANTITIES)] = self.simulated.departures(self.chemistry, fractions)
        stds = np.full_like(values, np.nan)
        inside = np.empty(values.shape, dtype=bool)
        for index, name in enumerate(self.quantity_names):
            calibration = self.calibrations[name]
            terms = trend_terms(glasses, values[index])
            found = calibration.residual.evaluate(glasses, terms, with_std)
            values[index] += found.shift
            inside[index] = found.in_range
            if found.support is not None:
                scatter = np.exp(spread_terms(glasses, found.support) @ calibration.spread)
                beyond = np.maximum(found.distance - RANGE_DISTANCE, 0)
                stds[index] = np.hypot(scatter, calibration.drift * beyond)
            if own := self.own.get(name):
                no_terms = terms[:, :0]
                found = own.residual.evaluate(glasses, no_terms)
                values[index] += found.shift
                inside[index] |= found.in_range
                # Away from the user's glasses the old std returns, and the shift is a guess.
                trust = np.exp(-((1.5 * found.distance / RANGE_DISTANCE) ** 4))
                stds[index] = np.hypot(own.widening**trust * stds[index], (1 - trust) * found.shift)
        return values, stds, inside
