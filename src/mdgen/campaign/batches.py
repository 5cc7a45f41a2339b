"""Makes a dataset over many sittings, as a folder of compact files that are written only once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdgen.campaign.definition import Campaign
from mdgen.campaign.results_folder import ResultsFolder
from mdgen.campaign.run_states import CampaignRun, CampaignState
from mdgen.dataset.read import held_runs
from mdgen.dataset.rows import Key, Row
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.runs.execute import execute
from mdgen.runs.folder import locked
from mdgen.runs.recipe import Recipe, digest
from mdgen.runs.record import read_record


@dataclass(frozen=True)
class Batches:
    """The batch files of some campaigns.

    Attributes
    ----------
    campaigns
        By name, which starts the names of their files. A shared run belongs to the first.
    folder
        Holds the batch files, and is all that must travel between machines.
    work
        Holds this machine's run folders, from which an interrupted run resumes.
    """

    campaigns: Mapping[str, Campaign]
    folder: Path
    work: Path

    def runs(self) -> dict[str, list[CampaignRun]]:
        """Each campaign's own runs, judged from the batch files alone.

        Raises
        ------
        InputError
            If a file holds a run of no campaign: more batches would mix old and new physics.
        """
        files = tuple(sorted(self.folder.glob("[!.]*.h5")))
        runs: dict[str, list[CampaignRun]] = {}
        seen: set[Key] = set()
        for name, campaign in self.campaigns.items():
            state = CampaignState(
                campaign.model_copy(update={"datasets": files}), ResultsFolder(self.folder)
            )
            runs[name] = [run for run in state.runs if run.key not in seen]
            seen.update(run.key for run in runs[name])
        for file in files:
            foreign = held_runs(file).keys() - seen
            if foreign:
                run_name, _ = min(foreign)
                raise InputError(
                    f"{file} holds {run_name}, which no campaign asks for: the glasses or "
                    f"the physics have changed. Use the commit that made it, or remove the file"
                )
        return runs

    def lacking(self, first: Collection[Key] = (), only: Collection[str] = ()) -> list[CampaignRun]:
        """The runs that no file holds, of all campaigns or `only` of some, in the order of work.

        After those in `first`, each campaign gives its binaries and then the rest, shuffled, so
        that an unfinished dataset is a fair sample, with validation glasses.
        """
        unknown = set(only) - set(self.campaigns)
        if unknown:
            raise InputError(f"campaign '{min(unknown)}' is not one of {', '.join(self.campaigns)}")
        ordered = []
        for name, runs in self.runs().items():
            if name in only or not only:
                unfinished = [run for run in runs if not run.finished]
                ordered += sorted(unfinished, key=_binaries_first_and_shuffled)
        urgent = [run for run in ordered if run.key in first]
        return urgent + [run for run in ordered if run.key not in first]

    def write(self, notes: Mapping[str, Any]) -> list[Path]:
        """Put the finished runs that no file holds into one new file for each campaign.

        `notes` are stored with the campaign's settings.
        """
        written = []
        with locked(self.work):
            for name, runs in self.runs().items():
                rows = self._new_rows(runs)
                if not rows:
                    continue
                path = self._next_file(name, rows)
                config = self.campaigns[name].config
                settings = {**config.model_dump(mode="json"), **notes}
                has_sweeps = bool(config.sweeps)
                write_dataset(path, rows, compact=True, campaign=settings, allow_mixed=has_sweeps)
                written.append(path)
        return written

    def _new_rows(self, runs: list[CampaignRun]) -> list[Row]:
        """Those of `runs` that no batch file holds, and that have ended on this machine."""
        rows = []
        for run in runs:
            record = None if run.finished else read_record(run.recipe, self.work / run.name)
            if record:
                glass = run.glass
                rows.append(Row(record, glass.nominal, glass.split, variant=glass.variant))
        return rows

    def _next_file(self, campaign_name: str, rows: list[Row]) -> Path:
        number = 1 + len(list(self.folder.glob(f"{campaign_name}-batch*.h5")))
        # The hash keeps apart the files that two machines give the same number.
        tag = digest([[row.key, row.record.attempts] for row in rows])[:6]
        return self.folder / f"{campaign_name}-batch{number:03}-{tag}.h5"

    def simulate(
        self, runs: Sequence[CampaignRun], *, cores: int, should_stop: Callable[[], bool]
    ) -> Generator[tuple[CampaignRun, str | None]]:
        """Make `runs` in order, and yield each as it ends, with what went wrong or None.

        Once `should_stop` is true, the runs under way are killed; they keep their checkpoints.
        """
        unrelated_children = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker)
        try:
            left = {pool.submit(_make, run.recipe, self.work / run.name): run for run in runs}
            while left and not should_stop():
                ended, _ = wait(left, timeout=0.5, return_when="FIRST_COMPLETED")
                for future in ended:
                    run = left.pop(future)
                    if should_stop():
                        break  # the signal may have ended the workers too, which is no failure
                    error = future.exception()
                    problem = repr(error) if error else future.result()
                    yield run, problem
        finally:
            for worker in set(multiprocessing.active_children()) - unrelated_children:
                worker.kill()
            pool.shutdown()


def _binaries_first_and_shuffled(run: CampaignRun) -> tuple[bool, str]:
    """A key for sorting. The hash of the name gives an order that looks random and is fixed."""
    has_more_than_two_oxides = len(run.glass.units) > 2
    return has_more_than_two_oxides, digest(run.name)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _make(recipe: Recipe, folder: Path) -> str | None:
    """Make one glass, and return why it failed, or None."""
    record = execute(recipe, folder)
    if record.ok:
        return None
    last_attempt = record.attempts[-1]
    return f"{last_attempt.cause}: {last_attempt.detail}"
