"""Calibrates the MD-trained model on SciGlass."""

from importlib.metadata import version

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit

from mdgen.learn.statistics import Z_90
from mdgen.models.calibrated.chemistry import OxideConstants
from mdgen.models.calibrated.fitting import ResidualPrior, fit_residual
from mdgen.models.calibrated.model import (
    CalibratedModel,
    Calibration,
    spread_terms,
    trend_terms,
)
from mdgen.models.calibrated.quantities import (
    PACKING,
    QUANTITIES,
    RATIO,
    YOUNG,
    observed_packing,
    observed_ratio,
    observed_young,
)
from mdgen.models.calibrated.simulated import ExtendedMDModel
from mdgen.models.md.process_model import ProcessModel
from mdgen.models.model import PREDICTED
from mdgen.units import Floats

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


def fit_calibrated(
    md: ProcessModel, measured: pd.DataFrame, with_md: bool = True
) -> CalibratedModel:
    """Learn how real glasses differ from `md`.

    Parameters
    ----------
    measured
        Rows of `load_sciglass`.
    with_md
        False asks `md` about silica in place of every glass, to show what it adds.
    """
    chemistry = OxideConstants.of_known_oxides()
    simulated = ExtendedMDModel.of(md, chemistry)
    if not with_md:
        silica = np.eye(1, len(chemistry.oxides)).repeat(len(chemistry.oxides), axis=0)
        simulated = ExtendedMDModel(md, silica, simulated.most_additives)
    fractions = measured[list(chemistry.oxides)].to_numpy() / 100
    columns = {name: measured[name].to_numpy() for name in PREDICTED if name in measured}
    glasses, sources = chemistry.describe(fractions), measured["publication"].factorize()[0]
    departures = simulated.departures(chemistry, fractions)
    calibrations, counts = {}, {}

    def calibrate(index: int, observed: Floats, measurements: ArrayLike = 1) -> None:
        name, rows = QUANTITIES[index], np.isfinite(observed)
        targets = (observed - departures[index])[rows]
        terms = trend_terms(glasses[rows], departures[index, rows])
        behind = np.broadcast_to(measurements, len(rows))[rows]
        fit = fit_residual(glasses[rows], terms, targets, sources[rows], PRIORS[name], behind)
        misses = np.hypot(targets - fit.held_out, PRIORS[name].least_noise)
        spread = _fit_spread(spread_terms(glasses[rows], fit.held_out_support), misses, fit.shares)
        slope = 2**0.5 * PRIORS[name].amplitude / PRIORS[name].length  # the process's typical one
        calibrations[name] = Calibration(fit.residual, spread, drift=slope)
        counts[name] = {"rows": len(targets), "publications": len(set(sources[rows]))}

    calibrate(PACKING, observed_packing(columns, chemistry.packing_cm3_g(fractions)))
    calibrate(RATIO, observed_ratio(columns))
    terms = trend_terms(glasses, departures[RATIO])
    ratio = departures[RATIO] + calibrations["ratio"].residual.evaluate(glasses, terms).shift
    calibrate(
        YOUNG, observed_young(columns, ratio), measured[["young_GPa", "shear_GPa"]].count(axis=1)
    )
    provenance = {
        "credit": CREDIT,
        "md_glasses": len(md.training_fractions),
        "sciglass": counts,
        "versions": {name: version(name) for name in ("mdgen", "numpy", "scipy")},
    }
    return CalibratedModel(chemistry, simulated, calibrations, {}, provenance)


def _fit_spread(terms: Floats, misses: Floats, shares: Floats) -> Floats:
    """The slopes of ln(std) for which `Z_90` std is the 90th percentile of the held-out misses.

    It is a quantile regression, so the size of the worst tenth has no say. More support never
    widens an interval.
    """
    logs = np.log(misses / Z_90)

    def loss(slopes: Floats) -> tuple[float, Floats]:
        excess = (logs - terms @ slopes) / _SMOOTHING
        pinball = _SMOOTHING * (np.logaddexp(0, excess) - 0.1 * excess)
        penalised = np.append(0, slopes[1:])
        gradient = -(shares * (expit(excess) - 0.1)) @ terms + _SPREAD_PENALTY * penalised
        return shares @ pinball + _SPREAD_PENALTY / 2 * penalised @ penalised, gradient

    start = np.append(np.quantile(logs, 0.9), np.zeros(terms.shape[1] - 1))
    bounds = [(None, None)] * (len(start) - 1) + [(None, 0)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
