"""The energy of one glass. LAMMPS's tables, the kernel and the Hessian all derive from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from mdgen.constants import G_CM3_PER_AMU_A3, Floats, Integers
from mdgen.forcefield.coulomb import WolfCoulomb
from mdgen.forcefield.fading import fade
from mdgen.forcefield.forms import PairForm


def element_of(species: str) -> str:
    """``Fe`` for ``Fe3+``."""
    return species.rstrip("0123456789+")


@dataclass(frozen=True, eq=False)
class ForceField:
    """U = sum over pairs of k q_i q_j / r, in full, and of a short-range term.

    The short-range force is the pair form's, times 1 - 3t² + 2t³ as t goes from 0 to 1 over the
    last `switch_A` before `cutoff_A`. The energy is the integral of that force. A hard cutoff
    would make moduli depend on the method, and a taper on the energy would add pressure.

    A Wolf-truncated Coulomb term is part of the short-range term, and leaves no long-range one.

    Attributes
    ----------
    species
        Names, in alphabetical order. An atom's *kind* is an index into them.
    valences
        The formal charge of each kind.
    pairs
        The short-range form of each pair of kinds (i, j), i <= j, that has one.
    longest_timestep_fs
        What its stiffest species allows, if any sets a limit.
    """

    species: tuple[str, ...]
    valences: Integers
    charges_e: Floats
    pairs: Mapping[tuple[int, int], PairForm]
    cutoff_A: float
    switch_A: float
    wolf_coulomb: WolfCoulomb | None
    revision: int
    longest_timestep_fs: float | None = None

    @property
    def long_range_charges_e(self) -> Floats:
        """The charges in the full Coulomb sum: zeros, where that is truncated."""
        return np.zeros_like(self.charges_e) if self.wolf_coulomb else self.charges_e

    @property
    def short_range_pairs(self) -> list[tuple[int, int]]:
        """The pairs of kinds (i, j), i <= j, with a short-range term."""
        every_pair = combinations_with_replacement(range(len(self.species)), 2)
        return list(every_pair if self.wolf_coulomb else self.pairs)

    @property
    def range_A(self) -> float:
        """Where the short-range term ends."""
        return max(self.cutoff_A, self.wolf_coulomb.cutoff_A if self.wolf_coulomb else 0)

    @property
    def elements(self) -> tuple[str, ...]:
        return tuple(element_of(name) for name in self.species)

    @property
    def masses_amu(self) -> Floats:
        from ase.data import atomic_masses, atomic_numbers

        return np.array([atomic_masses[atomic_numbers[element]] for element in self.elements])

    def density_g_cm3(self, kinds: Integers, volume_A3: float) -> float:
        """Mass of these atoms over that volume."""
        return float(self.masses_amu[kinds].sum() / volume_A3 * G_CM3_PER_AMU_A3)

    def identity(self) -> dict[str, Any]:
        """Everything that changes how this glass's atoms move, and nothing else, as plain JSON."""
        if_set = {
            "wolf_coulomb": self.wolf_coulomb and self.wolf_coulomb.model_dump(),
            "longest_timestep_fs": self.longest_timestep_fs,
        }
        return {
            "charges_e": dict(zip(self.species, self.charges_e.tolist(), strict=True)),
            "pairs": {
                f"{self.species[i]}-{self.species[j]}": form.model_dump()
                for (i, j), form in sorted(self.pairs.items())
            },
            "cutoff_A": self.cutoff_A,
            "switch_A": self.switch_A,
            "revision": self.revision,
        } | {name: value for name, value in if_set.items() if value}

    def short_range_force_eV_A(self, i: int, j: int, r_A: Floats) -> Floats:
        """-dU/dr between kinds i and j at each distance; positive repels."""
        force = np.zeros_like(r_A)
        if form := self.pairs.get((min(i, j), max(i, j))):
            force = form.force_eV_A(r_A) * fade(r_A, self.cutoff_A - self.switch_A, self.cutoff_A)
        if self.wolf_coulomb:
            force += self.charges_e[i] * self.charges_e[j] * self.wolf_coulomb.force_eV_A(r_A)
        return force

    def short_range_energy_eV(self, i: int, j: int, r_A: Floats) -> Floats:
        """U(r), the force integrated from r to the cutoff, at ascending distances."""
        knots = np.union1d(r_A, np.geomspace(r_A[0], self.range_A, 2000))
        nodes, weights = np.polynomial.legendre.leggauss(3)
        half = np.diff(knots)[:, None] / 2
        work = half * self.short_range_force_eV_A(i, j, knots[:-1, None] + half * (nodes + 1))
        energy = np.append(np.cumsum((work @ weights)[::-1])[::-1], 0)
        return energy[np.searchsorted(knots, r_A)]
