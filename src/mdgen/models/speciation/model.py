"""A trained speciation model: plain arrays that predict with NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.composition import parse_composition
from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.models.composition_checks import placed_amounts
from mdgen.models.model_file import read_model, write_model
from mdgen.models.speciation.network import NetworkInputs, Perceptron
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import (
    FORMER_OF_UNIT,
    FORMERS,
    MODIFIERS,
    OXIDES,
    UNITS,
    UNITS_OF,
    WITHIN_FORMER_NAMES,
    former_shares,
    within_formers,
)
from mdgen.results.predictions import Prediction

#: ``statmech`` is statistical mechanics alone, and ``mlp`` a network that reads the composition.
#: ``concatenated`` is the paper's network, which also reads what statistical mechanics predicts.
#: ``combined`` reads the same, and learns a correction to that prediction.
METHODS = ("statmech", "mlp", "concatenated", "combined")
SHIPPED_FILE = Path("models/speciation.npz")

_COMPOSITION_SCALE = 4.0  # mole fractions then spread about as widely as tanh is linear
_TRACE_SHARE = 0.1  # below it a former's units fade from the inputs, which keeps them continuous
_FLOOR = 0.01  # lets a correction bring in a unit that statistical mechanics rules out
_BLOCK = 2048


@dataclass(frozen=True)
class NetworkSettings:
    """What the search inside the training glasses chooses.

    Attributes
    ----------
    widths, penalty
        Neurons in each hidden layer, and the weight decay.
    reach
        A correction is scaled by exp(-d²/reach²), with d the distance in mole fractions to the
        nearest training glass. None for no fading.
    """

    widths: tuple[int, ...] = ()
    penalty: float = 0.0
    reach: float | None = None


@dataclass(frozen=True, eq=False)
class SpeciationModel:
    """Predicts the structural units of Si, P, B and Al from composition.

    Attributes
    ----------
    method
        One of `METHODS`.
    constants
        As `statmech_fractions` takes them.
    networks
        Trained from different starts, and averaged; none for ``statmech``.
    training_amounts
        Mole fractions of `OXIDES`, kept only where the settings have a reach.
    highest
        Shape (10, 10): the most of oxide j in a training glass that also had oxide i.
    elements
        The formers whose units were measured in training.
    """

    KIND: ClassVar[str] = "speciation"

    method: str
    constants: Floats
    networks: tuple[Perceptron, ...]
    settings: NetworkSettings
    training_amounts: Floats
    highest: Floats
    elements: tuple[str, ...]
    provenance: dict[str, Any]

    @property
    def oxides(self) -> tuple[str, ...]:
        """The oxides that it was trained on."""
        return tuple(np.compress(self.highest.diagonal() > 0, OXIDES).tolist())

    def predict(self, composition: str | Mapping[str, float], wt: bool = False) -> Prediction:
        """`predict_many` for one glass, written as `parse_composition` takes it."""
        glass = parse_composition(composition, wt)
        columns = self.predict_many(list(glass), [list(glass.values())])
        return cast(Prediction, {name: column.item() for name, column in columns.items()})

    def predict_many(self, oxides: Sequence[str], amounts: ArrayLike) -> dict[str, np.ndarray]:
        """Predict glasses given in mol% or mole fractions, shape (glasses, oxides).

        Returns
        -------
        dict
            Arrays of shape (glasses,). For each of `elements`, its `UNITS` as fractions of all
            former cations. Then ``Si_Q0`` to ``Si_Q4``, ``P_Q0`` to ``P_Q3`` and ``N4`` as
            fractions of their own element, NaN without it. Last ``in_training_range``: false if
            some oxide was never trained in that amount together with each of the glass's formers.

        Raises
        ------
        InputError
            For an oxide that it was not trained on, no former, or a row that is no composition.
        """
        given, placement = placed_amounts(oxides, amounts, self.oxides)
        trained_to_all = np.eye(len(OXIDES))[self.highest.diagonal() > 0]
        amounts = given @ (placement @ trained_to_all)
        amounts /= amounts.sum(axis=1, keepdims=True)
        formers = amounts[:, len(MODIFIERS) :] > 0
        without = np.flatnonzero(~formers.any(axis=1))
        if without.size:
            glass = f"glass {without[0] + 1}" if len(amounts) > 1 else "the glass"
            raise InputError(f"{glass} has no network former: none of {', '.join(FORMERS)}")
        fractions = self.fractions(amounts)
        within = dict(zip(UNITS, within_formers(fractions, np.nan).T, strict=True))
        within["Si4"] = within["Si4"] + within["Si5"] + within["Si6"]  # as `structure` counts Q4
        units = [unit for element in self.elements for unit in UNITS_OF[element]]
        columns = {unit: fractions[:, UNITS.index(unit)] for unit in units}
        columns |= {name: within[u] for name, u in WITHIN_FORMER_NAMES.items() if u in units}
        # For each former: whether a glass has more of some oxide than was trained beside it.
        beyond = [(amounts > most + 1e-9).any(axis=1) for most in self.highest[len(MODIFIERS) :]]
        return columns | {"in_training_range": ~(formers.T & beyond).any(axis=0)}

    def fractions(self, amounts: Floats) -> Floats:
        """`UNITS` of glasses given as unchecked mole fractions of `OXIDES`, trained on or not."""
        fractions = statmech_fractions(amounts, self.constants)
        if not self.networks:
            return fractions
        for start in range(0, len(amounts), _BLOCK):
            rows = slice(start, start + _BLOCK)
            learned = self.network_fractions(amounts[rows], fractions[rows])
            if self.settings.reach is not None:
                distances = nearest_distances(amounts[rows], self.training_amounts)
                learned = faded(fractions[rows], learned, distances, self.settings.reach)
            fractions[rows] = learned
        return fractions

    def network_fractions(self, amounts: Floats, statmech: Floats) -> Floats:
        """The networks' mean, before any fading, for the two inputs given apart."""
        inputs = network_inputs(self.method, amounts, statmech)
        return np.mean([network.fractions(inputs) for network in self.networks], axis=0)

    def save(self, path: str | Path) -> None:
        """Write its file, for `load_speciation`."""
        write_model(self, path)


def load_speciation(path: str | Path | None = None) -> SpeciationModel:
    """The model in a file that `train_speciation` wrote, or else the shipped enthalpies."""
    return read_model(BUNDLED / SHIPPED_FILE if path is None else path, SpeciationModel)


def network_inputs(method: str, amounts: Floats, statmech: Floats) -> NetworkInputs:
    """What the network of `method` is given. The three differ in nothing else."""
    shares = former_shares(amounts)[:, FORMER_OF_UNIT]
    features, logits = _COMPOSITION_SCALE * amounts, np.zeros_like(shares)
    if method != "mlp":
        features = np.hstack([features, statmech / (shares + _TRACE_SHARE)])
    if method == "combined":
        logits = np.log(within_formers(statmech, 0) + _FLOOR)
    return NetworkInputs(features, logits, shares)


def nearest_distances(amounts: Floats, others: Floats) -> Floats:
    """The Euclidean distance from each row of `amounts` to the nearest of `others`."""
    closest = ((others**2).sum(axis=1) - 2 * amounts @ others.T).min(axis=1)
    return np.sqrt((closest + (amounts**2).sum(axis=1)).clip(min=0))


def faded(statmech: Floats, learned: Floats, distances: Floats, reach: float) -> Floats:
    """`learned` at a training glass, and `statmech` far from any."""
    trust = np.exp(-((distances[:, None] / reach) ** 2))
    return trust * learned + (1 - trust) * statmech
