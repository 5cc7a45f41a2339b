"""The option ``--cell A [B C]``, which takes one, three or six numbers."""

import re
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from mdgen.errors import InputError

Cell = Annotated[
    str | None,
    Option(metavar="A [B C]", help="Edges in Å, for a file without a cell. Angles may follow."),
]
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")


class CommandWithCell(TyperCommand):
    """Joins the numbers after ``--cell`` into one value, since an option takes a fixed count."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in arguments:
            follows_a_size = len(joined) >= 2 and joined[-2] == "--cell"
            if follows_a_size and _NUMBER.fullmatch(argument):
                joined[-1] += f" {argument}"
            else:
                joined.append(argument)
        return super().parse_args(context, joined)


def cell_sizes(text: str | None) -> list[float] | None:
    """The numbers that were given to ``--cell``."""
    if text is None:
        return None
    try:
        return [float(size) for size in text.split()]
    except ValueError:
        raise InputError(f"--cell must be like 21.4 or 20 20 30.5, not '{text}'") from None
