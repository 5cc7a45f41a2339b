"""Turns measured properties into the logarithms that are learned, and those back again.

For density and the moduli these are ln(packing density), ln(E / GPa) and ln(K / G). Any three
numbers then give the positive density and moduli of one stable isotropic solid. Any further
property is learned as its own logarithm, under its own key.
"""

from collections.abc import Mapping

import numpy as np

from mdgen.constants import Floats
from mdgen.properties import PROPERTIES

QUANTITIES = ("packing", "young", "ratio")
PACKING, YOUNG, RATIO = range(3)
#: A pair of moduli whose Poisson's ratio is outside these says nothing of K / G.
_POISSON_BOUNDS = (0.0, 0.48)


def properties(values: Floats, packing_cm3_g: Floats, stds: Floats | None) -> dict[str, Floats]:
    """From the quantities, shape (3, glasses), and their independent standard deviations.

    With r = K / G: G = E (3 + 1/r) / 9, K = r G and nu = (3r - 2) / (6r + 2). Standard deviations
    are carried over to first order.
    """
    packing, young, ratio = np.exp(values)
    shear = young * (3 + 1 / ratio) / 9
    columns = {
        "density_g_cm3": packing / packing_cm3_g,
        "bulk_GPa": ratio * shear,
        "shear_GPa": shear,
        "young_GPa": young,
        "poisson": (3 * ratio - 2) / (6 * ratio + 2),
    }
    if stds is None:
        return columns
    w = 1 / (3 * ratio + 1)  # G / (3K + G), the share of K in a relative change of E
    return columns | {
        "density_g_cm3_std": columns["density_g_cm3"] * stds[PACKING],
        "bulk_GPa_std": columns["bulk_GPa"] * np.hypot(stds[YOUNG], (1 - w) * stds[RATIO]),
        "shear_GPa_std": shear * np.hypot(stds[YOUNG], w * stds[RATIO]),
        "young_GPa_std": young * stds[YOUNG],
        "poisson_std": 1.5 * w * (1 - w) * stds[RATIO],
    }


def observed_packing(measured: Mapping[str, Floats], packing_cm3_g: Floats) -> Floats:
    """ln(packing density), NaN where no density was measured."""
    return np.log(measured.get("density_g_cm3", np.nan) * packing_cm3_g)


def observed_logarithm(measured: Mapping[str, Floats], key: str) -> Floats:
    """The logarithm of a further property, NaN where it was not measured or cannot be true."""
    values = _column(measured, key)
    least, most = PROPERTIES[key].bounds
    possible = (values > max(least, 0)) & (values < most)
    return np.log(np.where(possible, values, np.nan))


def observed_ratio(measured: Mapping[str, Floats]) -> Floats:
    """ln(K / G) of each row, or NaN where the row does not give it.

    It comes from Poisson's ratio, and that from the first of these that the row has: E and G,
    K and G, K and E, or the measured ratio itself.
    """
    young, shear, bulk, stated = _elastic(measured)
    poisson = np.full(len(young), np.nan)
    for found in (
        young / (2 * shear) - 1,
        (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear),
        0.5 - young / (6 * bulk),
        stated,
    ):
        usable = np.isnan(poisson) & (found > _POISSON_BOUNDS[0]) & (found < _POISSON_BOUNDS[1])
        poisson[usable] = found[usable]
    return np.log(2 * (1 + poisson) / (3 * (1 - 2 * poisson)))


def observed_young(measured: Mapping[str, Floats], predicted_ratio: Floats) -> Floats:
    """ln E. A row without E takes it from G or K, by its own ln(K / G) or else the predicted."""
    young, shear, bulk, _ = _elastic(measured)
    own = observed_ratio(measured)
    ratio = np.exp(np.where(np.isnan(own), predicted_ratio, own))
    shear = np.where(np.isnan(shear), bulk / ratio, shear)
    return np.log(np.where(np.isnan(young), 9 * shear / (3 + 1 / ratio), young))


def _elastic(measured: Mapping[str, Floats]) -> list[Floats]:
    return [_column(measured, key) for key in ("young_GPa", "shear_GPa", "bulk_GPa", "poisson")]


def _column(measured: Mapping[str, Floats], key: str) -> Floats:
    """The measurements of one property, which are all NaN if the table has no column for it."""
    rows = len(next(iter(measured.values())))
    return measured.get(key, np.full(rows, np.nan))
