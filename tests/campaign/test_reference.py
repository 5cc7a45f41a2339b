"""The shipped reference campaigns hold what docs/methods/reference-data.md says that they hold."""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement

import pytest

from mdgen import load_campaign, parse_composition
from mdgen.campaign.batches import Batches
from mdgen.chemistry.grids import random_glasses
from mdgen.cli.reference import CAMPAIGNS
from mdgen.files import BUNDLED
from mdgen.runs.recipe import digest

CLASSES = {
    **dict.fromkeys(["Li2O", "Na2O", "K2O"], "alkali"),
    **dict.fromkeys(["CaO", "SrO"], "alkaline earth"),
    "Al2O3": "alumina",
    **dict.fromkeys(["Y2O3", "La2O3", "Ce2O3", "Eu2O3", "Er2O3"], "rare earth"),
}
PAPER = {"SiO2", *CLASSES}
ADDED = ["B2O3", "ZrO2", "MgO", "BaO", "TiO2"]


@cache
def campaign(name="reference"):
    return load_campaign(BUNDLED / f"workflow/campaigns/{name}.yaml")


def glasses(split, name="reference"):
    runs = campaign(name).glasses
    return [parse_composition(g.nominal) for g in runs if g.split == split and g.replica == 0]


def run_ids(name, split="train"):
    return {campaign(name).recipe(g).name for g in campaign(name).glasses if g.split == split}


def by_added_oxide(compositions):
    return Counter("-".join(sorted(set(glass) - PAPER)) for glass in compositions)


def test_the_training_set_has_the_papers_counts_and_our_additions():
    counts = {"": 498, "B2O3": 28, "ZrO2": 13, "MgO": 28, "BaO": 13, "TiO2": 13}
    assert by_added_oxide(glasses("train")) == counts
    systems = Counter(frozenset(glass) for glass in glasses("train") if set(glass) <= PAPER)
    shapes = Counter((len(system), size) for system, size in systems.items())
    assert shapes == {(1, 1): 1, (2, 7): 11, (3, 21): 20}
    assert min(glass["SiO2"] for glass in glasses("train")) == 0.65
    config = campaign().config
    assert (config.atoms, config.protocol, config.potential) == (2100, "standard", "teter")


def test_the_ternaries_cover_each_oxide_twice_and_every_pairing_of_classes():
    pairs = {frozenset(g) - {"SiO2"} for g in glasses("train") if len(g) == 3 and set(g) <= PAPER}
    assert all(sum(oxide in pair for pair in pairs) >= 2 for oxide in CLASSES)
    pairings = set(combinations_with_replacement(sorted(set(CLASSES.values())), 2))
    found = {tuple(sorted(CLASSES[oxide] for oxide in pair)) for pair in pairs}
    assert found == pairings - {("alumina", "alumina")}
    assert all({"Al2O3", oxide} in pairs for oxide in ("Li2O", "Na2O", "K2O", "CaO", "SrO"))


def test_the_validation_set_has_the_papers_counts_and_two_replicas_each():
    held_out = glasses("validation")
    counts = {"": 101, "B2O3": 15, "ZrO2": 5, "MgO": 5, "BaO": 5, "TiO2": 5}
    assert by_added_oxide(held_out) == counts
    assert Counter(len(g) for g in held_out if set(g) <= PAPER) == {3: 11, 4: 30, 5: 30, 6: 30}
    assert not set(map(frozenset, held_out)) & set(map(frozenset, glasses("train")))
    replicas = Counter((glass.split, glass.replica) for glass in campaign().glasses)
    assert replicas == {("train", 0): 593, ("validation", 0): 136, ("validation", 1): 136}


def test_the_validation_glasses_are_the_seeded_draw_and_nothing_was_picked():
    training = glasses("train")

    def draw(pool, oxides, count, seed):
        return random_glasses(
            pool, oxides=oxides, count=count, seed=seed, atoms=2100, training=training
        )

    drawn = []
    for oxides, count in {3: 11, 4: 30, 5: 30, 6: 30}.items():
        drawn += draw(list(CLASSES), oxides, count, 2020)
    for seed, added in enumerate(ADDED, 2021):
        for oxides, count in zip(
            (4, 5, 6), (5, 5, 5) if added == "B2O3" else (2, 2, 1), strict=True
        ):
            drawn += [g for g in draw([*CLASSES, added], oxides, 40, seed) if added in g][:count]
    assert glasses("validation") == drawn


def test_the_list_of_boxes_never_changes():
    boxes = [(x.nominal, x.units, x.split, x.replica) for x in campaign().glasses]
    assert digest(sorted(map(digest, boxes)))[:16] == "c07cabc67458f666"


def test_the_pilot_is_twenty_reference_runs_that_cover_every_oxide():
    assert len(run_ids("pilot")) == 20
    assert run_ids("pilot") <= run_ids("reference")
    assert set().union(*glasses("train", "pilot")) == PAPER.union(ADDED)


def test_the_pilot_has_boron_without_modifier_and_on_both_sides_of_r_max():
    boron = [glass for glass in glasses("train", "pilot") if "B2O3" in glass]
    assert {glass["B2O3"] for glass in boron if len(glass) == 2} == {0.05, 0.3}
    above = {g["Na2O"] > g["B2O3"] / 2 + g["SiO2"] / 16 for g in boron if "Na2O" in g}
    assert above == {True, False}


@pytest.mark.parametrize(
    ("name", "change"),
    [("small", {"atoms": 700}), ("large", {"atoms": 6300}), ("hu2020", {"protocol": "hu2020"})],
)
def test_each_control_differs_from_the_replicas_in_one_setting(name, change):
    control, replicas = (
        campaign(f"reference-{each}").config.model_dump(exclude={"replicas"})
        for each in (name, "replicas")
    )
    assert control == replicas | change
    assert len(run_ids("reference-replicas") & run_ids("reference")) == 2


def test_the_pilot_goes_first_and_a_shared_run_is_made_once(tmp_path):
    batches = Batches({name: campaign(name) for name in CAMPAIGNS}, tmp_path, tmp_path / "work")
    wanted = run_ids("pilot")
    pilot = {run.key for run in batches.lacking() if run.name in wanted}
    names = [run.name for run in batches.lacking(pilot)]
    assert set(names[:20]) == wanted
    assert len(set(names)) == len(names) == 865 + 8 + 10 + 6 + 2
    assert len(batches.lacking(pilot, ["reference-hu2020"])) == 2
