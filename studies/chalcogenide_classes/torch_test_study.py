"""The study's networks and repeats. These need PyTorch: `make test-torch` runs them."""

import numpy as np
import pytest

from mdgen.models.chalcogenides.glasses import numbered
from mdgen.models.chalcogenides.graphs import amount_graphs
from mdgen.models.chalcogenides.networks import GraphNetwork
from mdgen.models.chalcogenides.property_classes import MISSING
from studies.chalcogenide_classes import study
from studies.chalcogenide_classes.page import class_tables

FRACTIONS = np.array([[0.2, 0, 0.8, 0], [0.1, 0.2, 0.3, 0.4], [0, 0, 1, 0]])
BANDS = np.zeros(3, dtype=int)


@pytest.mark.parametrize("recipe", study.RECIPES.values())
def test_padding_and_the_order_of_nodes_do_not_matter(recipe):
    network, graphs = GraphNetwork(recipe, 9), amount_graphs(np.eye(4), FRACTIONS)
    together = network.logits(type(graphs)(*(each[:, ::-1].copy() for each in graphs)), BANDS)
    alone = network.logits(amount_graphs(np.eye(4), FRACTIONS[:1]), BANDS[:1])
    assert together[0] == pytest.approx(alone[0], abs=1e-5)


def test_the_values_of_test_glasses_change_no_limit_and_no_prediction(few, monkeypatch):
    seen = []
    monkeypatch.setattr(study, "PERCENTS", (100,))
    monkeypatch.setattr(study, "_scores", lambda *both: seen.append(both) or ())
    glass = numbered(few)["glass"]
    altered = few.copy()
    altered.loc[glass.isin(study._fold(glass.nunique(), 0)[1]), few.columns[-5:]] *= 100
    for rows in (few, altered):
        study.study_five_elements(rows, 0, most_steps=2)
    (_, before), (truth, after) = seen
    assert np.mean(truth[truth != MISSING] == 2) > 0.99
    np.testing.assert_equal(before, after)


def test_a_small_study_from_its_repeats_to_its_tables(few):
    five = study.study_five_elements(few, 0, most_steps=2)
    everything = study.study_all_elements(few, 0, steps=100)
    assert {each["percent"] for each in five} == {10, 20, 50, 100}
    ours = [each["accuracy"] for each in everything if each["model"] == "shipped model"]
    assert min(ours) > 0.5
    jobs = [{"elements": "five", "scores": five}, {"elements": "all", "scores": everything}]
    cells = " | ".join(f"{each:.3f}" for each in (*ours, np.mean(ours)))
    assert f"| shipped model | {cells} ±" in class_tables(jobs)["class-all"]
