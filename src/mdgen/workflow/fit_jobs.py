"""The jobs of ``workflow/fit.smk``. Each runs in the fit's folder."""

import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from mdgen.errors import InputError, SimulationError
from mdgen.fitting.folder import FitFolder


def main(job: str, *numbers: str) -> None:
    folder = FitFolder(Path())
    jobs = {"simulate": folder.simulate, "step": folder.finish_round}
    try:
        with threadpool_limits(1):  # a job has one core, and BLAS sums in another order on more
            jobs[job](*map(int, numbers))  # type: ignore[operator]
    except (InputError, SimulationError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
