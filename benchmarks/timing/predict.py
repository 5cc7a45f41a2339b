"""Times ``mdgen predict`` and ``mdgen screen`` as whole commands, and rewrites their tables.

Run with ``python benchmarks/timing/predict.py``, in about three minutes. Times are user + system
CPU time on one thread, with start-up and every file that the command writes.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from mdgen.report.markdown import markdown_table, rewrite_blocks
from mdgen.spreadsheets.write_table import write_table

PAGE = Path(__file__).parents[2] / "docs/methods/performance.md"
OXIDES = ["SiO2", "Na2O", "CaO", "Al2O3", "MgO", "K2O"]
PAPER = "screen Na2O CaO Al2O3 Y2O3"
COMMANDS = {
    "predict": {
        "predict 70SiO2-20Na2O-10CaO": 1,
        "predict 70SiO2-20Na2O-10CaO --structure": 1,
        "predict Ge30As13Se57": 1,
        "predict 10000.csv --mol -o a.csv": 10_000,
        "predict 100000.csv --mol -o b.csv": 100_000,
        "predict 10000.xlsx --mol -o c.xlsx": 10_000,
    },
    "screen": {
        f"{PAPER} --model gbm-lasso": 82_251,
        f"{PAPER} --model md": 82_251,
        PAPER: 82_251,
        f"{PAPER} --step 0.285 --model gbm-lasso": 10_009_125,
        f"{PAPER} --step 0.285": 10_009_125,
    },
}


def write_recipes(path):
    rows = int(path.stem)
    percent = 100 * np.random.default_rng(0).dirichlet([70, 10, 8, 4, 4, 4], rows)
    names = [f"melt {row}" for row in range(rows)]
    write_table(path, {"Sample": names, **dict(zip(OXIDES, percent.round(2).T, strict=True))})


def measured(command, folder):
    """CPU seconds and peak megabytes."""
    arguments = [Path(sys.executable).with_name("mdgen"), *shlex.split(command)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(arguments, cwd=folder, env=one_thread, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"mdgen {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so another process writes the tables.
        with ProcessPoolExecutor(1) as pool:
            names = ("10000.csv", "100000.csv", "10000.xlsx")
            list(pool.map(write_recipes, [Path(folder, name) for name in names]))
        for part in sys.argv[1:] or COMMANDS:
            rows = []
            for command, glasses in COMMANDS[part].items():
                seconds, megabytes = measured(command, folder)
                rows.append(
                    [f"`mdgen {command}`", f"{glasses:,}", f"{seconds:.2f}", f"{megabytes:.0f}"]
                )
            table = markdown_table(["Command", "Glasses", "CPU s", "Peak MB"], rows)
            print(table, flush=True)
            rewrite_blocks(PAGE, {part: table})


if __name__ == "__main__":
    main()
