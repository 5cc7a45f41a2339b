"""Atoms in a periodic cell."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.forcefield.field import element_of

if TYPE_CHECKING:
    from ase import Atoms


@dataclass(frozen=True, eq=False)
class Box:
    """Atoms in a periodic cell.

    Attributes
    ----------
    species
        Names, as in the force field.
    kinds
        (n,) index of each atom into `species`.
    positions_A
        (n, 3), not necessarily inside the cell.
    cell_A
        (3, 3), one edge a row.
    """

    species: tuple[str, ...]
    kinds: Integers
    positions_A: Floats
    cell_A: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def volume_A3(self) -> float:
        return abs(float(np.linalg.det(self.cell_A)))

    @property
    def fractional(self) -> Floats:
        """(n, 3) coordinates along the edges, wrapped into [0, 1)."""
        return self.positions_A @ np.linalg.inv(self.cell_A) % 1 % 1  # -1e-17 % 1 is 1.0

    def deformed(self, gradient: Floats) -> Box:
        """The box with every row vector x turned into ``x @ gradient``."""
        return Box(self.species, self.kinds, self.positions_A @ gradient, self.cell_A @ gradient)

    def close_pairs(self, reach_A: float) -> tuple[Integers, Integers, Floats]:
        """i < j and the vector from i to j, for pairs within reach in this cell or a next one."""
        from scipy.spatial import KDTree

        margin = reach_A * np.linalg.norm(np.linalg.inv(self.cell_A), axis=0)
        images = self.fractional + np.array(list(product((-1, 0, 1), repeat=3)))[:, None]
        near = ((images > -margin) & (images < 1 + margin)).all(axis=2)
        inside_A, around_A = self.fractional @ self.cell_A, images[near] @ self.cell_A
        found = KDTree(inside_A).sparse_distance_matrix(
            KDTree(around_A), reach_A, output_type="ndarray"
        )
        i, j = found["i"], np.nonzero(near)[1][found["j"]]
        return i[i < j], j[i < j], (around_A[found["j"]] - inside_A[i])[i < j]

    def to_lower_triangular(self) -> Floats:
        """The rotation, or reflection, for `deformed` that gives the cell the form LAMMPS needs."""
        orthogonal, upper = np.linalg.qr(self.cell_A.T)
        return orthogonal * np.sign(np.diag(upper))

    def to_atoms(self, charges_e: Floats | None = None) -> Atoms:
        """The box for ASE, wrapped into its cell.

        `charges_e` holds the partial charge of each kind. In a file they tell Fe2+ from Fe3+.
        """
        from ase import Atoms

        elements = [element_of(name) for name in self.species]
        symbols = [elements[kind] for kind in self.kinds]
        atoms = Atoms(symbols, scaled_positions=self.fractional, cell=self.cell_A, pbc=True)
        if charges_e is not None:
            atoms.set_initial_charges(charges_e[self.kinds])
        return atoms
