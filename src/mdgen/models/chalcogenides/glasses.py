"""From SciGlass's measurements to the glasses that each study learns from."""

import pandas as pd

from mdgen.experiments.chalcogenides import element_columns
from mdgen.models.chalcogenides.gaussian_process import BANDS

_INDEX_COLUMNS = ["index_infrared", "index_near", "index_visible"]  # in the order of BANDS
#: The refractive index paper had no properties for these.
EXCLUDED_FROM_INDEX = ("Dy", "Gd", "Pr", "Tm", "Yb")


def numbered(measured: pd.DataFrame) -> pd.DataFrame:
    """Add the column ``glass``: one number for the rows that agree to 0.01 at%."""
    elements = element_columns(measured)
    glass = measured[elements].round(2).groupby(elements).ngroup()
    merged = measured[elements].groupby(glass).transform("first")
    return pd.concat([merged, measured.drop(columns=elements), glass.rename("glass")], axis=1)


def index_points(rows: pd.DataFrame) -> pd.DataFrame:
    """The median ``index`` of each ``glass``, ``publication`` and ``band``, with its at%.

    A band is given by its place in `BANDS`.
    """
    values = rows.groupby(["glass", "publication"])[_INDEX_COLUMNS].median()
    values.columns = pd.RangeIndex(len(BANDS), name="band")
    points = values.stack().dropna().rename("index").reset_index()
    return points.join(rows.groupby("glass")[element_columns(rows)].first(), on="glass")


def nd_glasses(rows: pd.DataFrame) -> pd.DataFrame:
    """The refractive index paper's table, by ``glass``: at%, median ``index``, a ``publication``.

    The paper also drops the lowest and the highest index. That would choose test rows by their
    target, so `without_extremes` does it, to training rows alone.
    """
    excluded = rows.filter(EXCLUDED_FROM_INDEX).any(axis=1)
    glasses = rows[rows["index_visible"].notna() & ~excluded].groupby("glass")
    firsts = glasses[[*element_columns(rows), "publication"]].first()
    return pd.concat([firsts, glasses["index_visible"].median().rename("index")], axis=1)


def without_extremes(glasses: pd.DataFrame) -> pd.DataFrame:
    """Those whose index lies between the 0.05th and the 99.95th percentile."""
    return glasses[glasses["index"].between(*glasses["index"].quantile([0.0005, 0.9995]))]


def class_glasses(rows: pd.DataFrame) -> pd.DataFrame:
    """By ``glass``: at%, and the median ``tg_K``, ``expansion_ppm_K`` and ``index``, or NaN.

    The index is that of the longest wavelengths that were measured, and ``band`` says which.
    """
    glasses = rows.groupby("glass")
    indices = glasses[_INDEX_COLUMNS].median()
    values = glasses[["tg_K", "expansion_ppm_K"]].median()
    values["index"] = indices.bfill(axis=1).iloc[:, 0]
    values["band"] = indices.notna().to_numpy().argmax(axis=1)
    return pd.concat([glasses[element_columns(rows)].first(), values], axis=1)
