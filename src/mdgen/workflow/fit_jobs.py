"""The jobs of ``workflow/fit.smk``. Each runs in the fit's folder."""

import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from mdgen.errors import InputError, SimulationError
from mdgen.fitting.folder import FitFolder


def main(job: str, task: str, number: str, batch: str = "0", batches: str = "1") -> None:
    """`job` is ``simulate`` or ``finish``."""
    folder = FitFolder(Path())
    try:
        with threadpool_limits(1):  # a job has one core, and BLAS sums in another order on more
            if job == "simulate":
                folder.simulate(task, int(number), int(batch), int(batches))
            else:
                folder.finish(task, int(number))
    except (InputError, SimulationError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
