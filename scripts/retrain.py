"""Trains a shipped model again, and replaces its file in this clone's models/.

Nothing else writes there. ``make retrain`` runs this script and then the studies that score the
models; ``python scripts/retrain.py --help`` lists the models.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from threadpoolctl import threadpool_limits

from mdgen.dataset.dataframes import load_dataset, oxide_columns
from mdgen.dataset.merge import merge_datasets
from mdgen.errors import InputError
from mdgen.experiments.sciglass import EXTRACT, load_sciglass
from mdgen.experiments.sciglass_extract import build_sciglass_extract
from mdgen.files import BUNDLED, atomic_write
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.models.base_model import LINEAR_FILE, PROCESS_FILE
from mdgen.models.calibrated.training import fit_calibrated, missing_columns
from mdgen.models.chalcogenides.load_and_train import train_chalcogenide_model
from mdgen.models.md.from_dataset import train_models
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.models.model_file import read_model
from mdgen.models.reference_dataset import RUNS_FILE, batches
from mdgen.models.speciation.literature import read_literature, repaired, shipped_model
from mdgen.models.speciation.model import SHIPPED_FILE
from mdgen.properties import MECHANICAL

CLONE = Path(__file__).resolve().parents[1]
_LABELS = ("run_id", "composition", "split", "replica", "atoms", "in_validated_range")

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def md(clone: Path = CLONE) -> None:
    """Train md and gbm-lasso on the batches in datasets/reference/, and list their runs."""
    if not batches(clone):
        raise InputError(f"{clone} has no batch in datasets/reference/: this needs a git clone")
    with TemporaryDirectory() as name:
        folder = Path(name)
        dataset = folder / "dataset.h5"
        merge_datasets(batches(clone), dataset, compact=True)
        train_models(dataset, "teter", ModelSettings(), folder)
        runs = load_dataset(dataset).sort_values(["split", "run_id"])
        columns = [*_LABELS, *oxide_columns(runs), *MECHANICAL]
        runs.to_csv(folder / RUNS_FILE, columns=columns, index=False, float_format="%.6g")
        for file in (PROCESS_FILE, LINEAR_FILE, RUNS_FILE):
            with atomic_write(clone / "models" / file) as scratch:
                shutil.copyfile(folder / file, scratch)


@app.command()
def calibrated(clone: Path = CLONE) -> None:
    """Calibrate the clone's md on all of SciGlass.

    If the table of oxides or of properties has a row that the extract lacks, the extract is first
    built again, which downloads its source.
    """
    extract = clone / EXTRACT.relative_to(BUNDLED)
    if missing_columns(load_sciglass(extract)):
        build_sciglass_extract(extract)
    simulated = read_model(clone / "models" / PROCESS_FILE, ProcessModel)
    fit_calibrated(simulated, load_sciglass(extract)).save(clone / "models/calibrated.npz")


@app.command()
def chalcogenides(clone: Path = CLONE) -> None:
    """Train the model of chalcogenide glasses. It needs the extra `chalcogenides`."""
    train_chalcogenide_model(clone / "models/chalcogenides.npz", force=True)


@app.command()
def speciation(table: Path, clone: Path = CLONE) -> None:
    """Fit the enthalpies to the table of NMR results that studies/speciation describes."""
    glasses = repaired(read_literature(table))
    with threadpool_limits(1):
        shipped_model(glasses).save(clone / SHIPPED_FILE)


if __name__ == "__main__":
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
