"""Finds the parts of a glass among the columns whose headings name no oxide."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mdgen.spreadsheets.cells import read_amount
from mdgen.spreadsheets.headings import MOL, WT, AmountHeading, read_heading
from mdgen.units import Floats

_ROUNDING, _MOST_EXCESS = 2e-4, 0.01  # of the whole
_LOSS = re.compile(r"(?i)l\.?o\.?i\b|loss")  # on ignition, so it is not in the glass
_LUMPED = re.compile(r"(?:[RM][2₂]?O[23₂₃]?|(?:\w+O[0-9₀-₉]? ?\+ ?)+\w+O[0-9₀-₉]?)(?![\w/])")


def unrecognised_parts(
    totals: Floats, others: Mapping[str, list[Any]]
) -> dict[AmountHeading, Floats]:
    """Those of `others` that belong to the glass, whose recognised amounts have these `totals`.

    They are the columns that hold just what each row lacks of 100, alone or together, as
    ``Alumina`` may. Or they are named like ``Se``, ``R2O`` or ``Na2O+K2O`` and fit into the total.
    Since ``K`` or ``Co`` can mean something else, those need a unit or must bring it nearer 100.
    """
    whole = 100 if (totals > 2).any() else 1
    lacking, slack = whole - totals, whole * _ROUNDING
    room = lacking + whole * _MOST_EXCESS
    fitting = {
        name: values
        for name, cells in others.items()
        if 0 <= read_amount(cells[0]) <= room[0]  # spares reading most columns
        for values in [np.fromiter(map(read_amount, cells), float)]
        if values.any() and ((values >= 0) & (values <= room)).all()
    }
    found = [name for name, values in fitting.items() if _is_named(name, values, lacking)]
    within = [name for name, values in fitting.items() if (values <= lacking + slack).all()]
    for names in [*([name] for name in within), within] if lacking.max() > 3 * slack else ():
        if (abs(sum(fitting[name] for name in names) - lacking) <= slack).all():
            found += [name for name in names if not _LOSS.match(name)]
            break
    return {
        AmountHeading("foreign", _short(name)): fitting[name] for name in fitting if name in found
    }


def _is_named(heading: str, values: Floats, lacking: Floats) -> bool:
    element = read_heading(heading, elements=True)
    if not (element or _LUMPED.match(heading)) or (element and element.bases - {WT, MOL}):
        return False
    return bool((element and "%" in heading) or abs(lacking - values).sum() < abs(lacking).sum())


def _short(heading: str) -> str:
    element = read_heading(heading, elements=True)
    return element.name if element else heading
