"""Reads the structural units of a campaign's glasses."""

from pathlib import Path

import numpy as np

from mdgen.constants import Floats
from mdgen.dataset.dataframes import load_dataset, oxide_columns
from mdgen.errors import InputError
from mdgen.models.speciation.glasses import GlassesWithUnits
from mdgen.models.speciation.structural_units import (
    FORMER_OF_UNIT,
    FORMERS,
    OXIDES,
    UNITS,
    former_shares,
    within_formers,
)


def simulated_glasses(path: Path) -> tuple[GlassesWithUnits, list[str]]:
    """A dataset's runs at its base setting, and a line on each kind of run that was left out.

    Three-coordinated Al counts as Al4, and P with four bridging oxygens as P3.

    Raises
    ------
    InputError
        If no run has structure results.
    """
    runs = load_dataset(path, variant="base")
    analysed = ((runs["analysis"] != "") & (runs["structure_error"] == "")).to_numpy()
    if not analysed.any():
        raise InputError(f"{path} has no structure results; `mdgen dataset analyse` adds them")
    foreign = [oxide for oxide in oxide_columns(runs) if oxide not in OXIDES]
    reasons = {
        "no structure results": ~analysed,
        f"oxides outside the models' scope ({', '.join(foreign)})": runs[foreign].any(axis=1),
        "no network former": ~runs.reindex(columns=FORMERS, fill_value=0).any(axis=1),
    }
    left_out = [f"{out.sum()} runs with {why}" for why, out in reasons.items() if out.any()]
    runs = runs[~np.any(list(reasons.values()), axis=0)]

    def columns(*names: str) -> Floats:
        return runs.reindex(columns=names).fillna(0).to_numpy(dtype=float)

    # The dataset's Qn include the Si with five or six oxygens, which are the most connected.
    higher = columns("Si_cn5", "Si_cn6")
    at_least = columns(*(f"Si_Q{n}" for n in (4, 3, 2, 1, 0))).cumsum(axis=1)
    silicon = np.diff((at_least - higher.sum(axis=1, keepdims=True)).clip(min=0), prepend=0)
    within = {
        **dict(zip(("Si4", "Si3", "Si2", "Si1", "Si0"), silicon.T, strict=True)),
        **{
            unit: columns(*names).sum(axis=1)
            for unit, names in {
                "Si5": ["Si_cn5"],
                "Si6": ["Si_cn6"],
                "P3": ["P_Q3", "P_Q4"],
                **{f"P{n}": [f"P_Q{n}"] for n in range(3)},
                "B3": ["B_cn3"],
                "B4": ["B_cn4", "B_cn5", "B_cn6"],
                "Al4": ["Al_cn3", "Al_cn4"],
                "Al6": ["Al_cn5", "Al_cn6"],
            }.items()
        },
    }
    amounts = columns(*OXIDES) / 100
    fractions = within_formers(np.column_stack([within[unit] for unit in UNITS]), 0)
    return GlassesWithUnits(
        amounts, fractions * former_shares(amounts)[:, FORMER_OF_UNIT]
    ), left_out
