"""The model ``md``: Gaussian processes for molar volume, ln K and ln G. NumPy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mdgen.constants import Floats
from mdgen.learn.gaussian_process.posterior import FittedProcess, Posterior
from mdgen.models.base_model import SimulationModel, with_young_and_poisson
from mdgen.models.composition_checks import in_range
from mdgen.models.md.features import ProcessFeatures
from mdgen.properties import SIMULATED

#: The variances take the fitted parameters as exact, which is far too sure below about so many
#: glasses. Chosen on small subsets of the reference dataset's training glasses.
_FEW_GLASSES = 12


@dataclass(frozen=True, eq=False)
class ProcessModel(SimulationModel):
    """Three Gaussian processes that learned from MD.

    Its ``_std`` is the standard deviation of one new MD run about the prediction, so it includes
    the scatter between runs.

    Attributes
    ----------
    processes
        For the volume of a mole of atoms in cm³, ln(K / GPa) and ln(G / GPa).
    moduli_correlation
        Of the held-out errors of ln K and ln G.
    """

    KIND: ClassVar[str] = "gaussian-process"

    features: ProcessFeatures
    processes: tuple[FittedProcess, ...]
    moduli_correlation: float

    @property
    def oxides(self) -> tuple[str, ...]:
        """The oxides that it was trained on."""
        return self.features.oxides

    @cached_property
    def posteriors(self) -> list[Posterior]:
        """The processes, solved on first use. The solutions are too large to keep in the file."""
        inputs = self.features(self.training_fractions)
        return [Posterior(process, inputs) for process in self.processes]

    def predict_block(self, fractions: Floats, with_std: bool) -> dict[str, np.ndarray]:
        """Medians, and standard deviations to first order in the relative error."""
        inputs = self.features(fractions)
        if with_std:
            means, errors, noises = np.stack([x.moments(inputs) for x in self.posteriors], axis=2)
        else:
            means = np.column_stack([posterior.mean(inputs) for posterior in self.posteriors])
        values = from_targets(means, self.features.atom_masses_g_mol(fractions))
        columns = dict(zip(SIMULATED, values.T, strict=True))
        if with_std:
            count = len(self.training_fractions)  # one glass has no trend to be wrong about
            widening = 1 + (_FEW_GLASSES / count) ** 2 if count > 1 else 1
            stds = values * relative(np.sqrt(widening * errors + noises), means)
            columns |= {f"{name}_std": std for name, std in zip(SIMULATED, stds.T, strict=True)}
        columns = with_young_and_poisson(columns, self.moduli_correlation)
        return columns | {"in_training_range": in_range(fractions, self.training_fractions)}


def to_targets(values: Floats, atom_masses_g_mol: Floats) -> Floats:
    """From density, K and G, shape (glasses, 3), to what the processes learn."""
    return np.column_stack([atom_masses_g_mol / values[:, 0], np.log(values[:, 1:])])


def from_targets(targets: Floats, atom_masses_g_mol: Floats) -> Floats:
    """The inverse of `to_targets`."""
    return np.column_stack([atom_masses_g_mol / targets[:, 0], np.exp(targets[:, 1:])])


def relative(changes: Floats, targets: Floats) -> Floats:
    """Small changes of the targets, as shares of density, K and G."""
    return np.column_stack([changes[:, 0] / np.abs(targets[:, 0]), changes[:, 1:]])
