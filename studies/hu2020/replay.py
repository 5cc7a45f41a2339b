"""Replays active learning on glasses that are already simulated, against random choice."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from mdgen.constants import Floats, Integers
from mdgen.models.md import active_learning
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_process
from mdgen.models.md.validation import rmse
from mdgen.properties import SIMULATED

ROUNDS, REPEATS = 7, 5


@dataclass(frozen=True, eq=False)
class Replay:
    """The Gaussian process's validation RMSE at `sizes`: shapes (repeats, sizes, 3)."""

    sizes: Integers
    suggested: Floats
    random: Floats

    def glasses_needed(self) -> list[float | None]:
        """For each size, how many suggested glasses first match so many random ones, if any do.

        The errors of the repeats and of the three properties are joined by their geometric mean.
        """
        ours, targets = (np.log(x).mean(axis=(0, 2)) for x in (self.suggested, self.random))

        def needed(target: float) -> float | None:
            if not (reached := ours <= target).any():
                return None
            pair = [after := int(reached.argmax()), max(after - 1, 0)]
            return float(np.exp(np.interp(target, ours[pair], np.log(self.sizes[pair]))))

        return [needed(target) for target in targets]


def replay(
    pool: SimulatedGlasses,
    validation: SimulatedGlasses,
) -> Replay:
    """Grow a training set from `pool` in `ROUNDS` batches, by `most_informative` and at random.

    Both start from one random glass for each oxide. The region is the default one of ``suggest``,
    so the choice knows neither the labels of the pool nor where the validation glasses are.
    """
    oxides, fractions = pool.oxides, pool.fractions(pool.oxides)
    sizes = np.unique(np.geomspace(len(oxides), len(pool), ROUNDS + 1).round().astype(int))

    errors = np.empty((2, REPEATS, len(sizes), len(SIMULATED)))
    errors[:, :, -1] = rmse(fit_process(pool), validation)
    for seed in range(REPEATS):
        order = np.random.default_rng(seed).permutation(len(pool))
        region = active_learning.sample_region(fractions, seed=seed)
        glasses = np.vstack([fractions, region])
        in_region = np.arange(len(glasses)) >= len(pool)
        for suggesting, curve in zip((True, False), errors[:, seed], strict=True):
            known = _one_for_each_oxide(fractions, order)
            for step, size in enumerate(sizes[:-1]):
                if not (suggesting and step):
                    known[order[~known[order]][: size - known.sum()]] = True
                model = fit_process(pool.where(known))
                curve[step] = rmse(model, validation)
                if suggesting:
                    unknown = np.concatenate([~known, np.zeros(len(region), dtype=bool)])
                    picks = active_learning.most_informative(model, glasses, in_region, unknown)
                    known[[row for row, _ in islice(picks, sizes[step + 1] - size)]] = True
    return Replay(sizes, *errors)


def _one_for_each_oxide(fractions: Floats, order: Integers) -> np.ndarray:
    """A mask of the first glass in `order` among the simplest that hold each oxide."""
    present = fractions[order] > 0
    complexity = np.where(present, present.sum(axis=1, keepdims=True), np.inf)
    return np.isin(np.arange(len(order)), order[complexity.argmin(axis=0)])
