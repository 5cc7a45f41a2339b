"""The reference dataset behind the shipped models: its table of runs, and its files in a clone."""

from pathlib import Path
from typing import TYPE_CHECKING

from mdgen.files import BUNDLED

if TYPE_CHECKING:
    import pandas as pd

RUNS_FILE = "reference-runs.csv"


def load_reference() -> pd.DataFrame:
    """The simulated glasses behind the shipped models, one good run a row.

    Returns
    -------
    pandas.DataFrame
        ``run_id``, ``composition``, ``split``, ``replica``, ``atoms``, ``in_validated_range`` and
        ``system``; a column per oxide in mol% as built; density, K, G, E and Poisson's ratio. All
        are as in `load_dataset`.
    """
    import pandas as pd

    from mdgen.dataset.dataframes import oxide_columns, systems

    runs = pd.read_csv(BUNDLED / "models" / RUNS_FILE)
    oxides = oxide_columns(runs)
    runs.insert(runs.columns.get_loc(oxides[0]), "system", systems(oxides, runs[oxides].to_numpy()))
    return runs


def batches(clone: Path, campaign: str = "reference") -> list[Path]:
    """The files of one of the reference campaigns."""
    return sorted((clone / "datasets/reference").glob(f"{campaign}-batch*.h5"))
