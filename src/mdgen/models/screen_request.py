"""Reads what a screen is asked for: its oxides, its bounds and its ranking."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from mdgen.chemistry.lazy_grid import MOST_COUNTED, Lattice
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError, option
from mdgen.models.screening import SPECIFIC_MODULUS
from mdgen.properties import PROPERTIES
from mdgen.spreadsheets.cell_numbers import read_number
from mdgen.spreadsheets.oxide_headings import component
from mdgen.spreadsheets.wt_mol_labels import MOL, stated_bases

MAX_GLASSES = 50_000_000
DEFAULT_MIN_HOST = 65.0
_SPECIFIC_MODULUS_NAMES = ("E/density", "E/rho", "young/density", "specific", "specific_modulus")
#: The least and the most of each oxide or property.
Bounds = dict[str, tuple[float, float]]


def property_name(written: str, argument: str, screened: Collection[str]) -> str:
    """The key among `screened` that ``young``, ``E`` or ``young_GPa`` stands for.

    `argument` is the keyword in which the user wrote it, for the message of an error.
    """
    for key in screened:
        names = [name.lower() for name in (key, *_short_names(key))]
        if written.strip().lower() in names:
            return key
    choices = ", ".join(_short_names(key)[0] for key in screened)
    raise InputError(f"{option(argument)}: '{written}' is not one of {choices}")


def _short_names(key: str) -> tuple[str, ...]:
    return _SPECIFIC_MODULUS_NAMES if key == SPECIFIC_MODULUS else PROPERTIES[key].short_names


def named_oxides(written: str | Sequence[str], known: Collection[str]) -> list[str]:
    """Formulas among `known`, from names or from a system like Na2O-CaO-SiO2."""
    text = written if isinstance(written, str) else " ".join(written)
    names = [parse_oxide(name).formula for name in re.findall(r"[^-–—\s,]+", text)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice")
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"the model was not trained on {unknown[0]}; it knows {', '.join(known)}")
    return names


def screened_oxides(written: str | Sequence[str], host: str, known: Collection[str]) -> list[str]:
    """The host, then the other oxides."""
    hosts = named_oxides(parse_oxide(host).formula, known)
    oxides = list(dict.fromkeys([*hosts, *named_oxides(written, known)]))
    if len(oxides) < 2:
        raise InputError(f"name at least one oxide beside the host, {oxides[0]}")
    return oxides


def read_bounds(
    minimum: Mapping[str, Any],
    maximum: Mapping[str, Any],
    oxides: Sequence[str],
    screened: Collection[str],
) -> Bounds:
    """The least and most of each oxide and property that is named; infinite at an open end."""
    ends: tuple[dict[str, float], dict[str, float]] = ({}, {})
    for argument, given, end in zip(("minimum", "maximum"), (minimum, maximum), ends, strict=True):
        for written, cell in given.items():
            part = component(written.strip())
            name = (
                part.name
                if part and part.kind == "oxide"
                else property_name(written, argument, screened)
            )
            value = read_number(cell)
            if value is None or math.isnan(value):
                raise InputError(f"{option(argument)} {written}: '{cell}' is not a number")
            if stated_bases(cell) - {MOL}:
                raise InputError(
                    f"{option(argument)} {written}={cell}: bounds on oxides are in mol%"
                )
            if name in end:
                raise InputError(f"{option(argument)} {name} is given twice")
            if name not in screened and name not in oxides:
                raise InputError(f"{option(argument)} {name}: it is not among {', '.join(oxides)}")
            if name in oxides and not 0 <= value <= 100:
                raise InputError(
                    f"{option(argument)} {name} must be from 0 to 100 mol%, not {value:g}"
                )
            end[name] = value
    least, most = ends
    bounds = {name: (least.get(name, -math.inf), most.get(name, math.inf)) for name in least | most}
    for name, (low, high) in bounds.items():
        if low > high:
            raise InputError(
                f"{option('minimum', {name: low})} is above {option('maximum', {name: high})}"
            )
    return bounds


def checked_lattice(
    oxides: Sequence[str], bounds: Bounds, min_host: float | None, step: float
) -> Lattice:
    """The grid within the bounds on amounts, unless it is empty or too large."""
    ranges = {name: bounds.get(name, (-math.inf, math.inf)) for name in oxides}
    host, (least, most) = oxides[0], ranges[oxides[0]]
    if min_host is None:
        min_host = least if least >= 0 else DEFAULT_MIN_HOST
    elif least >= 0 and least != min_host:
        raise InputError(
            f"{option('min_host')} is {min_host:g}, but {option('minimum')} {host} is {least:g}: "
            "give one"
        )
    if 0 < min_host < 1 or not 0 <= min_host <= 100:
        raise InputError(
            f"{option('min_host')} is in mol%, so 0 or from 1 to 100, not {min_host:g}"
        )
    ranges[host] = (min_host, most)
    ranges = {name: (max(low, 0), min(high, 100)) for name, (low, high) in ranges.items()}
    lattice = Lattice(ranges, step)
    if lattice.size == 0:
        listed = ", ".join(f"{name} {low:g} to {high:g}" for name, (low, high) in ranges.items())
        raise InputError(
            f"no glass on a {step:g} mol% grid has {listed} mol%: "
            f"change {option('min_host')} or a bound"
        )
    if lattice.size > MAX_GLASSES:
        over = "over " if lattice.size == MOST_COUNTED else ""
        raise InputError(
            f"the grid has {over}{lattice.size:,} glasses, and "
            f"the limit is {MAX_GLASSES:,}: raise {option('step')} or {option('min_host')}, "
            f"or bound an oxide with {option('maximum')}"
        )
    return lattice
