"""The scores of ``validation.json`` as text for a terminal."""

from collections.abc import Mapping
from typing import Any

from mdgen.report.labels import PREDICTOR_LABELS, PROPERTY_LABELS, counted, in_unit

_MOST_LISTED = 5


def scores_table(report: Mapping[str, Any]) -> str:
    """The RMSE of the models and their baselines, and what could not be scored."""
    training = counted(report["training"]["overall"]["glasses"], "glass", "glasses")
    split = report["validation"] or report["training"]
    overall = split["overall"]
    if report["validation"]:
        unseen = counted(overall["glasses"], "validation glass", "validation glasses")
        lines = [f"RMSE against MD on {unseen}, after training on {training}"]
    else:
        lines = [
            f"No validation glass. This is the RMSE of the fit to the {training} trained on,",
            "which says little about any other glass.",
        ]

    def line(label: str, cells: list[str]) -> str:
        return f"{label:<22}" + "".join(f"{cell:>20}" for cell in cells)

    def errors(values: list[float]) -> list[str]:
        return [in_unit(name, value) for name, value in zip(PROPERTY_LABELS, values, strict=True)]

    def rmse(scored: dict[str, Any], predictor: str) -> list[str]:
        return errors([scored[name][predictor]["rmse"] for name in PROPERTY_LABELS])

    lines.append(line("", [", ".join(label) for label in PROPERTY_LABELS.values()]))
    for predictor, label in PREDICTOR_LABELS.items():
        lines.append(line(label, rmse(overall, predictor)))
        if predictor == "gaussian-process" and len(split["by_oxides"]) > 1:
            for count, scored in split["by_oxides"].items():
                group = f"  {counted(int(count), 'oxide', 'oxides')} ({scored['glasses']})"
                lines.append(line(group, rmse(scored, predictor)))
        if predictor == "gaussian-process" and report["validation"]:
            shares = [overall[name][predictor]["coverage_90"] for name in PROPERTY_LABELS]
            lines.append(line("  runs in 90% interval", [f"{share:.0%}" for share in shares]))
    if noise := overall["label_noise"]:
        lines.append(line("Scatter of MD alone", errors([noise[name] for name in PROPERTY_LABELS])))
    return "\n".join([*lines, *_caveats(report)])


def _caveats(report: Mapping[str, Any]) -> list[str]:
    lines = []
    fits = report["models"]["gbm-lasso"]["fits"]
    if flat := [PROPERTY_LABELS[name][0] for name in fits if fits[name]["iterations"] == 0]:
        lines.append(f"GBM-LASSO found no trend and is the mean, for: {', '.join(flat)}.")
    if report["failed_runs"]:
        lines.append(f"Left out: {counted(report['failed_runs'], 'failed run', 'failed runs')}.")
    left_out = list(report["left_out"].items())
    lines += [f"Not scored: {label}, because {why}." for label, why in left_out[:_MOST_LISTED]]
    if len(left_out) > _MOST_LISTED:
        lines.append(f"Not scored: {len(left_out) - _MOST_LISTED} more, listed under left_out.")
    return lines
