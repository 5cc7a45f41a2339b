"""The glasses that a fit learns from, and those that it is scored on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdgen.errors import InputError
from mdgen.experiments.potential_glasses import OXIDES, POSSIBLE, load_potential_glasses
from mdgen.experiments.user_measurements import MeasuredGlasses, read_measured_glasses
from mdgen.fitting.selection import MEASURED, distinct_glasses

MOST_ROWS = 100_000
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 100


class Measurements(NamedTuple):
    """Two tables of `distinct_glasses`, and what the user should know of how they were read."""

    training: pd.DataFrame
    held_out: pd.DataFrame
    unused_columns: list[str]
    unusable: list[str]


def sciglass_measurements() -> Measurements:
    """SciGlass's training publications, and the validation glasses. The test is no part of it."""
    columns = ["publication", *OXIDES, *MEASURED]
    training = load_potential_glasses("training").filter(items=columns)
    held_out = load_potential_glasses("validation").filter(items=columns)
    return Measurements(distinct_glasses(training), distinct_glasses(held_out), [], [])


def own_measurements(table: Any, seed: int, **reading: Any) -> Measurements:
    """A user's table, with a random fifth of its compositions held out, but at most 100.

    `reading` goes to `read_measured_glasses`.
    """
    read = read_measured_glasses(table, properties=MEASURED[:4], **reading)
    if len(read.table) > MOST_ROWS:
        raise InputError(f"the table has {len(read.table):,} rows, but the limit is {MOST_ROWS:,}")
    _check_values(read)
    mol_percent = pd.DataFrame(100 * read.table.fractions, columns=read.table.components).round(2)
    glasses = distinct_glasses(mol_percent.assign(**read.values))
    order = np.random.default_rng(seed).permutation(len(glasses))
    count = min(max(1, round(_HELD_OUT_SHARE * len(glasses))), _MOST_HELD_OUT)
    held_out, training = glasses.iloc[np.sort(order[:count])], glasses.iloc[np.sort(order[count:])]
    return Measurements(training, held_out, read.unused_columns, read.unusable)


def _check_values(read: MeasuredGlasses) -> None:
    """A wrong unit would otherwise show only after the whole fit."""
    for name, values in read.values.items():
        lowest, highest = POSSIBLE.get(name, (0, np.inf))
        impossible = np.flatnonzero((values < lowest) | (values > highest))
        if len(impossible):
            row = int(impossible[0])
            raise InputError(
                f"{read.table.where(row)}: '{read.headings[name]}' gives {name} = {values[row]:g}, "
                f"but oxide glasses have {lowest:g} to {highest:g}. Correct it, or give the "
                f"column's true unit in its heading, as in 'Density (kg/m3)' or 'E (MPa)'"
            )
