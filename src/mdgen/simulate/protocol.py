"""Protocols: stages as users write them, and the segments that they are run in."""

import math
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from mdgen.errors import InputError
from mdgen.files import shipped_or_own
from mdgen.schema import StrictModel, read_yaml, validated

MOST_SEGMENTS = 100_000
#: Simulated oxide melts freeze between these: alkali-rich ones near the first, silica the second.
FREEZING_RANGE_K = (1000, 3500)


class Average(StrictModel):
    """Splits a stage into equal windows and keeps each one's mean unwrapped coordinates."""

    configurations: int = Field(ge=1, le=100, description="Number of windows")
    every_steps: int = Field(ge=1, description="Steps between the samples of a window")


class Stage(StrictModel):
    """One stage. Temperature and pressure carry over from the stage before unless given."""

    ensemble: Literal["nvt", "npt", "nve"]
    temperature_K: float | None = Field(default=None, gt=0, le=20_000, description="At the start")
    to_K: float | None = Field(
        default=None, gt=0, le=20_000, description="At the end of a linear ramp"
    )
    pressure_GPa: float | None = Field(default=None, ge=-10, le=200, description="At the start")
    to_GPa: float | None = Field(
        default=None, ge=-10, le=200, description="At the end of a linear ramp"
    )
    time_ps: float | None = Field(default=None, gt=0, description="Duration")
    rate_K_per_ps: float | None = Field(
        default=None, gt=0, description="Sets the duration from to_K"
    )
    rate_GPa_per_ps: float | None = Field(
        default=None, gt=0, description="Sets the duration from to_GPa"
    )
    timestep_fs: float | None = Field(
        default=None, ge=0.01, le=5, description="For this stage alone"
    )
    average: Average | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = {name for name, value in self if value is not None}
        if len(given & {"time_ps", "rate_K_per_ps", "rate_GPa_per_ps"}) != 1:
            raise ValueError("give exactly one of time_ps, rate_K_per_ps and rate_GPa_per_ps")
        for rate, target in (("rate_K_per_ps", "to_K"), ("rate_GPa_per_ps", "to_GPa")):
            if rate in given and target not in given:
                raise ValueError(f"{rate} needs {target}")
        pressures = {"pressure_GPa", "to_GPa"}
        unused = {
            "npt": {"average"},
            "nvt": pressures,
            "nve": pressures | {"temperature_K", "to_K"},
        }
        if refused := sorted(given & unused[self.ensemble]):
            raise ValueError(f"{refused[0]} cannot be used with ensemble {self.ensemble}")
        return self


class Segment(NamedTuple):
    """A stretch of MD that runs without a break; LAMMPS is set up anew for each."""

    stage: int
    ensemble: str
    steps: int
    timestep_fs: float
    outer_timestep_fs: float
    thermostat_ps: float
    barostat_ps: float
    start_ps: float
    start_K: float
    end_K: float
    start_GPa: float
    end_GPa: float
    #: Steps between samples of the coordinates, or 0 where they are not averaged.
    average_every_steps: int = 0
    #: The averaged configuration that it adds to, and its share of that one's samples.
    configuration: int = 0
    share: float = 0.0

    @property
    def time_ps(self) -> float:
        return self.steps * self.timestep_fs / 1000

    def within(self, longest_timestep_fs: float | None) -> Segment:
        """The same stretch of MD, each step cut into as few equal ones as keep to that limit."""
        parts = math.ceil(self.timestep_fs / (longest_timestep_fs or self.timestep_fs) - 1e-9) or 1
        return self._replace(
            steps=self.steps * parts,
            timestep_fs=self.timestep_fs / parts,
            average_every_steps=self.average_every_steps * parts,
        )


class Protocol(StrictModel):
    """A protocol file."""

    name: str = "custom"
    description: str = ""
    timestep_fs: float = Field(ge=0.01, le=5)
    outer_timestep_fs: float = Field(
        default=4.0,
        gt=0,
        le=8,
        description="Longest time between two updates of the kernel's far forces",
    )
    thermostat_ps: float = Field(default=0.1, gt=0, le=2, description="Nosé-Hoover damping time")
    barostat_ps: float = Field(
        default=1.0, gt=0, le=50, description="Damping time of the isotropic barostat"
    )
    segment_ps: float = Field(default=10.0, gt=0, description="Longest time between checkpoints")
    stages: tuple[Stage, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if self.stages[0].temperature_K is None:
            raise ValueError("stages.0: the first stage needs temperature_K")
        if any(stage.average for stage in self.stages[:-1]):
            raise ValueError("stages: only the last stage can have `average`")
        self.segments  # noqa: B018  (building them checks the durations)
        return self

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """Every stage cut into near-equal segments no longer than `segment_ps`."""
        segments: list[Segment] = []
        end_K = end_GPa = start_ps = 0.0
        for index, stage in enumerate(self.stages):
            start_K = stage.temperature_K or end_K
            start_GPa = end_GPa if stage.pressure_GPa is None else stage.pressure_GPa
            end_K = stage.to_K or start_K
            end_GPa = start_GPa if stage.to_GPa is None else stage.to_GPa
            if stage.rate_K_per_ps:
                time_ps = abs(end_K - start_K) / stage.rate_K_per_ps
            elif stage.rate_GPa_per_ps:
                time_ps = abs(end_GPa - start_GPa) / stage.rate_GPa_per_ps
            else:
                time_ps = stage.time_ps or 0.0
            if len(segments) + time_ps / self.segment_ps > MOST_SEGMENTS:
                raise ValueError(f"stages.{index}: over {MOST_SEGMENTS} segments; raise segment_ps")
            timestep_fs = stage.timestep_fs or self.timestep_fs
            for name, fewest_steps in (("thermostat_ps", 10), ("barostat_ps", 50)):
                if getattr(self, name) * 1000 < fewest_steps * timestep_fs:
                    raise ValueError(f"{name}: it must span at least {fewest_steps} timesteps")
            steps = round(time_ps * 1000 / timestep_fs)
            if steps == 0:
                raise ValueError(f"stages.{index}: it lasts less than one timestep")
            whole = Segment(
                index, stage.ensemble, steps, timestep_fs, self.outer_timestep_fs,
                self.thermostat_ps, self.barostat_ps, start_ps, start_K, end_K, start_GPa, end_GPa,
            )  # fmt: skip
            segments += self._cut(whole, stage.average)
            start_ps += whole.time_ps
        return tuple(segments)

    def _cut(self, whole: Segment, average: Average | None) -> list[Segment]:
        windows, stride = (average.configurations, average.every_steps) if average else (1, 1)
        strides, left_over = divmod(whole.steps, windows * stride)
        if left_over:
            raise ValueError(
                f"stages.{whole.stage}.average: the stage's {whole.steps} steps are not a multiple "
                f"of configurations × every_steps"
            )
        pieces = min(strides, math.ceil(whole.time_ps / windows / self.segment_ps * (1 - 1e-9)))
        segments = []
        for index in range(windows * pieces):
            first, last = (each * strides // pieces * stride for each in (index, index + 1))
            early, late = first / whole.steps, last / whole.steps
            segment = whole._replace(
                steps=last - first,
                start_ps=whole.start_ps + early * whole.time_ps,
                start_K=whole.start_K + early * (whole.end_K - whole.start_K),
                end_K=whole.start_K + late * (whole.end_K - whole.start_K),
                start_GPa=whole.start_GPa + early * (whole.end_GPa - whole.start_GPa),
                end_GPa=whole.start_GPa + late * (whole.end_GPa - whole.start_GPa),
            )
            if average:
                segment = segment._replace(
                    average_every_steps=stride,
                    configuration=index // pieces,
                    share=segment.steps * windows / whole.steps,
                )
            segments.append(segment)
        return segments

    @cached_property
    def steps(self) -> int:
        return sum(segment.steps for segment in self.segments)

    def steps_within(self, longest_timestep_fs: float | None) -> int:
        """The steps really taken with a force field that has this limit."""
        return sum(segment.within(longest_timestep_fs).steps for segment in self.segments)

    def _quenching_stages(self) -> dict[int, tuple[float, float]]:
        """For each stage that cools to below 3500 K: K of the freezing range crossed, and K/ps."""
        (lowest_K, highest_K), found = FREEZING_RANGE_K, {}
        for index, run in groupby(self.segments, lambda segment: segment.stage):
            segments, stage = list(run), self.stages[index]
            start_K = segments[0].start_K
            if stage.to_K and stage.to_K < min(round(start_K, 6), highest_K):
                time_ps = stage.time_ps or sum(segment.time_ps for segment in segments)
                crossed_K = min(start_K, highest_K) - max(stage.to_K, lowest_K)
                found[index] = crossed_K, stage.rate_K_per_ps or (start_K - stage.to_K) / time_ps
        return found

    @cached_property
    def cooling_rate_K_per_ps(self) -> float | None:
        """Of the stage that crosses most of `FREEZING_RANGE_K`; None if none cools that far."""
        stages = self._quenching_stages().values()
        return max(stages, key=lambda each: each[0])[1] if stages else None

    def with_cooling_rate(self, rate_K_per_ps: float) -> Protocol:
        """The protocol with this `cooling_rate_K_per_ps`, named like ``standard@5K/ps``.

        Every stage that cools to below 3500 K is sped up or slowed by the same factor. The melt and
        all holds stay as they are. At its own rate the protocol is itself, and gives the same runs.

        Raises
        ------
        InputError
            If it has no such stage, or cannot be run at that rate.
        """
        own = self.cooling_rate_K_per_ps
        if own is None:
            raise InputError(
                f"protocol '{self.name}' has no cooling rate: "
                f"no stage cools to below {FREEZING_RANGE_K[1]} K"
            )
        if math.isclose(rate_K_per_ps, own, rel_tol=1e-9):
            return self
        content = self.model_dump()
        content["name"] += f"@{rate_K_per_ps:g}K/ps"
        for index, (_, rate) in self._quenching_stages().items():
            content["stages"][index].update(
                time_ps=None, rate_GPa_per_ps=None, rate_K_per_ps=rate / own * rate_K_per_ps
            )
        return validated(Protocol, content, f"protocol '{content['name']}'")

    def identity(self) -> dict[str, Any]:
        """Everything that changes a result, as plain JSON."""
        return self.model_dump(mode="json", exclude={"name", "description"}, exclude_none=True)


def load_protocol(name_or_path: str | Path) -> Protocol:
    """A shipped protocol by name, or a user's file, which is named after its stem by default."""
    path = shipped_or_own(name_or_path, "workflow/protocols", "protocol")
    content = read_yaml(path)
    named = {"name": path.stem} | content if isinstance(content, dict) else content
    return validated(Protocol, named, path)
