"""Datasets for the report. A real glass lends its structure; the properties are made up."""

from dataclasses import replace
from pathlib import Path

import ase.io
import numpy as np
import pytest

import mdgen
from mdgen.chemistry.composition import formula_units
from mdgen.dataset.read import read_rows
from mdgen.dataset.rows import Row
from mdgen.dataset.write import write_dataset
from mdgen.files import BUNDLED
from mdgen.models.reference_dataset import batches
from mdgen.runs.analysis import analyse
from mdgen.runs.record import Attempt
from mdgen.structure_files.boxes import periodic_box


@pytest.fixture(scope="session")
def make_row():
    real = next(read_rows(batches(BUNDLED)[0])).record
    small = periodic_box(ase.io.read(Path(__file__).parents[1] / "data/na2o25_sio2_75.extxyz"))
    analysis = analyse(real)

    def make(text, *, split="train", variant="base", shift=0.0, failed="", atoms=2100, **settings):
        """Density is 2.2 + x(Na2O) + 2 x(CaO) + 0.02 per replica + `shift`."""
        glass = mdgen.parse_composition(text)
        recipe = replace(real.recipe, units=formula_units(glass, atoms), **settings)
        density = 2.2 + glass.get("Na2O", 0) + 2 * glass.get("CaO", 0) + 0.02 * recipe.replica
        values = np.array([1, 20, 12, 30, 0.1]) * (density + shift)
        names = ("density_g_cm3", "bulk_GPa", "shear_GPa", "young_GPa", "poisson")
        made = replace(real.glass, box=small, properties=dict(zip(names, values, strict=True)))
        record = replace(real, recipe=recipe, run_id=recipe.name, glass=made)
        if failed:
            record = replace(record, glass=None, attempts=(Attempt(1, "boiled", failed),))
        return Row(
            record, glass.label, split, variant=variant, analysis=None if failed else analysis
        )

    return make


@pytest.fixture(scope="session")
def full_report(make_row, tmp_path_factory):
    """A ternary grid with replicas, a failure, a sweep, models, and markup in every user's text."""
    folder, markup = (
        tmp_path_factory.mktemp("report"),
        "</td></svg><script>document.title=1</script>",
    )
    grid = [
        f"{100 - soda - lime}SiO2-{soda}Na2O-{lime}CaO"
        for soda in (0, 10, 20, 30)
        for lime in range(0, 31 - soda, 10)
    ]
    rows = [make_row(text) for text in grid if text != "70SiO2-10Na2O-20CaO"]
    rows.append(make_row("70SiO2-10Na2O-20CaO", failed=markup))
    held_out = ("85SiO2-5Na2O-10CaO", "75SiO2-15Na2O-10CaO", "80SiO2-5Na2O-15CaO")
    rows += [make_row(x, split="validation", replica=n) for x in held_out for n in (0, 1)]
    base = [row.record.run_id for row in rows]
    own = mdgen.load_potential("pedone").model_copy(update={"name": "<b>own", "citation": markup})
    slow = rows[0].record.recipe.protocol.with_cooling_rate(1)
    for text in ("SiO2", "80SiO2-20Na2O"):
        rows += [
            make_row(text, variant="potential=<b>own", potential=own, shift=0.1),
            make_row(text, variant="cooling_rate_K_per_ps=1", protocol=slow, shift=0.03),
            make_row(text, variant="atoms=600", atoms=600, shift=-0.01),
        ]
    dataset = folder / "<i>glasses.h5"
    write_dataset(dataset, rows, allow_mixed=True, campaign={"note": f"</pre>{markup}"})
    mdgen.train_models(dataset, "teter", mdgen.ModelSettings(), folder, run_ids=base)
    scores = mdgen.validate_models(dataset, folder, folder / "validation.json", folder, base)
    killed = {"run": "<u>killed", "split": "train", "variant": "base", "state": "pending"}
    missing = [killed | {"fraction_done": 0.4, "cause": None, "detail": None}]
    page = mdgen.write_report(dataset, validation=folder / "validation.json", missing=missing)
    return page, scores
