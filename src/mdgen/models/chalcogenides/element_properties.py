"""Properties of the elements, from the mendeleev package."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from mdgen.errors import InputError
from mdgen.extras import import_extra
from mdgen.models.chalcogenides.features import SHELL_ELECTRONS, ElementTable

# Those that mendeleev has for every element of the extract, under its own names.
_TABULATED = (
    *("atomic_number", "atomic_weight", "period", "mendeleev_number", "pettifor_number"),
    *("density", "atomic_radius", "atomic_radius_rahm", "covalent_radius_pyykko"),
    *("covalent_radius_cordero", "vdw_radius", "dipole_polarizability", "en_ghosh"),
    *("heat_of_formation", "specific_heat_capacity", "molar_heat_capacity"),
)
_CAPACITIES = dict(zip("spdf", (2, 6, 10, 14), strict=True))


def element_table(elements: Sequence[str]) -> ElementTable:
    """33 properties of each element, in mendeleev's units (pm, eV, K, g/cm³, bohr³, kJ/mol).

    Raises
    ------
    InputError
        If one is not known for some element, or the extra is not installed.
    """
    rows = _all_elements().reindex(list(elements))
    if unknown := list(rows.index[rows.isna().any(axis=1)]):
        raise InputError(f"element properties are missing for {', '.join(unknown)}")
    return ElementTable(tuple(elements), tuple(rows.columns), rows.to_numpy(float))


@cache
def _all_elements() -> pd.DataFrame:
    fetch = import_extra("mendeleev.fetch", "chalcogenides").fetch_table
    source = fetch("elements").set_index("atomic_number", drop=False)
    table = source[list(_TABULATED)].copy()
    # The highest of each is that of the stable allotrope.
    points = fetch("phasetransitions").groupby("atomic_number")
    table[["melting_point", "boiling_point"]] = points[["melting_point", "boiling_point"]].max()
    neutral = fetch("ionizationenergies").query("ion_charge == 0").set_index("atomic_number")
    ionization = table["ionization_energy"] = neutral["ionization_energy"]
    # None is listed where the anion is unbound, or barely bound.
    affinity = table["electron_affinity"] = source["electron_affinity"].fillna(0).clip(lower=0)
    table["en_mulliken"] = (ionization + affinity) / 2
    table["atomic_gap"] = ionization - affinity
    table["electrophilicity"] = table["en_mulliken"] ** 2 / (2 * table["atomic_gap"])
    table["atomic_volume"] = table["atomic_weight"] / table["density"]
    table["covalent_volume"] = 4 / 3 * np.pi * (table["covalent_radius_pyykko"] / 100) ** 3
    table["polarizability_per_volume"] = table["dipole_polarizability"] / table["covalent_volume"]
    for shell, name in zip(_CAPACITIES, SHELL_ELECTRONS, strict=True):
        table[name] = source["electronic_configuration"].map(lambda text, s=shell: _count(text, s))
    table["valence_electrons"] = table[list(SHELL_ELECTRONS)].sum(axis=1)
    table["unfilled_states"] = sum(
        -table[f"{shell}_electrons"] % capacity for shell, capacity in _CAPACITIES.items()
    )
    # Mott's 8 - N rule; an atom with fewer than four s and p electrons bonds with each of them.
    outer = table["s_electrons"] + table["p_electrons"]
    table["coordination"] = np.minimum(outer, 8 - outer)
    return table.set_index(source["symbol"])


def _count(configuration: str, shell: str) -> int:
    """The electrons of one shell beyond the noble-gas core, in ``[Ar] 3d10 4s2 4p``."""
    return sum(int(count or 1) for count in re.findall(rf"\d{shell}(\d*)", configuration))
