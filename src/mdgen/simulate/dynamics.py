"""One segment of MD in a LAMMPS that is set up for it from nothing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mdgen.constants import BAR_PER_GPA, BOLTZMANN_EV_K, GPA_PER_EV_A3, Floats
from mdgen.errors import SimulationError
from mdgen.forcefield.field import ForceField
from mdgen.simulate.box import Box
from mdgen.simulate.engine import Engine
from mdgen.simulate.force_paths import use_forces
from mdgen.simulate.health import check_temperature, check_volume, volume_limits_A3
from mdgen.simulate.lammps_session import Session
from mdgen.simulate.protocol import Segment
from mdgen.simulate.schedule import Schedule

SAMPLES_PER_BLOCK = 10
#: LAMMPS hands control back this often, for Ctrl-C and the progress bar. It changes no number.
_STEPS_PER_CALL = 250


@dataclass(frozen=True)
class Task:
    """All that decides a segment's outcome."""

    box: Box
    velocities_A_ps: Floats
    force_field: ForceField
    segment: Segment
    engine: Engine


class Outcome(NamedTuple):
    """The end of a segment, its rows of the thermo history, and its mean positions if asked for."""

    box: Box
    velocities_A_ps: Floats
    thermo: Floats
    mean_positions_A: Floats | None


def integrator(segment: Segment) -> str:
    """The LAMMPS fix that moves the atoms."""
    thermostat = f"temp {segment.start_K!r} {segment.end_K!r} {segment.thermostat_ps!r}"
    start_bar, end_bar = segment.start_GPa * BAR_PER_GPA, segment.end_GPa * BAR_PER_GPA
    barostat = f"iso {start_bar!r} {end_bar!r} {segment.barostat_ps!r}"
    style = {"nve": "nve", "nvt": f"nvt {thermostat}", "npt": f"npt {thermostat} {barostat}"}
    return f"timestep {segment.timestep_fs / 1000!r}\nfix move all {style[segment.ensemble]}"


def run_segment(
    session: Session, task: Task, on_steps: Callable[[int], None] | None = None
) -> Outcome:
    """Run the task in an empty session. `on_steps` hears how many of its steps are done."""
    segment = task.segment.within(task.force_field.longest_timestep_fs)
    schedule = Schedule.of(segment) if task.engine.forces == "kernel" else Schedule(segment.steps)
    sample_every = schedule.sample_every
    use_forces(session, task.force_field, task.box, task.engine, schedule)
    session.set_vectors("v", task.velocities_A_ps)
    smallest_A3, largest_A3 = volume_limits_A3(task.box, task.force_field)
    session.command(f"""
        {integrator(segment)}
        variable temperature equal c_thermo_temp
        fix pressure all ave/time 1 {schedule.period} {sample_every} c_thermo_press
        variable pressure equal f_pressure
        variable volume equal vol
        variable energy equal c_thermo_pe
        fix samples all vector {sample_every} v_temperature v_pressure v_volume v_energy
        variable sane equal "vol > {smallest_A3!r} && vol < {largest_A3!r}"
        fix watch all halt 10 v_sane == 0 error continue message no
    """)
    if stride := segment.average_every_steps:
        window = f"{stride} {segment.steps // stride} {segment.steps}"
        session.command(f"fix mean all ave/atom {window} c_unwrapped[*]")

    for done in range(0, segment.steps, _STEPS_PER_CALL):
        until = min(done + _STEPS_PER_CALL, segment.steps)
        setup = "no" if done else "yes"
        session.run(f"{until} upto start 0 stop {segment.steps} pre {setup}")
        if not smallest_A3 < np.prod(np.diag(session.cell_A)) < largest_A3:
            break
        if on_steps:
            on_steps(until * task.segment.steps // segment.steps)

    box = replace(task.box, positions_A=session.unwrapped_A(), cell_A=session.cell_A)
    velocities_A_ps = session.vectors("v")
    if not all(np.isfinite(each).all() for each in (box.positions_A, velocities_A_ps)):
        raise SimulationError("not_finite", "a position or a velocity is not finite")
    reached_K = segment.start_K + (segment.end_K - segment.start_K) * session.step / segment.steps
    check_volume(box, task.force_field, temperature_K=reached_K)
    if session.step != segment.steps:
        raise RuntimeError(f"LAMMPS stopped after {session.step} of {segment.steps} steps")
    samples = session.fix_table("samples", schedule.samples + 1, 4)[1:]
    thermo = _thermo_blocks(samples, segment, sample_every, len(box))
    check_temperature(thermo, segment, len(box))
    return Outcome(box, velocities_A_ps, thermo, session.unwrapped_A("f_mean") if stride else None)


def _thermo_blocks(samples: Floats, segment: Segment, sample_every: int, atoms: int) -> Floats:
    """Rows of THERMO_COLUMNS from samples of temperature, pressure, volume and energy."""
    temperature_K, pressure_bar, volume_A3, potential_eV = samples.T
    progress = np.arange(1, len(samples) + 1) * sample_every / segment.steps
    set_GPa = segment.start_GPa + progress * (segment.end_GPa - segment.start_GPa)
    kinetic_eV = 1.5 * (atoms - 1) * BOLTZMANN_EV_K * temperature_K
    work_eV = set_GPa * volume_A3 / GPA_PER_EV_A3 if segment.ensemble == "npt" else 0
    rows = np.column_stack(
        [
            segment.start_ps + progress * segment.time_ps,
            np.full(len(samples), segment.stage),
            segment.start_K + progress * (segment.end_K - segment.start_K),
            temperature_K,
            pressure_bar / BAR_PER_GPA,
            volume_A3,
            potential_eV,
            potential_eV + kinetic_eV + work_eV,
        ]
    )
    blocks = np.array_split(rows, max(1, round(len(rows) / SAMPLES_PER_BLOCK)))
    return np.array([block.mean(axis=0) for block in blocks])
