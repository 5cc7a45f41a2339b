"""Measured properties in users' tables."""

import numpy as np
import pandas as pd
import pytest

from mdgen import InputError
from mdgen.experiments.user_measurements import read_measured_glasses


@pytest.mark.parametrize(
    ("heading", "name", "factor"),
    [
        ("Density (g/cm³)", "density_g_cm3", 1),
        ("ρ [kg m⁻³]", "density_g_cm3", 1e-3),
        ("Bulk density, g/cc", "density_g_cm3", 1),
        ("Density at 25 °C (kg/m^3)", "density_g_cm3", 1e-3),
        ("Density after annealing (g/mL)", "density_g_cm3", 1),
        ("Young’s modulus, E (MPa)", "young_GPa", 1e-3),
        ("E / GPa", "young_GPa", 1),
        ("E-Modul [kN/mm²]", "young_GPa", 1),
        ("Modulus of elasticity (Mpsi)", "young_GPa", 6.894757),
        ("measured G (kbar)", "shear_GPa", 0.1),
        ("bulk_GPa", "bulk_GPa", 1),
        ("Poisson's ratio (ν)", "poisson", 1),
        ("Density at 298 K (g/cm3)", "density_g_cm3", 1),
        ("Density at 1200 °C (g/cm3)", None, 1),
        ("Young's modulus at 800 K (GPa)", None, 1),
        ("young_GPa_std", None, 1),
        ("Predicted density (g/cm3)", None, 1),
        ("Specific modulus (GPa)", None, 1),
        ("Optical density", None, 1),
        ("Hardness (GPa)", None, 1),
        ("Shear velocity (m/s)", None, 1),
        ("Tg (K)", None, 1),
        ("E (eV)", None, 1),
        ("ID", None, 1),
        ("Exp. ρ [4] (g/cm3)", "density_g_cm3", 1),
        ("Density (± 0.01 g/cm3)", "density_g_cm3", 1),
        ("Longitudinal elastic modulus (GPa)", None, 1),
        ("Elastic modulus (longitudinal) (GPa)", None, 1),
        ("Reduced Young's modulus (GPa)", None, 1),
        ("Crystal density (g/cm3)", None, 1),
        ("Density of melt (g/cm3)", None, 1),
        ("Density (calculated, g/cm3)", None, 1),
        ("Density change (g/cm3)", None, 1),
        ("Density (%)", None, 1),
        ("Density σ", None, 1),
        ("E ± (GPa)", None, 1),
        ("E* (GPa)", None, 1),
        ("G'' (GPa)", None, 1),
        ("K/G", None, 1),
    ],
)
def test_headings_give_property_and_unit(heading, name, factor):
    frame = pd.DataFrame({"SiO2": [70], "Na2O": 30, heading: 0.25})
    if name is None:
        with pytest.raises(InputError, match="no column holds measurements"):
            read_measured_glasses(frame)
    else:
        assert read_measured_glasses(frame).values == {name: pytest.approx([0.25 * factor])}


def test_the_user_can_name_a_column():
    frame = pd.DataFrame({"SiO2": [70], "Na2O": 30, "rho": 2.4, "Run 2 (kg/m3)": 2450})
    glasses = read_measured_glasses(frame, columns={"density": "run 2 (kg/m3)"})
    assert glasses.values == {"density_g_cm3": pytest.approx([2.45])}
    assert glasses.unused_columns == ["rho"]
    with pytest.raises(InputError, match="there is no column 'Run 3', only 'rho'"):
        read_measured_glasses(frame, columns={"density": "Run 3"})
    with pytest.raises(InputError, match="'colour' is no property"):
        read_measured_glasses(frame, columns={"colour": "rho"})


def test_faulty_rows_and_values_are_listed_and_the_rest_is_kept():
    frame = pd.DataFrame(
        {
            "SiO2": [70, 60, 75, 80, 85],
            "Na2O": [30, 30, 25, 20, 15],
            "rho": [2.47, 2.5, 2.43, None, 2.34],
            "E": [59, 60, "cracked", None, 0],
        }
    )
    glasses = read_measured_glasses(frame)
    assert glasses.table.labels() == ["70SiO2-30Na2O", "75SiO2-25Na2O", "85SiO2-15Na2O"]
    np.testing.assert_equal(glasses.values["density_g_cm3"], [2.47, 2.43, 2.34])
    np.testing.assert_equal(glasses.values["young_GPa"], [59, np.nan, np.nan])
    assert [line.split(":")[0][-5:] for line in glasses.unusable] == ["row 1", "row 2", "row 4"]
    assert glasses.rows_without_measurement == 1
