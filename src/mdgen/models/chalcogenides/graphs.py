"""A glass as a fully connected graph of its elements, and a trained network on it. NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats
from mdgen.models.chalcogenides.property_classes import CLASSES, PROPERTIES, classify


class Graphs(NamedTuple):
    """Node `features`, shape (glasses, nodes, features), and `weights`, shape (glasses, nodes).

    A glass's weights total 1. A node of weight 0 is padding, and no other node hears from it.
    """

    features: Floats
    weights: Floats

    def subset(self, rows: np.ndarray) -> Graphs:
        """The graphs of some glasses."""
        return Graphs(self.features[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Layer:
    """A dense layer of a trained network."""

    weight: Floats
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        flat = inputs.reshape(-1, inputs.shape[-1])  # one large product beats a stack of small ones
        return (flat @ self.weight.T + self.bias).reshape(*inputs.shape[:-1], -1)


def amount_graphs(descriptors: Floats, fractions: Floats) -> Graphs:
    """A node for each element present, largest first, weighted by its atomic fraction x.

    Its features are the element's row of `descriptors`, x, and that row times x.
    """
    most_elements = (fractions > 0).sum(axis=1).max()
    order = np.argsort(-fractions, axis=1, kind="stable")[:, :most_elements]
    weights = np.take_along_axis(fractions, order, axis=1)
    own, amounts = descriptors[order], 3 * weights[..., None]
    return Graphs(np.concatenate([own, amounts, own * amounts], axis=2), weights)


def level_graphs(limits: Floats, fractions: Floats) -> Graphs:
    """The paper's graphs: a node for every element, which knows only the class of its amount."""
    elements = fractions.shape[1]
    kinds = np.arange(elements) * len(CLASSES) + classify(fractions, limits)
    return Graphs(np.eye(elements * len(CLASSES))[kinds], np.full(fractions.shape, 1 / elements))


def class_logits(layers: Mapping[str, Layer], graphs: Graphs) -> Floats:
    """What the default `GraphNetwork` gives, without PyTorch: shape (glasses, 2, classes).

    They are for Tg and expansion. The index's class would need a band.
    """
    weights = graphs.weights[..., None]

    def aggregated(name: str, nodes: Floats) -> Floats:
        """A graph convolution: each node hears the weighted mean of all nodes, and itself."""
        heard = (weights * nodes).sum(axis=1, keepdims=True)
        return _silu(layers[f"{name}.lin_rel"](heard) + layers[f"{name}.lin_root"](nodes))

    early = aggregated("first", _silu(layers["nodes"](graphs.features)))
    late = aggregated("second", early)
    # An edge is made from its two ends, and each node gets the weighted mean of its edges.
    ends = layers["edges"](early)
    edges = (_silu(ends[:, :, None] + ends[:, None]) * weights[:, None]).sum(axis=2)
    readout = (np.concatenate([late, edges], axis=2) * weights).sum(axis=1)
    scores = layers["out"](_silu(layers["hidden"](readout)))
    return scores.reshape(len(scores), len(PROPERTIES), -1)[:, :-1, : len(CLASSES)]


def _silu(values: Floats) -> Floats:
    return values * (1 + np.tanh(values / 2)) / 2
