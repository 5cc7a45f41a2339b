"""What the Gaussian process sees of a glass. NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import Floats, Integers

#: Sums over the oxides, each weighted by its share of the glass's oxygen.
ROLES = (
    "modifiers", "aluminium", "boron",
    "monovalent", "divalent", "trivalent", "higher valent", "field strength", "cation volume",
)  # fmt: skip
NETWORK = (*ROLES, "compensated aluminium", "compensated boron")
_FORMERS = {"Si", "Ge", "P", "Al", "B"}
_OXYGEN_RADIUS_A = 0.66  # covalent, as the cations' are
_TYPICAL_FIELD_PER_A2, _TYPICAL_VOLUME_A3 = 0.5, 8.0


@dataclass(frozen=True, eq=False)
class ProcessFeatures:
    """Turns mole fractions into the `shares` of the additives and the measures of `NETWORK`.

    All are of one size, about the mole fraction of the oxides behind them.

    Attributes
    ----------
    atoms, oxygens, molar_masses_g_mol
        Of each oxide's formula unit.
    additives
        All oxides but the most abundant, whose share follows from theirs.
    roles
        Each oxide's weight in each of `ROLES`, shape (oxides, roles).
    """

    oxides: tuple[str, ...]
    atoms: Floats
    oxygens: Floats
    molar_masses_g_mol: Floats
    additives: Integers
    roles: Floats

    @classmethod
    def for_glasses(cls, formulas: Sequence[str], fractions: Floats) -> ProcessFeatures:
        """The features that suit a training set, given as mole fractions of these oxides."""
        oxides = [parse_oxide(oxide) for oxide in formulas]
        return cls(
            oxides=tuple(formulas),
            atoms=np.array([oxide.atoms for oxide in oxides], dtype=float),
            oxygens=np.array([oxide.oxygens for oxide in oxides], dtype=float),
            molar_masses_g_mol=np.array([oxide.molar_mass_g_mol for oxide in oxides]),
            additives=np.delete(np.arange(len(oxides)), fractions.sum(axis=0).argmax()),
            roles=np.array([_roles(oxide) for oxide in formulas], dtype=float),
        )

    @property
    def shares(self) -> range:
        """The first columns: the share of all atoms that each additive brings."""
        return range(len(self.additives))

    @property
    def network(self) -> dict[str, int]:
        """The column of each of `NETWORK`."""
        return {name: column for column, name in enumerate(NETWORK, len(self.additives))}

    def __call__(self, fractions: Floats) -> Floats:
        """The features of glasses given as mole fractions, shape (glasses, columns).

        One oxygen of a modifier makes two Al or B tetrahedral, and these bring three. Boron gets
        what aluminium leaves of the alkalis and alkaline earths.
        """
        shares = fractions * self.atoms / (fractions @ self.atoms)[:, None]
        oxygen_shares = fractions * self.oxygens / (fractions @ self.oxygens)[:, None]
        sums = oxygen_shares @ self.roles
        modifiers, aluminium, boron, monovalent, divalent = sums[:, :5].T
        weak = monovalent + divalent
        with_aluminium = _soft_minimum(modifiers, aluminium / 3)
        left_for_boron = weak - _soft_minimum(weak, aluminium / 3)
        with_boron = _soft_minimum(left_for_boron, boron / 3)
        compensated = 4 * with_aluminium, 4 * with_boron
        return np.column_stack([shares[:, self.additives], sums, *compensated])

    def atom_masses_g_mol(self, fractions: Floats) -> Floats:
        """The mass of a mole of a glass's atoms. Over its density, that is their volume."""
        return (fractions @ self.molar_masses_g_mol) / (fractions @ self.atoms)


def _roles(formula: str) -> Sequence[float]:
    """An oxide's weight in each of `ROLES`."""
    from ase.data import atomic_numbers, covalent_radii

    oxide = parse_oxide(formula)
    radius_A = covalent_radii[atomic_numbers[oxide.element]]
    modifier = oxide.element not in _FORMERS
    return [
        modifier and oxide.valence < 4,
        oxide.element == "Al",
        oxide.element == "B",
        *(modifier and min(oxide.valence, 4) == valence for valence in (1, 2, 3, 4)),
        modifier * oxide.valence / (radius_A + _OXYGEN_RADIUS_A) ** 2 / _TYPICAL_FIELD_PER_A2,
        modifier * radius_A**3 * oxide.cations / oxide.oxygens / _TYPICAL_VOLUME_A3,
    ]


def _soft_minimum(a: Floats, b: Floats) -> Floats:
    """(a⁻³ + b⁻³)^(-1/3): in a melt, compensation sets in gradually."""
    return a * b / np.cbrt(a**3 + b**3 + 1e-30)
