"""The study's jobs: the scores of the shipped model's method, and the page."""

from pathlib import Path

import pandas as pd

from mdgen.experiments.sciglass import load_sciglass
from mdgen.files import atomic_write
from mdgen.models.calibrated.model import CalibratedModel
from mdgen.models.model_file import read_model
from mdgen.report.markdown import rewrite_blocks
from studies.calibrated import study
from studies.calibrated.page import page_blocks, parity_figure
from studies.common.jobs import (
    CLONE,
    read_json,
    run_job,
    save_figure,
    write_json,
)
from studies.hu2020.domain import in_domain

PAGE = Path(__file__).with_name("README.md")


def write_scores(scores_file: str, held_out_file: str) -> None:
    """Write the scores, and a table with a held-out prediction of each row of SciGlass."""
    model = read_model(CLONE / "models/calibrated.npz", CalibratedModel)
    md, measured = model.simulated.model, load_sciglass()
    domain = measured[in_domain(measured)]
    folds = study.by_publication(md, measured)
    held_out = folds["calibrated"].sort_index()
    scores = {
        "md_glasses": model.provenance["md_glasses"],
        "md_weights": model.md_weights,
        "domain": study.summary(domain, folds),
        "all": study.summary(measured, folds),
        "in_range": study.summary(measured[held_out["in_training_range"]], folds),
        "out_of_range": study.summary(measured[~held_out["in_training_range"]], folds),
        "simple": study.summary(domain, study.from_simple_glasses(md, measured)),
        "few": study.summary(domain, study.from_few_publications(md, measured)),
    }
    with atomic_write(Path(held_out_file)) as scratch:
        held_out.to_csv(scratch, index=False, float_format="%.6g")
    write_json(scores_file, scores)


def write_page(scores_file: str, held_out_file: str) -> None:
    """Rewrite the page's tables and its figure from the files of `write_scores`."""
    rewrite_blocks(PAGE, page_blocks(read_json(scores_file)))
    measured, held_out = load_sciglass(), pd.read_csv(held_out_file)
    rows = in_domain(measured)
    save_figure(parity_figure(measured[rows], held_out[rows]), PAGE, "parity")


if __name__ == "__main__":
    run_job(write_scores, write_page)
