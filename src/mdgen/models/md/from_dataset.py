"""Trains the two models of a campaign on its dataset, and reads them back."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from mdgen.dataset.dataframes import load_dataset, load_failures
from mdgen.dataset.read import read_origin
from mdgen.dataset.variants import VARIANTS, Origin, difference
from mdgen.errors import InputError
from mdgen.files import user_path
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.models.base_model import LINEAR_FILE, PROCESS_FILE, SimulationModel
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.models.md.gbm_lasso_model import LinearModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.training import fit_gbm_lasso, fit_process
from mdgen.models.model_file import read_model
from mdgen.simulate.protocol import Protocol


def train_models(
    dataset_path: str | Path,
    potential: str | Path | Potential,
    settings: ModelSettings,
    models_dir: str | Path,
    run_ids: Collection[str] | None = None,
) -> Path:
    """Train the Gaussian process and GBM-LASSO on a dataset's good ``train`` runs.

    Parameters
    ----------
    potential
        The one that made the dataset; another is refused. The descriptors are built from it.
    run_ids
        Use only these runs. By default, all but those of a campaign's sweeps.

    Returns
    -------
    Path
        The Gaussian process's file in `models_dir`. ``gbm-lasso.npz`` lies beside it.
    """
    if not isinstance(potential, Potential):
        potential = load_potential(potential)
    run_ids = base_run_ids(dataset_path) if run_ids is None else run_ids
    runs = load_dataset(dataset_path, run_ids=run_ids)
    glasses = SimulatedGlasses.from_table(runs, "train")
    if not len(glasses):
        failed = (load_failures(dataset_path, run_ids=run_ids)["split"] == "train").sum()
        raise InputError(f"{dataset_path} has no good training run to learn from ({failed} failed)")
    origin = read_origin(dataset_path, run_ids=run_ids)
    all_units = [units for _, made in origin.potentials for units in made]
    if differs := difference(origin, Origin([(potential, all_units)], [], [])):
        raise InputError(
            f"{dataset_path} was made with potential '{differs[1]}', whose parameters differ "
            f"from those of the given '{potential.name}'"
        )
    models = {
        LINEAR_FILE: fit_gbm_lasso(glasses, potential, settings),
        PROCESS_FILE: fit_process(glasses, runs.loc[runs["split"] == "train", "atoms"].median()),
    }
    made_with = {
        "potential": potential.name,
        "data": {name: str(runs[name].iloc[0]) for name in VARIANTS},
        "origin": {
            "potential": potential.model_dump(mode="json"),
            "protocol": origin.protocols[0].model_dump(mode="json"),
            "measurement": origin.measurements[0],
        },
    }
    folder = user_path(models_dir)
    for name, model in models.items():
        replace(model, provenance=model.provenance | made_with).save(folder / name)
    return folder / PROCESS_FILE


def load_campaign_models(models_dir: str | Path) -> dict[str, SimulationModel]:
    """The two models that `train_models` wrote, by their names in ``validation.json``."""
    process = read_model(user_path(models_dir) / PROCESS_FILE, ProcessModel)
    linear = read_model(user_path(models_dir) / LINEAR_FILE, LinearModel)
    if process.training_values.tolist() != linear.training_values.tolist():
        raise InputError(f"the models in {models_dir} learned from different runs: train again")
    return {model.KIND: model for model in (process, linear)}


def base_run_ids(dataset_path: str | Path) -> list[str]:
    """The dataset's runs, good or failed, that belong to no sweep."""
    tables = load_dataset(dataset_path, allow_mixed=True), load_failures(dataset_path)
    return [run for each in tables for run in each.loc[each["variant"] == "base", "run_id"]]


def training_origin(model: SimulationModel) -> Origin:
    """What made the runs that `model` learned from. One that saw no dataset fits any."""
    if not (stored := model.provenance.get("origin")):
        return Origin([], [], [])
    glasses = [
        {oxide: x for oxide, x in zip(model.oxides, row, strict=True) if x}
        for row in model.training_fractions.tolist()
    ]
    return Origin(
        [(Potential.model_validate(stored["potential"]), glasses)],
        [Protocol.model_validate(stored["protocol"])],
        [stored["measurement"]],
    )
