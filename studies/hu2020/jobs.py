"""The study's one job, which scores the models and rewrites the page."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from mdgen.campaign.definition import Campaign, load_campaign
from mdgen.dataset.dataframes import load_dataset, load_failures
from mdgen.dataset.merge import merge_datasets
from mdgen.experiments.sciglass import load_sciglass
from mdgen.files import BUNDLED
from mdgen.models.md import validation
from mdgen.models.md.from_dataset import load_campaign_models
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.reference_dataset import batches
from mdgen.report.markdown import markdown_table, rewrite_blocks
from mdgen.report.parity import parity_figure
from studies.common.jobs import CLONE, run_job, save_figure, write_json
from studies.hu2020 import figures, measured, tables
from studies.hu2020.alternatives import held_out_misses
from studies.hu2020.comparison import compare_models, extend, made_of
from studies.hu2020.domain import PAPER_OXIDES
from studies.hu2020.replay import replay

_CONTROLS = ("reference-small", "reference-replicas", "reference-large", "reference-hu2020")


def write_study(out: str | Path, clone: Path = CLONE) -> None:
    """Study the batches and the shipped models of `clone`, and rewrite the page there.

    The JSON file `out` gets the scores of the paper's comparison, and every table as text.
    """
    dataset = Path(out).with_name("dataset.h5")
    merge_datasets(batches(clone), dataset, compact=True, force=True)
    campaign, runs = _campaign("reference"), load_dataset(dataset)
    training, unseen = (
        SimulatedGlasses.from_table(runs, split) for split in ("train", "validation")
    )
    shipped, potential = load_campaign_models(clone / "models"), campaign.potential
    unseen = made_of(unseen, training.oxides)

    comparison = compare_models(training, unseen, potential)
    extension = extend(training, unseen, potential, comparison.gbm_lasso)
    rows = measured.beside_predictions(load_sciglass(), shipped)
    domain, borosilicates = rows[rows["B2O3"] == 0], rows[rows["B2O3"] > 0]
    failed = len(load_failures(dataset))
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

    page = clone / "studies/hu2020/README.md"
    for name, figure in drawn():
        save_figure(figure, page, name, dpi=80)
    rewrite_blocks(page, blocks)
    scores = {split: validation.summary(each) for split, each in comparison.splits.items()}
    write_json(out, scores | {"tables": blocks})


def _campaign(name: str) -> Campaign:
    return load_campaign(BUNDLED / f"workflow/campaigns/{name}.yaml")


def _extent(
    campaign: Campaign, training: SimulatedGlasses, unseen: SimulatedGlasses, failed: int
) -> str:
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
    run_job(write_study)
