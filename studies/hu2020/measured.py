"""The paper's comparisons with experiment: SciGlass, and the Makishima-Mackenzie model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mdgen.learn.baselines import baselines
from mdgen.learn.statistics import rms
from mdgen.models.base_model import SimulationModel, with_young_and_poisson
from mdgen.models.makishima import makishima_mackenzie
from mdgen.properties import SIMULATED
from studies.hu2020.domain import DOMAIN_OXIDES, in_domain

#: The share of rows that the paper removed as outliers.
OUTLIER_SHARES = {"density_g_cm3": 77 / 4647, "young_GPa": 35 / 1010, "shear_GPa": 15 / 550}


def beside_predictions(
    sciglass: pd.DataFrame, models: Mapping[str, SimulationModel]
) -> pd.DataFrame:
    """The rows of the paper's domain and its borosilicates, with what each model makes of them.

    Predictions are in columns named ``predictor:property``. A quadratic ridge on the same MD
    glasses stands beside the models, and so does Makishima and Mackenzie's E, from the measured
    density and from the first model's.
    """
    first = next(iter(models.values()))
    rows = sciglass[in_domain(sciglass, {*DOMAIN_OXIDES, "B2O3"}.intersection(first.oxides))]
    fractions = rows[list(first.oxides)].to_numpy() / 100
    predicted = {
        name: model.predict_many(first.oxides, fractions, with_std=False)
        for name, model in models.items()
    }
    ridge = baselines(first.training_fractions, first.training_values)["quadratic-ridge"]
    predicted["quadratic-ridge"] = with_young_and_poisson(
        dict(zip(SIMULATED, ridge(fractions).T, strict=True))
    )
    columns = {f"{x}:{name}": predicted[x][name] for x in predicted for name in OUTLIER_SHARES}
    densities = {
        "measured": rows["density_g_cm3"].to_numpy(),
        "predicted": next(iter(predicted.values()))["density_g_cm3"],
    }
    for source, density in densities.items():
        moduli = makishima_mackenzie(first.oxides, fractions, density)
        columns[f"makishima-{source}:young_GPa"] = moduli["young_GPa"]
    return rows.assign(**columns)


def errors(rows: pd.DataFrame, predictor: str, name: str) -> dict[str, float]:
    """How a predictor misses the rows where `name` was measured.

    ``trimmed_rmse`` leaves out its largest misses, in the paper's share.
    """
    measured = rows[name].dropna()
    misses = (rows[f"{predictor}:{name}"] - measured).dropna().to_numpy()
    kept = len(misses) - round(OUTLIER_SHARES[name] * len(misses))
    return {
        "rows": len(misses),
        "rmse": float(rms(misses)),
        "trimmed_rmse": float(rms(np.sort(np.abs(misses))[:kept])),
        "mean_error": float(misses.mean()),
        "median_relative_error": float(np.median(np.abs(misses) / measured.to_numpy())),
    }
