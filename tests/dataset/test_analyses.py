"""Structure results and the labels of sweeps, in and out of a file."""

import statistics
from dataclasses import replace

import ase.io
import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdgen
from mdgen.dataset.add_analyses import analyse_datasets
from mdgen.dataset.dataframes import load_structure_curves, structure_columns
from mdgen.dataset.read import read_rows
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError
from mdgen.runs.analysis import Analysis, analysis_name, stored_analysis

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
SCALARS = st.dictionaries(st.sampled_from(["N4", "Si_Q3", "rings_10", "tg_K"]), NUMBERS)


def analysed(row, name=None, **scalars):
    return replace(row, analysis=Analysis(name or analysis_name(), scalars))


@settings(max_examples=10)
@given(st.lists(st.none() | SCALARS, min_size=1, max_size=4))
def test_each_row_gets_its_own_results_back(make_row, tmp_path_factory, results):
    rows = [make_row(replica=replica) for replica in range(len(results))]
    rows = [x if y is None else analysed(x, **y) for x, y in zip(rows, results, strict=True)]
    path = tmp_path_factory.mktemp("results") / "dataset.h5"
    write_dataset(path, [make_row(seed=1, failed=True), *rows, rows[0]], compact=True)
    assert [row.analysis for row in read_rows(path)] == [*(row.analysis for row in rows), None]


def test_results_reach_tables_means_and_exports(make_row, saved, tmp_path):
    path = saved(
        analysed(make_row(), tg_K=2000, tg_K_std=30, Si_Q3=0.5),
        analysed(make_row(replica=1), tg_K=2100, tg_K_std=40, Si_Q3=0.7),
        analysed(make_row({"SiO2": 20}), tg_K=3000, tg_K_std=50),
    )
    frame = mdgen.load_dataset(path)
    assert structure_columns(frame) == ["Si_Q3", "tg_K", "tg_K_std"]
    assert "Si_Q3" not in mdgen.load_dataset(path, run_ids=frame["run_id"][2:])
    mdgen.export_dataset(path, tmp_path / "means.csv", means=True)
    means = pd.read_csv(tmp_path / "means.csv")
    assert means["tg_K"].tolist() == [2050, 3000]
    assert means["tg_K_std"].tolist() == pytest.approx([statistics.stdev([2000, 2100]), 50])
    assert means["Si_Q3"].tolist() == pytest.approx([0.6, np.nan], nan_ok=True)
    assert means["cooling_rate_K_per_ps"].tolist() == [100, 100]
    mdgen.export_dataset(path, tmp_path / "all.extxyz")
    assert ase.io.read(tmp_path / "all.extxyz", 1).info["Si_Q3"] == 0.7
    with h5py.File(path, "r+") as file:
        assert file["analysis/scalars/tg_K_std"].attrs["units"] == b"K"
        file["analysis/scalars/Si_Q3"][0] = 1
    with pytest.raises(InputError, match=r"altered.*Si_Q3"):
        mdgen.verify_dataset(path)


def test_a_merge_keeps_results_only_with_the_glass_that_gave_them(make_row, saved, tmp_path):
    rows = [make_row(replica=replica) for replica in range(3)]
    other_cpu = make_row(replica=1, noise=1)
    inputs = [
        saved(*rows[:2], analysed(rows[2], "structure-old", N4=0.1), name="a"),
        saved(*(analysed(x, N4=0.5) for x in (rows[0], other_cpu, rows[2])), compact=True),
    ]
    mdgen.merge_datasets(inputs, tmp_path / "all.h5")
    found = mdgen.load_dataset(tmp_path / "all.h5")["N4"].tolist()
    assert found == pytest.approx([0.5, np.nan, 0.5], nan_ok=True)


def test_results_of_two_releases_are_not_pooled(make_row, saved):
    path = saved(analysed(make_row(), "structure-old", N4=0.1), analysed(make_row(seed=1), N4=0.5))
    with pytest.raises(InputError, match="mdgen dataset analyse"):
        mdgen.load_dataset(path)


def test_a_swept_box_size_is_not_pooled_unasked(make_row, saved, tmp_path):
    rows = [make_row(), replace(make_row({"SiO2": 30, "Na2O": 10}), variant="atoms=120")]
    path, mixed = saved(*rows, allow_mixed=True), "different variants, atoms=120 and base"
    with pytest.raises(InputError, match=mixed):
        mdgen.load_dataset(path)
    with pytest.raises(InputError, match=f"{mixed}.*`variant`"):
        mdgen.export_dataset(path, tmp_path / "runs.csv")
    for join in (mdgen.merge_datasets, analyse_datasets):
        with pytest.raises(InputError, match=mixed):
            join([path], tmp_path / "all.h5")
    assert mdgen.load_dataset(path, variant="base")["atoms"].tolist() == [60]
    assert mdgen.export_dataset(path, tmp_path / "runs.csv", variant="atoms=120")["rows"] == 1


def test_an_old_file_is_analysed_once_and_stays_as_it_is(version_1, tmp_path):
    before, out = version_1.read_bytes(), tmp_path / "analysed.h5"
    assert structure_columns(mdgen.load_dataset(version_1)) == []
    assert analyse_datasets([version_1], out)["newly_analysed"] == 3
    frame = mdgen.load_dataset(out)
    assert analyse_datasets([version_1], out, force=True)["newly_analysed"] == 0
    assert mdgen.load_dataset(out).equals(frame)
    assert version_1.read_bytes() == before
    for run in frame.itertuples():
        atoms = mdgen.load_structure(out, run.run_id)
        apart_A = atoms.get_all_distances(mic=True)[atoms.symbols == "Si"][:, atoms.symbols == "O"]
        bonds_A = apart_A[apart_A < run.Si_O_cutoff_A]
        assert run.Si_coordination == pytest.approx(len(bonds_A) / len(apart_A))
        assert run.Si_O_bond_A == pytest.approx(bonds_A.mean())
    pairs = load_structure_curves(out, run.run_id)["gr"]
    assert pairs["r_A"][pairs["Si-O"].idxmax()] == pytest.approx(run.Si_O_bond_A, abs=0.06)


def overlapping(row):
    glass = row.record.glass
    box = replace(glass.box, positions_A=0 * glass.box.positions_A)
    glass = replace(glass, box=box, stiffness_GPa=2 * glass.stiffness_GPa)
    return replace(row, record=replace(row.record, glass=glass))


def test_a_structure_that_is_refused_keeps_its_row(version_1, saved, tmp_path):
    first, second, *_ = read_rows(version_1)
    result = analyse_datasets([saved(overlapping(first), second)], tmp_path / "analysed.h5")
    frame = mdgen.load_dataset(tmp_path / "analysed.h5")
    assert [each["run_id"] for each in result["analysis_errors"]] == [first.record.run_id]
    assert frame["structure_error"].astype(bool).tolist() == [True, False]
    assert frame["Si_Q4"].isna().tolist() == [True, False]
    assert frame["bulk_GPa"][0] == first.record.glass.properties["bulk_GPa"]


def test_a_folder_never_gives_the_analysis_of_another_glass_of_that_name(version_1, tmp_path):
    row = next(read_rows(version_1))
    made = stored_analysis(row.record, tmp_path)
    (path,) = tmp_path.glob("*.npz")
    written = path.stat().st_ino
    assert (stored_analysis(row.record, tmp_path), path.stat().st_ino) == (made, written)
    assert stored_analysis(overlapping(row).record, tmp_path).error
    path.write_bytes(b"")
    assert stored_analysis(row.record, tmp_path) == made
