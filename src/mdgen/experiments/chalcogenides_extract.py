"""Builds the chalcogenide extract: ``python -m mdgen.experiments.chalcogenides_extract OUT``."""

import sys
from pathlib import Path

import pandas as pd
from ase.data import chemical_symbols

from mdgen.experiments.sciglass_extract import (
    pinned_source,
    publications,
    source_table,
    write_extract,
)

#: How far from 100 the listed mol% may total. Beyond it something was left out.
TOTAL_TOLERANCE_PERCENT = 0.05
_KEYS = ["Kod", "GlasNo"]
_INDICES = {"ND300": "index_visible", "nd300low": "index_near", "nd300hi": "index_infrared"}


def build_chalcogenide_extract(out: str | Path, wheel: str | Path | None = None) -> int:
    """Write the extract as a gzipped CSV file, and return its number of rows.

    `wheel` is a copy of the source, as for `build_sciglass_extract`.
    """
    with pinned_source(wheel) as source:
        table = chalcogenide_table(source)
    write_extract(table, out)
    return len(table)


def chalcogenide_table(wheel: Path) -> pd.DataFrame:
    """The glasses with S, Se or Te and no oxygen that have a Tg, an expansion or an index.

    No value decides on a row.
    """
    atoms = source_table(wheel, "select_AtMol", None).set_index(_KEYS)
    atoms.columns = [chemical_symbols[int(number)] for number in atoms.columns]
    atoms = atoms[atoms[["S", "Se", "Te"]].any(axis=1) & (atoms["O"] == 0)]
    properties = ["TG", "ANY_TEC", *_INDICES]
    measured = source_table(wheel, "select_SciGK", ["KOD", "GLASNO", "Author", "Year", *properties])
    rows = (
        measured.dropna(subset=properties, how="all")
        .drop_duplicates()
        .join(atoms, on=["KOD", "GLASNO"], how="inner")
        .merge(
            source_table(wheel, "select_Gcomp", [*_KEYS, "Composition"]),
            left_on=["KOD", "GLASNO"],
            right_on=_KEYS,
        )
    )
    # The atomic percentages were scaled to 100, so only the recipe shows what is missing.
    totals = rows["Composition"].map(lambda text: sum(map(float, text.split("\x7f")[4::4])))
    rows = rows[(totals - 100).abs() <= TOTAL_TOLERANCE_PERCENT]
    labels = {
        "source_id": rows["KOD"],
        "glass_id": rows["GLASNO"],
        "publication": publications(rows),
    }
    amounts = rows[atoms.columns]
    parts = (
        pd.DataFrame(labels),
        amounts.where(amounts > 0).dropna(axis=1, how="all"),
        pd.DataFrame({"tg_K": rows["TG"] + 273.15, "expansion_ppm_K": rows["ANY_TEC"] / 10}),
        rows[list(_INDICES)].rename(columns=_INDICES),
    )
    return pd.concat(parts, axis=1).sort_values(list(labels), ignore_index=True)


if __name__ == "__main__":
    print(build_chalcogenide_extract(*sys.argv[1:]), "rows")
