"""Which measured glasses a round simulates, and what they should give."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from mdgen.chemistry.composition import parse_composition
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import G_CM3_PER_AMU_A3
from mdgen.errors import InputError
from mdgen.fitting.trials import Trial

#: The columns of a table of measurements, beside one for each oxide in mol% and ``publication``.
MEASURED = ("density_g_cm3", "young_GPa", "shear_GPa", "poisson", "melt_density_g_cm3")
#: Oxides that the potential lacks are left out of a glass if they total no more than this.
MOST_IGNORED_MOL_PERCENT = 0.5
#: A glass teaches an ion more the more of it it has, up to this amount.
_ENOUGH_MOL_PERCENT = 20.0


def oxides_of(table: pd.DataFrame) -> list[str]:
    """The table's columns of amounts."""
    return [name for name in table if name not in (*MEASURED, "publication", "worth")]


def distinct_glasses(measurements: pd.DataFrame) -> pd.DataFrame:
    """One row for each composition, with the medians of its measurements and its ``worth``.

    The worth is how often it should be simulated beside the others. It rises with the number of
    publications that measured it, and with known moduli. It falls with the number of glasses in
    its chemical system and in its publication, which would otherwise drown out the rest.
    """
    oxides = oxides_of(measurements)
    table = measurements.reindex(columns=[*oxides, *MEASURED, "publication"])
    table["publication"] = measurements.get("publication", "")
    table["poisson"] = table["poisson"].fillna(table["young_GPa"] / table["shear_GPa"] / 2 - 1)
    table["poisson"] = table["poisson"].where(table["poisson"].between(0.1, 0.4))
    table["worth"] = table.groupby("publication")["publication"].transform("size") ** -0.3
    combined = dict.fromkeys(MEASURED, "median") | {"worth": "sum"}
    glasses = table.groupby(oxides, as_index=False).agg(combined)

    present = glasses[oxides] >= 1
    system_sizes = present.groupby(oxides)[oxides[0]].transform("size")
    has_moduli = glasses[["young_GPa", "shear_GPa"]].notna().any(axis=1)
    glasses["worth"] *= system_sizes**-0.5 * 0.65 ** present.sum(axis=1)
    glasses["worth"] *= np.where(has_moduli, 6, 1)
    glasses["worth"] *= np.where(glasses["melt_density_g_cm3"].notna(), 2, 1)
    if "SiO2" in glasses:
        glasses["worth"] *= np.where(glasses["SiO2"] >= 45, 2, 1)
    return glasses


def made_of(glasses: pd.DataFrame, oxides: Collection[str]) -> pd.DataFrame:
    """The rows that have no more than traces of any other oxide."""
    others = [oxide for oxide in oxides_of(glasses) if oxide not in oxides]
    return glasses[glasses[others].sum(axis=1) <= MOST_IGNORED_MOL_PERCENT]


def draw_glasses(
    glasses: pd.DataFrame, free_oxides: Sequence[str], count: int, random: np.random.Generator
) -> pd.DataFrame:
    """`count` rows of `distinct_glasses`, shared out among the oxides that are being fitted.

    An oxide with little data gets fewer of them, but far more than its share of the table.
    """
    amounts = glasses.reindex(columns=free_oxides, fill_value=0).clip(upper=_ENOUGH_MOL_PERCENT)
    lessons = amounts.to_numpy() * glasses["worth"].to_numpy()[:, None]
    totals = lessons.sum(axis=0)
    chances = lessons[:, totals > 0] @ totals[totals > 0] ** -0.7
    # Where there is a choice, not even the best-known glass comes up in most rounds.
    most = max(0.25 / count, 2 / np.count_nonzero(chances))
    chances = np.minimum(chances / chances.sum(), most)
    # Evenly spaced points on the summed chances: a small table is then gone through evenly.
    order = random.permutation(len(glasses))
    edges = np.cumsum(chances[order]) / chances.sum()
    points = (np.arange(count) + random.random()) / count
    return glasses.iloc[order[np.searchsorted(edges, points).clip(max=len(order) - 1)]]


def find_glass(glasses: pd.DataFrame, composition: str) -> pd.DataFrame:
    """The row with this composition, as a table."""
    wanted = 100 * pd.Series(dict(parse_composition(composition)))
    amounts = glasses.reindex(columns=wanted.index, fill_value=0)
    found = glasses[(amounts - wanted).abs().sum(axis=1) < 0.05]
    if found.empty:
        raise InputError(f"always: {composition} is not among the measured glasses")
    return found.nlargest(1, "worth")


def as_trials(glasses: pd.DataFrame, known: Collection[str], atoms: int) -> list[Trial]:
    """Each row in a box of about this many atoms, without its traces of oxides not `known`."""
    oxides, trials = oxides_of(glasses), []
    for row in glasses.reindex(columns=[*oxides, *MEASURED]).to_dict("records"):
        amounts = {oxide: row[oxide] for oxide in oxides if row[oxide]}
        kept = {oxide: amount for oxide, amount in amounts.items() if oxide in known}
        trials.append(Trial(units=_box_units(kept, atoms), measured=_measured_values(amounts, row)))
    return trials


def _box_units(mol_percent: Mapping[str, float], atoms: int) -> dict[str, int]:
    """The nearest whole formula units for about this many atoms. A trace may round to nothing."""
    atoms_in_100_units = sum(parse_oxide(oxide).atoms * x for oxide, x in mol_percent.items())
    units = {oxide: round(x * atoms / atoms_in_100_units) for oxide, x in mol_percent.items()}
    return {oxide: count for oxide, count in units.items() if count}


def _measured_values(
    mol_percent: Mapping[str, float], row: Mapping[str, float]
) -> dict[str, float]:
    """A row's measurements under the keys of `observe`, with densities as volumes per atom."""
    oxides = [(parse_oxide(oxide), amount) for oxide, amount in mol_percent.items()]
    mass_amu = sum(oxide.molar_mass_g_mol * amount for oxide, amount in oxides)
    mass_amu /= sum(oxide.atoms * amount for oxide, amount in oxides)
    values = {name: row[name] for name in ("young_GPa", "shear_GPa", "poisson")}
    values["volume_A3"] = mass_amu * G_CM3_PER_AMU_A3 / row["density_g_cm3"]
    values["melt_volume_A3"] = mass_amu * G_CM3_PER_AMU_A3 / row["melt_density_g_cm3"]
    return {name: round(float(value), 4) for name, value in values.items() if np.isfinite(value)}
