"""Results go to standard output; progress and messages go to standard error."""

import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated, Any

import typer

from mdgen.errors import InputError
from mdgen.properties import PROPERTIES

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that exist.")]
Wt = Annotated[bool, typer.Option("--wt", help="The amounts are wt%.")]
Mol = Annotated[bool, typer.Option("--mol", help="The amounts are mol%, or atomic % of elements.")]
IgnoreBelow = Annotated[
    float,
    typer.Option(metavar="PCT", help="Drop unknown components under this %, and list them."),
]
Normalise = Annotated[bool, typer.Option("--normalise", help="Scale each total to 100.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="PROPERTY=HEADING", help="Name the column of a measured property."),
]
StructureFormat = Annotated[
    str | None, typer.Option(metavar="NAME", help="ASE's name for the format, like lammps-data.")
]
Elements = Annotated[
    str | None, typer.Option(metavar="Si,O,...", help="The elements of LAMMPS's types 1, 2, ...")
]
SheetName = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
]
_SECONDS_BETWEEN_LINES = 30.0


def listed_names(text: str | None) -> list[str] | None:
    """The names in an option like ``Si,O``."""
    return None if text is None else text.replace(",", " ").split()


def named_columns(options: list[str] | None) -> dict[str, str]:
    """The heading of each property, from options like ``density=Run 2``."""
    headings = {}
    for text in options or []:
        name, _, heading = text.partition("=")
        if not heading or name in headings:
            raise InputError(f"--column {text}: give each property once, as in density=HEADING")
        headings[name] = heading
    return headings


def print_result(result: Mapping[str, Any] | Sequence[Mapping[str, Any]], as_json: bool) -> None:
    """Print one result as ``key  value`` lines, or a list of them as a table; or either as JSON."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # ± and users' text, whatever the locale
    if as_json:
        print(json.dumps(_plain(result), indent=2, ensure_ascii=False, allow_nan=False))
    else:
        print("\n".join(_lines(_plain(result))))


def readable(columns: Mapping[str, Any]) -> dict[str, Any]:
    """A table's columns for people: each ``_std`` joins its value, as ``2.493 ± 0.021``."""
    shown = {}
    for name, values in columns.items():
        if name.endswith("_std") and name.removesuffix("_std") in columns:
            continue
        kind = values.dtype.kind if hasattr(values, "dtype") else ""
        if kind == "b":
            values = ["yes" if value else "NO" for value in values]
        elif kind == "f":
            decimals = _decimals(name)
            spreads = columns.get(f"{name}_std", values * math.nan).tolist()
            pairs = zip(values.tolist(), spreads, strict=True)
            values = [_with_spread(value, spread, decimals) for value, spread in pairs]
        shown[name] = values
    return shown


def _decimals(column: str) -> int:
    if column in PROPERTIES:
        return PROPERTIES[column].decimals
    return 1 if column.endswith(("_K", "_MJ_kg")) else 3


def _with_spread(value: float, spread: float, decimals: int) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.{decimals}f}" + ("" if math.isnan(spread) else f" ± {spread:.{decimals}f}")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Show a bar with the time left, and yield ``update(completed, total, description=None)``.

    The first update says where the work starts, so that a resumed run gets a true estimate.
    A log file gets a plain line now and then in place of the bar.
    """
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console,
        disable=not console.is_terminal,
        speed_estimate_period=3600,
        refresh_per_second=2,
        redirect_stdout=False,
        transient=True,
    )
    bar.add_task(description, total=None)
    (task,), next_line_seconds = bar.tasks, _SECONDS_BETWEEN_LINES

    def update(completed: float, total: float, description: str | None = None) -> None:
        nonlocal next_line_seconds
        if task.total is None:
            bar.reset(task.id, completed=completed, total=total)  # type: ignore[arg-type]
        bar.update(task.id, completed=completed, total=total, description=description)
        if bar.disable and task.time_remaining and (task.elapsed or 0) >= next_line_seconds:
            next_line_seconds = (task.elapsed or 0) + _SECONDS_BETWEEN_LINES
            left = timedelta(seconds=task.time_remaining)
            print(f"{task.description}: {task.percentage:.0f}%, {left} left", file=sys.stderr)

    with bar:
        yield update


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, with NaN as null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return None if value != value else value
    return value if value is None or isinstance(value, int | str) else str(value)


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict) and value:
        width = max(map(len, value))
        return [
            f"{'' if number else key:<{width}}  {line}"
            for key, item in value.items()
            for number, line in enumerate(_lines(item))
        ]
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        header = list(dict.fromkeys(key for row in value for key in row))
        rows = [[_text(row.get(key)) for key in header] for row in value]
        return _columns([list(map(_printable, header)), *rows], str.ljust)
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        return _columns([[_text(cell, ".2f") for cell in row] for row in value], str.rjust)
    return [_text(value)]


def _columns(rows: list[list[str]], justify: Callable[[str, int], str]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(justify, row, widths, strict=False)).rstrip() for row in rows]


def _text(value: Any, float_format: str = ".5g") -> str:
    if value in (None, [], {}):
        return "-"
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return format(value, float_format) if isinstance(value, float) else _printable(str(value))


def _printable(text: str) -> str:
    """A line break in a user's cell must not break a table, nor an escape code reach the screen."""
    return text if text.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
