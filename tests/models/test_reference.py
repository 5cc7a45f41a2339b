"""The shipped models, and the script that trains them again."""

import numpy as np
import pytest

import mdgen
from mdgen.models.reference import load_reference
from scripts import retrain


def test_without_batches_nothing_is_written(tmp_path):
    with pytest.raises(mdgen.InputError, match="has no batch"):
        retrain.md(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["md", "gbm-lasso"])
def test_the_shipped_models_learned_from_the_shipped_training_runs(name):
    trained = load_reference().query("split == 'train'")
    values = mdgen.load_model(name).training_values
    assert np.sort(values[:, 1]) == pytest.approx(np.sort(trained["bulk_GPa"]), rel=1e-5)
