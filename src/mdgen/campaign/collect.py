"""Gathers a campaign's finished runs into results/dataset.h5."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mdgen.campaign.state import CampaignRun, CampaignState
from mdgen.dataset.read import check_dataset, held_runs, read_rows
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.files import atomic_write
from mdgen.runs.analysis import stored_analysis
from mdgen.runs.execute import execute
from mdgen.runs.folder import failure_file, result_file
from mdgen.runs.recipe import digest
from mdgen.runs.record import read_record


def keep_only_copies(state: CampaignState) -> None:
    """Copy the dataset to results/kept/ if replacing it would lose a run.

    That happens when it came from another machine, or when run folders were deleted.
    """
    results = state.results
    if not results.dataset.exists():
        return
    only_here = {
        (name, measurement): ok
        for (name, measurement), ok in held_runs(results.dataset).items()
        if not result_file(results.runs / name, measurement).exists()
        and (ok or not failure_file(results.runs / name, measurement).exists())
    }
    for other in state.other_datasets:
        # Neither a failure nor a row of a damaged file stands in for a good run.
        held = held_runs(other)
        if copied := {key for key in held.keys() & only_here if held[key] >= only_here[key]}:
            with suppress(InputError):
                check_dataset(other)
                only_here = {key: ok for key, ok in only_here.items() if key not in copied}
    if only_here:
        with atomic_write(results.kept / f"{digest(sorted(only_here))[:12]}.h5") as scratch:
            shutil.copyfile(results.dataset, scratch)


def collect(state: CampaignState) -> None:
    """Write every finished run, good or failed, to the dataset."""
    results = state.results
    keep_only_copies(state)
    results.set_stamp("dataset", "")
    settings = state.campaign.config.model_dump(mode="json")
    swept = bool(state.campaign.config.sweeps)
    write_dataset(results.dataset, _rows(state), campaign=settings, allow_mixed=swept)
    results.set_stamp("dataset", state.dataset_stamp())


def _rows(state: CampaignState) -> Iterator[Row]:
    for run in state.runs:
        if run.finished and run.source is None:
            folder = state.results.runs / run.name
            # A damaged result shows only now. It is measured again from the stored quench.
            record = read_record(run.recipe, folder) or execute(run.recipe, folder)
            yield _as_member(Row(record, run.glass.nominal), run, folder)
    for source in sorted({run.source for run in state.runs if run.source}):
        runs = {run.key: run for run in state.runs if run.source == source}
        for row in read_rows(source, set(runs)):
            yield _as_member(row, runs[row.key], state.results.runs / row.record.run_id)


def _as_member(row: Row, run: CampaignRun, folder: Path) -> Row:
    """With this campaign's labels and today's analysis.

    An analysis that no job has made is left out: it may be what killed the job.
    """
    analysis = row.analysis if row.analysis and row.analysis.is_current else None
    if analysis is None and run.analysed and row.record.ok:
        analysis = stored_analysis(row.record, folder)
    glass = run.glass
    return Row(row.record, glass.nominal, glass.split, row.coordinate_bits, glass.variant, analysis)
