"""Trains GBM-LASSO and the Gaussian process on labelled glasses."""

from collections import Counter
from importlib.metadata import version
from typing import Any

import numpy as np

from mdgen.chemistry.composition import system_name
from mdgen.constants import Floats
from mdgen.forcefield.potential import Potential
from mdgen.learn.boosting import GBMLassoRegressor
from mdgen.learn.boosting_settings import ModelSettings
from mdgen.learn.gaussian_process.regressor import GaussianProcessRegressor
from mdgen.learn.statistics import rms
from mdgen.models.md.covariance_terms import covariance_terms
from mdgen.models.md.descriptors import descriptors
from mdgen.models.md.features import ProcessFeatures
from mdgen.models.md.gaussian_process_model import ProcessModel, from_targets, relative, to_targets
from mdgen.models.md.gbm_lasso_model import LinearModel
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.ions import ion_table
from mdgen.properties import SIMULATED

#: A system with a larger share of the glasses is too much of the evidence to be held out whole.
_LARGEST_SYSTEM = 0.25
#: The relative scatter of one run's density, K and G, as fitted to the reference dataset's training
#: glasses, and the size of their boxes. It falls as the square root of that size.
_RUN_SCATTER, _REFERENCE_ATOMS = np.array([0.0075, 0.048, 0.033]), 2100
_PRIOR_GLASSES = 10  # with uncorrelated errors, so that a handful cannot claim a correlation of 1


def fit_gbm_lasso(
    glasses: SimulatedGlasses, potential: Potential, settings: ModelSettings
) -> LinearModel:
    """One cross-validated `GBMLassoRegressor` for each property, reduced to plain arrays.

    Folds hold whole `held_out_groups`. With a system's other glasses to lean on, cross-validation
    would favour so many iterations that new mixtures suffer.
    """
    table = ion_table(potential, glasses.oxides)
    fractions = glasses.fractions(table.oxides)
    features = descriptors(table, fractions)
    parameters, groups = settings.model_dump(exclude={"seed"}), held_out_groups(glasses)
    fits = [
        GBMLassoRegressor(**parameters, random_state=settings.seed).fit(features, values, groups)
        for values in glasses.values.T
    ]
    return LinearModel(
        training_fractions=fractions,
        training_values=glasses.values,
        provenance=_provenance([_boosting_summary(fit) for fit in fits])
        | {"settings": settings.model_dump()},
        table=table,
        coefficients=np.column_stack([fit.coef_ for fit in fits]),
        intercepts=np.array([fit.intercept_ for fit in fits]),
    )


def fit_process(glasses: SimulatedGlasses, atoms: float = _REFERENCE_ATOMS) -> ProcessModel:
    """One `GaussianProcessRegressor` each for molar volume, ln K and ln G.

    `atoms` is the size of the glasses' boxes, which tells how far their runs scatter.
    """
    fractions = glasses.fractions(glasses.oxides)
    features = ProcessFeatures.for_glasses(glasses.oxides, fractions)
    masses = features.atom_masses_g_mol(fractions)
    glass_of_run = np.repeat(np.arange(len(glasses)), glasses.replicas)
    inputs = features(fractions)[glass_of_run]
    groups = held_out_groups(glasses)[glass_of_run]
    labels = to_targets(np.concatenate(glasses.runs), masses[glass_of_run])
    terms = covariance_terms(features)
    fits = []
    for target, scatter in zip(labels.T, run_scatter(labels, atoms), strict=True):
        regressor = GaussianProcessRegressor(terms, same_units=True, expected_scatter=scatter)
        fits.append(regressor.fit(inputs, target, groups))
    processes = tuple(fit.posterior_.process for fit in fits)

    # For the record: the held-out errors and the fitted noise, in the units of density, K and G.
    basis = processes[0].basis
    values = glasses.values[basis]
    targets = to_targets(values, masses[basis])
    errors = np.column_stack([fit.held_out_errors_ for fit in fits])
    misses = from_targets(targets - errors, masses[basis]) - values
    noises = np.column_stack([x.scale * np.sqrt(x.noise_at(x.targets[basis])) for x in processes])
    run_noises = rms(values * relative(noises, targets))
    summaries = [
        {"cv_rmse": float(error), "run_noise": float(noise), "inflation": process.inflation}
        for error, noise, process in zip(rms(misses), run_noises, processes, strict=True)
    ]

    # The uncertainties of E and Poisson's ratio depend on how the errors of K and G go together.
    deviations = errors / np.column_stack([fit.held_out_stds_ for fit in fits])
    products = deviations[:, 1:].T @ deviations[:, 1:] + _PRIOR_GLASSES * np.eye(2)
    return ProcessModel(
        training_fractions=fractions,
        training_values=glasses.values,
        provenance=_provenance(summaries),
        features=features,
        processes=processes,
        moduli_correlation=float(products[0, 1] / np.sqrt(products.diagonal().prod())),
    )


def run_scatter(targets: Floats, atoms: float = _REFERENCE_ATOMS) -> Floats:
    """The standard deviations to expect between runs, for the three columns of `to_targets`."""
    return _RUN_SCATTER * [targets[:, 0].mean(), 1, 1] * np.sqrt(_REFERENCE_ATOMS / atoms)


def held_out_groups(glasses: SimulatedGlasses) -> np.ndarray:
    """A label for each glass, so that holding one label out mimics predicting a new system.

    Systems of three or more oxides are held out whole. A binary may be all that is known of its
    oxide, so its glasses go one at a time.
    """
    systems = [system_name(glass) for glass in glasses.compositions]
    sizes = Counter(systems)
    labels = []
    for row, (glass, system) in enumerate(zip(glasses.compositions, systems, strict=True)):
        held_out_whole = len(glass) > 2 and sizes[system] <= _LARGEST_SYSTEM * len(glasses)
        labels.append(system if held_out_whole else str(row))
    return np.array(labels)


def _provenance(fits: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "versions": {name: version(name) for name in ("mdgen", "numpy", "scikit-learn")},
        "fits": dict(zip(SIMULATED, fits, strict=True)),
    }


def _boosting_summary(fit: GBMLassoRegressor) -> dict[str, float | None]:
    errors = fit.cv_errors_
    return {
        "iterations": fit.n_iterations_,
        "descriptors_used": int(np.count_nonzero(fit.coef_)),
        "cv_rmse": float(np.sqrt(errors[fit.n_iterations_].mean())) if errors.size else None,
    }
