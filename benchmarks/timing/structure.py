"""Times ``mdgen structure`` on a glass of 2,100 atoms and on ten copies of it.

Run with ``python benchmarks/timing/structure.py``. Each time is the least CPU time of three.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

import mdgen
from mdgen.files import BUNDLED
from mdgen.measure.structure.analysis import structure_scalars
from mdgen.models.reference_dataset import batches
from mdgen.structure_files.boxes import periodic_box

PILOT = batches(BUNDLED)[0]


def cpu_seconds(call):
    def spent():
        users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(sum(resource.getrusage(who)[:2]) for who in users)

    times = []
    for _ in range(3):
        start = spent()
        call()
        times.append(spent() - start)
    return min(times)


def timings(atoms, path):
    atoms.write(path)
    command = [Path(sys.executable).with_name("mdgen"), "structure", path, "--json"]
    return (
        cpu_seconds(lambda: subprocess.run(command, check=True, capture_output=True)),
        cpu_seconds(lambda: mdgen.structure(atoms)),
        cpu_seconds(lambda: structure_scalars(periodic_box(atoms))),
    )


def main():
    runs = mdgen.load_dataset(PILOT).set_index("composition")
    glass = mdgen.load_structure(PILOT, runs.loc["SiO2", "run_id"])  # the most rings per atom
    print(f"{'Atoms':>8}{'Command':>10}{'Python call':>14}{'In a campaign':>16}")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for atoms in (glass, glass.repeat((5, 2, 1))):
            seconds = timings(atoms, Path(folder) / "glass.extxyz")
            print("{:8,}{:10.2f}{:14.2f}{:16.2f}".format(len(atoms), *seconds))


if __name__ == "__main__":
    main()
