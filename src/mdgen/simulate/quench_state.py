"""A quench between two segments: all that a checkpoint holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mdgen.constants import Floats
from mdgen.simulate.box import Box

#: Columns of the thermo history. A row is the mean over a block of steps, for the whole box.
#: The enthalpy is potential plus kinetic energy plus the barostat's set pressure times volume.
THERMO_COLUMNS = (
    "time_ps",
    "stage",
    "target_K",
    "temperature_K",
    "pressure_GPa",
    "volume_A3",
    "potential_eV",
    "enthalpy_eV",
)


@dataclass(frozen=True, eq=False)
class QuenchState:
    """A quench after `segments_done` segments of its protocol.

    Attributes
    ----------
    box
        With unwrapped positions.
    velocities_A_ps
        (n, 3).
    thermo
        (blocks, len(THERMO_COLUMNS)).
    averaged_A
        (windows, n, 3) mean positions so far, if the protocol averages any.
    checks
        Errors of the forces in use against a converged sum in LAMMPS, and the closest approach.
    md_seconds
        Wall time of the segments kept. The only field that differs between two identical runs.
    """

    segments_done: int
    box: Box
    velocities_A_ps: Floats
    thermo: Floats
    averaged_A: Floats
    checks: Mapping[str, float]
    md_seconds: float

    @property
    def configurations(self) -> tuple[Box, ...]:
        """What to measure once the protocol is over: its averages, or else the last box."""
        return tuple(replace(self.box, positions_A=mean) for mean in self.averaged_A) or (self.box,)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Arrays of numbers and fixed-width text that `from_arrays` restores exactly."""
        return {
            "segments_done": np.array(self.segments_done),
            "species": np.array(self.box.species),
            "kinds": self.box.kinds,
            "positions_A": self.box.positions_A,
            "cell_A": self.box.cell_A,
            "velocities_A_ps": self.velocities_A_ps,
            "thermo": self.thermo,
            "averaged_A": self.averaged_A,
            "check_names": np.array(list(self.checks), dtype=str),
            "check_values": np.array(list(self.checks.values()), dtype=float),
            "md_seconds": np.array(self.md_seconds),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> QuenchState:
        species = tuple(arrays["species"].tolist())
        checks = zip(arrays["check_names"].tolist(), arrays["check_values"].tolist(), strict=True)
        return cls(
            int(arrays["segments_done"]),
            Box(species, arrays["kinds"], arrays["positions_A"], arrays["cell_A"]),
            arrays["velocities_A_ps"],
            arrays["thermo"],
            arrays["averaged_A"],
            dict(checks),
            float(arrays["md_seconds"]),
        )
