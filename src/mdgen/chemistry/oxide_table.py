"""The one table of what mdgen knows about each oxide beyond its formula.

The SciGlass extract and the model ``calibrated`` cover the oxides of `OXIDES`, whatever a potential
covers. To teach them another, add a row and run ``python scripts/retrain.py calibrated``.
"""

import math
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.periodic_table import shannon_radii_A
from mdgen.errors import InputError

OXYGEN_RADIUS_A = 1.40  # Shannon's, with six neighbours
_CM3_MOL_PER_A3 = 0.602214076


class Role(Enum):
    """What a cation does in a glass."""

    FORMER = auto()
    ALKALI = auto()
    DIVALENT = auto()
    RARE_EARTH = auto()
    INTERMEDIATE = auto()


#: The cations that break up the network, or balance the charge of Al and B in it.
MODIFIER_ROLES = (Role.ALKALI, Role.DIVALENT, Role.RARE_EARTH)


@dataclass(frozen=True)
class OxideRow:
    """One row of `OXIDES`.

    Attributes
    ----------
    coordination
        The number of oxygens around the cation, which chooses its radius.
    dissociation_kJ_cm3
        Makishima and Mackenzie's G: the enthalpy of atomisation, times the density, over the molar
        mass. The values are recomputed from the CRC Handbook, and are not their table of 1973.
    stand_in
        The most similar oxide by charge and radius. A model that was trained on simulations
        without this oxide is asked about that one, or else about silica.
    modelled
        False leaves it out of the SciGlass extract and the model ``calibrated``.
    """

    formula: str
    role: Role
    coordination: int
    dissociation_kJ_cm3: float
    _: KW_ONLY
    stand_in: str | None = None
    modelled: bool = True

    @property
    def radius_A(self) -> float:
        """Shannon's radius of the cation."""
        oxide = parse_oxide(self.formula)
        radii_A = shannon_radii_A(oxide.element, oxide.valence)
        if self.coordination not in radii_A:
            raise InputError(
                f"{self.formula} has radii for the coordinations {list(radii_A)}, "
                f"but not for {self.coordination}"
            )
        return radii_A[self.coordination]

    @property
    def packing_cm3_mol(self) -> float:
        """The volume of the ions, as spheres, in a mole of formula units. It has one decimal."""
        oxide = parse_oxide(self.formula)
        cubes_A3 = oxide.cations * self.radius_A**3 + oxide.oxygens * OXYGEN_RADIUS_A**3
        return round(_CM3_MOL_PER_A3 * 4 / 3 * math.pi * cubes_A3, 1)


_ROWS = (
    OxideRow("SiO2", Role.FORMER, 4, 68.1),
    OxideRow("B2O3", Role.FORMER, 4, 83.3),  # three-coordinated boron would need a much lower G
    OxideRow("P2O5", Role.FORMER, 4, 54.6),  # as hexagonal P4O10: -2984 kJ/mol and 2.30 g/cm³
    OxideRow("Al2O3", Role.FORMER, 4, 120.7),
    OxideRow("Li2O", Role.ALKALI, 6, 78.5),
    OxideRow("Na2O", Role.ALKALI, 6, 32.2),
    OxideRow("K2O", Role.ALKALI, 6, 19.7),
    OxideRow("MgO", Role.DIVALENT, 6, 89.1),
    OxideRow("CaO", Role.DIVALENT, 6, 63.2),
    OxideRow("SrO", Role.DIVALENT, 6, 49.5),
    OxideRow("BaO", Role.DIVALENT, 6, 36.5),
    OxideRow("FeO", Role.DIVALENT, 6, 78.3, stand_in="MgO"),
    OxideRow("Y2O3", Role.RARE_EARTH, 6, 77.9),
    OxideRow("La2O3", Role.RARE_EARTH, 6, 68.0),
    OxideRow("Ce2O3", Role.RARE_EARTH, 6, 64.0),
    OxideRow("Nd2O3", Role.RARE_EARTH, 6, 69.1, stand_in="Ce2O3"),
    OxideRow("Eu2O3", Role.RARE_EARTH, 6, 58.0),
    OxideRow("Er2O3", Role.RARE_EARTH, 6, 74.1),
    OxideRow("TiO2", Role.INTERMEDIATE, 6, 100.0),
    OxideRow("ZrO2", Role.INTERMEDIATE, 6, 101.8),
    OxideRow("Fe2O3", Role.INTERMEDIATE, 6, 79.0, stand_in="Al2O3"),
    OxideRow("ZnO", Role.DIVALENT, 6, 50.2, stand_in="MgO", modelled=False),
    OxideRow("PbO", Role.DIVALENT, 6, 28.7, stand_in="SrO", modelled=False),
    OxideRow("GeO2", Role.FORMER, 4, 58.9, modelled=False),
    OxideRow("V2O5", Role.INTERMEDIATE, 6, 70.5, modelled=False),
)
#: Every row by its formula. Silica comes first, since the models describe a glass relative to it.
OXIDES = {row.formula: row for row in _ROWS}


def modelled_oxides() -> list[str]:
    """The oxides that the SciGlass extract is built for, and ``calibrated`` is trained on."""
    return [row.formula for row in OXIDES.values() if row.modelled]


def oxides_with_role(*roles: Role) -> list[str]:
    """The formulas of the oxides that have any of these roles."""
    return [row.formula for row in OXIDES.values() if row.role in roles]
