"""The files of a run's folder, and the lock that gives one process the right to write them."""

import fcntl
import socket
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mdgen.runs.claims import claimed, is_claimed_by_another

LOCK = ".lock"
PROGRESS = "progress.json"


def quench_file(folder: Path, attempt: int) -> Path:
    """Holds the end of one attempt's MD: the configurations to measure, or why it failed."""
    return folder / f"quench-{attempt}.npz"


def result_file(folder: Path, measurement: str) -> Path:
    """Holds the record of a good run."""
    return folder / f"result-{measurement}.npz"


def failure_file(folder: Path, measurement: str) -> Path:
    """Holds the record of a run that failed at every attempt."""
    return folder / f"failure-{measurement}.npz"


def analysis_file(folder: Path, measurement: str, analysis: str) -> Path:
    """Holds the structure results of the glass that `measurement` relaxed."""
    return folder / f"{analysis}-of-{measurement}.npz"


@contextmanager
def locked(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold `folder`, waiting for any process that has it, and sweep up half-written files.

    Two things hold it. ``flock`` keeps out the other processes of this machine, and the operating
    system frees it as soon as its holder dies. A claim keeps out other machines, which may not
    see the ``flock``. `on_wait` is called at most once.
    """
    folder.mkdir(parents=True, exist_ok=True)
    has_announced = False

    def announce_wait() -> None:
        nonlocal has_announced
        if not has_announced:
            has_announced = True
            on_wait()

    # The lock file is never removed, or two processes could lock different files of that name.
    with (folder / LOCK).open("a") as lock:
        # Under the flock, an earlier claim of this machine can only be that of a dead process.
        claimant = socket.gethostname()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            announce_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            # The file system has no flock, so the claim must keep out this machine's processes too.
            claimant += f"-{uuid.uuid4().hex[:8]}"
        with claimed(folder, claimant, announce_wait):
            remove_partial(folder)
            yield


def remove_partial(folder: Path, name: str | None = None) -> None:
    """Remove what killed writes of the file `name`, or of any file, have left in `folder`."""
    for scratch in folder.glob(".partial-????????-*"):
        _, _, target_name = scratch.name.split("-", 2)
        if name is None or name == target_name:
            scratch.unlink(missing_ok=True)


def is_locked(folder: Path) -> bool:
    """Whether a living process holds `folder`. This writes nothing."""
    try:
        with (folder / LOCK).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:
        pass  # the folder has never been locked, or the file system has no flock
    return is_claimed_by_another(folder, socket.gethostname())
