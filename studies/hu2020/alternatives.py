"""The Gaussian process beside other designs, scored on training glasses alone."""

import numpy as np
from sklearn.preprocessing import minmax_scale

from mdgen.constants import Floats
from mdgen.forcefield.potential import Potential
from mdgen.learn.baselines import baselines
from mdgen.learn.gaussian_process.covariance_function import CovarianceTerm
from mdgen.learn.gaussian_process.regressor import GaussianProcessRegressor
from mdgen.models.md.covariance_terms import covariance_terms
from mdgen.models.md.descriptors import descriptor_names, descriptors
from mdgen.models.md.features import ProcessFeatures
from mdgen.models.md.gaussian_process_model import from_targets, relative, to_targets
from mdgen.models.md.glasses import SimulatedGlasses
from mdgen.models.md.ions import ion_table
from mdgen.models.md.training import held_out_groups, run_scatter


def held_out_misses(glasses: SimulatedGlasses, potential: Potential) -> dict[str, Floats]:
    """By design, each glass's prediction without its `held_out_groups` minus its MD value.

    Shapes are (glasses, 3).
    """
    table = ion_table(potential, glasses.oxides)
    fractions, groups = glasses.fractions(table.oxides), held_out_groups(glasses)
    features = ProcessFeatures.for_glasses(table.oxides, fractions)
    own, masses = features(fractions), features.atom_masses_g_mol(fractions)
    # The 46 descriptors that are no products of others, brought to the size of the features.
    papers = descriptors(table, fractions)[:, ["*" not in x for x in descriptor_names(table)]]
    inputs = np.hstack([own, np.ptp(own, axis=0).max() * minmax_scale(papers)])
    shares, plain = features.shares, range(own.shape[1], inputs.shape[1])

    def held_out(terms: list[CovarianceTerm], targets: Floats, scatters: Floats) -> Floats:
        process = GaussianProcessRegressor(terms, same_units=True, max_basis=len(glasses))
        errors = [
            process.set_params(expected_scatter=scatter).fit(inputs, each, groups).held_out_errors_
            for each, scatter in zip(targets.T, scatters, strict=True)
        ]
        return targets - np.column_stack(errors)

    chosen = covariance_terms(features)
    designs = {
        "As shipped": chosen,
        "With the descriptors added": [*chosen, CovarianceTerm([plain], [plain])],
        "On the amounts alone": [CovarianceTerm(linear=[shares]), CovarianceTerm(smooth=[shares])],
        "On the descriptors alone": [
            CovarianceTerm(linear=[plain]),
            CovarianceTerm(smooth=[plain]),
        ],
    }
    targets = to_targets(glasses.values, masses)
    scatters = run_scatter(targets)
    predicted = {
        name: from_targets(held_out(terms, targets, scatters), masses)
        for name, terms in designs.items()
    }
    direct = (glasses.values * relative(np.broadcast_to(scatters, targets.shape), targets)).mean(0)
    predicted["Learning density, K and G directly"] = held_out(chosen, glasses.values, direct)
    ridge = predicted["Quadratic ridge"] = np.empty_like(targets)
    for group in np.unique(groups):
        out = groups == group
        fitted = baselines(fractions[~out], glasses.values[~out])["quadratic-ridge"]
        ridge[out] = fitted(fractions[out])
    return {name: values - glasses.values for name, values in predicted.items()}
