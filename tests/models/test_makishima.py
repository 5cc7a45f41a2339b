import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.chemistry.oxide_table import OXIDES
from mdgen.errors import InputError
from mdgen.measure.moduli import poisson, young_GPa
from mdgen.models.makishima import makishima_mackenzie


def test_silica_is_near_its_measured_moduli():
    silica = makishima_mackenzie(["SiO2"], [[100]], [2.2])
    assert silica["packing_density"] == pytest.approx([2.2 * 13.9 / 60.083], rel=1e-4)
    assert silica["young_GPa"] == pytest.approx([72.9], rel=0.06)
    assert silica["shear_GPa"] == pytest.approx([31.2], rel=0.1)


@pytest.mark.parametrize(
    ("oxide", "formation_kJ_mol", "cation_gas_kJ_mol", "density_g_cm3"),
    [("P2O5", -2984.0 / 2, 316.5, 2.30), ("FeO", -272.0, 415.5, 6.0)],
)
def test_energies_follow_from_handbook_values(
    oxide, formation_kJ_mol, cation_gas_kJ_mol, density_g_cm3
):
    parsed = parse_oxide(oxide)
    atomisation = parsed.cations * cation_gas_kJ_mol + parsed.oxygens * 249.2 - formation_kJ_mol
    expected = atomisation * density_g_cm3 / parsed.molar_mass_g_mol
    assert OXIDES[oxide].dissociation_kJ_cm3 == pytest.approx(expected, abs=0.1)


def test_it_has_every_oxide_of_teters_potential(teter):
    assert {each.oxide for each in teter.species.values() if each.oxide} <= set(OXIDES)
    with pytest.raises(InputError, match="constants for Cs2O"):
        makishima_mackenzie(["SiO2", "Cs2O"], [[80, 20]], [3.0])


@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=3), st.floats(2, 4))
def test_the_moduli_are_those_of_one_isotropic_solid_on_any_scale(moles, density):
    both = makishima_mackenzie(["SiO2", "na2o", "CaO"], [moles, np.multiply(moles, 37)], density)
    bulk, shear = both["bulk_GPa"][0], both["shear_GPa"][0]
    assert both["young_GPa"] == pytest.approx([young_GPa(bulk, shear)] * 2)
    assert both["poisson"] == pytest.approx([poisson(bulk, shear)] * 2)
