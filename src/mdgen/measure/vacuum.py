"""Finds vacuum in a cell, where density and moduli would not be those of the solid."""

from itertools import product

import numpy as np

from mdgen.simulate.box import Box

#: The sheets of a layered crystal are at most about 3.6 Å apart.
_WIDEST_GAP_IN_A_SOLID_A = 4.0
_SHAPE_BY_NUMBER_OF_GAPS = {1: "slab", 2: "wire", 3: "cluster"}
#: A point is in vacuum if no atom is this near. Next to no point of a glass or a melt is.
_EMPTY_RADIUS_A = 3.5
#: The cages of a zeolite stay below this.
_MOST_VACUUM_IN_A_SOLID = 0.2
_TRIAL_POINTS = 2000


def describe_vacuum(box: Box) -> str | None:
    """Say in words what vacuum the cell has, or return None if its atoms fill it."""
    gaps_A = [gap_A for gap_A in _widest_gaps_A(box) if gap_A > _WIDEST_GAP_IN_A_SOLID_A]
    if gaps_A:
        return (
            f"it is a {_SHAPE_BY_NUMBER_OF_GAPS[len(gaps_A)]}, with {max(gaps_A):.1f} Å of vacuum"
        )
    # A gap may run across the cell's axes, or hold a few evaporated atoms, or be a pore.
    empty_share = _empty_share(box)
    if empty_share > _MOST_VACUUM_IN_A_SOLID:
        return f"it is a slab or is porous, with vacuum in at least {empty_share:.0%} of its cell"
    return None


def _widest_gaps_A(box: Box) -> list[float]:
    """The thickest layer without atoms that is parallel to each pair of the cell's faces."""
    heights_A = 1 / np.linalg.norm(np.linalg.inv(box.cell_A), axis=0)
    ordered = np.sort(box.fractional, axis=0)
    gaps = np.diff(ordered, axis=0, append=ordered[:1] + 1)  # the last runs through the face
    return (gaps.max(axis=0) * heights_A).tolist()


def _empty_share(box: Box) -> float:
    """The share of the cell that is far from every atom, from points thrown in at random."""
    from ase.geometry import minkowski_reduce
    from scipy.spatial import KDTree

    # In the reduced cell, the nearest image of an atom is in one of the 27 cells around.
    cell_A = np.array(minkowski_reduce(box.cell_A)[0])
    atoms = KDTree(Box(box.species, box.kinds, box.positions_A, cell_A).fractional @ cell_A)
    points = np.random.default_rng(0).random((_TRIAL_POINTS, 3))
    images = points + np.array(list(product((-1, 0, 1), repeat=3)))[:, None]
    distances_A, _ = atoms.query(images @ cell_A, distance_upper_bound=_EMPTY_RADIUS_A)
    return float(np.isinf(distances_A).all(axis=0).mean())
