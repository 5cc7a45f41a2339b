"""An exact LASSO solver for a long series of similar problems.

The descriptors are so collinear that coordinate descent needs thousands of sweeps, and LARS
cannot start from the last answer. An active-set method can, and then needs a few small solves.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from mdgen.constants import Floats

#: Added to the Gram matrix's diagonal: it makes the answer unique where columns are dependent.
RIDGE = 1e-9
_SLACK = 1e-6  # by this share a correlation may exceed the penalty, so that rounding cannot cycle


def solve_lasso(
    gram: Floats, correlations: Floats, penalty: float, start: Floats, ridge: float = 0
) -> Floats:
    """The b that minimises ½ bᵀ(G + (RIDGE + ridge) I)b - cᵀb + λ‖b‖₁.

    With G = XᵀX/n and c = Xᵀy/n that is scikit-learn's ``Lasso(alpha=λ)``. The method is the
    sign-constrained active set of Osborne, Presnell and Turlach, IMA J. Numer. Anal. 20, 389
    (2000). It keeps a set of active columns, each with a fixed sign, and solves for those alone. A
    coefficient that would change its sign leaves the set. Once none would, the column that is most
    correlated with the residual enters, until no correlation exceeds λ.

    Parameters
    ----------
    gram, correlations, penalty
        G, shape (p, p), of standardised columns; c, shape (p,); and λ.
    start
        Any first guess, shape (p,).
    ridge
        Makes it an elastic net.
    """
    active = np.flatnonzero(start)
    values = start[active]
    signs = np.sign(values)
    # Every pass lowers the objective. The bound only ends a cycle at the level of rounding.
    for _ in range(20 * len(start) + 20):
        rows = gram[active]
        if len(active):
            block = rows[:, active]
            block.flat[:: len(active) + 1] += RIDGE + ridge
            _, target, failed = dposv(block, correlations[active] - penalty * signs)
            if failed:
                raise np.linalg.LinAlgError("the Gram matrix is not positive semi-definite")
            crossing = np.flatnonzero(target * signs <= 0)
            if len(crossing):
                # Move towards the target until the first coefficient reaches zero, and drop it.
                gaps = values[crossing] - target[crossing]
                reach = values[crossing] / np.where(gaps == 0, 1, gaps)
                values = values + reach.min() * (target - values)
                keep = np.arange(len(active)) != crossing[reach.argmin()]
                active, values, signs = active[keep], values[keep], signs[keep]
                continue
            values = target
        # Each inactive column's correlation with the residual.
        left = correlations - values @ rows
        left[active] = 0
        entering = np.abs(left).argmax()
        if abs(left[entering]) <= penalty * (1 + _SLACK):
            break
        active = np.concatenate((active, [entering]))
        values = np.concatenate((values, [0.0]))
        signs = np.concatenate((signs, [np.sign(left[entering])]))
    solution = np.zeros_like(start)
    solution[active] = values
    return solution
