"""Terms that are stretched, reshaped, and made to follow the composition."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdgen
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.forcefield.potential import load_potential
from mdgen.forcefield.reshaping import reshaped
from mdgen.forcefield.trends import composition_variables

START = load_potential(BUNDLED / "workflow/fits/starts/mdgen2027.yaml")
#: One of each form.
TERMS = [load_potential(name).oxygen_term("Si") for name in ("teter", "pedone", "shik")]
R_A = np.linspace(1.5, 4, 30)


def with_trends(name, potential=START, **trends):
    species = potential.species[name].model_dump() | {"trends": trends}
    return potential.changed(species=potential.species | {name: species})


@given(st.sampled_from(TERMS), st.floats(0.8, 1.3), st.floats(0.5, 2))
def test_scaling_stretches_the_distance_and_multiplies_the_energy(term, length, energy):
    scaled = term.scaled(length=length, energy=energy)
    assert scaled.force_eV_A(length * R_A) == pytest.approx(energy / length * term.force_eV_A(R_A))


@given(st.sampled_from(TERMS), st.floats(0.9, 1.2), st.floats(0.7, 1.4))
def test_reshaping_keeps_the_force_at_contact(term, hardness, attraction):
    changed = reshaped(term, 1.6, hardness=hardness, attraction=attraction)
    assert changed.force_eV_A(np.array(1.6)) == pytest.approx(term.force_eV_A(np.array(1.6)))


@pytest.mark.parametrize("term", TERMS)
def test_hardness_steepens_the_wall_and_attraction_deepens_the_tail(term):
    harder = reshaped(term, 1.6, hardness=1.1, attraction=1)
    deeper = reshaped(term, 1.6, hardness=1, attraction=1.3)
    assert harder.force_eV_A(np.array(1.5)) > term.force_eV_A(np.array(1.5))
    assert deeper.force_eV_A(np.array(4.5)) == pytest.approx(
        1.3 * term.force_eV_A(np.array(4.5)), rel=0.01
    )


def test_the_variables_of_a_borosilicate():
    # K = 4 and R = 0.5 with the soda alone, and R = 1 with the lime: the plateau is at 0.75.
    variables = composition_variables({"SiO2": 8, "B2O3": 2, "Na2O": 1, "CaO": 1})
    assert variables["modifiers"] == pytest.approx(1 / 6)
    assert (variables["n4"], variables["n4_divalent"]) == pytest.approx((0.5, 0.25))
    assert composition_variables({"SiO2": 5})["dilution"] == 0


def test_a_trend_changes_the_term_and_the_charge_and_the_box_stays_neutral():
    units = {"SiO2": 60, "B2O3": 20, "Na2O": 20}
    trended = with_trends("Na", size={"b2o3": 0.1}, strength={"modifiers": -0.5})
    plain, field = START.force_field(units), trended.force_field(units)
    sodium, oxygen = field.species.index("Na"), field.species.index("O")
    size, strength = math.exp(0.1 * 0.2), math.exp(-0.5 * 0.2)
    assert field.charges_e[sodium] == pytest.approx(strength * plain.charges_e[sodium])
    assert field.pairs[sodium, oxygen].force_eV_A(size * R_A) == pytest.approx(
        strength / size * plain.pairs[sodium, oxygen].force_eV_A(R_A), abs=1e-4
    )
    counts = list(trended.species_counts(units).values())
    assert field.charges_e @ counts == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_the_scale_moves_density_and_moduli_as_it_says(teter, quartz):
    slopes = {"length": {"SiO2": math.log(1.01)}, "energy": {"SiO2": math.log(0.8)}}
    # With a long cutoff, it does not matter that the cutoff is not stretched too.
    plain = teter.changed(cutoff_A=12)
    before = mdgen.elastic(quartz, potential=plain)
    after = mdgen.elastic(quartz, potential=plain.changed(scale=slopes))
    assert after["density_g_cm3"] == pytest.approx(before["density_g_cm3"] / 1.01**3, rel=1e-3)
    assert after["shear_GPa"] == pytest.approx(before["shear_GPa"] * 0.8 / 1.01**3, rel=5e-3)


def test_a_trend_leaves_glasses_without_its_ion_their_names():
    trended = with_trends("Na", size={"modifiers": 0.1})
    units = {"SiO2": 70, "CaO": 30}
    assert trended.force_field(units).identity() == START.force_field(units).identity()


@pytest.mark.parametrize(
    ("potential", "trends", "message"),
    [
        (START, {"size": {"basicity": 0.1}}, "unknown oxide 'basicity'"),
        (START, {"attraction": {"n4": 0.1}}, "attraction needs contact_A"),
        (load_potential("teter"), {"strength": {"n4": 0.1}}, "must be `neutral`"),
    ],
)
def test_an_unusable_trend_is_refused(potential, trends, message):
    with pytest.raises(InputError, match=message):
        with_trends("Na", potential, **trends)
