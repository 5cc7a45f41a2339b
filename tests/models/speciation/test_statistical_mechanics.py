import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import nchypergeom_wallenius

from mdgen.models.speciation.enthalpies import fit_constants
from mdgen.models.speciation.model import load_speciation
from mdgen.models.speciation.statistical_mechanics import REACTANTS, statmech_fractions
from mdgen.models.speciation.structural_units import (
    MEMBERSHIP,
    UNITS,
    former_shares,
    modifier_charge,
)

RT = 8.314462618e-3 * 700
NEXT = {"Si4": "Si3", "Si3": "Si2", "Si2": "Si1", "Si1": "Si0", "P3": "P2", "P2": "P1", "P1": "P0"}
NEXT |= {"B3": "B2", "B4": "B2", "B2": "B1", "B1": "B0", "Al6": "Al4"}


def by_name(amounts, constants):
    return dict(zip(UNITS, statmech_fractions(amounts, constants)[0], strict=True))


def drawn_one_by_one(shares, charge, constants, draws=4000):
    """The paper's recursion, in small steps. A draw of B4 uses no modifier, and is repeated."""
    weights = dict(zip(REACTANTS, np.exp(-constants[:-1] / RT), strict=True))
    held = dict.fromkeys([*NEXT, *NEXT.values()], 0.0)
    held |= dict(zip(("Si4", "P3", "B3", "Al6"), shares, strict=True))
    for step in range(draws):
        early = (step + 0.5) * charge / draws < constants[-1]
        odds = {unit: held[unit] * w for unit, w in weights.items() if unit != "B4" or not early}
        total = sum(odds.values()) - odds.get("B4", 0)
        for unit, chance in odds.items():
            moved = charge / draws * chance / total
            held[unit] -= moved
            held["B4" if unit == "B3" and early else NEXT[unit]] += moved
    held["B3"] += held["B2"] + held["B1"] + held["B0"]
    return [held.get(unit, 0) for unit in UNITS]


@pytest.mark.parametrize(
    "glass",
    [
        {"Na2O": 45, "SiO2": 55},
        {"Na2O": 20, "B2O3": 80},
        {"Na2O": 62, "B2O3": 38},
        {"Na2O": 40, "SiO2": 35, "B2O3": 15, "Al2O3": 6, "P2O5": 4},
    ],
)
def test_the_closed_form_is_the_limit_of_single_draws(glass, amounts_of):
    constants = np.array([0, 8, 14, 19, -14, -6, 3, -5, 1, 4, 9, -9, 0.4])
    amounts = amounts_of(glass)
    expected = drawn_one_by_one(former_shares(amounts)[0], modifier_charge(amounts)[0], constants)
    assert statmech_fractions(amounts, np.tile(constants, (6, 1)))[0] == pytest.approx(
        expected, abs=1e-3
    )


def test_two_formers_compete_as_in_scipys_wallenius_distribution(amounts_of, constants):
    constants = constants.copy()
    constants[:, REACTANTS.index("Al6")] = constants[:, REACTANTS.index("B3")] - RT * np.log(3)
    found = by_name(amounts_of({"K2O": 30, "Al2O3": 40, "B2O3": 60}), constants)
    aluminium_drawn = nchypergeom_wallenius(M=1000, n=400, N=300, odds=3).mean()
    assert found["Al4"] == pytest.approx(aluminium_drawn / 1000, abs=5e-4)


def test_large_steps_give_the_lever_rule_and_excess_modifier_is_left_over(amounts_of, constants):
    constants = constants.copy()
    constants[:, :4] = [0, 80, 160, 240]
    trisilicate = by_name(amounts_of({"CaO": 25, "SiO2": 75}), constants)
    assert trisilicate["Si3"] == pytest.approx(2 / 3, abs=1e-5)
    assert by_name(amounts_of({"CaO": 50, "SiO2": 50}), constants)["Si2"] > 0.999
    assert by_name(amounts_of({"CaO": 90, "SiO2": 10}), constants)["Si0"] == pytest.approx(1)


AMOUNT = st.one_of(st.just(0.0), st.floats(1e-9, 100))


@given(st.lists(AMOUNT, min_size=10, max_size=10).filter(lambda row: any(row[6:])))
def test_fractions_sum_to_each_share_and_hold_the_charge(row):
    amounts = np.array([row])
    fractions = statmech_fractions(amounts, load_speciation().constants)
    assert fractions.min() >= 0
    assert fractions @ MEMBERSHIP == pytest.approx(former_shares(amounts), abs=1e-12)
    if not row[8]:  # B3 hides boron's non-bridging oxygens
        charges = dict(Si3=1, Si2=2, Si1=3, Si0=4, P2=1, P1=2, P0=3, Al4=1)
        held = fractions[0] @ [charges.get(unit, 0) for unit in UNITS]
        most = former_shares(amounts)[0] @ [4, 3, 0, 1]
        assert held == pytest.approx(min(modifier_charge(amounts)[0], most), abs=1e-8)


def test_the_fit_finds_the_constants_that_made_the_data(made_up, constants):
    fitted = fit_constants(made_up.amounts, made_up.fractions)
    assert made_up.rmse_points(statmech_fractions(made_up.amounts, fitted)) < 0.2
    assert fitted[1, :3] == pytest.approx(constants[1, :3], abs=0.5)
    assert fitted[1, -1] == pytest.approx(constants[1, -1], abs=0.01)


def test_steps_come_from_binaries_alone_and_impossible_rows_are_ignored(made_up):
    clean = fit_constants(made_up.amounts, made_up.fractions)
    mixed = (made_up.amounts > 0).sum(axis=1) > 2
    other = made_up.fractions.copy()
    other[mixed, :2] = other[mixed, 1::-1]
    wrong_column = np.roll(made_up.fractions[:4], 1, axis=1)
    fitted = fit_constants(
        np.vstack([made_up.amounts, made_up.amounts[:4]]), np.vstack([other, wrong_column])
    )
    assert fitted[:, :4] == pytest.approx(clean[:, :4])
    assert fitted[:, 4:] != pytest.approx(clean[:, 4:], abs=0.5)
