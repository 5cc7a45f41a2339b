"""What a page is made of. A block that is a plain string is a paragraph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Series:
    """Data of one colour. `style` is ``line``, ``points``, ``joined``, ``dots`` or ``bars``."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: str = "points"
    colour: int = 0
    #: Half the height of each error bar, or NaN.
    errors: ArrayLike | None = None
    #: What each point is, for its tooltip.
    names: Sequence[str] | None = None


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    series: Sequence[Series]
    title: str = ""
    #: Labels at these places on the x axis, and none elsewhere.
    x_ticks: dict[float, str] = field(default_factory=dict)
    #: Values above this are cut off.
    y_most: float | None = None
    #: Same range on both axes, with the diagonal drawn.
    parity: bool = False
    #: Whether it names its own series, which `Charts` otherwise does once for all.
    legend: bool = False


@dataclass(frozen=True)
class Ternary:
    """Values over three oxides. `mol_percent` is (glasses, 3), and NaN marks a failed glass."""

    oxides: Sequence[str]
    mol_percent: ArrayLike
    values: ArrayLike
    names: Sequence[str]
    label: str


@dataclass(frozen=True)
class Charts:
    charts: Sequence[Chart | Ternary]

    @property
    def legend(self) -> dict[str, int]:
        """The colour of each label."""
        shared = [x for x in self.charts if isinstance(x, Chart) and not x.legend]
        return {x.label: x.colour for chart in shared for x in chart.series if x.label}


@dataclass(frozen=True)
class Table:
    """Cells are text. The first `labels` columns are set left, and the numbers after them right."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1


@dataclass(frozen=True)
class Tabs:
    panels: dict[str, list[Block]]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Listing:
    """Text in a fixed width, folded away under its `summary`."""

    summary: str
    text: str


Block = str | Charts | Table | Tabs | Heading | Listing


def formula(text: str) -> str:
    """``75SiO2-25Na2O`` with subscripts."""
    return re.sub(r"(?<=[A-Za-z])\d+", lambda digits: digits[0].translate(_SUBSCRIPTS), text)


def number(value: float | None, digits: int, error: float | None = None) -> str:
    """`value` to so many decimals, with its error if it has one; a dash for None or NaN."""
    if value is None or value != value:
        return "–"
    text = f"{value:z.{digits}f}"
    return text if error is None or error != error else f"{text} ± {error:.{digits}f}"
