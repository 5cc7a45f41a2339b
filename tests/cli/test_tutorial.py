import runpy
from pathlib import Path

import pandas as pd
import pytest

import mdgen

pytestmark = pytest.mark.slow

TUTORIAL = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "tutorial.py")


def test_the_tutorial_leads_from_its_table_to_a_simulated_shortlist(tmp_path):
    page = TUTORIAL["PAGE"].read_text(encoding="utf-8")
    printed = TUTORIAL["run_steps"](page.replace("atoms=600", "atoms=150 replicas=1"), tmp_path)
    assert len(printed) == page.count("```sh") + page.count("```python")

    recipes = mdgen.predict(tmp_path / "recipes.csv", ignore_below=0.5).set_index("Type")
    assert recipes["young_GPa"].idxmax() == "S fibre"
    best = pd.read_csv(tmp_path / "shortlist/best.csv")
    assert best["young_GPa"][0] > 0.95 * recipes["young_GPa"].max()
    assert (best["density_g_cm3"] <= 2.6).all()
    simulated = mdgen.load_dataset(tmp_path / "shortlist/results/dataset.h5")
    assert set(simulated["nominal_composition"]) == set(best["composition"])
    assert "MD, simulated" in printed["comparison"]
