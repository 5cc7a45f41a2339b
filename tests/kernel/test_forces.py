"""The kernel against a converged Ewald sum in stock LAMMPS, and against its own derivatives."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdgen.errors import SimulationError
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.kernel.forces import DYNAMICS, STATICS, Kernel
from mdgen.measure.voigt import deformation
from mdgen.simulate.force_paths import (
    Coulomb,
    evaluate_in_kernel,
    evaluate_in_lammps,
    evaluate_session,
    rms_difference,
)
from mdgen.simulate.lammps_session import Session

EWALD = Coulomb(12.0, "pair_modify table 0\nkspace_style ewald 1e-8")
HOT = {"ensemble": "nvt", "temperature_K": 5000, "time_ps": 1}
FROZEN = {"ensemble": "npt", "temperature_K": 3000, "pressure_GPa": 1, "to_K": 300, "time_ps": 3}
SHEAR = np.array([[1, 0, 0], [0.06, 1, 0], [-0.04, 0.02, 1]])
FAMILIES = [
    {"SiO2": 200},
    {"SiO2": 120, "Li2O": 25, "Na2O": 25, "K2O": 25},
    {"SiO2": 130, "MgO": 25, "CaO": 25, "SrO": 25, "BaO": 25},
    {"SiO2": 100, "Y2O3": 10, "La2O3": 10, "Ce2O3": 10, "Nd2O3": 10, "Eu2O3": 10, "Er2O3": 10},
    {"SiO2": 60, "B2O3": 30, "Al2O3": 20, "P2O5": 25},
    {"SiO2": 100, "TiO2": 30, "ZrO2": 30, "FeO": 20, "Fe2O3": 15},
    {"P2O5": 90},
]
PEDONE, SHIK = load_potential("pedone"), load_potential("shik")
OTHER_GLASSES = {
    "pedone-silica": (PEDONE, {"SiO2": 100}),
    "pedone-all": (PEDONE, dict.fromkeys(PEDONE.species_of_oxide, 2) | {"SiO2": 60}),
    "shik-silica": (SHIK, {"SiO2": 100}),
    "shik-all": (SHIK, dict.fromkeys(SHIK.species_of_oxide, 7) | {"SiO2": 50}),
}


def assert_agrees_with_ewald(box, force_field):
    exact = evaluate_in_lammps(box, force_field, EWALD)
    for accuracy, force_eV_A, stress_bar in ((DYNAMICS, 1e-3, 100), (STATICS, 1e-4, 5)):
        found = evaluate_in_kernel(box, force_field, accuracy)
        assert rms_difference(found.forces_eV_A, exact.forces_eV_A) < force_eV_A
        assert found.pressure_GPa == pytest.approx(exact.pressure_GPa, abs=stress_bar * 1e-4)
        assert found.energy_eV == pytest.approx(exact.energy_eV, abs=1e-4 * len(box))
    return exact


def test_the_families_cover_every_species(teter):
    assert set().union(*FAMILIES) == set(teter.species_of_oxide)


@pytest.mark.parametrize("units", FAMILIES, ids="-".join)
@pytest.mark.slow
def test_melts_and_glasses(simulate, units):
    force_field, (_, melt, glass) = simulate(units, HOT, FROZEN)
    assert_agrees_with_ewald(melt.box, force_field)
    assert_agrees_with_ewald(glass.box, force_field)


@pytest.mark.parametrize("case", OTHER_GLASSES)
@pytest.mark.slow
def test_melts_and_sheared_glasses_of_pedone_and_shik(simulate, case):
    potential, units = OTHER_GLASSES[case]
    force_field, (_, melt, glass) = simulate(units, HOT, FROZEN, potential=potential)
    assert_agrees_with_ewald(melt.box, force_field)
    assert_agrees_with_ewald(glass.box.deformed(SHEAR), force_field)


def test_bks_with_its_longer_cutoff(simulate):
    force_field, states = simulate({"SiO2": 200}, HOT, potential=load_potential("bks"))
    assert_agrees_with_ewald(states[-1].box, force_field)


def test_a_short_cutoff_and_nearly_formal_charges(simulate, teter):
    own = teter.model_dump() | {"cutoff_A": 5.5}
    force_field, states = simulate({"SiO2": 200}, HOT, potential=Potential(**own))
    assert_agrees_with_ewald(states[-1].box, replace(force_field, charges_e=np.array([-1.9, 3.8])))


def test_a_box_under_shear(as_box):
    box, force_field = as_box("cao_al2o3_sio2")
    sheared = box.deformed(SHEAR)
    shear_GPa = np.abs(assert_agrees_with_ewald(sheared, force_field).pressure_GPa[3:])
    assert np.diff(shear_GPa, prepend=0).min() > 0.3  # three distinct values, so a swap would show


@pytest.mark.slow
def test_pairs_inside_every_core(simulate, teter):
    force_field, states = simulate(dict.fromkeys(teter.species_of_oxide, 4) | {"SiO2": 110}, HOT)
    box, oxygen = states[-1].box, force_field.species.index("O")
    positions_A, oxygens = box.positions_A.copy(), np.flatnonzero(box.kinds == oxygen)
    for kind, name in enumerate(force_field.species):
        core = force_field.pairs[min(kind, oxygen), max(kind, oxygen)].core
        atom = np.flatnonzero(box.kinds == kind)[-1]
        apart_A = 0.95 * core.radius_A if core else 1.2
        positions_A[oxygens[kind]] = positions_A[atom] + apart_A * np.array([0.6, 0, 0.8])
        assert core or name == "Li"
    assert_agrees_with_ewald(replace(box, positions_A=positions_A), force_field)


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
def test_a_cell_smaller_than_the_cutoff(as_box, quartz, name):
    quartz.rattle(0.05, seed=1)
    box, force_field = as_box(quartz, load_potential(name))
    exact, found = (
        evaluate_in_lammps(box, force_field, EWALD),
        evaluate_in_kernel(box, force_field, STATICS),
    )
    assert rms_difference(found.forces_eV_A, exact.forces_eV_A) < 5e-5
    assert found.pressure_GPa == pytest.approx(exact.pressure_GPa, abs=2e-3)


def test_against_lammps_own_buckingham_style(as_box):
    """With no table of mdgen's in between. Both cut off so far out that the fade is moot."""
    box, force_field = as_box("na2o25_sio2_75")
    with Session() as session:
        session.create(box, force_field.charges_e, force_field.masses_amu, tilted=True)
        session.command(f"""
            pair_style buck/coul/long 15.5 12
            pair_coeff * * 0 1 0
            pair_coeff 1 2 4383.7555 0.243838 30.7
            pair_coeff 2 2 2029.2204 0.343645 192.58
            pair_coeff 2 3 13702.905 0.193817 54.681
            {EWALD.commands}
        """)
        stock = evaluate_session(session)
    found = evaluate_in_kernel(box, replace(force_field, cutoff_A=16.0), STATICS)
    assert rms_difference(found.forces_eV_A, stock.forces_eV_A) < 1e-4
    assert found.pressure_GPa == pytest.approx(stock.pressure_GPa, abs=5e-4)


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
def test_forces_and_virial_are_derivatives_of_the_energy(as_box, name):
    box, force_field = as_box("na2o25_sio2_75", load_potential(name))
    random = np.random.default_rng(0)
    box = replace(box, positions_A=box.positions_A + random.normal(0, 0.1, (len(box), 3)))
    here, move_A, size = (
        evaluate_in_kernel(box, force_field, STATICS),
        random.normal(size=(660, 3)),
        1e-5,
    )

    def slope(changed):
        more, less = (evaluate_in_kernel(changed(s), force_field, STATICS) for s in (size, -size))
        return (more.energy_eV - less.energy_eV) / (2 * size)

    along = slope(
        lambda s: replace(box, positions_A=box.positions_A + s * (move_A - move_A.mean(0)))
    )
    assert along == pytest.approx(-(here.forces_eV_A * move_A).sum(), rel=1e-6)
    by_strain = [slope(lambda s, e=e: box.deformed(deformation(s * e))) for e in np.eye(6)]
    assert -np.array(by_strain) / box.volume_A3 * 160.21765 == pytest.approx(
        here.pressure_GPa, abs=1e-5
    )


@settings(max_examples=25)
@given(
    repeats=st.tuples(*[st.integers(1, 5)] * 3),
    skew=st.tuples(*[st.integers(-2, 2)] * 3),
    seed=st.integers(0, 1000),
)
def test_any_cell_of_one_crystal_gives_the_same_answer(as_box, repeats, skew, seed):
    from ase.build import bulk

    random, unit = np.random.default_rng(seed), bulk("MgO", "rocksalt", a=4.2)
    unit.positions[0] += random.normal(0, 0.1, 3)
    atoms = unit.repeat(repeats)
    atoms.cell = np.array([[1, 0, 0], [skew[0], 1, 0], [skew[1], skew[2], 1]]) @ atoms.cell
    atoms.positions += random.integers(-3, 4, (len(atoms), 3)) @ atoms.cell
    order = random.permutation(len(atoms))
    one = evaluate_in_kernel(*as_box(unit), STATICS)
    many = evaluate_in_kernel(*as_box(atoms[order]), STATICS)
    assert many.energy_eV / np.prod(repeats) == pytest.approx(one.energy_eV, abs=1e-4)
    assert many.forces_eV_A == pytest.approx(one.forces_eV_A[order % 2], abs=1e-4)


@pytest.mark.slow
def test_a_large_box_in_several_domains(as_box):
    box, force_field = as_box("na2o25_sio2_75")
    box = replace(
        box, positions_A=box.positions_A + np.random.default_rng(0).normal(0, 0.1, (660, 3))
    )
    large, _ = as_box(box.to_atoms().repeat((2, 3, 4)))
    exact, found = (
        evaluate_in_lammps(box, force_field, EWALD),
        evaluate_in_kernel(large, force_field, DYNAMICS),
    )
    assert rms_difference(found.forces_eV_A, np.tile(exact.forces_eV_A, (24, 1))) < 1e-3
    assert found.pressure_GPa == pytest.approx(exact.pressure_GPa, abs=1e-2)


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
@pytest.mark.slow
def test_aged_lists_and_the_inner_outer_split_stay_accurate(simulate, name):
    """One kernel follows a hot melt, frame by frame, as it would in MD."""
    swelling = {"ensemble": "npt", "temperature_K": 4000, "time_ps": 0.2}
    force_field, states = simulate(
        {"SiO2": 150, "Li2O": 60}, HOT, swelling, segment_ps=0.5, potential=load_potential(name)
    )
    box, velocities_A_ps = states[-1].box, states[-1].velocities_A_ps
    kernel = Kernel(force_field, box.kinds, box.cell_A, DYNAMICS)
    full, doubled, inner = np.zeros((3, len(box), 3))
    for _ in range(60):
        kernel.cell_A[:] = box.cell_A
        for forces, weight in ((full, 1), (doubled, 2), (inner, 0)):
            kernel.compute(box.positions_A, forces, with_energy=False, outer_weight=weight)
        assert (
            rms_difference(full, evaluate_in_kernel(box, force_field, STATICS).forces_eV_A) < 1e-3
        )
        assert rms_difference((doubled + inner) / 2, full) < 1e-4
        assert rms_difference(inner, full) > 0.1
        velocities_A_ps = (
            velocities_A_ps + 0.002 * 9648.5 * full / force_field.masses_amu[box.kinds, None]
        )
        box = replace(box, positions_A=box.positions_A + 0.002 * velocities_A_ps)
        box = box.deformed(0.9995 * np.eye(3))


def test_positions_that_are_not_finite_are_an_error(as_box):
    box, force_field = as_box("na2o25_sio2_75")
    kernel, forces = Kernel(force_field, box.kinds, box.cell_A, DYNAMICS), np.zeros((len(box), 3))
    kernel.compute(box.positions_A, forces, with_energy=False)
    box.positions_A[17, 1] = np.nan
    with pytest.raises(SimulationError, match="not_finite"):
        kernel.compute(box.positions_A, forces, with_energy=False)


def test_a_cell_that_explodes_is_an_error(as_box):
    box, force_field = as_box("na2o25_sio2_75")
    kernel = Kernel(force_field, box.kinds, box.cell_A, DYNAMICS)
    kernel.cell_A *= 100
    with pytest.raises(SimulationError, match="boiled"):
        kernel.compute(box.positions_A, np.zeros((len(box), 3)), with_energy=False)


def test_one_ion_that_hops_far_renews_the_lists(as_box):
    box, force_field = as_box("na2o25_sio2_75")
    kernel, forces = Kernel(force_field, box.kinds, box.cell_A, DYNAMICS), np.zeros((len(box), 3))
    kernel.compute(box.positions_A, forces, with_energy=False)
    hopper = np.flatnonzero(box.kinds == 0)[0]
    box.positions_A[hopper, 0] += 3.4
    kernel.compute(box.positions_A, forces, with_energy=False)
    exact = evaluate_in_kernel(box, force_field, STATICS).forces_eV_A
    assert forces[hopper] == pytest.approx(exact[hopper], abs=2e-3, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "energy_eV", "force_eV_A", "pressure_GPa"),
    [
        ("teter", -163.8752, 1.0818, -0.1959),
        ("bks", -174.5326, 1.1071, -3.3051),
        ("pedone", -160.0518, 1.0311, -0.9818),
        ("shik", -88.4300, 0.4802, 1.9775),
    ],
)
def test_golden_values(as_box, quartz, name, energy_eV, force_eV_A, pressure_GPa):
    """If these have to change, so does the potential's `revision`: stored runs no longer hold."""
    potential = load_potential(name)
    found = evaluate_in_kernel(*as_box(quartz, potential), STATICS)
    values = found.energy_eV, np.abs(found.forces_eV_A).max(), found.pressure_GPa[:3].mean()
    assert (potential.revision, *values) == pytest.approx(
        (1, energy_eV, force_eV_A, pressure_GPa), abs=1e-3
    )


@pytest.mark.slow
def test_jobs_that_start_together_on_a_cold_or_unwritable_cache(tmp_path):
    script = (
        "import mdgen, ase.build\n"
        "print(mdgen.elastic(ase.build.bulk('MgO', 'rocksalt', a=4.2))['bulk_GPa'])"
    )
    (tmp_path / "a file").touch()

    def start(cache):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        return subprocess.Popen(
            [sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE
        )

    printed = [job.communicate()[0] for job in [start("cold"), start("cold"), start("a file/none")]]
    stored = {path: path.stat().st_mtime_ns for path in (tmp_path / "cold").rglob("*.nb?")}
    printed.append(start("cold").communicate()[0])
    assert len(set(printed)) == 1
    assert float(printed[0]) > 50
    assert stored
    assert stored == {path: path.stat().st_mtime_ns for path in (tmp_path / "cold").rglob("*.nb?")}
