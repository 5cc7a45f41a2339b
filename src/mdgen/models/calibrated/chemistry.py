"""Where a glass lies among others, and the terms of its linear trend. NumPy alone."""

from dataclasses import dataclass

import numpy as np

from mdgen.chemistry.oxides import parse_oxide
from mdgen.models.cations import ALKALIS, DIVALENTS, FORMERS, INTERMEDIATES, RADII_A, RARE_EARTHS
from mdgen.models.makishima import oxide_constants
from mdgen.units import Floats

_CLASSES = (*((former,) for former in FORMERS), ALKALIS, DIVALENTS, RARE_EARTHS, INTERMEDIATES)
# How far a change of 1 moves a glass: in one cation's share, a class's, a site's, or mean size.
_OWN, _CLASS, _SITE, _SIZE = 1.0, 1.4, 2.1, 1.0
_RARE_EARTH_SHARE = 0.4  # they are so alike that a measurement of one speaks for the others


@dataclass(frozen=True, eq=False)
class DescribedGlasses:
    """Glasses as the residuals see them. Every array has one row a glass.

    Attributes
    ----------
    points
        Coordinates in which near glasses have similar properties. Replacing 10 mol% of SiO2
        by CaO moves a glass by about 0.3.
    terms
        Of the linear trend.
    classes
        The cations' shares: Si, B, P, Al, alkalis, divalent ones, rare earths and intermediates.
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
        The radius less 1 Å of all modifiers, and of the alkalis, shape (oxides, 2).
    scales
        Of each coordinate.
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
        """For the 21 oxides of the ``teter`` potential, silica first."""
        oxides = tuple(RADII_A)
        parsed = [parse_oxide(oxide) for oxide in oxides]
        modifiers = np.isin(oxides, ALKALIS + DIVALENTS + RARE_EARTHS)
        excess_A = np.array(list(RADII_A.values())) - 1
        own = np.where(np.isin(oxides, RARE_EARTHS), _RARE_EARTH_SHARE * _OWN, _OWN)
        return cls(
            oxides,
            np.array([(oxide.cations, oxide.oxygens) for oxide in parsed], dtype=float).T,
            np.array([np.isin(oxides, members) for members in _CLASSES], dtype=float).T,
            modifiers * np.array([oxide.valence for oxide in parsed], dtype=float),
            np.column_stack([modifiers * excess_A, np.isin(oxides, ALKALIS) * excess_A]),
            np.concatenate([own, [_CLASS] * len(_CLASSES), [_SITE] * 4, [_SIZE] * 2]),
            *oxide_constants(oxides),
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
        shares = fractions * self.counts[0]
        shares /= shares.sum(axis=1, keepdims=True)
        classes = shares @ self.membership
        si, b, p, al = classes[:, : len(FORMERS)].T
        charge = shares @ self.modifier_charges
        spare = np.maximum(charge - al, 0)
        b4 = np.minimum(spare, 0.45 * b + np.minimum(si / 8, 0.4 * b))
        sites = (np.maximum(al - charge - p, 0), b4, (spare - b4) / 2, np.minimum(al, p))
        plain = np.column_stack([shares, classes, *sites, shares @ self.sizes])
        # Makishima and Mackenzie's factors, relative to silica's.
        energy = fractions @ self.energies_kJ_cm3 / self.energies_kJ_cm3[0]
        volume = (fractions @ self.volumes_cm3_mol) / (fractions @ self.counts[1])
        volume *= self.counts[1, 0] / self.volumes_cm3_mol[0]
        terms = np.column_stack([plain, np.log(energy), np.log(volume)])
        return DescribedGlasses(fractions, plain * self.scales, terms, classes)
