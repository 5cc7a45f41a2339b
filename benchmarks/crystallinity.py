"""The margin of the check for crystals: every shipped glass, and then melts that crystallise.

Run ``python benchmarks/crystallinity.py`` in a clone. It takes about four minutes of one core.
"""

import time

import numpy as np

from mdgen import formula_units, load_potential, load_protocol
from mdgen.chemistry.composition import parse_composition
from mdgen.dataset.read import DatasetFile
from mdgen.files import BUNDLED
from mdgen.measure.crystallinity import HIGHEST_PEAK_OF_A_GLASS, bragg_peak
from mdgen.runs.execute import execute
from mdgen.runs.recipe import Recipe


def shipped_glasses() -> None:
    peaks, atoms, start = {}, 0, time.process_time()
    for path in sorted((BUNDLED / "datasets").glob("**/*.h5")):
        with DatasetFile(path) as file:
            for index, run_id in enumerate(file["runs/run_id"].tolist()):
                box = file.box(index)
                peaks[run_id] = bragg_peak(box)
                atoms += len(box)
    seconds = time.process_time() - start
    low, median, high = np.quantile(list(peaks.values()), [0, 0.5, 1])
    print(f"{len(peaks)} shipped glasses: {low:.1f} to {high:.1f}, median {median:.1f}")
    print(f"highest: {max(peaks, key=peaks.__getitem__)}; limit: {HIGHEST_PEAK_OF_A_GLASS:g}")
    print(f"{1000 * seconds / atoms:.3f} CPU seconds per 1,000 atoms", flush=True)


def crystallising_melts() -> None:
    potential, protocol = load_potential("teter"), load_protocol("standard")
    for oxide, atoms in (("MgO", 216), ("CaO", 216), ("MgO", 512)):
        units = formula_units(parse_composition(oxide), atoms)
        record = execute(Recipe(units, potential, protocol), None)
        for attempt in record.attempts:
            outcome = attempt.detail or f"a glass, at {record.glass.checks['bragg_peak']:.0f}"
            print(f"{oxide}, {atoms} atoms: {outcome}", flush=True)


if __name__ == "__main__":
    shipped_glasses()
    crystallising_melts()
