"""What explains MD's error against SciGlass: ``python benchmarks/error_budget.py``.

Scales the predictions of `md` by each measured effect in turn, and writes the table of
docs/reference.md. Nothing is fitted to measurements.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from deviation import PAGE, changed_potentials

from mdgen import elastic, load_dataset, load_model, load_sciglass, load_structure
from mdgen.api.reference import batches
from mdgen.learn.baselines import baselines
from mdgen.learn.hu2020 import measured
from mdgen.learn.hu2020.domain import DOMAIN_OXIDES, in_domain
from mdgen.report.labels import in_unit
from mdgen.report.markdown import markdown_table, rewrite_blocks

CLONE = Path(__file__).parents[1]
PROPERTIES, OXIDES = list(measured.OUTLIER_SHARES), list(DOMAIN_OXIDES)
SILICA_MOL_PERCENT = {"75SiO2-15Na2O-10CaO": 75, "SiO2": 100}
RELAXED_GLASSES = 30


def runs_of(campaign):
    files = batches(CLONE, campaign)
    runs = pd.concat([load_dataset(file).assign(file=file) for file in files], ignore_index=True)
    return runs.fillna(dict.fromkeys(load_model("md").oxides, 0))


def cooling_factors(rows, reference):
    """`hu2020` over `standard`: linear in SiO2 between the two glasses, and constant beyond."""
    runs = pd.concat([reference, runs_of("reference-replicas"), runs_of("reference-hu2020")])
    means = runs.groupby(["protocol", "nominal_composition"])[PROPERTIES].mean()
    ratios = (means.loc["hu2020"] / means.loc["standard"]).loc[list(SILICA_MOL_PERCENT)]
    silica = list(SILICA_MOL_PERCENT.values())
    return np.column_stack([np.interp(rows["SiO2"], silica, ratios[name]) for name in PROPERTIES])


def cutoff_factors(rows, reference):
    """What relaxing with a cutoff of 12 Å does to stored glasses, as a linear law in mol%."""
    runs = reference.query("split == 'train'")
    runs = runs[in_domain(runs)].sort_values("run_id").sample(RELAXED_GLASSES, random_state=0)
    potential = changed_potentials()["Cutoff at 12 Å"]
    relaxed = pd.DataFrame(
        elastic(load_structure(run.file, run.run_id), potential=potential)
        for run in runs.itertuples()
    )
    ratios = relaxed[PROPERTIES].to_numpy() / runs[PROPERTIES].to_numpy()
    law = baselines(runs[OXIDES].to_numpy() / 100, ratios)["ridge"]
    return law(rows[OXIDES].to_numpy() / 100)


def scored(label, rows, predicted):
    cells = [label]
    for name, values in zip(PROPERTIES, predicted.T, strict=True):
        rmse = measured.errors(rows.assign(**{f"md:{name}": values}), "md", name)["trimmed_rmse"]
        bias = f"{(values / rows[name]).median() - 1:+.1%}".replace("-", "−")
        cells.append(f"{in_unit(name, rmse)} ({bias})")
    print(*cells, sep="  ", flush=True)
    return cells


def main():
    rows = measured.beside_predictions(load_sciglass(), {"md": load_model("md")})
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
