"""Graph networks that classify Tg, expansion and index at once, in PyTorch."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy.stats import rankdata

from mdgen.constants import Floats, Integers
from mdgen.extras import import_extra
from mdgen.models.chalcogenides.aggregation import GraphConvolution
from mdgen.models.chalcogenides.gaussian_process import BANDS
from mdgen.models.chalcogenides.graphs import Graphs, Layer
from mdgen.models.chalcogenides.property_classes import CLASSES, MISSING, PROPERTIES, classify
from mdgen.models.chalcogenides.sampling import neighbour_batches, shuffled_batches

torch: Any = import_extra("torch", "chalcogenides")

LOSS_WEIGHTS = (0.2, 0.4, 0.4)
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.05
WIDTH = 48


@dataclass(frozen=True)
class NetworkDesign:
    """What sets one network apart from the others.

    Attributes
    ----------
    layer
        The layer of both rounds, one of those in `aggregation`.
    edges
        Whether the readout has representations of edges beside those of nodes.
    size_exponent
        As `neighbour_batches` takes it, or None for shuffled batches.
    rank_weight
        The weight of a second loss, on each value's rank among the training values.
    """

    layer: type = GraphConvolution
    edges: bool = True
    size_exponent: float | None = 0.5
    rank_weight: float = 1.0


class GraphNetwork(torch.nn.Module):
    """Two rounds of aggregation, a weighted sum over nodes and edges, and two dense layers."""

    def __init__(self, recipe: NetworkDesign, features: int) -> None:
        super().__init__()
        width, linear = WIDTH, torch.nn.Linear
        self.nodes = linear(features, width)
        self.first, self.second = recipe.layer(width), recipe.layer(width)
        self.edges = linear(width, width) if recipe.edges else None
        self.hidden = linear(width * (1 + recipe.edges), 2 * width)
        self.out = linear(2 * width, len(PROPERTIES) * (len(CLASSES) + 1))
        self.band_shifts = torch.nn.Parameter(torch.zeros(len(BANDS), len(CLASSES) + 1))

    def embed(self, features: Any, weights: Any) -> Any:
        """A vector for each graph."""
        silu = torch.nn.functional.silu
        adjacency = weights[:, None, :].expand(-1, weights.shape[1], -1)
        early = silu(self.first(silu(self.nodes(features)), adjacency))
        parts = [silu(self.second(early, adjacency))]
        if self.edges is not None:
            ends = self.edges(early)
            parts.append((silu(ends[:, :, None] + ends[:, None]) * adjacency[..., None]).sum(2))
        return silu(self.hidden((torch.cat(parts, 2) * weights[..., None]).sum(1)))

    def forward(self, features: Any, weights: Any, bands: Any) -> Any:
        """For each property the logits of its classes and then its rank: shape (glasses, 3, 4)."""
        scores = self.out(self.embed(features, weights)).view(len(bands), len(PROPERTIES), -1)
        return torch.cat([scores[:, :-1], scores[:, -1:] + self.band_shifts[bands, None]], 1)

    def logits(self, graphs: Graphs, bands: Integers) -> Floats:
        """Shape (glasses, properties, classes)."""
        with torch.no_grad():
            return self(*_tensors(graphs), torch.tensor(bands))[..., :-1].numpy()

    def as_arrays(self) -> dict[str, Layer]:
        """Its dense layers by name, for `class_logits`."""
        return {
            name: Layer(
                layer.weight.detach().numpy(),
                np.zeros(1) if layer.bias is None else layer.bias.detach().numpy(),
            )
            for name, layer in self.named_modules()
            if hasattr(layer, "weight")
        }


def weighted_loss(scores: Any, labels: Any, ranks: Any, rank_weight: float) -> Any:
    """0.2 L(Tg) + 0.4 L(expansion) + 0.4 L(index), each a mean over the glasses with that label.

    L is the cross entropy, plus `rank_weight` times the absolute error of the rank.
    """
    known = labels != MISSING
    losses = (
        torch.nn.functional.cross_entropy(
            scores[..., :-1].transpose(1, 2), labels, ignore_index=MISSING, reduction="none"
        )
        + rank_weight * known * (scores[..., -1] - ranks).abs()
    )
    return losses.sum(0) / known.sum(0).clamp(min=1) @ torch.tensor(LOSS_WEIGHTS)


def train_network(
    recipe: NetworkDesign,
    graphs: Graphs,
    bands: Integers,
    values: Floats,
    limits: Floats,
    *,
    steps: int,
    seed: int,
) -> GraphNetwork:
    """Train with Adam for `steps` batches, at a rate that rises to 0.01 and falls to nothing.

    Parameters
    ----------
    values
        Shape (glasses, properties), NaN where not measured.
    limits
        Those of the classes, shape (properties, 2).
    """
    features, weights = _tensors(graphs)
    labels = classify(values, limits)
    shares = rankdata(values, axis=0, nan_policy="omit") / (labels != MISSING).sum(axis=0)
    ranks = torch.tensor(np.nan_to_num(4 * shares - 2), dtype=torch.float32)
    band_tensor, label_tensor = torch.tensor(bands), torch.tensor(labels)
    node_counts = (graphs.weights > 0).sum(axis=1)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = GraphNetwork(recipe, features.shape[2])

    def embed(rows: Integers) -> Floats:
        with torch.no_grad():
            return network.embed(features[rows], weights[rows]).numpy()

    random = np.random.default_rng(seed)
    if recipe.size_exponent is None:
        batches = shuffled_batches(len(labels), random)
    else:
        batches = neighbour_batches(labels, embed, random, recipe.size_exponent)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for step, batch in enumerate(islice(batches, steps)):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(20 * (step + 1), steps - step) / steps
        rows, nodes = torch.from_numpy(batch), slice(node_counts[batch].max())
        scores = network(features[rows, nodes], weights[rows, nodes], band_tensor[rows])
        optimiser.zero_grad()
        weighted_loss(scores, label_tensor[rows], ranks[rows], recipe.rank_weight).backward()
        optimiser.step()
    return network


def _tensors(graphs: Graphs) -> list[Any]:
    return [torch.tensor(each, dtype=torch.float32) for each in graphs]
