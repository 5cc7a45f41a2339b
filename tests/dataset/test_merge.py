import pytest

from mdgen.dataset.dataframes import load_dataset
from mdgen.dataset.info import dataset_info
from mdgen.dataset.merge import merge_datasets
from mdgen.dataset.read import read_rows
from mdgen.errors import InputError


def test_each_run_is_kept_once_in_its_best_copy(make_row, saved, tmp_path):
    inputs = [
        saved(make_row(), make_row(seed=1, failed=True), make_row(seed=2), name="a", compact=True),
        saved(make_row(), make_row(seed=1), make_row(seed=3, failed=True), name="b"),
        saved(make_row(noise=1), name="c", campaign={"seed": 0}),
    ]
    out = tmp_path / "all.h5"
    report = merge_datasets(inputs, out)
    assert (report["runs"], report["failures"]) == (3, 1)
    assert (report["duplicates"], report["duplicates_that_differ"]) == (3, 1)
    rows = {row.record.recipe.seed: row for row in read_rows(out) if row.record.ok}
    assert {seed: row.coordinate_bits for seed, row in rows.items()} == {0: 32, 1: 32, 2: 16}
    assert rows[0].record.glass.properties == make_row().record.glass.properties
    assert dataset_info(out)["campaign"] == {"merged": [None, None, {"seed": 0}]}


def test_a_composition_trained_on_no_longer_validates(make_row, saved, tmp_path):
    held_out = make_row({"SiO2": 7, "CaO": 3}, split="validation")
    first = saved(make_row(seed=1, split="validation"), held_out, name="a")
    report = merge_datasets([first, saved(make_row(), name="b")], tmp_path / "all.h5")
    assert report["moved_to_train"] == 1
    assert load_dataset(tmp_path / "all.h5")["split"].tolist() == ["train", "validation", "train"]


def test_another_potential_of_the_same_name_is_refused(make_row, saved, edited_teter, tmp_path):
    other = make_row(potential=edited_teter(doubled="Na-O"))
    inputs, out = [saved(make_row(), name="a"), saved(other, name="b")], tmp_path / "all.h5"
    with pytest.raises(InputError, match="different potentials, teter and teter#2"):
        merge_datasets(inputs, out)
    assert sorted(tmp_path.iterdir()) == inputs
    assert merge_datasets(inputs, out, allow_mixed=True)["runs"] == 2


def test_no_input_is_replaced_and_another_file_only_by_force(make_row, saved, tmp_path):
    first, second = saved(make_row(), name="a"), saved(make_row(seed=1), name="b")
    (tmp_path / "link").symlink_to(first)
    with pytest.raises(InputError, match="is an input"):
        merge_datasets([tmp_path / "link", second], first, force=True)
    with pytest.raises(InputError, match="`force=True`"):
        merge_datasets([first], second)
    assert load_dataset(second)["seed"].tolist() == [1]
    merge_datasets([first], second, force=True)
    assert load_dataset(second)["seed"].tolist() == [0]
