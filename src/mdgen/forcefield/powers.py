"""Powers that are the same on every machine."""

import math


def whole_power(base: float, exponent: int) -> float:
    """By multiplication alone. Parameters name a run, and libraries differ in pow's last bit."""
    return math.prod([base] * exponent)
