"""From a table of a user's measurements to a model of their own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.experiments.user_measurements import MeasuredGlasses, read_measured_glasses
from mdgen.files import check_target, user_path
from mdgen.models.base_model import SHIPPED, load_model
from mdgen.models.calibrated.model import CalibratedModel
from mdgen.models.calibrated.scoring import scores
from mdgen.models.composition_checks import placed_amounts
from mdgen.results.predictions import CalibrationReport

LEAST_GLASSES = 3
MOST_ROWS = 100_000
#: A column that is typically further than this factor from the prediction has another unit.
_MOST_FACTOR = 1.8
#: A single value this far off is a misprint, and would make a few glasses' intervals absurd.
_MISPRINT_FACTOR = 5
#: A value this many standard deviations from what the other glasses imply is reported.
_SUSPECT_STDS = 5
_MOST_SUSPECTS = 10


@dataclass(frozen=True, eq=False)
class CalibrationResult:
    """What `calibrate` made.

    Attributes
    ----------
    model
        For ``mdgen.predict(..., model=)`` and ``mdgen.screen``.
    report
        What ``mdgen calibrate --json`` prints. Its ``scores`` give each property's errors
        ``before`` and ``after`` calibration. The latter are cross-validated.
    """

    model: CalibratedModel
    report: CalibrationReport


def calibrate(
    table: Any,
    out: str | Path | None = None,
    *,
    wt: bool = False,
    mol: bool = False,
    columns: Mapping[str, str] | None = None,
    ignore_below: float = 0,
    normalise: bool = False,
    sheet: str | None = None,
    force: bool = False,
) -> CalibrationResult:
    """Adapt the model ``calibrated`` to measurements of density, E, G, K or Poisson's ratio.

    Parameters
    ----------
    table
        A table's file, or a DataFrame, with compositions and any of those properties. Cells may
        be blank. A faulty row or value is left out, and listed in the report under ``unusable``.
    wt, mol, ignore_below, normalise, sheet
        As for `read_compositions`.
    columns
        Names the column of a property whose heading is not understood, as in
        ``{"density": "Run 2 (kg/m3)"}``.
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
    glasses = read_measured_glasses(
        table,
        properties=base.properties,
        columns=columns,
        wt=wt,
        mol=mol,
        known=base.oxides,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
    )
    rows = glasses.table
    if len(rows) > MOST_ROWS:
        raise InputError(f"the table has {len(rows):,} rows, but the limit is {MOST_ROWS:,}")
    given, placement = placed_amounts(rows.components, rows.fractions, base.oxides)
    fractions = given @ placement
    before = base.predict_many(base.oxides, fractions)

    from mdgen.models.calibrated.user_measurements import calibrate_further, glass_numbers

    glass_of_row = glass_numbers(fractions)  # Repeats of a composition have the same number.
    to_fit = {}
    glass_counts = {}
    for name, values in glasses.values.items():
        _check_unit(glasses.headings[name], name, values, before[name])
        to_fit[name] = _without_misprints(name, values, before[name])
        glass_counts[name] = len(set(glass_of_row[np.isfinite(to_fit[name])]))
    if max(glass_counts.values()) < LEAST_GLASSES:
        raise _too_few_glasses(glasses, max(glass_counts.values()), to_fit, before)

    model, after = calibrate_further(base, fractions, to_fit)
    scored = {
        name: {
            "column": glasses.headings[name],
            "glasses": glass_counts[name],
            "before": scores(values, before, name),
            "after": scores(values, after, name),
        }
        for name, values in glasses.values.items()
    }
    model = replace(model, provenance=model.provenance | {"own_measurements": scored})
    if out is not None:
        model.save(out)
    report = {
        "model": None if out is None else str(out),
        "rows": len(rows),
        "rows_without_measurement": glasses.rows_without_measurement,
        "rows_by_weight": int(rows.by_weight.sum()),
        "unusable": glasses.unusable,
        "skipped_rows": rows.skipped_rows,
        "unused_columns": glasses.unused_columns,
        "ignored": {rows.where(row): traces for row, traces in enumerate(rows.ignored) if traces},
        "scores": scored,
        "suspects": _suspects(glasses, after),
    }
    return CalibrationResult(model, cast(CalibrationReport, report))


def _too_few_glasses(
    glasses: MeasuredGlasses, count: int, to_fit: dict[str, Floats], predicted: dict[str, Floats]
) -> InputError:
    """The error, with the first of each kind of reason why a row does not count."""
    sentences = [
        f"calibration needs one property of {LEAST_GLASSES} different glasses, "
        f"but the table has {count}",
        *glasses.unusable[:1],
    ]
    for name, values in glasses.values.items():
        misprints = np.flatnonzero(np.isfinite(values) & np.isnan(to_fit[name]))
        if len(misprints):
            row = int(misprints[0])
            sentences.append(
                f"{glasses.table.where(row)} does not count, as {glasses.headings[name]} is "
                f"{values[row] / predicted[name][row]:.3g} times what such a glass has"
            )
    return InputError("; ".join(sentences))


def _check_unit(heading: str, name: str, values: Floats, predicted: Floats) -> None:
    factor = np.nanmedian(values / predicted)
    if name != "poisson" and not 1 / _MOST_FACTOR <= factor <= _MOST_FACTOR:
        raise InputError(
            f"read as {name}, the column '{heading}' is {factor:.4g} times what such glasses have: "
            "give its true unit in the heading, as in 'Density (kg/m3)' or 'E (MPa)', "
            "or rename it if it holds something else"
        )


def _without_misprints(name: str, values: Floats, predicted: Floats) -> Floats:
    if name == "poisson":
        return values  # It has no unit to get wrong, and its bounds have been checked.
    ratio = values / predicted
    is_misprint = (ratio > _MISPRINT_FACTOR) | (ratio < 1 / _MISPRINT_FACTOR)
    return np.where(is_misprint, np.nan, values)


def _suspects(glasses: MeasuredGlasses, after: dict[str, Floats]) -> list[dict[str, Any]]:
    """The measurements that the other glasses explain worst, worst first."""
    found = []
    for name, values in glasses.values.items():
        stds_off = np.abs(values - after[name]) / after[f"{name}_std"]
        for row in np.flatnonzero(stds_off > _SUSPECT_STDS).tolist():
            found.append((stds_off[row], name, row))
    return [
        {
            "row": glasses.table.where(row),
            "property": name,
            "measured": float(glasses.values[name][row]),
            "expected": float(after[name][row]),
        }
        for _, name, row in sorted(found, reverse=True)[:_MOST_SUSPECTS]
    ]
