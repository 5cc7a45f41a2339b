"""Low, medium and high classes. NumPy alone."""

import numpy as np

from mdgen.constants import Floats, Integers

#: The classified properties, by the name of their column.
PROPERTIES = ("tg_K", "expansion_ppm_K", "index")
CLASSES = ("low", "medium", "high")
MISSING = -1


def terciles(values: Floats) -> Floats:
    """The two limits of each column of `values`, ignoring NaN: shape (columns, 2)."""
    return np.nanquantile(values, [1 / 3, 2 / 3], axis=0).T


def classify(values: Floats, limits: Floats) -> Integers:
    """Places in `CLASSES`, or `MISSING` for NaN. A value on a limit is in the lower class."""
    return np.where(np.isnan(values), MISSING, (values[..., None] > limits).sum(axis=-1))
