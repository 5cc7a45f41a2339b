"""``mdgen screen``."""

import shlex
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mdgen.cli.printing import AsJson, Force, print_result, progress_bar, readable
from mdgen.errors import InputError

if TYPE_CHECKING:
    from mdgen.api.screen import ScreenResult


def screen(
    oxides: Annotated[
        list[str], Argument(metavar="OXIDE...", help="Such as Na2O CaO Al2O3, beside the host.")
    ],
    host: Annotated[str, Option(metavar="OXIDE", help="Fills up to 100 mol%.")] = "SiO2",
    min_host: Annotated[
        float | None, Option(metavar="PCT", help="The least host, in mol%.  [default: 65]")
    ] = None,
    step: Annotated[float, Option(metavar="PCT", help="The grid's spacing, in mol%.")] = 1,
    minimum: Annotated[
        list[str] | None,
        Option("--min", metavar="NAME=X", help="Such as Na2O=10 or young=80. Repeat it for more."),
    ] = None,
    maximum: Annotated[
        list[str] | None,
        Option("--max", metavar="NAME=X", help="Such as Al2O3=15 or density=2.6."),
    ] = None,
    rank: Annotated[
        str,
        Option(metavar="NAME", help="E/density, young, bulk, shear, poisson, or density (lowest)."),
    ] = "E/density",
    reverse: Annotated[bool, Option("--reverse", help="Rank from the other end.")] = False,
    in_range: Annotated[
        bool, Option("--in-range", help="Only glasses in the model's training range.")
    ] = False,
    top: Annotated[int, Option(metavar="N", help="The length of the shortlist.")] = 10,
    model: Annotated[
        str, Option(metavar="NAME|FILE", help="calibrated, md, gbm-lasso or your own.")
    ] = "calibrated",
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="DIR", help="By default a new folder: screen, screen-2 ..."),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Search a grid of compositions for the best glasses.

    It writes their table, the Pareto front, a plot, and a campaign that checks the best by MD.
    """
    from mdgen.api.predict import as_rows
    from mdgen.api.screen import screen as run_screen

    with progress_bar("Screening") as update:
        result = run_screen(
            oxides,
            host=host,
            min_host=min_host,
            step=step,
            minimum=_pairs(minimum or [], "--min"),
            maximum=_pairs(maximum or [], "--max"),
            rank=rank,
            reverse=reverse,
            in_range=in_range,
            top=top,
            model=model,
            out=out or _new_folder(),
            force=force,
            on_progress=update,
        )
    if as_json:
        summary = {"screened": result.screened, "passed": result.passed, "rank": result.goal.rank}
        lists = {name: as_rows(result.tables[name]) for name in ("best", "pareto")}
        print_result(summary | lists | {"files": result.files}, as_json)
    else:
        _print_summary(result)
    if not (inside := result.tables["best"]["in_training_range"]).all():
        print(
            f"Outside the model's training range: {(~inside).sum()} of the best {len(inside)}. "
            f"--in-range passes over such glasses.",
            file=sys.stderr,
        )


def _pairs(written: list[str], option: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in written:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or name in pairs:
            raise InputError(f"{option} {text}: give each bound once, like {option} density=2.6")
        pairs[name] = value
    return pairs


def _new_folder() -> Path:
    names = (Path("screen" if number == 1 else f"screen-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _print_summary(result: ScreenResult) -> None:
    from mdgen.api.predict import as_rows

    goal, best, listed = result.goal, result.tables["best"], len(result.tables["table"]["rank"])
    bounded = goal.bounds or goal.in_range_only
    print(f"{result.title}; {result.passed:,} meet the bounds" if bounded else result.title)
    print(f"{'Lowest' if goal.lowest_first else 'Highest'} {goal.rank}:\n")
    names = dict.fromkeys(["rank", "composition", "density_g_cm3", "young_GPa", goal.rank])
    shown = readable(best)
    print_result(
        as_rows({name: shown[name] for name in [*names, *goal.bounds, "in_training_range"]}), False
    )
    files = {key: str(path) for key, path in result.files.items()}
    if listed < result.passed:
        files["table"] += f" (the best {listed:,})"
    print()
    print_result(files, as_json=False)
    folder = shlex.quote(str(result.files["campaign"].parent))
    print(f"\nTo check these by MD: mdgen run -d {folder}")
