"""Where a glass lies among others, and the terms of its linear trend. NumPy alone."""

from dataclasses import dataclass

import numpy as np

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.oxide_table import (
    MODIFIER_ROLES,
    OXIDES,
    Role,
    modelled_oxides,
    oxides_with_role,
)
from mdgen.constants import Floats
from mdgen.models.makishima import oxide_constants

#: Each of these is a class by itself, and the sites of the network are estimated from them.
_MAIN_FORMERS = ("SiO2", "B2O3", "P2O5", "Al2O3")
# How far a glass moves when one of its coordinates changes by 1.
_CATION_SCALE = 1.0  # the share of one cation
_RARE_EARTH_SCALE = 0.4  # they are so alike that a measurement of one speaks for the others
_CLASS_SCALE = 1.4  # the share of a class of cations
_SITE_SCALE = 2.1  # the share of a kind of site in the network
_SIZE_SCALE = 1.0  # the mean radius of the modifiers, in Å


@dataclass(frozen=True, eq=False)
class DescribedGlasses:
    """Glasses as the residuals see them. Every array has one row a glass.

    Attributes
    ----------
    points
        Coordinates in which near glasses have similar properties. Replacing 10 mol% of SiO2
        by CaO moves a glass by about 0.3.
    terms
        The terms of the linear trend.
    classes
        The share of the cations in each class: Si, B, P, Al, alkalis, divalent ones, rare earths,
        intermediates and, if the model knows any, other formers.
    """

    fractions: Floats
    points: Floats
    terms: Floats
    classes: Floats

    def __getitem__(self, rows: np.ndarray | slice) -> DescribedGlasses:
        return DescribedGlasses(*(array[rows] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class OxideConstants:
    """The constants of the oxides. A model stores them, so that no later revision moves it.

    Attributes
    ----------
    counts
        Cations and oxygens in a formula unit, shape (2, oxides).
    membership
        Whether an oxide is in a class, shape (oxides, classes).
    modifier_charges
        The valence of alkalis, divalent cations and rare earths, and else 0.
    sizes
        Shape (oxides, 2). The first column is a modifier's radius minus 1 Å, and 0 for other
        cations. The second is the same for the alkalis alone.
    scales
        The factor by which each coordinate is multiplied.
    """

    oxides: tuple[str, ...]
    counts: Floats
    membership: Floats
    modifier_charges: Floats
    sizes: Floats
    scales: Floats
    energies_kJ_cm3: Floats
    volumes_cm3_mol: Floats
    masses_g_mol: Floats

    @classmethod
    def of_known_oxides(cls) -> OxideConstants:
        """For the oxides that the table of oxides has for this model, silica first."""
        oxides = tuple(modelled_oxides())
        parsed = [parse_oxide(oxide) for oxide in oxides]
        is_modifier = np.isin(oxides, oxides_with_role(*MODIFIER_ROLES))
        is_alkali = np.isin(oxides, oxides_with_role(Role.ALKALI))
        is_rare_earth = np.isin(oxides, oxides_with_role(Role.RARE_EARTH))
        excess_A = np.array([OXIDES[oxide].radius_A for oxide in oxides]) - 1
        classes = _classes(oxides)
        scales = [
            np.where(is_rare_earth, _RARE_EARTH_SCALE, _CATION_SCALE),
            np.full(len(classes), _CLASS_SCALE),
            np.full(4, _SITE_SCALE),
            np.full(2, _SIZE_SCALE),
        ]
        energies_kJ_cm3, volumes_cm3_mol, masses_g_mol = oxide_constants(oxides)
        return cls(
            oxides=oxides,
            counts=np.array([(oxide.cations, oxide.oxygens) for oxide in parsed], dtype=float).T,
            membership=np.array([np.isin(oxides, members) for members in classes], dtype=float).T,
            modifier_charges=is_modifier * np.array([oxide.valence for oxide in parsed], float),
            sizes=np.column_stack([is_modifier * excess_A, is_alkali * excess_A]),
            scales=np.concatenate(scales),
            energies_kJ_cm3=energies_kJ_cm3,
            volumes_cm3_mol=volumes_cm3_mol,
            masses_g_mol=masses_g_mol,
        )

    def packing_cm3_g(self, fractions: Floats) -> Floats:
        """The ions' own volume in a gram. Times the density, it is the packing density."""
        return (fractions @ self.volumes_cm3_mol) / (fractions @ self.masses_g_mol)

    def describe(self, fractions: Floats) -> DescribedGlasses:
        """Glasses given as mole fractions, shape (glasses, oxides).

        Properties have kinks where the modifiers' charge runs out, so the sites are estimated.
        Per cation, that charge q goes first to Al, and then to B up to the maximum of Dell and
        Bray's kind, 0.45 B + min(Si / 8, 0.4 B). The four terms are the Al left with no charge,
        the four-coordinated B, half the charge that is left over, and the Al that pairs with P.
        """
        cations, oxygens = self.counts
        shares = fractions * cations
        shares /= shares.sum(axis=1, keepdims=True)
        classes = shares @ self.membership
        silicon, boron, phosphorus, aluminium = classes[:, : len(_MAIN_FORMERS)].T

        charge = shares @ self.modifier_charges
        after_aluminium = np.maximum(charge - aluminium, 0)
        most_four_coordinated = 0.45 * boron + np.minimum(silicon / 8, 0.4 * boron)
        four_coordinated = np.minimum(after_aluminium, most_four_coordinated)
        sites = (
            np.maximum(aluminium - charge - phosphorus, 0),
            four_coordinated,
            (after_aluminium - four_coordinated) / 2,
            np.minimum(aluminium, phosphorus),
        )
        coordinates = np.column_stack([shares, classes, *sites, shares @ self.sizes])

        # Makishima and Mackenzie's bond energy and volume per oxygen, relative to silica's.
        energy = fractions @ self.energies_kJ_cm3 / self.energies_kJ_cm3[0]
        volume = (fractions @ self.volumes_cm3_mol) / (fractions @ oxygens)
        volume *= oxygens[0] / self.volumes_cm3_mol[0]
        terms = np.column_stack([coordinates, np.log(energy), np.log(volume)])
        return DescribedGlasses(fractions, coordinates * self.scales, terms, classes)


def _classes(oxides: tuple[str, ...]) -> list[list[str]]:
    """The oxides of each class: one class for each main former, and then one for each role."""
    classes = [[former] for former in _MAIN_FORMERS]
    others = [oxide for oxide in oxides if oxide not in _MAIN_FORMERS]
    for role in (*MODIFIER_ROLES, Role.INTERMEDIATE, Role.FORMER):
        if members := [oxide for oxide in others if OXIDES[oxide].role is role]:
            classes.append(members)
    return classes
