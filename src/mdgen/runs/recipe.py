"""Everything that decides one glass, and the name that follows from it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, get_args

from mdgen.chemistry.composition import Composition
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError
from mdgen.forcefield.field import ForceField
from mdgen.forcefield.potential import Potential
from mdgen.measure.elastic import REVISION, Method
from mdgen.runs.conditions import Conditions, conditions
from mdgen.simulate.engine import Engine
from mdgen.simulate.protocol import Protocol

METHODS = get_args(Method)
MIN_ATOMS = 24
MAX_SEED = 2**63 - 1
_MAX_LABEL = 120  # file systems allow 255 bytes a name


def digest(value: Any) -> str:
    """SHA-256, in hexadecimal, of plain JSON data with its keys sorted."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Recipe:
    """One glass to make and measure.

    Parameters
    ----------
    units
        Whole formula units of each oxide in the box.
    seed, replica
        Any change in either gives an independent glass.
    engine
        Of its settings, only those that change the numbers enter the name.
    method
        How the stiffness is measured. It enters `measurement` and not `name`.
    retries
        How often a failed glass is tried again with a derived seed. Not part of the name.
    """

    units: Mapping[str, int]
    potential: Potential
    protocol: Protocol
    seed: int = 0
    replica: int = 0
    engine: Engine = field(default_factory=Engine)
    method: str = "hessian"
    retries: int = 2

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be {' or '.join(METHODS)}, not '{self.method}'")
        for name in ("seed", "replica", "retries"):
            value = getattr(self, name)
            if type(value) is not int or not 0 <= value <= MAX_SEED:
                raise InputError(f"{name} must be a whole number from 0 to 2^63 - 1, not {value}")
        # One order, whatever the caller's, because the order of the atoms changes the trajectory.
        units = {oxide: int(count) for oxide, count in sorted(self.units.items()) if count}
        object.__setattr__(self, "units", units)
        if self.atoms < MIN_ATOMS:
            raise InputError(f"atoms: a box needs at least {MIN_ATOMS}, not {self.atoms}")

    @cached_property
    def composition(self) -> Composition:
        """The composition as built."""
        return Composition.from_formula_units(self.units)

    @property
    def atoms(self) -> int:
        """Atoms in the box."""
        return sum(parse_oxide(oxide).atoms * count for oxide, count in self.units.items())

    @cached_property
    def force_field(self) -> ForceField:
        """The parameters of this glass's own species."""
        return self.potential.force_field(self.units)

    @property
    def conditions(self) -> Conditions:
        """Whether the glass is in the potential's validated range, and where its protocol ends."""
        return conditions(self.potential, self.protocol, self.units)

    @property
    def steps(self) -> int:
        """MD steps of one attempt: the protocol's, or more if the force field divides them."""
        limit_fs = self.force_field.longest_timestep_fs
        return self.protocol.steps_within(limit_fs) if limit_fs else self.protocol.steps

    def identity(self) -> dict[str, Any]:
        """All that changes the quenched glass, and nothing else, as plain JSON data."""
        return {
            "formula_units": self.units,
            "potential": self.force_field.identity(),
            "protocol": self.protocol.identity(),
            "engine": self.engine.identity(),
            "seed": self.seed,
            "replica": self.replica,
        }

    @cached_property
    def _digest(self) -> str:
        return digest(self.identity())

    @property
    def name(self) -> str:
        """The run's id and its folder's name, such as ``75SiO2-25Na2O_3f9a1c07b2d4``."""
        return f"{self.composition.label[:_MAX_LABEL]}_{self._digest[:12]}"

    @property
    def measurement(self) -> str:
        """Names how the glass is measured, such as ``hessian-5d41402a``."""
        return f"{self.method}-{digest({'method': self.method, 'revision': REVISION})[:8]}"

    def md_seed(self, attempt: int) -> int:
        """The seed of the packing and the velocities, from 1 to LAMMPS's limit of 9e8."""
        random_bits = int(digest([self._digest, attempt])[:16], 16)
        return 1 + random_bits % 899_999_999

    def to_json(self) -> str:
        """The whole recipe, with its potential and protocol in full."""
        return json.dumps(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The recipe as plain data, in which potential, protocol and engine are JSON text."""
        models = {name: getattr(self, name).model_dump_json() for name in _MODELS}
        plain = ("units", "seed", "replica", "method", "retries")
        return {name: getattr(self, name) for name in plain} | models

    @classmethod
    def from_json(cls, text: str) -> Recipe:
        """The inverse of `to_json`."""
        return cls.from_dict(json.loads(text))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Recipe:
        """The inverse of `to_dict`."""
        models = {name: _parsed(name, data[name]) for name in _MODELS}
        return cls(**{**data, **models})


_MODELS: dict[str, Any] = {"potential": Potential, "protocol": Protocol, "engine": Engine}


@lru_cache(maxsize=64)
def _parsed(name: str, text: str) -> Any:
    """Thousands of stored recipes share a few potentials, so each is parsed once."""
    return _MODELS[name].model_validate_json(text)
