"""Joins datasets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mdgen.dataset.read import DatasetFile, read_rows
from mdgen.dataset.rows import Key, Row
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.files import check_target, user_path
from mdgen.results.datasets import MergeReport
from mdgen.runs.analysis import Analysis


class _Copy(NamedTuple):
    """One copy of a run that may be in several files."""

    #: Which of the inputs it is in.
    file: int
    #: The precision of its coordinates, or 0 for a failure. The copy with the most is kept.
    bits: int
    #: The bytes of its stiffness. Two CPUs can make different glasses under one run id.
    glass: bytes | None


def merge_datasets(
    paths: Sequence[str | Path],
    out: str | Path,
    *,
    compact: bool = False,
    allow_mixed: bool = False,
    force: bool = False,
) -> MergeReport:
    """Write the rows of all `paths` to a new dataset `out`.

    A run in several files is kept once: a good copy before a failure, a full structure before a
    compact one, and then the first. It keeps the structure results that any file has for that
    very glass. A composition that any file trains on is ``train`` in every row, since it can no
    longer validate.

    Parameters
    ----------
    compact, allow_mixed
        As for `mdgen.dataset.write.write_dataset`.
    force
        Replace `out` if it exists. An input is never replaced.

    Returns
    -------
    dict
        Counts of ``runs``, ``failures``, ``duplicates``, ``duplicates_that_differ`` (in their
        numbers, as runs on two kinds of CPU do) and ``moved_to_train``.
    """
    merge = Merge(paths, out, force)
    return merge.write(merge.rows(), compact=compact, allow_mixed=allow_mixed)


class Merge:
    """The steps of `merge_datasets`, between which the rows can be added to."""

    def __init__(self, paths: Sequence[str | Path], out: str | Path, force: bool) -> None:
        if isinstance(paths, str | Path) or not paths:
            raise InputError("give a list of the datasets to merge")
        self.inputs, self.target = [user_path(path) for path in paths], user_path(out)
        check_target(self.target, self.inputs, force)
        self._copies: dict[Key, list[_Copy]] = {}
        self._analyses: dict[tuple[Key, bytes | None], Analysis] = {}
        self._trained: set[str] = set()
        self._campaigns: list[Any] = []
        self._moved: set[Key] = set()
        for number, path in enumerate(self.inputs):
            with DatasetFile(path) as file:
                self._add_runs(file, number)
                self.add_analyses(file)

    def __len__(self) -> int:
        return len(self._copies)

    def add_analyses(self, file: DatasetFile) -> None:
        """Let the rows take their structure results from `file`, which need not be an input."""
        for row, key in enumerate(file.keys("runs")):
            glass = key, file["runs/stiffness_GPa"][row].tobytes()
            known = self._analyses.get(glass)
            if known and known.is_current:
                continue
            if found := file.analysis(row):
                self._analyses[glass] = found

    def rows(self) -> Iterator[Row]:
        """Each run once, in the order of the inputs."""
        best = {key: max(found, key=lambda copy: copy.bits) for key, found in self._copies.items()}
        for number, path in enumerate(self.inputs):
            best_here = [key for key, copy in best.items() if copy.file == number]
            for row in read_rows(path, best_here):
                row = replace(row, analysis=self._analyses.get((row.key, best[row.key].glass)))
                labels = {row.nominal_composition, row.record.recipe.composition.label}
                if row.split != "train" and labels & self._trained:
                    self._moved.add(row.key)
                    row = replace(row, split="train")
                yield row

    def write(self, rows: Iterable[Row], *, compact: bool, allow_mixed: bool) -> MergeReport:
        """Write `rows` to the target, and count as `merge_datasets` does."""
        campaign = {"merged": self._campaigns}
        written = write_dataset(
            self.target, rows, compact=compact, campaign=campaign, allow_mixed=allow_mixed
        )
        glasses = ({copy.glass for copy in found} - {None} for found in self._copies.values())
        return {
            "out": str(self.target),
            "runs": written.runs,
            "failures": written.failures,
            "duplicates": sum(len(found) - 1 for found in self._copies.values()),
            "duplicates_that_differ": sum(len(distinct) > 1 for distinct in glasses),
            "moved_to_train": len(self._moved),
        }

    def _add_runs(self, file: DatasetFile, number: int) -> None:
        bits, stiffness_GPa = file["structures/coordinate_bits"], file["runs/stiffness_GPa"]
        for row, key in enumerate(file.keys("runs")):
            copy = _Copy(number, bits[row], stiffness_GPa[row].tobytes())
            self._copies.setdefault(key, []).append(copy)
        for key in file.keys("failures"):
            self._copies.setdefault(key, []).append(_Copy(number, 0, None))
        for column in ("composition", "nominal_composition"):
            is_training = file["runs/split"] == "train"
            self._trained.update(file[f"runs/{column}"][is_training].tolist())
        self._campaigns.append(file.campaign)
