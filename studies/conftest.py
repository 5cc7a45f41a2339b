"""The studies are tested on the same small tables as the models that they compare."""

import shutil

import pytest

from tests.models.chalcogenides.conftest import few, measured
from tests.models.speciation.conftest import amounts_of, constants, made_up, short_search

__all__ = ["amounts_of", "constants", "few", "made_up", "measured", "short_search"]


@pytest.fixture
def copied_page(tmp_path, monkeypatch):
    """Makes a study's module of jobs write to a copy of its page, and gives that copy."""

    def redirect(jobs):
        page = shutil.copyfile(jobs.PAGE, tmp_path / "README.md")
        monkeypatch.setattr(jobs, "PAGE", page)
        return page

    return redirect


@pytest.fixture
def drawn(tmp_path):
    """The names of the figures that were written beside the copied page."""
    return lambda: {figure.stem for figure in tmp_path.glob("figures/*.png")}
