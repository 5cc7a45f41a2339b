"""The sections on cooling and structure: trends over all glasses, and a few glasses in full."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import BOLTZMANN_EV_K
from mdgen.measure.structure.analysis import FORMERS
from mdgen.measure.structure.cooling import Cooling
from mdgen.measure.structure.record import Structure
from mdgen.report.page.blocks import (
    Block,
    Chart,
    Charts,
    Heading,
    Series,
    Table,
    Tabs,
    formula,
    number,
)  # fmt: skip
from mdgen.report.page.dataset_contents import DatasetContents, part_shown, thinned

_MOST_POINTS = 400
_Q = ("Q⁰", "Q¹", "Q²", "Q³", "Q⁴")
_BLACK = 7


class Example(NamedTuple):
    """One run, analysed in full. Its structure is None if that was refused or is too large."""

    composition: str
    cooling: Cooling
    structure: Structure | None


def example_rows(contents: DatasetContents) -> list[int]:
    """The rows of `contents.runs` that are shown in full.

    The first is the richest in the main oxide. Each further one is the least like those before it.
    """
    runs = contents.runs[contents.is_base(contents.runs)].drop_duplicates("nominal_composition")
    amounts = np.sqrt(runs[contents.oxides].to_numpy())
    chosen = [int(amounts[:, 0].argmax())]
    wanted = min(len(runs), 6 if len(runs) > 20 else 3)
    while len(chosen) < wanted:
        apart = np.linalg.norm(amounts[:, None] - amounts[chosen], axis=2).min(axis=1)
        apart[chosen] = -1
        chosen.append(int(apart.argmax()))
    return list(runs.index[chosen])


def cooling_section(examples: list[Example]) -> list[Block]:
    cooled = {formula(x.composition): x.cooling for x in examples if len(x.cooling.temperature_K)}
    if not cooled:
        return ["The protocol has no cooling ramp, so there is no Tg or expansion."]
    charts, rows, volumes = [], [], []
    for colour, (name, cooling) in enumerate(cooled.items()):
        charts.append(_enthalpy_chart(cooling, colour))
        growth = 100 * (cooling.volume_A3 / cooling.volume_A3[0] - 1)
        volumes.append(Series(name, cooling.temperature_K, growth, "dots", colour))
        expansion = (cooling.expansion_per_K, cooling.expansion_per_K_std)
        per_million = [np.nan if each is None else 1e6 * each for each in expansion]
        rows.append(
            [
                name,
                number(cooling.tg_K, 0, cooling.tg_K_std),
                number(per_million[0], 1, per_million[1]),
                f"{cooling.cooling_rate_K_per_ps:g}",
            ]
        )
    return [
        "One run each, of the glasses that differ most. Tg is where the lines of glass and melt "
        "meet. At the rates of MD the transition is very broad and lies far above a "
        "laboratory's, so compare it only between runs of like protocols. It misses the fall that "
        "alkalis cause in a laboratory. A dash means that the curve does not support a value. "
        "Enthalpies are shown less a harmonic solid's.",
        Table(["Glass", "Simulated Tg, K", "Expansion, 10⁻⁶/K", "Cooling, K/ps"], rows),
        Charts([*charts, Chart("Temperature, K", "Volume above the coldest, %", volumes)]),
    ]


def _enthalpy_chart(cooling: Cooling, colour: int) -> Chart:
    """The enthalpy above that of a harmonic solid, with the two lines that meet at Tg."""
    temperature_K = cooling.temperature_K
    harmonic_eV = 1.5 * BOLTZMANN_EV_K * (temperature_K - temperature_K[0]) + cooling.enthalpy_eV[0]
    series = [Series("", temperature_K, 1e3 * (cooling.enthalpy_eV - harmonic_eV), "dots", colour)]
    if cooling.tg_K is not None and cooling.fitted_eV is not None:
        fitted = slice(len(cooling.fitted_eV))
        lines_meV = 1e3 * (cooling.fitted_eV - harmonic_eV[fitted])
        tg_meV = np.interp(cooling.tg_K, temperature_K[fitted], lines_meV)
        corners = (
            [temperature_K[0], cooling.tg_K, temperature_K[fitted][-1]],
            [lines_meV[0], tg_meV, lines_meV[-1]],
        )
        series.append(Series("", *corners, "line", _BLACK))
        series.append(Series("", [cooling.tg_K], [tg_meV], "points", _BLACK, names=["At Tg"]))
    title = (
        "No clear Tg"
        if cooling.tg_K is None
        else f"Tg = {number(cooling.tg_K, 0, cooling.tg_K_std)} K"
    )
    return Chart("Temperature, K", "Enthalpy, meV per atom", series, title)


def structure_section(contents: DatasetContents, examples: list[Example]) -> list[Block]:
    glasses = contents.glasses
    blocks: list[Block] = [
        f"The formers are {', '.join(FORMERS)}. An oxygen bridges if it binds two or more of them, "
        f"of any element, and Qⁿ is a former with n such oxygens. Bonds end at the first minimum "
        f"of g(r). Rings are primitive, and their size is their number of formers."
    ]
    if unanalysed := int((contents.runs["analysis"] == "").sum()):
        blocks.append(
            f"{unanalysed:,} of the {len(contents.runs):,} runs have no structure results in this "
            f"dataset. “mdgen dataset analyse” adds them, with no new MD."
        )
    if len(glasses) > 1 and "O_non_bridging" in glasses:
        shown = thinned(glasses, _MOST_POINTS)
        blocks += [
            _trends(shown, contents.oxides),
            *part_shown(len(shown), len(glasses), "glasses"),
        ]
    panels = {formula(x.composition): _in_full(x.structure) for x in examples if x.structure}
    if panels:
        blocks += [Heading("Single glasses"), Tabs(panels)]
    if len(panels) < len(examples):
        blocks.append("Glasses that are very large or could not be analysed have no curves here.")
    return blocks


def _trends(glasses: pd.DataFrame, oxides: list[str]) -> Charts:
    modifiers = [oxide for oxide in oxides if parse_oxide(oxide).element not in FORMERS]
    oxygen = "Non-bridging O, %", glasses["O_non_bridging"]
    added = "Oxides other than formers, mol%", glasses[modifiers].sum(axis=1)
    trends = [
        (oxygen, "Fraction of Si", {q: f"Si_Q{n}" for n, q in enumerate(_Q)}),
        (oxygen, "Mean ring size", {"": "ring_size_mean"}),
        (added, "N₄, the fraction of B with four O", {"": "N4"}),
        (added, "Coordination of Al", {"": "Al_coordination"}),
    ]
    charts = []
    for (x_label, x), y_label, columns in trends:
        series = [
            Series(label, x, glasses[column], colour=colour, names=[*glasses["name"]])
            for colour, (label, column) in enumerate(columns.items())
            if column in glasses and glasses[column].count()
        ]
        if series:
            charts.append(Chart(x_label, y_label, series, legend=True))
    return Charts(charts)


def _in_full(structure: Structure) -> list[Block]:
    """One glass's g(r), S(q), Qn and rings, and a table of its bonds."""
    gr, sq = structure.curves["gr"], structure.curves["sq"]
    # One frame is too noisy for bins of 0.02 Å, so they are averaged in pairs, from 1 to 7 Å.
    coarse = {name: column[50:350].reshape(-1, 2).mean(axis=1) for name, column in gr.items()}
    with_oxygen = [name for name in coarse if name.endswith("-O")]
    pairs = [
        Series(name, coarse["r_A"], coarse[name], "line", colour)
        for colour, name in enumerate(with_oxygen)
    ]
    totals = [
        Series(label, sq["q_per_A"][:400], sq[probe][:400], "line", colour)
        for colour, (probe, label) in enumerate((("neutron", "Neutron"), ("xray", "X-ray")))
        if probe in sq
    ]
    charts = [
        Chart("r, Å", "g(r), cut off at 8", pairs, y_most=8, legend=True),
        Chart("q, Å⁻¹", "S(q)", totals, legend=True),
    ]
    if structure.formers:
        qn = [
            Series(name, range(5), fractions, "bars", colour)
            for colour, (name, fractions) in enumerate(structure.qn.items())
        ]
        rings = structure.rings_per_former
        sizes = [Series("", list(rings), list(rings.values()), "bars")]
        charts.append(Chart("", "Fraction", qn, x_ticks=dict(enumerate(_Q)), legend=True))
        charts.append(Chart("Ring size", "Rings per former", sizes))
    rows = [
        [
            bond := f"{name}-O",
            number(structure.cutoff_A.get(bond), 2),
            number(structure.bond_length_A.get(bond), 3),
            number(coordination, 2),
            number(structure.angle_deg.get(f"{name}-O-{name}"), 1),
        ]
        for name, coordination in structure.coordination.items()
    ]
    header = ["Bond X-O", "Cutoff, Å", "Length, Å", "Coordination", "X-O-X, degrees"]
    oxygen = ", ".join(f"{x:.1%} {kind.replace('_', '-')}" for kind, x in structure.oxygen.items())
    notes = [f"Oxygen: {oxygen}."] if oxygen else []
    if structure.n4 is not None:
        notes.append(f"N₄ is {structure.n4:.2f}.")
    return [Charts(charts), Table(header, rows), " ".join(notes)]
