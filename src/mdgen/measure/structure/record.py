"""What is known about a structure."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from mdgen.constants import Floats


@dataclass(frozen=True, eq=False)
class Structure:
    """The structure of a configuration, or the mean over a trajectory's frames.

    Attributes
    ----------
    elements
        Atoms of each element in the cell.
    ligand
        What bonds go to: oxygen, unless it is under a tenth of the anions.
    cutoff_A, bond_length_A, bond_spread_A
        By bond, as in ``Si-O``. A spread is the standard deviation of the distribution.
    coordination, coordination_fractions
        By element: the mean number of ligands, and the fraction of atoms with each number.
    angle_deg, angle_spread_deg
        By angle, as in ``O-Si-O`` and ``Si-O-Al``.
    oxygen
        Fractions that are ``free``, ``non_bridging``, ``bridging`` and ``tricluster``: bound to
        none, one, two, and three or more formers.
    qn
        For each former, the fractions of its atoms with 0 to 4 oxygens that bind another former
        of any element. The last includes atoms with more than four.
    n4
        The fraction of boron with four oxygens.
    rings_per_former
        Primitive rings per former atom, by the number of formers in the ring.
    curves
        Three tables, each a dictionary of columns that starts with its axis: ``gr`` (``r_A``,
        ``Si-O``, ...), ``sq`` (``q_per_A``, ``neutron``, ``xray``, ``Si-O``, ...) and ``angles``
        (``angle_deg``, ``O-Si-O``, ..., as probability per degree).
    """

    atoms: int
    frames: int
    elements: dict[str, int]
    density_g_cm3: float
    ligand: str
    formers: list[str]
    cutoff_A: dict[str, float]
    coordination: dict[str, float]
    coordination_fractions: dict[str, dict[int, float]]
    bond_length_A: dict[str, float]
    bond_spread_A: dict[str, float]
    angle_deg: dict[str, float]
    angle_spread_deg: dict[str, float]
    oxygen: dict[str, float]
    qn: dict[str, list[float]]
    n4: float | None
    rings_per_former: dict[int, float]
    ring_size_mean: float | None
    curves: dict[str, dict[str, Floats]] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Every attribute by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def network_angles(self) -> list[str]:
        """The angles among formers and oxygen alone."""
        return [name for name in self.angle_deg if set(name.split("-")) <= {*self.formers, "O"}]

    @property
    def scalars(self) -> dict[str, float]:
        """Finite numbers under flat names, for a table's columns. What does not apply is absent."""
        values: dict[str, float | None] = {}
        for name, mean in self.coordination.items():
            bond = f"{name}-{self.ligand}"
            values[f"{name}_coordination"] = mean
            values[f"{name}_{self.ligand}_bond_A"] = self.bond_length_A.get(bond)
            values[f"{name}_{self.ligand}_cutoff_A"] = self.cutoff_A.get(bond)
        for name in self.formers:
            values |= {f"{name}_Q{n}": share for n, share in enumerate(self.qn[name])}
            shares = self.coordination_fractions[name]
            # Atoms with fewer than three ligands count as three, and with more than six as six.
            numbers = np.clip(list(shares), 3, 6)
            pooled = np.bincount(numbers, weights=list(shares.values()), minlength=7)
            values |= {f"{name}_cn{n}": float(pooled[n]) for n in range(3, 7)}
        for angle in self.network_angles:
            values[f"{angle.replace('-', '_')}_angle_deg"] = self.angle_deg[angle]
        values["N4"] = self.n4
        values |= {f"O_{kind}": share for kind, share in self.oxygen.items()}
        values |= {f"rings_{size}": count for size, count in self.rings_per_former.items()}
        values["ring_size_mean"] = self.ring_size_mean
        return {name: value for name, value in values.items() if value is not None}
