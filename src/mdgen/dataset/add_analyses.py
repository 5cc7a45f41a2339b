"""Gives stored runs their structure results, with no MD."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mdgen.dataset.merge import Merge
from mdgen.dataset.read import DatasetFile
from mdgen.dataset.rows import Row
from mdgen.dataset.write import refuse_unpoolable
from mdgen.errors import InputError
from mdgen.results.datasets import AnalysisReport
from mdgen.runs.analysis import analyse


def analyse_datasets(
    paths: Sequence[str | Path],
    out: str | Path,
    *,
    compact: bool = False,
    allow_mixed: bool = False,
    force: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> AnalysisReport:
    """Merge `paths` into `out`, and analyse each stored glass that lacks structure results.

    Parameters
    ----------
    compact, allow_mixed
        As for `merge_datasets`.
    force
        Replace `out` if it exists. Glasses that it has results for are not analysed again.
    on_progress
        Called with the rows written and their total.

    Returns
    -------
    dict
        The counts of `merge_datasets`, ``newly_analysed``, and under ``analysis_errors`` each
        run whose structure could not be analysed. Such a run keeps its row.
    """
    merge = Merge(paths, out, force)
    if not allow_mixed:  # refused now, and not after minutes of analysis
        refuse_unpoolable(merge.rows(), merge.target)
    with suppress(InputError), DatasetFile(merge.target) as old:
        merge.add_analyses(old)
    fresh, errors = [], []

    def rows() -> Iterator[Row]:
        for done, row in enumerate(merge.rows()):
            if on_progress:
                on_progress(done, len(merge))
            if row.record.ok and not (row.analysis and row.analysis.is_current):
                row = replace(row, analysis=analyse(row.record))
                fresh.append(row.key)
            if row.analysis and row.analysis.error:
                errors.append({"run_id": row.record.run_id, "error": row.analysis.error})
            yield row

    written = merge.write(rows(), compact=compact, allow_mixed=allow_mixed)
    return {**written, "newly_analysed": len(fresh), "analysis_errors": errors}
