"""Partial pair distribution functions, and the cutoffs that their first minima give."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.measure.structure.neighbours import pair_distances
from mdgen.simulate.box import Box

#: Fine enough that binning changes S(q) by under 0.1% at 25 Å⁻¹.
BIN_A = 0.005
#: Cutoffs are found within this distance, so they do not depend on how far g(r) is taken.
SHELL_REACH_A = 6.0
_CLOSEST_ATOMS_A = 0.5
_LONGEST_BOND_A = 3.8
_USUAL_MINIMUM = 1.35


@dataclass(frozen=True, eq=False)
class PairDistribution:
    """g_ab(r) = V n_ab(r) / (N_a N_b ΔV(r)), the mean over frames.

    n_ab counts ordered pairs in the shell of volume ΔV, periodic images included, so g tends to 1
    and is the same for a cell and its supercells.

    Attributes
    ----------
    g
        (kinds, kinds, bins), in bins of `BIN_A` from zero.
    volume_A3
        The harmonic mean over frames, which gives the mean density.
    """

    g: Floats
    volume_A3: float
    frames: int

    def binned(self, bins: int) -> tuple[Floats, Floats]:
        """Join every `bins` bins into one. Returns the new bins' centres in Å, and their g."""
        count = self.g.shape[2] // bins
        shells_A3 = shell_volumes_A3(count * bins).reshape(count, bins)
        g = self.g[..., : count * bins].reshape(*self.g.shape[:2], count, bins)
        centres_A = (np.arange(count) + 0.5) * bins * BIN_A
        return centres_A, (g * shells_A3).sum(axis=-1) / shells_A3.sum(axis=-1)


def shell_volumes_A3(bins: int) -> Floats:
    """The volume of the spherical shell that each bin stands for."""
    return 4 / 3 * np.pi * np.diff((np.arange(bins + 1) * BIN_A) ** 3)


def pair_distribution(frames: Iterable[Box], *, r_max_A: float) -> PairDistribution:
    """The partial g(r) of frames that have the same atoms.

    Raises
    ------
    InputError
        If two atoms overlap.
    """
    bins = round(r_max_A / BIN_A)
    total = np.zeros(())  # it takes its shape from the first frame
    inverse_volumes = []
    for box in frames:
        kinds = len(box.species)
        counts = np.zeros(kinds * kinds * bins)
        for i, j, distance_A in pair_distances(box, bins * BIN_A * (1 - 1e-9)):
            if distance_A.min(initial=np.inf) < _CLOSEST_ATOMS_A:
                pair = distance_A.argmin()
                first, second = sorted((i[pair] + 1, j[pair] + 1))
                raise InputError(
                    f"atoms {first} and {second} are only {distance_A[pair]:.2f} Å apart"
                )
            # A crystal's distances may lie on a bin's edge, where rounding must not decide.
            shell = (distance_A / BIN_A + 1e-7).astype(np.int64)
            # This is the flat index into an array of shape (kinds, kinds, bins).
            slot = (box.kinds[i] * kinds + box.kinds[j]) * bins + shell
            counts += np.bincount(slot, minlength=len(counts))
        atoms = np.bincount(box.kinds)
        pairs = np.outer(atoms, atoms)[..., None]
        total = total + counts.reshape(kinds, kinds, bins) * box.volume_A3 / pairs
        inverse_volumes.append(1 / box.volume_A3)
    g = total / len(inverse_volumes) / shell_volumes_A3(bins)
    return PairDistribution(g, float(1 / np.mean(inverse_volumes)), len(inverse_volumes))


def first_minimum_A(g: Floats) -> float | None:
    """Where the first shell of one partial g(r) ends, or None if it has no pair within 3.8 Å.

    g is smoothed by a Gaussian whose width is 5% of r, which joins the split shells of a crystal
    and the few distances of a rare species. With r1 the first peak that reaches a third of the
    highest, the cutoff minimises g(r) + λ ln²(r / 1.35 r1) from r1 to 1.6 r1. The second term
    settles the choice in an empty gap or a noisy trough. λ is about 2 for a well-sampled shell,
    which hardly moves a real minimum, and rises to 20 where there are few distinct distances.
    """
    g = g[: round(SHELL_REACH_A / BIN_A)]
    fine_A = (np.arange(len(g)) + 0.5) * BIN_A
    if not g[fine_A < _LONGEST_BOND_A].any():
        return None

    # Smooth g onto a coarser grid.
    r_A = np.arange(50, 561, 2) / 100
    weights = np.exp(-0.5 * ((fine_A / r_A[:, None] - 1) / 0.05) ** 2)
    smooth = weights @ g / weights.sum(axis=1)

    # The first peak is the first point that is high enough and from which g falls.
    near = smooth[r_A <= _LONGEST_BOND_A]
    falling = np.append(np.diff(near) < 0, True)
    peak_A = r_A[np.argmax(falling & (near >= near.max() / 3))]

    distinct_distances = np.count_nonzero(g[fine_A < 1.6 * peak_A])
    pull = min(20, 600 / distinct_distances)  # λ
    cost = smooth + pull * np.log(r_A / (_USUAL_MINIMUM * peak_A)) ** 2
    allowed = (r_A > peak_A) & (r_A <= 1.6 * peak_A)
    return float(r_A[allowed][cost[allowed].argmin()])
