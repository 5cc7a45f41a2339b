"""Leaves out the traces of an analysis, for which a box of ordinary size has no whole atom."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mdgen.chemistry.oxide_formulas import parse_oxide

if TYPE_CHECKING:
    from mdgen.spreadsheets.composition_table import CompositionTable

_TRACE_FRACTION = 0.005


def without_traces(table: CompositionTable, below_percent: float) -> CompositionTable:
    """The table without each oxide that is under this percentage, which its ``ignored`` lists.

    The percentage is by weight or by mole, as each row was written.
    """
    amounts = table.fractions.copy()
    amounts[table.by_weight] *= [parse_oxide(name).molar_mass_g_mol for name in table.components]
    percent = 100 * amounts / amounts.sum(axis=1, keepdims=True)
    # Rounded, so that an amount which was written as the limit itself stays.
    is_trace = (percent > 0) & (percent.round(2) < below_percent)
    if not is_trace.any():
        return table
    ignored = list(table.ignored)
    for row, column in np.argwhere(is_trace):
        trace = f"{percent[row, column]:.2g}% {table.components[column]}"
        ignored[row] = f"{ignored[row]}, {trace}" if ignored[row] else trace
    fractions = np.where(is_trace, 0, table.fractions)
    changed = is_trace.any(axis=1)
    fractions[changed] /= fractions[changed].sum(axis=1, keepdims=True)
    return replace(table, fractions=fractions, ignored=ignored)


def has_traces(mole_fractions: Mapping[str, float]) -> bool:
    """Whether some oxide is so scarce that leaving it out is worth advising."""
    return min(mole_fractions.values()) < _TRACE_FRACTION
