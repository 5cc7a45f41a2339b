"""The study's jobs. Each repeat has its own, so an interrupted study keeps those that finished."""

from pathlib import Path

from mdgen.experiments.chalcogenides import load_chalcogenides
from mdgen.report.markdown import rewrite_blocks
from studies.chalcogenide_classes.page import class_tables
from studies.common.jobs import (
    cost_sentence,
    read_json,
    run_job,
    write_timed_result,
)

PAGE = Path(__file__).with_name("README.md")


def run_repeat(out: str, elements: str, repeat: str) -> None:
    """Write the scores of one repeat, on ``five`` elements or on ``all``."""
    # Imported here, so that a missing PyTorch is reported as a message.
    from studies.chalcogenide_classes.study import study_all_elements, study_five_elements

    study = study_five_elements if elements == "five" else study_all_elements
    scores = study(load_chalcogenides(), int(repeat))
    write_timed_result(out, {"elements": elements, "scores": scores})


def write_page(*repeat_files: str) -> None:
    """Rewrite the page's tables from the files of `run_repeat`."""
    repeats = [read_json(file) for file in repeat_files]
    rewrite_blocks(PAGE, class_tables(repeats) | {"class-cost": cost_sentence(repeats)})


if __name__ == "__main__":
    run_job(run_repeat, write_page)
