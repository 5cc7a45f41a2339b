"""A whole fit, and the folder in which it keeps its rounds."""

import gzip
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from mdgen.files import atomic_write
from mdgen.fitting.config import FitSettings, FitStage
from mdgen.fitting.fit_state import FitState
from mdgen.fitting.rounds import PlannedTrial, Round
from mdgen.fitting.scoring import plan_scoring
from mdgen.fitting.trials import Trial
from mdgen.forcefield.potential import OXYGEN, Potential
from mdgen.runs.recipe import digest
from mdgen.schema import StrictModel
from mdgen.simulate.protocol import Protocol


class FitDefinition(StrictModel):
    """All that a fit's jobs need but its tables of glasses."""

    start: Potential
    protocol: Protocol
    settings: FitSettings
    stages: tuple[FitStage, ...]

    @cached_property
    def stage_of_round(self) -> dict[int, FitStage]:
        """Rounds are counted from 1, through all stages."""
        stages = [stage for stage in self.stages for _ in range(stage.rounds)]
        return dict(enumerate(stages, start=1))

    @property
    def rounds(self) -> int:
        return len(self.stage_of_round)

    @property
    def scored(self) -> list[int]:
        """The rounds after which the held-out glasses are simulated. 0 is the start."""
        return [0, self.rounds] if self.settings.score_start else [self.rounds]

    @property
    def free_oxides(self) -> list[str]:
        """Those that some stage fits."""
        named = dict.fromkeys(each for stage in self.stages for each in stage.free)
        return [each for each in named if each != OXYGEN]


class RoundRecord(StrictModel):
    """A finished round.

    Attributes
    ----------
    state
        After its step.
    estimated_errors
        Before its step, as `take_step` gives them.
    """

    stage: FitStage
    settings: FitSettings
    trials: list[Trial]
    state: FitState
    estimated_errors: dict[str, float]


class ScoreRecord(StrictModel):
    """The held-out glasses, simulated with the potential that some round ended with.

    `plan` names those quenches, so that a score is never taken for that of other ones.
    """

    plan: str
    trials: list[Trial]


class FitFolder:
    """``rounds/`` and ``scores/`` hold all that a fit has learned; ``work/`` can be made again.

    A *task* is ``rounds`` or ``scores``. Score 0 is that of the start.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fingerprint_file = path / "fingerprint.txt"
        self.work = path / "work"
        self.definition_file = self.work / "definition.json"
        self.training_file = self.work / "training.csv"
        self.held_out_file = self.work / "held-out.csv"

    def record_file(self, task: str, number: int | str) -> Path:
        return self.path / task / f"{number:0>3}.json.gz"

    def task_folder(self, task: str, number: int | str) -> Path:
        """Holds each trial of a task that is not finished."""
        return self.work / task / f"{number:0>3}"

    @cached_property
    def definition(self) -> FitDefinition:
        return FitDefinition.model_validate_json(self.definition_file.read_bytes())

    def rounds_done(self) -> int:
        done = 0
        while self.record_file("rounds", done + 1).exists():
            done += 1
        return done

    def is_finished(self) -> bool:
        return all(self.record_file("scores", number).exists() for number in self.definition.scored)

    def progress(self) -> tuple[int, int]:
        """How many quenches are done, and how many the whole fit has."""
        held_out = len(self.held_out_file.read_text().splitlines()) - 1
        planned = {("scores", number): held_out for number in self.definition.scored}
        for number, stage in self.definition.stage_of_round.items():
            planned["rounds", number] = stage.glasses
        done = 0
        for task, count in planned.items():
            stored = self.task_folder(*task).glob("trial-*.json")
            done += count if self.record_file(*task).exists() else min(count, len(list(stored)))
        return done, sum(planned.values())

    def record(self, number: int) -> RoundRecord:
        """A round that is finished."""
        return RoundRecord.model_validate_json(self._read("rounds", number))

    def score(self, number: int) -> ScoreRecord:
        """A score that is finished."""
        return ScoreRecord.model_validate_json(self._read("scores", number))

    def trials_up_to(self, number: int) -> Iterator[Trial]:
        for each in range(1, number + 1):
            yield from self.record(each).trials

    def state_after(self, number: int) -> FitState:
        """For 0, the start."""
        if number == 0:
            return FitState(start=self.definition.start)
        return self.record(number).state

    def simulate(self, task: str, number: int, batch: int, batches: int) -> None:
        """Run this batch's share of a task's trials, except those that are stored already."""
        for index, planned in list(enumerate(self._plan(task, number)))[batch::batches]:
            path = self._trial_file(task, number, index, planned)
            if not path.exists():
                trial = planned.run()
                with atomic_write(path) as scratch:
                    scratch.write_text(trial.model_dump_json())

    def finish(self, task: str, number: int) -> None:
        """Gather the trials of a task into its record. A round also takes its step."""
        plan = self._plan(task, number)
        files = [self._trial_file(task, number, *each) for each in enumerate(plan)]
        trials = [Trial.model_validate_json(path.read_bytes()) for path in files]
        record: StrictModel
        if task == "rounds":
            record = self._stepped(number, trials)
        else:
            record = ScoreRecord(plan=_name_of(plan), trials=trials)
        with atomic_write(self.record_file(task, number)) as scratch:
            text = record.model_dump_json(exclude_defaults=True)
            scratch.write_bytes(gzip.compress(text.encode(), mtime=0))

    def clear_finished_work(self) -> None:
        """Remove the trials that records now hold, and the marks of earlier batches."""
        for folder in list(self.work.glob("*/[0-9]*")):
            if self.record_file(folder.parent.name, folder.name).exists():
                shutil.rmtree(folder)
        for marker in list(self.work.glob("*/*/*.done")):
            marker.unlink()

    def clear_stale_scores(self) -> None:
        """Remove each score that the fit needs and would now get from other quenches."""
        for number in self.definition.scored:
            path = self.record_file("scores", number)
            if not path.exists():
                continue
            plan = self._plan("scores", number) if number <= self.rounds_done() else []
            if self.score(number).plan != _name_of(plan):
                path.unlink()

    def _read(self, task: str, number: int) -> bytes:
        return gzip.decompress(self.record_file(task, number).read_bytes())

    def _trial_file(self, task: str, number: int, index: int, planned: PlannedTrial) -> Path:
        """Named by its physics, so that a trial of settings that were edited since is not used."""
        return self.task_folder(task, number) / f"trial-{index}-{_name_of([planned])}.json"

    def _round(self, number: int) -> Round:
        stage = self.definition.stage_of_round[number]
        return Round(number, self.state_after(number - 1), stage, self.definition.settings)

    def _plan(self, task: str, number: int) -> list[PlannedTrial]:
        protocol = self.definition.protocol
        if task == "rounds":
            return self._round(number).plan(pd.read_csv(self.training_file), protocol)
        state = self.state_after(number)
        if number == 0:  # before the fit, a new ion is its first guess
            state = state.with_oxides(self.definition.free_oxides)
        glasses, atoms = pd.read_csv(self.held_out_file), self.definition.settings.score_atoms
        return plan_scoring(glasses, state.potential, protocol, atoms=atoms)

    def _stepped(self, number: int, trials: Sequence[Trial]) -> RoundRecord:
        this_round = self._round(number)
        state, errors = this_round.finish(list(self.trials_up_to(number - 1)), trials)
        return RoundRecord(
            stage=this_round.stage,
            settings=this_round.settings,
            trials=list(trials),
            state=state,
            estimated_errors=errors,
        )


def _name_of(plan: Sequence[PlannedTrial]) -> str:
    return digest([planned.recipe.name for planned in plan])[:12]
