"""The model ``calibrated``. NumPy alone."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mdgen.models.calibrated.chemistry import DescribedGlasses, OxideConstants
from mdgen.models.calibrated.quantities import PACKING, QUANTITIES, YOUNG, properties
from mdgen.models.calibrated.residual import RANGE_DISTANCE, Residual
from mdgen.models.calibrated.simulated import ExtendedMDModel
from mdgen.models.model import Model
from mdgen.units import Floats

_LEAST_SUPPORT = 0.01  # less is no different from none
_MD_WEIGHT_SCALE = 2  # MD's weight may move from 1 by twice as much as another slope from 0


def trend_terms(glasses: DescribedGlasses, departure: Floats) -> Floats:
    """The glasses' own terms; MD's departure, so that it can be rescaled; and a free constant."""
    return np.column_stack(
        [glasses.terms, _MD_WEIGHT_SCALE * departure, np.full(len(departure), 100.0)]
    )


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
        The slopes of `spread_terms`.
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
        By the names in `QUANTITIES`. `own` has those that the user's data could improve.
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
    def md_weights(self) -> dict[str, float]:
        """By quantity, the share of MD's differences between glasses that the measurements keep."""
        slopes = {name: each.residual.slopes[-2] for name, each in self.calibrations.items()}
        return {name: float(1 + _MD_WEIGHT_SCALE * slope) for name, slope in slopes.items()}

    def predict_block(self, fractions: Floats, with_std: bool) -> dict[str, np.ndarray]:
        """Medians, and standard deviations to first order in the relative error."""
        values, stds, inside = self.quantities(fractions, with_std)
        packing_cm3_g = self.chemistry.packing_cm3_g(fractions)
        columns = properties(values, packing_cm3_g, stds if with_std else None)
        return columns | {"in_training_range": inside[PACKING] & inside[YOUNG]}

    def quantities(self, fractions: Floats, with_std: bool) -> tuple[Floats, Floats, np.ndarray]:
        """Values, standard deviations and whether each is in range, of shape (3, glasses)."""
        glasses = self.chemistry.describe(fractions)
        values = self.simulated.departures(self.chemistry, fractions)
        stds, inside = np.full_like(values, np.nan), np.empty(values.shape, dtype=bool)
        for index, name in enumerate(QUANTITIES):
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
                found = own.residual.evaluate(glasses, terms[:, :0])
                values[index] += found.shift
                inside[index] |= found.in_range
                # Away from the user's glasses the old std returns, and the shift is a guess.
                trust = np.exp(-((1.5 * found.distance / RANGE_DISTANCE) ** 4))
                stds[index] = np.hypot(own.widening**trust * stds[index], (1 - trust) * found.shift)
        return values, stds, inside
