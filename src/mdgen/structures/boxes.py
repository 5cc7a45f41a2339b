"""Turns ASE's atoms into mdgen's boxes, if they are an ordered, periodic solid."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from mdgen.chemistry.composition import MAX_ATOMS
from mdgen.errors import InputError, option
from mdgen.simulate.box import Box

if TYPE_CHECKING:
    from ase import Atoms


#: Atoms per Å³. Diamond has 0.18, and a cell in nanometres would seem 1,000 times as dense.
_DENSEST = 0.5
_THINNEST_CELL_A = 0.2


def periodic_boxes(frames: Iterable[Atoms]) -> Iterator[Box]:
    """A box for each frame, or an `InputError` unless all are periodic and have the same atoms."""
    formula = None
    for number, atoms in enumerate(frames, start=1):
        box = periodic_box(atoms)
        counts = zip(box.species, np.bincount(box.kinds), strict=True)
        this = "".join(f"{name}{count}" for name, count in counts)
        formula = formula or this
        if this != formula:
            raise InputError(
                f"frame {number} of those chosen is {this} and the first is {formula}, so they "
                f"cannot be averaged; choose one, like {option('frames', 0)}"
            )
        yield box
    if formula is None:
        raise InputError("it has no frame, or none of those chosen")


def periodic_box(atoms: Atoms) -> Box:
    """ASE's atoms as a box with a kind for each element, if they are an ordered, periodic solid."""
    from ase.data import chemical_symbols

    if not 0 < len(atoms) <= MAX_ATOMS:
        raise InputError(f"it has {len(atoms):,} atoms; mdgen takes 1 to {MAX_ATOMS:,}")
    sites = atoms.info.get("occupancy", {}).values()
    if any(share < 0.999 for site in sites for share in site.values()):
        raise InputError("it has partly occupied sites; give an ordered supercell")
    numbers, kinds = np.unique(atoms.numbers, return_inverse=True)
    if numbers[0] == 0:
        raise InputError("it has atoms of no element (X)")
    cell_A, positions_A = np.array(atoms.cell), np.array(atoms.positions, order="C")
    if not (np.isfinite(cell_A).all() and np.isfinite(positions_A).all()):
        raise InputError("a position or the cell is not a number")
    box = Box(tuple(chemical_symbols[number] for number in numbers), kinds, positions_A, cell_A)
    if not atoms.pbc.all() or box.volume_A3 < 1e-6:
        raise InputError("it needs a cell that is periodic in all three directions")
    if len(box) / box.volume_A3 > _DENSEST:
        raise InputError(
            f"{len(box) / box.volume_A3:.3g} atoms per Å³ is denser than any solid; "
            f"are its lengths in Å?"
        )
    if np.linalg.norm(np.linalg.inv(cell_A), axis=0).max() > 1 / _THINNEST_CELL_A:
        raise InputError(f"two faces of its cell are under {_THINNEST_CELL_A} Å apart")
    return box
