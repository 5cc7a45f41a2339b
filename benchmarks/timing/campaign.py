"""Times the commands of a campaign of 5,000 glasses: ``python benchmarks/timing/campaign.py``.

The commands are real. To have a finished campaign, one short run's record is stored under each
run's name, so this says nothing about the cost of MD. Times are CPU seconds of all processes.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from mdgen.campaign.definition import load_campaign
from mdgen.dataset.read import read_rows
from mdgen.runs.analysis import analysis_name, stored_analysis
from mdgen.runs.execute import execute
from mdgen.runs.folder import analysis_file
from mdgen.runs.record import write_record
from mdgen.simulate.protocol import Protocol

CONFIG = """\
atoms: 2100
protocol: quick
train_models: false
train:
  grids:
    - systems: [Na2O-CaO, Na2O-Al2O3, CaO-Al2O3, K2O-Al2O3, Li2O-Al2O3, SrO-Y2O3, K2O-La2O3]
      step_mol_percent: 1
validation:
  random:
    - {oxides: 4, count: 300}
    - {oxides: 6, count: 254}
"""
SHORT = {
    "timestep_fs": 2,
    "stages": [{"ensemble": "nvt", "temperature_K": 3000, "to_K": 300, "time_ps": 2}],
}


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(folder, *arguments, status=0):
    start = children_seconds()
    command = [Path(sys.executable).with_name("mdgen"), *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return children_seconds() - start


def show(label, seconds):
    print(f"{label:<52}{seconds:6.2f} s", flush=True)


def timed(label, folder, *arguments, status=0):
    show(label, seconds_of(folder, *arguments, status=status))


def overhead_seconds(scratch, replicas, minutes_per_job):
    """All that a small campaign of 2,100-atom boxes spends on anything but MD and measuring."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "short.yaml").write_text(json.dumps(SHORT))
    train = {"compositions": ["75SiO2-25Na2O"], "replicas": replicas}
    config = {"protocol": "short.yaml", "train_models": False, "train": train}
    (folder / "config.yaml").write_text(json.dumps(config))
    seconds = seconds_of(folder, "run", "-c1", "--resources", f"minutes_per_job={minutes_per_job}")
    start = time.process_time()
    for row in read_rows(folder / "results/dataset.h5"):
        execute(row.record.recipe, None)
    return seconds - (time.process_time() - start)


def main(folder):
    (folder / "config.yaml").write_text(CONFIG)
    (folder / "huge.yaml").write_text(CONFIG.replace("percent: 1", "percent: 0.001"))
    campaign = load_campaign(folder / "config.yaml")
    print(f"{len(campaign.glasses):,} glasses")
    timed("mdgen --help", folder, "--help")
    timed("refusing a grid past the limit", folder, "run", "--configfile", "huge.yaml", status=2)
    timed("status, nothing done", folder, "status")
    timed("dry run", folder, "run", "-n")
    timed("dry run, one job a glass", folder, "run", "-n", "--resources", "minutes_per_job=0")

    recipes = [campaign.recipe(glass) for glass in campaign.glasses]
    record = execute(replace(recipes[0], protocol=Protocol.model_validate(SHORT)), None)
    stored_analysis(record, folder / "real")
    analysis = analysis_file(folder / "real", record.measurement, analysis_name())
    timed("plan", folder, "plan")
    for recipe in recipes:
        copy = replace(record, recipe=recipe, run_id=recipe.name)
        write_record(copy, folder / "results/runs" / recipe.name)
        shutil.copy(analysis, folder / "results/runs" / recipe.name)
    timed("run, collecting alone", folder, "run", "results/dataset.h5")
    timed("run, with only the report left", folder, "run")
    timed("status, all done", folder, "status")
    timed("run, with nothing left", folder, "run")
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"the largest process so far took {peak_mb:.0f} MB")

    one = overhead_seconds(folder, 1, 0)
    show("overhead of a campaign of one glass", one)
    show("  of each further glass, in a job of its own", (overhead_seconds(folder, 3, 0) - one) / 2)
    show("  of each further glass, in the same job", (overhead_seconds(folder, 3, 30) - one) / 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
