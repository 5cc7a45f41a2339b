"""Tells a glass from a box that has crystallised, wholly or in part.

A glass scatters alike in all directions. At one length of the wave vector k, its structure factor
S(k) fluctuates about its mean like the speckle of a laser, and is x times that mean with a chance
of exp(-x). A crystal of n atoms instead scatters up to n times as strongly in a few directions.

So each S(k) is compared with the usual S at the same length of k. That makes the test blind to
whatever has no direction, such as a strong first sharp peak or phase separation.

The box is examined in blocks of a few hundred atoms. A crystallite fills much of its own block, so
it stands out however large the box is and however the other grains are turned. The cost is
proportional to the number of atoms.
"""

from collections.abc import Iterator

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.errors import SimulationError
from mdgen.forcefield.potential import OXYGEN
from mdgen.simulate.box import Box

#: A higher `bragg_peak` is a crystal's. docs/methods/simulation.md gives the margin on both sides.
HIGHEST_PEAK_OF_A_GLASS = 30.0
_ATOMS_PER_BLOCK = 300
#: The strongest reflections of oxide crystals lie in this range, which is cut into shells.
_SHELL_EDGES_PER_A = np.linspace(0.9, 3.3, 13)
#: A box counts as ordered if this share of its blocks is. Chance alone orders one in a huge box.
_SHARE_OF_BLOCKS = 0.05


def check_is_glass(box: Box) -> float:
    """Return the box's `bragg_peak`, or raise a `SimulationError` if it is that of a crystal."""
    peak = bragg_peak(box)
    if peak > HIGHEST_PEAK_OF_A_GLASS:
        raise SimulationError(
            "crystallised",
            f"the structure factor has a Bragg peak of {peak:.0f} times its background, and a "
            f"glass stays under {HIGHEST_PEAK_OF_A_GLASS:.0f}; cool faster, or add a glass former",
        )
    return peak


def bragg_peak(box: Box) -> float:
    """The height of the strongest peak of S(k) over its background. It is near 10 for a glass.

    Each block has one strongest peak. The result is the height that one block in twenty reaches,
    which up to about 4,500 atoms is that of the most ordered block.
    """
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # BLAS sums in another order on more threads
        peaks = [_strongest_peak(*block, box.species) for block in _blocks(box)]
    return float(np.quantile(peaks, 1 - _SHARE_OF_BLOCKS, method="higher"))


def _blocks(box: Box) -> Iterator[tuple[Floats, Integers, Floats]]:
    """Cut the box into blocks, and yield the coordinates, the kinds and the cell of each.

    The coordinates are fractions of the block's edges, from -1/2 to 1/2. A second set of blocks is
    shifted by half a block, for the crystallites that the first set cuts into pieces.
    """
    edge_A = (box.volume_A3 * _ATOMS_PER_BLOCK / len(box)) ** (1 / 3)
    cuts = np.rint(np.linalg.norm(box.cell_A, axis=1) / edge_A).astype(int).clip(min=1)
    block_cell_A = box.cell_A / cuts[:, None]
    for shift in (0, 0.5):
        in_block_edges = box.fractional * cuts + shift
        corners = np.floor(in_block_edges).astype(int)
        coordinates = in_block_edges - corners - 0.5
        block_of_atom = np.ravel_multi_index(tuple(corners.T), tuple(cuts), mode="wrap")
        atoms_by_block = np.argsort(block_of_atom, kind="stable")
        block_ends = np.cumsum(np.bincount(block_of_atom))
        for atoms in np.split(atoms_by_block, block_ends[:-1]):
            yield coordinates[atoms], box.kinds[atoms], block_cell_A


def _strongest_peak(
    coordinates: Floats, kinds: Integers, cell_A: Floats, species: tuple[str, ...]
) -> float:
    """The highest S(k) of one block over its background, among several ways to weigh the atoms.

    S(k) = |Σ w exp(i k·r)|² / Σ w². The weights w pick one species at a time. They also add all
    atoms, and set cations against oxygen, since in a small box one species has too few atoms.
    """
    indices = _miller_indices(cell_A)
    grid = np.stack(np.meshgrid(*indices, indexing="ij"), axis=-1)
    k_per_A = 2 * np.pi * np.linalg.norm(grid @ np.linalg.inv(cell_A).T, axis=-1).ravel()
    shell_of_k = np.digitize(k_per_A, _SHELL_EDGES_PER_A)

    present, counts = np.unique(kinds, return_counts=True)
    if not len(present):
        return 0.0
    amplitudes = np.array([_amplitudes(coordinates[kinds == kind], indices) for kind in present])
    signs = [-1 if species[kind] == OXYGEN else 1 for kind in present]
    weights = np.vstack([np.eye(len(present)), np.ones(len(present)), signs])

    strongest = 0.0
    for shell in range(1, len(_SHELL_EDGES_PER_A)):
        in_shell = amplitudes[:, shell_of_k == shell]
        if in_shell.size:
            factors = np.abs(weights @ in_shell) ** 2 / (weights**2 @ counts)[:, None]
            # The median ignores the peaks, and for speckle it is ln 2 times the mean.
            background = np.median(factors, axis=1) / np.log(2)
            # Atoms at random give 1. A lower background would make much of a weak peak.
            heights = factors.max(axis=1) / background.clip(min=1)
            strongest = max(strongest, float(heights.max()))
    return strongest


def _miller_indices(cell_A: Floats) -> list[Floats]:
    """The indices h, k and l to try. They go in halves, as a crystal need not fit its block."""
    highest = _SHELL_EDGES_PER_A[-1] * np.linalg.norm(cell_A, axis=1) / (2 * np.pi)
    indices: list[Floats] = [np.arange(-halves, halves + 1) / 2 for halves in np.floor(2 * highest)]
    indices[2] = indices[2][indices[2] >= 0]  # S(-k) equals S(k)
    return indices


def _amplitudes(coordinates: Floats, indices: list[Floats]) -> np.ndarray:
    """Σ exp(i k·r) over these atoms for each (h, k, l), less what the block's own shape gives."""
    along_a, along_b, along_c = (
        np.exp(2j * np.pi * np.outer(indices[axis], coordinates[:, axis])).astype(np.complex64)
        for axis in range(3)
    )
    in_plane = (along_a[:, None] * along_b).reshape(-1, len(coordinates))
    of_atoms = in_plane @ along_c.T
    of_uniform_block = np.einsum("h,k,l->hkl", *map(np.sinc, indices))
    return of_atoms.ravel() - len(coordinates) * of_uniform_block.ravel()
