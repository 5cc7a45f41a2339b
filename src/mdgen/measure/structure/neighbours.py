"""Pairs of atoms in a periodic cell of any size and shape."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdgen.simulate.box import Box
from mdgen.units import Floats, Integers

_PAIRS_AT_ONCE = 200_000


class Bonds(NamedTuple):
    """Bonds from atom `centre` to the image of atom `ligand` that is `shift` cells away."""

    centre: Integers
    ligand: Integers
    shift: Integers
    vector_A: Floats

    def where(self, chosen: np.ndarray) -> Bonds:
        return Bonds(*(column[chosen] for column in self))


def pair_distances(box: Box, reach_A: float) -> Iterator[tuple[Integers, Integers, Floats]]:
    """i, j and distance of all ordered pairs within reach, in batches of a bounded size.

    Every periodic image of j counts, those of i itself included.
    """
    from scipy.spatial import KDTree

    fractional = box.fractional
    atom, shift = _images(box, np.arange(len(box)), reach_A)
    around = KDTree((fractional[atom] + shift) @ box.cell_A, balanced_tree=False)
    moved, inside_A = np.count_nonzero(shift, axis=1) > 0, fractional @ box.cell_A
    pairs = len(box) ** 2 / box.volume_A3 * 4 / 3 * np.pi * reach_A**3
    batches = min(len(box), int(pairs / _PAIRS_AT_ONCE) + 1)
    # In a tree's order each batch is a compact region, which is searched fastest.
    for batch in np.array_split(KDTree(inside_A).indices, batches):
        found = KDTree(inside_A[batch]).sparse_distance_matrix(
            around, reach_A, output_type="ndarray"
        )
        i, j = batch[found["i"]], atom[found["j"]]
        other = (i != j) | moved[found["j"]]
        yield i[other], j[other], found["v"][other]


def find_bonds(box: Box, ligand_kind: int, cutoffs_A: Floats) -> Bonds:
    """Bonds from each atom to the ligands within its kind's cutoff, in order of the centre."""
    from scipy.spatial import KDTree

    fractional, reach_A = box.fractional, float(cutoffs_A.max())
    atom, shift = _images(box, np.flatnonzero(box.kinds == ligand_kind), reach_A)
    inside_A, around_A = fractional @ box.cell_A, (fractional[atom] + shift) @ box.cell_A
    centres = np.flatnonzero(cutoffs_A[box.kinds] > 0)
    found = KDTree(inside_A[centres]).sparse_distance_matrix(
        KDTree(around_A), reach_A, output_type="ndarray"
    )
    found = found[(found["v"] > 0) & (found["v"] < cutoffs_A[box.kinds[centres[found["i"]]]])]
    found = found[np.argsort(found["i"], kind="stable")]
    centre, image = centres[found["i"]], found["j"]
    return Bonds(centre, atom[image], shift[image], around_A[image] - inside_A[centre])


def spans(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """The ranges ``starts[k] : starts[k] + lengths[k]`` end to end: each item's k, and the item."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts + lengths - np.cumsum(lengths))[owner]


def pairs_sharing(labels: Integers) -> tuple[Integers, Integers]:
    """Indices of all ordered pairs of two items with the same label."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    first, place = spans((np.cumsum(sizes) - sizes)[labels], sizes[labels])
    second = order[place]
    return first[first != second], second[first != second]


def _images(box: Box, atoms: Integers, reach_A: float) -> tuple[Integers, Integers]:
    """Atom and (n, 3) shift of each image of `atoms` that may be within reach of the cell."""
    fractional, shift = box.fractional, np.zeros((len(atoms), 3), np.int64)
    margins = reach_A * np.linalg.norm(np.linalg.inv(box.cell_A), axis=0)
    for axis, margin in enumerate(margins):
        along = fractional[atoms, axis]
        lowest = np.ceil(-margin - along).astype(np.int64)
        highest = np.floor(1 + margin - along).astype(np.int64)
        source, steps = spans(lowest, highest - lowest + 1)
        atoms, shift = atoms[source], shift[source]
        shift[:, axis] = steps
    return atoms, shift
