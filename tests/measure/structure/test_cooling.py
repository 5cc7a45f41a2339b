"""Tg and expansion from synthetic curves, whose answers are known, and from real runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdgen.constants import BOLTZMANN_EV_K, GPA_PER_EV_A3
from mdgen.dataset.read import DatasetFile
from mdgen.files import BUNDLED
from mdgen.measure.structure.cooling import measure_cooling
from mdgen.models.reference_dataset import batches
from mdgen.simulate.protocol import Protocol, load_protocol

ATOMS = 2000


def protocol_of(*stages):
    return Protocol(timestep_fs=2, stages=stages)


RAMP = protocol_of({"ensemble": "npt", "temperature_K": 3600, "to_K": 300, "rate_K_per_ps": 12.5})


def curve(protocol, *, tg_K=2000, glass=1.65, step=0.9, expansion=1e-5, walk=0.0, seed=0):
    """Ten blocks a segment. Heat capacities are in k per atom, and noise is that of real runs."""
    random, columns = np.random.default_rng(seed), []
    for x in protocol.segments:
        along = (np.arange(10) + 0.5) / 10
        columns.append([[x.stage] * 10, x.start_K + along * (x.end_K - x.start_K)])
    stage, kelvin = np.concatenate(columns, axis=1)
    heat_K = glass * kelvin + step * np.maximum(kelvin - tg_K, 0)
    heat_K += random.normal(0, 0.01 * kelvin)
    strain = expansion * kelvin + random.normal(0, 2e-4, len(kelvin))
    strain += np.cumsum(random.normal(0, walk, len(kelvin)))
    return {
        "stage": stage,
        "target_K": kelvin,
        "potential_eV": ATOMS * (BOLTZMANN_EV_K * heat_K - 15),
        "volume_A3": 14 * ATOMS * np.exp(3 * strain),
    }


@settings(max_examples=25)
@given(
    tg_K=st.floats(1100, 2700),
    step=st.floats(0.6, 1.5),
    expansion=st.floats(-2e-6, 4e-5),
    seed=st.integers(0, 1000),
)
def test_a_known_transition_and_expansion_are_recovered(tg_K, step, expansion, seed):
    thermo = curve(RAMP, tg_K=tg_K, step=step, expansion=expansion, seed=seed)
    found = measure_cooling(thermo, RAMP, ATOMS)
    assert found.tg_K == pytest.approx(tg_K, abs=min(100, 2 * found.tg_K_std))
    assert found.expansion_per_K == pytest.approx(expansion, abs=6e-7)
    assert found.cooling_rate_K_per_ps == 12.5


# Pure white noise cannot be told from a small walk, so its error is on the safe side.
@pytest.mark.parametrize(("walk", "most"), [(0, 4), (1e-4, 1.9), (4e-4, 1.9)])
def test_the_error_of_the_expansion_covers_its_scatter(walk, most):
    cold = protocol_of({"ensemble": "npt", "temperature_K": 1000, "to_K": 300, "time_ps": 60})
    runs = [measure_cooling(curve(cold, walk=walk, seed=n), cold, ATOMS) for n in range(60)]
    stated = np.sqrt(np.mean([run.expansion_per_K_std**2 for run in runs]))
    assert 0.75 < stated / np.std([run.expansion_per_K for run in runs]) < most


@pytest.mark.parametrize("shape", [{"step": 0}, {"step": 0.1}, {"step": -0.5}, {"glass": 2.4}])
def test_a_curve_without_a_transition_gives_none(shape):
    for seed in range(10):
        found = measure_cooling(curve(RAMP, seed=seed, **shape), RAMP, ATOMS)
        assert (found.tg_K, found.tg_K_std, found.fitted_eV) == (None, None, None)


def test_pressed_stages_and_earlier_cycles_are_left_out():
    protocol = protocol_of(
        {"ensemble": "npt", "temperature_K": 3000, "to_K": 500, "rate_K_per_ps": 100},
        {"ensemble": "npt", "to_K": 4000, "to_GPa": 3, "rate_K_per_ps": 100},
        {"ensemble": "npt", "to_K": 3300, "to_GPa": 0, "rate_K_per_ps": 50},
        {"ensemble": "npt", "to_K": 1500, "rate_K_per_ps": 20},
        {"ensemble": "nve", "time_ps": 10},
        {"ensemble": "npt", "to_K": 300, "rate_K_per_ps": 40},
    )
    thermo = curve(protocol)
    thermo["potential_eV"][~np.isin(thermo["stage"], [3, 5])] += 500
    found = measure_cooling(thermo, protocol, ATOMS)
    assert 3200 < found.temperature_K.max() < 3300
    assert (found.tg_K, found.cooling_rate_K_per_ps) == (pytest.approx(2000, abs=80), 20)


def test_cooling_under_pressure_uses_the_enthalpy_and_at_fixed_volume_has_no_expansion():
    ramp = {"temperature_K": 3600, "to_K": 300, "rate_K_per_ps": 25}
    pressed = protocol_of({"ensemble": "npt", "pressure_GPa": 8, **ramp})
    thermo = curve(pressed)
    energy_eV = thermo["potential_eV"] - 8 * thermo["volume_A3"] / GPA_PER_EV_A3
    found = measure_cooling(thermo | {"potential_eV": energy_eV}, pressed, ATOMS)
    assert found.enthalpy_eV == pytest.approx(thermo["potential_eV"][::-1] / ATOMS)
    fixed = measure_cooling(thermo, protocol_of({"ensemble": "nvt", **ramp}), ATOMS)
    assert (fixed.tg_K, fixed.expansion_per_K) == (pytest.approx(found.tg_K), None)


def test_no_ramp_or_a_very_short_one_gives_nothing():
    hold = protocol_of({"ensemble": "npt", "temperature_K": 300, "time_ps": 4})
    assert measure_cooling(curve(hold), hold, ATOMS).scalars == {}
    plunge = protocol_of({"ensemble": "npt", "temperature_K": 5000, "to_K": 300, "time_ps": 4})
    assert measure_cooling(curve(plunge), plunge, ATOMS).scalars == {"cooling_rate_K_per_ps": 1175}


def test_real_glasses_are_ordered_as_in_experiment():
    with DatasetFile(batches(BUNDLED)[0]) as file:
        names = file["runs/composition"].tolist()
        silica, mixed = (
            measure_cooling(file.thermo(names.index(name)), load_protocol("standard"), 2100)
            for name in ("SiO2", "65SiO2-25Na2O-10B2O3")
        )
    assert silica.tg_K - mixed.tg_K > 2 * np.hypot(silica.tg_K_std, mixed.tg_K_std)
    assert mixed.expansion_per_K > 3 * silica.expansion_per_K > 0


def test_the_breaking_up_of_an_alkali_rich_melt_is_not_taken_for_its_tg():
    with DatasetFile(batches(BUNDLED)[0]) as file:
        names = file["runs/composition"].tolist()
        for name in ("75SiO2-25Na2O", "75SiO2-25K2O"):  # both bend as high up as silica
            found = measure_cooling(file.thermo(names.index(name)), load_protocol("standard"), 2100)
            assert found.tg_K is None


def test_a_ramp_that_hardly_reaches_the_melt_gives_no_tg():
    assert measure_cooling(curve(RAMP, tg_K=2900, glass=1.55), RAMP, ATOMS).tg_K is None
    assert measure_cooling(curve(RAMP, tg_K=2400, glass=1.55), RAMP, ATOMS).tg_K


def test_the_error_of_tg_covers_its_scatter_on_a_short_curve_with_a_broad_bend():
    quick = protocol_of({"ensemble": "npt", "temperature_K": 3600, "to_K": 300, "time_ps": 25})
    kelvin, misses = np.linspace(3600, 300, 25), []
    for seed in range(200):
        noise_K = np.random.default_rng(seed).normal(0, 0.04 * kelvin)
        heat_K = 1.6 * kelvin + 1200 * (kelvin / 3600) ** 4 + noise_K
        thermo = {"stage": np.zeros(25), "target_K": kelvin, "volume_A3": np.ones(25)}
        thermo["potential_eV"] = ATOMS * BOLTZMANN_EV_K * heat_K
        found = measure_cooling(thermo, quick, ATOMS)
        misses += [(found.tg_K, found.tg_K_std)] if found.tg_K else []
    tg_K, error_K = np.transpose(misses)
    assert len(tg_K) > 100
    assert 0.6 < np.sqrt(np.mean(((tg_K - tg_K.mean()) / error_K) ** 2)) < 1.2


def test_four_points_in_a_line_do_not_make_the_error_vanish():
    quick = protocol_of({"ensemble": "npt", "temperature_K": 3000, "to_K": 300, "time_ps": 11})
    thermo = curve(quick)
    thermo["volume_A3"][-5:] = 14 * ATOMS * np.exp(3e-5 * thermo["target_K"][-5:])
    found = measure_cooling(thermo, quick, ATOMS)
    assert found.expansion_per_K == pytest.approx(1e-5)
    assert found.expansion_per_K_std > 1e-7
