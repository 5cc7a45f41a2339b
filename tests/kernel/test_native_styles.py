"""Pedone and SHIK against LAMMPS's own styles and explicit sums, with no table of mdgen's."""

from dataclasses import replace

import numpy as np
import pytest
from ase.neighborlist import neighbor_list

from mdgen.forcefield.potential import load_potential
from mdgen.kernel.forces import STATICS
from mdgen.simulate.force_paths import evaluate_in_kernel, evaluate_session, rms_difference
from mdgen.simulate.lammps_session import Session

pytestmark = pytest.mark.slow

HOT = {"ensemble": "nvt", "temperature_K": 4000, "time_ps": 1}
SODA = {"SiO2": 150, "Na2O": 50}  # LAMMPS's types are Na, O and Si
#: A, B, C and D of J Chem Phys 150, 154505 (2019), by pair of types.
SHIK = {
    (1, 1): (1476.9, 3.4075, 0, 16800),
    (1, 2): (1127566, 6.8986, 40.562, 16800),
    (1, 3): (495653, 5.4151, 0, 16800),
    (2, 2): (1120.5, 2.8927, 26.132, 16800),
    (2, 3): (23108, 5.0979, 139.7, 66),
    (3, 3): (2798, 4.4073, 0, 3423204),
}
SHIK_CHARGES_E = np.array([0.6018, -(3 * 1.7755 + 2 * 0.6018) / 7, 1.7755])


@pytest.fixture(scope="module")
def shik_melt(simulate):
    force_field, states = simulate(SODA, HOT, potential=load_potential("shik"))
    return states[-1].box, force_field


def natively(box, charges_e, commands):
    with Session() as session:
        session.create(box, np.array(charges_e), np.ones(3), tilted=False)
        session.command("neigh_modify one 5000\n" + commands)
        return evaluate_session(session)


def summed(box, cutoff_A, force):
    """Forces and mean pressure of ``force(r, kind, kind)`` over ASE's pairs."""
    i, j, r, apart = neighbor_list("ijdD", box.to_atoms(), cutoff_A)
    size, forces = force(r, box.kinds[i], box.kinds[j]), np.zeros((len(box), 3))
    np.add.at(forces, j, apart * (size / r)[:, None])
    return forces, (size * r).sum() / 6 / box.volume_A3 * 160.21765


def test_pedone_is_morse_plus_the_repulsion_of_lennard_jones(simulate):
    """Both cut off so far out that the fade is moot. 4 ε σ¹² = C, and a huge σ drowns r⁻⁶."""
    force_field, states = simulate(SODA, HOT, potential=load_potential("pedone"))
    box = states[-1].box
    commands = """
        pair_style hybrid/overlay coul/long 12 morse 15.5 lj/cut 15.5
        pair_coeff * * coul/long
        pair_modify table 0
        kspace_style ewald 1e-8
    """
    for types, morse, wall in (
        ("1 2", "0.023363 1.763867 3.006315", 5),
        ("2 2", "0.042395 1.379316 3.618701", 22),
        ("2 3", "0.340554 2.0067 2.1", 1),
    ):
        commands += (
            f"pair_coeff {types} morse {morse}\npair_coeff {types} lj/cut {wall / 4e36} 1e3\n"
        )
    stock = natively(box, [0.6, -1.2, 2.4], commands)
    found = evaluate_in_kernel(box, replace(force_field, cutoff_A=16.0), STATICS)
    assert rms_difference(found.forces_eV_A, stock.forces_eV_A) < 1e-4
    assert found.pressure_GPa == pytest.approx(stock.pressure_GPa, abs=5e-4)


def test_shik_is_buck_plus_mie_plus_undamped_dsf(shik_melt):
    """LAMMPS does not fade the last part of the Coulomb force, so that is taken off by hand."""
    box, force_field = shik_melt
    commands = "pair_style hybrid/overlay coul/dsf 0 10 buck 15.5 mie/cut 15.5\n"
    commands += "pair_coeff * * coul/dsf\n"
    for (i, j), (a, b, c, d) in SHIK.items():
        # With exponents 24 and 12, Mie's term is 4 ε ((σ/r)²⁴ - (σ/r)¹²).
        commands += f"pair_coeff {i} {j} buck {a} {1 / b} {c}\n"
        commands += f"pair_coeff {i} {j} mie/cut {d / 4e48} 100 24 12\n"
    stock = natively(box, SHIK_CHARGES_E, commands)

    def faded_away(r, i, j):
        t = np.clip((r**2 - 90) / 10, 0, 1)
        shifted = 14.399645 * SHIK_CHARGES_E[i] * SHIK_CHARGES_E[j] * (1 / r**2 - 1 / 100)
        return shifted * t**2

    forces_eV_A, pressure_GPa = summed(box, 10, faded_away)
    found = evaluate_in_kernel(box, replace(force_field, cutoff_A=16.0), STATICS)
    assert rms_difference(found.forces_eV_A, stock.forces_eV_A - forces_eV_A) < 1e-4
    assert found.pressure_GPa[:3].mean() == pytest.approx(
        stock.pressure_GPa[:3].mean() - pressure_GPa, abs=5e-4
    )


def test_shiks_cutoffs_are_as_good_as_its_authors(shik_melt):
    """Theirs shift each energy to zero at its cutoff, and multiply by exp(-(0.2 / (r - rc))²)."""
    box, force_field = shik_melt
    table = np.zeros((4, 3, 3))
    for (i, j), row in SHIK.items():
        table[:, i - 1, j - 1] = table[:, j - 1, i - 1] = row

    def energy(r, i, j):
        a, b, c, d = table[:, i, j]
        short, at_cutoff = (a * np.exp(-b * x) - c / x**6 + d / x**24 for x in (r, 8.0))
        wolf = 14.399645 * SHIK_CHARGES_E[i] * SHIK_CHARGES_E[j] * (1 / r - 0.1 + (r - 10) / 100)
        return sum(
            np.where(r < end, term * np.exp(-((0.2 / (r - end)) ** 2)), 0)
            for term, end in ((short - at_cutoff, 8), (wolf, 10))
        )

    forces_eV_A, pressure_GPa = summed(
        box, 10, lambda r, i, j: (energy(r - 1e-6, i, j) - energy(r + 1e-6, i, j)) / 2e-6
    )
    found = evaluate_in_kernel(box, force_field, STATICS)
    assert rms_difference(found.forces_eV_A, forces_eV_A) < 0.01
    assert found.pressure_GPa[:3].mean() == pytest.approx(pressure_GPa, abs=0.05)
