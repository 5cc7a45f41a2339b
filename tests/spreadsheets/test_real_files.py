"""Whole commands on files as laboratories and papers have them."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import mdgen
from mdgen.cli.main import app

FILES = Path(__file__).parent / "files"


@pytest.fixture
def run(tmp_path):
    """Runs a command, and gives its exit status, and its JSON or else its message."""

    def command(line):
        name, file, *options = line.split()
        if name == "calibrate":
            options += ["-o", str(tmp_path / "model.npz")]
        done = CliRunner().invoke(app, [name, str(FILES / file), *options, "--json"])
        if isinstance(done.exception, mdgen.InputError):
            return 2, str(done.exception)
        return done.exit_code, json.loads(done.stdout)

    return command


@pytest.mark.parametrize(
    ("line", "composition"),
    [
        # By hand: 62/60.08 mol SiO2 among 1.4503 mol of oxides.
        ("title_wo.csv --wt", "71.16SiO2-11.13Na2O-8.995BaO-7.378CaO-1.353Al2O3"),
        ("cp1252.csv --mol", "72.5SiO2-14CaO-13.5Na2O"),
        ("utf16.txt --mol", "72SiO2-14CaO-14Na2O"),
        ("lt3.csv --mol", "72SiO2-14CaO-14Na2O"),
        ("footnote_marks.csv --mol", "60SiO2-20Al2O3-20CaO"),
        ("ratio_column.csv --mol", "64SiO2-20Na2O-16B2O3"),
        ("ratio_column.csv --mol --normalise", "64SiO2-20Na2O-16B2O3"),
    ],
)
def test_ordinary_files_are_read(run, line, composition):
    status, rows = run(f"predict {line}")
    assert status == 0
    found, expected = (mdgen.parse_composition(x) for x in (rows[0]["composition"], composition))
    assert dict(found) == pytest.approx(dict(expected), abs=2e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict title_wo.csv", "add --wt or --mol$"),
        ("predict xrf_loi_unlabelled.csv", "add --wt or --mol$"),
        ("predict footnote_marks.csv", "add --wt or --mol$"),
        ("predict formula_cell.xlsx --mol", "the cell E2 holds the formula"),
        ("predict hydrous_total.csv", "H2O.* as dry, .*--normalise"),
        ("predict hydrous_total.csv --normalise", "H2O.* as dry"),
        ("predict element_headings.csv --mol", "headings are elements, but oxides are needed"),
        ("calibrate lead-measurements.csv", "row 2: it has 24% PbO, which cannot be used"),
    ],
)
def test_refusals_name_their_cause(run, line, message):
    status, text = run(line)
    assert status == 2
    assert re.search(message, text)


def test_headings_keep_their_letters(run):
    _, (row,) = run("predict cp1252.csv --mol")
    assert (row["Dichte (g/cm³)"], row["Tg (°C)"]) == ("2,49", "550")


def test_total_iron_is_iron(run):
    _, (row,) = run("predict tfe2o3.csv --normalise")
    # By hand: 12.3/159.69 mol Fe2O3 among 1.4965 mol of oxides.
    assert mdgen.parse_composition(row["composition"])["Fe2O3"] == pytest.approx(0.0515, abs=2e-4)


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        ("sigma_row.csv --mol --normalise", [None, "the amounts total 0.8"]),
        ("one_bad_row.csv --mol", [None, None, "it has 15% MnO", None]),
    ],
)
def test_an_unusable_row_is_empty_and_the_others_are_predicted(run, line, causes):
    status, rows = run(f"predict {line}")
    assert status == 1
    for row, cause in zip(rows, causes, strict=True):
        if cause is None:
            assert not row["error"]
            assert row["young_GPa"] == pytest.approx(
                mdgen.predict(row["composition"])["young_GPa"], abs=0.01
            )
        else:
            assert row["error"].startswith(cause)
            assert (row["composition"], row["young_GPa"], row["in_training_range"]) == (
                "",
                None,
                False,
            )


def test_supplier_rows_are_predicted_or_name_the_oxide_that_the_model_lacks(run):
    _, rows = run("predict supplier-wt.csv --ignore-below 1")
    known = mdgen.load_model("calibrated").oxides
    assert len(rows) == 11
    for row in rows:
        if row.get("error"):
            lacking = [
                x for x in ("PbO", "ZnO") if float(row[x + " (wt%)"] or 0) > 1 and x not in known
            ]
            assert re.findall(r"% (\w+)", row["error"]) == lacking
        else:
            assert row["density_g_cm3"] == pytest.approx(float(row["Density (g/cm3)"]), abs=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "unused"),
    [
        ("longitudinal.csv", ["Longitudinal elastic modulus (GPa)"]),
        ("cited_heading.csv", ["Sample"]),
    ],
)
def test_calibration_uses_the_density_and_lists_the_rest(run, file, unused):
    status, report = run(f"calibrate {file} --mol")
    assert (status, list(report["scores"])) == (0, ["density_g_cm3"])
    assert report["unused_columns"] == unused


@pytest.mark.slow
def test_calibration_goes_on_without_a_faulty_row(run, tmp_path):
    table = tmp_path / "lab.csv"
    table.write_text("SiO2,Na2O,run2\n70,30,2.47\n75,25,2.43\n50,20,2.4\n80,20,2.39\n")
    status, report = run(f"calibrate {table} --mol --column density=run2")
    assert (status, report["rows"]) == (1, 3)
    assert "row 4: the amounts total 70" in report["unusable"][0]
    assert (tmp_path / "model.npz").exists()


def test_a_glass_that_lost_much_is_out_of_range():
    # 0.9 mol% of HfO2 is 3 wt%.
    frame = pd.DataFrame({"SiO2": [74.8, 70, 74.1], "Na2O": 25, "HfO2": [0.2, 5, 0.9]})
    assert list(mdgen.predict(frame, ignore_below=10)["in_training_range"]) == [True, False, False]


def test_results_with_empty_rows_are_written_and_read_back(tmp_path):
    first = mdgen.predict(FILES / "one_bad_row.csv", mol=True, out=tmp_path / "out.xlsx")
    again = mdgen.predict(tmp_path / "out.xlsx")
    assert list(again["composition"]) == list(first["composition"])


def test_rows_that_a_model_cannot_describe_do_not_stop_the_others():
    found = mdgen.predict(pd.DataFrame({"Ge": [50, 20], "As": [50, 0], "Se": [0, 80]}))
    assert "no chalcogenide" in found["error"][0]
    assert list(found["refractive_index"].isna()) == [True, False]
