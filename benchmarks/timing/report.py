"""Times the report of campaigns of several sizes, each in a new process, and weighs the page.

Run with ``python benchmarks/timing/report.py [FOLDER]``; FOLDER keeps the datasets and the pages.
The compositions are the campaigns' own, but every run borrows the results of a pilot glass, and no
model is scored. So this measures speed and size, and the pages say nothing about glasses.
"""

import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import mdgen
from mdgen.chemistry.composition import formula_units
from mdgen.chemistry.grids import random_glasses
from mdgen.dataset.read import read_rows
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import batches
from mdgen.runs.analysis import analyse

PILOT = batches(BUNDLED)[0]


def planned(config):
    runs = mdgen.load_campaign(BUNDLED / config).glasses
    return [(run.nominal, run.units, run.split, run.replica) for run in runs]


def campaigns():
    yield "One glass", planned("config.yaml")[:1]
    yield "Default", planned("config.yaml")
    yield "Reference", planned("workflow/campaigns/reference.yaml")
    oxides = ["Li2O", "Na2O", "K2O", "MgO", "CaO", "Al2O3", "B2O3", "ZrO2"]
    drawn = [
        glass
        for size, count in ((2, 300), (3, 2700), (5, 2000))
        for glass in random_glasses(oxides, oxides=size, count=count, seed=0, atoms=2100)
    ]
    yield "Random", [(x.label, formula_units(x, 2100), "train", 0) for x in drawn]


def rows(runs, lenders):
    for (glass, units, split, replica), (record, analysis) in zip(runs, cycle(lenders)):
        recipe = replace(record.recipe, units=units, replica=replica)
        record = replace(record, recipe=recipe, run_id=recipe.name)
        yield Row(record, glass, split, analysis=analysis)


def main(folder):
    lenders = [(row.record, analyse(row.record)) for row in read_rows(PILOT)]
    print(f"{'':<12}{'Runs':>6}{'CPU s':>8}{'MB':>7}")
    for name, runs in campaigns():
        dataset, page = folder / f"{name}.h5", folder / f"{name}.html"
        if not dataset.exists():
            write_dataset(dataset, rows(runs, lenders))
        call = "import sys, mdgen; mdgen.write_report(*sys.argv[1:], force=True)"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, "-c", call, dataset, page], check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{name:<12}{len(runs):6,}{seconds:8.1f}{page.stat().st_size / 1e6:7.2f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
