from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mdgen.experiments.sciglass import load_sciglass
from studies.common.jobs import write_json
from studies.common.quadratic import quadratic_ridge
from studies.residual import jobs
from studies.residual.chemistry import four_descriptors
from studies.residual.page import errors_figure
from studies.residual.samples import EXTRAPOLATED_OXIDES, clean, split
from studies.residual.study import METHODS, evaluate, search

UNTUNED = {name: {} for name in METHODS}


@pytest.fixture(scope="module")
def samples():
    return split(clean(load_sciglass()))


@pytest.fixture(scope="module")
def small(samples):
    return replace(samples, train=samples.train[:200], test=samples.test[:80])


@pytest.fixture(scope="module")
def outcome(small):
    return evaluate(small, UNTUNED)


def test_no_composition_recurs_and_the_extrapolation_glasses_lie_outside(samples):
    everything = pd.concat([samples.train, samples.test, samples.extrapolation])
    assert len(samples.oxides) == 15
    assert everything[samples.oxides].sum(axis=1).to_numpy() == pytest.approx(100)
    assert not everything[samples.oxides].duplicated().any()
    four = list(EXTRAPOLATED_OXIDES)
    beyond = samples.extrapolation[four] > samples.train[four].max()
    assert len(beyond) == 29 and beyond.any(axis=1).all() and beyond.any(axis=0).all()


def test_descriptors_match_a_count_of_atoms():
    glasses = pd.DataFrame(
        [[100, 0, 0, 0], [75, 0, 25, 0], [59, 19, 0, 22]], columns=["SiO2", "Al2O3", "Na2O", "Y2O3"]
    )
    expected = [[2, 0, 0, 0], [175 / 75, 1 / 2.42**2, 0, 0], [241 / 97, 3 / 2.3**2, 1.1, 19 / 60]]
    assert four_descriptors(glasses).to_numpy() == pytest.approx(np.array(expected))


def test_without_density_nothing_measured_on_a_test_glass_reaches_its_prediction(small, outcome):
    spoiled = replace(
        small, test=small.test.assign(density_g_cm3=5.0, young_GPa=np.arange(80) + 200.0)
    )
    other = evaluate(spoiled, UNTUNED).test
    models = [*METHODS, "ridge", "makishima"]
    assert other["without_density"][models].equals(outcome.test["without_density"][models])
    assert (other["with_density"]["residual"] > outcome.test["with_density"]["residual"]).all()


def test_the_papers_way_drops_exactly_the_test_rows_below_the_physical_model(outcome):
    table, scores = outcome.test["with_density"], outcome.scores["test"]
    kept = table["measured"] >= table["makishima"]
    squares = (table["residual"] - table["measured"]) ** 2
    assert 0 < kept.sum() < len(table) == 80
    assert scores["filtered"]["residual"]["mse_GPa2"] == pytest.approx(squares[kept].mean())
    assert scores["unfiltered"]["residual"]["mse_GPa2"] == pytest.approx(squares.mean())


def test_the_search_needs_no_test_row(samples):
    blind = replace(samples, train=samples.train[:25], test=None, extrapolation=None)
    assert set(search(blind, trials=1)) == {method.tuned_as for method in METHODS.values()}


def test_the_page_takes_every_table(outcome, copied_page, drawn, tmp_path, monkeypatch):
    page = copied_page(jobs)
    monkeypatch.setattr(jobs, "evaluate", lambda samples, settings: outcome)
    write_json(tmp_path / "settings.json", UNTUNED)
    jobs.write_page(tmp_path / "scores.json", tmp_path / "settings.json")
    assert drawn() == {"shap", "errors"}
    assert (
        f"| GBM | 0.910 / - / - | {outcome.scores['test']['unfiltered']['GBM']['r2']:.3f} /"
        in page.read_text()
    )
    dots = errors_figure(outcome.extrapolation).axes[0].collections[0]
    assert len(dots.get_offsets()) == 29


def test_the_ridge_finds_a_quadratic_and_with_hubers_loss_ignores_misprints():
    percent = 100 * np.random.default_rng(0).dirichlet([2, 2, 2], 200)
    exact = 50 + 0.3 * percent[:, 0] + 0.01 * percent[:, 1] * percent[:, 2]
    groups, misprinted = np.arange(200) // 4, exact * np.where(np.arange(200) % 50, 1, 10)
    assert quadratic_ridge(percent, exact, groups)(percent) == pytest.approx(exact, abs=0.01)
    plain, robust = (
        quadratic_ridge(percent, misprinted, groups, x)(percent) for x in (False, True)
    )
    assert np.abs(robust - exact).mean() < 0.5 < np.abs(plain - exact).mean()
