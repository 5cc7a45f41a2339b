"""Times predictions for chalcogenides. Run with ``python benchmarks/timing/chalcogenides.py``."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mdgen.models.chalcogenides.load_and_train import load_chalcogenide_model

ELEMENTS = ["Ge", "As", "Se", "Te"]


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(what, call):
    start = cpu_seconds()
    call()
    print(f"{what:<52}{cpu_seconds() - start:8.3f} CPU s", flush=True)


def command(*arguments):
    program = Path(sys.executable).with_name("mdgen")
    subprocess.run([program, "predict", *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    amounts = 100 * np.random.default_rng(0).dirichlet([2, 2, 5, 1], 10_000)
    model = load_chalcogenide_model()
    timed("The first model.predict", lambda: model.predict("Ge30As13Se57"))
    timed("Each later one", lambda: model.predict("As2Se3"))
    timed("model.predict_many, 10,000 glasses", lambda: model.predict_many(ELEMENTS, amounts))
    timed("mdgen predict Ge30As13Se57", lambda: command("Ge30As13Se57"))
    with TemporaryDirectory() as folder:
        table = Path(folder, "glasses.csv")
        np.savetxt(table, amounts, "%.3f", ",", header=",".join(ELEMENTS), comments="")
        timed("mdgen predict, a table of 10,000", lambda: command(table, "--json"))


if __name__ == "__main__":
    main()
