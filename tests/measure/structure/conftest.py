"""Crystals whose coordination and connectivity are textbook facts."""

from pathlib import Path

import ase.io
import pytest
from ase.spacegroup import crystal

from mdgen.measure.structure.analysis import measure_structure
from mdgen.structure_files.boxes import periodic_box

_CRYSTALS = {
    "cristobalite": (
        "SiO", [(0.3003, 0.3003, 0), (0.2392, 0.1044, 0.1787)], 92, [4.972, 4.972, 6.922], 1,
    ),
    "diopside": (
        "SiMgCaOOO",
        [(0.2862, 0.0933, 0.2293), (0, 0.9082, 0.25), (0, 0.3015, 0.25),
         (0.1156, 0.0873, 0.1422), (0.3611, 0.25, 0.318), (0.3505, 0.0176, 0.9953)],
        15, [9.745, 8.899, 5.251, 90, 105.63, 90], 1,
    ),
    "zircon": (
        "ZrSiO", [(0, 0.75, 0.125), (0, 0.75, 0.625), (0, 0.0661, 0.1953)],
        141, [6.607, 6.607, 5.982], 2,
    ),
    "boron phosphate": (
        "PBO", [(0, 0, 0), (0, 0.5, 0.25), (0.138, 0.26, 0.131)], 82, [4.332, 4.332, 6.64], 1,
    ),
    "stishovite": ("SiO", [(0, 0, 0), (0.3062, 0.3062, 0)], 136, [4.179, 4.179, 2.665], 1),
    "corundum": (
        "AlO", [(0, 0, 0.3522), (0.3064, 0, 0.25)], 167, [4.759, 4.759, 12.99, 90, 90, 120], 1,
    ),
}  # fmt: skip


@pytest.fixture
def solid(quartz):
    """A crystal's primitive cell, or a glass of tests/data, by name."""

    def build(name):
        if name == "quartz":
            return quartz
        if name not in _CRYSTALS:
            return ase.io.read(Path(__file__).parents[2] / "data" / f"{name}.extxyz")
        symbols, sites, group, cell, setting = _CRYSTALS[name]
        cellpar = [*cell, 90, 90, 90][:6]
        return crystal(
            symbols, sites, spacegroup=group, setting=setting, cellpar=cellpar, primitive_cell=True
        )

    return build


@pytest.fixture(scope="session")
def measure():
    return lambda atoms, r_max_A=6, **settings: measure_structure(
        periodic_box(atoms), r_max_A=r_max_A, **settings
    )
