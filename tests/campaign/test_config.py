"""What a config file means, and which ones are refused."""

import itertools
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from mdgen.campaign import config as schema
from mdgen.campaign.definition import load_campaign
from mdgen.campaign.glasses import _size, build_boxes
from mdgen.chemistry.composition import Composition
from mdgen.errors import InputError
from mdgen.files import BUNDLED
from mdgen.forcefield.potential import load_potential

SILICA = "train: {compositions: [SiO2]}\n"
SODA = "train: {grids: [{systems: [Na2O-SiO2]}]}\n"


def nominal(campaign, split):
    return [glass.nominal for glass in campaign.glasses if glass.split == split]


def test_default_campaign_is_a_real_one():
    campaign = load_campaign(BUNDLED / "config.yaml")
    assert len(nominal(campaign, "train")) >= 30
    assert len(nominal(campaign, "validation")) >= 12
    for glass in campaign.glasses:
        assert campaign.recipe(glass).atoms >= 600
        assert set(glass.units) <= {"Na2O", "CaO", "Al2O3", "SiO2"}
        assert (len(glass.units) == 4) == (glass.split == "validation")


def test_grids_of_the_paper_give_its_498_glasses(load):
    """Hu et al. (2020): silica, 11 binary systems and 20 ternary ones."""
    additives = "Li2O Na2O K2O CaO SrO Al2O3 Y2O3 La2O3 Ce2O3 Eu2O3 Er2O3"
    ternaries = list(map(list, itertools.combinations(additives.split(), 2)))[:20]
    campaign = load(yaml.dump({"train": {"grids": [{"systems": additives.split() + ternaries}]}}))
    assert len(campaign.glasses) == 498


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 3), st.sampled_from([5, 10]), st.sampled_from([50, 65, 70]), st.booleans())
def test_a_grid_is_every_point_that_fits(count, step, min_host, edges):
    additives = ["Na2O", "CaO", "K2O"][:count]
    spec = schema.Grid(
        systems=[additives], step_mol_percent=step, min_host_mol_percent=min_host, edges=edges
    )
    config = schema.Config(train=schema.GlassSet(grids=[spec]))
    boxes = build_boxes(config, load_potential("teter"), {"train": [], "validation": []})
    built = list(map(Composition, boxes.units.values()))
    expected = {
        Composition({"SiO2": 100 - sum(amounts), **dict(zip(additives, amounts, strict=True))})
        for amounts in itertools.product(range(0 if edges else step, 101, step), repeat=count)
        if sum(amounts) <= 100 - min_host
    }
    assert set(built) == expected
    assert len(built) == len(expected) == _size(spec, count)


@pytest.mark.parametrize(
    "text",
    [
        "train: {grids: {systems: Na2O}}",
        "train: {grids: [{systems: ['SiO₂–na2o']}]}",
        "train: {grids: [{systems: [[Na2O, SiO2], Na2O-SiO2]}], compositions: 75SiO2-25Na2O}",
        "\ufefftrain:\r\n  grids:\r\n  - systems: [Na2O]\r\n  compositions:\r\nvalidation:\r\n",
    ],
)
def test_ways_to_write_one_campaign(load, text):
    assert load(text).glasses == load(SODA).glasses


def test_validation_has_its_own_replicas_and_no_training_glass(load):
    grid = "validation: {replicas: 2, grids: [{systems: [Na2O-K2O]}]}"
    campaign = load(SODA + grid, train_models=False)
    training, validation = nominal(campaign, "train"), nominal(campaign, "validation")
    assert (len(training), len(validation)) == (8, 2 * 28)
    assert not set(training) & set(validation)
    assert len({campaign.recipe(glass).name for glass in campaign.glasses}) == 8 + 2 * 28


def test_the_host_alone_is_a_system(load):
    assert load("train: {grids: {systems: SiO2}}").glasses == load(SILICA).glasses


def test_random_sets_avoid_the_validation_glasses_before_them(load):
    """The second set starts with the same draws, and both share one ternary system."""
    text = "atoms: 600\ntrain: {grids: {systems: [Na2O, CaO]}}\nvalidation: {random: [%s]}"
    sets = ["{oxides: 3, count: 60}", "{oxides: 3, count: 5}", "{oxides: 3, count: 60, seed: 9}"]
    first, campaign = load(text % sets[0]), load(text % ", ".join(sets))
    assert campaign.glasses[: len(first.glasses)] == first.glasses
    assert len({Composition(g.units) for g in campaign.glasses if g.split == "validation"}) == 125


def test_blank_keys_take_their_defaults_in_every_section(load):
    blank = load(SILICA + "engine:\n  forces:\n  lammps_args:\nmodels:\n  folds:\n")
    assert blank.config == load(SILICA).config


@pytest.mark.parametrize("written", ["[-k, on, -pk, omp, 2]", "-k on -pk 'omp' 2"])
def test_ways_to_write_lammps_args(load, written):
    engine = load(SILICA + f"engine:\n  forces: lammps\n  lammps_args: {written}").config.engine
    assert engine.lammps_args == ("-k", "on", "-pk", "omp", "2")


def test_a_b_prime_that_training_cannot_use_is_refused_at_once(load, tmp_path):
    teter = (BUNDLED / "potentials/teter.yaml").read_text()
    (tmp_path / "mine.yaml").write_text(teter.replace("b_prime: 25.568", "b_prime: 0.039"))
    with pytest.raises(InputError, match=r"species\.Li\.descriptor_b_prime: .*greater than 1"):
        load(SILICA + "potential: mine.yaml")


def test_overrides_replace_single_keys(load):
    config = load(SILICA + "models: {folds: 3, seed: 4}", models={"folds": "5"}).config
    assert (config.models.folds, config.models.seed) == (5, 4)


def test_files_are_found_beside_the_config(load, tmp_path):
    (tmp_path / "my protocol.yaml").write_text(
        "timestep_fs: 2\nstages: [{ensemble: nvt, temperature_K: 3000, time_ps: 1}]"
    )
    campaign = load(SILICA + "protocol: my protocol.yaml\ndatasets: old.h5")
    assert campaign.protocol.steps == 500
    assert campaign.datasets == (tmp_path / "old.h5",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "glasses under `train:`"),
        ("train: [", "config.yaml"),
        ("train: {}", "train: it holds no glass"),
        (SILICA + "atom: 600", "atom: unknown key"),
        (SILICA + "atom:", "atom: unknown key"),
        (SILICA + "seed: 1\nseed: 2", "'seed' is given twice"),
        (SILICA + "forces: lammps", "write it under engine"),
        (SILICA + "engine: {ranks: 2}", "ranks needs `forces: lammps`"),
        (SILICA + "models: {fold: 3}", "models.fold: unknown key"),
        (SILICA + "atoms: 2000000", "atoms: "),
        (SILICA + "protocol: slow", "protocol 'slow'"),
        (SILICA + "potential: mine.yaml", "potential 'mine.yaml'"),
        (SODA + "potential: bks", "train.grids.0: potential 'bks' has no Na2O"),
        ("train: {compositions: [SiO2, 90SiO2-10XyO]}", "train.compositions.1: .*XyO"),
        ("train: {compositions: [90SiO2-10TiO]}", "no TiO.* TiO2"),
        ("train: {compositions: [{SiO2: 110, CaO: -10}]}", "CaO has a negative amount"),
        ("train: {compositions: [60SiO2-20CaO]}", "total 80"),
        ("train: {compositions: [99.9SiO2-0.1CaO]}\natoms: 300", "300 atoms is too small"),
        (
            "train: {compositions: [75SiO2-25CaO, 75.01SiO2-24.99CaO]}\natoms: 550",
            "too small to tell",
        ),
        ("train: {grids: [{systems: [CaO], step_mol_percent: 40}]}", "grid is empty"),
        ("train: {grids: [{systems: []}]}", "train.grids.0.systems"),
        (
            "train: {grids: [{systems: [Na2O-CaO-K2O], step_mol_percent: 0.01}]}",
            "7,158,089,751 glasses; the limit is 100,000",
        ),
        (SODA + "replicas: 20000", "160,000 runs; the limit is 100,000"),
        (SODA + "validation: {compositions: [75SiO2-25Na2O]}", "is a training glass too"),
        (SODA + "validation: {grids: [{systems: [Na2O]}]}", "all of its glasses are training"),
        (SODA + "validation: {compositions: [75SiO2-25CaO]}", "no training glass has CaO"),
        (SODA + "validation: {random: [{oxides: 4, count: 2}]}", "validation.random.0: .*4 oxides"),
        ("train:\n grids:\n  systems: Na2O-SiO2, CaO-SiO2", r"SiO2 twice; write \[Na2O-SiO2, CaO"),
        ("train: {grids: [{systems: [Na2O-SiO2 CaO-SiO2]}]}", "names SiO2 twice"),
        ("train:\n grids:\n  systems: Na2O, CaO", "one system or several"),
        ("train: {grids: [{systems: [Na2O, CaO, SiO2]}]}", r"SiO2 alone.*\[Na2O-CaO-SiO2\]"),
        ("train: {grids: [{systems: CaO, min_host_mol_percent: 0.65}]}", "mol%, so write 65"),
        (SILICA + "seed: 2024-13-45", "seed: .*integer"),
        (SILICA + "seed: !!int x", "config.yaml: invalid literal"),
        (SILICA + "protocol: ~nouser/a.yaml", "protocol '~nouser/a.yaml'"),
    ],
)
def test_bad_config_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_every_key_is_described_and_in_the_manual():
    manual = set(re.findall(r"`(\w+)`", (BUNDLED / "docs/reference/campaigns.md").read_text()))
    sections = [schema.Config, schema.ValidationSet, schema.Grid, schema.RandomSet]
    sections += [schema.TableFile, schema.Sweep]
    sections += [
        field.annotation
        for field in schema.Config.model_fields.values()
        if isinstance(field.default, BaseModel)
    ]
    for section in sections:
        for name, field in section.model_fields.items():
            assert field.description, name
            assert name in manual
