"""The splits of the study, and its tables."""

import numpy as np
import pytest

from mdgen.learn.tree_stack import TreeStackRegressor
from mdgen.models.chalcogenides.glasses import nd_glasses, numbered, without_extremes
from studies.chalcogenide_index import jobs, study
from studies.chalcogenide_index.page import index_figures
from studies.common.jobs import read_json, write_timed_result


def test_the_papers_filters_and_statistics(measured):
    glasses = without_extremes(nd_glasses(numbered(measured)))
    assert len(glasses) == 547
    # Its Table 3: minimum, maximum, mean and standard deviation.
    found = glasses["index"].agg(["min", "max", "mean", "std"])
    assert found.tolist() == pytest.approx([1.95, 4.34, 2.55, 0.40], abs=0.01)


def test_no_test_glass_or_publication_is_trained_on_and_none_is_dropped(measured):
    rows, tested = numbered(measured.dropna(subset=measured.columns[-3:], how="all")), []
    for kind, number in [("random", 0), *(("publication", fold) for fold in range(5))]:
        split = study.make_split(rows, kind, number)
        assert not {*split.train.index, *split.points["glass"]} & {*split.test.index}
        if kind == "publication":
            hidden = {*split.test["publication"], *split.unseen_points["publication"]}
            assert not hidden & {*split.train["publication"], *split.points["publication"]}
            tested += list(split.test.index)
    assert sorted(tested) == list(nd_glasses(rows).index)


def test_the_indices_of_test_glasses_change_no_prediction(few):
    test = study.make_split(numbered(few), "random", 0).test
    altered = few.copy()
    altered.loc[numbered(few)["glass"].isin(test.index), few.columns[-3:]] *= 2
    stack = TreeStackRegressor(study.PAPERS_MEMBERS, trials=1, folds=2)
    before, after = (study.study_split(each, "random", 0, stack) for each in (few, altered))
    assert after["measured"] == pytest.approx(2 * before["measured"])
    for key in ("predictions", "std", "stack_weights"):
        np.testing.assert_equal(before[key], after[key])


def test_a_small_study_from_its_splits_to_its_page(few, copied_page, drawn, tmp_path):
    few = few.assign(Si=0.0)  # for the films
    stack = TreeStackRegressor(study.PAPERS_MEMBERS, trials=1, folds=2)
    splits = [study.study_split(few, kind, 0, stack) for kind in ("random", "publication")]
    splits.append(study.study_split(few, "films", 0, stack))
    files = [tmp_path / f"{number}.json" for number in range(3)]
    for file, split in zip(files, splits, strict=True):
        write_timed_result(file, split)
    splits = [read_json(file) for file in files]
    page = copied_page(jobs)
    jobs.write_page(*files)
    assert drawn() == {"parity", "shap", "dependence"}
    assert all(len(member.columns) <= 30 for member in stack.members_.values())
    measured, found = np.array(splits[0]["measured"]), splits[0]["predictions"]["Gaussian process"]
    r2 = 1 - np.mean((measured - found) ** 2) / measured.var()
    assert r2 > 0.5
    assert f"| Gaussian process |  | {r2:.3f} ±" in page.read_text()
    assert len(index_figures(splits)["parity"].axes[2].lines[1].get_xdata()) == 24
