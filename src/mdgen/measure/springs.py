"""A rough model of the Hessian, which speeds up the relaxation and the elastic solves.

A glass is a thousand times stiffer along its bonds than in its softest motions. Springs on the
stiff pairs alone capture that (Mones, Ortner and Csányi, Sci Rep 8, 13991 (2018)), and their matrix
is sparse enough to factorise. It changes how fast a solver converges, never to what.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from mdgen.constants import COULOMB_EV_A, Floats, Integers
from mdgen.forcefield.field import ForceField
from mdgen.simulate.box import Box

_REACH_A = 2.9
_SOFTEST_SPRING_EV_A2 = 3.0
_ATOMS_PER_BLOCK = 6000
#: In place of all softer terms, a spring of this stiffness ties each atom to its site.
_TETHER_EV_A2 = 0.7


def spring_solver(box: Box, force_field: ForceField) -> Callable[[Floats], Floats]:
    """A function that gives the moves with which the springs answer some forces.

    It applies the inverse of the springs' Hessian to an array of shape (3 atoms,) or
    (3 atoms, columns).
    """
    i, j, apart_A = box.close_pairs(_REACH_A)
    r_A = np.linalg.norm(apart_A, axis=1)
    springs_eV_A2 = _spring_constants_eV_A2(force_field, box.kinds[i], box.kinds[j], r_A)
    is_stiff = springs_eV_A2 > _SOFTEST_SPRING_EV_A2

    # Each row of `stretches` says how far a move of the atoms stretches one spring, times the root
    # of its constant. A row has six entries: x, y and z of atom i, and then those of atom j.
    along = (apart_A * (np.sqrt(np.abs(springs_eV_A2)) / r_A)[:, None])[is_stiff]
    entries = np.hstack([along, -along])
    columns = np.hstack([3 * end[is_stiff, None] + np.arange(3) for end in (i, j)])
    row_starts = 6 * np.arange(len(along) + 1)
    stretches = sparse.csr_array(
        (entries.ravel(), columns.ravel(), row_starts), shape=(len(along), 3 * len(box))
    )
    hessian = (stretches.T @ stretches + _TETHER_EV_A2 * sparse.eye_array(3 * len(box))).tocoo()

    # The factors of a large matrix grow faster than the box. So the box is cut into blocks, and the
    # springs between two blocks are dropped.
    cuts = math.ceil((len(box) / _ATOMS_PER_BLOCK) ** (1 / 3))
    block_of_atom = (box.fractional * cuts).astype(int) @ [1, cuts, cuts * cuts]
    block_of_coordinate = np.repeat(block_of_atom, 3)
    hessian.data[block_of_coordinate[hessian.row] != block_of_coordinate[hessian.col]] = 0
    hessian.eliminate_zeros()

    symmetric = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    return splu(hessian.tocsc(), permc_spec="MMD_AT_PLUS_A", **symmetric).solve


def _spring_constants_eV_A2(
    force_field: ForceField, first_kinds: Integers, second_kinds: Integers, r_A: Floats
) -> Floats:
    """d²U/dr² of each pair of atoms: exact for the Coulomb term, and numerical for the other."""
    charges_e = force_field.long_range_charges_e
    springs = 2 * COULOMB_EV_A * charges_e[first_kinds] * charges_e[second_kinds] / r_A**3
    lower_kinds, higher_kinds = np.sort([first_kinds, second_kinds], axis=0)
    for lower, higher in force_field.short_range_pairs:
        these = (lower_kinds == lower) & (higher_kinds == higher)
        nearer_and_further_A = r_A[these] + np.array([[-1e-4], [1e-4]])
        nearer, further = force_field.short_range_force_eV_A(lower, higher, nearer_and_further_A)
        springs[these] += (nearer - further) / 2e-4
    return springs
