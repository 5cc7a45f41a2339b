"""Splits 1/r into a part that ends at a cutoff and a smooth part for the mesh."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from mdgen.constants import Floats

#: The transform is fitted up to this multiple of the largest k², to leave room for strain.
SPECTRUM_RANGE = 1.25


@dataclass(frozen=True)
class CoulombSplit:
    """1/r = (1 - W(s)) / r + W(s) / r, with s = r / cutoff and W the integral of a window w.

    Ewald's window is a Gaussian. This one is Kaiser and Bessel's, I0(beta sqrt(1 - s²)) - 1,
    scaled to W(1) = 1. The first part and its force then reach exactly zero at the cutoff, and
    the second needs only wave vectors up to beta / cutoff, far fewer than Ewald's at equal error.
    """

    cutoff_A: float
    beta: float

    @cached_property
    def _window(self) -> Chebyshev:
        window = Chebyshev.interpolate(lambda s: np.i0(self.beta * np.sqrt(1 - s * s)) - 1, 48)
        return window / window.integ(lbnd=0)(1)

    @property
    def largest_wave_vector_per_A(self) -> float:
        return self.beta / self.cutoff_A

    @property
    def self_potential_per_A(self) -> float:
        """The smooth part at r = 0."""
        return float(self._window(0) / self.cutoff_A)

    def real_space_force_per_A2(self, r_A: Floats) -> Floats:
        """-d/dr of the first part."""
        s = np.minimum(r_A / self.cutoff_A, 1)
        force = (1 - self._window.integ(lbnd=0)(s) + s * self._window(s)) / r_A**2
        return np.where(s < 1, force, 0)

    @cached_property
    def spectrum(self) -> Floats:
        """Coefficients of P(u), highest first: the smooth part's transform is 4 pi P / k².

        P is the cosine transform of the window, and u = 2 k² / (SPECTRUM_RANGE k_max²) - 1.
        """
        nodes, weights = np.polynomial.legendre.leggauss(64)

        def transform(u: Floats) -> Floats:
            phase = self.beta * np.sqrt((u + 1) / 2 * SPECTRUM_RANGE)
            return np.cos(np.outer(phase, nodes)) @ (weights * self._window(nodes)) / 2

        fit = Chebyshev.interpolate(transform, round(self.beta))
        return fit.convert(kind=Polynomial).coef[::-1].astype(float)
