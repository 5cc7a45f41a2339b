"""Predict the properties of one glass, or of a table of them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.files import check_target, user_path
from mdgen.models.model import Model
from mdgen.models.predictor import Predictor
from mdgen.spreadsheets.cells import holds_number
from mdgen.spreadsheets.headings import WT, stated_bases
from mdgen.spreadsheets.records import unused_name
from mdgen.spreadsheets.sheets import EXCEL_SUFFIXES, TEXT_SUFFIXES, check_suffix, write_table
from mdgen.spreadsheets.table import CompositionTable, read_compositions

_TABLE_SUFFIXES = (*TEXT_SUFFIXES, *EXCEL_SUFFIXES, ".xls", ".ods")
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
        ``composition`` in mol% or atomic %, the predictions, and ``ignored`` if it was asked for.
    single
        One composition was given, and not a list or table.
    positions
        Of each glass among the rows of the DataFrame that it came from.
    """

    given: dict[str, list[Any]]
    others: list[str]
    results: dict[str, Any]
    single: bool
    positions: list[int] | None

    @property
    def columns(self) -> dict[str, Any]:
        """The user's columns, then the results."""
        return self.given | self.results


def predict(
    compositions: Any,
    *,
    wt: bool = False,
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
        ``"70SiO2-20Na2O-10CaO"``, ``"Ge30As13Se57"`` or a mapping; a list of them; a CSV, TSV or
        Excel file; or a DataFrame.
    wt, ignore_below, normalise, sheet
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
        for each glass, the table's own columns first.
    """
    found = predict_columns(
        compositions,
        wt=wt,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        predictor=Predictor(model, structure, structure_model, band),
        out=out,
        force=force,
    )
    if found.single:
        return as_rows(found.columns)[0]
    import pandas as pd

    frame = pd.DataFrame(found.columns)
    if found.positions is not None:
        frame.index = compositions.index[found.positions]
    return frame


def predict_columns(
    compositions: Any,
    *,
    wt: bool,
    ignore_below: float,
    normalise: bool,
    sheet: str | None,
    predictor: Predictor,
    out: str | Path | None,
    force: bool,
) -> Predictions:
    """`predict` without pandas, whose import would take most of a command's time."""
    if getattr(compositions, "ndim", 0) == 1 and hasattr(compositions, "to_dict"):
        amounts = compositions.to_dict()  # a Series: of written glasses, or a DataFrame's row
        compositions = amounts if all(map(holds_number, compositions.dropna())) else compositions
    is_file = names_a_file(compositions)
    single = not is_file and isinstance(compositions, str | Mapping)
    if out is not None:
        check_suffix(user_path(out))
        check_target(user_path(out), [user_path(compositions)] if is_file else [], force)

    table = read_compositions(
        [compositions] if single else compositions,
        wt=wt,
        known=predictor.components,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        elements=None,
    )
    results: dict[str, Any] = {"composition": table.labels(), **predictor.predict(table)}
    if ignore_below:
        results["ignored"] = table.ignored
    names = _passed_names(table, results) if is_file or hasattr(compositions, "columns") else {}
    found = Predictions(
        given={new: table.columns[old] for old, new in names.items()},
        others=[names[name] for name in table.other_columns],
        results=results,
        single=single,
        positions=table.positions,
    )
    if out is not None:
        write_table(user_path(out), rounded(found.columns))
    return found


def names_a_file(argument: Any) -> bool:
    """Whether an argument is meant for a table's file, and not for a composition."""
    if isinstance(argument, str):
        return argument.lower().endswith(_TABLE_SUFFIXES) or os.path.isfile(argument)  # noqa: PTH113
    return isinstance(argument, Path)


def as_rows(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A dict for each row, with None for NaN."""
    lists = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    lists = [[None if cell != cell else cell for cell in each] for each in lists]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def rounded(columns: Mapping[str, Any], keep: Iterable[str] = ()) -> dict[str, Any]:
    """Predictions to four decimals, which is more than they are good for."""
    kept = set(keep)
    return {
        name: values.round(_DECIMALS)
        if isinstance(values, np.ndarray) and values.dtype.kind == "f" and name not in kept
        else values
        for name, values in columns.items()
    }


def _passed_names(table: CompositionTable, results: Mapping[str, Any]) -> dict[str, str]:
    """The name in the result of each of the table's columns."""
    names: dict[str, str] = {}
    by_weight = table.by_weight.all()
    for name, cells in table.columns.items():
        new = name
        # A title or --wt is not passed on, and the result must not read as mol%.
        if by_weight and name not in table.other_columns and not stated_bases(name):
            new = f"{name} ({WT})"
        elif name in results:
            if name == "composition" and name not in table.other_columns and cells == results[name]:
                continue
            new = f"{name}_given"
        names[name] = name if new == name else unused_name(new, {*table.columns, *names.values()})
    return names
