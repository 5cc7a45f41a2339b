"""Random boxes without overlaps, packed by the method of PACKMOL."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
from ase.data import atomic_numbers, covalent_radii
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from mdgen.constants import Floats, Integers
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.forcefield.potential import OXYGEN
from mdgen.simulate.box import Box
from mdgen.simulate.minimise import descend

#: PACKMOL's usual tolerance. A box too dense for it gets as much as 45% of its volume allows.
MINIMUM_DISTANCE_A = 2.0
_OXYGEN_VOLUME_A3 = 22.6  # silica at 2.20 g/cm³


def guessed_volume_A3(force_field: ForceField, kinds: Integers) -> float:
    """Roughly the volume of these atoms as a glass.

    Each oxygen takes what it has in silica. A cation of covalent radius r and valence z adds
    3.6 (r³ / z - 2.1) Å³, kept between 0 and 45: small ions hide between the oxygens, and large
    ones of low charge push them apart. The melt finds its own volume later.
    """
    oxygen = force_field.species.index(OXYGEN)
    radii_A = covalent_radii[[atomic_numbers[element] for element in force_field.elements]]
    volumes_A3 = np.clip(3.6 * (radii_A**3 / force_field.valences - 2.1), 0, 45)
    volumes_A3[oxygen] = _OXYGEN_VOLUME_A3
    return float(volumes_A3[kinds].sum())


def pack(
    force_field: ForceField,
    counts: Mapping[str, int],
    random: np.random.Generator,
    *,
    density_scale: float = 1.0,
) -> Box:
    """A cubic box at `density_scale` times the guessed density, with no two atoms too close.

    From uniform random positions it minimises the sum of max(0, d² - r²)² over all pairs, across
    the periodic faces too (Martínez et al., J Comput Chem 30, 2157 (2009)). d is 5% above the
    minimum distance, so that the distance holds after finitely many steps.
    """
    kinds = np.repeat(np.arange(len(counts)), [counts[name] for name in force_field.species])
    volume_A3 = guessed_volume_A3(force_field, kinds) / density_scale
    side_A = volume_A3 ** (1 / 3)
    minimum_A = min(MINIMUM_DISTANCE_A, (0.45 * volume_A3 / len(kinds) * 6 / np.pi) ** (1 / 3))
    target_A, closest_A = 1.05 * minimum_A, 0.0

    def overlap(flat: Floats) -> tuple[float, Floats]:
        nonlocal closest_A
        inside = flat.reshape(-1, 3) % side_A % side_A
        i, j = KDTree(inside, boxsize=side_A).query_pairs(target_A, output_type="ndarray").T
        apart = inside[i] - inside[j]
        apart -= side_A * np.rint(apart / side_A)
        squared = (apart**2).sum(axis=1)
        closest_A, depth = np.sqrt(squared.min(initial=np.inf)), target_A**2 - squared
        gradient = np.zeros_like(inside)
        np.add.at(gradient, i, -4 * depth[:, None] * apart)
        np.add.at(gradient, j, 4 * depth[:, None] * apart)
        return float(depth @ depth), gradient.ravel()

    start = random.uniform(0, side_A, 3 * len(kinds))
    with threadpool_limits(1):  # BLAS sums in another order on more threads
        for flat in islice(descend(overlap, start, largest_step=0.5), 2000):
            if closest_A >= minimum_A:
                positions_A = flat.reshape(-1, 3) % side_A - side_A / 2
                return Box(force_field.species, kinds, positions_A, side_A * np.eye(3))
    raise SimulationError("unconverged", f"packing left two atoms {closest_A:.2f} Å apart")
