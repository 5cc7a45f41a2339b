"""Lets only one Snakemake at a time work in a folder."""

import atexit
from contextlib import ExitStack
from pathlib import Path

from snakemake.logging import logger

from mdgen.runs.folder import locked
from mdgen.workflow.messages import WAITING_TEXT, Message, tell


def hold_until_exit(folder: Path) -> bool:
    """Take `folder` for the rest of this process, and return whether another had it first.

    Snakemake's own lock is not used, because it outlives a killed process.
    """
    had_to_wait = False

    def announce_wait() -> None:
        nonlocal had_to_wait
        had_to_wait = True
        tell(Message.WAITING)
        logger.warning(WAITING_TEXT)

    held = ExitStack()
    held.enter_context(locked(folder.absolute(), announce_wait))
    atexit.register(held.close)
    return had_to_wait
