"""Neither scaling to 100 nor a ``bal.`` may hide a part of the glass."""

import re

import pandas as pd
import pytest

from mdgen import InputError, read_compositions

AMOUNTS = [
    *("Alumina", "Alumina (calcined)", "Iron oxide (total)", "Na2O (as sulfate)", "Na2O/K2O"),
    *("K", "N", "Nd", "K feldspar", "Feldspar (K)", "Alumina (min)", "Alumina (s)", "Alumina [2]"),
    *("Alumina (5 µm)", "Alumina 5 µm", "Alumina (1200 °C)", "Alumina (g/kg)", "Alumina (kg)"),
    *("Dense soda ash", "Refining agent", "Glass frit", "Melt aid", "Total (iron)", "T-Fe"),
    *("High purity alumina", "Additive: borax", "Mass loss"),
]
OTHERS = [
    *(
        "Wear (none)",
        "Wear [-]",
        "K (GPa)",
        "K_GPa",
        "KIc (MPa m^0.5)",
        "α (10⁻⁶/K)",
        "Vm (cm³/mol)",
    ),
    *("alpha (1e-6 K-1)", "k (W/(m·K))", "v (km/s)", "Strain point, °C", "Gap (eV)", "Fe (ppm)"),
    *("Density", "Density (Archimedes)", "Exp. ρ [4]", "Poisson's ratio", "nD", "E", "NBO/T"),
    *(
        "Sample no.",
        "#",
        "Notes",
        "Unnamed: 0",
        "Al/Si ratio",
        "SiO2 sd",
        "Time (min)",
        "Na2O/SiO2",
    ),
]
SILICA = [pytest.param(63, id="scaled"), pytest.param("bal.", id="balance")]


def read(heading, cells, silica, **options):
    frame = pd.DataFrame({"SiO2": silica, "Na2O": 27, heading: cells})
    return read_compositions(frame, wt=True, normalise=silica != "bal.", **options)


def glass(**percent):
    return read_compositions([percent], wt=True, normalise=True).fractions[0]


@pytest.mark.parametrize("silica", SILICA)
@pytest.mark.parametrize("heading", AMOUNTS)
def test_a_possible_amount_is_refused_with_a_remedy_that_works(heading, silica):
    with pytest.raises(InputError, match=rf"% {re.escape(heading)}, .* with \(none\)"):
        read(heading, [5.5], silica)
    table = read(f"{heading} (none)", [10], silica)
    assert table.fractions[0] == pytest.approx(glass(SiO2=63 if silica == 63 else 73, Na2O=27))


@pytest.mark.parametrize("silica", SILICA)
@pytest.mark.parametrize("heading", OTHERS)
def test_properties_ids_and_notes_are_read(heading, silica):
    assert read(heading, [2.5, 3], silica).other_columns == (heading,)


@pytest.mark.parametrize("silica", SILICA)
@pytest.mark.parametrize("cell", ["10-15", "~15", "<5", "ca. 7,5 wt%", "5 to 8", "#REF!", "bal."])
def test_an_amount_that_is_no_number_is_refused(cell, silica):
    table = read("Alumina", [cell, "see note", 0], silica, strict=False)
    assert list(table.errors) == [0, 1]
    assert f"'{cell}' of Alumina, which cannot be used. If such" in table.errors[0]


@pytest.mark.parametrize("silica", SILICA)
def test_a_column_of_words_is_read(silica):
    assert len(read("Look", ["clear", "G-12", "2 bubbles", "2021-03-04"], silica)) == 4


@pytest.mark.parametrize("heading", ["E", "d", "No", "Density"])
def test_a_column_that_closes_the_gap_counts_whatever_its_name(heading):
    with pytest.raises(InputError, match=f"% {heading}, which cannot"):
        read(heading, [9.5], 63)


@pytest.mark.parametrize("heading", ["LOI", "L.O.I. (wt%)", "Loss on ignition", "Glühverlust"])
@pytest.mark.parametrize("loss", [5, 0.4, -0.5])
def test_a_balance_leaves_room_for_the_loss_on_ignition(heading, loss):
    frame = pd.DataFrame({"SiO2": ["bal.", 76 - loss], "Na2O": 14, "CaO": 10, heading: loss})
    balanced, written = read_compositions(frame, wt=True, normalise=True).fractions
    assert balanced == pytest.approx(written)


def test_a_loss_by_weight_is_no_part_of_a_molar_balance():
    frame = pd.DataFrame({"SiO2 (mol%)": ["bal."], "Na2O": 30, "LOI (wt%)": 5})
    assert read_compositions(frame).labels() == ["70SiO2-30Na2O"]


@pytest.mark.parametrize(
    ("losses", "message"),
    [({"LOI": "~5"}, "needs LOI"), ({"LOI 550": 2, "LOI 1000": 3}, "two losses on ignition")],
)
def test_a_balance_needs_one_readable_loss(losses, message):
    with pytest.raises(InputError, match=message):
        read_compositions(pd.DataFrame({"SiO2": ["bal."], "Na2O": 30, **losses}), wt=True)
