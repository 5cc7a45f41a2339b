"""The study's glasses: its cleaning, its split and its extrapolation set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from mdgen.dataset.dataframes import oxide_columns

CORE_OXIDES = 15
EXTRAPOLATED_OXIDES = ("Li2O", "Y2O3", "La2O3", "ZrO2")
EXTRAPOLATION_GLASSES = 29
SEED = 0


@dataclass(frozen=True, eq=False)
class Samples:
    """Three tables with no composition in common: mol% of `oxides`, density and E."""

    oxides: list[str]
    train: pd.DataFrame
    test: pd.DataFrame
    extrapolation: pd.DataFrame


def clean(measured: pd.DataFrame) -> pd.DataFrame:
    """Glasses of 15 oxides with a positive density and E, each composition once.

    The oxides are the four that the extrapolation test needs, and the commonest of the rest.
    """
    properties = ["density_g_cm3", "young_GPa"]
    rows = measured[(measured[properties] > 0).all(axis=1)]
    present = rows[oxide_columns(rows)] > 0
    others = present.drop(columns=list(EXTRAPOLATED_OXIDES)).sum()
    core = [*others.nlargest(CORE_OXIDES - len(EXTRAPOLATED_OXIDES)).index, *EXTRAPOLATED_OXIDES]
    rows = rows.loc[~present.drop(columns=core).any(axis=1), core + properties]
    return rows[~rows[core].round(2).duplicated()].reset_index(drop=True)


def split(glasses: pd.DataFrame) -> Samples:
    """Set the extrapolation glasses aside, by composition alone, and split the rest 8:2 at random.

    The four oxides take turns to give up the glasses that are richest in them, so that each such
    glass has more of one than any training glass.
    """
    outside = np.zeros(len(glasses), dtype=bool)
    for oxide in EXTRAPOLATED_OXIDES * EXTRAPOLATION_GLASSES:
        if outside.sum() < EXTRAPOLATION_GLASSES:
            outside |= glasses[oxide].to_numpy() >= glasses.loc[~outside, oxide].max()
    train, test = train_test_split(glasses[~outside], test_size=0.2, random_state=SEED)
    return Samples(oxide_columns(glasses), train, test, glasses[outside])
