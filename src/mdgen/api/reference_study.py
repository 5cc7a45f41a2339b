"""Repeats the study of Hu et al. on the reference dataset, and writes docs/validation.md.

The workflow runs ``python -m mdgen.api.reference_study CLONE OUT``.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mdgen.api.reference import batches
from mdgen.api.training import load_campaign_models
from mdgen.campaign.definition import Campaign, load_campaign
from mdgen.dataset.tables import load_dataset, load_failures
from mdgen.experiments.sciglass import load_sciglass
from mdgen.files import BUNDLED, atomic_write
from mdgen.learn import validation
from mdgen.learn.glasses import Glasses
from mdgen.learn.hu2020 import measured
from mdgen.learn.hu2020.alternatives import held_out_misses
from mdgen.learn.hu2020.comparison import compare_models, extend, made_of
from mdgen.learn.hu2020.domain import PAPER_OXIDES
from mdgen.learn.replay import replay
from mdgen.report.hu2020 import figures, tables
from mdgen.report.markdown import markdown_table, rewrite_blocks
from mdgen.report.parity import parity_figure

_CONTROLS = ("reference-small", "reference-replicas", "reference-large", "reference-hu2020")


def write_study(clone: Path, out: Path) -> None:
    """Study what `retrain_reference` left in `out`, and rewrite the page and figures in `clone`.

    ``study.json`` in `out` gets the scores of the paper's comparison, and every table as text.
    """
    campaign, runs = _campaign("reference"), load_dataset(out / "dataset.h5")
    training, unseen = (Glasses.from_table(runs, split) for split in ("train", "validation"))
    shipped, potential = load_campaign_models(out / "models"), campaign.potential
    unseen = made_of(unseen, training.oxides)

    comparison = compare_models(training, unseen, potential)
    extension = extend(training, unseen, potential, comparison.gbm_lasso)
    rows = measured.beside_predictions(load_sciglass(), shipped)
    domain, borosilicates = rows[rows["B2O3"] == 0], rows[rows["B2O3"] > 0]
    failed = len(load_failures(out / "dataset.h5"))
    blocks = {
        "extent": _extent(campaign, training, unseen, failed),
        "training": tables.model_scores(comparison, "training"),
        "validation": tables.model_scores(comparison, "validation"),
        "descriptors": tables.selected_descriptors(comparison.gbm_lasso),
        "extension": tables.extension_scores(extension),
        "shipped": tables.shipped_scores(shipped, unseen),
        "alternatives": tables.alternatives(held_out_misses(training, potential), training),
        "experiment": tables.against_experiment(domain, with_paper=True),
        "borosilicates": tables.against_experiment(borosilicates, with_paper=False),
        "makishima": tables.against_makishima(domain),
        "controls": _controls(clone, runs),
        "replay": tables.NO_VALIDATION,
    }
    if len(unseen):
        blocks["replay"] = tables.replay_scores(replay(training, unseen), len(unseen))

    def drawn() -> Iterator[tuple[str, Figure]]:
        yield "parity", parity_figure(comparison.splits)
        yield "residuals", figures.residuals_figure(comparison.splits["training"])
        yield "boron", figures.boron_figure(extension, training)
        yield "experiment", figures.experiment_figure(domain)
        yield "yttria", figures.yttria_figure(shipped, training)

    for name, figure in drawn():
        with atomic_write(clone / f"docs/figures/validation-{name}.png") as scratch:
            figure.savefig(scratch, dpi=80)
    rewrite_blocks(clone / "docs/validation.md", blocks)
    scores = {split: validation.summary(each) for split, each in comparison.splits.items()}
    with atomic_write(out / "study.json") as scratch:
        scratch.write_text(json.dumps(scores | {"tables": blocks}, indent=2) + "\n")


def _campaign(name: str) -> Campaign:
    return load_campaign(BUNDLED / f"workflow/campaigns/{name}.yaml")


def _extent(campaign: Campaign, training: Glasses, unseen: Glasses, failed: int) -> str:
    """How much of the campaign is there."""
    planned = Counter(
        (glass.split, set(glass.units) <= set(PAPER_OXIDES))
        for glass in campaign.glasses
        if not glass.replica
    )
    rows = []
    for label, split, glasses in (
        ("Training", "train", training),
        ("Validation", "validation", unseen),
    ):
        papers = len(made_of(glasses, PAPER_OXIDES))
        counts = (papers, planned[split, True]), (len(glasses) - papers, planned[split, False])
        rows.append([label, *(f"{have} of {wanted}" for have, wanted in counts)])
    done, total = training.replicas.sum() + unseen.replicas.sum(), len(campaign.glasses)
    extent = f"These figures rest on {done} of the campaign's {total} runs; {failed} failed."
    if done + failed < total:
        extent = f"**{extent}** The other {total - done - failed} are still to be simulated."
    header = ["Glasses", "Of the paper's 12 oxides", "With B2O3, ZrO2, MgO, BaO or TiO2"]
    return f"{extent}\n\n{markdown_table(header, rows)}"


def _controls(clone: Path, reference_runs: pd.DataFrame) -> str:
    """The control campaigns' runs, wherever they are: one of them is also a reference run."""
    files = [file for name in _CONTROLS for file in batches(clone, name)]
    runs = pd.concat([reference_runs, *map(load_dataset, files)]).drop_duplicates("run_id")
    settings = {}
    for campaign in map(_campaign, _CONTROLS):
        own = runs["run_id"].isin([campaign.recipe(glass).name for glass in campaign.glasses])
        settings[f"`{campaign.config.protocol}`, {campaign.config.atoms:,}"] = runs[own]
    return tables.controls(settings, dict.fromkeys(glass.nominal for glass in campaign.glasses))


if __name__ == "__main__":
    write_study(*map(Path, sys.argv[1:]))
