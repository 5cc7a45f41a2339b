"""The shipped models, and the script that trains them again."""

import re

import numpy as np
import pandas as pd
import pytest

import mdgen
from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import load_reference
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


def test_replica_means_takes_the_shipped_table():
    runs = load_reference()
    twice = pd.concat([runs, runs.assign(young_GPa=runs["young_GPa"] + 2, replica=1)])
    once, means = mdgen.replica_means(runs), mdgen.replica_means(twice)
    assert once["replicas"].sum() == len(runs)
    assert means["young_GPa"].to_numpy() == pytest.approx(once["young_GPa"] + 1)
    assert means.set_index("composition").loc["65SiO2-20Al2O3-15CaO", "system"] == "Al2O3-CaO-SiO2"
    with pytest.raises(mdgen.InputError, match="column 'composition'"):
        mdgen.replica_means(runs.drop(columns="composition"))


@pytest.mark.slow
def test_the_docs_recipe_for_scikit_learn_holds_out_whole_systems(monkeypatch):
    pages = (page.read_text(encoding="utf-8") for page in (BUNDLED / "docs").rglob("*.md"))
    blocks = re.findall(r"```python\n(.*?)```", "".join(pages), flags=re.DOTALL)
    (recipe,) = [block for block in blocks if "cross_val_score" in block]
    seen, fit = [], mdgen.GBMLassoRegressor.fit

    def watched_fit(self, X, y, groups=None):
        seen.append(set(groups))
        return fit(self, X, y, groups)

    monkeypatch.setattr(mdgen.GBMLassoRegressor, "fit", watched_fit)
    exec(recipe, names := {})
    *folds, everything = seen
    assert sum(len(everything - trained) for trained in folds) == len(everything)
    assert names["r2"].min() > 0  # it beats the mean in every fold
