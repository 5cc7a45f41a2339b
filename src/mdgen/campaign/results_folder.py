"""A campaign's results/ folder, and the stamps that say what its files were made from."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mdgen.files import atomic_write
from mdgen.runs.recipe import digest

#: All that training writes.
MODEL_FILES = ("md.npz", "gbm-lasso.npz")
PARITY_FILE = "parity.png"

type Stage = Literal["dataset", "models", "scores", "report"]
#: What follows the simulations. Each stage is made from those before it.
STAGES: tuple[Stage, ...] = ("dataset", "models", "scores", "report")


@dataclass(frozen=True)
class ResultsFolder:
    """The results of the campaign in `campaign_folder`."""

    campaign_folder: Path = Path()

    @property
    def folder(self) -> Path:
        return self.campaign_folder / "results"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def dataset(self) -> Path:
        return self.folder / "dataset.h5"

    @property
    def kept(self) -> Path:
        """Holds earlier datasets that have the only copy of some run."""
        return self.folder / "kept"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def validation(self) -> Path:
        return self.folder / "validation.json"

    @property
    def figures(self) -> Path:
        return self.folder / "figures"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def complete(self) -> Path:
        """An empty file that tells Snakemake that nothing is missing."""
        return self.folder / ".complete"

    def files(self, stage: Stage) -> list[Path]:
        """The files that `stage` writes."""
        files_by_stage = {
            "dataset": [self.dataset],
            "models": [self.models / name for name in MODEL_FILES],
            "scores": [self.validation, self.figures / PARITY_FILE],
            "report": [self.report],
        }
        return files_by_stage[stage]

    def log(self, stage: Stage) -> Path:
        """Holds what the job of `stage` printed."""
        jobs = {"dataset": "collect", "models": "train", "scores": "validate", "report": "report"}
        return self.folder / "logs" / f"{jobs[stage]}.log"

    def stamp(self, stage: Stage) -> str:
        """The hash that `stage` left of its inputs and its files, or "" if it left none."""
        try:
            return self._stamp_file(stage).read_text(errors="replace")
        except FileNotFoundError:
            return ""

    def set_stamp(self, stage: Stage, inputs: str) -> None:
        """Record that the files of `stage`, as they are now, were made from `inputs`."""
        with atomic_write(self._stamp_file(stage)) as scratch:
            scratch.write_text(self._stamp_of_files(stage, inputs))

    def was_made_from(self, stage: Stage, inputs: str) -> bool:
        """Whether the files of `stage` were made from `inputs` and have not changed since."""
        try:
            return self.stamp(stage) == self._stamp_of_files(stage, inputs)
        except FileNotFoundError:
            return False

    def remove(self, stage: Stage) -> None:
        """Remove the files of `stage`. Other files in their folders are the user's, and stay."""
        for path in [self._stamp_file(stage), *self.files(stage)]:
            path.unlink(missing_ok=True)
        folder_of_stage = {"models": self.models, "scores": self.figures}
        if stage in folder_of_stage:
            with suppress(OSError):  # it is absent, or it is not empty
                folder_of_stage[stage].rmdir()

    def remove_from(self, first: Stage) -> None:
        """Remove a stage that is about to be made again, and all that was made from it."""
        for stage in reversed(STAGES[STAGES.index(first) :]):
            self.remove(stage)

    def _stamp_file(self, stage: Stage) -> Path:
        """It lies here and not in .snakemake/, which users delete."""
        return self.folder / ".stamps" / stage

    def _stamp_of_files(self, stage: Stage, inputs: str) -> str:
        if stage == "dataset":
            # It can be large and has checksums of its own. Its size shows a file put over it.
            return digest([inputs, self.dataset.stat().st_size])
        hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.files(stage)]
        return digest([inputs, hashes])
