import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition as Formula

from mdgen.chemistry.composition import Composition, formula_units, parse_composition
from mdgen.chemistry.grids import grid
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.errors import InputError

OXIDES = ["SiO2", "Na2O", "CaO", "Al2O3", "P2O5", "ZrO2", "Y2O3", "CoO", "Ho2O3", "MoO3", "FeO"]
amounts = st.dictionaries(st.sampled_from(OXIDES), st.integers(10, 100), min_size=1, max_size=7)
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def atoms_in(units):
    return sum(parse_oxide(oxide).atoms * count for oxide, count in units.items())


@pytest.mark.parametrize("formula", OXIDES)
def test_oxides_agree_with_pymatgen_in_any_case(formula):
    oxide, oracle = parse_oxide(formula), Formula(formula)
    assert oxide == parse_oxide(formula.lower()) == parse_oxide(formula.upper())
    assert (oxide.formula, oxide.atoms) == (formula, oracle.num_atoms)
    assert oxide.valence * oracle[oxide.element] == 2 * oracle["O"]
    assert oxide.molar_mass_g_mol == pytest.approx(float(oracle.weight), rel=2e-4)


@pytest.mark.parametrize(
    "written",
    [
        "70SiO2-20Na2O-10CaO",
        "10CaO-70SiO2-20Na2O-0K2O",
        "70SiO₂–20Na₂O–10CaO",
        "70SiO2−20Na2O−10CaO",
        "70sio2-20NA2O-10cao",
        "70SiO2·20Na2O·10CaO",
        "70SiO2 • 20Na2O • 10CaO",
        " 70 SiO2 - 20 Na2O - 10 CaO\n",
        "70SiO2 -20Na2O -10CaO",
        "70\u00a0SiO2\t20 Na2O  10 CaO",
        "70SiO2,20Na2O,10CaO",
        "70% SiO2 + 20% Na2O + 10% CaO",
        "0.7SiO2-.2Na2O-0.10CaO",
        "70,0SiO2-20,0Na2O-10,0CaO",
        "70SiO2-20Na2O-10CaO (mol%)",
        "70 mol% SiO2, 20 mol% Na2O, 10 mol% CaO",
        "70(SiO2)-20(Na2O)-10(CaO)",
        "(SiO2)0.7(Na2O)0.2(CaO)0.1",
        "(SiO2)70-(Na2O)20-(CaO)10",
        "SiO2 70, Na2O 20, CaO 10",
        "SiO2:70;Na2O=20;CaO: 10",
        "69.3SiO2-19.8Na2O-9.9CaO",
        {"sio2": 70, "Na₂O": "20", "CaO": 10.0},
    ],
)
def test_ways_to_write_one_glass(written):
    glass = parse_composition(written)
    assert list(glass.items()) == [("SiO2", 0.7), ("Na2O", 0.2), ("CaO", 0.1)]
    assert glass.label == "70SiO2-20Na2O-10CaO"
    assert {glass} == {Composition.from_formula_units({"CaO": 7, "Na2O": 14, "SiO2": 49})}


@pytest.mark.parametrize("written", ["SiO2", "sio₂", "100SiO2", "1 SiO2", "SiO2 100"])
def test_a_pure_oxide(written):
    assert parse_composition(written).label == "SiO2"


def test_labels_keep_traces_and_have_no_exponent():
    assert parse_composition({"SiO2": 100, "Er2O3": 1e-5}).label == "100SiO2-0.00001Er2O3"


@pytest.mark.parametrize(
    ("written", "wt"),
    [
        ("75SiO2-25Li2O", True),
        ("75SiO2-25Li2O wt%", False),
        ("Wt.%: 75SiO2-25Li2O", False),
        ({"SiO2": 0.75, "Li2O": 0.25}, True),
    ],
)
def test_weight_percent(written, wt):
    silica, lithia = 75 / 60.084, 25 / 29.881
    expected = pytest.approx(silica / (silica + lithia), abs=1e-4)
    assert parse_composition(written, wt)["SiO2"] == expected


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("70SiO2-30Xx2O", "unknown oxide 'Xx2O'"),
        ("70SiO2-30CaF2", "unknown oxide 'CaF2'"),
        ("70SiO2-30Na20", "zero typed for the letter O"),
        ("70SiO2-30P4O10", "simplest formula"),
        ("70SiO2-30Fe3O4", "mixes valences"),
        ("70SiO2-30NaO9", "unknown oxide 'NaO9'"),
        ("110SiO2--10Na2O", "Na2O has a negative amount"),
        ("90SiO2-−10Na2O", "Na2O has a negative amount"),
        ("-10Na2O-90SiO2", "Na2O has a negative amount"),
        ("90SiO2, -10Na2O", "Na2O has a negative amount"),
        ("70SiO2 20Na2O -10CaO", "CaO has a negative amount"),
        ("SiO2 90 Na2O -10", "Na2O has a negative amount"),
        ({"SiO2": 110, "Na2O": -10}, "Na2O has a negative amount"),
        ("70SiO2-20Na2O-10sio2", "SiO2 is given twice"),
        ({"SiO2": 50, "SiO₂": 50}, "SiO2 is given twice"),
        ("70SiO2-20Na2O", "total 90"),
        ("0.7SiO2-30Na2O", "total 30.7"),
        ({}, "total 0"),
        ({"SiO2": math.nan}, "SiO2 is not a number"),
        ({"SiO2": True}, "SiO2 is not a number"),
        ({"SiO2": None}, "SiO2 is not a number"),
        ("", "names no oxide"),
        (70, "write it like"),
        ("Na2O·2SiO2", "give every oxide an amount"),
        ("SiO2-30Na2O", "give every oxide an amount"),
        ("70SiO2.30Na2O", "cannot read '.30Na2O'"),
        ("70SiO230Na2O", "unknown oxide"),
        ("70SiO2-30Na2O-", "ends in a separator"),
        ("70 mol% SiO2, 30 wt% Na2O", "mixes wt% and mol%"),
        ("1SiO2-" * 1000, "at most 2000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_their_cause(written, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_composition(written)


def test_text_that_says_mol_is_never_read_by_weight():
    with pytest.raises(InputError, match="says mol%"):
        parse_composition("70SiO2-30Na2O mol%", wt=True)


@seeded
@given(st.lists(st.sampled_from([*"0157 .,-+%():·", "SiO2", "CaO", "100", "wt%"]), max_size=9))
def test_any_text_is_a_composition_or_a_clear_error(pieces):
    text = "".join(pieces)
    try:
        assert sum(parse_composition(text).values()) == pytest.approx(1)
    except InputError as error:
        assert str(error).startswith(f"composition '{text}': ")


@seeded
@given(amounts)
def test_a_label_reads_back(moles):
    glass = Composition(moles)
    assert re.fullmatch(r"[A-Za-z0-9.-]+", glass.label)
    assert dict(parse_composition(glass.label)) == pytest.approx(dict(glass), abs=2e-4)


@seeded
@given(amounts, st.integers(600, 1_000_000))
def test_boxes_are_within_one_unit_of_the_composition(moles, atoms):
    glass = Composition(moles)
    units = formula_units(glass, atoms)
    assert atoms <= atoms_in(units) <= atoms + max(90, atoms // 20)
    assert all(abs(units[oxide] - x * sum(units.values())) < 1 for oxide, x in glass.items())


@pytest.mark.parametrize("atoms", [600, 601, 667, 2100, 21_000])
def test_five_percent_grids_are_exact(atoms):
    for system in (["P2O5"], ["CaO"], ["Na2O", "Al2O3"], ["La2O3", "P2O5"]):
        for glass in grid(system):
            assert Composition(formula_units(glass, atoms)) == glass


def test_boxes_never_change():
    """A run is named by these numbers, so a change would repeat users' MD."""
    for written, atoms, counts in [
        ("SiO2", 2100, [700]),
        ("70SiO2-20Na2O-10CaO", 2100, [511, 146, 73]),
        ("66.67SiO2-33.33Na2O", 600, [133, 67]),
        ({"SiO2": 2 / 3, "Na2O": 1 / 3}, 600, [134, 67]),
    ]:
        assert list(formula_units(parse_composition(written), atoms).values()) == counts


@pytest.mark.parametrize(
    ("written", "atoms"), [("99.9SiO2-0.1Er2O3", 600), ("70SiO2-25Na2O-5CaO", 12)]
)
def test_a_small_box_is_refused_with_a_size_that_works(written, atoms):
    glass = parse_composition(written)
    with pytest.raises(InputError, match=f"{atoms} atoms is too small for {written}") as refusal:
        formula_units(glass, atoms)
    enough = int(re.search(r"(\d+) atoms would do", str(refusal.value))[1])
    assert min(formula_units(glass, enough).values()) > 0


@pytest.mark.parametrize("atoms", [0, -3, 1_000_001, 600.5])
def test_atom_limits(atoms):
    with pytest.raises(InputError, match="atoms must be a whole number"):
        formula_units(parse_composition("SiO2"), atoms)
