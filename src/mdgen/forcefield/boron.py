"""Boron's composition-dependent repulsion."""

from collections.abc import Mapping

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.schema import StrictModel

#: The rule was fitted up to this SiO2/B2O3, and its K² term explodes beyond.
LARGEST_K = 8.0


def _ratios(units: Mapping[str, float]) -> tuple[float, float]:
    """K = SiO2 / B2O3 and R = (R2O + RO - Al2O3) / B2O3, brought into the rule's range.

    Silica past the largest K is left out, and with it its share of the modifier that boron does
    not take. The network around the boron then has as many non-bridging oxygens as the real one.
    """
    modifiers = sum(amount for oxide, amount in units.items() if parse_oxide(oxide).valence <= 2)
    k = units.get("SiO2", 0) / units["B2O3"]
    r = max(0.0, modifiers - units.get("Al2O3", 0)) / units["B2O3"]
    if k <= LARGEST_K:
        return k, r
    return LARGEST_K, min(r, 1 + (r - 1) * LARGEST_K / k)


def four_coordinated_share(units: Mapping[str, float]) -> float:
    """N4 as the rule expects it, for amounts of oxides that include B2O3.

    It is R up to 1/2 + K/16, level up to 1/2 + K/4, and falls linearly to zero at 2 + K.
    """
    k, r = _ratios(units)
    plateau, fall_from, fall_to = 1 / 2 + k / 16, 1 / 2 + k / 4, 2 + k
    return max(0.0, min(r, plateau, plateau * (fall_to - r) / (fall_to - fall_from)))


class BoronRule(StrictModel):
    """Deng and Du, J Am Ceram Soc 102, 2482 (2019). With Rmax = 1/2 + K/16::

    R <= Rmax:  A = A1 + t1 (Rmax - (Rmax - N4)² / Rmax) + t2 K²
    R >  Rmax:  A = A2 + t3 N4 Rmax / R,   t3 = t1 + (A1 + t2 K² - A2) / Rmax
    """

    A1_eV: float
    A2_eV: float
    t1_eV: float
    t2_eV: float

    def repulsion_eV(self, units: Mapping[str, float]) -> float:
        """A of B-O for these amounts of oxides."""
        k, r = _ratios(units)
        r_max, n4 = 1 / 2 + k / 16, four_coordinated_share(units)
        unmodified = self.A1_eV + self.t2_eV * k * k
        if r <= r_max:
            a_eV = unmodified + self.t1_eV * (r_max - (r_max - n4) ** 2 / r_max)
        else:
            a_eV = self.A2_eV + (self.t1_eV + (unmodified - self.A2_eV) / r_max) * n4 * r_max / r
        return round(a_eV, 4)  # it is hashed, so it must not depend on the last bit
