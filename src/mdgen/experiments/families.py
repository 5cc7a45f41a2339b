"""The families of oxide glass that a potential is fitted to and scored on."""

import numpy as np
import pandas as pd

#: The families with at least 45 mol% SiO2.
SILICA_RICH = ("silicate", "aluminosilicate", "borosilicate")


def glass_families(mol_percent: pd.DataFrame) -> pd.Series:
    """The family of each row of oxide amounts. The first line that fits gives the name.

    ===================  ====================================================================
    ``borosilicate``     SiO2 from 45 mol%, B2O3 from 5
    ``aluminosilicate``  SiO2 from 45, Al2O3 from 5
    ``silicate``         SiO2 from 45
    ``other``            SiO2, B2O3, P2O5 and GeO2 total under 35: there is hardly a network
    ``borate``           B2O3 is the largest of those four
    ``phosphate``        P2O5 is
    ``germanate``        GeO2 is
    ``low-silica``       SiO2 is
    ===================  ====================================================================
    """
    amounts = mol_percent.reindex(columns=["SiO2", "B2O3", "P2O5", "GeO2", "Al2O3"]).fillna(0)
    formers = amounts.drop(columns="Al2O3")
    largest, silica_rich = formers.idxmax(axis=1), amounts["SiO2"] >= 45
    conditions = {
        "borosilicate": silica_rich & (amounts["B2O3"] >= 5),
        "aluminosilicate": silica_rich & (amounts["Al2O3"] >= 5),
        "silicate": silica_rich,
        "other": formers.sum(axis=1) < 35,
        "borate": largest == "B2O3",
        "phosphate": largest == "P2O5",
        "germanate": largest == "GeO2",
    }
    names = np.select(list(conditions.values()), list(conditions), default="low-silica")
    return pd.Series(names, index=mol_percent.index)
