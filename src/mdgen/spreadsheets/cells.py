"""Numbers as they stand in the cells of glass scientists' tables."""

import math
import re
import unicodedata
from functools import lru_cache
from numbers import Real
from typing import Any

_NO_VALUE = re.compile(r"[-‐‑‒–—―−.…/]*|n[./]? ?[ad]\.?|nan|none|null", re.IGNORECASE)
#: How an analysis says that it found nothing to speak of.
_UNDETECTED = re.compile(r"b\.?d\.?(?:l\.?)?|tr\.?|traces?|< ?(?:lod|dl|0[.,](?:0\d*|10*))", re.I)
_NUMBER = re.compile(
    r"(?P<value>[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?)"
    r"(?: ?(?:±|\+/-) ?[0-9.,]+| ?\([0-9.,]+\))?"
    r"(?P<unit> ?(?:(?:wt|weight|mass|mole?|at)\.? ?)?%)?",
    re.IGNORECASE,
)


def is_blank(cell: Any) -> bool:
    """Whether a cell holds nothing at all."""
    return cell is None or cell == ""


def read_number(cell: Any) -> float | None:
    """A cell's number, with a decimal point or comma and without its error bar or ``%``.

    Returns NaN for a blank, a dash or ``n/a``, and None for anything else that is no number.
    """
    if isinstance(cell, str):
        return _read_text(cell)
    if cell is None:
        return math.nan
    if isinstance(cell, bool) or not isinstance(cell, Real) or math.isinf(cell):
        return None
    return float(cell)


def read_amount(cell: Any) -> float:
    """A cell's amount: 0 if it is absent or below detection, and NaN if it is unreadable."""
    number = read_number(cell)
    if number is None:
        return 0.0 if _UNDETECTED.fullmatch(str(cell)) else math.nan
    return 0.0 if math.isnan(number) else number


def holds_number(cell: Any) -> bool:
    """Whether a cell holds a number, and not text or nothing."""
    number = read_number(cell)
    return number is not None and not math.isnan(number)


@lru_cache(maxsize=1 << 14)
def _read_text(text: str) -> float | None:
    plain = unicodedata.normalize("NFKC", text)
    if match := _NUMBER.fullmatch(plain.replace("−", "-")):
        number = float(match["value"].replace(",", "."))
        return number if math.isfinite(number) else None
    return math.nan if _NO_VALUE.fullmatch(plain) else None
