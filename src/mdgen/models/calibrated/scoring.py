"""How near predictions come to measurements."""

from collections.abc import Mapping

import numpy as np

from mdgen.constants import Floats
from mdgen.learn.statistics import Z_90, rms


def scores(measured: Floats, predicted: Mapping[str, Floats], name: str) -> dict[str, float | None]:
    """Over every row with a measurement of the property `name`.

    Returns
    -------
    dict
        ``rmse`` and ``median_error``, in the property's unit; and ``coverage_90``, the share of
        rows within 1.645 standard deviations, or None if `predicted` has none.
    """
    rows = np.isfinite(measured)
    misses = np.abs(predicted[name] - measured)[rows]
    stds = predicted.get(f"{name}_std")
    return {
        "rmse": float(rms(misses)),
        "median_error": float(np.median(misses)),
        "coverage_90": None if stds is None else float(np.mean(misses <= Z_90 * stds[rows])),
    }
