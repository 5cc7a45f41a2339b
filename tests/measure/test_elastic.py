from dataclasses import replace

import numpy as np
import pytest
from ase.build import bulk
from ase.spacegroup import crystal
from ase.units import GPa
from hypothesis import given, settings
from hypothesis import strategies as st
from matscipy.calculators.ewald import Ewald
from matscipy.calculators.pair_potential.calculator import BeestKramerSanten, PairPotential
from matscipy.elasticity import full_3x3x3x3_to_Voigt_6x6
from pymatgen.core.elasticity import ElasticTensor
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from mdgen.errors import SimulationError
from mdgen.forcefield.potential import load_potential
from mdgen.measure.elastic import measure_elastic
from mdgen.measure.moduli import moduli
from mdgen.measure.relaxation import relax
from mdgen.simulate.force_paths import CONVERGED, evaluate_in_lammps

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("glass", "density_g_cm3", "bulk_GPa", "shear_GPa"),
    [("na2o25_sio2_75", 2.3141, 29.11, 20.61), ("cao_al2o3_sio2", 2.6020, 65.04, 34.54)],
)
def test_reference_glasses(as_box, glass, density_g_cm3, bulk_GPa, shear_GPa):
    box, force_field = as_box(glass)
    result = measure_elastic(box, force_field)
    found = moduli(result.stiffness_GPa)
    assert result.density_g_cm3 == pytest.approx(density_g_cm3, rel=2e-4)
    assert (found["bulk_GPa"], found["shear_GPa"]) == pytest.approx((bulk_GPa, shear_GPa), rel=2e-3)
    upright = result.box.deformed(result.box.to_lower_triangular())
    by_lammps = evaluate_in_lammps(upright, force_field, CONVERGED)
    assert np.abs(by_lammps.forces_eV_A).max() < 1e-4
    assert np.abs(by_lammps.pressure_GPa).max() < 1e-3


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
def test_both_methods_agree_on_a_glass(simulate, name):
    melt = {"ensemble": "nvt", "temperature_K": 5000, "time_ps": 3}
    cool = {"ensemble": "npt", "temperature_K": 3500, "to_K": 300, "time_ps": 30}
    force_field, states = simulate(
        {"SiO2": 40, "CaO": 10, "Al2O3": 6, "Na2O": 6}, melt, cool, potential=load_potential(name)
    )
    hessian, strain = (
        measure_elastic(states[-1].box, force_field, method=method).stiffness_GPa
        for method in ("hessian", "strain")
    )
    assert strain == pytest.approx(hessian, abs=0.005 * hessian.max())
    assert moduli(strain) == pytest.approx(moduli(hessian), rel=0.01)


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
def test_both_methods_agree_on_a_small_tilted_crystal(as_box, quartz, name):
    quartz.rotate(40, (1, 2, 3), rotate_cell=True)
    hessian, strain = (
        measure_elastic(*as_box(quartz, load_potential(name)), method=method).stiffness_GPa
        for method in ("hessian", "strain")
    )
    assert strain == pytest.approx(hessian, abs=0.5)


def test_bks_quartz_has_its_published_constants(as_box, quartz):
    """van Beest, Kramer and van Santen, Phys Rev Lett 64, 1955 (1990)."""
    c = measure_elastic(*as_box(quartz, load_potential("bks"))).stiffness_GPa
    found = c[0, 0], c[2, 2], c[3, 3], c[5, 5], c[0, 1], c[0, 2], abs(c[0, 3])
    assert found == pytest.approx((90.5, 107.0, 50.2, 41.2, 8.1, 15.2, 17.6), abs=2.5)


def test_pedones_quartz_is_near_the_real_one(as_box, quartz):
    """It was fitted to crystals. Measured: 2.65 g/cm³, and Voigt's K and G of 38 and 48 GPa."""
    box, force_field = as_box(quartz, load_potential("pedone"))
    result = measure_elastic(box, replace(force_field, cutoff_A=15.0))
    found = moduli(result.stiffness_GPa)
    assert result.density_g_cm3 == pytest.approx(2.65, rel=0.02)
    assert (found["bulk_GPa"], found["shear_GPa"]) == pytest.approx((38, 48), rel=0.12)


def test_matscipy_agrees_on_quartz(as_box, quartz):
    """Its analytic Hessian, with its own Ewald sum. It cuts off hard, so both cut off far out."""
    box, force_field = as_box(quartz, load_potential("bks"))
    result = measure_elastic(box, replace(force_field, cutoff_A=16.0))
    atoms = result.box.to_atoms()
    atoms.set_array("charge", force_field.charges_e[box.kinds])
    buckingham = PairPotential(
        {
            (8, 8): BeestKramerSanten(1388.773, 2.76, 175.0, 15.5),
            (8, 14): BeestKramerSanten(18003.7572, 4.87318, 133.5381, 15.5),
            (14, 14): BeestKramerSanten(0, 1, 0, 15.5),
        }
    )
    ewald = Ewald()
    ewald.set(cutoff=12, verbose=False, kspace={"alpha": 0.35, "nbk_c": [6, 6, 6], "cutoff": 3.2})
    born = coupling = hessian = 0
    for part in (buckingham, ewald):
        part.get_potential_energy(atoms)
        born += part.get_born_elastic_constants(atoms)
        coupling += part.get_nonaffine_forces(atoms).reshape(-1, 3, 3)
        hessian += csr_array(part.get_hessian(atoms)).toarray()
    inverse = np.linalg.pinv(hessian, rcond=1e-6)
    tensor = born - np.einsum("iab,ij,jcd->abcd", coupling, inverse, coupling) / atoms.get_volume()
    expected_GPa = full_3x3x3x3_to_Voigt_6x6(tensor, check_symmetry=False) / GPa
    assert result.stiffness_GPa == pytest.approx(expected_GPa, abs=0.5)


def test_the_stiffness_turns_with_the_structure(as_box, quartz):
    box, force_field = as_box(quartz)
    turn = Rotation.from_rotvec([0.3, -0.8, 0.5]).as_matrix()
    upright = ElasticTensor.from_voigt(measure_elastic(box, force_field).stiffness_GPa)
    turned = measure_elastic(box.deformed(turn.T), force_field).stiffness_GPa
    assert turned == pytest.approx(upright.rotate(turn).voigt, abs=0.05)


def test_a_supercell_of_several_blocks_has_the_same_constants(as_box, quartz):
    small, large = (measure_elastic(*as_box(each)) for each in (quartz, quartz.repeat((9, 9, 9))))
    assert large.density_g_cm3 == pytest.approx(small.density_g_cm3, rel=1e-4)
    assert large.stiffness_GPa == pytest.approx(small.stiffness_GPa, abs=0.2)


@pytest.mark.parametrize("method", ["hessian", "strain"])
def test_a_saddle_is_a_failure(as_box, method):
    """Ideal cristobalite has straight Si-O-Si links, held by symmetry alone."""
    ideal = crystal(["Si", "O"], [(0, 0, 0), (1 / 8, 1 / 8, 1 / 8)], spacegroup=227, cellpar=7.4)
    with pytest.raises(SimulationError, match="unstable"):
        measure_elastic(*as_box(ideal, load_potential("bks")), method=method)


def test_a_crystal_with_no_internal_relaxation_obeys_cauchy(as_box):
    c = measure_elastic(*as_box(bulk("MgO", "rocksalt", a=4.2))).stiffness_GPa
    assert c[0, 1] == pytest.approx(c[3, 3], rel=1e-3)
    assert c[0, 0] > c[0, 1] > 0


def test_an_unconverged_relaxation_is_a_failure(as_box, quartz):
    with pytest.raises(SimulationError, match="unconverged"):
        relax(*as_box(quartz), rounds=(2,))


@settings(max_examples=20)
@given(seed=st.integers(0, 10_000))
def test_moduli_match_pymatgen(seed):
    root = np.random.default_rng(seed).normal(size=(6, 12))
    stiffness_GPa = 10 * root @ root.T
    found, tensor = moduli(stiffness_GPa), ElasticTensor.from_voigt(stiffness_GPa)
    for key, name in (("", "voigt"), ("_reuss", "reuss"), ("_hill", "vrh")):
        assert found[f"bulk{key}_GPa"] == pytest.approx(getattr(tensor, f"k_{name}"))
        assert found[f"shear{key}_GPa"] == pytest.approx(getattr(tensor, f"g_{name}"))
    assert found["young_GPa"] == pytest.approx(2 * tensor.g_voigt * (1 + found["poisson"]))
    assert found["young_GPa"] == pytest.approx(3 * tensor.k_voigt * (1 - 2 * found["poisson"]))
