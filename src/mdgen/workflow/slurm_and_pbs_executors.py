"""Additions to Snakemake's cluster executors, without which a workflow can wait for ever.

They are subclasses of the installed executors and take their place, so that they also work with a
profile that a user has written.
"""

import asyncio
import os
import shlex
import subprocess
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, NamedTuple

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from mdgen.workflow import messages
from mdgen.workflow.messages import Message, tell

#: The states in which Slurm will not run a job again. A requeued job is PENDING instead.
_FAILED_STATES = {
    "BOOT_FAIL",
    "CANCELLED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
}
#: Why a job stays pending for ever. By default, Slurm accepts a job that is beyond its limits.
_HOPELESS_REASONS = {
    "AssocMaxCpuPerJobLimit",
    "AssocMaxMemPerJob",
    "AssocMaxWallDurationPerJobLimit",
    "BadConstraints",
    "PartitionNodeLimit",
    "PartitionTimeLimit",
    "QOSMaxCpuPerJobLimit",
    "QOSMaxMemoryPerJob",
    "QOSMaxWallDurationPerJobLimit",
    "launch failed requeued held",
}
#: The resources with which a job is sent to another cluster of the same site.
_CLUSTER_RESOURCES = ("cluster", "clusters", "slurm_cluster")


def supervise_cluster_jobs() -> None:
    """Give the installed executors their additions. A second call changes nothing."""
    registry = ExecutorPluginRegistry()
    for name, additions in {"slurm": _Slurm, "cluster-generic": _Generic}.items():
        if registry.is_installed(name):
            plugin = registry.get_plugin(name)
            executor: Any = plugin.executor
            if not issubclass(executor, additions):
                plugin.executor = type(executor.__name__, (additions, executor), {})


class _Supervised(RemoteExecutor):
    """Stops at a refused submission, and leaves no job behind when it stops."""

    def __post_init__(self) -> None:
        #: The jobs that were submitted and have not ended, by the scheduler's id.
        self.unfinished: dict[str, SubmittedJobInfo] = {}
        self.has_submitted = False
        super().__post_init__()

    def reason_for_refusal(self, message: str) -> str:
        """The scheduler's own words, given the executor's message about a failed submission."""
        return message

    def run_job(self, job: Any) -> None:
        if not messages.stopped.is_set():
            super().run_job(job)  # type: ignore[safe-super]

    def report_job_submission(self, job_info: SubmittedJobInfo, register_job: bool = True) -> None:
        self.has_submitted = True
        if job_info.external_jobid:
            self.unfinished[job_info.external_jobid] = job_info
        super().report_job_submission(job_info, register_job)

    def report_job_success(self, job_info: SubmittedJobInfo) -> None:
        self.unfinished.pop(job_info.external_jobid or "", None)
        super().report_job_success(job_info)

    def report_job_error(self, job_info: SubmittedJobInfo, msg: Any = None, **details: Any) -> None:
        if job_info.external_jobid is None:
            # The scheduler would refuse the same job again, so no retry is spent on it.
            reason = " ".join(self.reason_for_refusal(msg or "").split())
            self.stop_workflow(f"the cluster refused a job: {reason}")
        else:
            self.unfinished.pop(job_info.external_jobid, None)
            super().report_job_error(job_info, msg, **details)

    def stop_workflow(self, problem: str) -> None:
        """Submit nothing more, and have Snakemake shut down with this message."""
        if messages.stopped.is_set():
            return
        messages.stopped.set()
        tell(Message.JOB_FAILED if self.has_submitted else Message.REFUSED, problem)
        self.workflow.scheduler.executor_error_callback(WorkflowError(problem))

    async def sleep(self) -> None:
        """Pause between two polls. The pause can be minutes long, so a shutdown cuts it short."""
        end = time.monotonic() + self.next_seconds_between_status_checks
        while self.wait and time.monotonic() < end:
            await asyncio.sleep(0.2)

    def cancel(self) -> None:
        messages.stopped.set()
        self.shutdown()

    def shutdown(self) -> None:
        """Stop polling, and cancel every job that is left."""
        messages.cancelling.set()
        try:
            self._cancel_unfinished()
            super().shutdown()  # this waits for a poll or a submission that is under way
            self._cancel_unfinished()
        finally:
            messages.cancelling.clear()

    def _cancel_unfinished(self) -> None:
        if self.workflow.remote_execution_settings.immediate_submit:
            return  # the jobs are meant to outlive Snakemake
        # Only these ids are removed, because another thread may be adding a job just now.
        left = self.unfinished.copy()
        for job_id in left:
            self.unfinished.pop(job_id, None)
        if left:
            self.cancel_jobs(list(left.values()))


class _Generic(_Supervised):
    """For PBS and SGE. The executor does not keep what the submit command says when it fails."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.complaint_file = Path(self.tmpdir, "submission.stderr")
        settings: Any = self.workflow.executor_settings
        # Snakemake fills in what stands between braces, so those of the path are doubled.
        quoted = shlex.quote(str(self.complaint_file)).replace("{", "{{").replace("}", "}}")
        settings.submit_cmd = f"exec 2>{quoted}; {settings.submit_cmd}"

    def reason_for_refusal(self, message: str) -> str:
        return f"{message} {self.complaint_file.read_text(errors='replace')}"


class _QueueEntry(NamedTuple):
    """What ``squeue`` says of one job."""

    state: str
    partitions: str
    reason: str

    @property
    def can_never_start(self) -> bool:
        # For a job that may go to several partitions, the reason is true of only one of them.
        has_one_partition = "," not in self.partitions
        return self.state == "PENDING" and has_one_partition and self.reason in _HOPELESS_REASONS


class _Slurm(_Supervised):
    """Asks Slurm's queue about every job that the executor has not seen end.

    The executor overlooks a job that ``sacct`` gives as ``CANCELLED by 1234``, one that was
    preempted and not requeued, and one that Slurm has forgotten. When its polls fail, it even
    loses its list of jobs. And it waits for a job that can never start.
    """

    run_uuid: str  # the name that the executor gives all of its jobs

    def reason_for_refusal(self, message: str) -> str:
        return message.partition("sbatch call:")[0]

    async def check_active_jobs(  # type: ignore[override]
        self, active_jobs: list[SubmittedJobInfo]
    ) -> AsyncIterator[SubmittedJobInfo]:
        """Report the jobs that have ended, and yield the others."""
        executors_check: Any = super().check_active_jobs  # type: ignore[safe-super]
        async for _ in executors_check(active_jobs):
            pass
        undecided = [job for job in active_jobs if job.external_jobid in self.unfinished]
        if not undecided:
            return
        queue = self._ask_queue(undecided)
        for job in undecided:
            # A controller that does not answer has ended no job.
            if queue is not None:
                self._report(job, queue.get(job.external_jobid or ""))
            if job.external_jobid in self.unfinished:
                yield job

    def _report(self, job: SubmittedJobInfo, entry: _QueueEntry | None) -> None:
        """Tell Snakemake if the job has ended or never will. A forgotten job has no entry."""
        name = f"Slurm job {job.external_jobid}"
        if entry is None or entry.state == "COMPLETED":
            self.report_job_success(job)  # Snakemake goes on to check that the outputs are there
        elif entry.state in _FAILED_STATES:
            self.report_job_error(job, f"{name} ended as {entry.state}. ")
        elif entry.can_never_start:
            self.stop_workflow(
                f"{name} can never start in partition {entry.partitions}: {entry.reason}. "
                f"Check the partition and the limits in the profile, such as max_job_minutes"
            )

    def _ask_queue(self, jobs: list[SubmittedJobInfo]) -> dict[str, _QueueEntry] | None:
        """Our jobs that Slurm remembers, by their ids, or None if it does not answer."""
        command = ["squeue", "--noheader", "--format=%i|%T|%P|%r", f"--name={self.run_uuid}"]
        command += ["--states=all", "--all", "--array"]
        resources: list[Any] = [job.job.resources for job in jobs]
        clusters = {str(each.get(key) or "") for each in resources for key in _CLUSTER_RESOURCES}
        clusters.discard("")
        command.append(f"--clusters={','.join(clusters)}" if clusters else "--federation")
        # Variables like SQUEUE_PARTITION would hide jobs, which would then seem to have ended.
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")
        }
        try:
            answer = subprocess.run(
                command, env=environment, capture_output=True, text=True, timeout=60, check=True
            )
        except subprocess.SubprocessError:
            return None
        queue = {}
        for line in answer.stdout.splitlines():
            if "|" in line:  # the other lines name a cluster
                job_id, *fields = line.split("|", 3)
                queue[job_id] = _QueueEntry(*fields)
        return queue
