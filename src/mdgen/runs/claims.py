"""Keeps two machines out of one folder, on file systems whose locks hold only within a machine.

A machine claims a folder by making an empty file there that bears its name, and it touches that
file for as long as it works. A claim that has not been touched for `LAPSE_SECONDS` is from a
process that died, and may be removed.
"""

import os
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mdgen.files import guarding_writes

LAPSE_SECONDS = 120
_RENEWAL_SECONDS = 10
_PREFIX = ".claim-"


@contextmanager
def claimed(folder: Path, claimant: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold `folder` under the name `claimant`, which no other living process may use for it."""
    claim = folder / f"{_PREFIX}{claimant}"

    def check_still_ours() -> None:
        """A process that was suspended for long may have lost its claim, and must not write."""
        try:
            os.utime(claim)
        except FileNotFoundError:
            raise OSError(
                f"another machine took over {folder} while this process was paused"
            ) from None

    released = threading.Event()
    try:
        while not _try_to_claim(claim):
            on_wait()
            time.sleep(random.uniform(0.5, 1.5))  # at random, or two rivals would collide again
        threading.Thread(target=_keep_renewing, args=(claim, released), daemon=True).start()
        with guarding_writes(folder, check_still_ours):
            yield
    finally:
        released.set()
        with suppress(OSError):  # a claim that cannot be removed lapses by itself
            claim.unlink()


def is_claimed_by_another(folder: Path, claimant: str) -> bool:
    """Whether someone other than `claimant` has a claim on `folder` that has not lapsed."""
    ages = _ages_of_other_claims(folder / f"{_PREFIX}{claimant}", now=time.time())
    return any(age < LAPSE_SECONDS for age in ages.values())


def _try_to_claim(claim: Path) -> bool:
    """Make the claim, and withdraw it if there is another.

    Each rival makes its file before it looks for others, so they cannot both overlook each other.
    """
    claim.touch()
    now = claim.stat().st_mtime  # by the file system's clock, which also dated the other claims
    for other, age in _ages_of_other_claims(claim, now).items():
        if age < LAPSE_SECONDS:
            claim.unlink(missing_ok=True)
            return False
        other.unlink(missing_ok=True)
    return True


def _ages_of_other_claims(own: Path, now: float) -> dict[Path, float]:
    """The seconds since each other claim was renewed. A date in the future counts as an age too."""
    ages = {}
    for claim in own.parent.glob(f"{_PREFIX}*"):
        if claim != own:
            # NFS gives a file's present date only when the file is opened.
            with suppress(FileNotFoundError), claim.open("rb") as opened:
                ages[claim] = abs(now - os.fstat(opened.fileno()).st_mtime)
    return ages


def _keep_renewing(claim: Path, released: threading.Event) -> None:
    while not released.wait(_RENEWAL_SECONDS):
        with suppress(OSError):  # if the claim is lost, the next write finds that out
            os.utime(claim)
