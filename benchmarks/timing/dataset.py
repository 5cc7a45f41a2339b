"""Time, memory and disk of naming, surveying, collecting and reading a large campaign.

    python benchmarks/timing/dataset.py [--glasses 5000] [--atoms 2100] [--out DIR]

One real glass is quenched under `standard` (in DIR, if given, so that it is quenched once), and
its record and analysis are copied into as many run folders as there are glasses. Each copy has its
atoms moved by a random shift and its cooling curve rescaled, so that no two copies compress as one.
"""

import argparse
import multiprocessing
import resource
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from mdgen.chemistry.composition import formula_units, parse_composition
from mdgen.forcefield.potential import load_potential
from mdgen.runs.analysis import analysis_name, stored_analysis
from mdgen.runs.folder import analysis_file
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import read_record, write_record
from mdgen.runs.status import run_status
from mdgen.simulate.protocol import load_protocol

GLASS = "70SiO2-15Na2O-10CaO-5Al2O3"
SHIPPED_GLASSES = 750


def recipes(options, count=None):
    units = formula_units(parse_composition(GLASS), options.atoms)
    potential, protocol = load_potential("teter"), load_protocol("standard")
    return [Recipe(units, potential, protocol, replica=i) for i in range(count or options.glasses)]


def prepare(options, work):
    from mdgen.api.quench import quench

    out = options.out or work / "real"
    (real,) = quench(GLASS, atoms=options.atoms, out=out).records
    stored_analysis(real, out / "runs" / real.run_id)
    analysis = analysis_file(out / "runs" / real.run_id, real.measurement, analysis_name())
    random = np.random.default_rng(0)
    for recipe in recipes(options):
        box = replace(real.glass.box, positions_A=real.glass.box.positions_A + random.random(3) * 9)
        thermo = {
            name: values * (1 if name in ("time_ps", "stage", "target_K") else random.uniform(1, 2))
            for name, values in real.glass.thermo.items()
        }
        glass = replace(real.glass, box=box, thermo=thermo)
        copy = replace(real, recipe=recipe, run_id=recipe.name, glass=glass)
        write_record(copy, work / "runs" / recipe.name)
        shutil.copy(analysis, work / "runs" / recipe.name)
    kept = sum(path.stat().st_size for path in (out / "runs" / real.run_id).iterdir())
    return f"a finished run's folder takes {kept / 1e3:.0f} kB"


def name(options, work):
    return f"{len({recipe.name for recipe in recipes(options)})} names"


def name_and_status(options, work):
    states = [run_status(each, work / "runs" / each.name).state for each in recipes(options)]
    return f"{states.count('done')} done"


def collect(options, work, count=None, file="dataset.h5", compact=False):
    from mdgen.dataset.rows import Row
    from mdgen.dataset.write import write_dataset

    def row(recipe):
        record = read_record(recipe, folder := work / "runs" / recipe.name)
        return Row(record, GLASS, analysis=stored_analysis(record, folder))

    written = write_dataset(work / file, map(row, recipes(options, count)), compact=compact)
    return f"{written.runs} runs in {(work / file).stat().st_size / 1e6:.1f} MB"


def collect_compact(options, work):
    return collect(options, work, min(SHIPPED_GLASSES, options.glasses), "compact.h5", True)


def load(options, work):
    from mdgen.dataset.dataframes import load_dataset

    return f"{len(load_dataset(work / 'dataset.h5'))} rows"


def verify(options, work):
    from mdgen.dataset.verify import verify_dataset

    return f"{verify_dataset(work / 'dataset.h5')['arrays_intact']} arrays"


def merge(options, work):
    from mdgen.dataset.merge import merge_datasets

    merged = merge_datasets([work / "dataset.h5", work / "compact.h5"], work / "merged.h5")
    return f"{merged['runs']} runs"


def export_extxyz(options, work):
    from mdgen.dataset.export import export_dataset

    return f"{export_dataset(work / 'compact.h5', work / 'all.extxyz')['rows']} structures"


def measured(step, options, work):
    start, cpu_start = time.perf_counter(), time.process_time()
    note = step(options, work)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak_MB = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{step.__name__:<16}{seconds:8.1f}{cpu_seconds:8.1f}{peak_MB:9.0f}  {note}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--glasses", type=int, default=5000)
    parser.add_argument("--atoms", type=int, default=2100)
    parser.add_argument("--out", type=Path, help="keeps the one real quench between calls")
    options = parser.parse_args()
    steps = prepare, name, name_and_status, collect, collect_compact, load, verify, merge
    print(f"{'step':<16}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}", flush=True)
    with tempfile.TemporaryDirectory() as work:
        for step in (*steps, export_extxyz):  # a process each, so that each peak is the step's own
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(measured, (step, options, Path(work)))


if __name__ == "__main__":
    main()
