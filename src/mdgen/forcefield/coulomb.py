"""The Coulomb term of potentials that were fitted with a cutoff on it."""

import numpy as np
from pydantic import Field

from mdgen.constants import COULOMB_EV_A, Floats
from mdgen.schema import StrictModel


class WolfCoulomb(StrictModel):
    """U = k q_i q_j (1/r - 1/rc + (r - rc) / rc²) up to the cutoff rc, in eV with r in Å.

    This is Wolf's truncation with a shifted force and no damping. The force has a kink at rc, which
    would put steps in the elastic constants. So it is multiplied by 1 - t², as t goes from 0 to 1
    over the last tenth of r². That makes it nearly a cubic in r², which splines follow closely.
    """

    cutoff_A: float = Field(ge=6, le=16, description="rc")

    def force_eV_A(self, r_A: Floats) -> Floats:
        """-dU/dr between two unit charges at each distance."""
        t = np.clip(10 * (r_A / self.cutoff_A) ** 2 - 9, 0, 1)
        return COULOMB_EV_A * (1 / r_A**2 - 1 / self.cutoff_A**2) * (1 - t * t)
