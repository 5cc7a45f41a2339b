# What editors and type checkers read in place of __init__.py, which imports each name on first use.

from mdgen.api.calibrate import calibrate as calibrate
from mdgen.api.campaign import campaign_status as campaign_status
from mdgen.api.campaign import init_campaign as init_campaign
from mdgen.api.campaign import plan_campaign as plan_campaign
from mdgen.api.elastic import elastic as elastic
from mdgen.api.fit import fit as fit
from mdgen.api.predict import predict as predict
from mdgen.api.quench import quench as quench
from mdgen.api.screen import screen as screen
from mdgen.api.speciation import train_speciation as train_speciation
from mdgen.api.structure import structure as structure
from mdgen.api.suggest import suggest as suggest
from mdgen.campaign.definition import load_campaign as load_campaign
from mdgen.chemistry.composition import formula_units as formula_units
from mdgen.chemistry.composition import parse_composition as parse_composition
from mdgen.chemistry.grids import grid as grid
from mdgen.chemistry.grids import random_glasses as random_glasses
from mdgen.dataset.add_analyses import analyse_datasets as analyse_datasets
from mdgen.dataset.dataframes import load_cooling_curve as load_cooling_curve
from mdgen.dataset.dataframes import load_dataset as load_dataset
from mdgen.dataset.dataframes import load_failures as load_failures
from mdgen.dataset.dataframes import load_structure as load_structure
from mdgen.dataset.dataframes import load_structure_curves as load_structure_curves
from mdgen.dataset.dataframes import replica_means as replica_means
from mdgen.dataset.dataframes import structure_columns as structure_columns
from mdgen.dataset.export import export_dataset as export_dataset
from mdgen.dataset.info import dataset_info as dataset_info
from mdgen.dataset.merge import merge_datasets as merge_datasets
from mdgen.dataset.verify import verify_dataset as verify_dataset
from mdgen.errors import InputError as InputError
from mdgen.errors import SimulationError as SimulationError
from mdgen.experiments.chalcogenides import load_chalcogenides as load_chalcogenides
from mdgen.experiments.sciglass import load_sciglass as load_sciglass
from mdgen.experiments.sciglass_extract import build_sciglass_extract as build_sciglass_extract
from mdgen.forcefield.potential import load_potential as load_potential
from mdgen.learn.boosting import GBMLassoRegressor as GBMLassoRegressor
from mdgen.learn.boosting_settings import ModelSettings as ModelSettings
from mdgen.learn.gaussian_process.regressor import (
    GaussianProcessRegressor as GaussianProcessRegressor,
)
from mdgen.learn.tree_stack import TreeStackRegressor as TreeStackRegressor
from mdgen.measure.structure.cooling import measure_cooling as measure_cooling
from mdgen.models.base_model import load_model as load_model
from mdgen.models.chalcogenides.load_and_train import (
    load_chalcogenide_model as load_chalcogenide_model,
)
from mdgen.models.chalcogenides.load_and_train import (
    train_chalcogenide_model as train_chalcogenide_model,
)
from mdgen.models.chalcogenides.transformer import ElementFeatures as ElementFeatures
from mdgen.models.md.from_dataset import train_models as train_models
from mdgen.models.md.transformer import ForceFieldDescriptors as ForceFieldDescriptors
from mdgen.models.reference_dataset import load_reference as load_reference
from mdgen.models.speciation.model import load_speciation as load_speciation
from mdgen.report.page.write import write_report as write_report
from mdgen.report.tables import scores_table as scores_table
from mdgen.report.validation import validate_models as validate_models
from mdgen.simulate.protocol import load_protocol as load_protocol
from mdgen.spreadsheets.read_compositions import read_compositions as read_compositions
from mdgen.workflow.launch import run_campaign as run_campaign
