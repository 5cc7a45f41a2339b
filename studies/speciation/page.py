"""Figures and tables of the speciation studies."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mdgen.models.speciation.model import METHODS, SpeciationModel
from mdgen.models.speciation.statistical_mechanics import REACTANTS
from mdgen.models.speciation.structural_units import MODIFIERS
from mdgen.report.markdown import markdown_table
from studies.speciation.study import QN

_LABELS = {
    "statmech": "Statistical mechanics",
    "mlp": "MLP",
    "unsearched": "MLP, 13-16 neurons, no search",
    "concatenated": "Concatenated",
    "combined": "Combined",
    "unfaded": "Combined, without fading",
    "extra-trees": "ExtraTrees on composition",
    "extra-trees-both": "ExtraTrees on both inputs",
}
_PAPER = {"statmech": "6.6", "mlp": "6.8", "concatenated": "35-40% less"}
_NETWORKS = METHODS[1:]
_COLOURS = ("#000000", "#0072B2", "#009E73", "#D55E00", "#CC79A7")  # Okabe and Ito's


def nmr_figure(results: Mapping[str, Any]) -> Figure:
    """Above, each network's Qn of Na2O-SiO2. Below, the search, learning curve and ablation."""
    figure = Figure(figsize=(11.5, 7.2), layout="constrained")
    above, (search, learning, ablation) = figure.subplots(2, 3)
    curves = results["sodium_silicates"]
    for axes, method in zip(above, _NETWORKS, strict=True):
        _draw_qn(axes, curves["statmech"], linestyle=":", linewidth=1)
        _draw_qn(axes, curves[method], labelled=True)
        axes.set_title(f"{_LABELS[method]} (dotted: statistical mechanics)", fontsize=10)
    above[0].legend(frameon=False, ncols=3)

    for colour, method in zip(_COLOURS, METHODS, strict=False):
        tried, curve = results["search"][method], results["learning_curve"]
        neurons = [sum(each["widths"]) for each in tried]
        search.scatter(neurons, [each["rmse_points"] for each in tried], s=18, color=colour)
        percent = 100 * np.array(curve["share"])
        learning.plot(percent, curve[method], "o-", ms=4, color=colour, label=_LABELS[method])
    search.set(title="Settings tried", xlabel="Hidden neurons", ylabel="Validation RMSE, points")
    learning.set(title="Learning curve", xlabel="Training glasses used, %")
    learning.set(ylabel="Test RMSE, points", ylim=(0, None))
    learning.legend(frameon=False, fontsize=9, loc="lower left")

    for method, lines in results["ablation"].items():
        for varied, style in (("both", "-"), ("statmech", "--"), ("composition", ":")):
            ablation.plot(
                lines["Na2O"],
                100 * np.array(lines[varied]),
                style,
                color=_COLOURS[METHODS.index(method)],
                label=f"{varied} varied" if method == "combined" else None,
            )
    ablation.set(title="Input ablation", xlabel="Na₂O, mol%", ylabel="Q³, % of Si", ylim=(0, 100))
    ablation.legend(frameon=False, fontsize=9)
    return figure


def md_figure(results: Mapping[str, Any]) -> Figure:
    """Qn of Na2O-SiO2: MD as points, and a panel for each model."""
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    titles = {"shipped": "Shipped enthalpies\n(fitted to NMR)"}
    titles |= {method: f"{_LABELS[method]}\n(trained on MD)" for method in METHODS}
    panels = figure.subplots(1, len(titles), sharey=True)
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        _draw_qn(axes, results["sodium_silicates"][name], labelled=name == "shipped")
        _draw_qn(axes, results["md"], linestyle="", marker="o", markersize=4, clip_on=False)
        axes.set_title(title, fontsize=10)
        axes.label_outer()
    figure.legend(loc="outside right center", frameon=False, title="Points: MD")
    return figure


def _draw_qn(axes: Axes, qn: Mapping[str, Any], labelled: bool = False, **style: Any) -> None:
    for unit, colour, power in zip(QN, _COLOURS, "⁴³²¹⁰", strict=True):
        label = f"Q{power}" if labelled else None
        axes.plot(qn["Na2O"], 100 * np.array(qn[unit]), color=colour, label=label, **style)
    axes.set(xlabel="Na₂O, mol%", ylabel="% of Si", ylim=(0, 100))


def nmr_scores(results: Mapping[str, Any]) -> str:
    """The table of RMSEs, and what follows from it."""
    published, mended = results["published"], results["repaired"]
    table = markdown_table(
        ["RMSE, points", "Paper, random", "Random", "Whole systems", "Na2O-P2O5-SiO2"],
        [
            [label, _PAPER.get(name, "")]
            + [f"{published[split][name]:.2f} ({mended[split][name]:.2f})" for split in published]
            for name, label in _LABELS.items()
        ],
    )

    def cuts(method: str, base: str = "mlp") -> str:
        return ", ".join(
            f"{1 - each[method] / each[base]:.1%} ({1 - other[method] / other[base]:.1%})"
            for each, other in zip(published.values(), mended.values(), strict=True)
        )

    low, high = results["cut_interval"]
    chosen = "; ".join(
        f"`{method}` {'-'.join(map(str, settings['widths']))}, decay {settings['penalty']:g}"
        + (f", reach {settings['reach']:.2f}" if settings["reach"] else "")
        for method, settings in results["settings"].items()
        if settings["widths"]
    )
    return (
        f"{table}\n\n"
        f"- {results['glasses']} glasses in {results['systems']} systems, of which "
        f"{results['blind_glasses']} are Na2O-P2O5-SiO2. In brackets: with "
        f"{results['repaired_glasses']} rows repaired.\n"
        f"- On the three splits, `combined` cuts the MLP's error by {cuts('combined')}.\n"
        f"  Resampling the glasses gives the first a 90% interval of {low:.0%} to {high:.0%}.\n"
        f"- It cuts that of the MLP with no search by {cuts('combined', 'unsearched')}.\n"
        f"- `concatenated` cuts the MLP's by {cuts('concatenated')}.\n"
        f"- Chosen on all glasses: {chosen}."
    )


def enthalpy_table(model: SpeciationModel) -> str:
    """The shipped constants."""
    rows = [
        [modifier, *(f"{value:.1f}" for value in row[1:-1]), f"{row[-1]:.2f}"]
        for modifier, row in zip(MODIFIERS, model.constants, strict=True)
    ]
    return (
        f"{markdown_table(['kJ/mol', *REACTANTS[1:], 'α'], rows)}\n\n"
        f"N4 of the borosilicates is off the rule by {model.provenance['n4_rmse_from_rule']:.2f} "
        f"(RMSE)."
    )


def md_scores(results: Mapping[str, Any]) -> str:
    """The table of RMSEs on simulated glasses."""
    scores = results["scores"]
    rows = [
        [_LABELS[name], *(f"{each[name]:.2f}" for each in scores.values())]
        for name in scores["random"]
    ]
    return (
        f"{markdown_table(['RMSE, points', 'Random', 'Whole systems'], rows)}\n\n"
        f"This rests on {results['glasses']} runs in {results['systems']} systems; "
        f"{len(results['md']['Na2O'])} of them are in the figure. The shipped enthalpies are "
        f"{results['shipped_rmse_points']:.2f} points off these runs."
    )
