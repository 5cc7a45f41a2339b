"""Tells a melt or a glass from a box that has boiled, collapsed or blown up."""

import numpy as np
from scipy.spatial import KDTree

from mdgen.constants import BOLTZMANN_EV_K, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.forcefield.potential import OXYGEN
from mdgen.simulate.box import Box
from mdgen.simulate.packing import guessed_volume_A3
from mdgen.simulate.protocol import Segment
from mdgen.simulate.quench_state import THERMO_COLUMNS

#: Volume over the guess for the glass. Hot alkali melts reach 1.8; glass at 100 GPa reaches 0.4.
SMALLEST_VOLUME, LARGEST_VOLUME = 1 / 3, 2.5
#: Past this, a box that has cooled is a foam: it boiled on the way.
LARGEST_COLD_VOLUME, COLD_K = 1.4, 1000


def volume_limits_A3(box: Box, force_field: ForceField) -> tuple[float, float]:
    """The volumes at which MD is stopped at once."""
    guess_A3 = guessed_volume_A3(force_field, box.kinds)
    return SMALLEST_VOLUME * guess_A3, LARGEST_VOLUME * guess_A3


def check_volume(box: Box, force_field: ForceField, *, temperature_K: float | None) -> None:
    """Raise if the box has boiled or collapsed. Without a temperature it may be porous."""
    relative = box.volume_A3 / guessed_volume_A3(force_field, box.kinds)
    cold = temperature_K is not None and temperature_K <= COLD_K
    if not SMALLEST_VOLUME < relative < (LARGEST_COLD_VOLUME if cold else LARGEST_VOLUME):
        when = "in the relaxation" if temperature_K is None else f"near {temperature_K:.0f} K"
        raise SimulationError(
            "boiled" if relative > 1 else "collapsed",
            f"the density reached {force_field.density_g_cm3(box.kinds, box.volume_A3):.2f} g/cm³ "
            f"{when}, {1 / relative:.2f} times the guess for the glass",
        )


def check_temperature(thermo: Floats, segment: Segment, atoms: int) -> None:
    """Raise if a segment's rows of the thermo history are not at the temperature asked for.

    Such a box can be intact and finite. A weak thermostat leaves it hot; one that has met a blow-up
    can hold every atom still; and with no thermostat, too long a timestep heats it.
    """
    target_K, found_K, energy_eV = (
        thermo[:, THERMO_COLUMNS.index(name)]
        for name in ("target_K", "temperature_K", "enthalpy_eV")
    )
    if segment.ensemble == "nve":
        gained_K = (energy_eV[-1] - energy_eV[0]) / (1.5 * BOLTZMANN_EV_K * atoms)
        astray = abs(gained_K) > 0.05 * found_K[0] + 10
    else:
        had_time = segment.time_ps >= 5  # a brief segment may end before the thermostat catches up
        lagging = had_time and abs(found_K[-1] - target_K[-1]) > 0.5 * target_K[-1] + 300
        astray = lagging or found_K[-1] < 1e-4 * target_K[-1]
    if astray:
        raise SimulationError(
            "temperature",
            f"the box reached {found_K[-1]:.0f} K in {segment.ensemble} where {target_K[-1]:.0f} K "
            f"was set; shorten timestep_fs or thermostat_ps",
        )


def closest_approach(box: Box) -> float:
    """The shortest distance to oxygen as a share of its species' bond length; raises below 1/2.

    The bond length is the median distance to the second-nearest oxygen. It lies in the first peak
    of g(r), and is still well defined for a species with a handful of atoms. The cell is untilted.
    """
    sides_A = np.diag(box.cell_A)
    inside, oxygen = box.fractional * sides_A % sides_A, box.species.index(OXYGEN)
    distances_A, _ = KDTree(inside[box.kinds == oxygen], boxsize=sides_A).query(inside, k=3)
    closest = 1.0
    for kind, name in enumerate(box.species):
        nearest_A = distances_A[box.kinds == kind, int(kind == oxygen) :]
        shortest_A, bond_A = nearest_A[:, 0].min(), np.median(nearest_A[:, 1])
        if shortest_A < bond_A / 2:
            raise SimulationError(
                "collapsed_pair", f"{name}-O at {shortest_A:.2f} Å, where {bond_A:.2f} Å is usual"
            )
        closest = min(closest, float(shortest_A / bond_A))
    return closest
