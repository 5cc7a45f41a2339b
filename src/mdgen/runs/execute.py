"""From a recipe to its record: lock, resume, quench, measure and retry."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, cast

import numpy as np

from mdgen.errors import SimulationError
from mdgen.files import atomic_write
from mdgen.runs.environment import environment
from mdgen.runs.folder import PROGRESS, locked, quench_file
from mdgen.runs.recipe import Recipe
from mdgen.runs.record import Attempt, Glass, RunRecord, read_record, write_record
from mdgen.simulate.checkpoint import Checkpoints, read_archive, write_archive
from mdgen.simulate.quench_state import THERMO_COLUMNS, QuenchState

Phase = Literal["waiting", "packing", "quenching", "measuring"]


class Progress(NamedTuple):
    """Where a run is. It is ``waiting`` while another process holds its folder."""

    phase: Phase
    steps_done: int
    steps: int
    attempt: int


def execute(
    recipe: Recipe, folder: Path | None, on_progress: Callable[[Progress], None] | None = None
) -> RunRecord:
    """Make and measure the glass, doing only what `folder` does not hold yet.

    A `SimulationError` leads to another attempt with a derived seed, and after the last one to a
    record of failure. Any other exception, such as a full disk or an interrupt, passes through
    and leaves the folder ready to resume.

    Parameters
    ----------
    folder
        The run's own, named ``recipe.name``. With None, nothing is written or resumed.
    on_progress
        Called at every change of phase and every few hundred steps.
    """
    run = _Run(recipe, folder, on_progress)
    if folder is None:
        return run.to_record()
    with locked(folder, on_wait=lambda: run.report("waiting", 0)):
        record = read_record(recipe, folder)
        if record is None:
            record = run.to_record()
            write_record(record, folder)
        (folder / PROGRESS).unlink(missing_ok=True)
    return record


class _Run:
    """The work on one recipe: its attempts so far, and the machines that they ran on."""

    def __init__(
        self, recipe: Recipe, folder: Path | None, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self.recipe = recipe
        self.folder = folder
        self.on_progress = on_progress
        self.attempts: list[Attempt] = []
        self.environments: list[Mapping[str, str]] = []

    def to_record(self) -> RunRecord:
        """Try until a glass is measured, or until the retries are used up."""
        recipe = self.recipe
        glass = None
        self.note([environment()])
        while glass is None and len(self.attempts) <= recipe.retries:
            attempt = Attempt(recipe.md_seed(len(self.attempts)))
            try:
                state = self.stored_quench(self.folder) if self.folder else self.quench(None)
                self.reach("measuring", recipe.protocol.steps)
                glass = _measure(state, recipe)
            except SimulationError as error:
                attempt = attempt._replace(cause=error.cause, detail=error.detail)
            self.attempts.append(attempt)
        return RunRecord(
            recipe=recipe,
            run_id=recipe.name,
            measurement=recipe.measurement,
            attempts=tuple(self.attempts),
            environments=tuple(self.environments),
            glass=glass,
        )

    def stored_quench(self, folder: Path) -> QuenchState:
        """The end of this attempt's MD, from `folder` if it is there.

        Otherwise the MD is run. Its end is then stored, good or bad, so that it never runs twice.
        """
        owner = f"{self.recipe.name}/{len(self.attempts)}"
        path = quench_file(folder, len(self.attempts))
        checkpoints = Checkpoints(path, owner)
        stored = read_archive(path)
        if stored and stored[0]["owner"] == owner:
            notes, arrays = stored
            self.note(notes["environments"])
        else:
            notes, arrays = {"owner": owner, "environments": self.environments}, {}
            try:
                state = self.quench(checkpoints)
                # The velocities are left out, since no MD follows.
                arrays = replace(state, velocities_A_ps=np.empty((0, 3))).to_arrays()
            except SimulationError as error:
                notes["failure"] = [error.cause, error.detail]
            write_archive(path, notes, arrays)
        checkpoints.clear()
        if "failure" in notes:
            raise SimulationError(*notes["failure"])
        return QuenchState.from_arrays(arrays)

    def quench(self, checkpoints: Checkpoints | None) -> QuenchState:
        """Run the MD, from the last checkpoint if there is one."""
        from mdgen.simulate.quench import advance, start_quench

        recipe = self.recipe
        force_field, protocol, engine = recipe.force_field, recipe.protocol, recipe.engine
        if checkpoints and (saved := checkpoints.load()):
            state, notes = saved
            self.note(notes["environments"])
        else:
            self.reach("packing", 0)
            counts = recipe.potential.species_counts(recipe.units)
            seed = recipe.md_seed(len(self.attempts))
            state = start_quench(force_field, counts, protocol, seed=seed, engine=engine)
        steps_done = sum(segment.steps for segment in protocol.segments[: state.segments_done])

        def on_steps(steps: int) -> None:
            if steps < segment.steps:  # its end is reported once it is saved
                self.report("quenching", steps_done + steps)

        for segment in protocol.segments[state.segments_done :]:
            self.reach("quenching", steps_done)
            state = advance(state, force_field, protocol, engine, on_steps)
            steps_done += segment.steps
            if checkpoints:
                checkpoints.save(state, {"environments": self.environments})
        return state

    def note(self, environments: list[Mapping[str, str]]) -> None:
        """Add those of these environments that are new."""
        self.environments += [each for each in environments if each not in self.environments]

    def reach(self, phase: Phase, steps_done: int) -> None:
        """Report a point from which the run could resume, and write it down for `run_status`."""
        if self.folder:
            fraction_done = steps_done / self.recipe.protocol.steps
            with atomic_write(self.folder / PROGRESS) as scratch:
                scratch.write_text(json.dumps({"fraction_done": fraction_done}))
        self.report(phase, steps_done)

    def report(self, phase: Phase, steps_done: int) -> None:
        if self.on_progress:
            steps = self.recipe.protocol.steps
            self.on_progress(Progress(phase, steps_done, steps, len(self.attempts)))


def _measure(state: QuenchState, recipe: Recipe) -> Glass:
    """Relax and measure each configuration that the quench has left, and average the results."""
    from mdgen.measure.crystallinity import check_is_glass
    from mdgen.measure.elastic import Method, measure_elastic
    from mdgen.measure.moduli import moduli

    start = time.perf_counter()
    bragg_peaks: list[float] = []
    measured = [
        measure_elastic(
            box,
            recipe.force_field,
            method=cast(Method, recipe.method),
            threads=recipe.engine.threads,
            check_relaxed=lambda relaxed: bragg_peaks.append(check_is_glass(relaxed)),
        )
        for box in state.configurations
    ]
    stiffness_GPa = np.mean([each.stiffness_GPa for each in measured], axis=0)
    density_g_cm3 = float(np.mean([each.density_g_cm3 for each in measured]))
    properties = {"density_g_cm3": density_g_cm3, **moduli(stiffness_GPa)}
    checks = {**state.checks, **measured[-1].checks, "bragg_peak": bragg_peaks[-1]}
    return Glass(
        properties={name: float(value) for name, value in properties.items()},
        stiffness_GPa=stiffness_GPa,
        box=measured[-1].box,
        thermo=dict(zip(THERMO_COLUMNS, state.thermo.T, strict=True)),
        checks={name: float(value) for name, value in checks.items()},
        md_seconds=state.md_seconds,
        measure_seconds=time.perf_counter() - start,
    )
