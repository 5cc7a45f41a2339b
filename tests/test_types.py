"""What a user's editor or type checker sees of mdgen."""

import ast
from pathlib import Path

import pytest

import mdgen


def test_the_stub_has_every_public_name_from_its_true_module():
    stub = ast.parse(Path(mdgen.__file__).with_suffix(".pyi").read_bytes())
    typed = {name.asname: line.module for line in stub.body for name in line.names}
    assert typed == {name: f"mdgen.{module}" for name, module in mdgen._HOMES.items()}


@pytest.mark.parametrize(
    "name", ["GBMLassoRegressor", "GaussianProcessRegressor", "TreeStackRegressor"]
)
def test_annotations_do_not_hide_groups_from_scikit_learn(name):
    # It reads fit's signature while the class is being made, when the class has no name yet.
    assert hasattr(getattr(mdgen, name), "set_fit_request")
