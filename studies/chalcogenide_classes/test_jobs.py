"""The job that rewrites the page."""

from studies.chalcogenide_classes import jobs
from studies.common.jobs import write_json


def test_the_page_gets_the_tables_and_the_cost(tmp_path, monkeypatch):
    page = tmp_path / "README.md"
    page.write_text(
        "".join(f"<!-- begin class-{n} --><!-- end class-{n} -->" for n in ("all", "cost"))
    )
    monkeypatch.setattr(jobs, "PAGE", page)
    monkeypatch.setattr(jobs, "class_tables", lambda repeats: {"class-all": "a table"})
    write_json(tmp_path / "repeat.json", {"cpu_seconds": 90})
    jobs.write_page(tmp_path / "repeat.json")
    assert "a table" in page.read_text()
    assert "1.5 minutes" in page.read_text()
