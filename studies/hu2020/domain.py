"""The compositions of Hu et al., npj Comput Mater 6, 25 (2020)."""

from collections.abc import Collection

import pandas as pd

from mdgen.dataset.dataframes import oxide_columns

PAPER_OXIDES = (
    "SiO2", "Li2O", "Na2O", "K2O", "CaO", "SrO", "Al2O3",
    "Y2O3", "La2O3", "Ce2O3", "Eu2O3", "Er2O3",
)  # fmt: skip
#: Those of its comparison with experiment.
DOMAIN_OXIDES = (*PAPER_OXIDES, "ZrO2")


def in_domain(measured: pd.DataFrame, oxides: Collection[str] = DOMAIN_OXIDES) -> pd.Series:
    """For each row, whether it has 50 to under 100 mol% SiO2 and nothing but `oxides`."""
    others = [oxide for oxide in oxide_columns(measured) if oxide not in oxides]
    return ~measured[others].any(axis=1) & measured["SiO2"].between(50, 100, "left")
