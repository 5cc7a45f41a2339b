"""The short-range pair forms. A form gives its force, and all else is derived from that."""

from typing import Annotated, Any, get_args

import numpy as np
from pydantic import BeforeValidator, Field

from mdgen.constants import Floats
from mdgen.forcefield.buckingham import Buckingham
from mdgen.schema import StrictModel


class Morse(StrictModel):
    """U = D ((1 - exp(-a (r - r0)))² - 1) + C / r^12, in eV with r in Å.

    The form of Pedone et al., J Phys Chem B 110, 11780 (2006). The Morse term is finite at r = 0,
    so it takes C to hold opposite charges apart.
    """

    D_eV: float = Field(ge=0)
    a_per_A: float = Field(gt=0, le=10)
    r0_A: float = Field(gt=0, le=8)
    C_eV_A12: float = Field(gt=0)

    def scaled(self, *, length: float, energy: float) -> Morse:
        """The term whose energy at `length` times a distance is `energy` times this one's."""
        return Morse(
            D_eV=self.D_eV * energy,
            a_per_A=self.a_per_A / length,
            r0_A=self.r0_A * length,
            C_eV_A12=self.C_eV_A12 * energy * length**12,
        )

    def force_eV_A(self, r_A: Floats) -> Floats:
        """-dU/dr at each distance; positive repels."""
        decay = np.exp(-self.a_per_A * (r_A - self.r0_A))
        return 2 * self.D_eV * self.a_per_A * decay * (decay - 1) + 12 * self.C_eV_A12 / r_A**13


class WalledBuckingham(StrictModel):
    """U = A exp(-B r) - C / r^6 + D / r^24, in eV with r in Å.

    The form of Sundararaman, Huang, Ispas and Kob, J Chem Phys 148, 194504 (2018). The last term
    closes the hole that the dispersion opens, so no core is needed.
    """

    A_eV: float = Field(ge=0)
    B_per_A: float = Field(gt=0)
    C_eV_A6: float = Field(ge=0)
    D_eV_A24: float = Field(gt=0, le=1e12)  # more would overflow the kernel's single precision

    def scaled(self, *, length: float, energy: float) -> WalledBuckingham:
        """The term whose energy at `length` times a distance is `energy` times this one's."""
        return WalledBuckingham(
            A_eV=self.A_eV * energy,
            B_per_A=self.B_per_A / length,
            C_eV_A6=self.C_eV_A6 * energy * length**6,
            D_eV_A24=self.D_eV_A24 * energy * length**24,
        )

    def force_eV_A(self, r_A: Floats) -> Floats:
        """-dU/dr at each distance; positive repels."""
        repulsion = self.A_eV * self.B_per_A * np.exp(-self.B_per_A * r_A)
        return repulsion - 6 * self.C_eV_A6 / r_A**7 + 24 * self.D_eV_A24 / r_A**25


PairForm = Buckingham | Morse | WalledBuckingham


def _as_closest_form(written: Any) -> PairForm:
    """The keys tell the form, so that a mistake is reported against that form alone."""
    if isinstance(written, PairForm):
        return written
    keys = set(written) if isinstance(written, dict) else set()
    form = min(get_args(PairForm), key=lambda each: len(keys ^ set(each.model_fields)))
    return form.model_validate(written)


#: A pair form as a potential file gives it.
WrittenPairForm = Annotated[PairForm, BeforeValidator(_as_closest_form)]
