import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from mdgen.errors import InputError
from mdgen.models.speciation.glasses import GlassesWithUnits
from mdgen.models.speciation.model import METHODS, NetworkSettings, load_speciation, network_inputs
from mdgen.models.speciation.network import loss_and_gradient
from mdgen.models.speciation.scoring import hold_out
from mdgen.models.speciation.statistical_mechanics import statmech_fractions
from mdgen.models.speciation.structural_units import MEMBERSHIP, OXIDES, UNITS, former_shares
from mdgen.models.speciation.training import fit, train

pytestmark = pytest.mark.slow


def disproportionated(glasses):
    """With 2 Q3 → Q4 + Q2 in glasses that hold boron: an effect that the draws lack."""
    fractions = glasses.fractions.copy()
    moved = 0.4 * fractions[:, 1] * (glasses.amounts[:, OXIDES.index("B2O3")] > 0)
    fractions[:, :3] += moved[:, None] * [1, -2, 1]
    return GlassesWithUnits(glasses.amounts, fractions)


def test_the_gradient_is_that_of_the_loss(made_up):
    inputs = network_inputs("combined", made_up.amounts, made_up.fractions)
    targets = disproportionated(made_up).fractions
    targets[::3, :7] = np.nan
    weights = np.random.default_rng(0).normal(0, 0.3, 26 * 3 + 4 * 2 + 3 * 15)
    arguments = (inputs, targets, (3, 2), 0.01)
    numerical = approx_fprime(weights, lambda each: loss_and_gradient(each, *arguments)[0], 1e-7)
    assert loss_and_gradient(weights, *arguments)[1] == pytest.approx(numerical, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_any_glass_gets_fractions_of_each_share_also_from_the_file(
    method, made_up, constants, tmp_path
):
    settings = NetworkSettings((4,), 0.1, 0.1 if method == "combined" else None)
    model = fit(made_up, method, settings, constants)
    random = np.random.default_rng(1)
    amounts = random.dirichlet(np.ones(10), 2500) * (random.random((2500, 10)) < 0.6)
    amounts[:, [0, 2, 3, 4, 5]] = 0
    amounts = amounts[amounts[:, 6:].any(axis=1)]
    amounts /= amounts.sum(axis=1, keepdims=True)
    model.save(tmp_path / "model.npz")
    columns = load_speciation(tmp_path / "model.npz").predict_many(OXIDES[::-1], amounts[:, ::-1])
    fractions = np.column_stack([columns[unit] for unit in UNITS])
    assert fractions.min() >= 0
    assert np.allclose(fractions @ MEMBERSHIP, former_shares(amounts), rtol=0, atol=1e-12)
    assert np.allclose(fractions, model.fractions(amounts))


def test_a_correction_is_learned_and_fades_away_from_the_data(made_up, constants, amounts_of):
    glasses = disproportionated(made_up)
    model = fit(glasses, "combined", NetworkSettings((8,), 1e-3, 0.1), constants)
    uncorrected = glasses.rmse_points(made_up.fractions)
    assert glasses.rmse_points(model.fractions(glasses.amounts)) < 0.3 * uncorrected
    far = amounts_of({"CaO": 45, "SiO2": 40, "B2O3": 15})
    assert model.fractions(far) == pytest.approx(statmech_fractions(far, constants), abs=1e-6)
    trace, none = amounts_of({"Na2O": 3, "SiO2": 7, "P2O5": 1e-6}, {"Na2O": 3, "SiO2": 7})
    assert model.fractions(trace[None]) == pytest.approx(model.fractions(none[None]), abs=1e-4)


def test_held_out_glasses_leave_no_mark_on_their_predictions(made_up, short_search):
    rows, test = made_up.folds("systems", 3)[0]
    assert not set(made_up.groups("systems")[rows]) & set(made_up.groups("systems")[test])
    spoiled = made_up.fractions.copy()
    spoiled[test] = spoiled[test][::-1]
    first, second = (
        hold_out(GlassesWithUnits(made_up.amounts, fractions), METHODS, [(rows, test)]).predicted
        for fractions in (made_up.fractions, spoiled)
    )
    for name in first:
        assert np.array_equal(first[name][test], second[name][test])


def test_repeats_of_a_glass_share_a_fold(made_up):
    twice = made_up[np.tile(np.arange(len(made_up)), 2)]
    for rows, test in twice.folds("random", 5):
        assert not set(rows % len(made_up)) & set(test % len(made_up))


def test_the_search_keeps_its_best_settings(made_up):
    model = train(made_up[np.arange(9)], ["mlp"])["mlp"]
    tried = model.provenance["search"]
    best = min(tried, key=lambda each: each["rmse_points"])
    assert model.settings == NetworkSettings(best["widths"], best["penalty"])
    assert {len(each["widths"]) for each in tried} == {1, 2, 3}
    assert len({each["widths"] for each in tried}) > 3


def test_the_shipped_enthalpies_follow_the_textbook():
    model = load_speciation()

    def q3(oxide):
        return model.predict({oxide: 1 / 3, "SiO2": 2 / 3})["Si_Q3"]

    assert 1 > q3("K2O") > q3("Na2O") > q3("Li2O") > 0.5  # stronger fields disproportionate more
    assert model.predict("50Na2O-50P2O5")["P_Q2"] > 0.9
    assert model.predict("20Na2O-80B2O3")["N4"] == pytest.approx(20 / 80)
    n4 = [model.predict({"Na2O": x, "B2O3": 100 - x})["N4"] for x in (20, 33, 60)]
    assert n4[0] < n4[1] > n4[2]
    albite = model.predict("75SiO2-12.5Na2O-12.5Al2O3")
    assert albite["Si_Q4"] > 0.95 and albite["Al4"] > 0.95 * 0.25
    assert model.predict("45SiO2-25Na2O-27CaO-3P2O5")["P_Q0"] > 0.8
    assert np.isnan(albite["N4"]) and not albite["in_training_range"]
    assert model.predict("75SiO2-15Na2O-10CaO")["in_training_range"]
    assert model.training_amounts.size == 0


@pytest.mark.parametrize(
    ("glass", "message"), [("70SiO2-30ZnO", "not trained on ZnO"), ("CaO", "no network former")]
)
def test_a_glass_out_of_scope_is_refused(glass, message):
    with pytest.raises(InputError, match=message):
        load_speciation().predict(glass)


def test_predicting_imports_no_heavy_library():
    script = (
        "import sys; from mdgen.models.speciation.model import load_speciation;"
        "load_speciation().predict('70SiO2-30Na2O');"
        "sys.exit(' '.join({'scipy', 'sklearn', 'pandas', 'numba'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
