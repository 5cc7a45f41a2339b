"""Reads a user's own table of glasses and their measured properties, in mdgen's units."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.experiments.measured_headings import property_and_unit, unit_in
from mdgen.properties import MECHANICAL, PROPERTIES, Conversion
from mdgen.spreadsheets.composition_table import CompositionTable
from mdgen.spreadsheets.read_compositions import read_compositions
from mdgen.spreadsheets.wt_or_mol import OWN_RESULT_COLUMNS

#: `predict` adds this to a user's column that has the name of one of its results.
_GIVEN = "_given"
_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class MeasuredGlasses:
    """The glasses of a table that have a measurement, and an account of everything else in it.

    Attributes
    ----------
    table
        Those glasses. It gives their compositions, and the row that each came from.
    values
        For each property's key, an array of shape (glasses,) in the key's unit. It is NaN where
        the glass has no measurement.
    headings
        For each property's key, the heading of its column.
    unused_columns
        The headings of the columns that hold neither the composition nor a property.
    rows_without_measurement
        How many further glasses the table has.
    unusable
        The place and cause of each row or measurement that was left out as faulty.
    """

    table: CompositionTable
    values: dict[str, Floats]
    headings: dict[str, str]
    unused_columns: list[str]
    rows_without_measurement: int
    unusable: list[str]


def read_measured_glasses(
    source: Any,
    *,
    properties: Collection[str] = MECHANICAL,
    columns: Mapping[str, str] | None = None,
    wt: bool = False,
    mol: bool = False,
    known: Collection[str] | None = None,
    ignore_below: float = 0,
    normalise: bool = False,
    sheet: str | None = None,
) -> MeasuredGlasses:
    """Read oxide glasses and their measured density, moduli and other properties.

    A faulty row or measurement does not stop the others. It is listed in ``unusable``.

    Parameters
    ----------
    source, wt, mol, known, ignore_below, normalise, sheet
        As for `read_compositions`.
    properties
        The keys of the properties to read. Columns of any other are listed as unused.
    columns
        Names the column of a property whose heading is not understood, as in
        ``{"density": "Archimedes, run 2 (kg/m3)"}``. The unit is taken from the heading.

    Raises
    ------
    InputError
        If the table cannot be read, has no measurement, gives one in an unknown unit, or has two
        columns of one property.
    """
    named = {_property_key(name, properties): heading for name, heading in (columns or {}).items()}
    named_headings = {_comparable(heading) for heading in named.values()}
    table = read_compositions(
        source,
        wt=wt,
        mol=mol,
        known=known,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        other=lambda heading: _comparable(heading) in named_headings,
        strict=False,
    )
    unusable = table.error_lines()
    table = table.usable()

    values: dict[str, Floats] = {}
    headings: dict[str, str] = {}
    for heading, (key, conversion) in _measured_columns(table, properties, named).items():
        measured, faults = _read_column(table, heading, key, conversion)
        unusable += faults
        if np.isnan(measured).all():
            continue
        if key in values:
            choice = option("columns", {PROPERTIES[key].short_names[0]: "HEADING"})
            raise InputError(
                f"the columns '{headings[key]}' and '{heading}' both hold {key}: "
                f"choose one with {choice}, or give repeats a row each"
            )
        values[key], headings[key] = measured, heading
    if not values:
        raise _no_measurements(table, unusable)

    rows = np.flatnonzero(np.isfinite(list(values.values())).any(axis=0))
    return MeasuredGlasses(
        table=table.select(rows.tolist()),
        values={key: measured[rows] for key, measured in values.items()},
        headings=headings,
        unused_columns=[name for name in table.other_columns if name not in headings.values()],
        rows_without_measurement=len(table) - len(rows),
        unusable=unusable,
    )


def _property_key(name: str, properties: Collection[str]) -> str:
    for key in properties:
        if name.strip().lower() in (key.lower(), *PROPERTIES[key].short_names):
            return key
    choices = ", ".join(PROPERTIES[key].short_names[0] for key in properties)
    raise InputError(f"{option('columns')}: '{name}' is no property; choose from {choices}")


def _comparable(heading: str) -> str:
    return " ".join(heading.lower().split())


def _measured_columns(
    table: CompositionTable, properties: Collection[str], named: Mapping[str, str]
) -> dict[str, tuple[str, Conversion]]:
    """For each heading of a measured property, its key and the conversion of its unit."""
    found = {}
    for key, wanted in named.items():
        matches = [name for name in table.other_columns if _comparable(name) == _comparable(wanted)]
        if not matches:
            raise InputError(f"there is no column '{wanted}', only {_other_columns(table)}")
        if matches[0] in found:
            raise InputError(f"the column '{wanted}' is named for two properties")
        found[matches[0]] = (key, unit_in(matches[0], PROPERTIES[key]))
    to_find = [key for key in properties if key not in named]
    for heading in table.other_columns:
        if heading in found or _is_predicted(heading, table):
            continue
        if meaning := property_and_unit(heading.removesuffix(_GIVEN), to_find):
            found[heading] = meaning
    return found


def _is_predicted(heading: str, table: CompositionTable) -> bool:
    """Whether mdgen wrote the column. One of its other results then stands beside it."""
    key = heading.removesuffix(_GIVEN)
    # A result that went through `predict` again has had the same ending added to every column.
    ending = heading.removeprefix(key)
    return key in PROPERTIES and any(name + ending in table.columns for name in OWN_RESULT_COLUMNS)


def _read_column(
    table: CompositionTable, heading: str, key: str, conversion: Conversion
) -> tuple[Floats, list[str]]:
    """A column's values, and a line on each one that is left out because no glass can have it."""
    faults: dict[int, str] = {}
    values = conversion(table.numbers(heading, faults))
    least, most = PROPERTIES[key].bounds
    for row in np.flatnonzero((values <= least) | (values >= most)).tolist():
        cell = table.columns[heading][row]
        faults[row] = f"{heading} cannot be {cell}; leave the cell blank if it was not measured"
        values[row] = np.nan
    return values, [f"{table.where(row)}: {cause}" for row, cause in sorted(faults.items())]


def _other_columns(table: CompositionTable) -> str:
    return ", ".join(f"'{name}'" for name in table.other_columns[:_MOST_LISTED]) or "none"


def _no_measurements(table: CompositionTable, unusable: list[str]) -> InputError:
    naming = option("columns", {"density": "HEADING"})
    message = (
        "no column holds measurements: head them like 'Density (g/cm3)', 'E (GPa)', 'G (GPa)', "
        f"'K (GPa)' or 'Poisson ratio', or name one with {naming}"
        f". The other columns are: {_other_columns(table)}"
    )
    return InputError(f"{message}. Left out: {unusable[0]}" if unusable else message)
