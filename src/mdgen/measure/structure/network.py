"""Counts of what bonds make: coordination, lengths, angles, kinds of oxygen, Qn and rings."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mdgen.constants import Floats
from mdgen.measure.structure.neighbours import Bonds, pairs_sharing
from mdgen.measure.structure.rings import LARGEST_RING, count_rings
from mdgen.simulate.box import Box

#: By the number of formers that an oxygen binds: 0, 1, 2, and 3 or more.
OXYGEN_KINDS = ("free", "non_bridging", "bridging", "tricluster")
ANGLE_EDGES_DEG = np.arange(181.0)


@dataclass
class Sample:
    """The count, mean and standard deviation of values that come in batches."""

    count: int = 0
    total: float = 0.0
    total_of_squares: float = 0.0

    def add(self, values: Floats) -> None:
        self.count += len(values)
        self.total += float(values.sum())
        self.total_of_squares += float(values @ values)

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def spread(self) -> float:
        return float(np.sqrt(max(self.total_of_squares / self.count - self.mean**2, 0)))


class Tally:
    """Counts that are summed over frames.

    Its dictionaries are keyed by an element, or for angles by three, as in ``Si-O-Al``.

    Parameters
    ----------
    centres, ligand
        A bond goes from an atom of one of the `centres` to one of the `ligand`, mostly oxygen.
    formers
        The centres that make up the network.
    """

    def __init__(self, centres: list[str], ligand: str, formers: list[str]) -> None:
        self.centres, self.ligand, self.formers = centres, ligand, formers
        self.coordination: dict[str, dict[int, int]] = {name: defaultdict(int) for name in centres}
        self.lengths_A: dict[str, Sample] = defaultdict(Sample)
        self.angles_deg: dict[str, Sample] = defaultdict(Sample)
        self.angle_counts: dict[str, Floats] = defaultdict(lambda: np.zeros(180))
        self.oxygen = np.zeros(len(OXYGEN_KINDS))
        self.qn = {name: np.zeros(5) for name in formers}
        self.rings = np.zeros(LARGEST_RING + 1)

    def add(self, box: Box, bonds: Bonds) -> None:
        """Count one more frame."""
        for name in self.centres:
            self._add_polyhedra(box, bonds, name)
        if self.formers:
            is_former = np.isin(box.species, self.formers)
            self._add_network(box, bonds.where(is_former[box.kinds[bonds.centre]]))

    def _add_polyhedra(self, box: Box, bonds: Bonds, name: str) -> None:
        """Count the coordination, bond lengths and angles around the atoms of one element."""
        is_centre = box.kinds == box.species.index(name)
        bonds = bonds.where(is_centre[bonds.centre])
        numbers = np.bincount(bonds.centre, minlength=len(box))[is_centre]
        for number, atoms in zip(*np.unique(numbers, return_counts=True), strict=True):
            self.coordination[name][int(number)] += int(atoms)
        if len(bonds.centre):
            self.lengths_A[name].add(np.linalg.norm(bonds.vector_A, axis=1))
        first, second = pairs_sharing(bonds.centre)
        once = first < second
        self._add_angles(f"{self.ligand}-{name}-{self.ligand}", bonds, first[once], second[once])

    def _add_network(self, box: Box, bonds: Bonds) -> None:
        """Count kinds of oxygen, Qn, bridging angles and rings, from the formers' bonds."""
        formers_bound = np.bincount(bonds.ligand, minlength=len(box))
        is_oxygen = box.kinds == box.species.index(self.ligand)
        self.oxygen += np.bincount(formers_bound[is_oxygen].clip(max=3), minlength=4)
        is_bridge = formers_bound[bonds.ligand] > 1
        bridges = np.bincount(bonds.centre[is_bridge], minlength=len(box))
        # Two bonds to one oxygen make an angle from former to former.
        first, second = pairs_sharing(bonds.ligand)
        first_kind = box.kinds[bonds.centre[first]]
        second_kind = box.kinds[bonds.centre[second]]
        for place, name in enumerate(self.formers):
            kind = box.species.index(name)
            self.qn[name] += np.bincount(bridges[box.kinds == kind].clip(max=4), minlength=5)
            for other in self.formers[place:]:
                chosen = (first_kind == kind) & (second_kind == box.species.index(other))
                self._add_angles(f"{name}-O-{other}", bonds, first[chosen], second[chosen])
        self.rings += count_rings(bonds)

    def _add_angles(self, name: str, bonds: Bonds, first: np.ndarray, second: np.ndarray) -> None:
        if len(first):
            one, other = bonds.vector_A[first], bonds.vector_A[second]
            sines = np.linalg.norm(np.cross(one, other), axis=1)
            cosines = (one * other).sum(axis=1)
            angles_deg = np.degrees(np.arctan2(sines, cosines))  # the lengths cancel
            self.angles_deg[name].add(angles_deg)
            self.angle_counts[name] += np.histogram(angles_deg.round(6), ANGLE_EDGES_DEG)[0]
