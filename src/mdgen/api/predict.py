"""Predict the properties of one glass, or of a table of them."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

import numpy as np

from mdgen.files import check_target, user_path
from mdgen.models.base_model import Model
from mdgen.models.model_choice import Predictor
from mdgen.properties import PROPERTIES
from mdgen.results.predictions import Prediction
from mdgen.spreadsheets.cell_numbers import holds_number
from mdgen.spreadsheets.composition_table import CompositionTable
from mdgen.spreadsheets.file_formats import TABLE_SUFFIXES
from mdgen.spreadsheets.read_compositions import read_compositions
from mdgen.spreadsheets.rows_and_notes import unused_name
from mdgen.spreadsheets.write_table import check_suffix, write_table
from mdgen.spreadsheets.wt_mol_labels import WT, stated_bases

if TYPE_CHECKING:
    import pandas as pd

#: Dropping this much of a glass can move its density by about 1%, which is the uncertainty of the
#: best predictions. A glass that loses more is reported as out of range.
MOST_HARMLESS_LOSS_PERCENT = 1
_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Predictions:
    """A user's glasses and what is predicted for them, as columns.

    Attributes
    ----------
    given
        The user's own columns. One whose name is also a result's gets ``_given`` added.
    others
        The names of those that are not the composition.
    results
        ``composition`` in mol% or atomic %, the predictions, ``ignored`` if it was asked for, and
        ``error`` if some rows cannot be used.
    errors
        The place and cause of each of those rows.
    single
        Whether one composition was given, and not a list or table.
    positions
        The place of each glass among the rows of the DataFrame that it came from.
    """

    given: dict[str, list[Any]]
    others: list[str]
    results: dict[str, Any]
    errors: list[str]
    single: bool
    positions: list[int] | None

    @property
    def columns(self) -> dict[str, Any]:
        """The user's columns, then the results."""
        return self.given | self.results


class PredictOptions(TypedDict, total=False):
    """The keyword arguments of `predict`, so that its overloads need not repeat them."""

    wt: bool
    mol: bool
    model: str | Path | Model | None
    ignore_below: float
    normalise: bool
    sheet: str | None
    structure: bool
    structure_model: str | Path | None
    band: str | None
    out: str | Path | None
    force: bool


@overload
def predict(
    compositions: str | Mapping[str, float], **options: Unpack[PredictOptions]
) -> Prediction: ...
@overload
def predict(
    compositions: Path | Sequence[str | Mapping[str, float]] | pd.Series | pd.DataFrame,
    **options: Unpack[PredictOptions],
) -> pd.DataFrame: ...
def predict(
    compositions: Any,
    *,
    wt: bool = False,
    mol: bool = False,
    model: str | Path | Model | None = None,
    ignore_below: float = 0,
    normalise: bool = False,
    sheet: str | None = None,
    structure: bool = False,
    structure_model: str | Path | None = None,
    band: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Any:
    """Predict density and elastic moduli, or a chalcogenide's refractive index and classes.

    Parameters
    ----------
    compositions
        ``"70SiO2-20Na2O-10CaO"``, ``"Ge30As13Se57"`` or a mapping; a list of them; a CSV, TSV,
        Excel or OpenDocument file; or a DataFrame.
    wt, mol, ignore_below, normalise, sheet
        As for `read_compositions`.
    model
        ``calibrated`` (the default for oxides), ``md``, ``gbm-lasso``, a model's file, a campaign's
        ``results/models`` folder, or a loaded model.
    structure, structure_model
        Also predict the fractions of the network's units, such as Qn: with the shipped model, or
        with a file from `train_speciation`.
    band
        The wavelengths of a chalcogenide's refractive index; ``infrared`` by default.
    out, force
        A ``.csv``, ``.tsv`` or ``.xlsx`` file to write, and whether it may replace one.

    Returns
    -------
    dict or pandas.DataFrame
        A dict for one composition, with None where a model has no uncertainty. Otherwise a row
        for each glass, the table's own columns first. If some rows of a table cannot be used,
        their predictions are NaN, and a column ``error`` gives the cause. A type checker takes
        any `str` for one composition, so give it a file as a `Path`.
    """
    found = predict_columns(
        compositions,
        wt=wt,
        mol=mol,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        predictor=Predictor(model, structure, structure_model, band),
        out=out,
        force=force,
    )
    if found.single:
        return as_rows(found.columns)[0]
    if found.errors:
        logging.getLogger("mdgen").warning("%s", errors_summary(found))
    import pandas as pd

    frame = pd.DataFrame(found.columns)
    if found.positions is not None:
        frame.index = compositions.index[found.positions]
    return frame


def predict_columns(
    compositions: Any,
    *,
    wt: bool,
    mol: bool,
    ignore_below: float,
    normalise: bool,
    sheet: str | None,
    predictor: Predictor,
    out: str | Path | None,
    force: bool,
) -> Predictions:
    """`predict` without pandas, whose import would take most of a command's time."""
    compositions = _series_as_one_glass(compositions)
    is_file = names_a_file(compositions)
    is_table = is_file or hasattr(compositions, "columns")
    single = not is_file and isinstance(compositions, str | Mapping)
    if out is not None:
        check_suffix(user_path(out))
        check_target(user_path(out), [user_path(compositions)] if is_file else [], force)

    table = read_compositions(
        [compositions] if single else compositions,
        wt=wt,
        mol=mol,
        known=predictor.components,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        elements=None,
        strict=not is_table,
    )
    table = table.with_errors(predictor.refusals(table), strict=not is_table)
    results: dict[str, Any] = {"composition": table.labels(), **_predict_rows(predictor, table)}
    if ignore_below:
        results["ignored"] = table.ignored
    if table.errors:
        results["error"] = [table.errors.get(row, "") for row in range(len(table))]
    names = _names_in_result(table, results) if is_table else {}
    found = Predictions(
        given={new: table.columns[old] for old, new in names.items()},
        others=[names[name] for name in table.other_columns],
        results=results,
        errors=table.error_lines(),
        single=single,
        positions=table.positions,
    )
    if out is not None:
        write_table(user_path(out), rounded(found.columns))
    return found


def errors_summary(found: Predictions) -> str:
    """One message on the rows that could not be used."""
    rows = len(found.results["composition"])
    return (
        f"{len(found.errors):,} of {rows:,} rows could not be used, and the column 'error' says "
        f"why. The first is {found.errors[0]}"
    )


def names_a_file(argument: Any) -> bool:
    """Whether an argument is meant for a table's file, and not for a composition."""
    if isinstance(argument, str):
        return argument.lower().endswith(TABLE_SUFFIXES) or os.path.isfile(argument)  # noqa: PTH113
    return isinstance(argument, Path)


def as_rows(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A dict for each row, with None for NaN."""
    lists = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    # Only NaN differs from itself.
    lists = [[None if cell != cell else cell for cell in each] for each in lists]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def rounded(columns: Mapping[str, Any], keep: Iterable[str] = ()) -> dict[str, Any]:
    """Predictions to four decimals, which is more than they are good for."""
    kept = set(keep)
    result = dict(columns)
    for name, values in columns.items():
        if isinstance(values, np.ndarray) and values.dtype.kind == "f" and name not in kept:
            result[name] = values.round(_decimals_in_file(name))
    return result


def _series_as_one_glass(compositions: Any) -> Any:
    """Turn a pandas Series of amounts, such as a DataFrame's row, into a mapping."""
    is_series = getattr(compositions, "ndim", 0) == 1 and hasattr(compositions, "to_dict")
    if is_series and all(map(holds_number, compositions.dropna())):
        return compositions.to_dict()
    return compositions


def _decimals_in_file(column: str) -> int:
    """A property whose values are tiny, as an expansion per kelvin is, needs more than usual."""
    known = PROPERTIES.get(column.removesuffix("_std"))
    return max(_DECIMALS, known.decimals + 1) if known else _DECIMALS


def _predict_rows(predictor: Predictor, table: CompositionTable) -> dict[str, np.ndarray]:
    """The predictions for every row of the table. They are empty where a row has an error."""
    rows = table.usable_rows()
    lost_little = table.ignored_percent <= MOST_HARMLESS_LOSS_PERCENT
    columns = {}
    for name, values in predictor.predict(table.usable()).items():
        empty = {"f": np.nan, "b": False}.get(values.dtype.kind, "")
        column = np.full(len(table), empty, dtype=values.dtype)
        column[rows] = values
        if name.endswith("in_training_range"):
            column &= lost_little
        columns[name] = column
    return columns


def _names_in_result(table: CompositionTable, results: Mapping[str, Any]) -> dict[str, str]:
    """The name that each of the table's own columns has in the result."""
    names: dict[str, str] = {}
    all_by_weight = table.by_weight[table.usable_rows()].all()
    for name, cells in table.columns.items():
        holds_amounts = name not in table.other_columns
        if holds_amounts and all_by_weight and not stated_bases(name):
            # The title or option that said wt% is not passed on, so the heading must say it.
            wanted = f"{name} ({WT})"
        elif holds_amounts and name == "composition" and cells == results[name]:
            continue  # The result has the very same column.
        elif name in results:
            wanted = f"{name}_given"
        else:
            names[name] = name
            continue
        names[name] = unused_name(wanted, {*table.columns, *names.values()})
    return names
