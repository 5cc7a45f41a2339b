"""The study's figures, after those of Hu et al., npj Comput. Mater. 6, 25 (2020)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mdgen.constants import Floats
from mdgen.learn.statistics import Z_90
from mdgen.models.base_model import Model
from mdgen.models.makishima import makishima_mackenzie
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.validation import ComparedPredictions
from mdgen.properties import SIMULATED
from mdgen.report.labels import PROPERTY_LABELS
from studies.hu2020.comparison import Extension, made_of
from studies.hu2020.tables import MEASURED, MODELS

_COLOURS = ("#0072B2", "#D55E00", "#009E73")  # of Okabe and Ito
_MEASURED_RANGES = {"density_g_cm3": (1.9, 5.6), "young_GPa": (20, 140), "shear_GPa": (5, 55)}


def residuals_figure(training: ComparedPredictions) -> Figure:
    """Figs. 1-3, b and d: histograms of the residuals, each with the normal curve that fits it."""
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, len(SIMULATED))):
        residuals = {
            name: training.by_predictor[name][:, column] - training.glasses.values[:, column]
            for name in ("gbm-lasso", "m5p", "gaussian-process")
        }
        reach = max(np.abs(each).max() for each in residuals.values())
        edges, x = np.linspace(-reach, reach, 32), np.linspace(-reach, reach, 300)
        for (name, each), colour in zip(residuals.items(), _COLOURS, strict=True):
            axes.hist(each, edges, color=colour, alpha=0.3, label=MODELS[name])
            peak = len(each) * (edges[1] - edges[0]) / (each.std() * np.sqrt(2 * np.pi))
            axes.plot(x, peak * np.exp(-(((x - each.mean()) / each.std()) ** 2) / 2), color=colour)
        name, unit = PROPERTY_LABELS[SIMULATED[column]]
        axes.set(title=name, xlabel=f"Model − MD, {unit}", ylabel="Training glasses")
    _legend(figure)
    return figure


def boron_figure(extension: Extension, training: SimulatedGlasses) -> Figure:
    """Fig. 5, a and b: K and G as B2O3 replaces SiO2, and as it replaces Na2O."""
    oxides = ["SiO2", "Na2O", "B2O3"]
    runs = made_of(training, oxides)
    silica, soda, boria = 100 * runs.fractions(oxides).T
    x, y = np.linspace(0, 35, 71), np.linspace(0, 30, 61)
    lines = {
        "xB2O3-(100−x)SiO2": (np.column_stack([100 - x, 0 * x, x]), soda == 0),
        "xB2O3-(30−x)Na2O-70SiO2": (
            np.column_stack([70 + 0 * y, 30 - y, y]),
            abs(silica - 70) < 0.1,
        ),
    }
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    panels = iter(figure.subplots(1, 4))
    for title, (amounts, on_line) in lines.items():
        for column in (1, 2):
            axes, name = next(panels), SIMULATED[column]
            for (label, model), colour in zip(extension.models.items(), _COLOURS, strict=True):
                values = model.predict_many(oxides, amounts, with_std=False)[name]
                axes.plot(amounts[:, 2], values, color=colour, label=label)
            axes.plot(boria[on_line], runs.values[on_line, column], "ko", ms=4, label="MD")
            axes.set(xlabel="x, mol%", ylabel=", ".join(PROPERTY_LABELS[name]))
            axes.set_title(title, fontsize=10)
    _legend(figure)
    return figure


def experiment_figure(rows: pd.DataFrame) -> Figure:
    """Fig. 6: GBM-LASSO against measurements. Rows beyond the axes are counted, not drawn."""
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    for axes, (name, label) in zip(figure.subplots(1, 3), MEASURED.items(), strict=True):
        low, high = _MEASURED_RANGES[name]
        pairs = rows[[name, f"gbm-lasso:{name}"]].dropna().to_numpy()
        inside = ((pairs >= low) & (pairs <= high)).all(axis=1)
        extent = (low, high, low, high)
        cells = axes.hexbin(*pairs[inside].T, gridsize=40, extent=extent, bins="log", mincnt=1)
        figure.colorbar(cells, label="Rows")
        axes.plot([low, high], [low, high], "k--", lw=0.8)
        axes.set(xlabel="Measured", ylabel="GBM-LASSO", aspect="equal")
        axes.set_title(f"{label}; {(~inside).sum()} off the axes", fontsize=10)
    return figure


def yttria_figure(models: Mapping[str, Model], training: SimulatedGlasses) -> Figure:
    """Fig. 7: K of Y2O3-SiO2 by MD, the models, and Makishima-Mackenzie with MD's density."""
    oxides, x = ["SiO2", "Y2O3"], np.linspace(0, 35, 71)
    runs = made_of(training, oxides)
    fractions = runs.fractions(oxides)
    figure = Figure(figsize=(6.4, 3.3), layout="constrained")
    axes = figure.subplots()
    for (name, model), colour in zip(models.items(), _COLOURS, strict=False):
        predicted = model.predict_many(oxides, np.column_stack([100 - x, x]))
        _curve(axes, x, predicted["bulk_GPa"], predicted["bulk_GPa_std"], colour, MODELS[name])
    axes.plot(100 * fractions[:, 1], runs.values[:, 1], "ko", ms=4, label="MD")
    ionic = makishima_mackenzie(oxides, fractions, runs.values[:, 0])["bulk_GPa"]
    axes.plot(100 * fractions[:, 1], ionic, "s", color=_COLOURS[2], label="Makishima-Mackenzie")
    axes.set(xlabel="Y2O3, mol%", ylabel="Bulk modulus, GPa")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _curve(axes: Axes, x: Floats, mean: Floats, std: Floats, colour: str, label: str) -> None:
    axes.plot(x, mean, color=colour, label=label)
    axes.fill_between(x, mean - Z_90 * std, mean + Z_90 * std, color=colour, alpha=0.15, lw=0)


def _legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
