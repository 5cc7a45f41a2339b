"""Melt-quench oxide glasses in LAMMPS and learn their density and elastic moduli."""

from importlib import import_module

# Public names load on first use, because every job and `mdgen --help` pay for start-up.
# Each also needs its line in __init__.pyi, which gives it a type.
_HOMES = {
    "InputError": "errors",
    "SimulationError": "errors",
    "parse_composition": "chemistry.composition",
    "formula_units": "chemistry.composition",
    "grid": "chemistry.grids",
    "random_glasses": "chemistry.grids",
    "load_potential": "forcefield.potential",
    "load_protocol": "simulate.protocol",
    "quench": "api.quench",
    "elastic": "api.elastic",
    "load_dataset": "dataset.dataframes",
    "load_failures": "dataset.dataframes",
    "load_structure": "dataset.dataframes",
    "load_cooling_curve": "dataset.dataframes",
    "load_structure_curves": "dataset.dataframes",
    "structure_columns": "dataset.dataframes",
    "analyse_datasets": "dataset.add_analyses",
    "replica_means": "dataset.dataframes",
    "dataset_info": "dataset.info",
    "export_dataset": "dataset.export",
    "merge_datasets": "dataset.merge",
    "verify_dataset": "dataset.verify",
    "load_reference": "models.reference_dataset",
    "load_sciglass": "experiments.sciglass",
    "build_sciglass_extract": "experiments.sciglass_extract",
    "init_campaign": "api.campaign",
    "plan_campaign": "api.campaign",
    "campaign_status": "api.campaign",
    "run_campaign": "workflow.launch",
    "load_campaign": "campaign.definition",
    "ModelSettings": "learn.boosting_settings",
    "train_models": "models.md.from_dataset",
    "validate_models": "report.validation",
    "scores_table": "report.tables",
    "load_model": "models.base_model",
    "GBMLassoRegressor": "learn.boosting",
    "ForceFieldDescriptors": "models.md.transformer",
    "GaussianProcessRegressor": "learn.gaussian_process.regressor",
    "read_compositions": "spreadsheets.read_compositions",
    "predict": "api.predict",
    "screen": "api.screen",
    "suggest": "api.suggest",
    "calibrate": "api.calibrate",
    "fit": "api.fit",
    "structure": "api.structure",
    "measure_cooling": "measure.structure.cooling",
    "write_report": "report.page.write",
    "train_speciation": "api.speciation",
    "load_speciation": "models.speciation.model",
    "load_chalcogenides": "experiments.chalcogenides",
    "load_chalcogenide_model": "models.chalcogenides.load_and_train",
    "train_chalcogenide_model": "models.chalcogenides.load_and_train",
    "ElementFeatures": "models.chalcogenides.transformer",
    "TreeStackRegressor": "learn.tree_stack",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mdgen' has no attribute '{name}'")
    return getattr(import_module(f"mdgen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
