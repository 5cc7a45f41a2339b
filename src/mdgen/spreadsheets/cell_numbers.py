"""Reads the numbers in the cells of glass scientists' tables."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any

from mdgen.chemistry.notation import without_footnote_mark

_NO_VALUE = re.compile(
    r"""
      [-‐‑‒–—―−.…/]*       # nothing, dashes or dots
    | n[./]?\ ?[ad]\.?     # n/a or n.d.
    | nan | none | null
    """,
    re.IGNORECASE | re.VERBOSE,
)
_UNDETECTED = re.compile(
    r"""
      b\.?d\.?(?:l\.?)?                                   # b.d. or bdl
    | tr\.? | traces?
    | (?:<\ ?|b)(?:l\.?o\.?[dq]|l?ld|m?d\.?l|[qr]l)\.?    # <LOD, <LOQ, <DL and the like
    | [<≤]\ ?0[.,](?:0\d*|10*)                            # a limit of at most 0.1
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BALANCE = re.compile(r"bal\.?|balance|rest|remainder", re.IGNORECASE)
_NUMBER = re.compile(
    r"""
    (?P<value> [-+]? (?:[0-9]+[.,]?[0-9]* | [.,][0-9]+) (?:e[-+]?[0-9]+)? )
    (?: \ ?(?:±|\+/-)\ ?[0-9.,]+ | \ ?\([0-9.,]+\) )?     # an error bar: ± 0.3 or (3)
    (?: \ ?(?:(?:wt|weight|mass|mole?|at)\.?\ ?)?% )?     # a unit: % or wt%
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: Marks between thousands that cannot be decimal marks, and the digits that they group.
_GROUPED = re.compile(
    r"""
    [-+]? [1-9][0-9]{0,2} (?:
        (?:,[0-9]{3})+ (?=\.[0-9]) | (?:,[0-9]{3}){2,}        # 2,495.5 or 7,210,000
      | (?:\.[0-9]{3})+ (?=,[0-9]) | (?:\.[0-9]{3}){2,}       # 2.495,5 or 7.210.000
      | (?:[\ '’][0-9]{3})+                                  # 2 495 or 2'495
    ) (?![0-9])
    """,
    re.VERBOSE,
)
_RAISED_DIGIT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]")


@dataclass(frozen=True)
class UncalculatedFormula:
    """A workbook's cell that holds a formula, but not the value that the formula gives."""

    address: str
    formula: str

    def __str__(self) -> str:
        return self.formula


def is_blank(cell: Any) -> bool:
    """Whether a cell holds nothing at all."""
    return cell is None or cell == ""


def is_balance(cell: Any) -> bool:
    """Whether a cell says that its amount is whatever the others leave of the whole."""
    return isinstance(cell, str) and bool(_BALANCE.fullmatch(cell))


def holds_number(cell: Any) -> bool:
    """Whether a cell holds a number, and not text or nothing."""
    number = read_number(cell)
    return number is not None and not math.isnan(number)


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


def decimal_mark(cell: Any) -> str:
    """The point or comma in a number that was written as text. It is empty if there is none."""
    if not isinstance(cell, str) or not holds_number(cell):
        return ""
    mark = re.match(r"[-+−]?[0-9]*([.,])", _ungrouped(unicodedata.normalize("NFKC", cell)))
    return mark[1] if mark else ""


def _ungrouped(text: str) -> str:
    """A number without the marks between its thousands."""
    grouped = _GROUPED.match(text)
    if grouped is None:
        return text
    return re.sub("[,. '’]", "", grouped[0]) + text[grouped.end() :]


@lru_cache(maxsize=1 << 14)
def _read_text(text: str) -> float | None:
    if not text.isascii() and _RAISED_DIGIT.search(text):
        return None  # It is a power or a footnote. In plain characters, 14² would become 142.
    plain = unicodedata.normalize("NFKC", without_footnote_mark(text))
    if match := _NUMBER.fullmatch(_ungrouped(plain.replace("−", "-"))):
        number = float(match["value"].replace(",", "."))
        return number if math.isfinite(number) else None
    return math.nan if _NO_VALUE.fullmatch(plain) else None
