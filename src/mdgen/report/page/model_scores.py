"""The section on the models: scores and parity plots from ``validation.json``."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import pandas as pd

from mdgen.report.labels import PREDICTOR_LABELS, PROPERTY_LABELS, counted, in_unit
from mdgen.report.page.blocks import Block, Chart, Charts, Series, Table, Tabs, formula
from mdgen.report.page.dataset_contents import part_shown, thinned

_MAIN = "gaussian-process"
_DRAWN = (_MAIN, "gbm-lasso", "quadratic-ridge")
_HALF_INTERVAL = NormalDist().inv_cdf(0.95)
_MOST_POINTS, _MOST_LISTED = 400, 50


def models_section(report: Mapping[str, Any] | None) -> list[Block]:
    if report is None:
        return ["No models were scored for this report."]
    training = counted(report["training"]["overall"]["glasses"], "glass", "glasses")
    split = report["validation"] or report["training"]
    if report["validation"]:
        unseen = counted(split["overall"]["glasses"], "validation glass", "validation glasses")
        lead = (
            f"Errors against MD on {unseen}, after training on {training}. The ridges and the "
            f"mean are baselines. The scatter of MD is the error that a perfect model would show."
        )
    else:
        lead = (
            f"There is no validation glass. These are the errors of the fit to the {training} "
            f"trained on, which say little about any other glass."
        )
    blocks: list[Block] = [lead, _scores(split["overall"])]
    if report["validation"]:
        shares = (f"{split['overall'][x][_MAIN]['coverage_90']:.0%}" for x in PROPERTY_LABELS)
        blocks.append(
            "The Gaussian process's 90% intervals, drawn as bars, hold {} of the runs in density, "
            "{} in bulk modulus and {} in shear modulus.".format(*shares)
        )
        blocks += _parity(report["predictions"])
    if len(split["by_oxides"]) > 1:
        blocks.append(_by_oxides(split["by_oxides"]))
    if left_out := [[formula(glass), why] for glass, why in report["left_out"].items()]:
        blocks.append(Table(["Not scored", "Because"], left_out[:_MOST_LISTED], 2))
        blocks += part_shown(_MOST_LISTED, len(left_out), "glasses that were not scored")
    return blocks


def _scores(scored: Mapping[str, Any]) -> Table:
    rows = [
        [label]
        + [in_unit(name, scored[name][predictor]["rmse"]) for name in PROPERTY_LABELS]
        + [f"{scored[name][predictor]['within_10_percent']:.0%}" for name in PROPERTY_LABELS]
        for predictor, label in PREDICTOR_LABELS.items()
    ]
    if noise := scored["label_noise"]:
        errors = [in_unit(name, noise[name]) for name in PROPERTY_LABELS]
        rows.append(["Scatter of MD alone", *errors, *["–"] * len(errors)])
    within = [f"{name} within 10%" for name, _ in PROPERTY_LABELS.values()]
    return Table(["Predictor", *_rmse_header(), *within], rows)


def _by_oxides(groups: Mapping[str, Any]) -> Table:
    rows = [
        [counted(int(count), "oxide", "oxides"), scored["glasses"]]
        + [in_unit(name, scored[name][_MAIN]["rmse"]) for name in PROPERTY_LABELS]
        for count, scored in groups.items()
    ]
    return Table([PREDICTOR_LABELS[_MAIN], "Glasses", *_rmse_header()], rows)


def _rmse_header() -> list[str]:
    return [f"{name} RMSE, {unit}" for name, unit in PROPERTY_LABELS.values()]


def _parity(predictions: list[dict[str, Any]]) -> list[Block]:
    glasses = thinned(pd.json_normalize(predictions), _MOST_POINTS)
    groups = list(glasses.groupby(glasses["composition"].str.count("-") + 1))

    def chart(predictor: str, column: str, name: str, unit: str) -> Chart:
        predicted = f"{column}.{predictor}"
        series = [
            Series(
                counted(oxides, "oxide", "oxides"),
                rows[f"{column}.md"],
                rows[predicted],
                colour=colour,
                errors=_HALF_INTERVAL * rows[f"{predicted}_std"]
                if f"{predicted}_std" in rows
                else None,
                names=[*rows["composition"].map(formula)],
            )
            for colour, (oxides, rows) in enumerate(groups)
        ]
        return Chart(f"MD, {unit}", f"Predicted, {unit}", series, name, parity=True)

    panels: dict[str, list[Block]] = {
        PREDICTOR_LABELS[predictor]: [
            Charts([chart(predictor, column, *label) for column, label in PROPERTY_LABELS.items()])
        ]
        for predictor in _DRAWN
    }
    return [Tabs(panels), *part_shown(len(glasses), len(predictions), "validation glasses")]
