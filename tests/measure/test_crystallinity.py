"""Crystals of any extent stand out of the structure factor, and glasses of any kind do not."""

from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase.build import bulk

import mdgen
from mdgen.dataset.read import DatasetFile
from mdgen.files import BUNDLED
from mdgen.measure.crystallinity import HIGHEST_PEAK_OF_A_GLASS, bragg_peak
from mdgen.models.reference_dataset import batches
from mdgen.structure_files.boxes import periodic_box

DATA = Path(__file__).parents[1] / "data"


def peak(atoms):
    return bragg_peak(periodic_box(atoms))


def stored_glass(campaign):
    with DatasetFile(batches(BUNDLED, campaign)[0]) as file:
        return file.box(0).to_atoms()


def periclase(cells):
    return bulk("MgO", "rocksalt", a=4.21, cubic=True).repeat(cells)


def with_grain(glass, radius_A, centre_A, seed):
    """The glass with a ball of it replaced by periclase, in a random orientation."""
    grain = periclase(8)
    grain.positions -= grain.positions.mean(axis=0)
    grain = grain[np.linalg.norm(grain.positions, axis=1) < radius_A]
    grain.euler_rotate(*np.random.default_rng(seed).uniform(0, 180, 3))
    grain.rattle(0.1, seed=seed)
    grain.translate(centre_A)
    apart = (glass.positions - centre_A) @ np.linalg.inv(glass.cell)
    is_outside = np.linalg.norm((apart - np.rint(apart)) @ glass.cell, axis=1) > radius_A + 1
    return glass[is_outside] + grain


def test_a_perfect_crystal_of_n_atoms_has_a_peak_of_n():
    assert peak(periclase(2)) == pytest.approx(64, rel=1e-3)
    assert peak(periclase(3)) == pytest.approx(216, rel=1e-3)


def test_a_warm_crystal_in_a_slanted_cell_is_found(quartz):
    crystal = quartz.repeat(3)
    crystal.rattle(0.2, seed=1)
    assert peak(crystal) > 2 * HIGHEST_PEAK_OF_A_GLASS


@pytest.mark.parametrize("seed", range(3))
def test_a_grain_of_a_tenth_of_the_atoms_is_found_anywhere(seed):
    glass = stored_glass("reference-replicas")
    centre_A = np.random.default_rng(seed).random(3) @ glass.cell
    assert peak(glass) < HIGHEST_PEAK_OF_A_GLASS < peak(with_grain(glass, 8, centre_A, seed))


@pytest.mark.slow
def test_grains_in_all_orientations_are_found_in_a_large_box():
    """Their peaks would merge into the rings of a powder in the whole box's S(k)."""
    box = stored_glass("reference-large")
    assert peak(box) < HIGHEST_PEAK_OF_A_GLASS
    for seed, corner in enumerate(np.ndindex(2, 2, 2)):
        box = with_grain(box, 8, (np.array(corner) / 2 + 0.1) @ box.cell, seed)
    assert peak(box) > HIGHEST_PEAK_OF_A_GLASS


def test_phase_separation_and_a_few_heavy_ions_are_no_crystal():
    glass = stored_glass("reference-replicas")
    is_cation = glass.numbers != 8
    in_layer = glass.get_scaled_positions()[:, 0] < 0.35
    glass.symbols[is_cation & in_layer] = "Ca"
    glass.symbols[np.flatnonzero(is_cation)[:3]] = "La"
    assert peak(glass) < 2 / 3 * HIGHEST_PEAK_OF_A_GLASS


@pytest.mark.parametrize("name", ["cao_al2o3_sio2", "na2o25_sio2_75"])
def test_ordinary_glasses_pass(name):
    assert peak(ase.io.read(DATA / f"{name}.extxyz")) < 2 / 3 * HIGHEST_PEAK_OF_A_GLASS


@pytest.mark.slow
@pytest.mark.parametrize(("composition", "atoms"), [("SiO2", 24), ("SiO2", 48), ("B2O3", 100)])
def test_the_smallest_glasses_pass(composition, atoms):
    (run,) = mdgen.quench(composition, atoms=atoms, protocol="quick")["runs"]
    assert "crystallised" not in [attempt["cause"] for attempt in run["attempts"]]
    assert 1 < run["checks"]["bragg_peak"] < HIGHEST_PEAK_OF_A_GLASS


@pytest.mark.slow
def test_calcia_is_a_recorded_failure(tmp_path):
    stages = [
        {"ensemble": "nvt", "temperature_K": 5000, "time_ps": 2},
        {"ensemble": "npt", "temperature_K": 3000, "to_K": 1200, "time_ps": 100},
    ]
    (tmp_path / "slow.yaml").write_text(str({"timestep_fs": 4, "stages": stages}))
    with pytest.raises(mdgen.SimulationError, match=r"^crystallised: .* 3 attempts"):
        mdgen.quench("CaO", atoms=216, protocol=tmp_path / "slow.yaml", out=tmp_path / "out")
    assert list(tmp_path.glob("out/runs/*/failure-*.npz"))
    assert not (tmp_path / "out/result.json").exists()
