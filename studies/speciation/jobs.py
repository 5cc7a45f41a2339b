"""The study's jobs: one on the paper's NMR table, and one on the reference dataset."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from mdgen.dataset.add_analyses import analyse_datasets
from mdgen.models.speciation.from_campaign import simulated_glasses
from mdgen.models.speciation.literature import read_literature
from mdgen.models.speciation.model import load_speciation
from mdgen.report.markdown import rewrite_blocks
from studies.common.jobs import (
    run_job,
    save_figure,
    write_json,
)
from studies.speciation import page
from studies.speciation.study import md_study, nmr_study

PAGE = Path(__file__).with_name("README.md")


def score_on_nmr(out: str, table: str) -> None:
    """Score every model on the paper's table, into `out` and the page."""
    glasses = read_literature(Path(table))
    with threadpool_limits(1):
        results = nmr_study(glasses)
    save_figure(page.nmr_figure(results), PAGE, "nmr")
    rewrite_blocks(PAGE, {"nmr": page.nmr_scores(results)})
    write_json(out, results)


def score_on_md(out: str, *datasets: str) -> None:
    """Score every model on simulated glasses, and list the shipped enthalpies."""
    analysed = Path(out).with_name("analysed.h5")
    analyse_datasets(datasets, analysed, compact=True, force=True)
    glasses, _ = simulated_glasses(analysed)
    shipped = load_speciation()
    with threadpool_limits(1):
        results = md_study(glasses, shipped)
    save_figure(page.md_figure(results), PAGE, "md")
    blocks = {"md": page.md_scores(results), "enthalpies": page.enthalpy_table(shipped)}
    rewrite_blocks(PAGE, blocks)
    write_json(out, results)


if __name__ == "__main__":
    run_job(score_on_nmr, score_on_md)
