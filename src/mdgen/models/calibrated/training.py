"""Calibrates the MD-trained model on SciGlass."""

from importlib.metadata import version

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit

from mdgen.chemistry.oxide_table import modelled_oxides
from mdgen.constants import Floats, Integers
from mdgen.errors import InputError
from mdgen.learn.statistics import Z_90
from mdgen.models.calibrated.extended_md_model import ExtendedMDModel
from mdgen.models.calibrated.features import DescribedGlasses, OxideConstants
from mdgen.models.calibrated.log_transforms import (
    PACKING,
    RATIO,
    YOUNG,
    observed_logarithm,
    observed_packing,
    observed_ratio,
    observed_young,
)
from mdgen.models.calibrated.model import (
    CalibratedModel,
    Calibration,
    spread_terms,
    trend_terms,
)
from mdgen.models.calibrated.residual_fit import ResidualPrior, fit_residual
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.properties import MECHANICAL, PROPERTIES

#: These, and the constants in `chemistry` and `fitting`, were chosen on the publications that
#: have no glass in the domain of Hu et al., on which the model is scored.
PRIORS = {
    "packing": ResidualPrior(
        trend=0.2, amplitude=0.07, length=1.0, least_noise=0.0012, centres=1200
    ),
    "young": ResidualPrior(
        trend=0.3, amplitude=0.3, length=1.5, least_noise=0.005, centres=900, passes=7
    ),
    "ratio": ResidualPrior(trend=0.3, amplitude=0.15, length=1.0, least_noise=0.02, centres=400),
}
CREDIT = (
    "Contains information from the SciGlass database, © 2019 EPAM Systems, which is made available "
    "under the Open Database License (ODbL), https://opendatacommons.org/licenses/odbl/1-0/"
)
_SMOOTHING = 0.05  # of the quantile loss, in ln(error)
_SPREAD_PENALTY = 3.0


def missing_columns(measured: pd.DataFrame) -> list[str]:
    """The oxides and properties that are to be learned, but have no column in `measured`."""
    properties = [key for key, row in PROPERTIES.items() if row.sciglass]
    return [name for name in (*modelled_oxides(), *properties) if name not in measured]


def fit_calibrated(
    md: ProcessModel, measured: pd.DataFrame, with_md: bool = True
) -> CalibratedModel:
    """Learn how real glasses differ from `md`, and any further property that SciGlass has.

    Parameters
    ----------
    measured
        Rows of `load_sciglass`.
    with_md
        False asks `md` about silica in place of every glass, to show what it adds.
    """
    if missing := missing_columns(measured):
        raise InputError(f"the measurements lack {', '.join(missing)}: build the extract again")
    chemistry = OxideConstants.of_known_oxides()
    simulated = ExtendedMDModel.of(md, chemistry)
    if not with_md:
        silica = np.eye(1, len(chemistry.oxides)).repeat(len(chemistry.oxides), axis=0)
        simulated = ExtendedMDModel(md, silica, simulated.most_additives)
    fractions = measured[list(chemistry.oxides)].to_numpy() / 100
    columns = {key: measured[key].to_numpy() for key in PROPERTIES if key in measured}
    glasses = chemistry.describe(fractions)
    sources = measured["publication"].factorize()[0]
    departures = simulated.departures(chemistry, fractions)
    calibrations, counts = {}, {}

    def calibrate(
        name: str, observed: Floats, departure: Floats, measurements: ArrayLike = 1
    ) -> None:
        rows = np.isfinite(observed)
        if not rows.any():
            raise InputError(f"no row has a measurement that '{name}' could be learned from")
        calibrations[name] = _fit_calibration(
            glasses[rows],
            observed[rows],
            departure[rows],
            sources[rows],
            prior=PRIORS.get(name) or _usual_prior(observed[rows]),
            measurements=np.broadcast_to(measurements, len(rows))[rows],
        )
        counts[name] = {"rows": int(rows.sum()), "publications": len(set(sources[rows]))}

    packing = observed_packing(columns, chemistry.packing_cm3_g(fractions))
    calibrate("packing", packing, departures[PACKING])
    calibrate("ratio", observed_ratio(columns), departures[RATIO])

    # A row that has only G still says something of E, through the K / G that was just learned.
    terms = trend_terms(glasses, departures[RATIO])
    ratio = departures[RATIO] + calibrations["ratio"].residual.evaluate(glasses, terms).shift
    moduli_measured = measured[["young_GPa", "shear_GPa"]].count(axis=1)
    calibrate("young", observed_young(columns, ratio), departures[YOUNG], moduli_measured)

    for key, row in PROPERTIES.items():
        if row.sciglass and key not in MECHANICAL:
            calibrate(key, observed_logarithm(columns, key), departure=np.zeros(len(measured)))

    provenance = {
        "credit": CREDIT,
        "md_glasses": len(md.training_fractions),
        "sciglass": counts,
        "versions": {name: version(name) for name in ("mdgen", "numpy", "scipy")},
    }
    return CalibratedModel(chemistry, simulated, calibrations, {}, provenance)


def _usual_prior(observed: Floats) -> ResidualPrior:
    """For a property that has no entry in `PRIORS`, from how much it varies between glasses.

    The proportions are about those that were chosen for density and E.
    """
    lower, upper = np.quantile(observed, [0.25, 0.75])
    spread = float(upper - lower) / 1.349  # a standard deviation that misprints do not move
    return ResidualPrior(
        trend=2 * spread, amplitude=spread, length=1.0, least_noise=spread / 60, centres=900
    )


def _fit_calibration(
    glasses: DescribedGlasses,
    observed: Floats,
    departure: Floats,
    sources: Integers,
    prior: ResidualPrior,
    measurements: ArrayLike,
) -> Calibration:
    """Learn what MD's `departure` leaves of one quantity, and how far off that is likely to be."""
    targets = observed - departure
    terms = trend_terms(glasses, departure)
    fit = fit_residual(glasses, terms, targets, sources, prior, measurements)
    misses = np.hypot(targets - fit.held_out, prior.least_noise)
    spread = _fit_spread(spread_terms(glasses, fit.held_out_support), misses, fit.shares)
    typical_slope = 2**0.5 * prior.amplitude / prior.length  # of the Gaussian process
    return Calibration(fit.residual, spread, drift=typical_slope)


def _fit_spread(terms: Floats, misses: Floats, shares: Floats) -> Floats:
    """The slopes of ln(std) for which `Z_90` std is the 90th percentile of the held-out misses.

    It is a quantile regression, so the size of the worst tenth has no say. More support never
    widens an interval.
    """
    logs = np.log(misses / Z_90)

    def loss(slopes: Floats) -> tuple[float, Floats]:
        excess = (logs - terms @ slopes) / _SMOOTHING
        pinball = _SMOOTHING * (np.logaddexp(0, excess) - 0.1 * excess)
        penalised = np.append(0, slopes[1:])  # the constant is free
        gradient = -(shares * (expit(excess) - 0.1)) @ terms + _SPREAD_PENALTY * penalised
        return shares @ pinball + _SPREAD_PENALTY / 2 * penalised @ penalised, gradient

    start = np.append(np.quantile(logs, 0.9), np.zeros(terms.shape[1] - 1))
    # The last slope is that of the support.
    bounds = [(None, None)] * (len(start) - 1) + [(None, 0)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
