"""The sections on properties against composition."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.report.page.blocks import (
    Block,
    Chart,
    Charts,
    Series,
    Table,
    Tabs,
    Ternary,
    formula,
    number,
)  # fmt: skip
from mdgen.report.page.dataset_contents import (
    BULK,
    DENSITY,
    SHEAR,
    YOUNG,
    DatasetContents,
    Quantity,
    part_shown,
    thinned,
)  # fmt: skip

_MOST_POINTS, _MOST_ROWS = 1000, 1000
_MOST_BINARIES, _BINARIES_IN_A_CHART, _MOST_ON_A_CURVE = 30, 6, 40
_MOST_MAPS, _MOST_ON_A_MAP, _MOST_ON_ALL_MAPS = 30, 1000, 1500
_FAMILIES = {1: "R₂O", 2: "RO", 3: "R₂O₃", 4: "RO₂"}


def ranges_section(contents: DatasetContents) -> list[Block]:
    """The range of each quantity and plots of E against density and G against K."""
    glasses, base, rows = contents.glasses, contents.base, []
    blocks: list[Block] = [
        f"Simulated with the potential {base['potential']} and the protocol {base['protocol']}. "
        f"Density and moduli are those of the glass relaxed at 0 K, and moduli are Voigt averages. "
        f"They are not measured values."
    ]
    if len(glasses) == 1:
        cells = [[x.label, _cell(glasses.iloc[0], x)] for x in contents.quantities]
        return [*blocks, Table(["", glasses["name"][0]], cells)]
    for each in contents.quantities:
        values = glasses[each.column].dropna()
        if len(values):
            ends = glasses["name"][[values.idxmin(), values.idxmax()]]
            figures = [*values.quantile([0, 0.5, 1]), glasses[f"{each.column}_error"].median()]
            rows.append([each.label, *ends, *(number(x, each.digits) for x in figures)])
    header = ["", "Lowest in", "Highest in", "Lowest", "Median", "Highest", "Typical error"]
    shown = thinned(glasses, _MOST_POINTS)
    charts = [
        Chart(
            x.label,
            y.label,
            [
                Series(split, part[x.column], part[y.column], colour=colour, names=[*part["name"]])
                for colour, (split, part) in enumerate(shown.groupby("split"))
            ],
        )
        for x, y in ((DENSITY, YOUNG), (BULK, SHEAR))
        if y in contents.quantities
    ]
    note = part_shown(len(shown), len(glasses), "glasses")
    return [*blocks, Table(header, rows, 3), Charts(charts), *note]


def binaries_section(contents: DatasetContents) -> list[Block]:
    """Each binary with two or more glasses, grouped by the valence of the added oxide."""
    glasses, families = contents.glasses, defaultdict(list)
    systems = [
        (host, added)
        for host, added in _systems(contents, 2)
        if _within(glasses, (host, added))["composition"].nunique() > 1
    ]
    for host, added in sorted(systems[:_MOST_BINARIES], key=lambda x: parse_oxide(x[1]).valence):
        family = _FAMILIES.get(parse_oxide(added).valence, "others")
        families[f"{formula(host)} + {family}"].append((host, added))
    # A few binaries of one host fit in one chart, and need no families.
    if len(systems) <= _BINARIES_IN_A_CHART and len({host for host, _ in systems}) == 1:
        families = defaultdict(list, {"": systems})
    panels: dict[str, list[Block]] = {}
    for family, members in families.items():
        for start in range(0, len(members), _BINARIES_IN_A_CHART):
            title = f"{family} ({start // _BINARIES_IN_A_CHART + 1})" if start else family
            in_chart = sorted(members)[start : start + _BINARIES_IN_A_CHART]
            panels[title] = [_curves(contents, in_chart)]
    if not panels:
        return []
    bars = (
        "Bars are standard errors. A glass with under four runs takes the relative scatter between "
        "the replicas of all glasses. Tg and expansion have at least their fits' errors."
        if (glasses["replicas"] > 1).any()
        else "No glass has replicas, so only Tg and expansion have error bars, from their fits."
    )
    notes = part_shown(_MOST_BINARIES, len(systems), "binary systems")
    if any(len(_within(glasses, system)) > _MOST_ON_A_CURVE for system in systems):
        notes.append(f"Each curve shows at most {_MOST_ON_A_CURVE} of its glasses.")
    if any(each.column == "tg_K" for each in contents.quantities):
        notes.append("The simulated Tg misses the fall that alkalis cause in a laboratory.")
    return [bars, Tabs(panels), *notes]


def _curves(contents: DatasetContents, systems: list[tuple[str, str]]) -> Charts:
    """A chart for each quantity, with a curve for each (host, added oxide) of `systems`."""
    curves = {
        added: thinned(
            _within(contents.glasses, (host, added)).sort_values(added), _MOST_ON_A_CURVE
        )
        for host, added in systems
    }
    charts = []
    for each in contents.quantities:
        series = [
            Series(
                formula(added), rows[added], rows[each.column], "joined", colour,
                rows[f"{each.column}_error"], [*rows["name"]],
            )
            for colour, (added, rows) in enumerate(curves.items())
            if each.column in rows and rows[each.column].count()
        ]  # fmt: skip
        if series:
            charts.append(Chart(f"Added to {formula(systems[0][0])}, mol%", each.label, series))
    return Charts(charts)


def ternaries_section(contents: DatasetContents) -> list[Block]:
    """Each ternary with a training glass or two others inside it, and three glasses in all."""
    glasses = contents.glasses
    # A glass counts as failed only if none of its runs was good.
    failures = contents.failures[contents.is_base(contents.failures)]
    failures = failures[~failures["composition"].isin(glasses["composition"])]
    failures = failures.drop_duplicates("composition")
    trained = _systems(contents, 3, glasses[glasses["split"] == "train"])
    systems = [
        system
        for system, inside in _systems(contents, 3).items()
        if (inside > 1 or system in trained) and len(_within(glasses, system)) > 2
    ]
    shown = sorted(systems[:_MOST_MAPS])
    most = min(_MOST_ON_A_MAP, _MOST_ON_ALL_MAPS // max(len(shown), 1))
    is_thinned = any(len(_within(glasses, system)) > most for system in shown)
    maps: dict[str, list[Ternary]] = defaultdict(list)
    for system in shown:
        good = thinned(_within(glasses, system), most)
        failed = thinned(_within(failures, system), most)
        for each in contents.quantities:
            known = good[np.isfinite(good[each.column])]
            if len(known) > 2:
                maps[each.name].append(_ternary_map(system, known, failed, each))
    if not maps:
        return []
    return [
        "In mol% as built. Each map has its own colour scale, and a cross is a glass that failed. "
        "Point at a marker for its composition and value.",
        Tabs({name: [Charts(charts)] for name, charts in maps.items()}),
        *part_shown(len(shown), len(systems), "ternary systems, those with the most glasses"),
        *([f"Each map shows at most {most} of its glasses."] if is_thinned else []),
    ]


def _ternary_map(
    system: tuple[str, ...], good: pd.DataFrame, failed: pd.DataFrame, quantity: Quantity
) -> Ternary:
    """One quantity over one system. The failed glasses follow the good ones, with no value."""
    return Ternary(
        oxides=system,
        mol_percent=np.vstack([good[list(system)], failed[list(system)]]),
        values=[*good[quantity.column], *[np.nan] * len(failed)],
        names=[*good["name"], *failed["nominal_composition"].map(formula)],
        label=quantity.label,
    )


def table_section(contents: DatasetContents) -> list[Block]:
    """Every glass with all its quantities."""
    glasses, quantities = contents.glasses, contents.quantities
    if len(glasses) == 1:
        return []
    rows = [
        [glass["name"], glass["split"], glass["replicas"], *(_cell(glass, x) for x in quantities)]
        for glass in thinned(glasses, _MOST_ROWS).to_dict("records")
    ]
    mixed = " --allow-mixed" if len(contents.all_glasses) > len(glasses) else ""
    return [
        "Click a heading to sort. ± is a standard error. "
        f"“mdgen dataset export --means{mixed} -o glasses.csv” writes every column.",
        Table(["Glass, mol%", "Split", "Runs", *(x.label for x in quantities)], rows, 2),
        *part_shown(len(rows), len(glasses), "glasses"),
    ]


def _cell(glass: pd.Series | dict, quantity: Quantity) -> str:
    return number(glass[quantity.column], quantity.digits, glass[f"{quantity.column}_error"])


def _systems(
    contents: DatasetContents, size: int, glasses: pd.DataFrame | None = None
) -> dict[tuple[str, ...], int]:
    """Each system of exactly `size` oxides with its number of glasses, the commonest first."""
    present = (contents.glasses if glasses is None else glasses)[contents.oxides].to_numpy() > 0
    oxides = np.array(contents.oxides, dtype=object)
    return dict(Counter(tuple(oxides[row]) for row in present if row.sum() == size).most_common())


def _within(rows: pd.DataFrame, system: tuple[str, ...]) -> pd.DataFrame:
    """The rows that have no other oxide."""
    return rows[sum(rows[oxide].to_numpy() for oxide in system) > 100 - 1e-6]
