"""Quenches one glass, and reads off all that a fit compares with measurements."""

from collections.abc import Mapping

import numpy as np

from mdgen.constants import Floats
from mdgen.forcefield.potential import OXYGEN
from mdgen.measure.structure.neighbours import Bonds, find_bonds, pairs_sharing
from mdgen.runs.execute import execute
from mdgen.runs.recipe import Recipe
from mdgen.simulate.box import Box

#: 1400 °C, the highest temperature at which SciGlass has many densities.
MELT_K = 1673.0
#: Hot enough to show whether a melt is about to boil.
HOT_K = 3000.0
_WINDOW_K = 300.0
#: A bond is shorter than this many times the ion's typical second-shortest one.
_BOND_TOLERANCE = 1.25
_LONGEST_BOND_A = 4.2


def observe(recipe: Recipe) -> dict[str, float] | str:
    """The simulated values of a glass, or else the cause of its failure.

    Volumes are per atom. Unlike a density, they hardly change when the composition is rounded to
    whole formula units.
    """
    record = execute(recipe, None)
    glass = record.glass
    if glass is None:
        return str(record.attempts[-1].cause)
    values = {name: glass.properties[name] for name in ("young_GPa", "shear_GPa", "poisson")}
    values["volume_A3"] = glass.box.volume_A3 / recipe.atoms
    for name, temperature_K in (("melt_volume_A3", MELT_K), ("hot_volume_A3", HOT_K)):
        if volume_A3 := _volume_on_cooling_A3(glass.thermo, temperature_K):
            values[name] = volume_A3 / recipe.atoms
    return values | local_structure(glass.box)


def _volume_on_cooling_A3(thermo: Mapping[str, Floats], temperature_K: float) -> float | None:
    """From a line through the nearby part of the cooling curve. None if that does not cross it."""
    offsets_K = thermo["target_K"] - temperature_K
    near = abs(offsets_K) < _WINDOW_K
    if not ((offsets_K[near] > 0).any() and (offsets_K[near] < 0).any()):
        return None
    return float(np.polyfit(offsets_K[near], thermo["volume_A3"][near], 1)[1])


def local_structure(box: Box) -> dict[str, float]:
    """Keyed like ``Si:bond_A``: each cation's mean bond length and coordination.

    ``not_fourfold`` is the share of a cation's atoms that do not have four bonds, and
    ``Si:angle_deg`` is the mean Si-O-Si angle.
    """
    oxygen = box.species.index(OXYGEN)
    reach_A = np.where(np.arange(len(box.species)) == oxygen, 0, _LONGEST_BOND_A)
    near = find_bonds(box, oxygen, reach_A)
    values = {}
    for kind, name in enumerate(box.species):
        if kind == oxygen:
            continue
        bonds = _first_shell(near.where(box.kinds[near.centre] == kind))
        counts = np.bincount(bonds.centre, minlength=len(box))[box.kinds == kind]
        values[f"{name}:bond_A"] = float(np.linalg.norm(bonds.vector_A, axis=1).mean())
        values[f"{name}:coordination"] = float(counts.mean())
        if name in ("Si", "P"):
            values[f"{name}:not_fourfold"] = float((counts != 4).mean())
        if name == "Si" and (angle_deg := _mean_bridge_angle_deg(bonds)):
            values["Si:angle_deg"] = angle_deg
    return values


def _first_shell(near: Bonds) -> Bonds:
    """The cutoff comes from the bonds themselves, so it holds however wrong a trial ion is."""
    lengths_A = np.linalg.norm(near.vector_A, axis=1)
    order = np.lexsort((lengths_A, near.centre))
    _, starts, counts = np.unique(near.centre[order], return_index=True, return_counts=True)
    second_shortest_A = lengths_A[order][starts + np.minimum(counts - 1, 1)]
    return near.where(lengths_A < _BOND_TOLERANCE * np.median(second_shortest_A))


def _mean_bridge_angle_deg(bonds: Bonds) -> float | None:
    first, second = pairs_sharing(bonds.ligand)
    if len(first) == 0:
        return None
    directions = bonds.vector_A / np.linalg.norm(bonds.vector_A, axis=1, keepdims=True)
    cosines = (directions[first] * directions[second]).sum(axis=1)
    return float(np.degrees(np.arccos(cosines.clip(-1, 1))).mean())
