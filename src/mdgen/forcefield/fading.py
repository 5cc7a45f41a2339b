"""How a force is brought to zero."""

import numpy as np

from mdgen.constants import Floats


def fade(r_A: Floats, start_A: float, end_A: float) -> Floats:
    """1 - 3t² + 2t³, as t goes from 0 at `start_A` to 1 at `end_A`."""
    t = np.clip((r_A - start_A) / (end_A - start_A), 0, 1)
    return 1 - t * t * (3 - 2 * t)
