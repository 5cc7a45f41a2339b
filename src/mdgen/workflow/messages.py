"""How Snakemake's process tells `run_snakemake` what happens, and learns that it is to stop.

The messages go through a socket, which still works when the disk is full. Nobody listens to a
Snakemake that was started by hand, and its messages are dropped.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from typing import NoReturn

#: Asks the driver to stop. SIGINT would not do: a script's background commands ignore it.
STOP_SIGNAL = signal.SIGUSR1
WAITING_TEXT = "Waiting for the campaign or fit that is running in this folder."

#: Set once the user or the cluster has stopped the workflow, so that no further work begins.
stopped = threading.Event()
#: Set while jobs on a cluster are being cancelled, which no signal may cut short.
cancelling = threading.Event()

_connection: Connection | None = None
_sending = threading.Lock()


class Message(Enum):
    """What has happened. The comments say what is sent along with it."""

    WILL_RUN_JOBS = auto()
    WAITING = auto()
    STARTED_JOBS = auto()
    JOB_FAILED = auto()  # the reason
    REFUSED = auto()  # what is wrong with the input
    DISK_FAILED = auto()  # the OSError
    ENDED = auto()  # the exit status


def connect(descriptor: int) -> None:
    """Send all later messages to the socket that has this file descriptor."""
    global _connection
    os.set_inheritable(descriptor, False)
    _connection = Connection(descriptor)


def is_connected() -> bool:
    """Whether `run_snakemake` started this Snakemake."""
    return _connection is not None


def tell(message: Message, content: object = None) -> None:
    """Send a message. If the listener has been killed, Snakemake carries on without it."""
    if _connection is not None:
        with _sending, suppress(ConnectionError):
            _connection.send((message, content))


def tell_job_errors(log: str) -> None:
    """Send the reasons that a failed job gave in its log."""
    for line in log.splitlines():
        if line.startswith("error: "):
            tell(Message.JOB_FAILED, line.removeprefix("error: "))


def wait_until_dismissed() -> None:
    """Wait for the listener to close the socket, which it does once it has seen the results."""
    if _connection is not None:
        with suppress(EOFError, ConnectionError):
            _connection.recv()


def refuse(problem: object) -> NoReturn:
    """End Snakemake over bad input, with one message and exit status 2."""
    tell(Message.REFUSED, str(problem))
    print(f"error: {problem}", file=sys.stderr)
    sys.exit(2)
