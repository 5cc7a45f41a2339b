import statistics

import numpy as np
import pytest

from mdgen.chemistry.composition import parse_composition
from mdgen.dataset.dataframes import (
    load_cooling_curve,
    load_dataset,
    load_failures,
    load_structure,
    oxide_columns,
    replica_means,
)
from mdgen.dataset.info import dataset_info
from mdgen.dataset.read import read_origin
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.simulate.protocol import load_protocol


def test_a_row_has_its_oxides_properties_and_stiffness(make_row, saved):
    rows = [make_row(), make_row({"SiO2": 7, "CaO": 3}, split="validation")]
    frame = load_dataset(saved(*rows, make_row({"SiO2": 8, "K2O": 2}, failed=True)))
    assert oxide_columns(frame) == ["CaO", "Na2O", "SiO2"]
    assert frame[oxide_columns(frame)].to_numpy().tolist() == [[0, 25, 75], [30, 0, 70]]
    assert frame["composition"].tolist() == ["75SiO2-25Na2O", "70SiO2-30CaO"]
    assert frame["split"].tolist() == ["train", "validation"]
    glass = rows[1].record.glass
    assert frame.loc[1, "bulk_GPa"] == glass.properties["bulk_GPa"]
    assert frame.loc[1, "c14_GPa"] == glass.stiffness_GPa[0, 3]


def test_run_ids_choose_rows_of_a_mixed_file(make_row, saved):
    bks = load_potential("bks")
    rows = [make_row(), make_row({"SiO2": 20}, potential=bks), make_row(seed=1, failed=True)]
    path = saved(*rows, make_row({"SiO2": 21}, potential=bks, failed=True), allow_mixed=True)
    run_ids = [row.record.run_id for row in rows[1:]]
    frame = load_dataset(path, run_ids=run_ids)
    assert (frame["run_id"].tolist(), oxide_columns(frame)) == (run_ids[:1], ["SiO2"])
    assert load_failures(path, run_ids=run_ids)["run_id"].tolist() == run_ids[1:]
    assert read_origin(path, run_ids=run_ids).potentials == [(bks, [{"SiO2": 20}])]
    assert load_dataset(path, run_ids=[]).empty


def test_structure_and_cooling_curve_by_run_id(make_row, saved):
    row = make_row({"SiO2": 7, "CaO": 3})
    path = saved(make_row(), row)
    atoms = load_structure(path, row.record.run_id)
    assert atoms.get_chemical_formula() == "Ca3O17Si7"
    assert atoms.positions == pytest.approx(row.record.glass.box.to_atoms().positions, abs=1e-8)
    curve = load_cooling_curve(path, row.record.run_id)
    assert np.allclose(curve["temperature_K"], row.record.glass.thermo["temperature_K"])
    with pytest.raises(InputError, match="no good run 'SiO2'"):
        load_structure(path, "SiO2")


def test_only_replicas_of_one_box_give_an_error_bar(make_row, saved):
    replicas = [make_row(replica=replica) for replica in range(3)]
    larger = make_row({"SiO2": 30, "Na2O": 10})
    means = replica_means(load_dataset(saved(*replicas, larger)))
    values = [row.record.glass.properties["shear_GPa"] for row in replicas]
    assert means["replicas"].tolist() == [3, 1]
    assert means.loc[0, "shear_GPa"] == pytest.approx(statistics.mean(values))
    assert means.loc[0, "shear_GPa_std"] == pytest.approx(statistics.stdev(values))
    assert np.isnan(means.loc[1, "shear_GPa_std"])


@pytest.mark.parametrize(
    ("column", "other", "label"),
    [
        ("potential", load_potential("bks"), "bks"),
        ("protocol", load_protocol("standard"), "standard"),
        ("protocol", load_protocol("standard").model_copy(update={"name": "quick"}), "quick#2"),
        ("method", "strain", "strain"),
    ],
)
def test_different_physics_is_not_pooled_unasked(make_row, saved, column, other, label):
    rows = [make_row({"SiO2": 20}), make_row({"SiO2": 20}, **{column: other})]
    with pytest.raises(InputError, match=f"different {column}s"):
        saved(*rows)
    path = saved(*rows, allow_mixed=True)
    with pytest.raises(InputError, match=f"different {column}s.*{label}"):
        load_dataset(path)
    chosen = load_dataset(path, **{column: label})
    assert chosen["bulk_GPa"].tolist() == [rows[1].record.glass.properties["bulk_GPa"]]
    assert replica_means(load_dataset(path, allow_mixed=True))["replicas"].tolist() == [1, 1]
    assert [group["runs"] for group in dataset_info(path)["groups"]] == [1, 1]


@pytest.mark.parametrize(
    ("edit", "units", "pooled"),
    [
        ({"without": "La", "name": "mine"}, {"SiO2": 8, "Na2O": 2}, True),
        ({"doubled": "Ca-O"}, {"SiO2": 8, "CaO": 2}, True),  # the first glass has no calcium
        ({"doubled": "Na-O"}, {"SiO2": 8, "Na2O": 2}, False),
        ({"doubled": "Si-O"}, {"SiO2": 8, "CaO": 2}, False),
        ({"doubled": "O-O"}, {"Al2O3": 8, "CaO": 2}, False),  # only oxygen is in common
    ],
)
def test_potentials_differ_only_in_what_both_sets_use(
    make_row, saved, edited_teter, edit, units, pooled
):
    path = saved(make_row(), make_row(units, potential=edited_teter(**edit)), allow_mixed=True)
    labels = load_dataset(path, allow_mixed=True)["potential"].tolist()
    assert labels == ["teter", "teter" if pooled else "teter#2"]


def test_a_new_pair_that_older_glasses_lack_is_no_difference(make_row, saved):
    data = load_potential("teter").model_dump()
    data["pairs"]["Na-Ca"] = data["pairs"]["O-O"]
    newer = make_row({"SiO2": 8, "Na2O": 1, "CaO": 1}, potential=Potential.model_validate(data))
    older = [make_row(), make_row({"SiO2": 8, "CaO": 2})]
    assert len(load_dataset(saved(*older, newer))) == 3
    with pytest.raises(InputError, match="different potentials"):
        saved(*older, make_row(newer.record.recipe.units), newer)


def test_system_names_the_oxides_of_each_run_and_survives_the_means(version_1):
    runs = load_dataset(version_1)
    for table in (runs, replica_means(runs)):
        expected = ["-".join(sorted(parse_composition(each))) for each in table["composition"]]
        assert table["system"].tolist() == expected
