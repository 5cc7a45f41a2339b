"""A campaign's results/ folder, and the stamps that say what its files were made from."""

from dataclasses import dataclass
from pathlib import Path

from mdgen.files import atomic_write

#: All that training writes.
MODEL_FILES = ("md.npz", "gbm-lasso.npz")
PARITY_FILE = "parity.png"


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

    def stamp(self, stage: str) -> str:
        """What `stage` last ran on. It lies here, not in .snakemake/, which users delete."""
        path = self.folder / ".stamps" / stage
        return path.read_text() if path.exists() else ""

    def set_stamp(self, stage: str, stamp: str) -> None:
        with atomic_write(self.folder / ".stamps" / stage) as scratch:
            scratch.write_text(stamp)
