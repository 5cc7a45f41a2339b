"""From a table of a user's measurements to a model of their own."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.errors import InputError, option
from mdgen.experiments.own import Measurement, read_measurements
from mdgen.files import check_target, user_path
from mdgen.models.amounts import placed_amounts
from mdgen.models.calibrated.model import CalibratedModel
from mdgen.models.calibrated.scoring import scores
from mdgen.models.model import SHIPPED, load_model
from mdgen.spreadsheets.table import CompositionTable, read_compositions
from mdgen.units import Floats

LEAST_GLASSES, MOST_ROWS = 3, 100_000
#: A column that is typically further than this factor from the prediction has another unit.
_MOST_FACTOR = 1.8
#: A single value this far off is a misprint, and would make a few glasses' intervals absurd.
_MISPRINT_FACTOR = 5
_SUSPECT_STDS, _MOST_LISTED = 5, 10


@dataclass(frozen=True, eq=False)
class CalibrationResult:
    """What `calibrate` made.

    Attributes
    ----------
    model
        For ``mdgen.predict(..., model=)`` and ``mdgen.screen``.
    report
        What ``mdgen calibrate --json`` prints. Its ``scores`` are by property, ``before`` and
        ``after``; the latter are cross-validated.
    """

    model: CalibratedModel
    report: dict[str, Any]


def calibrate(
    table: Any,
    out: str | Path | None = None,
    *,
    wt: bool = False,
    ignore_below: float = 0,
    normalise: bool = False,
    sheet: str | None = None,
    force: bool = False,
) -> CalibrationResult:
    """Adapt the model ``calibrated`` to measurements of density, E, G, K or Poisson's ratio.

    Parameters
    ----------
    table
        A CSV, TSV or Excel file, or a DataFrame, with compositions and any of those properties.
        Cells may be blank.
    wt, ignore_below, normalise, sheet
        As for `read_compositions`.
    out
        The file to write the model to. It is replaced only with `force`.

    Raises
    ------
    InputError
        If the table cannot be read, has no property for three glasses, or has over 100,000 rows.
    """
    if out is not None:
        if str(Path(out)).lower() in SHIPPED:
            raise InputError(
                f"{option('model', str(out))} would mean the shipped model; call the file {out}.npz"
            )
        inputs = [user_path(table)] if isinstance(table, str | Path) else []
        check_target(user_path(out), inputs, force)
    base = load_model("calibrated")
    assert isinstance(base, CalibratedModel)
    read = read_compositions(
        table, wt=wt, known=base.oxides, ignore_below=ignore_below, normalise=normalise, sheet=sheet
    )
    if len(read) > MOST_ROWS:
        raise InputError(f"the table has {len(read):,} rows, but the limit is {MOST_ROWS:,}")
    columns = _columns(read, base)
    rows = np.flatnonzero(np.isfinite([each.values for each in columns.values()]).any(axis=0))
    measured = {name: each.values[rows] for name, each in columns.items()}
    given, placement = placed_amounts(read.components, read.fractions[rows], base.oxides)
    fractions = given @ placement
    before = base.predict_many(base.oxides, fractions)
    for name, values in measured.items():
        _check_unit(columns[name].heading, name, values, before[name])

    from mdgen.models.calibrated.own import calibrate_further, glass_numbers

    numbers = glass_numbers(fractions)
    usable = {name: _without_misprints(name, each, before[name]) for name, each in measured.items()}
    counts = {name: len(set(numbers[np.isfinite(values)])) for name, values in usable.items()}
    if max(counts.values()) < LEAST_GLASSES:
        raise InputError(
            f"calibration needs one property of {LEAST_GLASSES} different glasses, "
            f"but the table has {max(counts.values())}"
            + "".join(
                f"; {read.where(rows[row])} does not count, as {columns[name].heading} is "
                f"{values[row] / before[name][row]:.3g} times what such a glass has"
                for name, values in measured.items()
                for row in np.flatnonzero(np.isfinite(values) & np.isnan(usable[name]))[:1]
            )
        )
    model, after = calibrate_further(base, fractions, usable)
    scored = {
        name: {
            "column": columns[name].heading,
            "glasses": counts[name],
            "before": scores(values, before, name),
            "after": scores(values, after, name),
        }
        for name, values in measured.items()
    }
    model = replace(model, provenance=model.provenance | {"own_measurements": scored})
    if out is not None:
        model.save(out)
    used = {each.heading for each in columns.values()}
    report = {
        "model": None if out is None else str(out),
        "rows": len(rows),
        "rows_without_measurement": len(read) - len(rows),
        "rows_by_weight": int(read.by_weight[rows].sum()),
        "unused_columns": [name for name in read.other_columns if name not in used],
        "ignored": {
            read.where(row): read.ignored[row] for row in rows.tolist() if read.ignored[row]
        },
        "scores": scored,
        "suspects": _suspects(read, rows, measured, after),
    }
    return CalibrationResult(model, report)


def _columns(table: CompositionTable, model: CalibratedModel) -> dict[str, Measurement]:
    found = read_measurements(table)
    if columns := {key: found[key] for key in found if key in model.properties}:
        return columns
    others = ", ".join(f"'{name}'" for name in table.other_columns[:_MOST_LISTED]) or "none"
    raise InputError(
        "no column holds measurements: name them like 'Density (g/cm3)', 'E (GPa)', 'G (GPa)', "
        f"'K (GPa)' or 'Poisson ratio'. The other columns are: {others}"
    )


def _check_unit(heading: str, name: str, values: Floats, predicted: Floats) -> None:
    factor = np.nanmedian(values / predicted)
    if name != "poisson" and not 1 / _MOST_FACTOR <= factor <= _MOST_FACTOR:
        raise InputError(
            f"read as {name}, the column '{heading}' is {factor:.4g} times what such glasses have: "
            "give its true unit in the heading, as in 'Density (kg/m3)' or 'E (MPa)', "
            "or rename it if it holds something else"
        )


def _without_misprints(name: str, values: Floats, predicted: Floats) -> Floats:
    gross = np.abs(np.log(values / predicted)) > np.log(_MISPRINT_FACTOR)
    return values if name == "poisson" else np.where(gross, np.nan, values)


def _suspects(
    table: CompositionTable, rows: np.ndarray, measured: dict[str, Floats], after: dict[str, Floats]
) -> list[dict[str, Any]]:
    """The measurements that the other glasses explain worst, worst first."""
    found = []
    for name, values in measured.items():
        stds = np.abs(values - after[name]) / after[f"{name}_std"]
        found += [(stds[row], name, row) for row in np.flatnonzero(stds > _SUSPECT_STDS)]
    return [
        {
            "row": table.where(rows[row]),
            "property": name,
            "measured": float(measured[name][row]),
            "expected": float(after[name][row]),
        }
        for _, name, row in sorted(found, reverse=True)[:_MOST_LISTED]
    ]
