"""Search a grid of compositions for the best glasses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mdgen.api.predict import rounded
from mdgen.campaign.shortlist import shortlist_config
from mdgen.chemistry.composition import Composition
from mdgen.chemistry.lazy_grid import Lattice
from mdgen.errors import InputError, option
from mdgen.files import atomic_write, check_target, user_path
from mdgen.models.base_model import Model, load_model
from mdgen.models.model_choice import DEFAULT_MODEL
from mdgen.models.screen_request import checked_lattice, property_name, read_bounds, screened_oxides
from mdgen.models.screening import (
    Columns,
    ScreenFindings,
    ScreenGoal,
    possible_predictions,
    screened_properties,
    search_grid,
    take,
)
from mdgen.spreadsheets.write_table import write_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MAX_ROWS = 100_000
MAX_TOP = 1000
FILES = {
    "table": "glasses.csv",
    "best": "best.csv",
    "pareto": "pareto.csv",
    "plot": "screen.png",
    "campaign": "config.yaml",
}


@dataclass(frozen=True, eq=False)
class ScreenResult:
    """The result of `screen`.

    Attributes
    ----------
    screened, passed
        The number of glasses in the grid, and of those that meet the bounds.
    tables
        `table`, `best` and `pareto` by name, as columns.
    files
        What was written, by the keys of `FILES`.
    """

    screened: int
    passed: int
    tables: dict[str, Columns]
    files: dict[str, Path]
    goal: ScreenGoal
    findings: ScreenFindings
    title: str

    @property
    def table(self) -> pd.DataFrame:
        """The glasses that meet the bounds, the best first; at most `MAX_ROWS` of them."""
        return self._frame("table")

    @property
    def best(self) -> pd.DataFrame:
        """The shortlist, with uncertainties."""
        return self._frame("best")

    @property
    def pareto(self) -> pd.DataFrame:
        """Those that meet the bounds and are stiffer than any lighter one, with uncertainties."""
        return self._frame("pareto")

    def figure(self) -> Figure:
        """E against density over the whole grid."""
        from mdgen.report.screen_figure import screen_figure

        return screen_figure(self.findings, self.goal, len(self.tables["best"]["rank"]), self.title)

    def _frame(self, name: str) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.tables[name])

    def __repr__(self) -> str:
        return f"<Screen of {self.title}; {self.passed:,} meet the bounds>"


def screen(
    oxides: str | Sequence[str],
    *,
    host: str = "SiO2",
    min_host: float | None = None,
    step: float = 1,
    minimum: Mapping[str, Any] | None = None,
    maximum: Mapping[str, Any] | None = None,
    rank: str = "E/density",
    reverse: bool = False,
    in_range: bool = False,
    top: int = 10,
    model: str | Path | Model = DEFAULT_MODEL,
    out: str | Path | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> ScreenResult:
    """Predict every glass of a grid, and rank those that meet some bounds.

    Parameters
    ----------
    oxides
        Names, or a system such as ``"Na2O-CaO-SiO2"``. The host need not be among them.
    host, min_host
        The oxide that fills up to 100 mol%, and its least amount; 65 by default.
    step
        Each other oxide rises by this many mol%, from 0 or from its `minimum`.
    minimum, maximum
        Bounds on amounts in mol% and on properties, as ``{"Na2O": 10, "density": 2.6}``.
    rank, reverse
        ``density``, which ranks the lightest first; or ``bulk``, ``shear``, ``young``,
        ``poisson`` or ``E/density``, the highest first. `reverse` turns the order round.
    in_range
        Pass over the glasses outside the model's training range.
    top
        The length of the shortlist.
    model
        As for `predict`.
    out, force
        A folder for the tables, the plot and a campaign that simulates the shortlist; and
        whether they may replace files there.
    on_progress
        Called with the glasses done and their total.

    Raises
    ------
    InputError
        For a grid that is empty or too large, or bounds that no glass meets.
    """
    if not 1 <= top <= MAX_TOP:
        raise InputError(f"{option('top')} must be from 1 to {MAX_TOP:,}, not {top}")
    loaded = model if isinstance(model, Model) else load_model(model)
    names = screened_oxides(oxides, host, loaded.oxides)
    screened = screened_properties(loaded)
    bounds = read_bounds(minimum or {}, maximum or {}, names, screened)
    lattice = checked_lattice(names, bounds, min_host, step)
    ranked_by = property_name(rank, "rank", screened)
    on_properties = {name: ends for name, ends in bounds.items() if name in screened}
    low_is_best = ranked_by == "density_g_cm3"
    lowest_first = not low_is_best if reverse else low_is_best
    goal = ScreenGoal(ranked_by, lowest_first, on_properties, in_range)
    files = {} if out is None else {key: user_path(out) / name for key, name in FILES.items()}
    for path in files.values():
        check_target(path, [], force)

    found = search_grid(loaded, lattice, goal, MAX_ROWS, on_progress)
    if not found.passed:
        raise InputError(_why_none(found, goal, lattice.size))
    ranks = {"rank": np.arange(1, len(found.best["index"]) + 1)}
    tables = {
        "table": ranks | _plain(found.best, lattice, found),
        "best": take(ranks, slice(top))
        | _full(take(found.best, slice(top)), lattice, found, loaded),
        "pareto": _full(found.front, lattice, found, loaded),
    }
    system = "-".join([*names[1:], names[0]])  # the host last, as in Na2O-CaO-SiO2
    noun = "glasses" if lattice.size > 1 else "glass"
    title = f"{system}: {lattice.size:,} {noun}, {loaded.KIND} model"
    result = ScreenResult(lattice.size, found.passed, tables, files, goal, found, title)
    if files:
        shortlist = _glasses(lattice, found.best["index"][:top])
        config = shortlist_config(shortlist, tables["best"], loaded)
        for key, columns in tables.items():
            write_table(files[key], rounded(columns, keep=map(_amount_column, names)))
        with atomic_write(files["plot"]) as scratch:
            result.figure().savefig(scratch)
        with atomic_write(files["campaign"]) as scratch:
            scratch.write_text(config, encoding="utf-8")
    return result


def _amount_column(oxide: str) -> str:
    return f"{oxide}_mol_percent"


def _glasses(lattice: Lattice, indices: np.ndarray) -> list[Composition]:
    rows = lattice.amounts(indices).tolist()
    return [Composition(dict(zip(lattice.oxides, row, strict=True))) for row in rows]


def _plain(rows: Columns, lattice: Lattice, found: ScreenFindings) -> Columns:
    """Some glasses' amounts and predictions, and whether each is on the Pareto front."""
    amounts = zip(
        map(_amount_column, lattice.oxides), lattice.amounts(rows["index"]).T, strict=True
    )
    properties = {name: values for name, values in rows.items() if name != "index"}
    return dict(amounts) | properties | {"pareto": np.isin(rows["index"], found.front["index"])}


def _full(rows: Columns, lattice: Lattice, found: ScreenFindings, model: Model) -> Columns:
    """`_plain` with labels and uncertainties, which cost too much for a whole grid."""
    labels = np.array([glass.label for glass in _glasses(lattice, rows["index"])])
    predicted = possible_predictions(model, lattice.oxides, lattice.amounts(rows["index"]))
    columns = {"composition": labels}
    for name, values in _plain(rows, lattice, found).items():
        columns[name] = values
        if name in model.properties:
            columns[f"{name}_std"] = predicted[f"{name}_std"]
    return columns


def _why_none(found: ScreenFindings, goal: ScreenGoal, size: int) -> str:
    reach = [
        f"{name} from {found.extremes[name][0]:.4g} to {found.extremes[name][1]:.4g}"
        for name in goal.bounds
    ]
    message = f"none of the {size:,} glasses meets the bounds"
    if goal.in_range_only:
        message += " inside the model's training range"
    if reach:
        message += f"; the grid has {', '.join(reach)}"
    return message
