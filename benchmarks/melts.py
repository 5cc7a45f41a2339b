"""What the physics benchmarks share: a glass followed segment by segment, and a printed table."""

from dataclasses import replace

import numpy as np

from mdgen.chemistry.composition import formula_units, parse_composition
from mdgen.constants import BOLTZMANN_EV_K
from mdgen.forcefield.potential import load_potential
from mdgen.simulate.engine import Engine
from mdgen.simulate.protocol import Protocol
from mdgen.simulate.quench import advance, start_quench
from mdgen.simulate.quench_state import THERMO_COLUMNS

KERNEL = Engine()


class Melt:
    """A seeded box of one composition, and the protocols that it is put through in turn."""

    def __init__(self, composition, atoms, first, *, seed=1, density_scale=1.0, potential="teter"):
        potential = load_potential(potential)
        units = formula_units(parse_composition(composition), atoms)
        self.force_field = potential.force_field(units)
        counts = potential.species_counts(units)
        self.state = start_quench(
            self.force_field, counts, first, seed=seed, engine=KERNEL, density_scale=density_scale
        )

    @classmethod
    def at(cls, composition, atoms, temperature_K, time_ps=10, potential="teter"):
        """Melted at 5000 K, then held at zero pressure."""
        melting = protocol(
            {"ensemble": "nvt", "temperature_K": 5000, "time_ps": 4},
            {"ensemble": "npt", "temperature_K": temperature_K, "time_ps": time_ps},
        )
        melt = cls(composition, atoms, melting, potential=potential)
        melt.state = melt.states(melting)[-1]
        return melt

    def states(self, through, engine=KERNEL):
        """The present state and that after each segment. The melt itself stays as it is."""
        states = [replace(self.state, segments_done=0, thermo=self.state.thermo[:0], md_seconds=0)]
        for _ in through.segments:
            states.append(advance(states[-1], self.force_field, through, engine))
        return states

    def density_g_cm3(self, state):
        """Of each block of the thermo history."""
        return self.force_field.density_g_cm3(state.box.kinds, 1) / column(state, "volume_A3")

    def drift_K_per_ps(self, time_ps, engine=KERNEL, **settings):
        """Slope of the total energy in NVE, as a temperature, and its standard error."""
        free = protocol(
            {"ensemble": "nvt", "temperature_K": 3000, "time_ps": 1},
            {"ensemble": "nve", "time_ps": time_ps},
            **settings,
        )
        end = self.states(free, engine)[-1]
        kept = column(end, "stage") == 1
        energy_K = column(end, "enthalpy_eV")[kept] / (1.5 * BOLTZMANN_EV_K * len(end.box))
        # The energy wanders like a random walk, so its steps are what is independent.
        return mean_and_error(np.diff(energy_K) / np.diff(column(end, "time_ps")[kept]))


def protocol(*stages, timestep_fs=2, **settings):
    return Protocol(timestep_fs=timestep_fs, stages=stages, **settings)


def column(state, name):
    return state.thermo[:, THERMO_COLUMNS.index(name)]


def mean_and_error(values, blocks=None):
    """The mean and its standard error, from independent values or from `blocks` block means."""
    if blocks:
        values = [block.mean(axis=0) for block in np.array_split(np.asarray(values), blocks)]
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def plus_minus(mean_with_error, digits):
    return "{:.{digits}f} ± {:.{digits}f}".format(*mean_with_error, digits=digits)


def header(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
