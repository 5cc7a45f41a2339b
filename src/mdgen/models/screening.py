"""Predicts every glass of a grid, piece by piece, and keeps the best and the Pareto front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mdgen.chemistry.lazy_grid import Lattice
from mdgen.constants import Floats
from mdgen.models.base_model import Model
from mdgen.properties import SIMULATED, range_key

SPECIFIC_MODULUS = "specific_modulus_MJ_kg"  # E / density: 1 GPa cm³/g is 1 MJ/kg
_PIECE = 1 << 16
Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class ScreenGoal:
    """What is looked for.

    Attributes
    ----------
    rank, lowest_first
        One of `screened_properties`, and which end of it is best.
    bounds
        The least and most of some of those properties.
    in_range_only
        Pass over the glasses outside the model's training range.
    """

    rank: str
    lowest_first: bool
    bounds: Mapping[str, tuple[float, float]]
    in_range_only: bool


@dataclass(frozen=True, eq=False)
class ScreenFindings:
    """What a pass over a grid found. In each table, ``index`` is a glass's place in the grid.

    Attributes
    ----------
    best
        Of the glasses that meet the goal's bounds, the best first.
    front
        Those of them that no other beats in both density and E, the lightest first.
    passed
        How many meet the bounds.
    extremes
        The lowest and highest value of each property over the whole grid.
    density_g_cm3, young_GPa
        Of every glass, for the plot.
    """

    best: Columns
    front: Columns
    passed: int
    extremes: dict[str, tuple[float, float]]
    density_g_cm3: NDArray[np.float32]
    young_GPa: NDArray[np.float32]


def screened_properties(model: Model) -> tuple[str, ...]:
    """What a screen with this model can bound or rank by."""
    return (*model.properties, SPECIFIC_MODULUS)


def possible_predictions(
    model: Model, oxides: Sequence[str], amounts: Floats, with_std: bool = True
) -> Columns:
    """`Model.predict_many`, with NaN for a glass whose density, K or G is not positive.

    A linear model gives such values far from its data, and E from them can be of any size.
    """
    columns = model.predict_many(oxides, amounts, with_std=with_std)
    impossible = ~np.all([columns[name] > 0 for name in SIMULATED], axis=0)
    for values in columns.values():
        values[impossible] = False if values.dtype == bool else np.nan
    return columns


def search_grid(
    model: Model,
    lattice: Lattice,
    goal: ScreenGoal,
    keep: int,
    on_progress: Callable[[int, int], None] | None = None,
) -> ScreenFindings:
    """Predict the whole grid and keep its `keep` best glasses. Memory is 8 bytes a glass."""
    density, young = np.empty((2, lattice.size), dtype=np.float32)
    screened = screened_properties(model)
    kept_columns = [*screened, *map(range_key, model.properties)]
    extremes = dict.fromkeys(screened, (np.nan, np.nan))
    best: list[Columns] = []
    front: list[Columns] = []
    passed = 0
    for start in range(0, lattice.size, _PIECE):
        if on_progress:
            on_progress(start, lattice.size)
        index = np.arange(start, min(start + _PIECE, lattice.size))
        found = possible_predictions(model, lattice.oxides, lattice.amounts(index), with_std=False)
        found[SPECIFIC_MODULUS] = found["young_GPa"] / found["density_g_cm3"]
        piece = {name: found[name] for name in kept_columns} | {"index": index}
        density[index], young[index] = piece["density_g_cm3"], piece["young_GPa"]
        for name, (low, high) in extremes.items():
            values = piece[name]
            extremes[name] = (
                np.fmin.reduce(values, initial=low),
                np.fmax.reduce(values, initial=high),
            )

        piece = take(piece, _meets(piece, goal))
        passed += len(piece["index"])
        rivals = _joined([*front, piece])
        front = [take(rivals, pareto_front(rivals["density_g_cm3"], rivals["young_GPa"]))]
        best.append(piece)
        if sum(len(each["index"]) for each in best) > 2 * keep:
            best = [_ranked(_joined(best), goal, keep)]
    return ScreenFindings(
        _ranked(_joined(best), goal, keep), front[0], passed, extremes, density, young
    )


def pareto_front(density: Floats, young: Floats) -> NDArray[np.intp]:
    """Indices of the glasses that are stiffer than every lighter one, the lightest first."""
    order = np.lexsort((-young, density))
    stiffest_before = np.maximum.accumulate(np.concatenate([[-np.inf], young[order]]))[:-1]
    return order[young[order] > stiffest_before]


def take(columns: Columns, rows: np.ndarray | slice) -> Columns:
    """Some rows of a table."""
    return {name: values[rows] for name, values in columns.items()}


def _meets(piece: Columns, goal: ScreenGoal) -> NDArray[np.bool_]:
    meets = np.isfinite(piece["young_GPa"])
    for name, (least, most) in goal.bounds.items():
        meets &= (piece[name] >= least) & (piece[name] <= most)
    if goal.in_range_only:
        meets &= piece["in_training_range"]
        for name in {goal.rank, *goal.bounds} - {SPECIFIC_MODULUS}:
            meets &= piece[range_key(name)]
    return meets


def _joined(tables: list[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _ranked(columns: Columns, goal: ScreenGoal, keep: int) -> Columns:
    merit = columns[goal.rank] if goal.lowest_first else -columns[goal.rank]
    return take(columns, np.argsort(merit, kind="stable")[:keep])
