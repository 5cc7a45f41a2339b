"""The study's jobs. Each split has its own, so an interrupted study keeps those that finished."""

from pathlib import Path

from mdgen.experiments.chalcogenides import load_chalcogenides
from mdgen.learn.tree_stack import TreeStackRegressor
from mdgen.report.markdown import rewrite_blocks
from studies.chalcogenide_index.page import index_figures, index_tables
from studies.chalcogenide_index.study import study_split
from studies.common.jobs import (
    cost_sentence,
    read_json,
    run_job,
    save_figure,
    write_timed_result,
)

PAGE = Path(__file__).with_name("README.md")


def run_split(out: str, kind: str, number: str) -> None:
    """Write the predictions of one split: ``random``, ``publication`` or ``films``."""
    result = study_split(load_chalcogenides(), kind, int(number), TreeStackRegressor())
    write_timed_result(out, result)


def write_page(*split_files: str) -> None:
    """Rewrite the page's tables and figures from the files of `run_split`."""
    splits = [read_json(file) for file in split_files]
    for name, figure in index_figures(splits).items():
        save_figure(figure, PAGE, name)
    rewrite_blocks(PAGE, index_tables(splits) | {"index-cost": cost_sentence(splits)})


if __name__ == "__main__":
    run_job(run_split, write_page)
