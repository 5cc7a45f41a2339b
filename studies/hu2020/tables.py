"""The study's tables, in Markdown. What cannot be computed yet says that it is pending."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from mdgen.constants import Floats
from mdgen.learn.statistics import rms
from mdgen.models.base_model import SimulationModel
from mdgen.models.md import validation
from mdgen.models.md.descriptors import descriptor_names, descriptors
from mdgen.models.md.gbm_lasso_model import LinearModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.properties import SIMULATED
from mdgen.report.labels import PREDICTOR_LABELS, PROPERTY_LABELS, counted, in_unit
from mdgen.report.markdown import markdown_table
from studies.hu2020 import measured
from studies.hu2020.comparison import Comparison, Extension, holding, made_of
from studies.hu2020.replay import Replay

MODELS = {
    "gbm-lasso": "GBM-LASSO",
    "gbm-elastic-net": "GBM with elastic net",
    "boosted-trees": "Boosted trees",
    "m5p": "M5P",
    "quadratic-ridge": "Quadratic ridge",
    "gaussian-process": "Gaussian process",
}
MEASURED = {"density_g_cm3": "Density, g/cm³", "young_GPa": "E, GPa", "shear_GPa": "G, GPa"}
PENDING = "pending"
NO_VALIDATION = "Pending: the dataset has no validation glass for this yet."
_HEADS = ["Density, g/cm³", "K, GPa", "G, GPa"]
_MOST_DESCRIPTORS = 3

# Figures from the text of Hu et al., npj Comput. Mater. 6, 25 (2020).
_PAPER_RMSE = {
    "training": {"GBM-LASSO": (0.0229, 2.99, 1.31), "M5P": (0.0325, 2.59, 0.97)},
    "validation": {"GBM-LASSO": (0.0536, 3.69, 1.34), "M5P": (0.1774, 5.24, 2.27)},
}
_PAPER_DESCRIPTORS = (119, 127, 87)
_PAPER_MEASURED = {
    "density_g_cm3": (4647, 0.07),
    "young_GPa": (1010, 6.67),
    "shear_GPa": (550, 2.51),
}
_PAPER_MAKISHIMA = {"Y2O3": ("10.16", "13.39", "22.42"), "ZrO2": ("6.69", "10.55 (a)", "10.55 (a)")}


def _cells(values: Iterable[float]) -> list[str]:
    return [in_unit(name, value) for name, value in zip(SIMULATED, values, strict=True)]


def _joined(values: Iterable[float]) -> str:
    return " / ".join(_cells(values))


def model_scores(comparison: Comparison, split: str) -> str:
    """The paper's Table 2 for ``training``, and its Table 3 for ``validation``."""
    if split not in comparison.splits:
        return NO_VALIDATION
    scored = validation.summary(comparison.splits[split])["overall"]

    def within(scores: dict[str, float]) -> str:
        return "/".join(f"{100 * scores[f'within_{x}_percent']:.0f}" for x in (5, 10, 20, 30))

    rows = [
        [label, *_cells(scored[name][model]["rmse"] for name in SIMULATED)]
        + [within(scored[name][model]) for name in SIMULATED]
        for model, label in MODELS.items()
    ]
    others = {f"The paper's {name}": values for name, values in _PAPER_RMSE[split].items()}
    if noise := scored["label_noise"]:
        others["Label noise"] = tuple(noise.values())
    rows += [[f"*{label}*", *_cells(values), "", "", ""] for label, values in others.items()]
    header = [f"RMSE on {counted(scored['glasses'], 'glass', 'glasses')}", *_HEADS]
    text = markdown_table([*header, "Density within", "K within", "G within"], rows)
    if split == "training":
        return text
    shares = [f"{scored[name]['gaussian-process']['coverage_90']:.0%}" for name in SIMULATED]
    runs = counted(int(comparison.splits[split].glasses.replicas.sum()), "run", "runs")
    return (
        f"{text}\n\nThese models were trained on {len(comparison.gbm_lasso.training_values)} "
        f"glasses. Of the {runs}, the Gaussian process's 90% intervals cover {shares[0]} in "
        f"density, {shares[1]} in K and {shares[2]} in G.{_sampling(comparison.splits[split])}"
    )


def _sampling(predicted: validation.ComparedPredictions) -> str:
    if predicted.glasses.replicas.min() < 2:
        return ""
    process = predicted.by_predictor["gaussian-process"]
    intervals = validation.sampling_intervals(predicted.glasses, process)
    rows = [
        [label, *map(" to ".join, zip(_cells(low), _cells(high), strict=True))]
        for label, (low, high) in zip(("Gaussian process", "Label noise"), intervals, strict=True)
    ]
    return "\n\n" + markdown_table(["95% bootstrap interval of the RMSE", *_HEADS], rows)


def shipped_scores(models: Mapping[str, SimulationModel], unseen: SimulatedGlasses) -> str:
    """The shipped models on all validation glasses, and on those with each later oxide."""
    unseen = made_of(unseen, next(iter(models.values())).oxides)
    if not len(unseen):
        return NO_VALIDATION
    groups = {"All": unseen} | {
        f"With {oxide}": holding(unseen, oxide) for oxide in ("B2O3", "ZrO2", "MgO", "BaO", "TiO2")
    }
    shown, rows = (*models, "quadratic-ridge"), []
    for label, glasses in groups.items():
        cells = [PENDING] * (len(shown) + 2)
        if len(glasses):
            predicted = validation.predictions(models, glasses)
            scored = validation.summary(predicted)["overall"]
            cells = [_joined(scored[name][x]["rmse"] for name in SIMULATED) for x in shown]
            biases = (predicted.by_predictor["gaussian-process"] / glasses.values - 1).mean(axis=0)
            cells.append(" / ".join(f"{bias:+.1%}" for bias in biases))
            shares = (scored[name]["gaussian-process"]["coverage_90"] for name in SIMULATED)
            cells.append(" / ".join(f"{share:.0%}" for share in shares))
        rows.append([label, len(glasses), *cells])
    labels = [PREDICTOR_LABELS[name] for name in shown]
    of_process = ["The process's mean error", "Runs in its 90% interval"]
    return markdown_table(["RMSE", "Glasses", *labels, *of_process], rows)


def selected_descriptors(model: LinearModel) -> str:
    """How many descriptors GBM-LASSO keeps, and those whose terms vary most over its glasses."""
    names = descriptor_names(model.table)
    spread = descriptors(model.table, model.training_fractions).std(axis=0)
    rows = []
    for column, name in enumerate(SIMULATED):
        fit, sizes = model.provenance["fits"][name], np.abs(model.coefficients[:, column]) * spread
        largest = [f"`{names[x]}`" for x in np.argsort(-sizes)[:_MOST_DESCRIPTORS] if sizes[x]]
        counts = fit["iterations"], fit["descriptors_used"], _PAPER_DESCRIPTORS[column]
        rows.append([PROPERTY_LABELS[name][0], *counts, ", ".join(largest)])
    header = ["", "Iterations", f"Descriptors, of {len(names)}", "In the paper", "Largest terms"]
    return markdown_table(header, rows)


def alternatives(misses: Mapping[str, Floats], glasses: SimulatedGlasses) -> str:
    """Held-out RMSE of each design, for ternaries and for the simpler glasses."""
    ternary = np.array([len(glass) > 2 for glass in glasses.compositions])
    rows = [
        [label, *(_joined(rms(each[x])) if x.any() else PENDING
                  for x in (ternary, ~ternary))]
        for label, each in misses.items()
    ]  # fmt: skip
    heads = f"{ternary.sum()} ternary glasses, by system", f"{(~ternary).sum()} others, one by one"
    return markdown_table(["Held-out RMSE", *heads], rows)


def extension_scores(extension: Extension) -> str:
    """RMSE on each group, before and after the B2O3 and ZrO2 glasses join the training set."""
    rows = [
        [label, len(glasses)]
        + [
            _joined(validation.rmse(x, glasses)) if len(glasses) else PENDING
            for x in extension.models.values()
        ]
        for label, glasses in extension.groups.items()
    ]
    return markdown_table(["RMSE", "Glasses", *extension.models], rows)


def against_experiment(rows: pd.DataFrame, with_paper: bool) -> str:
    """Errors of the MD-trained predictors on these rows of `measured.beside_predictions`."""
    table = []
    for name, label in MEASURED.items():
        if rows[name].isna().all():
            continue
        for predictor in ("gbm-lasso", "gaussian-process", "quadratic-ridge"):
            each = measured.errors(rows, predictor, name)
            sizes = [in_unit(name, each[key]) for key in ("rmse", "trimmed_rmse", "mean_error")]
            median = f"{each['median_relative_error']:.1%}"
            table.append([label, MODELS[predictor], f"{each['rows']:,}", *sizes, median])
            label = ""
        if with_paper:
            count, error = _PAPER_MEASURED[name]
            table.append(["", "*The paper's*", f"{count:,}", "", in_unit(name, error), "", ""])
    header = ["", "Model", "Rows", "RMSE", "Without outliers", "Mean error", "Median miss"]
    return markdown_table(header, table) if table else f"{PENDING.capitalize()}."


def against_makishima(rows: pd.DataFrame) -> str:
    """RMSE of E on the rows with Y2O3 and with ZrO2 that have both E and density."""
    predictors = {
        "gbm-lasso": "GBM-LASSO",
        "makishima-measured": "MM, measured density",
        "makishima-predicted": "MM, predicted density",
        "gaussian-process": "Gaussian process",
    }
    table: list[list[object]] = []
    for oxide, paper in _PAPER_MAKISHIMA.items():
        some = rows[rows[oxide] > 0].dropna(subset=["young_GPa", "density_g_cm3"])
        cells = [
            f"{measured.errors(some, name, 'young_GPa')['rmse']:.2f}" if len(some) else PENDING
            for name in predictors
        ]
        table += [[f"With {oxide}", len(some), *cells], ["*The paper's*", "", *paper, ""]]
    return markdown_table(["RMSE of E, GPa", "Rows", *predictors.values()], table)


def controls(runs: Mapping[str, pd.DataFrame], glasses: Iterable[str]) -> str:
    """Mean and standard deviation between runs, for each glass under each setting."""
    rows = []
    for glass in glasses:
        for number, (setting, table) in enumerate(runs.items()):
            own = table.loc[table["nominal_composition"] == glass, list(SIMULATED)]
            cells = _cells(own.mean()) if len(own) else [PENDING] * len(SIMULATED)
            if len(own) > 1:
                cells = [f"{a} ± {b}" for a, b in zip(cells, _cells(own.std()), strict=True)]
            rows.append(["" if number else glass, setting, len(own), *cells])
    return markdown_table(["Glass", "Protocol, atoms", "Runs", *_HEADS], rows)


def replay_scores(replay: Replay, validation_glasses: int) -> str:
    """Validation errors as the training set grows, and the glasses that ``suggest`` needs."""
    by_chance, suggested = (
        np.exp(np.log(x).mean(axis=0)) for x in (replay.random, replay.suggested)
    )
    rows = [
        [size, _joined(theirs), _joined(ours), "never" if needed is None else f"{needed:.0f}"]
        for size, theirs, ours, needed in zip(
            replay.sizes, by_chance, suggested, replay.glasses_needed(), strict=True
        )
    ]
    rows[0][-1] = rows[-1][-1] = ""  # the same glasses either way
    random = f"Random: RMSE on {counted(validation_glasses, 'glass', 'glasses')}"
    return markdown_table(["Trained on", random, "Suggested", "Suggested glasses to match"], rows)
