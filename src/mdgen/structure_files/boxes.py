"""Turns ASE's atoms into mdgen's boxes, if they are an ordered, periodic solid."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mdgen.chemistry.composition import MAX_ATOMS
from mdgen.constants import Floats
from mdgen.errors import InputError, option
from mdgen.simulate.box import Box
from mdgen.structure_files.occupancy import check_occupancies

if TYPE_CHECKING:
    from ase import Atoms

#: A cube's edge, three edges, or three edges and three angles in degrees.
type CellSize = float | Sequence[float]

#: Atoms per Å³. Diamond has 0.18, and a cell in nanometres would seem 1,000 times as dense.
_DENSEST = 0.5
_THINNEST_CELL_A = 0.2
#: A PDB file without a cell has a cube of 1 Å in its place.
_PLACEHOLDER_VOLUME_A3 = 1.001


def periodic_boxes(frames: Iterable[Atoms], cell_A: CellSize | None = None) -> Iterator[Box]:
    """A box for each frame, or an `InputError` unless all are periodic and have the same atoms."""
    first_formula = None
    for number, atoms in enumerate(frames, start=1):
        box = periodic_box(atoms, cell_A)
        counts = zip(box.species, np.bincount(box.kinds), strict=True)
        formula = "".join(f"{name}{count}" for name, count in counts)
        first_formula = first_formula or formula
        if formula != first_formula:
            raise InputError(
                f"frame {number} of those chosen is {formula} and the first is {first_formula}, "
                f"so they cannot be averaged; choose one, like {option('frames', 0)}"
            )
        yield box
    if first_formula is None:
        raise InputError("it has no frame, or none of those chosen")


def periodic_box(atoms: Atoms, cell_A: CellSize | None = None) -> Box:
    """ASE's atoms as a box with a kind for each element, if they are an ordered, periodic solid.

    `cell_A` is for atoms that have no cell of their own.
    """
    from ase.data import chemical_symbols

    if not 0 < len(atoms) <= MAX_ATOMS:
        raise InputError(f"it has {len(atoms):,} atoms; mdgen takes 1 to {MAX_ATOMS:,}")
    check_occupancies(atoms)
    numbers, kinds = np.unique(atoms.numbers, return_inverse=True)
    if numbers[0] == 0:
        raise InputError(
            "it has atoms of no element (X); remove them, or if its atom types are numbered, name "
            f"them like {option('elements', ['Si', 'O', 'Na'])}"
        )
    if not (np.isfinite(atoms.cell.array).all() and np.isfinite(atoms.positions).all()):
        raise InputError("a position or the cell is not a number")
    edges_A = _own_cell_A(atoms) if cell_A is None else _given_cell_A(atoms, cell_A)
    elements = tuple(chemical_symbols[number] for number in numbers)
    box = Box(elements, kinds, np.array(atoms.positions, order="C"), edges_A)
    atoms_per_A3 = len(box) / box.volume_A3
    if atoms_per_A3 > _DENSEST:
        raise InputError(
            f"{atoms_per_A3:.3g} atoms per Å³ is denser than any solid; are its lengths in Å?"
        )
    heights_A = 1 / np.linalg.norm(np.linalg.inv(edges_A), axis=0)
    if heights_A.min() < _THINNEST_CELL_A:
        raise InputError(f"two faces of its cell are under {_THINNEST_CELL_A} Å apart")
    return box


def _own_cell_A(atoms: Atoms) -> Floats:
    volume_A3 = atoms.cell.volume
    if volume_A3 < 1e-6 or np.array_equal(atoms.cell, np.eye(3)):
        raise InputError(
            "it has no periodic cell; give the edge of a cube in Å, or three edges, like "
            + option("cell_A", 21.4)
        )
    if not atoms.pbc.all():
        raise InputError("it needs a cell that is periodic in all three directions")
    return np.array(atoms.cell)


def _given_cell_A(atoms: Atoms, cell_A: CellSize) -> Floats:
    from ase.geometry import cellpar_to_cell

    if atoms.cell.volume > _PLACEHOLDER_VOLUME_A3:
        raise InputError(f"it has a cell of its own, so leave out {option('cell_A')}")
    sizes = np.atleast_1d(np.array(cell_A, dtype=float))
    if len(sizes) in (1, 3, 6) and np.isfinite(sizes).all() and (sizes > 0).all():
        try:
            edges_A = cellpar_to_cell(sizes)
        except AssertionError:  # this is how ASE refuses three angles that enclose no volume
            edges_A = np.zeros((3, 3))
        if np.linalg.det(edges_A) > 1e-6:
            return edges_A
    raise InputError(
        f"{option('cell_A')} must be one edge or three, in Å and above zero, or three edges and "
        f"the three angles of a cell in degrees"
    )
