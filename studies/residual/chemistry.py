"""The four physicochemical descriptors. The paper names them; the definitions are ours."""

import pandas as pd

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.oxide_table import OXIDES, OXYGEN_RADIUS_A, Role, oxides_with_role

FORMERS = ("SiO2", "B2O3", "P2O5", "Al2O3")
INTERMEDIATES = oxides_with_role(Role.INTERMEDIATE)
RARE_EARTHS = oxides_with_role(Role.RARE_EARTH)


def four_descriptors(mol_percent: pd.DataFrame) -> pd.DataFrame:
    """Descriptors of glasses given with one column an oxide.

    Returns
    -------
    pandas.DataFrame
        ``Ma``: oxygens for each Si, B, P and Al; 2 in silica, and more in a broken network.
        ``ACFS``: the other cations' mean field strength z / (r + 1.40 Å)², in Å⁻²; 0 with none.
        ``Re/Al``: rare-earth oxides over Al2O3. ``IMO/Si``: Al2O3 and the intermediate oxides
        over SiO2. Both denominators are raised by 1 mol%, so that they are never zero.
    """
    oxides = {name: parse_oxide(name) for name in mol_percent}
    cations = mol_percent * [oxide.cations for oxide in oxides.values()]
    oxygens = mol_percent @ [oxide.oxygens for oxide in oxides.values()]
    others = cations.drop(columns=list(FORMERS), errors="ignore")
    strengths = [
        oxides[name].valence / (OXIDES[name].radius_A + OXYGEN_RADIUS_A) ** 2 for name in others
    ]

    def total(*names: str) -> pd.Series:
        return mol_percent.filter(names).sum(axis=1)

    return pd.DataFrame(
        {
            "Ma": oxygens / cations.filter(FORMERS).sum(axis=1).clip(lower=1),
            "ACFS": (others @ strengths / others.sum(axis=1)).fillna(0),
            "Re/Al": total(*RARE_EARTHS) / (total("Al2O3") + 1),
            "IMO/Si": total("Al2O3", *INTERMEDIATES) / (total("SiO2") + 1),
        }
    )
