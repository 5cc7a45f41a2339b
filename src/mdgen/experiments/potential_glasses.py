"""The measured glasses that ``mdgen2027`` is fitted to, steered by and tested on.

``python -m mdgen.experiments.potential_glasses FOLDER [WHEEL]`` builds the three tables from the
pinned SciGlass source. No simulation and no model has a part in choosing a row.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from mdgen.experiments.families import SILICA_RICH, glass_families
from mdgen.experiments.holdout import (
    SYSTEM_FROM_MOL_PERCENT,
    Split,
    is_held_out_system,
    publication_split,
)
from mdgen.experiments.sciglass_extract import extract_table, pinned_source, write_extract
from mdgen.files import BUNDLED

OXIDES = [
    *("SiO2", "B2O3", "P2O5", "GeO2", "Al2O3", "Li2O", "Na2O", "K2O", "Cs2O", "MgO", "CaO", "SrO"),
    *("BaO", "ZnO", "PbO", "MnO", "FeO", "Fe2O3", "TiO2", "ZrO2", "SnO2", "Nb2O5", "Bi2O3", "Y2O3"),
    *("La2O3", "Ce2O3", "Nd2O3", "Eu2O3", "Gd2O3", "Er2O3"),
]
MELT_DENSITY = "melt_density_g_cm3"  # at 1400 °C
#: No oxide glass lies outside these, so such a value is a slip of the pen or of the unit.
POSSIBLE = {
    "density_g_cm3": (1.7, 9.0),
    "young_GPa": (12.0, 180.0),
    "shear_GPa": (5.0, 72.0),
    MELT_DENSITY: (1.4, 8.0),
}
#: Two glasses count as the same if this many mol% at most must be replaced to get the other.
SAME_WITHIN_MOL_PERCENT = 1.0
#: Two authors agree if the logarithms of their values differ by no more than this.
AGREEMENT = {"density_g_cm3": 0.015, "young_GPa": 0.06, "shear_GPa": 0.06}
#: How many glasses of each family the test has. The validation set has two thirds as many.
TEST_GLASSES = {
    "silicate": 34,
    "aluminosilicate": 28,
    "borosilicate": 20,
    "borate": 16,
    "phosphate": 14,
    "low-silica": 5,
    "germanate": 3,
}
#: A glass tests an oxide if it has this much of it.
_TESTS_FROM_MOL_PERCENT = 2.0


def load_potential_glasses(split: Split) -> pd.DataFrame:
    """One of the three shipped tables.

    Returns
    -------
    pandas.DataFrame
        ``publication``, a column for each oxide in mol%, and the measured properties, NaN where
        there is none. The validation and test tables also have ``family``, ``unseen_system`` and,
        for each property that other authors confirm, ``_std``: one measurement's standard error.
    """
    table = pd.read_csv(BUNDLED / f"datasets/sciglass/potential-{split}.csv.gz")
    return table.fillna(dict.fromkeys(OXIDES, 0.0))


def build_tables(folder: str | Path, wheel: str | Path | None = None) -> None:
    """Write the training, validation and test tables into `folder`."""
    with pinned_source(wheel) as source:
        columns = {"DENSITY": "density_g_cm3", "MOD_UNG": "young_GPa", "MOD_SDV": "shear_GPa"}
        rows = usable_rows(extract_table(source, OXIDES, columns | {"dens1400": MELT_DENSITY}))
    splits = rows["publication"].map(publication_split)
    training = rows[(splits == "training") & ~rows["unseen_system"]]
    tables = {
        "training": training[["publication", *OXIDES, *POSSIBLE]],
        # The test's values must not steer the fit, not even by confirming a validation glass.
        "validation": _choose(rows[splits == "validation"], rows[splits != "test"], 2 / 3),
        "test": _choose(rows[splits == "test"], rows, 1),
    }
    for split, table in tables.items():
        table = table.replace(dict.fromkeys(OXIDES, 0.0), np.nan)  # blanks take less room
        write_extract(table, Path(folder) / f"potential-{split}.csv.gz")


def usable_rows(extract: pd.DataFrame) -> pd.DataFrame:
    """One row for each glass of each publication, if it is of a known family."""
    amounts = extract[OXIDES].fillna(0)
    rows = amounts.div(amounts.sum(axis=1) / 100, axis=0).round(2)
    rows["publication"] = extract["publication"]
    for name, (lowest, highest) in POSSIBLE.items():
        rows[name] = extract[name].where(extract[name].between(lowest, highest))
    rows = rows.groupby(["publication", *OXIDES], as_index=False).median()
    rows = rows.dropna(subset=list(POSSIBLE), how="all")
    rows["family"] = glass_families(rows)
    in_system = rows[OXIDES].to_numpy() >= SYSTEM_FROM_MOL_PERCENT
    rows["system"] = ["-".join(np.array(OXIDES)[present]) for present in in_system]
    rows["unseen_system"] = [is_held_out_system(each.split("-")) for each in rows["system"]]
    return rows[rows["family"] != "other"].reset_index(drop=True)


def _with_confirmations(candidates: pd.DataFrame, witnesses: pd.DataFrame) -> pd.DataFrame:
    """Adds ``_std`` for each value that the median of other authors agrees with.

    The standard error of one measurement is the median difference between two, divided by 0.954:
    that is their ratio for normal errors. Rows whose density the others contradict are left out.
    """
    authors = witnesses["publication"].str.split().str[0].str.lower().to_numpy()
    neighbours = KDTree(witnesses[OXIDES]).query_ball_point(
        candidates[OXIDES], 2 * SAME_WITHIN_MOL_PERCENT, p=1
    )
    own_authors = candidates["publication"].str.split().str[0].str.lower()
    others = [
        np.array(near, dtype=int)[authors[near] != author]
        for near, author in zip(neighbours, own_authors, strict=True)
    ]
    candidates, contradicted = candidates.copy(), np.zeros(len(candidates), dtype=bool)
    for name, limit in AGREEMENT.items():
        theirs, errors = witnesses[name].to_numpy(), np.full(len(candidates), np.nan)
        for row, (value, near) in enumerate(zip(candidates[name], others, strict=True)):
            differences = np.log(theirs[near] / value)
            differences = differences[np.isfinite(differences)]
            if len(differences) and abs(np.median(differences)) <= limit:
                errors[row] = value * np.median(abs(differences)) / 0.954
            elif len(differences) and name == "density_g_cm3":
                contradicted[row] = True
        candidates[f"{name}_std"] = errors
    return candidates[~contradicted]


def _choose(candidates: pd.DataFrame, witnesses: pd.DataFrame, scale: float) -> pd.DataFrame:
    """Glasses that cover every family and oxide, chosen one at a time by their merit.

    A glass gains by confirmed values, by oxides that few of those chosen have, and by a system
    that the fit never sees. It loses for each one chosen from its system or its publication.
    """
    amounts = candidates[OXIDES]
    # A box of 2,100 atoms cannot hold smaller amounts.
    has_traces = ((amounts > 0) & (amounts < 0.3)).any(axis=1)
    pool = _with_confirmations(
        candidates[~has_traces & candidates["density_g_cm3"].notna()], witnesses
    )
    pool = pool.sample(frac=1, random_state=0)  # so that ties do not go to the alphabet
    confirmed = pool[[f"{name}_std" for name in AGREEMENT]].notna().to_numpy()
    merit = confirmed @ [4.0, 2.0, 1.0] + 0.5 * pool["young_GPa"].notna().to_numpy()
    merit += 1.5 * pool["unseen_system"].to_numpy()
    tests_oxide = pool[OXIDES].to_numpy() >= _TESTS_FROM_MOL_PERCENT
    silica_rich = pool["family"].isin(SILICA_RICH).to_numpy()
    places = Counter({family: round(scale * count) for family, count in TEST_GLASSES.items()})
    available, chosen = np.ones(len(pool), dtype=bool), list[int]()
    while (is_open := available & (pool["family"].map(places).to_numpy() > 0)).any():
        # The tighter aim holds for silica-rich glasses, so an oxide counts most in those.
        times_tested = (tests_oxide[chosen] * np.where(silica_rich, 1, 0.5)[chosen, None]).sum(0)
        novelty = (tests_oxide * 6 * 0.5**times_tested).max(axis=1) + 0.5 * silica_rich
        repeats = sum(
            pool[column].map(Counter(pool[column].iloc[chosen])).to_numpy()
            for column in ("system", "publication")
        )
        best = int(np.where(is_open, merit + novelty - 1.5 * repeats, -np.inf).argmax())
        chosen.append(best)
        places[pool["family"].iloc[best]] -= 1
        replaced = abs(pool[OXIDES].to_numpy() - pool[OXIDES].to_numpy()[best]).sum(axis=1) / 2
        available &= replaced > 3 * SAME_WITHIN_MOL_PERCENT
    table = pool.iloc[chosen].drop(columns=["system", MELT_DENSITY])
    return table.sort_values(["family", "publication", *OXIDES])


if __name__ == "__main__":
    build_tables(*sys.argv[1:])
