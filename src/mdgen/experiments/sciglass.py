"""The shipped extract of SciGlass. Its licence is datasets/sciglass/NOTICE."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mdgen.chemistry.composition import parse_composition
from mdgen.dataset.dataframes import oxide_columns
from mdgen.files import BUNDLED

EXTRACT = BUNDLED / "datasets/sciglass/glasses.csv.gz"


def load_sciglass(path: str | Path = EXTRACT) -> pd.DataFrame:
    """Measured glasses of the oxides that the model ``calibrated`` knows, one measurement a row.

    No row was dropped for its values, so some are nonsense, and a composition can recur.
    The data are from SciGlass, © 2019 EPAM Systems, under the Open Database License.

    Returns
    -------
    pandas.DataFrame
        ``source_id`` and ``glass_id`` (SciGlass's KOD and GLASNO); ``publication`` (first author
        and year: group folds by it, or near-duplicates leak); a column per oxide in mol%, with a
        total of 100; ``density_g_cm3``, ``young_GPa`` and ``shear_GPa``, NaN where not measured.
    """
    frame = pd.read_csv(path)
    oxides = oxide_columns(frame)
    amounts = frame[oxides].fillna(0)
    # Rounded, or a glass listed with 50 mol% could fall a last bit short of a bound of 50.
    frame[oxides] = amounts.div(amounts.sum(axis=1) / 100, axis=0).round(9)
    return frame


def distances_mol_percent(frame: pd.DataFrame, composition: str | Mapping[str, float]) -> pd.Series:
    """How much of each row must be replaced to give `composition`: ½ Σ |x - x'|, in mol%.

    It is infinite for a row with less than half of the wanted amount of some oxide, so that
    silica never stands in for a glass with a little of a heavy oxide.
    """
    wanted = 100 * pd.Series(dict(parse_composition(composition)))
    # Both total 100, so the shortfalls alone are half of all differences.
    shortfall = (wanted - frame.reindex(columns=wanted.index, fill_value=0)).clip(lower=0)
    return shortfall.sum(axis=1).where((shortfall <= wanted / 2).all(axis=1), float("inf"))
