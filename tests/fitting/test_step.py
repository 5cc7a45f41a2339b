"""The regression, the parameters and the step, on made-up glasses whose answer is known."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import BayesianRidge

from mdgen.files import BUNDLED
from mdgen.fitting.config import FitSettings, FitStage
from mdgen.fitting.fit_state import FitState
from mdgen.fitting.ions import bond_length_A, with_ion
from mdgen.fitting.observing import local_structure
from mdgen.fitting.parameters import apply_parameters, free_parameters, settings_in_glass
from mdgen.fitting.rounds import Round
from mdgen.fitting.selection import as_trials, distinct_glasses, draw_glasses
from mdgen.forcefield.potential import load_potential
from mdgen.forcefield.trends import composition_variables
from mdgen.learn.robust_regression import regress
from mdgen.simulate.protocol import load_protocol

START = load_potential(BUNDLED / "workflow/fits/starts/mdgen2027.yaml")
EVERY_PARAMETER = free_parameters(START, list(START.species), trends=True)
R_A = np.linspace(1.3, 5, 30)


def test_the_regression_agrees_with_scikit_learn_and_ignores_outliers():
    random = np.random.default_rng(0)
    design, truth = random.normal(size=(300, 8)), random.normal(size=8)
    values = design @ truth + random.normal(size=300)
    expected = BayesianRidge(fit_intercept=False).fit(design, values)
    found = regress(design, values, np.ones(300), ["all"] * 8)
    assert found.mean == pytest.approx(expected.coef_, abs=0.06)
    spreads = np.linalg.norm(found.root, axis=1)
    assert spreads == pytest.approx(np.sqrt(np.diag(expected.sigma_)), rel=0.2)
    values[::20] += 40
    assert regress(design, values, np.ones(300), ["all"] * 8).mean == pytest.approx(truth, abs=0.2)


def assert_same_forces(first, second):
    assert first.charges_e == pytest.approx(second.charges_e, rel=1e-5)
    for pair, term in first.pairs.items():
        expected = second.pairs[pair].force_eV_A(R_A)
        assert term.force_eV_A(R_A) == pytest.approx(expected, rel=1e-4, abs=1e-4)


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_a_trend_acts_as_the_setting_that_a_trial_records(seed):
    random = np.random.default_rng(seed)
    parameters = {name: random.normal() for name in EVERY_PARAMETER}
    units = {oxide: int(random.integers(1, 40)) for oxide in START.species_of_oxide}
    settings = settings_in_glass(parameters, composition_variables(units))
    assert_same_forces(
        apply_parameters(START, parameters).force_field(units),
        apply_parameters(START, settings).force_field(units),
    )


@pytest.mark.parametrize("name", ["teter", "pedone", "shik"])
def test_adding_and_fitting_an_ion_changes_no_other_glass(name):
    start = load_potential(name)
    widened = with_ion(start, "PbO", list(start.species_of_oxide))
    free = free_parameters(widened, ["Pb"], trends=False)
    fitted = apply_parameters(widened, dict.fromkeys(free, 2.0))
    without, leaded = {"SiO2": 70, "Na2O": 20, "CaO": 10}, {"SiO2": 60, "PbO": 40}
    assert fitted.force_field(without).identity() == start.force_field(without).identity()
    assert fitted.force_field(leaded).identity() != widened.force_field(leaded).identity()


@pytest.mark.parametrize(
    ("oxide", "coordination", "in_crystals_A"),
    [
        ("SiO2", 4, 1.61),
        ("Al2O3", 4, 1.75),
        ("B2O3", 3, 1.37),
        ("B2O3", 4, 1.475),
        ("MgO", 6, 2.077),
    ],
)
def test_bond_lengths_are_those_of_crystals(oxide, coordination, in_crystals_A):
    """Magnesium's is that of diopside."""
    assert bond_length_A(oxide, coordination) == pytest.approx(in_crystals_A, abs=0.02)


def test_the_local_structure_of_quartz(as_box, quartz):
    """Levien, Prewitt and Weidner give 1.605 and 1.614 Å, and 143.7°."""
    found = local_structure(as_box(quartz.repeat(2))[0])
    assert found["Si:bond_A"] == pytest.approx(1.609, abs=0.001)
    assert found["Si:angle_deg"] == pytest.approx(143.7, abs=0.1)
    assert (found["Si:coordination"], found["Si:not_fourfold"]) == (4, 0)


def soda_glasses():
    soda = np.linspace(10, 40, 16)
    return pd.DataFrame({"SiO2": 100 - soda, "Na2O": soda, "density_g_cm3": 2.2 + 0.008 * soda})


def test_a_measured_density_becomes_a_volume_per_atom():
    silica = distinct_glasses(pd.DataFrame({"SiO2": 100.0, "density_g_cm3": [2.2, 2.2, 3.0]}))
    (trial,) = as_trials(silica, ["SiO2"], 300)
    assert trial.units == {"SiO2": 100}
    assert trial.measured == pytest.approx({"volume_A3": 60.083 / 2.2 / 0.602214 / 3}, rel=1e-4)


def test_a_small_table_is_gone_through_whole():
    drawn = draw_glasses(distinct_glasses(soda_glasses()), ["Na2O"], 32, np.random.default_rng(0))
    assert (len(drawn), drawn["Na2O"].nunique()) == (32, 16)


@pytest.mark.slow
def test_rounds_find_the_size_that_a_known_response_asks_for():
    """The volume is right when sodium's size is 4, and its bond leaves it free to get there."""
    random, glasses = np.random.default_rng(1), distinct_glasses(soda_glasses())
    stage = FitStage(free=["Na2O"], rounds=4, glasses=24, atoms=700, jitter=0.6)
    state, trials = FitState(start=START), []
    for number in range(1, 5):
        this_round, own = Round(number, state, stage, FitSettings()), []
        for trial, _ in this_round.plan(glasses, load_protocol("mdgen2027")):
            error = 0.03 * trial.cation_shares["Na2O"] * (trial.settings["Na:size"] - 4)
            volume_A3 = trial.measured["volume_A3"] * math.exp(error + 0.005 * random.normal())
            structure = {"Si:bond_A": 1.62, "Si:coordination": 4}
            structure |= {"Na:bond_A": 2.36, "Na:coordination": 5}
            own.append(trial.model_copy(update={"simulated": {"volume_A3": volume_A3} | structure}))
        state, _ = this_round.finish(trials, own)
        trials += own
    assert state.parameters["Na:size"] == pytest.approx(4, abs=0.4)
