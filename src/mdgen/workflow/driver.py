"""The process in which `run_snakemake` runs Snakemake.

Its arguments are the file descriptor for `messages`, then ``lock`` or ``no-lock``, and then
Snakemake's own. It learns what happens from the events in Snakemake's log records.
"""

import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from snakemake import cli
from snakemake.exceptions import MissingRuleException, print_exception
from snakemake.logging import logger
from snakemake.shell import shell
from snakemake_interface_common.exceptions import ApiError
from snakemake_interface_logger_plugins.common import LogEvent

from mdgen.errors import InputError
from mdgen.workflow import arguments, messages
from mdgen.workflow.folder_lock import hold_until_exit
from mdgen.workflow.messages import Message, tell
from mdgen.workflow.slurm_and_pbs_executors import supervise_cluster_jobs


def main(descriptor: str, lock: str, *snakemake_args: str) -> int:
    """Run Snakemake, and return its exit status."""
    messages.connect(int(descriptor))
    _handle_stop_signals(_stop)
    # Snakemake removes the handlers of its logger when it starts, but it leaves the filters.
    logger.addFilter(_pass_on)
    try:
        try:
            exit_status = _run(list(snakemake_args), lock_folder=lock == "lock")
        finally:
            _handle_stop_signals(lambda *_: None)
    except KeyboardInterrupt:
        exit_status = 130
    except SystemExit as request:  # from --help, or from a Snakefile that refuses its input
        exit_status = request.code if isinstance(request.code, int) else 1
    except Exception as error:
        print_exception(error)
        exit_status = 1
    tell(Message.ENDED, exit_status)
    messages.wait_until_dismissed()
    return exit_status


def _run(snakemake_args: list[str], *, lock_folder: bool) -> int:
    sys.argv = ["snakemake", *snakemake_args]  # Snakemake writes this into its log
    parser, options = arguments.parse(snakemake_args)
    if options.cores is None and not arguments.uses_cluster(options):
        options.cores = options.jobs or cli.parse_cores("all")
        options.jobs = None
    if arguments.runs_jobs(options):
        tell(Message.WILL_RUN_JOBS)
        if lock_folder:
            hold_until_exit(Path())
    supervise_cluster_jobs()
    succeeded = cli.args_to_api(options, parser)
    return 0 if succeeded else 1


def _pass_on(record: logging.LogRecord) -> bool:
    """Tell the listener about one of Snakemake's log records. No record is filtered out."""
    match getattr(record, "event", None):
        case LogEvent.JOB_STARTED:
            tell(Message.STARTED_JOBS)
        case LogEvent.JOB_ERROR if not messages.stopped.is_set():
            for log in record.__dict__["log"]:
                with suppress(OSError):  # a job that never started has no log
                    messages.tell_job_errors(Path(log or "").read_text(errors="replace"))
        case LogEvent.ERROR:
            _pass_on_exception(sys.exception())
    return True


def _pass_on_exception(error: BaseException | None) -> None:
    """Report an error that the user can put right. Any other is left to Snakemake's output."""
    if isinstance(error, InputError):
        tell(Message.REFUSED, str(error))
    elif isinstance(error, ApiError | cli.CliException | MissingRuleException):
        first_line = str(error).strip().partition("\n")[0]
        tell(Message.REFUSED, f"Snakemake: {first_line}")
    elif isinstance(error, OSError) and error.errno:
        # The user may have started mdgen in another folder, so the whole path is given.
        path = Path(str(error.filename or "")).absolute()
        tell(Message.DISK_FAILED, OSError(error.errno, error.strerror, str(path)))


def _handle_stop_signals(handler: signal._HANDLER) -> None:
    signal.signal(messages.STOP_SIGNAL, handler)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, handler)


def _stop(*_: object) -> None:
    """End the jobs on this machine, which Snakemake would wait for, and then interrupt it."""
    messages.stopped.set()
    for job_shell in list(shell._processes.values()):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(job_shell.pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
    if not messages.cancelling.is_set():
        raise KeyboardInterrupt


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
