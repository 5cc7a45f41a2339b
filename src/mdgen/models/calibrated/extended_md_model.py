"""Extends the MD-trained model to every glass, without asking it about any that MD never saw."""

from dataclasses import dataclass

import numpy as np

from mdgen.chemistry.oxide_table import OXIDES
from mdgen.constants import Floats
from mdgen.models.calibrated.features import OxideConstants
from mdgen.models.md.gaussian_process_model import ProcessModel


@dataclass(frozen=True, eq=False)
class ExtendedMDModel:
    """The model ``md``, and the map from a glass to one that it knows.

    Attributes
    ----------
    substitution
        Takes each oxide to itself or its stand-in, shape (oxides, oxides).
    most_additives
        The largest mole fraction of anything but silica in a simulated glass.
    """

    model: ProcessModel
    substitution: Floats
    most_additives: float

    @classmethod
    def of(cls, model: ProcessModel, chemistry: OxideConstants) -> ExtendedMDModel:
        """For a model that was trained on silicates."""
        stand_ins = [_stand_in(oxide, model) for oxide in chemistry.oxides]
        substitution = np.equal.outer(stand_ins, chemistry.oxides).astype(float)
        least_silica = model.training_fractions[:, model.oxides.index("SiO2")].min()
        return cls(model, substitution, float(1 - least_silica))

    def departures(self, chemistry: OxideConstants, fractions: Floats) -> Floats:
        """How MD's three quantities differ from its silica's, shape (3, glasses).

        A glass with less silica than any simulated one is diluted with silica to the edge of MD's
        range, and the straight line from silica through that point is continued.
        """
        silica = np.eye(1, len(chemistry.oxides))
        # Silica goes through the same steps as the glasses, in the first row.
        known = np.vstack([silica, fractions @ self.substitution])
        stretch = np.maximum(1, (1 - known[:, :1]) / self.most_additives)
        diluted = silica + (known - silica) / stretch
        placement = np.equal.outer(chemistry.oxides, self.model.oxides)
        md = self.model.predict_block(diluted @ placement, with_std=False)
        packing = md["density_g_cm3"] * chemistry.packing_cm3_g(diluted)
        values = np.log([packing, md["young_GPa"], md["bulk_GPa"] / md["shear_GPa"]])
        from_silica = (values - values[:, :1]) * stretch.T
        return from_silica[:, 1:]


def _stand_in(oxide: str, model: ProcessModel) -> str:
    """The oxide itself if the model knows it, or else its stand-in, or else silica."""
    if oxide in model.oxides:
        return oxide
    stand_in = OXIDES[oxide].stand_in
    return stand_in if stand_in and stand_in in model.oxides else "SiO2"
