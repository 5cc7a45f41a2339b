from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mdgen

RECIPES = Path(__file__).parents[2] / "examples" / "recipes.csv"
GLASS = "70SiO2-20Na2O-10CaO"


@pytest.mark.parametrize("model", ["calibrated", "md", "gbm-lasso"])
def test_one_glass_gets_consistent_moduli(model):
    found = mdgen.predict(GLASS, model=model)
    bulk, shear, young = (found[f"{name}_GPa"] for name in ("bulk", "shear", "young"))
    assert young == pytest.approx(2 * shear * (1 + found["poisson"]))
    assert young == pytest.approx(3 * bulk * (1 - 2 * found["poisson"]))
    assert young == pytest.approx(mdgen.load_model(model).predict(GLASS)["young_GPa"])
    assert (found["young_GPa_std"] is None) == (model == "gbm-lasso")
    assert found["composition"] == GLASS


def test_everyday_glasses_come_out_as_handbooks_give_them():
    found = mdgen.predict(RECIPES, ignore_below=0.5).set_index("Sample")
    window_and_borosilicate = found.loc[["001", "003"]]
    np.testing.assert_allclose(window_and_borosilicate["density_g_cm3"], [2.5, 2.23], atol=0.05)
    np.testing.assert_allclose(window_and_borosilicate["young_GPa"], [72, 63], atol=5)
    assert list(window_and_borosilicate["ignored"]) == ["0.3% SO3", ""]


def test_a_data_frame_keeps_its_index_and_its_measurements():
    frame = pd.DataFrame({"SiO2": [80, 20], "Na2O": [20, 80], "young_GPa": [61, 0]}, [7, 3])
    found = mdgen.predict(frame)
    assert found["young_GPa_given"].to_dict() == {7: 61, 3: 0}
    assert found["in_training_range"].to_dict() == {7: True, 3: False}
    assert mdgen.predict(frame.loc[7, ["SiO2", "Na2O"]])["composition"] == "80SiO2-20Na2O"
    assert list(mdgen.predict(found["composition"])["composition"]) == list(found["composition"])
    listed = mdgen.predict(["80SiO2-20Na2O", {"SiO2": 0.2, "Na2O": 0.8}])
    np.testing.assert_allclose(found["young_GPa"], listed["young_GPa"])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_result_reads_back_as_the_same_glasses(tmp_path, suffix):
    source, out = tmp_path / "melts.csv", tmp_path / f"out{suffix}"
    source.write_text("id,SiO2,BaO\n007,60,40\n")
    first = mdgen.predict(source, wt=True, out=out)
    again = mdgen.predict(out)
    assert (again["id"][0], again["composition"][0]) == ("007", "79.29SiO2-20.71BaO")
    assert float(again["young_GPa_given"][0]) == pytest.approx(first["young_GPa"][0], abs=1e-4)

    with pytest.raises(mdgen.InputError, match="`force=True`"):
        mdgen.predict(GLASS, out=out)
    with pytest.raises(mdgen.InputError, match="is an input"):
        mdgen.predict(out, out=out, force=True)
    mdgen.predict(GLASS, out=out, force=True)
    assert mdgen.read_compositions(out).labels() == [GLASS]


def test_normalise_takes_any_total():
    assert mdgen.predict("63SiO2-18Na2O-9CaO", normalise=True)["composition"] == GLASS


def test_structure_keeps_the_charge_balance():
    found = mdgen.predict("75SiO2-25Na2O", structure=True)
    non_bridging = sum((4 - n) * found[f"Si_Q{n}"] for n in range(5))
    assert non_bridging == pytest.approx(2 * 25 / 75, abs=0.05)
    assert "N4" not in found
    assert found["young_GPa"] == pytest.approx(mdgen.predict("75SiO2-25Na2O")["young_GPa"])


def test_element_formulas_and_tables_go_to_the_chalcogenide_model():
    index = mdgen.predict("As2Se3")["refractive_index"]
    assert index == pytest.approx(2.8, abs=0.15)  # the handbook value in the infrared
    table = mdgen.predict(pd.DataFrame({"As": [40], "Se": [60]}))
    assert table["refractive_index"][0] == pytest.approx(index)


@pytest.mark.parametrize(
    ("glasses", "options", "message"),
    [
        ("99.7SiO2-0.3SO3", {}, r"it has 0.3% SO3.*`ignore_below=0.5`"),
        ([GLASS, "70SiO2-30PbO"], {"ignore_below": 0.5}, "'70SiO2-30PbO': it has 30% PbO"),
        ("70SiO2-30BaO", {"structure": True}, "30% BaO"),
        ("50CaO-50MgO", {"structure": True}, "has none of SiO2"),
        (GLASS, {"band": "infrared"}, "`band` is for chalcogenides"),
        (GLASS, {"out": "out.json"}, "must end in .csv"),
        (GLASS, {"ignore_below": -1}, "`ignore_below` must be"),
        ("As2Se3", {"model": "md"}, "for oxide glasses"),
        (["As2Se3", "Ge50As50"], {}, "'Ge50As50': it has none of S, Se, Te"),
        ("missing.xlsx", {}, "no such file"),
        ("", {}, "holds no composition"),
        (np.array([[70, 30]]), {}, "holds no composition"),
        ([], {}, "give a table"),
    ],
)
def test_bad_input(glasses, options, message):
    with pytest.raises(mdgen.InputError, match=message):
        mdgen.predict(glasses, **options)
