"""Trains the shipped model of chalcogenide glasses."""

from importlib.metadata import version

import numpy as np
import pandas as pd

from mdgen.constants import Floats
from mdgen.experiments.chalcogenides import element_columns
from mdgen.models.chalcogenides.element_properties import element_table
from mdgen.models.chalcogenides.features import ElementTable
from mdgen.models.chalcogenides.gaussian_process_fit import DESCRIPTORS, fit_process
from mdgen.models.chalcogenides.glasses import class_glasses, index_points, numbered
from mdgen.models.chalcogenides.graphs import amount_graphs
from mdgen.models.chalcogenides.model import ChalcogenideModel
from mdgen.models.chalcogenides.networks import NetworkDesign, train_network
from mdgen.models.chalcogenides.property_classes import PROPERTIES, terciles

#: Batches for a network that learns all elements.
STEPS = 10_000


def fit_model(measured: pd.DataFrame, steps: int = STEPS, seed: int = 0) -> ChalcogenideModel:
    """Train on measurements as `load_chalcogenides` gives them."""
    rows = numbered(measured)
    table = element_table(element_columns(rows))
    glasses, points = class_glasses(rows), index_points(rows)
    values = glasses[list(PROPERTIES)].to_numpy()
    # Rounded, so that the range that is printed is the range that is meant.
    limits = np.array([[float(f"{each:.3g}") for each in pair] for pair in terciles(values)])
    descriptors = _node_descriptors(table)
    fractions = glasses[list(table.elements)].to_numpy() / 100
    ceilings = np.min([fractions[~np.isnan(each)].max(axis=0) for each in values.T[:-1]], axis=0)
    graphs = amount_graphs(descriptors, fractions)
    bands = glasses["band"].to_numpy()
    network = train_network(NetworkDesign(), graphs, bands, values, limits, steps=steps, seed=seed)
    provenance = {
        "mdgen": version("mdgen"),
        "data": "SciGlass, © 2019 EPAM Systems, under the Open Database License",
        "glasses": glasses[list(PROPERTIES)].count().to_dict(),
        "steps": steps,
        "seed": seed,
    }
    process = fit_process(table, points)
    return ChalcogenideModel(
        table.elements, process, descriptors, network.as_arrays(), limits, ceilings, provenance
    )


def _node_descriptors(table: ElementTable) -> Floats:
    """Which element it is, and properties through which a rare one learns from its like."""
    properties = table.columns(*DESCRIPTORS)
    standardised = (properties - properties.mean(axis=0)) / properties.std(axis=0)
    return np.hstack([np.eye(len(properties)), standardised / 2])
