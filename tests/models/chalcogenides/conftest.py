import pytest

from mdgen.experiments.chalcogenides import element_columns, load_chalcogenides


@pytest.fixture(scope="session")
def measured():
    return load_chalcogenides()


@pytest.fixture(scope="session")
def few(measured):
    """A third of the Ge-As-Se-Te-S measurements, on which everything trains in a moment."""
    others = sorted(set(element_columns(measured)) - {"Ge", "As", "Se", "Te", "S"})
    return measured[~measured[others].any(axis=1)].drop(columns=others).iloc[::3]
