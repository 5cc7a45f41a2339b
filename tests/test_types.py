"""What a user's editor or type checker sees of mdgen."""

import ast
import inspect
import os
import shutil
import subprocess
import sys
import zipfile
from annotationlib import Format, get_annotations
from pathlib import Path
from typing import get_args, get_overloads

import pandas as pd
import pytest
from pydantic import TypeAdapter

import mdgen
from mdgen.api.predict import PredictOptions
from mdgen.files import BUNDLED
from mdgen.results.predictions import CalibrationReport, Prediction

DATA = Path(__file__).parent / "data"
GLASS = "70SiO2-20Na2O-10CaO"


def check(value, declared):
    """Fail unless `value` has exactly the keys and the types that are declared."""
    adapter = TypeAdapter(list[declared], config={"arbitrary_types_allowed": True})
    adapter.validate_python([value], strict=True, extra="forbid")


def checked(function, *arguments, **options):
    result = function(*arguments, **options)
    check(result, get_annotations(function, format=Format.FORWARDREF)["return"])
    return result


def test_the_stub_has_every_public_name_from_its_true_module():
    stub = ast.parse(Path(mdgen.__file__).with_suffix(".pyi").read_bytes())
    typed = {name.asname: line.module for line in stub.body for name in line.names}
    assert typed == {name: f"mdgen.{module}" for name, module in mdgen._HOMES.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["GBMLassoRegressor", "GaussianProcessRegressor", "TreeStackRegressor"]
)
def test_annotations_do_not_hide_groups_from_scikit_learn(name):
    # It reads fit's signature while the class is being made, when the class has no name yet.
    assert hasattr(getattr(mdgen, name), "set_fit_request")


def test_the_overloads_of_predict_have_all_its_keywords():
    keywords = get_annotations(mdgen.predict, format=Format.FORWARDREF)
    del keywords["compositions"], keywords["return"]
    assert get_annotations(PredictOptions) == keywords


@pytest.mark.slow
def test_no_public_call_returns_any_or_object():
    for function in filter(inspect.isfunction, (getattr(mdgen, name) for name in mdgen.__all__)):
        for signature in get_overloads(function) or [function]:
            returned = get_annotations(signature, format=Format.STRING)["return"]
            assert "Any" not in returned and "object" not in returned, function


@pytest.mark.slow
def test_mypy_finds_the_types_of_a_users_script_in_the_wheel(tmp_path):
    build = ["wheel", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *build, BUNDLED, "-w", tmp_path], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    shutil.copy(DATA / "typed_script.py", tmp_path)
    found = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--verbose", "typed_script.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert found.returncode == 0, found.stdout
    assert str(tmp_path / "site/mdgen/__init__.pyi") in found.stderr  # and not the checkout's


@pytest.mark.slow
def test_predictions_have_their_declared_keys_and_types(tmp_path):
    for glass, options in [
        ("50SiO2-15B2O3-5P2O5-5Al2O3-25Na2O", {"structure": True, "ignore_below": 0.5}),
        (GLASS, {"model": "gbm-lasso"}),
        ("Ge30As13Se57", {}),
    ]:
        check(mdgen.predict(glass, **options), Prediction)
    checked(mdgen.load_model("md").predict, GLASS)
    checked(mdgen.suggest, 1, "Na2O", model="md")

    soda = pd.Series([10, 14, 18, 22, 26, 30, 34, 38, 42, 46])
    table = pd.DataFrame({"SiO2": 100 - soda, "Na2O": soda})
    densities = (2.21 + 0.008 * soda).mask(soda == 22, 3.5)
    report = mdgen.calibrate(table.assign(density=densities), mol=True).report
    check(report, CalibrationReport)
    assert report["suspects"]
    non_bridging = 2 * soda / (100 - soda)
    q4, q2 = (1 - non_bridging).clip(lower=0), (non_bridging - 1).clip(lower=0)
    nmr = table.assign(Si_Q4=q4, Si_Q3=1 - q4 - q2, Si_Q2=q2)
    checked(mdgen.train_speciation, nmr, tmp_path / "nmr.npz", mol=True, method="statmech")


@pytest.mark.slow
def test_glasses_have_their_declared_keys_and_types():
    checked(mdgen.structure, DATA / "na2o25_sio2_75.extxyz")
    checked(mdgen.elastic, DATA / "na2o25_sio2_75.extxyz")
    protocol = mdgen.load_campaign(BUNDLED / "workflow/campaigns/tiny.yaml").protocol
    glass = mdgen.quench("75SiO2-25Na2O", atoms=300, protocol=protocol)
    declared = {}
    for signature in get_overloads(type(glass).__getitem__):
        key, returned = get_annotations(signature).values()
        declared |= dict.fromkeys(get_args(getattr(key, "__value__", key)), returned)
    assert set(declared) == set(glass)
    for key, value in glass.items():
        check(value, declared[key])


@pytest.mark.slow
def test_campaigns_and_datasets_have_their_declared_keys_and_types(tmp_path):
    stored = Path(__file__).parent / "released/data/0344ad7/campaign"
    folder = shutil.copytree(stored, tmp_path / "campaign")
    dataset, models = folder / "results/dataset.h5", folder / "results/models"
    checked(mdgen.campaign_status, folder)
    checked(mdgen.plan_campaign, folder)
    checked(mdgen.validate_models, dataset, models, tmp_path / "scores.json", tmp_path)
    checked(mdgen.dataset_info, dataset)
    checked(mdgen.verify_dataset, dataset, resimulate=1, crystals=True)
    checked(mdgen.export_dataset, dataset, tmp_path / "runs.csv")
    checked(mdgen.merge_datasets, [dataset], tmp_path / "merged.h5")
    checked(mdgen.analyse_datasets, [dataset], tmp_path / "analysed.h5")

    mdgen.init_campaign(tmp_path / "new", "tiny")
    assert checked(mdgen.campaign_status, tmp_path / "new")["missing"]
