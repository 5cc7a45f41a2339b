"""Finds the measured properties in a user's table, by their headings, in mdgen's units."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from mdgen.errors import InputError
from mdgen.spreadsheets.table import CompositionTable
from mdgen.units import Floats

_MODULUS = "(?:modul(?:us|e)?|mod)"
#: Headings without their unit, in lower case, with nothing but letters and digits.
_NAMES = {
    "density_g_cm3": "(?:bulk|mass|glass)?(?:densit[ye]|dens|dichte)|rho|ρ|d|specificgravity|sg",
    "young_GPa": f"(?:youngs?|elastic|elasticity|e){_MODULUS}?|{_MODULUS}ofelasticity|ym",
    "shear_GPa": f"(?:shear|rigidity|schub|g){_MODULUS}?|{_MODULUS}ofrigidity",
    "bulk_GPa": f"(?:bulk|compression|k){_MODULUS}?|b",
    "poisson": "poissons?(?:ratio|coefficient|number|zahl)?|nu|ν",
}
_SYMBOL = "(?:rho|nu|[ρdeygkbsνvμσ])?"
#: With a unit of the right kind, these are enough, whatever else the heading says.
_KEYWORDS = {
    "density_g_cm3": "density",
    "young_GPa": "young|elasticmodulus",
    "shear_GPa": "shearmodulus",
    "bulk_GPa": "bulkmodulus",
}
_GIVEN = "_given"  # what predict adds to a user's column that has a result's name
_PSI_GPA = 6.894757e-6
_DENSITY_UNITS = {
    "kgm3": 1e-3,
    "kgdm3": 1,
    "kgl": 1,
    "gcm3": 1,
    "gcc": 1,
    "gml": 1,
    "lbin3": 27.6799,
}
_MODULUS_UNITS = {"gpa": 1, "mpa": 1e-3, "kpa": 1e-6, "pa": 1e-9, "kbar": 0.1, "mbar": 100}
_MODULUS_UNITS |= {"knmm2": 1, "nmm2": 1e-3, "103nmm2": 1, "gnm2": 1, "kgfmm2": 9.80665e-3}
_MODULUS_UNITS |= {"psi": _PSI_GPA, "ksi": 1e3 * _PSI_GPA, "mpsi": 1e6 * _PSI_GPA}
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
        name, factor = meaning
        values = factor * table.numbers(heading)
        if np.isnan(values).all():
            continue
        if name in found:
            raise InputError(
                f"the columns '{found[name].heading}' and '{heading}' both hold {name}: "
                "keep one, or give repeats a row each"
            )
        most = 0.5 if name == "poisson" else np.inf
        for row in np.flatnonzero((values <= 0) | (values >= most)).tolist():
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
    return name in _NAMES and any(mark in table.columns for mark in marks)


def _meaning(heading: str) -> tuple[str, float] | None:
    """The property, and the factor to its unit; None for a column of anything else."""
    text = unicodedata.normalize("NFKC", heading[:200]).lower().replace("é", "e")
    if _NO_MEASUREMENT.search(text):
        return None
    text = _FILLER.sub(" ", text)
    letters = _letters(text)
    for name, pattern in _NAMES.items():
        spelled = f"(?:{pattern})|(?=.{{5}}){_SYMBOL}(?=..)(?:{pattern}){_SYMBOL}"
        units = {"density_g_cm3": _DENSITY_UNITS, "poisson": {}}.get(name, _MODULUS_UNITS)
        for unit, factor in sorted({"": 1, **units}.items(), key=lambda each: -len(each[0])):
            if letters.endswith(unit) and re.fullmatch(spelled, letters.removesuffix(unit)):
                return name, factor
        bare, *brackets = map(_letters, re.split(r"[(\[]", text))
        stated = [units[each] for each in brackets if each in units]
        if stated and re.search(_KEYWORDS[name], bare):
            return name, stated[0]
        if len(bare) > 2 and re.fullmatch(spelled, bare):
            wanted = {"density_g_cm3": "g/cm3 or kg/m3", "poisson": "none"}.get(name, "GPa or MPa")
            raise InputError(f"the unit in the heading '{heading}' is unknown: write {wanted}")
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
