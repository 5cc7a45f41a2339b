"""Features of a glass from the properties of its elements. NumPy alone."""

from dataclasses import dataclass

import numpy as np

from mdgen.constants import Floats

SHELL_ELECTRONS = ("s_electrons", "p_electrons", "d_electrons", "f_electrons")


@dataclass(frozen=True, eq=False)
class ElementTable:
    """Properties of elements: `values` has shape (elements, properties)."""

    elements: tuple[str, ...]
    properties: tuple[str, ...]
    values: Floats

    def columns(self, *properties: str) -> Floats:
        """Some of the properties, shape (elements, properties)."""
        return self.values[:, [self.properties.index(name) for name in properties]]


def element_features(table: ElementTable, fractions: Floats) -> dict[str, Floats]:
    """Every function of every property, by name: Table A2 of the refractive index paper.

    With atomic fractions x, weight fractions w and a property p of the elements present:

    ============== =====================================================
    ``p_mean``     p̄ = Σ x p
    ``p_diff``     √(Σ x (p − p̄)²)
    ``p_min`` ...  ``p_max`` and ``p_range``: the extremes, and their gap
    ``th_p``       1 / Σ (w / p), for a positive property
    ``p_mismatch`` √(Σ x (1 − p / p̄)²), for a positive property
    ``p_frac``     p̄ / Σ x N, for one shell's share of the N valence electrons
    ============== =====================================================

    Parameters
    ----------
    fractions
        Atomic fractions, shape (glasses, elements), with rows that total 1.
    """
    masses = fractions * table.columns("atomic_weight").T
    weights = masses / masses.sum(axis=1, keepdims=True)
    valence = fractions @ table.columns("valence_electrons")[:, 0]
    present = fractions > 0
    features: dict[str, Floats] = {}
    for name, values in zip(table.properties, table.values.T, strict=True):
        mean = fractions @ values
        spread = np.sqrt((fractions * (values - mean[:, None]) ** 2).sum(axis=1))
        lowest = np.where(present, values, np.inf).min(axis=1)
        highest = np.where(present, values, -np.inf).max(axis=1)
        features |= {
            f"{name}_mean": mean,
            f"{name}_diff": spread,
            f"{name}_min": lowest,
            f"{name}_max": highest,
            f"{name}_range": highest - lowest,
        }
        if (values > 0).all():
            features |= {
                f"th_{name}": 1 / (weights @ (1 / values)),
                f"{name}_mismatch": spread / mean,
            }
        if name in SHELL_ELECTRONS:
            features[f"{name}_frac"] = mean / valence
    return features
