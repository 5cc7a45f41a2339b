"""Gathers a campaign's finished runs into results/dataset.h5, and clears out older results."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from mdgen.campaign.results_folder import STAGES
from mdgen.campaign.run_states import CampaignRun, CampaignState
from mdgen.dataset.read import check_dataset, held_runs, read_rows
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.files import atomic_write
from mdgen.runs.analysis import stored_analysis
from mdgen.runs.execute import execute
from mdgen.runs.folder import failure_file, remove_partial, result_file
from mdgen.runs.recipe import digest
from mdgen.runs.record import read_record


def keep_only_copies(state: CampaignState) -> None:
    """Copy the dataset to results/kept/ if replacing it would lose a run.

    That happens when it came from another machine, or when run folders were deleted.
    """
    results = state.results
    if not results.dataset.exists():
        return
    # For each run that no run folder holds, this says whether it is a good one.
    only_here = {}
    for key, is_good in held_runs(results.dataset).items():
        name, measurement = key
        has_result = result_file(results.runs / name, measurement).exists()
        has_failure = not is_good and failure_file(results.runs / name, measurement).exists()
        if not (has_result or has_failure):
            only_here[key] = is_good
    for other in state.other_datasets:
        # A failure does not stand in for a good run, and neither does a row of a damaged file.
        held = held_runs(other)
        copied = [key for key in only_here if key in held and (held[key] or not only_here[key])]
        if copied and _is_whole(other):
            for key in copied:
                del only_here[key]
    if only_here:
        with atomic_write(results.kept / f"{digest(sorted(only_here))[:12]}.h5") as scratch:
            shutil.copyfile(results.dataset, scratch)


def _is_whole(dataset: Path) -> bool:
    try:
        check_dataset(dataset)
    except InputError:
        return False
    return True


def remove_stale_results(state: CampaignState) -> None:
    """Remove the results that are damaged, or were made from other settings or other runs.

    No simulation is removed or lost. The caller must hold results/.
    """
    keep_only_copies(state)
    stale = [stage for stage in STAGES if not state.is_current(stage)]
    results = state.results
    if "report" in stale:
        results.complete.unlink(missing_ok=True)
    for stage in reversed(stale):
        results.remove(stage)
        results.log(stage).unlink(missing_ok=True)
    for folder in (results.models, results.figures, results.kept):
        remove_partial(folder)


def collect(state: CampaignState) -> None:
    """Write every finished run, good or failed, to the dataset."""
    results, config = state.results, state.campaign.config
    keep_only_copies(state)
    # The old dataset stays until the new one replaces it, because runs may be read from it.
    results.remove_from("models")
    settings = config.model_dump(mode="json")
    write_dataset(results.dataset, _rows(state), campaign=settings, allow_mixed=bool(config.sweeps))
    results.set_stamp("dataset", state.inputs_of("dataset"))


def _rows(state: CampaignState) -> Iterator[Row]:
    """The finished runs: first those in run folders, and then those of each dataset."""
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
    """The row with this campaign's labels and this release's structure results.

    An analysis that no job has made is left out: it may be what killed the job.
    """
    analysis = row.analysis if row.analysis and row.analysis.is_current else None
    if analysis is None and run.analysed and row.record.ok:
        analysis = stored_analysis(row.record, folder)
    glass = run.glass
    return Row(row.record, glass.nominal, glass.split, row.coordinate_bits, glass.variant, analysis)
