"""What explains MD's error against SciGlass: ``python -m studies.hu2020.error_budget``.

Scales the predictions of `md` by each measured effect in turn, and writes the table of
this study's page. Nothing is fitted to measurements.
"""

import numpy as np
import pandas as pd

from mdgen.api.elastic import elastic
from mdgen.constants import Floats
from mdgen.dataset.dataframes import load_dataset, load_structure
from mdgen.experiments.sciglass import load_sciglass
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.learn.baselines import baselines
from mdgen.models.base_model import load_model
from mdgen.models.md.gaussian_process_model import ProcessModel
from mdgen.models.model_file import read_model
from mdgen.models.reference_dataset import batches
from mdgen.report.labels import in_unit
from mdgen.report.markdown import markdown_table, rewrite_blocks
from studies.common.jobs import CLONE
from studies.hu2020 import measured
from studies.hu2020.domain import DOMAIN_OXIDES, in_domain

PAGE = CLONE / "studies/hu2020/README.md"
PROPERTIES, OXIDES = list(measured.OUTLIER_SHARES), list(DOMAIN_OXIDES)
SILICA_MOL_PERCENT = {"75SiO2-15Na2O-10CaO": 75, "SiO2": 100}
RELAXED_GLASSES = 30


def runs_of(campaign: str) -> pd.DataFrame:
    files = batches(CLONE, campaign)
    runs = pd.concat([load_dataset(file).assign(file=file) for file in files], ignore_index=True)
    return runs.fillna(dict.fromkeys(load_model("md").oxides, 0))


def cooling_factors(rows: pd.DataFrame, reference: pd.DataFrame) -> Floats:
    """`hu2020` over `standard`: linear in SiO2 between the two glasses, and constant beyond."""
    runs = pd.concat([reference, runs_of("reference-replicas"), runs_of("reference-hu2020")])
    means = runs.groupby(["protocol", "nominal_composition"])[PROPERTIES].mean()
    ratios = (means.loc["hu2020"] / means.loc["standard"]).loc[list(SILICA_MOL_PERCENT)]
    silica = list(SILICA_MOL_PERCENT.values())
    return np.column_stack([np.interp(rows["SiO2"], silica, ratios[name]) for name in PROPERTIES])


def cutoff_factors(rows: pd.DataFrame, reference: pd.DataFrame) -> Floats:
    """What relaxing with a cutoff of 12 Å does to stored glasses, as a linear law in mol%."""
    runs = reference.query("split == 'train'")
    runs = runs[in_domain(runs)].sort_values("run_id").sample(RELAXED_GLASSES, random_state=0)
    potential = Potential(**load_potential("teter").model_dump() | {"cutoff_A": 12})
    relaxed = pd.DataFrame(
        elastic(load_structure(run.file, run.run_id), potential=potential)
        for run in runs.itertuples()
    )
    ratios = relaxed[PROPERTIES].to_numpy() / runs[PROPERTIES].to_numpy()
    law = baselines(runs[OXIDES].to_numpy() / 100, ratios)["ridge"]
    return law(rows[OXIDES].to_numpy() / 100)


def scored(label: str, rows: pd.DataFrame, predicted: Floats) -> list[str]:
    cells = [label]
    for name, values in zip(PROPERTIES, predicted.T, strict=True):
        rmse = measured.errors(rows.assign(**{f"md:{name}": values}), "md", name)["trimmed_rmse"]
        bias = f"{(values / rows[name]).median() - 1:+.1%}".replace("-", "−")
        cells.append(f"{in_unit(name, rmse)} ({bias})")
    print(*cells, sep="  ", flush=True)
    return cells


def main() -> None:
    md = read_model(CLONE / "models/md.npz", ProcessModel)
    rows = measured.beside_predictions(load_sciglass(), {"md": md})
    rows = rows[in_domain(rows[[*OXIDES, "B2O3"]])]
    shipped = rows[[f"md:{name}" for name in PROPERTIES]].to_numpy()
    reference = runs_of("reference")
    cooled = shipped * cooling_factors(rows, reference)
    steps = {
        "`md` as shipped": shipped,
        "Cooled as in the paper": cooled,
        "And relaxed with a cutoff of 12 Å": cooled * cutoff_factors(rows, reference),
    }
    header = ["RMSE without outliers (median error)", "Density, g/cm³", "E, GPa", "G, GPa"]
    table = [scored(label, rows, predicted) for label, predicted in steps.items()]
    rewrite_blocks(PAGE, {"budget": markdown_table(header, table)})


if __name__ == "__main__":
    main()
