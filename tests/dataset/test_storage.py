import hashlib
import json
import resource
from dataclasses import replace

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdgen.dataset import write
from mdgen.dataset.dataframes import load_dataset, load_failures
from mdgen.dataset.read import held_runs, read_rows
from mdgen.dataset.write import write_dataset
from mdgen.errors import InputError


def apart(first, second):
    return np.abs((first.fractional - second.fractional + 0.5) % 1 - 0.5).max()


@pytest.mark.parametrize(("compact", "bits"), [(False, 32), (True, 16)])
def test_rows_come_back_whole(make_row, saved, monkeypatch, compact, bits):
    monkeypatch.setattr(write, "_BATCH_ATOMS", 100)
    rows = [
        make_row(),
        make_row({"SiO2": 30, "FeO": 3, "Fe2O3": 2}, split="validation", seed=2**63 - 1),
        make_row({"SiO2": 9}, replica=3),
        make_row({"SiO2": 10, "K2O": 5}, failed=True),
    ]
    back = list(read_rows(saved(*rows, compact=compact)))
    for row, copy in zip(rows, back, strict=True):
        assert (copy.key, copy.split) == (row.key, row.split)
        assert copy.record.recipe == row.record.recipe
        assert copy.record.recipe.name == row.record.run_id
        assert copy.record.attempts == row.record.attempts
        assert copy.record.environments == row.record.environments
    assert back[3].record.glass is None
    for row, copy in zip(rows[:3], back, strict=False):
        glass, stored = row.record.glass, copy.record.glass
        assert (stored.properties, stored.checks) == (glass.properties, glass.checks)
        assert np.array_equal(stored.stiffness_GPa, glass.stiffness_GPa)
        assert np.array_equal(stored.box.kinds, glass.box.kinds)
        assert stored.box.species == glass.box.species
        assert copy.coordinate_bits == bits
        assert apart(stored.box, glass.box) <= 0.5001 * 2.0**-bits
        assert np.array_equal(stored.thermo["time_ps"], glass.thermo["time_ps"])
        error_K = np.abs(stored.thermo["temperature_K"] - glass.thermo["temperature_K"]).max()
        assert error_K <= (4700 / 2**14 if compact else 1e-3)


def test_copying_rows_changes_no_byte_of_any_array(make_row, saved):
    first = saved(make_row(), make_row(replica=1), make_row(seed=4, failed=True))
    second = saved(*read_rows(first), name="copy.h5")
    with h5py.File(first) as one, h5py.File(second) as other:
        for name in one.attrs["arrays"]:
            assert np.array_equal(one[name][()], other[name][()]), name


def test_plain_h5py_reads_the_documented_layout(make_row, saved):
    rows = [make_row(), make_row({"SiO2": 7, "CaO": 3})]
    with h5py.File(saved(*rows, campaign={"atoms": 60})) as file:
        assert file.attrs["format_version"] == 1
        assert list(file["oxides"].asstr()) == ["CaO", "Na2O", "SiO2"]
        assert file["runs/mol_percent"][1].tolist() == [30, 0, 70]
        density = file["runs/properties/density_g_cm3"]
        assert density.attrs["units"] == b"g/cm^3"
        assert density.attrs["sha256"].decode() == hashlib.sha256(density[()]).hexdigest()
        start, stop = file["structures/offsets"][1:3]
        fractional = file["structures/fractional"][start:stop] / 2**32
        assert fractional == pytest.approx(rows[1].record.glass.box.fractional, abs=1e-9)
        potential = json.loads(file["provenance/potential"][file["runs/provenance/potential"][1]])
        assert potential["species"]["O"]["charge_e"] == -1.2
        assert json.loads(file["provenance/campaign"][0]) == {"atoms": 60}


def test_a_failure_is_listed_apart_and_gives_way_to_a_good_copy(make_row, saved):
    good, lost = make_row(), make_row({"SiO2": 10, "K2O": 5}, failed=True)
    path = saved(make_row(failed=True), lost, good, good, make_row(failed=True))
    assert held_runs(path) == {good.key: True, lost.key: False}
    assert load_dataset(path)["run_id"].tolist() == [good.record.run_id]
    failure = load_failures(path).iloc[0]
    assert (failure["cause"], failure["detail"]) == ("boiled", "to 0.3 g/cm³")


@pytest.mark.parametrize("failures", [0, 1])
def test_a_dataset_without_good_runs_opens(make_row, saved, failures):
    path = saved(*[make_row(failed=True)] * failures)
    frame = load_dataset(path)
    assert frame.empty and "bulk_GPa" in frame
    assert len(load_failures(path)) == len(list(read_rows(path))) == failures


def test_columns_that_only_some_rows_have_are_nan_in_the_others(make_row, saved, monkeypatch):
    monkeypatch.setattr(write, "_BATCH_ATOMS", 1)
    before, row, after = (make_row(replica=replica) for replica in range(3))
    glass = row.record.glass
    thermo = {**glass.thermo, "new_K": glass.thermo["time_ps"]}
    glass = replace(glass, thermo=thermo, checks={"new": 1.0})
    path = saved(before, replace(row, record=replace(row.record, glass=glass)), after)
    assert load_dataset(path)["new"].isna().tolist() == [True, False, True]
    curves = [each.record.glass.thermo for each in read_rows(path)]
    assert [np.isnan(curve["new_K"]).all() for curve in curves] == [True, False, True]
    assert all(len(curve["new_K"]) == len(curve["time_ps"]) for curve in curves)


def test_foreign_and_newer_files_are_refused_by_name(make_row, saved, tmp_path):
    (tmp_path / "table.csv").write_text("SiO2,density\n100,2.2\n")
    (tmp_path / "empty.h5").touch()
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["runs"] = [1, 2]
    with h5py.File(saved(make_row(), name="newer.h5"), "r+") as file:
        file.attrs["format_version"] = 2
    for name, message in [
        ("table.csv", "not an HDF5 file"),
        ("empty.h5", "not an HDF5 file"),
        ("absent.h5", "No such file"),
        ("other.h5", "not an mdgen dataset"),
        ("newer.h5", "format version 2.*upgrade"),
    ]:
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            load_dataset(tmp_path / name)


def test_an_edited_value_is_neither_loaded_nor_copied(make_row, saved):
    path = saved(make_row())
    with h5py.File(path, "r+") as file:
        file["runs/properties/bulk_GPa"][0] += 1
    for read in (load_dataset, lambda path: list(read_rows(path))):
        with pytest.raises(InputError, match=r"altered.*bulk_GPa"):
            read(path)


@pytest.fixture(scope="module")
def intact(make_row, tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "intact.h5"
    write_dataset(path, [make_row(), make_row(replica=1)])
    return path, load_dataset(path)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(place=st.randoms(use_true_random=True), truncate=st.booleans())
def test_damage_gives_an_input_error_or_touches_nothing(intact, place, truncate):
    path, expected = intact
    content = bytearray(path.read_bytes())
    index = place.randrange(len(content))
    content[index] ^= 0xFF
    damaged = path.with_name("damaged.h5")
    damaged.write_bytes(content[:index] if truncate else content)
    try:
        frame = load_dataset(damaged)
    except InputError as error:
        assert "damaged.h5" in str(error)
    else:
        assert not truncate and frame.equals(expected)


def test_a_full_disk_leaves_the_old_file_and_no_litter(make_row, saved, tmp_path):
    path = saved(make_row())
    before = path.read_bytes()
    (tmp_path / ".partial-0123abcd-dataset.h5").write_text("left by a killed write")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(OSError):
            saved(make_row(seed=1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]
