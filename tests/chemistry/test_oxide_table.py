"""Stored models and runs depend on these masses and radii, so no new library may move them."""

from dataclasses import fields

import numpy as np
import pytest

from mdgen import InputError, load_model
from mdgen.chemistry.oxide_table import OXIDES, OxideRow, Role
from mdgen.chemistry.periodic_table import atomic_mass_amu
from mdgen.models.calibrated.features import OxideConstants


def test_the_table_gives_the_constants_that_the_shipped_model_stores():
    stored, fresh = load_model("calibrated").chemistry, OxideConstants.of_known_oxides()
    for field in fields(stored):
        np.testing.assert_array_equal(getattr(fresh, field.name), getattr(stored, field.name))


def test_masses_are_iupacs_of_2016_and_radii_are_shannons():
    assert [atomic_mass_amu(each) for each in ("O", "Si", "Zn")] == [15.999, 28.085, 65.38]
    assert [OXIDES[each].radius_A for each in ("SiO2", "FeO", "PbO")] == [0.26, 0.78, 1.19]


@pytest.mark.parametrize(
    ("formula", "message"), [("CaO", r"coordinations \[6, 7.*not for 4"), ("SnO", r"ion Sn2\+")]
)
def test_a_row_without_a_radius_says_so(formula, message):
    with pytest.raises(InputError, match=message):
        _ = OxideRow(formula, Role.DIVALENT, 4, 50.0).radius_A
