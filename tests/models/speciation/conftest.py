"""Made-up glasses. No measured one is in the project."""

import numpy as np
import pytest

from mdgen.models.speciation import training
from mdgen.models.speciation.glasses import GlassesWithUnits
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import OXIDES


@pytest.fixture(scope="session")
def constants():
    return np.tile([0, 11, 19, 26, -45, -22, 0, -6, 2, 7, 12, -24, 0.4], (6, 1)).astype(float)


@pytest.fixture(scope="session")
def amounts_of():
    def convert(*glasses):
        amounts = np.array([[glass.get(oxide, 0) for oxide in OXIDES] for glass in glasses], float)
        return amounts / amounts.sum(axis=1, keepdims=True)

    return convert


@pytest.fixture(scope="session")
def made_up(constants, amounts_of):
    """Sodium binaries and ternaries that follow `constants` exactly."""
    sodium = range(8, 66, 7)
    amounts = amounts_of(
        *({"Na2O": x, former: 100 - x} for former in ("SiO2", "P2O5", "B2O3") for x in sodium),
        *(
            {"Na2O": x, first: 0.75 * (100 - x), second: 0.25 * (100 - x)}
            for first, second in (("SiO2", "P2O5"), ("SiO2", "B2O3"), ("B2O3", "Al2O3"))
            for x in sodium
        ),
    )
    return GlassesWithUnits(amounts, statmech_fractions(amounts, constants))


@pytest.fixture
def short_search(monkeypatch):
    """The same search over fewer settings and folds."""
    smaller = {"HOPS": 1, "INNER_FOLDS": 2, "NETWORKS": 1, "PENALTIES": (1e-3,), "DEPTHS": [(6,)]}
    for name, value in smaller.items():
        monkeypatch.setattr(training, f"_{name}", value)
