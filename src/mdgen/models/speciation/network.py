"""A multilayer perceptron whose outputs are fractions of each former's share."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mdgen.constants import Floats
from mdgen.models.speciation.structural_units import SAME_FORMER, UNITS

_ITERATIONS = 200


@dataclass(frozen=True)
class NetworkInputs:
    """What a network is given of some glasses.

    Attributes
    ----------
    features
        Shape (glasses, features).
    logits, shares
        Shape (glasses, units): what its outputs are added to, and the share of each unit's former.
    """

    features: Floats
    logits: Floats
    shares: Floats


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Hidden tanh layers, and a softmax over each former's units that is scaled to its share.

    Attributes
    ----------
    widths
        Neurons in each hidden layer.
    centre
        The mean of the training features.
    weights
        Layer after layer, each of shape (inputs + 1, outputs) with the biases last, flattened.
    """

    widths: tuple[int, ...]
    centre: Floats
    weights: Floats

    def fractions(self, inputs: NetworkInputs) -> Floats:
        """Fractions of all former cations, shape (glasses, units)."""
        layers = _layers(self.weights, len(self.centre), self.widths)
        return _forward(layers, inputs.features - self.centre, inputs.logits)[1] * inputs.shares


def fit_network(
    inputs: NetworkInputs, fractions: Floats, widths: tuple[int, ...], penalty: float, seed: int
) -> Perceptron:
    """Minimise `loss_and_gradient` by L-BFGS, from random weights."""
    from scipy.optimize import minimize

    centre = inputs.features.mean(axis=0)
    random = np.random.default_rng(seed)
    start = [random.normal(0, shape[0] ** -0.5, shape) for shape in _shapes(len(centre), widths)]
    start[-1] *= 0.1  # begin near the given logits
    fit = minimize(
        loss_and_gradient,
        np.concatenate([layer.ravel() for layer in start]),
        args=(
            NetworkInputs(inputs.features - centre, inputs.logits, inputs.shares),
            fractions,
            widths,
            penalty,
        ),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS, "maxcor": 6},
    )
    return Perceptron(widths, centre, fit.x)


def loss_and_gradient(
    weights: Floats,
    inputs: NetworkInputs,
    fractions: Floats,
    widths: tuple[int, ...],
    penalty: float,
) -> tuple[float, Floats]:
    """½ Σ (predicted - fractions)² + ½ penalty Σ weights², over the fractions that are not NaN."""
    layers = _layers(weights, inputs.features.shape[1], widths)
    signals, softmax = _forward(layers, inputs.features, inputs.logits)
    predicted = softmax * inputs.shares
    misses = np.where(np.isnan(fractions), 0, predicted - fractions)
    # Backpropagation: `back` is the derivative of the loss by the outputs of the current layer.
    back = misses * predicted
    back -= softmax * (back @ SAME_FORMER)
    gradient = penalty * weights
    slopes = _layers(gradient, inputs.features.shape[1], widths)  # writing these fills `gradient`
    for depth in reversed(range(len(layers))):
        slopes[depth][:-1] += signals[depth].T @ back
        slopes[depth][-1] += back.sum(axis=0)
        if depth:
            back = (back @ layers[depth][:-1].T) * (1 - signals[depth] ** 2)
    return float(np.vdot(misses, misses) + penalty * weights @ weights) / 2, gradient


def _shapes(features: int, widths: tuple[int, ...]) -> list[tuple[int, int]]:
    return [(before + 1, after) for before, after in pairwise((features, *widths, len(UNITS)))]


def _layers(weights: Floats, features: int, widths: tuple[int, ...]) -> list[Floats]:
    """The flat `weights` as one matrix a layer. They are views, so they share its memory."""
    layers, start = [], 0
    for rows, columns in _shapes(features, widths):
        layers.append(weights[start : start + rows * columns].reshape(rows, columns))
        start += rows * columns
    return layers


def _forward(layers: list[Floats], features: Floats, logits: Floats) -> tuple[list[Floats], Floats]:
    """The input of each layer, and the softmax within each former."""
    signals = [features]
    for layer in layers[:-1]:
        signals.append(np.tanh(signals[-1] @ layer[:-1] + layer[-1]))
    odds = np.exp((signals[-1] @ layers[-1][:-1] + layers[-1][-1] + logits).clip(-60, 60))
    return signals, odds / (odds @ SAME_FORMER)
