"""``mdgen predict``."""

import math
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mdgen.cli.printing import (
    AsJson,
    Force,
    IgnoreBelow,
    Normalise,
    SheetName,
    Wt,
    print_result,
    readable,
)
from mdgen.errors import InputError


def predict(
    glasses: Annotated[
        list[str],
        Argument(
            metavar="COMPOSITION...|TABLE",
            help="Like 70SiO2-20Na2O-10CaO (mol%) or Ge30As13Se57, or a CSV, TSV or Excel file.",
        ),
    ],
    wt: Wt = False,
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
    from mdgen.api.predict import as_rows, names_a_file, predict_columns
    from mdgen.models.predictor import Predictor

    if len(glasses) > 1 and any(map(names_a_file, glasses)):
        raise InputError("give one table, or else compositions; --out FILE names the result's file")
    found = predict_columns(
        glasses if len(glasses) > 1 else glasses[0],
        wt=wt,
        ignore_below=ignore_below,
        normalise=normalise,
        sheet=sheet,
        predictor=Predictor(model, structure, structure_model, band),
        out=out,
        force=force,
    )
    if as_json or not out:
        shown = {name: found.given[name] for name in found.others} | _for_people(found.results)
        rows = as_rows(found.columns if as_json else shown)
        print_result(rows[0] if found.single else rows, as_json)
    if out and any(found.results.get("ignored", ())):
        print("Traces were dropped; the column 'ignored' lists them.", file=sys.stderr)
    if out:
        print(f"Wrote {out}", file=sys.stderr)
    for name, what in (
        ("in_training_range", "model"),
        ("structure_in_training_range", "structure model"),
    ):
        if name in found.results and (count := (~found.results[name]).sum()):
            which = "" if found.single else f": {count:,} of {len(found.results[name]):,} glasses"
            print(
                f"Outside the {what}'s training range{which}. Expect larger errors.",
                file=sys.stderr,
            )


def _for_people(results: dict[str, Any]) -> dict[str, Any]:
    """Uncertainties join their values, and a class its range, as ``high (above 513 K)``."""
    columns = dict(results)
    for name, unit in (("tg", "_K"), ("expansion", "_ppm_K"), ("index", "")):
        if f"{name}_class" in columns:
            ends = [columns.pop(f"{name}_{end}{unit}") for end in ("from", "to")]
            shown_unit = unit.replace("_", " ", 1).replace("_", "/")
            columns[f"{name}_class"] = [
                f"{label} ({_span(low, high)}{shown_unit})"
                for label, low, high in zip(columns[f"{name}_class"], *ends, strict=True)
            ]
    return readable(columns)


def _span(low: float, high: float) -> str:
    if math.isnan(low):
        return f"below {high:.3g}"
    return f"above {low:.3g}" if math.isnan(high) else f"{low:.3g} to {high:.3g}"
