import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from mdgen.errors import InputError, SimulationError
from mdgen.forcefield.potential import load_potential
from mdgen.simulate.engine import Engine
from mdgen.simulate.force_paths import CONVERGED, evaluate_in_lammps
from mdgen.simulate.health import closest_approach
from mdgen.simulate.lammps_session import Session
from mdgen.simulate.protocol import Protocol
from mdgen.simulate.quench import advance
from mdgen.simulate.quench_state import THERMO_COLUMNS

pytestmark = pytest.mark.slow

SODA = {"SiO2": 75, "Na2O": 25}
STOCK = Engine(forces="lammps")
ADDITIVES = sorted(load_potential("teter").species_of_oxide.keys() - {"SiO2"})


def stage(ensemble, time_ps, **settings):
    return {"ensemble": ensemble, "time_ps": time_ps, **settings}


def column(state, name):
    return state.thermo[:, THERMO_COLUMNS.index(name)]


@pytest.fixture(scope="module")
def onward(simulate):
    """Takes one 3000 K melt through a single further segment."""
    melting = stage("nvt", 2, temperature_K=5000), stage("npt", 5, temperature_K=3000)
    force_field, states = simulate({"SiO2": 150, "Na2O": 50}, *melting)
    start = replace(states[-1], segments_done=0, thermo=states[-1].thermo[:0])

    def run(further, engine=None, **settings):
        protocol = Protocol(**{"timestep_fs": 2} | settings, stages=[further])
        return advance(start, force_field, protocol, engine or Engine())

    run.start, run.force_field = start, force_field
    return run


@pytest.mark.parametrize("oxide", ADDITIVES)
def test_the_richest_binary_survives_20_ps_at_5000_K(simulate, oxide):
    hot = stage("nvt", 20, temperature_K=5000)
    _, states = simulate({"SiO2": 65, oxide: 35}, hot, segment_ps=4)
    assert states[-1].checks["closest_approach"] > 0.5
    assert column(states[-1], "temperature_K")[2:].mean() == pytest.approx(5000, rel=0.02)
    assert states[-1].checks["last_force_error_eV_A"] < 1e-3
    assert states[-1].checks["last_stress_error_GPa"] < 1e-2


@pytest.mark.parametrize(
    "engine", [STOCK, Engine(forces="lammps", kspace="ewald")], ids=lambda e: e.kspace
)
def test_kernel_and_stock_lammps_follow_one_npt_trajectory(onward, engine):
    """For 0.2 ps, before chaos parts them. The odd step count leaves a plain step at the end."""
    ramp = stage("npt", 0.201, temperature_K=3000, to_K=2900, pressure_GPa=2)
    kernel, stock = (
        onward(ramp, each, timestep_fs=1, outer_timestep_fs=2) for each in (None, engine)
    )
    assert np.abs(stock.box.positions_A - onward.start.box.positions_A).mean() > 0.3
    assert np.abs(kernel.box.positions_A - stock.box.positions_A).mean() < 0.01
    assert stock.box.volume_A3 < 0.995 * onward.start.box.volume_A3
    assert kernel.box.volume_A3 == pytest.approx(stock.box.volume_A3, rel=3e-4)
    for name, tolerance in (("temperature_K", 10), ("pressure_GPa", 0.1), ("potential_eV", 1)):
        assert column(kernel, name) == pytest.approx(column(stock, name), abs=tolerance)
    assert stock.checks["last_force_error_eV_A"] < 1e-3


def test_energy_is_conserved(simulate):
    melting = stage("nvt", 2, temperature_K=5000), stage("npt", 4, temperature_K=3000)
    _, states = simulate({"SiO2": 130, "B2O3": 30, "Li2O": 40}, *melting, stage("nve", 20.002))
    end = states[-1]
    free = column(end, "stage") == 2
    energy_K = column(end, "enthalpy_eV")[free] / (1.5 * 8.617e-5 * len(end.box))
    assert abs(np.polyfit(column(end, "time_ps")[free], energy_K, 1)[0]) < 0.6


@pytest.mark.parametrize(("name", "former"), [("pedone", "P2O5"), ("shik", "B2O3")])
def test_pedone_and_shik_survive_the_melt_and_conserve_energy(simulate, name, former):
    """With whole steps of 2 fs, SHIK's boron blows the box up."""
    melting = stage("nvt", 2, temperature_K=5000), stage("npt", 2, temperature_K=3000)
    units, potential = {"SiO2": 130, former: 20, "Li2O": 40}, load_potential(name)
    end = simulate(units, *melting, stage("nve", 16), potential=potential)[1][-1]
    free = column(end, "stage") == 2
    energy_K = column(end, "enthalpy_eV")[free] / (1.5 * 8.617e-5 * len(end.box))
    assert abs(np.polyfit(column(end, "time_ps")[free], energy_K, 1)[0]) < 0.6
    assert column(end, "time_ps")[-1] == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize("name", ["pedone", "shik"])
def test_pedone_and_shik_follow_stock_lammps_in_npt(simulate, name):
    melting = stage("nvt", 1, temperature_K=4000)
    field, states = simulate(SODA, melting, potential=load_potential(name))
    start = replace(states[-1], segments_done=0)
    squeeze = stage("npt", 0.2, temperature_K=3000, pressure_GPa=8)
    protocol = Protocol(timestep_fs=1, outer_timestep_fs=2, stages=[squeeze])
    kernel, stock = (advance(start, field, protocol, each).box for each in (Engine(), STOCK))
    assert np.abs(stock.positions_A - start.box.positions_A).mean() > 0.3
    assert np.abs(kernel.positions_A - stock.positions_A).mean() < 0.01
    assert stock.volume_A3 < 0.995 * start.box.volume_A3
    assert kernel.volume_A3 == pytest.approx(stock.volume_A3, rel=3e-4)


def test_divided_steps_are_those_of_a_finer_protocol(simulate):
    def hot(every_steps):
        average = {"configurations": 1, "every_steps": every_steps}
        return stage("nvt", 0.24, temperature_K=3000, average=average)

    units, shik, heard = {"SiO2": 20, "B2O3": 10}, load_potential("shik"), []
    field, (start, fine) = simulate(units, hot(30), potential=shik, timestep_fs=2 / 3)
    coarse = Protocol(timestep_fs=2, stages=[hot(10)])
    divided = advance(start, field, coarse, Engine(), heard.append)
    assert np.array_equal(divided.averaged_A, fine.averaged_A)
    assert (heard[-1], coarse.steps_within(field.longest_timestep_fs)) == (120, 360)


def test_the_history_follows_the_set_temperature_and_pressure(onward):
    end = onward(stage("npt", 10, temperature_K=3000, to_K=2500, pressure_GPa=3))
    assert len(end.thermo) == 10
    assert column(end, "temperature_K") == pytest.approx(column(end, "target_K"), abs=150)
    assert column(end, "pressure_GPa")[2:].mean() == pytest.approx(3, abs=0.15)
    assert column(end, "target_K")[[0, -1]] == pytest.approx([2975, 2525], abs=5)


def test_the_last_sample_is_the_energy_of_the_last_box(onward):
    end = onward(stage("nvt", 0.096, temperature_K=3000))
    exact = evaluate_in_lammps(end.box, onward.force_field, CONVERGED)
    assert column(end, "potential_eV") == pytest.approx([exact.energy_eV], abs=0.05)


@pytest.mark.parametrize("engine", [Engine(), STOCK], ids=lambda e: e.forces)
def test_averages_use_unwrapped_positions(simulate, engine):
    average = {"configurations": 2, "every_steps": 20}
    hot = stage("nvt", 0.16, temperature_K=5000, average=average)
    _, states = simulate(SODA, hot, engine=engine, segment_ps=0.04)
    samples_A = np.array([state.box.positions_A for state in states[1:]])
    crossed = np.floor(samples_A / states[0].box.cell_A[0, 0] + 0.5)
    assert (crossed[0] != crossed[1]).any()
    means_A = [box.positions_A for box in states[-1].configurations]
    assert np.array(means_A) == pytest.approx(samples_A.reshape(2, 2, -1, 3).mean(axis=1))


def test_threads_do_not_change_a_bit(simulate):
    melt = stage("npt", 0.3, temperature_K=4000, pressure_GPa=1)
    one, two = (
        simulate({"SiO2": 525, "Na2O": 175}, melt, engine=Engine(threads=count))[1][-1]
        for count in (1, 2)
    )
    assert np.array_equal(one.box.positions_A, two.box.positions_A)
    assert np.array_equal(one.thermo, two.thermo)


def test_openmp_settings_do_not_change_a_bit_of_stock_forces():
    script = """
import numpy, mdgen
from mdgen.simulate import force_paths, packing
teter, units = mdgen.load_potential("teter"), {"SiO2": 40, "Na2O": 10}
field = teter.force_field(units)
box = packing.pack(field, teter.species_counts(units), numpy.random.default_rng(0))
print(force_paths.evaluate_in_lammps(box, field, force_paths.CONVERGED).forces_eV_A.tolist())
"""
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"OMP_NUM_THREADS": count}
        )
        for count in "12"
    )
    assert one == two


def test_two_mpi_ranks_follow_one_rank(onward):
    short = stage("npt", 0.1, temperature_K=3000)
    one, two = (
        onward(short, STOCK),
        onward(short, Engine(forces="lammps", ranks=2, lammps_args=("-sf", "opt"))),
    )
    assert two.box.positions_A == pytest.approx(one.box.positions_A, abs=1e-3)
    assert two.thermo == pytest.approx(one.thermo, rel=1e-4, abs=1e-3)


def test_a_boiling_melt_is_a_failure(simulate):
    with pytest.raises(SimulationError, match="boiled"):
        simulate({"SiO2": 50, "K2O": 50}, stage("npt", 10, temperature_K=8000))


def test_a_crushed_melt_is_a_failure(simulate, teter):
    soft = teter.model_dump()
    soft["pairs"]["O-O"] = {"A_eV": 1, "rho_A": 0.1, "C_eV_A6": 0}
    soft["pairs"]["Si-O"] = {"A_eV": 20000, "rho_A": 0.12, "C_eV_A6": 0}
    with pytest.raises(SimulationError, match="collapsed"):
        simulate(
            {"SiO2": 100},
            stage("npt", 10, temperature_K=3000, pressure_GPa=5),
            potential=type(teter)(**soft),
            timestep_fs=0.5,
        )


def test_a_timestep_that_blows_up_is_a_failure(simulate):
    with pytest.raises(SimulationError, match="temperature"):
        simulate({"SiO2": 60, "Li2O": 40}, stage("nvt", 10, temperature_K=9000), timestep_fs=5)


def test_a_melt_that_never_cooled_is_a_failure(onward):
    with pytest.raises(SimulationError, match=r"temperature: .* where \d{3} K was set"):
        onward(stage("npt", 5, temperature_K=3000, to_K=300), thermostat_ps=2)


def test_nve_that_heats_up_is_a_failure(simulate):
    melt = stage("nvt", 2, temperature_K=3000, timestep_fs=2)
    with pytest.raises(SimulationError, match="temperature"):
        simulate({"SiO2": 60, "B2O3": 20, "Li2O": 20}, melt, stage("nve", 10), timestep_fs=3.5)


def test_a_collapsed_pair_is_a_failure(onward):
    box = onward.start.box
    assert closest_approach(box) > 0.6
    positions_A, oxygens = box.positions_A.copy(), np.flatnonzero(box.kinds == 1)
    positions_A[oxygens[0]] = positions_A[oxygens[1]] + [0, 0, 1.1] + box.cell_A[0]
    with pytest.raises(SimulationError, match=r"collapsed_pair: .*-O at"):
        closest_approach(replace(box, positions_A=positions_A))


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_error_in_the_callback_stops_the_run(onward, error):
    def compute(step, sides_A, positions_A, forces_eV_A):
        if step == 7:
            raise error
        forces_eV_A[:] = 0
        return 0.0, np.zeros(6)

    with Session() as session:
        field = onward.force_field
        session.create(onward.start.box, field.charges_e, field.masses_amu, tilted=False)
        session.take_forces_from(compute)
        with pytest.raises(error):
            session.run("1000")
        assert session.step == 7


def test_arguments_that_lammps_refuses_are_bad_input():
    with pytest.raises(InputError, match=r"lammps_args.*-bogus"):
        Session(["-bogus", "1"])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_single_rank_opens_no_network_port():
    script = """
import os, pathlib
from mdgen.simulate.lammps_session import Session
with Session() as session:
    mine = {os.path.realpath(f"/proc/self/fd/{fd}").rpartition("[")[2][:-1] for fd in os.listdir("/proc/self/fd")}
    tables = [pathlib.Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row for table in tables if table.exists() for row in table.read_text().splitlines()[1:]]
    print(session.version > 0, [row for row in rows if row.split()[9] in mine])
"""  # noqa: E501
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True []\n"
