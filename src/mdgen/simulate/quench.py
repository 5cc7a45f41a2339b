"""A melt-quench as a start and a step from one state to the next."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mdgen.constants import BOLTZMANN_EV_K, EV_PER_AMU_A2_PS2, Floats
from mdgen.forcefield.field import ForceField
from mdgen.simulate.box import Box
from mdgen.simulate.dynamics import Task, run_segment
from mdgen.simulate.engine import Engine
from mdgen.simulate.force_paths import check_forces, use_forces
from mdgen.simulate.health import closest_approach
from mdgen.simulate.lammps_session import Session
from mdgen.simulate.packing import pack
from mdgen.simulate.protocol import Protocol
from mdgen.simulate.quench_state import THERMO_COLUMNS, QuenchState
from mdgen.simulate.ranks import launch_command, run_segment_on_ranks
from mdgen.simulate.schedule import Schedule

SETTLING_STEPS = 200


def start_quench(
    force_field: ForceField,
    counts: Mapping[str, int],
    protocol: Protocol,
    *,
    seed: int,
    engine: Engine,
    density_scale: float = 1.0,
) -> QuenchState:
    """A packed and settled box at the protocol's first temperature, with its forces checked."""
    if engine.ranks > 1:
        launch_command(engine)
    random, first = np.random.default_rng(seed), protocol.segments[0]
    box = pack(force_field, counts, random, density_scale=density_scale)
    masses_amu = force_field.masses_amu[box.kinds]
    box = _settled(box, force_field, engine, first.start_K)
    windows = protocol.stages[-1].average.configurations if protocol.stages[-1].average else 0
    checks = {
        f"first_{key}": value for key, value in check_forces(box, force_field, engine).items()
    }
    return QuenchState(
        segments_done=0,
        box=box,
        velocities_A_ps=thermal_velocities_A_ps(masses_amu, random, temperature_K=first.start_K),
        thermo=np.zeros((0, len(THERMO_COLUMNS))),
        averaged_A=np.zeros((windows, len(box), 3)),
        checks=checks | {"closest_approach": closest_approach(box)},
        md_seconds=0.0,
    )


def thermal_velocities_A_ps(
    masses_amu: Floats, random: np.random.Generator, *, temperature_K: float
) -> Floats:
    """(atoms, 3) Maxwell velocities with no net momentum, scaled to exactly this temperature."""
    masses = masses_amu[:, None]
    velocities = random.normal(size=(len(masses), 3)) / np.sqrt(masses)
    velocities -= (masses * velocities).sum(axis=0) / masses.sum()
    twice_kinetic_eV = (masses * velocities**2).sum() * EV_PER_AMU_A2_PS2
    wanted_eV = 3 * (len(masses) - 1) * BOLTZMANN_EV_K * temperature_K
    return velocities * np.sqrt(wanted_eV / twice_kinetic_eV)


def _settled(box: Box, force_field: ForceField, engine: Engine, temperature_K: float) -> Box:
    """A random box is eV per atom above a melt. Drain that, with steps of limited length."""
    with Session(engine.lammps_args) as session:
        use_forces(session, force_field, box, engine, Schedule(SETTLING_STEPS))
        session.command(f"""
            timestep 0.001
            fix move all nve/limit 0.1
            fix drain all temp/rescale 1 {temperature_K!r} {temperature_K!r} 0 1
        """)
        session.run(f"{SETTLING_STEPS}")
        return replace(box, positions_A=session.unwrapped_A())


def advance(
    state: QuenchState,
    force_field: ForceField,
    protocol: Protocol,
    engine: Engine,
    on_steps: Callable[[int], None] | None = None,
) -> QuenchState:
    """The state after one more segment. It depends on the arguments and on nothing else.

    `on_steps` hears how many of the segment's steps are done.

    Raises
    ------
    SimulationError
        If the melt has boiled, collapsed or blown up, or the final forces fail their check.
    """
    started, segment = time.perf_counter(), protocol.segments[state.segments_done]
    task = Task(state.box, state.velocities_A_ps, force_field, segment, engine)
    if engine.ranks > 1:
        outcome = run_segment_on_ranks(task)
    else:
        with Session(engine.lammps_args) as session:
            outcome = run_segment(session, task, on_steps)
    md_seconds = state.md_seconds + time.perf_counter() - started

    checks, averaged_A = dict(state.checks), state.averaged_A.copy()
    checks["closest_approach"] = min(checks["closest_approach"], closest_approach(outcome.box))
    if outcome.mean_positions_A is not None:
        averaged_A[segment.configuration] += segment.share * outcome.mean_positions_A
    if state.segments_done + 1 == len(protocol.segments):
        errors = check_forces(outcome.box, force_field, engine)
        checks |= {f"last_{key}": value for key, value in errors.items()}
    return QuenchState(
        segments_done=state.segments_done + 1,
        box=outcome.box,
        velocities_A_ps=outcome.velocities_A_ps,
        thermo=np.vstack([state.thermo, outcome.thermo]),
        averaged_A=averaged_A,
        checks=checks,
        md_seconds=md_seconds,
    )
