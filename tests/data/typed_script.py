"""A user's script, for mypy to check against the wheel. It is never run."""

from pathlib import Path
from typing import assert_type

import pandas as pd
from ase import Atoms

import mdgen

glass = "70SiO2-20Na2O-10CaO"
assert_type(mdgen.parse_composition(glass)["SiO2"], float)
assert_type(mdgen.predict(glass)["young_GPa"], float)
assert_type(mdgen.predict({"SiO2": 75, "Na2O": 25}, wt=True)["young_GPa_std"], float | None)
assert_type(mdgen.predict(Path("recipes.csv"), ignore_below=0.5), pd.DataFrame)
assert_type(mdgen.predict([glass, "SiO2"]), pd.DataFrame)
assert_type(mdgen.load_model("md").predict(glass)["in_training_range"], bool)
assert_type(mdgen.screen(["MgO", "CaO"], maximum={"density": 2.6}).best, pd.DataFrame)
assert_type(mdgen.suggest(5)[0]["composition"], str)
assert_type(mdgen.calibrate("lab.csv").report["scores"]["young_GPa"]["after"]["rmse"], float)

quenched = mdgen.quench(glass, replicas=2)
assert_type(quenched["density_g_cm3"], float)
assert_type(quenched["runs"][0]["run_id"], str)
assert_type(quenched.structures[0], Atoms)
assert_type(mdgen.elastic(quenched.structures[0])["stiffness_GPa"], list[list[float]])
assert_type(mdgen.structure("glass.extxyz")["qn"]["Si"][3], float)

assert_type(mdgen.plan_campaign("study")["core_hours_left"], float)
assert_type(mdgen.campaign_status("study")["missing"][0]["cause"], str | None)
assert_type(mdgen.replica_means(mdgen.load_dataset("dataset.h5")), pd.DataFrame)
assert_type(mdgen.dataset_info("dataset.h5")["oxides"], list[str])

# Mistakes are caught. An ignore that was not needed would fail the check.
mdgen.predict(glass)["yuong_GPa"]  # type: ignore[typeddict-item]
mdgen.quench(glass, atom=600)  # type: ignore[call-arg]
mdgen.perdict(glass)  # type: ignore[attr-defined]
