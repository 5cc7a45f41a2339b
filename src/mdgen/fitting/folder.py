"""A whole fit, and the folder in which it keeps its rounds."""

import gzip
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from mdgen.files import atomic_write
from mdgen.fitting.config import Settings, Stage
from mdgen.fitting.rounds import Round, State
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import Potential
from mdgen.schema import StrictModel
from mdgen.simulate.protocol import Protocol


class FitDefinition(StrictModel):
    """All that a fit's jobs need but its table of glasses."""

    start: Potential
    protocol: Protocol
    settings: Settings
    stages: tuple[Stage, ...]

    @cached_property
    def stage_of_round(self) -> dict[int, Stage]:
        """Rounds are counted from 1, through all stages."""
        stages = [stage for stage in self.stages for _ in range(stage.rounds)]
        return dict(enumerate(stages, start=1))


class RoundRecord(StrictModel):
    """A finished round.

    Attributes
    ----------
    state
        After its step.
    estimated_errors
        Before its step, as `take_step` gives them.
    """

    stage: Stage
    trials: list[Trial]
    state: State
    estimated_errors: dict[str, float]


class FitFolder:
    """``rounds/`` holds all that a fit has learned. ``work/`` is remade when it is needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / "work"
        self.definition_file = self.work / "definition.json"
        self.glasses_file = self.work / "glasses.csv"

    def round_file(self, number: int | str) -> Path:
        return self.path / "rounds" / f"{number:0>3}.json.gz"

    def trial_file(self, number: int, index: int) -> Path:
        return self.work / f"{number:03}" / f"trial-{index}.json"

    @cached_property
    def definition(self) -> FitDefinition:
        return FitDefinition.model_validate_json(self.definition_file.read_bytes())

    def record(self, number: int) -> RoundRecord:
        """A round that is finished."""
        text = gzip.decompress(self.round_file(number).read_bytes())
        return RoundRecord.model_validate_json(text)

    def state_after(self, number: int) -> State:
        """For 0, the start."""
        if number == 0:
            return State(start=self.definition.start, parameters={})
        return self.record(number).state

    def round(self, number: int) -> Round:
        """A round whose predecessor is finished."""
        stage = self.definition.stage_of_round[number]
        return Round(number, self.state_after(number - 1), stage, self.definition.settings)

    def simulate(self, number: int, batch: int, batches: int) -> None:
        """Run this batch's share of a round's trials, except those that are stored already."""
        glasses = pd.read_csv(self.glasses_file)
        planned = self.round(number).plan(glasses, self.definition.protocol)
        for index in range(batch, len(planned), batches):
            path = self.trial_file(number, index)
            if not path.exists():
                trial = planned[index].run()
                with atomic_write(path) as scratch:
                    scratch.write_text(trial.model_dump_json())

    def finish_round(self, number: int) -> None:
        """Take the step of a round whose trials are all stored."""
        this_round = self.round(number)
        files = [self.trial_file(number, index) for index in range(this_round.stage.glasses)]
        trials = [Trial.model_validate_json(path.read_bytes()) for path in files]
        state, errors = this_round.finish(list(self.trials_up_to(number - 1)), trials)
        record = RoundRecord(
            stage=this_round.stage, trials=trials, state=state, estimated_errors=errors
        )
        with atomic_write(self.round_file(number)) as scratch:
            text = record.model_dump_json(exclude_defaults=True)
            scratch.write_bytes(gzip.compress(text.encode(), mtime=0))

    def trials_up_to(self, number: int) -> Iterator[Trial]:
        for each in range(1, number + 1):
            yield from self.record(each).trials
