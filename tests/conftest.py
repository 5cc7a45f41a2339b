"""Settings that hold for every test."""

import shutil
import subprocess
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase.spacegroup import crystal
from hypothesis import settings

from mdgen.forcefield.potential import load_potential
from mdgen.simulate.box import Box
from mdgen.simulate.engine import Engine
from mdgen.simulate.protocol import Protocol
from mdgen.simulate.quench import advance, start_quench

# The same examples on every run, and no deadline, since a busy machine is not a failure.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def teter():
    return load_potential("teter")


@pytest.fixture(scope="session")
def as_box(teter):
    """Turns ASE atoms, or the name of a glass in tests/data, into a box and its force field."""

    def convert(atoms, potential=teter):
        if isinstance(atoms, str):
            atoms = ase.io.read(Path(__file__).parent / "data" / f"{atoms}.extxyz")
        force_field = potential.force_field(potential.units_of_atoms(atoms.symbols))
        kinds = np.array([force_field.elements.index(symbol) for symbol in atoms.symbols])
        box = Box(force_field.species, kinds, atoms.positions.copy(), np.array(atoms.cell))
        return box, force_field

    return convert


@pytest.fixture
def quartz():
    """The nine-atom cell of alpha quartz (Levien, Prewitt and Weidner, Am Mineral 65, 920)."""
    sites = [(0.4697, 0, 2 / 3), (0.4135, 0.2669, 0.1191 + 2 / 3)]
    return crystal(["Si", "O"], sites, spacegroup=154, cellpar=[4.916, 4.916, 5.4054, 90, 90, 120])


@pytest.fixture(scope="session")
def simulate(teter):
    """Takes a fresh box through stages; gives its force field and its states, the start first."""

    def run(units, *stages, engine=None, seed=1, potential=teter, **settings):
        protocol = Protocol(**{"timestep_fs": 2} | settings, stages=stages)
        force_field, engine = potential.force_field(units), engine or Engine()
        counts = potential.species_counts(units)
        states = [start_quench(force_field, counts, protocol, seed=seed, engine=engine)]
        for _ in protocol.segments:
            states.append(advance(states[-1], force_field, protocol, engine))
        return force_field, states

    return run


@pytest.fixture(scope="session")
def in_namespaces():
    """Gives the start of a command line whose program has mounts and a host name of its own.

    It takes the shell commands that set those up.
    """
    unshare = ["unshare", "--map-root-user", "--mount", "--uts"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this machine lets no process make its own mounts")
    return lambda setup: [*unshare, "sh", "-c", f'{setup} && exec "$@"', "sh"]
