"""What is set aside from fitting stays aside."""

import hashlib

import pandas as pd
import pytest

from mdgen.experiments.families import glass_families
from mdgen.experiments.holdout import is_held_out_system, publication_split
from mdgen.experiments.potential_glasses import OXIDES, TEST_GLASSES, load_potential_glasses

SPLITS = ("training", "validation", "test")


@pytest.mark.parametrize("split", SPLITS)
def test_each_table_has_only_its_own_publications(split):
    assert set(load_potential_glasses(split)["publication"].map(publication_split)) == {split}


def test_a_fifth_of_publications_is_for_the_test_however_they_are_spelled():
    splits = pd.Series([publication_split(f"Author A.B. {year}") for year in range(4000)])
    shares = splits.value_counts(normalize=True)
    assert shares[list(SPLITS)].tolist() == pytest.approx([0.7, 0.1, 0.2], abs=0.02)
    assert all(publication_split(f" AUTHOR A B {year}") == splits[year] for year in range(50))


def test_the_fit_sees_no_glass_of_a_held_out_system():
    present = (load_potential_glasses("training")[OXIDES] >= 1).drop_duplicates()
    assert not any(is_held_out_system(present.columns[row]) for row in present.to_numpy())
    assert is_held_out_system(["SiO2", "Na2O", "CaO"])


def test_the_test_covers_every_family_and_oxide_and_unseen_systems():
    glasses = load_potential_glasses("test")
    assert glass_families(glasses).value_counts().to_dict() == TEST_GLASSES
    assert (glasses[OXIDES] >= 2).any().all()
    assert glasses["unseen_system"].sum() >= 24


def test_the_test_glasses_are_those_chosen_before_the_fit():
    text = load_potential_glasses("test").to_csv(index=False, float_format="%.6g")
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "e1b5ce226ce3c16a"
