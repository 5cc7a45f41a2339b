"""On which steps of a segment the outer forces act, and on which the state is sampled."""

from typing import NamedTuple

from mdgen.simulate.protocol import Segment

_STEPS_BETWEEN_SAMPLES = 48  # a multiple of every period
_LONGEST_PERIOD = 4  # longer ones save next to nothing


class Schedule(NamedTuple):
    """Impulse multiple time steps (Tuckerman, Berne and Martyna, J Chem Phys 97, 1990 (1992)).

    Velocity Verlet becomes r-RESPA if the outer force acts on every `period`-th step alone,
    `period` times as strongly. Steps left over at the end are plain ones.
    """

    steps: int
    period: int = 1

    @classmethod
    def of(cls, segment: Segment) -> Schedule:
        period = int(segment.outer_timestep_fs / segment.timestep_fs + 1e-9)
        short = segment.steps < 2 * _STEPS_BETWEEN_SAMPLES
        return cls(segment.steps, 1 if short else max(1, min(period, _LONGEST_PERIOD)))

    def outer_weight(self, step: int) -> float:
        """The mean of the gaps, in steps, to the outer steps before and after this one."""
        left_over = self.steps % self.period
        if left_over and step >= self.steps - left_over:
            return (self.period + 1) / 2 if step == self.steps - left_over else 1
        return 0 if step % self.period else self.period

    @property
    def sample_every(self) -> int:
        return max(1, min(_STEPS_BETWEEN_SAMPLES, self.steps))

    @property
    def samples(self) -> int:
        """Each ends a whole period, over which the pressure is averaged."""
        uneven = self.period if self.steps % self.period else 0
        return (self.steps - uneven) // self.sample_every
