"""Runs a segment on several MPI ranks of one machine. Each rank executes this module."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mdgen.errors import InputError, SimulationError
from mdgen.files import check_writable
from mdgen.simulate.dynamics import Outcome, Task, run_segment
from mdgen.simulate.engine import Engine
from mdgen.simulate.lammps_session import RANK_VARIABLES, Session


def launch_command(engine: Engine) -> list[str]:
    """The launcher with its arguments. One beside this Python comes first, as it fits its MPI."""
    name, *arguments = engine.launcher
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    program = shutil.which(name, path=search)
    if program is None:
        raise InputError(f"launcher: '{name}' was not found, and {engine.ranks} ranks need it")
    return [program, *arguments, str(engine.ranks)]


def run_segment_on_ranks(task: Task) -> Outcome:
    """Like `run_segment`, in processes of their own."""
    # The ranks answer to this launcher, and not to one such as srun that started mdgen itself.
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(RANK_VARIABLES)
    }
    with TemporaryDirectory() as folder:
        Path(folder, "task").write_bytes(pickle.dumps(task))
        ranks = subprocess.run(
            [*launch_command(task.engine), sys.executable, "-m", __name__, folder],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if not Path(folder, "outcome").exists():
            check_writable(Path(folder))
            raise RuntimeError(f"the MPI ranks failed:\n{ranks.stdout}{ranks.stderr}")
        outcome = pickle.loads(Path(folder, "outcome").read_bytes())
    if isinstance(outcome, SimulationError):
        raise outcome
    return outcome


def _serve(folder: Path) -> None:
    """Be one rank: run the task in `folder`, and leave the outcome there."""
    task: Task = pickle.loads((folder / "task").read_bytes())
    session = Session(task.engine.lammps_args, among_ranks=True)
    if session.ranks != task.engine.ranks:
        sys.exit("the launcher does not belong to the MPI library that LAMMPS was built with")
    try:
        outcome = run_segment(session, task)
    except SimulationError as error:
        # One rank alone may have seen it, so that rank reports it and brings the others down.
        _report(folder, session.rank, error)
        os._exit(1)
    if session.rank == 0:
        _report(folder, 0, outcome)
    session.wait_for_all_ranks()
    os._exit(0)  # MPI_Finalize crashes on some builds


def _report(folder: Path, rank: int, outcome: Outcome | SimulationError) -> None:
    """Write the outcome under a name of this rank's own first, since several may report at once."""
    draft = folder / f"rank-{rank}"
    draft.write_bytes(pickle.dumps(outcome))
    draft.replace(folder / "outcome")


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
