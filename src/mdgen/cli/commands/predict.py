"""``mdgen predict``."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from mdgen.cli.printing import (
    AsJson,
    Force,
    IgnoreBelow,
    Mol,
    Normalise,
    SheetName,
    Wt,
    print_result,
    readable,
)
from mdgen.errors import InputError

if TYPE_CHECKING:
    from mdgen.api.predict import Predictions


def predict(
    glasses: Annotated[
        list[str],
        Argument(
            metavar="COMPOSITION...|TABLE",
            help="Like 70SiO2-20Na2O-10CaO (mol%) or Ge30As13Se57, or a table's file.",
        ),
    ],
    wt: Wt = False,
    mol: Mol = False,
    model: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="calibrated (the default), md, gbm-lasso or your own."),
    ] = None,
    ignore_below: IgnoreBelow = 0,
    normalise: Normalise = False,
    sheet: SheetName = None,
    structure: Annotated[
        bool, Option("--structure", help="Also predict Qn and other network units.")
    ] = False,
    structure_model: Annotated[
        Path | None, Option(metavar="FILE", help="The same, with a file from `mdgen speciation`.")
    ] = None,
    band: Annotated[
        str | None, Option(metavar="NAME", help="Wavelengths of a chalcogenide's index.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Write a .csv, .tsv or .xlsx file.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Predict density and elastic moduli from compositions, without MD."""
    from mdgen.api.predict import as_rows, errors_summary, names_a_file, predict_columns
    from mdgen.models.model_choice import Predictor

    if len(glasses) > 1 and any(map(names_a_file, glasses)):
        raise InputError("give one table, or else compositions; --out FILE names the result's file")
    found = predict_columns(
        glasses if len(glasses) > 1 else glasses[0],
        wt=wt,
        mol=mol,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        predictor=Predictor(model, structure, structure_model, band),
        out=out,
        force=force,
    )
    if as_json or not out:
        own_columns = {name: found.given[name] for name in found.others}
        columns = found.columns if as_json else own_columns | _for_people(found.results)
        rows = as_rows(columns)
        print_result(rows[0] if found.single else rows, as_json)
    if out and any(found.results.get("ignored", ())):
        print("Traces were dropped; the column 'ignored' lists them.", file=sys.stderr)
    if out:
        print(f"Wrote {out}", file=sys.stderr)
    _warn_of_range(found, "in_training_range", "model")
    _warn_of_range(found, "structure_in_training_range", "structure model")
    if found.errors:
        print(f"error: {errors_summary(found)}", file=sys.stderr)
        raise Exit(1)


def _warn_of_range(found: Predictions, column: str, model: str) -> None:
    if column not in found.results:
        return
    inside = found.results[column]
    predicted = len(inside) - len(found.errors)
    outside = predicted - inside.sum()
    if outside:
        which = "" if found.single else f": {outside:,} of {predicted:,} glasses"
        print(
            f"Outside the {model}'s training range{which}. Expect larger errors.", file=sys.stderr
        )


def _for_people(results: dict[str, Any]) -> dict[str, Any]:
    """Join each uncertainty to its value, and each class to its range: ``high (above 513 K)``."""
    columns = dict(results)
    for name, ending, unit in (
        ("tg", "_K", " K"),
        ("expansion", "_ppm_K", " ppm/K"),
        ("index", "", ""),
    ):
        if f"{name}_class" not in columns:
            continue
        lows = columns.pop(f"{name}_from{ending}")
        highs = columns.pop(f"{name}_to{ending}")
        columns[f"{name}_class"] = [
            f"{label} ({_span(low, high)}{unit})" if label else "-"
            for label, low, high in zip(columns[f"{name}_class"], lows, highs, strict=True)
        ]
    return readable(columns)


def _span(low: float, high: float) -> str:
    if math.isnan(low):
        return f"below {high:.3g}"
    if math.isnan(high):
        return f"above {low:.3g}"
    return f"{low:.3g} to {high:.3g}"
