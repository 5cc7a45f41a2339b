"""L-BFGS (Nocedal, Math Comp 35, 773 (1980)), as packing and relaxation need it.

SciPy's takes no preconditioner and no limit on a step, and stops once changes in the energy are
lost in rounding, which is before a glass's forces vanish.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from mdgen.constants import Floats

_MEMORY = 20


def descend(
    objective: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    *,
    largest_step: float,
    precondition: Callable[[Floats], Floats] = np.copy,
    noise: float = 1e-12,
) -> Iterator[Floats]:
    """Yield ever lower points, the start first; the caller decides when to stop.

    The point yielded is the one that `objective` saw last. The iteration ends by itself only where
    no step goes down.

    Parameters
    ----------
    objective
        Value and gradient at a flat vector.
    largest_step
        No variable moves further in one step.
    precondition
        Applies a positive definite guess of the inverse Hessian.
    noise
        Relative error of the value, below which a rise does not reject a step.
    """
    point = start
    value, gradient = objective(point)
    scaled, scale = precondition(gradient), 1.0
    history: deque[tuple[Floats, Floats, Floats, float]] = deque(maxlen=_MEMORY)
    while True:
        yield point
        rest, direction, shares = gradient.copy(), scaled.copy(), []
        for step, change, scaled_change, curvature in reversed(history):
            shares.append(step @ rest / curvature)
            rest -= shares[-1] * change
            direction -= shares[-1] * scaled_change
        direction *= scale
        for (step, change, _, curvature), share in zip(history, reversed(shares), strict=True):
            direction += (share - change @ direction / curvature) * step
        if not direction.any():
            return
        step = -direction * min(1.0, largest_step / np.abs(direction).max())
        for _ in range(20):
            new_value, new_gradient = objective(point + step)
            if new_value <= value + 1e-4 * (gradient @ step) + noise * abs(value):
                break
            step = 0.4 * step
        else:
            return
        new_scaled = precondition(new_gradient)
        change, scaled_change = new_gradient - gradient, new_scaled - scaled
        curvature = float(step @ change)
        if curvature > 0:
            history.append((step, change, scaled_change, curvature))
            scale = curvature / float(change @ scaled_change)
        else:  # on a ridge: forget the old bowl and stride on
            history.clear()
            scale *= 2
        point, value, gradient, scaled = point + step, new_value, new_gradient, new_scaled
