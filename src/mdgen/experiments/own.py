"""Finds the measured properties in a user's table, by their headings, in mdgen's units."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from mdgen.errors import InputError
from mdgen.properties import PROPERTIES, Conversion
from mdgen.spreadsheets.table import CompositionTable
from mdgen.units import Floats

_SYMBOL = "(?:rho|nu|[ρdeygkbsνvμσ])?"
_GIVEN = "_given"  # what predict adds to a user's column that has a result's name
_NO_MEASUREMENT = re.compile(
    r"±|\+/?-|(?<![a-z])(?:std|stdev|sd|err|errors?|unc\w*|dev\w*|sigma|delta|pred\w*|calc\w*"
    r"|model\w*|target|theor\w*|sim\w*|md|specific(?! gravity)|melt|liquid)(?![a-z])|δ"
    r"|(?<![0-9.])(?:[1-9][0-9]{2,3} ?°? ?c|(?:[4-9]|[1-9][0-9])[0-9]{2} ?k)(?![a-z])"  # hot
)
_FILLER = re.compile(
    r"(?<![a-z])(?:measured|meas|experimental|exp|mean|average|avg|in(?!3)|at|rt)(?![a-z])"
    r"|(?<![0-9])2[0-5] ?°? ?c(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Measurement:
    """A column's heading, and its values in g/cm³ or GPa, NaN where there is none."""

    heading: str
    values: Floats


def read_measurements(table: CompositionTable) -> dict[str, Measurement]:
    """By property, the columns that hold some. A heading with no unit means g/cm³ or GPa.

    Raises
    ------
    InputError
        For an unknown unit, two columns of one property, or a value that no solid has.
    """
    found: dict[str, Measurement] = {}
    for heading in table.other_columns:
        if _is_predicted(heading, table) or not (meaning := _meaning(heading.removesuffix(_GIVEN))):
            continue
        name, convert = meaning
        values = convert(table.numbers(heading))
        if np.isnan(values).all():
            continue
        if name in found:
            raise InputError(
                f"the columns '{found[name].heading}' and '{heading}' both hold {name}: "
                "keep one, or give repeats a row each"
            )
        least, most = PROPERTIES[name].bounds
        for row in np.flatnonzero((values <= least) | (values >= most)).tolist():
            raise InputError(
                f"{table.where(row)}: {heading} cannot be {table.columns[heading][row]}; "
                "leave the cell blank if it was not measured"
            )
        found[name] = Measurement(heading, values)
    return found


def _is_predicted(heading: str, table: CompositionTable) -> bool:
    """Whether predict, screen or suggest wrote the column, as a mark beside it shows."""
    name = heading.removesuffix(_GIVEN)
    marks = (mark + heading.removeprefix(name) for mark in ("in_training_range", "variance_left"))
    return name in PROPERTIES and any(mark in table.columns for mark in marks)


def _meaning(heading: str) -> tuple[str, Conversion] | None:
    """The property, and the conversion to its unit; None for a column of anything else."""
    text = unicodedata.normalize("NFKC", heading[:200]).lower().replace("é", "e")
    if _NO_MEASUREMENT.search(text):
        return None
    text = _FILLER.sub(" ", text)
    letters = _letters(text)
    bare, *brackets = map(_letters, re.split(r"[(\[]", text))
    for name, known in PROPERTIES.items():
        pattern, units = known.headings, known.unit.spellings
        spelled = f"(?:{pattern})|(?=.{{5}}){_SYMBOL}(?=..)(?:{pattern}){_SYMBOL}"
        for unit in sorted(units, key=len, reverse=True):
            if letters.endswith(unit) and re.fullmatch(spelled, letters.removesuffix(unit)):
                return name, units[unit]
        stated = [units[each] for each in brackets if each and each in units]
        if stated and known.keywords and re.search(known.keywords, bare):
            return name, stated[0]
        if len(bare) > 2 and re.fullmatch(spelled, bare):
            raise InputError(
                f"the unit in the heading '{heading}' is unknown: write {known.unit.advice}"
            )
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
