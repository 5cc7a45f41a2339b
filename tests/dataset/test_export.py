import sys

import ase.io
import numpy as np
import pandas as pd
import pytest

from mdgen.dataset.dataframes import load_dataset
from mdgen.dataset.export import export_dataset
from mdgen.errors import InputError


@pytest.fixture
def rows(make_row):
    return [make_row(), make_row(replica=1), make_row({"SiO2": 9, "FeO": 2, "Fe2O3": 1})]


@pytest.fixture
def dataset(rows, make_row, saved):
    return saved(*rows, make_row(seed=9, failed=True))


def test_tables_hold_the_numbers_in_full(dataset, tmp_path):
    export_dataset(dataset, tmp_path / "table.CSV")
    export_dataset(dataset, tmp_path / "table.parquet")
    expected = load_dataset(dataset)
    texts = dict.fromkeys(["analysis", "structure_error"], "")
    table = pd.read_csv(tmp_path / "table.CSV", dtype=dict.fromkeys(texts, str)).fillna(texts)
    for frame in (table, pd.read_parquet(tmp_path / "table.parquet")):
        pd.testing.assert_frame_equal(frame, expected, rtol=1e-12, atol=0)
    export_dataset(dataset, tmp_path / "means.csv", means=True)
    assert pd.read_csv(tmp_path / "means.csv")["replicas"].tolist() == [2, 1]


def test_a_name_stays_text(make_row, saved, edited_teter, tmp_path):
    dataset = saved(make_row(potential=edited_teter(name='=1+1 "mine"')))
    export_dataset(dataset, tmp_path / "table.csv")
    export_dataset(dataset, tmp_path / "glass.xyz")
    assert pd.read_csv(tmp_path / "table.csv")["potential"].tolist() == ['\'=1+1 "mine"']
    assert ase.io.read(tmp_path / "glass.xyz").info["potential"] == '=1+1 "mine"'


def test_extxyz_has_a_labelled_frame_for_each_chosen_run(rows, dataset, tmp_path):
    export_dataset(dataset, tmp_path / "glasses.extxyz", runs=["75SiO2-25Na2O"])
    for row, atoms in zip(rows[:2], ase.io.read(tmp_path / "glasses.extxyz", ":"), strict=True):
        glass = row.record.glass
        assert atoms.info["run_id"] == row.record.run_id
        assert atoms.info["bulk_GPa"] == glass.properties["bulk_GPa"]
        assert atoms.positions == pytest.approx(glass.box.to_atoms().positions, abs=1e-7)


def test_lammps_data_keeps_valences_charges_and_distances(rows, dataset, tmp_path):
    export_dataset(dataset, tmp_path / "data", format="lammps")
    assert len(list((tmp_path / "data").iterdir())) == 3
    record = rows[2].record
    atoms = ase.io.read(tmp_path / "data" / f"{record.run_id}.data", format="lammps-data")
    iron = atoms.symbols == "Fe"
    assert len(set(atoms.arrays["type"][iron])) == 2
    assert sorted(atoms.get_initial_charges()[iron]) == pytest.approx([1.2, 1.2, 1.8, 1.8])
    expected = record.glass.box.to_atoms().get_all_distances(mic=True)
    assert np.allclose(atoms.get_all_distances(mic=True), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("dataset.h5", {"format": "csv", "force": True}, "is an input"),
        ("mine.csv", {}, "`force=True`"),
        ("mine.csv/table.csv", {}, "folder is needed"),
        ("table.xlsx", {}, "gives no format"),
        ("table.csv", {"format": "parquet"}, "says csv"),
        ("glass.data", {}, "one structure"),
        ("glass.xyz", {"means": True}, "need a table"),
        ("glass.xyz", {"runs": ["SiO2"]}, "no good run"),
    ],
)
def test_a_refused_export_touches_nothing(dataset, tmp_path, out, options, message):
    (tmp_path / "mine.csv").write_text("my notes")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        export_dataset(dataset, tmp_path / out, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_without_pyarrow_parquet_names_its_extra_and_writes_nothing(dataset, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="needs pyarrow, which comes with mdgen's extra 'parquet'"):
        export_dataset(dataset, tmp_path / "table.parquet")
    assert not (tmp_path / "table.parquet").exists()
