"""The shipped models and the shipped table of results, from the batches in datasets/reference/.

The workflow runs ``python -m mdgen.api.reference CLONE OUT``.
"""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from mdgen.errors import InputError
from mdgen.files import BUNDLED, atomic_write

if TYPE_CHECKING:
    import pandas as pd

RUNS_FILE = "reference-runs.csv"
_LABELS = ("run_id", "composition", "split", "replica", "atoms")


def load_reference() -> pd.DataFrame:
    """The simulated glasses behind the shipped models, one good run a row.

    Returns
    -------
    pandas.DataFrame
        ``run_id``, ``composition``, ``split``, ``replica`` and ``atoms``; a column per oxide in
        mol% as built; density, K, G, E and Poisson's ratio, named as in `load_dataset`.
    """
    import pandas as pd

    return pd.read_csv(BUNDLED / "models" / RUNS_FILE)


def batches(clone: Path, campaign: str = "reference") -> list[Path]:
    """The files of one of the reference campaigns."""
    return sorted((clone / "datasets/reference").glob(f"{campaign}-batch*.h5"))


def retrain_reference(clone: Path, out: Path) -> None:
    """Merge the batches of `clone` into ``dataset.h5`` in `out`, and train on that.

    The two models and the table of runs go to ``models/`` in `out`, and then to that of `clone`.
    """
    from mdgen.api.training import train_models
    from mdgen.campaign.model_settings import ModelSettings
    from mdgen.dataset.merge import merge_datasets
    from mdgen.dataset.tables import load_dataset, oxide_columns
    from mdgen.learn.model import LINEAR_FILE, PREDICTED, PROCESS_FILE

    if not batches(clone):
        raise InputError(f"{clone} has no batch in datasets/reference/: this needs a git clone")
    dataset, models = out / "dataset.h5", out / "models"
    merge_datasets(batches(clone), dataset, compact=True, force=True)
    train_models(dataset, "teter", ModelSettings(), models)
    runs = load_dataset(dataset).sort_values(["split", "run_id"])
    with atomic_write(models / RUNS_FILE) as scratch:
        columns = [*_LABELS, *oxide_columns(runs), *PREDICTED]
        runs.to_csv(scratch, columns=columns, index=False, float_format="%.6g")
    for name in (PROCESS_FILE, LINEAR_FILE, RUNS_FILE):
        with atomic_write(clone / "models" / name) as scratch:
            shutil.copyfile(models / name, scratch)


if __name__ == "__main__":
    retrain_reference(*map(Path, sys.argv[1:]))
