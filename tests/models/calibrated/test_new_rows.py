"""One more row in the table of oxides or of properties is all that a wider model needs.

Each test goes the whole way: a source laid out as SciGlass is, its extract, training, the model's
file and the public calls. The made-up glasses follow plain rules, which the model must find.
"""

import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mdgen
from mdgen.api.predict import rounded
from mdgen.chemistry.oxide_table import OXIDES, OxideRow, Role, modelled_oxides
from mdgen.cli.main import app
from mdgen.experiments.sciglass_extract import extract_table, write_extract
from mdgen.models.calibrated.training import fit_calibrated
from mdgen.properties import PROPERTIES, Conversion, Property, SciGlassColumn, Unit

TG = Property(
    key="tg_K",
    label="Glass transition",
    unit=Unit("K", {"k": Conversion(), "c": Conversion(offset=273.15)}, advice="K or °C"),
    decimals=0,
    short_names=("tg",),
    headings="tg",
    sciglass=SciGlassColumn("TG", Conversion(offset=273.15)),
)


def density_g_cm3(soda, added):
    return 2.2 + 0.008 * soda + 0.03 * added


def tg_celsius(soda, added):
    return 620 - 6 * soda + 4 * added


def trained(folder, added_oxide):
    """The file of a model of SiO2 with Na2O and one more oxide. Tg is known below 20 mol% soda."""
    random = np.random.default_rng(0)
    soda, added = random.uniform(5, 35, 120), random.uniform(0, 20, 120)
    numbers = np.arange(120)
    measured = {
        "KOD": 1,
        "GLASNO": numbers,
        "Author": "Name A.",
        "Year": 1970 + numbers % 20,
        "DENSITY": density_g_cm3(soda, added) + random.normal(0, 0.003, 120),
        "MOD_UNG": 72 - 0.4 * soda,
        "MOD_SDV": 30 - 0.2 * soda,
        "TG": np.where(soda < 20, tg_celsius(soda, added) + random.normal(0, 2, 120), np.nan),
    }
    recipes = [
        f"|SiO2|0|0|{100 - x - y}|Na2O|0|0|{x}|{added_oxide}|0|0|{y}|".replace("|", "\x7f")
        for x, y in zip(soda, added, strict=True)
    ]
    tables = {
        "select_SciGK": measured,
        "select_Gcomp": {"Kod": 1, "GlasNo": numbers, "Composition": recipes},
    }
    with ZipFile(folder / "source.whl", "w") as source:
        for name, table in tables.items():
            packed = io.BytesIO()
            pd.DataFrame(table).to_csv(packed, sep="\t", index=False, compression="zip")
            source.writestr(f"glasspy/data/datafiles/{name}.csv.zip", packed.getvalue())
    write_extract(extract_table(folder / "source.whl", modelled_oxides()), folder / "rows.csv.gz")
    md = mdgen.load_model("md")
    fit_calibrated(md, mdgen.load_sciglass(folder / "rows.csv.gz")).save(folder / "model.npz")
    return folder / "model.npz"


@pytest.mark.parametrize(
    "row",
    [
        OxideRow("ZnO", Role.DIVALENT, 6, 50.2, stand_in="MgO"),
        OxideRow("TeO2", Role.FORMER, 4, 36.0),
    ],
    ids=lambda row: row.formula,
)
def test_a_row_adds_an_oxide_that_no_potential_need_have(row, monkeypatch, tmp_path, teter):
    assert row.formula not in teter.species_of_oxide
    with monkeypatch.context() as patch:
        patch.setitem(OXIDES, row.formula, row)
        model = trained(tmp_path, row.formula)
    # The file holds what it needs of the row.
    for added in (3, 15):
        found = mdgen.predict({"SiO2": 80 - added, "Na2O": 20, row.formula: added}, model=model)
        assert found["density_g_cm3"] == pytest.approx(density_g_cm3(20, added), abs=0.01)
        assert found["in_training_range"]


def test_a_row_adds_a_property_to_predict_screen_and_calibrate(monkeypatch, tmp_path):
    glass = "75SiO2-15Na2O-10CaO"
    before = mdgen.predict(glass)
    monkeypatch.setitem(PROPERTIES, TG.key, TG)
    assert mdgen.predict(glass) == before  # a stored model predicts what it learned
    model = trained(tmp_path, "CaO")

    found = mdgen.predict(glass, model=model)
    assert found["tg_K"] == pytest.approx(tg_celsius(15, 10) + 273.15, abs=3)
    assert 1 < found["tg_K_std"] < 6
    assert found["tg_K_in_training_range"]
    beyond = mdgen.predict("60SiO2-30Na2O-10CaO", model=model)
    assert beyond["in_training_range"] and not beyond["tg_K_in_training_range"]
    printed = CliRunner().invoke(app, ["predict", glass, "--model", str(model)]).stdout
    assert f"{found['tg_K']:.0f} ± {found['tg_K_std']:.0f}" in printed

    best = mdgen.screen(
        "Na2O CaO", model=model, rank="Tg", reverse=True, minimum={"tg": 700}, in_range=True
    ).best
    assert best["tg_K"].is_monotonic_increasing and best["tg_K_std"].notna().all()
    assert 15 < best["Na2O_mol_percent"].max() <= 20  # soda lowers Tg, as far as it was measured

    # Once the model is the shipped one, a laboratory can adapt it to its own Tg.
    monkeypatch.setattr("mdgen.api.calibrate.load_model", lambda _: mdgen.load_model(model))
    own = pd.DataFrame({"Na2O": [10, 12, 14, 16, 18], "CaO": 10})
    own["SiO2"] = 100 - own.sum(axis=1)
    own["Tg (°C)"] = tg_celsius(own["Na2O"], 10) + 15
    adapted = mdgen.calibrate(own, mol=True).model
    assert adapted.predict(glass)["tg_K"] == pytest.approx(found["tg_K"] + 15, abs=3)


def test_a_file_keeps_the_digits_of_a_property_with_tiny_values(monkeypatch):
    monkeypatch.setitem(
        PROPERTIES, "expansion_per_K", replace(TG, key="expansion_per_K", decimals=7)
    )
    columns = {"expansion_per_K": np.array([9.123e-6]), "expansion_per_K_std": np.array([2e-7])}
    assert [values.item() for values in rounded(columns).values()] == [9.12e-6, 2e-7]


def test_training_refuses_an_extract_from_before_the_row(monkeypatch):
    monkeypatch.setitem(PROPERTIES, TG.key, TG)
    with pytest.raises(mdgen.InputError, match="lack tg_K: build the extract again"):
        fit_calibrated(mdgen.load_model("md"), mdgen.load_sciglass())
