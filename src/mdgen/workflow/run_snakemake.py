"""Starts Snakemake on any Snakefile of mdgen's, follows it, and stops it when asked to.

Snakemake runs in a process of its own, `mdgen.workflow.driver`, because it changes the working
folder and the signal handlers. That process reports what happens through `messages`.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from mdgen.errors import InputError
from mdgen.files import BUNDLED, check_writable
from mdgen.workflow.messages import STOP_SIGNAL, Message


@dataclass
class SnakemakeRun:
    """What one start of Snakemake did.

    Attributes
    ----------
    exit_status
        0 if all went well.
    only_asked
        Whether the arguments asked for something other than running jobs, as ``--dry-run`` does.
        The answer is then in `stdout`.
    started_jobs
        Whether any job was started.
    errors
        Why jobs failed, each reason once. A job gives a reason by writing a line that starts
        with ``error:`` to its log.
    stdout, stderr
        What Snakemake printed.
    """

    exit_status: int = 0
    only_asked: bool = True
    started_jobs: bool = False
    errors: list[str] = field(default_factory=list)
    stdout: str = ""
    stderr: str = ""


def _do_nothing(*_: object) -> None:
    pass


def run_snakemake(
    snakefile: Path,
    folder: Path,
    *,
    profile: str | Path | None = None,
    snakemake_args: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
    lock_folder: bool = False,
    on_wait: Callable[[], None] = _do_nothing,
    on_tick: Callable[[], None] = _do_nothing,
    on_end: Callable[[SnakemakeRun], None] = _do_nothing,
) -> SnakemakeRun:
    """Run `snakefile` in `folder`, on all cores unless the profile or the arguments say otherwise.

    Parameters
    ----------
    profile
        ``slurm``, ``generic``, or any Snakemake profile. A copy in `folder` comes first.
    snakemake_args
        Passed on, such as ``["--cores", "4"]``.
    environment
        Variables to add to the environment of Snakemake and its jobs.
    lock_folder
        Whether to wait for any other Snakemake in `folder` before the Snakefile is read.
    on_wait
        Called once if this Snakemake has to wait for another.
    on_tick
        Called about once a second while jobs run, and less often if the call itself is slow.
    on_end
        Called when the jobs have ended, before a Snakemake that waits can change the folder.

    Raises
    ------
    InputError
        If the arguments, the Snakefile's input or the first submission to a cluster is refused.
    OSError
        If the disk is full or read-only.
    KeyboardInterrupt
        After Ctrl-C or SIGTERM, once the jobs have been stopped.
    """
    arguments = [*workflow_options(snakefile, folder, profile), *snakemake_args]
    our_end, its_end = Pipe()
    command = [sys.executable, "-P", "-m", "mdgen.workflow.driver"]
    command += [str(its_end.fileno()), "lock" if lock_folder else "no-lock", *arguments]

    # Files, since a pipe would break, and so stop Snakemake, if this process were killed.
    with TemporaryFile() as stdout, TemporaryFile() as stderr, _sigterm_as_interrupt():
        with its_end:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **(environment or {})},
                stdout=stdout,
                stderr=stderr,
                pass_fds=[its_end.fileno()],
            )
        follower = _Follower(our_end, on_wait, on_tick, on_end)
        try:
            follower.follow()
        except BaseException:
            our_end.close()
            _stop(process)
            raise
        our_end.close()
        run = follower.run
        run.exit_status = process.wait()
        run.stdout = _text_of(stdout)
        run.stderr = _text_of(stderr)

    if follower.problem:
        raise follower.problem
    if run.exit_status == 0:
        run.errors.clear()  # each job that failed has succeeded at a later attempt
    else:
        check_writable(folder)  # on a full disk, a job cannot even write why it failed
    return run


def workflow_options(snakefile: Path, folder: Path, profile: str | Path | None) -> list[str]:
    """The options that name the Snakefile and the profiles, for a Snakemake in `folder`."""
    default = Path("profiles/default")
    if not _holds_profile(folder / default):
        default = BUNDLED / default
    options = [f"--snakefile={snakefile}", f"--workflow-profile={default}"]
    if profile and str(profile) != "default":  # which always applies
        options.append(f"--profile={_find_profile(folder, profile)}")
    return options


def _find_profile(folder: Path, profile: str | Path) -> Path | str:
    """The profile's folder, or else its bare name, which Snakemake looks up in its own places."""
    # The first is a relative path, because Snakemake does not quote the path of a status script.
    places = [Path("profiles", profile), Path(profile).absolute(), BUNDLED / "profiles" / profile]
    for place in places:
        if _holds_profile(folder / place):
            return place
    return profile


def _holds_profile(folder: Path) -> bool:
    return any(folder.glob("*.yaml"))


@dataclass
class _Follower:
    """Reads the driver's messages into `run`, and calls the caller's functions."""

    connection: Connection
    on_wait: Callable[[], None]
    on_tick: Callable[[], None]
    on_end: Callable[[SnakemakeRun], None]
    run: SnakemakeRun = field(default_factory=SnakemakeRun)
    problem: Exception | None = None

    def follow(self) -> None:
        """Return when Snakemake has ended or has been killed."""
        next_tick = 0.0
        while True:
            if self.run.started_jobs and time.monotonic() >= next_tick:
                start = time.monotonic()
                self.on_tick()
                end = time.monotonic()
                # A slow look is repeated less often, to spare a shared file system.
                next_tick = end + max(1, 100 * (end - start))
            if not self.connection.poll(1):
                continue
            try:
                message, content = self.connection.recv()
            except EOFError, ConnectionError:  # it was killed
                message, content = Message.ENDED, 1
            self._take(message, content)
            if message is Message.ENDED:
                return

    def _take(self, message: Message, content: object) -> None:
        match message, content:
            case Message.WILL_RUN_JOBS, _:
                self.run.only_asked = False
            case Message.WAITING, _:
                self.on_wait()
            case Message.STARTED_JOBS, _:
                self.run.started_jobs = True
            case Message.JOB_FAILED, str(reason) if reason not in self.run.errors:
                self.run.errors.append(reason)
            case Message.REFUSED, str(reason):
                self.problem = self.problem or InputError(reason)
            case Message.DISK_FAILED, OSError() as error:
                self.problem = self.problem or error
            case Message.ENDED, int(exit_status) if not self.problem:
                self.run.exit_status = exit_status
                self.on_end(self.run)


def _stop(process: subprocess.Popen) -> None:
    """Have the driver stop its jobs, and wait for it. Snakemake can miss a single request."""
    while process.poll() is None:
        process.send_signal(STOP_SIGNAL)
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=2)


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, unless the calling program has a use of its own for it."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _text_of(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read().decode(errors="replace")
