"""Takes from a potential what the descriptors need."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import lambertw

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.periodic_table import atomic_mass_amu
from mdgen.constants import COULOMB_EV_A, Floats
from mdgen.errors import InputError
from mdgen.forcefield.buckingham import Buckingham
from mdgen.forcefield.forms import PairForm
from mdgen.forcefield.potential import OXYGEN, Potential
from mdgen.models.md.descriptors import PAPER_PARAMETERS, IonTable

#: Li's B' in Table 1 of Hu et al.: used for any ion with C = 0 whose file gives none.
DEFAULT_B_PRIME = 25.568
BOND_PARAMETERS = ("length", "energy", "stiffness")


def b_prime(*, A_eV: float, rho_A: float, C_eV_A6: float) -> float:
    """B' = exp(r0/ρ), with r0 the top of the barrier of A exp(-r/ρ) - C/r⁶, for C > 0.

    This is what Table 1 of Hu et al., npj Comput. Mater. 6, 25 (2020) prints; their Eq. 3 is its
    reciprocal. With x = r0/ρ the force vanishes where x⁷ exp(-x) = 6C/(Aρ⁶), and Lambert's W gives
    the inner root.
    """
    seventh_root = (6 * C_eV_A6 / (A_eV * rho_A**6)) ** (1 / 7)
    return math.exp(-7 * lambertw(-seventh_root / 7).real)


def bond(form: PairForm, *, charge_product_e2: float) -> tuple[float, float, float]:
    """Length (Å), energy (eV) and stiffness (eV/Å²) of a lone pair of ions that attract.

    They are r, -U and U'' at the outermost minimum of U = form - k |q q'| / r, which has no cutoff.
    All three are positive and mean the same for every form. A form's own parameters need not:
    Pedone's D spans four orders of magnitude, which its a and r0 make up for.
    """

    def force_eV_A(r_A: Any) -> Any:
        return form.force_eV_A(r_A) - COULOMB_EV_A * abs(charge_product_e2) / r_A**2

    grid_A = np.geomspace(0.01, 20, 1000)
    last_repelling = np.flatnonzero(force_eV_A(grid_A[:-1]) > 0)[-1]
    length_A = brentq(force_eV_A, *grid_A[last_repelling : last_repelling + 2])
    stiffness_eV_A2 = (force_eV_A(length_A - 1e-5) - force_eV_A(length_A + 1e-5)) / 2e-5
    return length_A, -quad(force_eV_A, length_A, np.inf)[0], stiffness_eV_A2


def _bond_parameters(potential: Potential, ions: Sequence[str], forms: list[PairForm]) -> Floats:
    """Two oxygens count as if they attracted, and as -1 e each if their charge is not fixed."""
    charges_e = {OXYGEN: -1.0} | potential.fixed_charges_e
    products = (charges_e[ion] * charges_e[OXYGEN] for ion in ions)
    bonds = [bond(form, charge_product_e2=each) for form, each in zip(forms, products, strict=True)]
    return np.array(bonds).T


def _paper_parameters(potential: Potential, ions: Sequence[str], forms: list[Buckingham]) -> Floats:
    """A, B' and C."""
    parameters = []
    for ion, form in zip(ions, forms, strict=True):
        A, rho, C = form.A_eV, form.rho_A, form.C_eV_A6
        b = potential.species[ion].descriptor_b_prime
        b = b or (b_prime(A_eV=A, rho_A=rho, C_eV_A6=C) if C else DEFAULT_B_PRIME)
        parameters.append((A, b, C))
    return np.array(parameters).T


def ion_table(potential: Potential, oxides: Sequence[str]) -> IonTable:
    """The descriptors' inputs for glasses of these oxides.

    The parameters are the paper's if each of these ions has a Buckingham term with oxygen, and
    otherwise those of each ion's `bond` with oxygen.

    Every A is the one in the file, so boron's does not vary with the composition.
    """
    parsed = [parse_oxide(oxide) for oxide in oxides]
    formulas = tuple(oxide.formula for oxide in parsed)
    if not formulas or len(set(formulas)) < len(formulas):
        raise InputError(f"descriptors need each oxide once, not [{', '.join(formulas)}]")
    counts = [potential.species_counts({formula: 1}) for formula in formulas]
    ions = [*(potential.species_of_oxide[formula] for formula in formulas), OXYGEN]
    elements = [*(oxide.element for oxide in parsed), "O"]

    forms: list[Any] = [potential.pair(ion, OXYGEN) for ion in ions]
    as_in_paper = all(isinstance(form, Buckingham) for form in forms)
    parameters = (_paper_parameters if as_in_paper else _bond_parameters)(potential, ions, forms)
    return IonTable(
        oxides=formulas,
        stoichiometry=np.array([[unit.get(ion, 0) for ion in ions] for unit in counts], float),
        charges_e=np.array([potential.fixed_charges_e.get(ion, np.nan) for ion in ions]),
        masses_amu=np.array([atomic_mass_amu(element) for element in elements]),
        parameters=parameters,
        parameter_names=PAPER_PARAMETERS if as_in_paper else BOND_PARAMETERS,
    )
