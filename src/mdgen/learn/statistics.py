"""What every study's scores are made of. NumPy alone."""

import numpy as np

from mdgen.units import Floats

#: A normal error is within this many standard deviations nine times in ten.
Z_90 = 1.6449


def rms(values: Floats) -> Floats:
    """The root mean square along the first axis."""
    return np.sqrt(np.mean(values**2, axis=0))
