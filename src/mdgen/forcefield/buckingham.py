"""The Buckingham pair form with its repulsive core."""

import math
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from mdgen.constants import Floats
from mdgen.schema import StrictModel


class Core(NamedTuple):
    """U = B / r^n + D r², which stands in for the Buckingham term below `radius_A`."""

    radius_A: float
    B_eV_An: float
    n: float
    D_eV_A2: float


class Buckingham(StrictModel):
    """U = A exp(-r / rho) - C / r^6, in eV with r in Å.

    The dispersion term wins at short range, and hot melts fall into that hole. So below r0, the
    smallest radius where the third derivative is zero, U becomes B / r^n + D r², matched to U, U'
    and U'' there. A pair with C = 0 has no hole and no core.
    """

    A_eV: float = Field(gt=0)
    rho_A: float = Field(gt=0)
    C_eV_A6: float = Field(ge=0)

    @model_validator(mode="after")
    def _repels(self) -> Self:
        if self.C_eV_A6 > 0 and (self._core_argument() >= 1 / math.e or not self._core_repels()):
            raise ValueError("C_eV_A6 is so large that the pair never repels")
        return self

    def _core_repels(self) -> bool:
        return self.core is not None and self.core.n > 1 and self.core.B_eV_An > 0

    def _core_argument(self) -> float:
        """a in x = a exp(x), which is U''' = 0 with x = r / (9 rho)."""
        return (336 * self.C_eV_A6 * self.rho_A**3 / self.A_eV) ** (1 / 9) / (9 * self.rho_A)

    def _bare(self, r: Floats | float, order: int) -> Floats:
        """The derivative of that order, without the core."""
        repulsion = self.A_eV * np.exp(-r / self.rho_A) / self.rho_A**order
        dispersion = self.C_eV_A6 * math.prod(range(6, 6 + order)) / r ** (6 + order)
        return (-1) ** order * (repulsion - dispersion)

    @cached_property
    def core(self) -> Core | None:
        """The core's radius and constants."""
        if self.C_eV_A6 == 0:
            return None
        a, x = self._core_argument(), 0.0
        for _ in range(50):  # Newton's method climbs from zero to the smaller root
            x -= (x - a * math.exp(x)) / (1 - a * math.exp(x))
        r = 9 * self.rho_A * x
        u, slope, curvature = (float(self._bare(r, order)) for order in range(3))
        n = (r * r * curvature - r * slope) / (2 * u - r * slope)
        if not 0 < n < 100:
            return None
        return Core(
            r, r**n * (2 * u - r * slope) / (n + 2), n, (n * u + r * slope) / (r * r * (n + 2))
        )

    def scaled(self, *, length: float, energy: float) -> Buckingham:
        """The term whose energy at `length` times a distance is `energy` times this one's."""
        return Buckingham(
            A_eV=self.A_eV * energy,
            rho_A=self.rho_A * length,
            C_eV_A6=self.C_eV_A6 * energy * length**6,
        )

    def force_eV_A(self, r_A: Floats) -> Floats:
        """-dU/dr at each distance; positive repels."""
        force = -self._bare(r_A, 1)
        if self.core is None:
            return force
        radius, b, n, d = self.core
        return np.where(r_A < radius, n * b / r_A ** (n + 1) - 2 * d * r_A, force)
