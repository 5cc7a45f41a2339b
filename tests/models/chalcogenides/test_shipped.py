"""The shipped model, as users meet it."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdgen import InputError
from mdgen.files import BUNDLED
from mdgen.models.chalcogenides.load_and_train import (
    SHIPPED_MODEL,
    load_chalcogenide_model,
    train_chalcogenide_model,
)

EXTRA = "torch catboost lightgbm xgboost optuna shap mendeleev"
BLOCKER = """
import sys

class Blocker:
    def find_spec(name, path, target=None):
        if name in {}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Blocker)
"""


@pytest.fixture(scope="module")
def model():
    return load_chalcogenide_model()


def without(libraries, code):
    block = BLOCKER.format(libraries.split())
    return subprocess.run([sys.executable, "-c", block + code], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("glass", "index", "tg_K", "expansion_ppm_K"),
    [  # The commercial glasses AMTIR-1, IG5, GASIR 1 and IG6, at 10 µm, and selenium.
        ("Ge33As12Se55", 2.50, 641, 12.0),
        ("Ge28Sb12Se60", 2.60, 558, 14.0),
        ("Ge22As20Se58", 2.49, 565, 17.0),
        ("As2Se3", 2.78, 458, 20.7),
        ("Se", 2.42, 310, 50.0),
    ],
)
def test_known_glasses(model, glass, index, tg_K, expansion_ppm_K):
    found = model.predict(glass)
    assert found["refractive_index"] == pytest.approx(index, abs=0.05)
    assert found["in_training_range"]
    for name, unit, value in (("tg", "_K", tg_K), ("expansion", "_ppm_K", expansion_ppm_K)):
        assert not value < found[f"{name}_from{unit}"]
        assert not value > found[f"{name}_to{unit}"]


def test_the_index_rises_with_heavier_chalcogens_and_shorter_waves(model):
    by_chalcogen = [
        model.predict(f"Ge20{each}80")["refractive_index"] for each in ("S", "Se", "Te")
    ]
    assert by_chalcogen == sorted(by_chalcogen)
    by_band = [model.predict("As2S3", band=each) for each in ("infrared", "near", "nd")]
    assert np.all(np.diff([each["refractive_index"] for each in by_band]) > 0.05)
    assert by_band[0]["wavelength_band"] == "above 1 µm"


def test_the_nd_column_is_given_no_wavelength(model, measured):
    # At 0.589 µm As2Se3 would lie well above its 2.78 at 10 µm.
    as2se3 = measured[np.isclose(measured["As"], 40) & np.isclose(measured["Se"], 60)]
    assert as2se3["index_visible"].median() == pytest.approx(2.78, abs=0.03)
    assert "µm" not in model.predict("As2Se3", band="nd")["wavelength_band"]


def test_a_wrong_series_in_the_data_is_not_repeated(model, measured):
    listed = measured.query("As == 5 and Se == 95")["index_infrared"].dropna()
    assert listed.min() < 1.6
    assert model.predict("As5Se95")["refractive_index"] == pytest.approx(2.47, abs=0.1)


def test_a_glass_far_from_the_data_is_marked_and_less_certain(model):
    near, far = model.predict("Ge30As13Se57"), model.predict("Si20Ge40Te40")
    assert not far["in_training_range"]
    assert far["refractive_index_std"] > 3 * near["refractive_index_std"]


def test_the_training_range_is_that_of_the_band(model, measured):
    assert measured.dropna(subset="index_infrared")["S"].max() < 85
    assert model.predict("S", band="nd")["in_training_range"]
    assert not model.predict("S")["in_training_range"]


def test_a_class_that_no_measurement_supports_is_out_of_range(model, measured):
    with_bismuth = measured[measured["Bi"] > 0]
    assert with_bismuth["index_visible"].count() > with_bismuth["expansion_ppm_K"].count() == 0
    assert not model.predict("Ge20Se76Bi4", band="nd")["in_training_range"]


def test_mappings_and_frames_give_what_text_gives(model):
    frame = pd.DataFrame({"Ge": [20], "Se": [80]})
    found = model.predict_many(frame.columns, frame)["refractive_index"][0]
    assert found == pytest.approx(model.predict("GeSe4")["refractive_index"])
    for glass, text, wt in [
        ({"Ge": 0.2, "Se": 0.8}, "GeSe4", False),
        ({"GeS2": 80, "Ga2S3": 20}, "80GeS2-20Ga2S3", False),
        ({"As": 60.903, "S": 39.097}, "As2S3", True),
    ]:
        expected = model.predict(text)["refractive_index"]
        assert model.predict(glass, wt)["refractive_index"] == pytest.approx(expected, 1e-4)
    with pytest.raises(InputError, match="negative"):
        model.predict({"Se": 90, "Ge": -10})


def test_training_keeps_an_existing_file(tmp_path):
    (path := tmp_path / "mine.npz").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        train_chalcogenide_model(path)
    assert path.read_text() == "mine"


@settings(max_examples=25)
@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=4), st.permutations(range(4)))
def test_order_units_and_other_rows_do_not_matter(model, shares, order):
    elements, fractions = np.array(["Ge", "Sb", "Se", "S"]), np.array(shares) / sum(shares)
    alone = model.predict_many(list(elements), [fractions])
    rows = [[*100 * fractions[order], 0, 0], [20, 20, 20, 20, 10, 10]]
    among = model.predict_many([*elements[order], "I", "Te"], rows)
    for key, column in alone.items():
        assert among[key][0] == pytest.approx(column[0], rel=1e-6, nan_ok=True), key
    assert not alone["refractive_index"] < alone["index_from"]
    assert not alone["refractive_index"] > alone["index_to"]


@pytest.mark.parametrize(
    ("elements", "amounts", "band", "message"),
    [
        (["Fe", "Se"], [10, 90], "near", "not trained on Fe; it knows Li"),
        (["Ge", "As"], [50, 50], "near", "row 0 has no S, Se or Te"),
        (["Se", "Se"], [50, 50], "near", "given twice"),
        (["Ge", "Se"], [20, 70], "near", "total 90"),
        (["Ge", "Se"], [-10, 110], "near", "Ge has a negative amount"),
        (["Ge", "Se"], [20, 80], "visible", "infrared, near, nd"),
    ],
)
def test_refusals(model, elements, amounts, band, message):
    with pytest.raises(InputError, match=message):
        model.predict_many(elements, [amounts], band)


def test_the_file_holds_no_pickle():
    with np.load(SHIPPED_MODEL, allow_pickle=False) as archive:
        assert {archive[name].dtype.kind for name in archive} <= set("fiSU")


def test_predict_needs_neither_the_extra_nor_any_heavy_library():
    code = (
        "from mdgen.cli.main import main\n"
        "sys.argv = ['mdgen', 'predict', 'Ge30As13Se57', '--json']; main()"
    )
    done = without(f"{EXTRA} pandas sklearn numba", code)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["refractive_index"] == pytest.approx(2.48, abs=0.05)
    assert 0 < found["refractive_index_std"] < 0.1
    classes = [found[f"{name}_class"] for name in ("tg", "expansion", "index")]
    assert classes == ["high", "low", "medium"]


@pytest.mark.parametrize(
    "command",
    [
        "scripts.retrain chalcogenides --clone OUT",
        "studies.chalcogenide_index.jobs run_split OUT random 0",
        "studies.chalcogenide_classes.jobs run_repeat OUT five 0",
    ],
)
@pytest.mark.slow
def test_training_without_the_extra_says_what_to_install(command, tmp_path, monkeypatch):
    monkeypatch.chdir(BUNDLED)
    arguments = [str(tmp_path / "out") if word == "OUT" else word for word in command.split()]
    module = arguments[0]
    code = f"import runpy; sys.argv = {arguments}; runpy.run_module({module!r}, None, '__main__')"
    done = without(EXTRA, code)
    assert done.returncode == 2
    assert "pip install -e '.[chalcogenides]'" in done.stderr
    assert "Traceback" not in done.stderr
