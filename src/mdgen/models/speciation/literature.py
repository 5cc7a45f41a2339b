"""The paper's table of NMR results, which is not shipped, and the enthalpies that are."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mdgen.errors import InputError
from mdgen.forcefield.boron import four_coordinated_share
from mdgen.learn.statistics import rms
from mdgen.models.speciation.enthalpies import fit_constants
from mdgen.models.speciation.glasses import GlassesWithUnits
from mdgen.models.speciation.model import NetworkSettings, SpeciationModel
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import (
    FORMERS,
    OXIDES,
    UNITS,
    former_shares,
    impossible,
    within_formers,
)
from mdgen.models.speciation.training import fit

_NOT_MEASUREMENTS = "copy_of_Na_rows|looks_like_model_output"
_B3, _B4, _BORON = UNITS.index("B3"), UNITS.index("B4"), FORMERS.index("B2O3")


def read_literature(path: Path) -> GlassesWithUnits:
    """The rows that ``flags`` does not mark as copies or model output, with units as published.

    Only the oxides, the measured units and ``flags`` are read. Oxides are scaled to total 1.
    """
    columns = [*OXIDES, *(unit for unit in UNITS if unit != "B3"), "flags"]
    try:
        table = pd.read_csv(path, usecols=columns, dtype={"flags": str})
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not the table of NMR results: {error}") from None
    table = table[~table["flags"].fillna("").str.contains(_NOT_MEASUREMENTS)]
    amounts = table[list(OXIDES)].to_numpy(dtype=float)
    amounts = amounts / amounts.sum(axis=1, keepdims=True)
    fractions = table.reindex(columns=UNITS).to_numpy(dtype=float) / 100
    fractions[:, _B3] = former_shares(amounts)[:, _BORON] - fractions[:, _B4]
    return GlassesWithUnits(amounts, fractions)


def repaired(glasses: GlassesWithUnits) -> GlassesWithUnits:
    """With Si4 to Si0 moved back, in the rows that are impossible until that is done.

    The table's CaO-SiO2 glasses stand one column too far right: Q4 under Si3, Q0 under P3.
    """
    proper = [UNITS.index(f"Si{n}") for n in (4, 3, 2, 1, 0)]
    found = [*proper[1:], UNITS.index("P3")]
    moved = glasses.fractions.copy()
    moved[:, found] = 0
    moved[:, proper] = glasses.fractions[:, found]
    cured = impossible(glasses.amounts, glasses.fractions) & ~impossible(glasses.amounts, moved)
    return GlassesWithUnits(glasses.amounts, np.where(cured[:, None], moved, glasses.fractions))


def shipped_model(measured: GlassesWithUnits) -> SpeciationModel:
    """Statistical mechanics, fitted to `measured` and to `rule_borosilicates`.

    No measured glass has Si together with B or Al, so nothing else says how they compete.
    The model holds constants and ranges, and no glass.
    """
    rule = rule_borosilicates()
    constants = fit_constants(
        np.vstack([measured.amounts, rule.amounts]), np.vstack([measured.fractions, rule.fractions])
    )
    misses = within_formers(statmech_fractions(rule.amounts, constants), 0)[:, _B4]
    misses -= rule.fractions[:, _B4] / former_shares(rule.amounts)[:, _BORON]
    provenance = {"glasses": len(measured), "n4_rmse_from_rule": float(rms(misses))}
    return replace(fit(measured, "statmech", NetworkSettings(), constants), provenance=provenance)


def rule_borosilicates() -> GlassesWithUnits:
    """A grid of R Na2O - B2O3 - K SiO2, with the N4 of the potential's empirical rule for boron."""
    recipes = [
        {"Na2O": r, "B2O3": 1.0, "SiO2": k} for k in (0.5, 1, 2, 4) for r in (0.2, 0.4, 0.7, 1, 1.5)
    ]
    amounts = np.array([[recipe.get(oxide, 0) for oxide in OXIDES] for recipe in recipes])
    fractions = np.full((len(recipes), len(UNITS)), np.nan)
    n4 = np.array([four_coordinated_share(recipe) for recipe in recipes])
    fractions[:, [_B3, _B4]] = np.column_stack([1 - n4, n4]) * former_shares(amounts)[:, [_BORON]]
    return GlassesWithUnits(amounts / amounts.sum(axis=1, keepdims=True), fractions)
