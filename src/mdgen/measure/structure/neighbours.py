"""Pairs of atoms in a periodic cell of any size and shape."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.simulate.box import Box

_PAIRS_AT_ONCE = 200_000


class Bonds(NamedTuple):
    """Bonds from atom `centre` to the image of atom `ligand` that is `shift` cells away."""

    centre: Integers
    ligand: Integers
    shift: Integers
    vector_A: Floats

    def where(self, chosen: np.ndarray) -> Bonds:
        """Only the bonds that a mask or a list of indices picks."""
        return Bonds(*(column[chosen] for column in self))


def pair_distances(box: Box, reach_A: float) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Yield the atoms i and j and the distance of every pair within reach, a batch at a time.

    Each pair comes in both orders. Every periodic image of j counts, those of i itself included.
    """
    from scipy.spatial import KDTree

    fractional = box.fractional
    atom, shift = _images(box, np.arange(len(box)), reach_A)
    around = KDTree((fractional[atom] + shift) @ box.cell_A, balanced_tree=False)
    is_shifted = np.count_nonzero(shift, axis=1) > 0
    inside_A = fractional @ box.cell_A
    expected_pairs = len(box) ** 2 / box.volume_A3 * 4 / 3 * np.pi * reach_A**3
    batches = min(len(box), int(expected_pairs / _PAIRS_AT_ONCE) + 1)
    # In a tree's order each batch is a compact region, which is searched fastest.
    for batch in np.array_split(KDTree(inside_A).indices, batches):
        found = KDTree(inside_A[batch]).sparse_distance_matrix(
            around, reach_A, output_type="ndarray"
        )
        i, j = batch[found["i"]], atom[found["j"]]
        not_itself = (i != j) | is_shifted[found["j"]]
        yield i[not_itself], j[not_itself], found["v"][not_itself]


def find_bonds(box: Box, ligand_kind: int, cutoffs_A: Floats) -> Bonds:
    """Bonds from each atom to the ligands within its kind's cutoff, in order of the centre."""
    from scipy.spatial import KDTree

    fractional, reach_A = box.fractional, float(cutoffs_A.max())
    atom, shift = _images(box, np.flatnonzero(box.kinds == ligand_kind), reach_A)
    inside_A = fractional @ box.cell_A
    around_A = (fractional[atom] + shift) @ box.cell_A
    centres = np.flatnonzero(cutoffs_A[box.kinds] > 0)
    found = KDTree(inside_A[centres]).sparse_distance_matrix(
        KDTree(around_A), reach_A, output_type="ndarray"
    )
    # SciPy's fields "i" and "j" index the two trees, and "v" is the distance.
    own_cutoffs_A = cutoffs_A[box.kinds[centres[found["i"]]]]
    found = found[(found["v"] > 0) & (found["v"] < own_cutoffs_A)]
    found = found[np.argsort(found["i"], kind="stable")]
    centre, image = centres[found["i"]], found["j"]
    return Bonds(centre, atom[image], shift[image], around_A[image] - inside_A[centre])


def spans(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """Join the ranges ``starts[k] : starts[k] + lengths[k]``, without a loop in Python.

    For the starts [10, 20] and the lengths [2, 3], the result is:

    - the k that each item comes from, [0, 0, 1, 1, 1];
    - the items, [10, 11, 20, 21, 22].
    """
    owner = np.repeat(np.arange(len(starts)), lengths)
    items_before = np.cumsum(lengths) - lengths
    place_in_range = np.arange(len(owner)) - items_before[owner]
    return owner, starts[owner] + place_in_range


def pairs_sharing(labels: Integers) -> tuple[Integers, Integers]:
    """The indices of every two items that have the same label, in both orders.

    For the labels [5, 7, 5] they are [0, 2] and [2, 0].
    """
    by_label = np.argsort(labels, kind="stable")
    group_sizes = np.bincount(labels)
    group_starts = np.cumsum(group_sizes) - group_sizes
    first, place = spans(group_starts[labels], group_sizes[labels])
    second = by_label[place]
    distinct = first != second
    return first[distinct], second[distinct]


def _images(box: Box, atoms: Integers, reach_A: float) -> tuple[Integers, Integers]:
    """The periodic images of `atoms` that are in the cell, or may be within reach of it.

    Returns the atom of each image, and its shift in whole cells, of shape (images, 3).
    """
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
