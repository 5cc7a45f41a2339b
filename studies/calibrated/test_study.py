"""The study's folds and its page, on a thinned SciGlass."""

import pytest

from mdgen.experiments.sciglass import load_sciglass
from mdgen.models.base_model import load_model
from studies.calibrated import jobs, study
from studies.hu2020.domain import in_domain


@pytest.fixture(scope="module")
def model():
    return load_model("calibrated")


@pytest.fixture(scope="module")
def some():
    """The publications with moduli in the paper's domain, thinned."""
    measured = load_sciglass()
    rows = measured[in_domain(measured)].dropna()
    return rows.groupby("publication").head(3)


@pytest.fixture(scope="module")
def folds(model, some):
    return study.by_publication(model.simulated.model, some)


def test_a_publications_own_values_never_reach_its_predictions(model, some, folds):
    own = some["publication"] == some["publication"].iloc[40]
    spoiled = some.copy()
    spoiled.loc[own, list(study.MEASURED)] *= 1.2
    for name, table in study.by_publication(model.simulated.model, spoiled).items():
        assert table.loc[some.index[own]].equals(folds[name].loc[some.index[own]])
        assert name == "md" or not table.equals(folds[name])


def test_the_study_scores_every_row_and_fills_the_page(
    some, folds, copied_page, drawn, tmp_path, monkeypatch
):
    scored = study.summary(some, folds)
    young = scored["young_GPa"]
    misses = (folds["calibrated"]["young_GPa"] - some["young_GPa"]).abs()
    assert young["rows"] == len(some)
    assert young["calibrated"]["median_error"] == pytest.approx(misses.median())
    assert (
        young["calibrated"]["median_error"]
        < young["ridge"]["median_error"]
        < young["md"]["median_error"]
    )
    assert 0.8 < young["calibrated"]["coverage_90"] < 0.97

    page, files = copied_page(jobs), (tmp_path / "scores.json", tmp_path / "held-out.csv")
    monkeypatch.setattr(jobs, "load_sciglass", lambda: some.reset_index(drop=True))
    renumbered = {
        name: table.loc[some.index].reset_index(drop=True) for name, table in folds.items()
    }
    for test in ("by_publication", "from_simple_glasses", "from_few_publications"):
        monkeypatch.setattr(study, test, lambda md, measured: renumbered)
    jobs.write_scores(*files)
    jobs.write_page(*files)
    assert drawn() == {"parity"}
    assert f"| Test rows | {len(some)} |" in page.read_text()
