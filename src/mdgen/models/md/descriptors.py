"""The force-field descriptors of Hu et al., npj Comput. Mater. 6, 25 (2020), Eqs. 2-5.

Evaluating them needs NumPy alone. `mdgen.models.md.ions` builds their table from a potential.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from mdgen.constants import Floats

PAPER_PARAMETERS = ("A", "Bprime", "C")
POWERS = tuple(range(-4, 5))
#: These classes are always there, so that any of the paper's glasses has its 511 descriptors.
PAPER_CHARGES_E = (-1.2, 0.6, 1.2, 1.8, 2.4)


@dataclass(frozen=True, eq=False)
class IonTable:
    """All that the descriptors know of a potential. The ions are the cations, then oxygen.

    Attributes
    ----------
    oxides
        Formulas, in the order of the columns of every array of amounts.
    stoichiometry
        Ions in a formula unit, shape (oxides, ions).
    charges_e, masses_amu
        Shape (ions,). Oxygen's charge is NaN if it is whatever makes each glass neutral.
    parameters, parameter_names
        What describes each ion with oxygen, shape (3, ions): the paper's A (eV), B' and C (eV Å⁶),
        or for other pair forms a bond's length, energy and stiffness.
    """

    oxides: tuple[str, ...]
    stoichiometry: Floats
    charges_e: Floats
    masses_amu: Floats
    parameters: Floats
    parameter_names: tuple[str, ...] = PAPER_PARAMETERS

    @property
    def charge_classes_e(self) -> Floats:
        """The distinct charges, ascending; NaN comes last."""
        own_scale = np.isnan(self.charges_e).any()
        return np.union1d(() if own_scale else PAPER_CHARGES_E, self.charges_e)


def descriptor_names(table: IonTable) -> list[str]:
    """A name for each column of `descriptors`."""
    charges = ["O" if np.isnan(charge) else f"{charge:+g}" for charge in table.charge_classes_e]
    kinds = (*(f"p={p}" for p in POWERS), "sd")
    means = [f"{x}[{kind}]" for x in table.parameter_names for kind in kinds]
    return [
        *(f"coulomb[{m},{n}]" for m, n in combinations_with_replacement(charges, 2)),
        *means,
        *(f"{u}*{v}" for u, v in combinations_with_replacement(means, 2)),
        "mass",
    ]


def descriptors(table: IonTable, amounts: Floats) -> Floats:
    """The descriptors of glasses, from the atomic fractions c of their ions, oxygen included.

    In order: (q_m Σ c_m)(q_n Σ c_n) for each pair of charge classes (Eq. 2; 15 for five classes);
    for each parameter x the Hölder means (Σ c x^p)^(1/p) with p = -4 to 4, geometric at p = 0
    (Eq. 4), and the deviation sqrt(Σ c (x - Σ c x)² / (1 - Σ c²)) (Eq. 5; 30 in all); the 465
    products of two of those 30; and the mean atomic mass.

    Parameters
    ----------
    amounts
        Moles of ``table.oxides`` on any scale, shape (glasses, oxides); see `checked_amounts`.

    Returns
    -------
    ndarray
        Shape (glasses, 496 + n (n + 1) / 2) for n charge classes: 511 for the paper's five.
    """
    # One row a quantity, one column a glass, so that every operation runs along memory.
    c = table.stoichiometry.T @ amounts.T
    c /= c.sum(axis=0)
    classes_e = table.charge_classes_e
    class_charges = np.where(classes_e[:, None] == table.charges_e, table.charges_e, 0) @ c
    if np.isnan(classes_e[-1]):
        class_charges[-1] = -class_charges.sum(axis=0)
    unbiasing = 1 / (1 - (c * c).sum(axis=0))
    means = []
    for x in table.parameters:
        means += _holder_means(x, c)
        means.append(np.sqrt(unbiasing * (c * (x[:, None] - x @ c) ** 2).sum(axis=0)))
    short_range = np.array(means)
    mass = table.masses_amu[None] @ c
    return np.vstack([*_products(class_charges), short_range, *_products(short_range), mass]).T


def _holder_means(x: Floats, c: Floats) -> list[Floats]:
    """For each of `POWERS`, of the ions' values x with the weights c, shape (ions, glasses).

    A zero would make those with p ≤ 0 drop to zero at the first trace of its ion, so they leave
    such cations out. Oxygen is never a trace: if it has the zero, they are zero.
    """
    kept = x > 0
    others, share = x[kept], kept @ c
    weights = c[kept]

    def mean(p: int) -> Floats:
        if p > 0:
            return (x**p @ c) ** (1 / p)
        if not kept[-1]:
            return np.zeros(c.shape[1])
        if p == 0:
            return np.exp(np.log(others) @ weights / share)
        return (others**p @ weights / share) ** (1 / p)

    return [mean(p) for p in POWERS]


def _products(rows: Floats) -> list[Floats]:
    return [row * rows[index:] for index, row in enumerate(rows)]
