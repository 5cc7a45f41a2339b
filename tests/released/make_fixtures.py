"""Stores what a user of one release would have on disk, with the values that it gave.

Run it with that release installed: ``python make_fixtures.py data/0344ad7``. What it writes is
never edited or remade, because every later release must open those very files.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import mdgen

#: It names no potential and no protocol, so it relies on the defaults of its release.
CONFIG = """\
seed: 5
atoms: 120
train:
  compositions: [SiO2, 80SiO2-20Na2O, 80SiO2-20CaO, 70SiO2-20Na2O-10B2O3]
validation:
  compositions: [80SiO2-10Na2O-10CaO]
models: {folds: 2, max_iterations: 20}
"""
MEASUREMENTS = """\
SiO2 (mol%),Na2O (mol%),CaO (mol%),density (g/cm3),E (GPa)
75,15,10,2.49,72
70,20,10,2.54,70
70,10,20,2.60,80
80,20,0,2.40,62
65,15,20,2.64,79
"""
GLASS = "74SiO2-16Na2O-10CaO"


def run(folder, *arguments):
    command = [Path(sys.executable).with_name("mdgen"), *arguments, "--json"]
    done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def main(folder):
    campaign = folder / "campaign"
    campaign.mkdir(parents=True)
    (campaign / "config.yaml").write_text(CONFIG)
    run(campaign, "run")
    shutil.rmtree(campaign / ".snakemake")

    quench = ["quench", "75SiO2-25Na2O", "--atoms", "120", "--out", "quench"]
    (folder / "lab.csv").write_text(MEASUREMENTS)
    run(folder, "calibrate", "lab.csv", "-o", "lab.npz")
    models = [folder / "lab.npz", *sorted(campaign.glob("results/models/*.npz"))]
    names = [str(model.relative_to(folder)) for model in models]
    table = mdgen.load_dataset(campaign / "results/dataset.h5")
    values = {
        "quench_command": quench,
        "quench": run(folder, *quench),
        "glass": GLASS,
        "predictions": {name: run(folder, "predict", GLASS, "--model", name) for name in names},
        "dataset": json.loads(table.to_json(orient="records", double_precision=15)),
    }
    (folder / "values.json").write_text(json.dumps(values, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
