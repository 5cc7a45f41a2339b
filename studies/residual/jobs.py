"""The study's jobs: the search for settings, and the page."""

from pathlib import Path

from mdgen.experiments.sciglass import load_sciglass
from mdgen.report.markdown import rewrite_blocks
from studies.common.jobs import (
    read_json,
    run_job,
    save_figure,
    write_json,
)
from studies.common.shap_figure import shap_figure
from studies.residual.page import errors_figure, page_blocks
from studies.residual.samples import clean, split
from studies.residual.study import evaluate, search

PAGE = Path(__file__).with_name("README.md")


def write_settings(out: str) -> None:
    """Tune every model on the training glasses, and write the settings that were found."""
    write_json(out, search(split(clean(load_sciglass()))))


def write_page(out: str, settings_file: str) -> None:
    """Score the tuned models into `out`, and into the page's tables and figures."""
    settings = read_json(settings_file)
    outcome = evaluate(split(clean(load_sciglass())), settings)
    explained = {
        "Oxides": outcome.attributions["residual"],
        "Descriptors": outcome.attributions["descriptors"],
    }
    panels = {
        "All test rows, predicted density": outcome.test["without_density"],
        "Extrapolation, predicted density": outcome.extrapolation["without_density"],
    }
    figures = {
        "shap": shap_figure(explained, "SHAP value of the residual, GPa"),
        "errors": errors_figure(panels),
    }
    for name, figure in figures.items():
        save_figure(figure, PAGE, name, dpi=85)
    rewrite_blocks(PAGE, page_blocks(outcome.scores))
    write_json(out, outcome.scores)


if __name__ == "__main__":
    run_job(write_settings, write_page)
