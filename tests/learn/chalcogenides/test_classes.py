"""Classes, sampling and the report of the classification study."""

import json
from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mdgen.api import chalcogenide_studies
from mdgen.learn.chalcogenides.labels import MISSING, classify, terciles
from mdgen.learn.chalcogenides.sampling import neighbour_batches


@given(st.lists(st.integers(0, 10**6), min_size=3, max_size=60, unique=True))
def test_terciles_make_equal_classes_and_keep_gaps(numbers):
    values = np.array([*numbers, np.nan])[:, None]
    labels = classify(values, terciles(values))[:, 0]
    assert labels[-1] == MISSING
    assert np.ptp(np.bincount(labels[:-1], minlength=3)) <= 1


def test_a_batch_holds_the_nearest_classes_equally():
    labels = np.repeat(np.arange(40), np.arange(1, 41))[:, None]
    batches = neighbour_batches(labels, lambda rows: labels[rows], np.random.default_rng(0), 0)
    seen = set()
    for batch in islice(batches, 40):
        classes, counts = np.unique(labels[batch], return_counts=True)
        assert np.ptp(classes) == 15
        assert counts.tolist() == [4] * 16
        seen |= {*classes}
    assert len(seen) == 40


def test_a_report_rewrites_the_page_only_in_the_clone(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "mdgen.report.chalcogenide_classes.class_tables", lambda jobs: {"class-all": "a table"}
    )
    (job := tmp_path / "job.json").write_text(json.dumps({"cpu_seconds": 90}))
    blank = "".join(f"<!-- begin class-{n} --><!-- end class-{n} -->" for n in ("all", "cost"))
    pages = [tmp_path / folder / "docs/chalcogenides.md" for folder in ("user", "clone")]
    monkeypatch.setattr(chalcogenide_studies, "PAGE", pages[1])
    for page in pages:
        page.parent.mkdir(parents=True)
        page.write_text(blank)
    for page in pages:
        assert [each.read_text() for each in pages] == [blank, blank]
        monkeypatch.chdir(page.parents[1])
        chalcogenide_studies.report_classes("out.md", str(job))
        assert "1.5 minutes" in (page.parents[1] / "out.md").read_text()
    assert "a table" in pages[1].read_text()
