"""Glasses from users' tables, and datasets named by a pattern."""

import pandas as pd
import pytest

from mdgen.errors import InputError

LISTED = """\
train: {compositions: [75SiO2-25Na2O, 72.5SiO2-15Na2O-12.5CaO]}
validation: {compositions: [80SiO2-20CaO wt%]}
"""


def test_tables_give_the_glasses_that_lists_give(load, tmp_path):
    rows = "Sample;SiO₂;Na2O;CaO;Total\r\nA;75;25;;100\r\nB;72,5;15;12,5;100\r\nA again;75;25;0;100"
    (tmp_path / "my glasses.csv").write_text(rows, encoding="utf-8-sig")
    pd.DataFrame({"SiO2": [80], "CaO": [20]}).to_excel(tmp_path / "held.xlsx", index=False)
    text = "train: {tables: {file: my glasses.csv, basis: mol%}}\n"
    text += "validation: {tables: {file: held.xlsx, wt: true}}"
    assert load(text).glasses == load(LISTED).glasses


def test_traces_are_dropped_only_on_request_and_then_listed(load, tmp_path):
    (tmp_path / "a.tsv").write_text("SiO2 (mol%)\tNa2O\tSO3\n100\t0\t0\n74.85\t24.95\t0.2\n")
    with pytest.raises(InputError, match=r"train.tables.0: .*row 3.*ignore_below_percent: 0.5"):
        load("train: {tables: a.tsv}")
    campaign = load("train: {tables: {file: a.tsv, ignore_below_percent: 0.5}}")
    assert [glass.nominal for glass in campaign.glasses] == ["SiO2", "75SiO2-25Na2O"]
    assert campaign.ignored == (f"{tmp_path / 'a.tsv'}, row 3: 0.2% SO3",)


def test_a_table_needs_its_basis(load, tmp_path):
    (tmp_path / "a.csv").write_text("SiO2,CaO\n60,40\n")
    with pytest.raises(InputError, match="add basis: wt% or basis: mol%"):
        load("train: {tables: a.csv}")
    for setting in ("basis: wt%", "basis: wt", "wt: true"):
        (glass,) = load(f"train: {{tables: {{file: a.csv, {setting}}}}}").glasses
        assert glass.nominal == "58.33SiO2-41.67CaO"
    with pytest.raises(InputError, match="not both"):
        load("train: {tables: {file: a.csv, basis: mol%, wt: true}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {tables: b.csv}", "train.tables.0: .*b.csv"),
        ("train: {tables: a.csv}\nvalidation: {tables: a.csv}", "row 2: SiO2 is a training glass"),
        ("train: {tables: a.csv}\natoms: 300", "a.csv, row 3: a box of 300 atoms is too small"),
        ("train: {tables: a.csv}\nreplicas: 60000", "120,000 runs"),
        ("train: {tables: a.csv}\ndatasets: '*.h5'", r"no file matches \*.h5"),
    ],
)
def test_a_bad_table_is_refused_by_name(load, tmp_path, text, message):
    (tmp_path / "a.csv").write_text("SiO2 (mol%),CaO\n100,0\n99.8,0.2\n")
    with pytest.raises(InputError, match=message):
        load(text)


def test_datasets_are_named_by_a_pattern_unless_a_file_has_that_name(load, tmp_path):
    for name in ("b2.h5", "b1.h5", "b[1].h5"):
        (tmp_path / name).touch()
    campaign = load(LISTED + "datasets: ['b[1].h5', 'b?.h5']")
    assert [path.name for path in campaign.datasets] == ["b[1].h5", "b1.h5", "b2.h5"]
