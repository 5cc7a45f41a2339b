"""The graph networks and their training. These need PyTorch: `make test-torch` runs them."""

import numpy as np
import pytest
import torch

from mdgen.models.chalcogenides.aggregation import GCN, GraphConvolution, GraphSAGE
from mdgen.models.chalcogenides.graphs import amount_graphs, class_logits
from mdgen.models.chalcogenides.load_and_train import load_chalcogenide_model
from mdgen.models.chalcogenides.networks import GraphNetwork, NetworkDesign, weighted_loss
from mdgen.models.chalcogenides.property_classes import MISSING
from mdgen.models.chalcogenides.training import fit_model
from mdgen.models.model_file import write_model

FRACTIONS = np.array([[0.2, 0, 0.8, 0], [0.1, 0.2, 0.3, 0.4], [0, 0, 1, 0]])
BANDS = np.zeros(3, dtype=int)


def test_each_aggregation_on_a_graph_worked_by_hand():
    nodes = torch.tensor([[[1.0], [2.0]]])
    adjacency = torch.tensor([[[1.0, 3.0], [0.25, 0.25]]])  # degrees 4 and, once raised, 1
    # With every weight and bias set to 1: what is heard, the node itself, and the bias.
    by_hand = {
        GraphConvolution: [7 + 1 + 1, 0.75 + 2 + 1],
        GraphSAGE: [7 / 4 + 1 + 1, 0.75 + 2 + 1],
        GCN: [1 / 4 + 6 / 2 + 1, 0.25 / 2 + 0.5 + 1],
    }
    for kind, expected in by_hand.items():
        layer = kind(1)
        for parameter in layer.parameters():
            torch.nn.init.ones_(parameter)
        assert layer(nodes, adjacency).flatten().tolist() == pytest.approx(expected)


def test_the_loss_has_the_papers_weights_and_skips_missing_labels():
    shares = torch.tensor([[0.5, 0.25, 0.25, 1], [0.1, 0.1, 0.8, 1], [0.3, 0.3, 0.4, 1]])
    scores, ranks = shares.log().expand(2, 3, 4), torch.ones(2, 3)
    labels = torch.tensor([[0, 2, 1], [1, MISSING, MISSING]])
    expected = -(0.2 * np.log([0.5, 0.25]).mean() + 0.4 * np.log(0.8) + 0.4 * np.log(0.3))
    assert weighted_loss(scores, labels, ranks, 0).item() == pytest.approx(expected)
    assert weighted_loss(scores, labels, ranks, 1).item() == pytest.approx(expected + 1)


def test_numpy_gives_what_pytorch_gives():
    network, graphs = GraphNetwork(NetworkDesign(), 9), amount_graphs(np.eye(4), FRACTIONS)
    expected = network.logits(graphs, BANDS)[:, :2]
    assert class_logits(network.as_arrays(), graphs) == pytest.approx(expected, abs=1e-5)


def test_training_learns_and_survives_its_file(few, tmp_path):
    model = fit_model(few, steps=200)
    write_model(model, tmp_path / "model.npz")
    stored = load_chalcogenide_model(tmp_path / "model.npz")
    assert stored.predict("As2S3") == pytest.approx(model.predict("As2S3"), nan_ok=True)
    assert [stored.predict(each)["tg_class"] for each in ("Se", "Ge30Se70")] == ["low", "high"]
