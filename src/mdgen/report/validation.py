"""Scores a campaign's models into ``validation.json`` and the parity figure."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

from mdgen.campaign.results_folder import PARITY_FILE
from mdgen.dataset.dataframes import load_dataset, load_failures
from mdgen.dataset.read import read_origin
from mdgen.dataset.variants import difference
from mdgen.errors import InputError
from mdgen.files import atomic_write, user_path
from mdgen.models.md import validation
from mdgen.models.md.from_dataset import base_run_ids, load_campaign_models, training_origin
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.results.campaigns import ValidationReport

FORMAT_VERSION = 1


def validate_models(
    dataset_path: str | Path,
    models_dir: str | Path,
    out_json: str | Path,
    figures_dir: str | Path,
    run_ids: Collection[str] | None = None,
) -> ValidationReport:
    """Score the models and baselines on their training glasses and on ``validation`` runs.

    Writes `out_json` and ``parity.png`` in `figures_dir`, also if there is no validation glass.
    `run_ids` is as for `train_models`.

    Returns
    -------
    dict
        What `out_json` holds. `mdgen.scores_table` turns it into text.
    """
    from mdgen.report.parity import parity_figure

    models = load_campaign_models(models_dir)
    run_ids = base_run_ids(dataset_path) if run_ids is None else run_ids
    runs = load_dataset(dataset_path, run_ids=run_ids)
    if differs := difference(
        training_origin(models[ProcessModel.KIND]), read_origin(dataset_path, run_ids=run_ids)
    ):
        name, learned, label = differs
        raise InputError(
            f"the model in {models_dir} learned from runs with {name} '{learned}', but "
            f"{dataset_path} was made with '{label.partition('#')[0]}', whose settings differ"
        )
    splits, left_out = validation.compare(models, SimulatedGlasses.from_table(runs, "validation"))
    report: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "models": {
            name: {key: value for key, value in model.provenance.items() if key != "origin"}
            for name, model in models.items()
        },
        "failed_runs": len(load_failures(dataset_path, run_ids=run_ids)),
        "left_out": left_out,
        "training": validation.summary(splits["training"]),
        "validation": None,
        "predictions": [],
    }
    if "validation" in splits:
        report["validation"] = validation.summary(splits["validation"])
        report["predictions"] = validation.glass_by_glass(splits["validation"])
    with atomic_write(user_path(figures_dir) / PARITY_FILE) as scratch:
        parity_figure(splits).savefig(scratch, dpi=130)
    with atomic_write(user_path(out_json)) as scratch:
        scratch.write_text(json.dumps(report, indent=2, allow_nan=False) + "\n")
    return cast(ValidationReport, report)
