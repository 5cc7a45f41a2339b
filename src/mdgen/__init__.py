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
    "load_dataset": "dataset.tables",
    "load_failures": "dataset.tables",
    "load_structure": "dataset.tables",
    "load_cooling_curve": "dataset.tables",
    "load_structure_curves": "dataset.tables",
    "structure_columns": "dataset.tables",
    "analyse_datasets": "dataset.add_analyses",
    "replica_means": "dataset.tables",
    "dataset_info": "dataset.info",
    "export_dataset": "dataset.export",
    "merge_datasets": "dataset.merge",
    "verify_dataset": "dataset.verify",
    "load_reference": "models.reference",
    "load_sciglass": "experiments.sciglass",
    "build_sciglass_extract": "experiments.extract",
    "init_campaign": "api.campaign",
    "plan_campaign": "api.campaign",
    "campaign_status": "api.campaign",
    "run_campaign": "workflow.launch",
    "load_campaign": "campaign.definition",
    "ModelSettings": "learn.boosting_settings",
    "train_models": "models.md.from_dataset",
    "validate_models": "report.validation",
    "scores_table": "report.tables",
    "load_model": "models.model",
    "GBMLassoRegressor": "learn.boosting",
    "ForceFieldDescriptors": "models.md.transformer",
    "GaussianProcessRegressor": "learn.gaussian_process",
    "read_compositions": "spreadsheets.table",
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
    "load_chalcogenide_model": "models.chalcogenides.files",
    "train_chalcogenide_model": "models.chalcogenides.files",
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
