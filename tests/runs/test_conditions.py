"""Every result and row says what it can be trusted for, and a run that cannot be is refused."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from ase.build import bulk
from typer.testing import CliRunner

import mdgen
from mdgen.campaign.definition import load_campaign
from mdgen.cli.main import app
from mdgen.dataset.read import read_rows
from mdgen.dataset.write import write_dataset
from mdgen.files import BUNDLED
from mdgen.runs.conditions import conditions, own_protocol, protocol_notes, range_notes
from mdgen.runs.record import write_record
from mdgen.simulate.protocol import Protocol
from mdgen.structure_files.boxes import periodic_box

RELEASED = Path(__file__).parents[1] / "released/data/0344ad7/campaign/results/dataset.h5"
MELT = {"ensemble": "nvt", "temperature_K": 5000, "time_ps": 2}
COOL = {"ensemble": "npt", "temperature_K": 3000, "pressure_GPa": 0.1, "to_K": 300, "time_ps": 1}
SHORT = Protocol(name="short", timestep_fs=2, stages=[MELT, COOL])
SILICA = {"SiO2": 1}


@pytest.fixture
def own(tmp_path):
    """Teter's potential as a user's file, with a protocol beside it."""
    folder = tmp_path / "my potential"
    folder.mkdir()
    content = yaml.safe_load((BUNDLED / "potentials/teter.yaml").read_bytes())
    del content["validated"]
    (folder / "own.yaml").write_text(yaml.dump(content | {"name": "own", "protocol": "short.yaml"}))
    (folder / "short.yaml").write_text(SHORT.model_dump_json(exclude_none=True))
    return folder / "own.yaml"


@pytest.fixture
def campaign(tmp_path):
    def load(text):
        (tmp_path / "config.yaml").write_text(text)
        return load_campaign(tmp_path / "config.yaml")

    return load


@pytest.mark.parametrize(
    ("potential", "units", "reason"),
    [
        ("teter", {"SiO2": 70, "Na2O": 20, "CaO": 10}, None),
        ("teter", {"SiO2": 64.9, "Na2O": 35.1}, None),
        ("teter", {"P2O5": 1}, "it has P2O5, SiO2 is under 65 mol%"),
        ("teter", {"SiO2": 70, "ZrO2": 30}, "ZrO2 is over 12 mol%"),
        ("bks", SILICA, None),
        ("shik", {"SiO2": 75, "Na2O": 15, "CaO": 10}, None),
        ("pedone", {"SiO2": 80, "ZnO": 20}, "it has ZnO"),
    ],
)
def test_a_glass_is_inside_the_range_or_is_told_why_not(potential, units, reason):
    notes = range_notes(mdgen.load_potential(potential), units)
    assert [note.split(": ")[1] for note in notes] == ([reason] if reason else [])


def test_teters_range_has_measured_glasses_at_each_of_its_bounds(teter):
    (validated,) = teter.validated
    measured = mdgen.load_sciglass().dropna(subset="young_GPa")
    measured = measured[measured[list(validated.mol_percent)].sum(axis=1) > 99.99]
    measured = measured[measured["SiO2"] >= 65]
    for oxide, (_, most) in validated.mol_percent.items():
        assert (measured[oxide] >= most - 1e-6).sum() >= 3, oxide


@pytest.mark.parametrize("bounds", [{"SiO2": [0.65, 1]}, {"SiO2": [100, 65]}, {"Si": [0, 100]}])
def test_an_impossible_range_is_refused(teter, bounds):
    with pytest.raises(mdgen.InputError, match=r"validated\.0\.mol_percent"):
        teter.changed(validated=[{"mol_percent": bounds}])


def test_a_stored_potential_takes_the_range_only_of_the_same_parameters(teter):
    assert not range_notes(teter.changed(validated=()), SILICA)
    assert "does not say" in range_notes(teter.changed(validated=(), cutoff_A=9), SILICA)[0]


@pytest.mark.slow
def test_released_rows_say_where_they_stand_and_merge_with_new_ones(tmp_path, teter):
    old = mdgen.load_dataset(RELEASED)
    assert old["in_validated_range"].all()
    assert (set(old["protocol_end_K"]), set(old["protocol_end_GPa"])) == ({300}, {0})
    row = next(read_rows(RELEASED))
    recipe = replace(row.record.recipe, units={"SiO2": 20, "P2O5": 10}, potential=teter)
    write_dataset(
        tmp_path / "new.h5",
        [replace(row, record=replace(row.record, recipe=recipe, run_id=recipe.name))],
    )
    mdgen.merge_datasets([RELEASED, tmp_path / "new.h5"], tmp_path / "all.h5")
    merged = mdgen.load_dataset(tmp_path / "all.h5")
    assert merged["in_validated_range"].tolist() == [True] * len(old) + [False]
    assert mdgen.replica_means(merged)["in_validated_range"].sum() == len(old)


def test_verify_finds_a_crystal_among_stored_rows(tmp_path):
    assert mdgen.verify_dataset(RELEASED, crystals=True)["ok"]
    row = next(read_rows(RELEASED))
    crystal = periodic_box(bulk("CaO", "rocksalt", a=4.8, cubic=True).repeat(2))
    record = replace(row.record, glass=replace(row.record.glass, box=crystal))
    write_dataset(tmp_path / "a.h5", [replace(row, record=record)])
    found = mdgen.verify_dataset(tmp_path / "a.h5", crystals=True)
    assert (found["ok"], found["crystallised"]) == (False, [record.run_id])


@pytest.mark.parametrize(("glass", "kelvin"), [("75SiO2-25Na2O", 300), ("SiO2", 2500)])
def test_a_protocol_that_never_melts_is_refused(tmp_path, campaign, glass, kelvin):
    stage = {"ensemble": "npt", "temperature_K": kelvin, "time_ps": 2}
    (tmp_path / "cold.yaml").write_text(yaml.dump({"timestep_fs": 2, "stages": [stage]}))
    with pytest.raises(mdgen.InputError, match=f"never melts .* {kelvin} K"):
        mdgen.quench(glass, protocol=tmp_path / "cold.yaml")
    with pytest.raises(mdgen.InputError, match="never melts"):
        campaign(f"protocol: cold.yaml\ntrain: {{compositions: [B2O3, {glass}]}}")


def test_where_a_protocol_ends(teter):
    assert conditions(teter, mdgen.load_protocol("hu2020"), SILICA)[2:] == (300, 0)
    assert conditions(teter, SHORT, SILICA)[2:] == (300, 0.1)
    assert not protocol_notes(teter, mdgen.load_protocol("quick"), SILICA)
    hot = Protocol(timestep_fs=2, stages=[MELT | {"time_ps": 1}])
    assert conditions(teter, hot, SILICA)[2:] == (5000, None)
    brief, molten = protocol_notes(teter, hot, SILICA)
    assert ("only 1 ps" in brief, "ends at 5000 K" in molten) == (True, True)


def test_a_potential_brings_its_own_protocol(own, campaign, teter):
    assert own_protocol(teter).name == "standard"
    potential = mdgen.load_potential(own)
    assert own_protocol(potential) == SHORT
    assert "my potential" not in potential.model_dump_json()
    stored = type(potential).model_validate_json(potential.model_dump_json())
    assert stored == potential
    for each in (potential, stored):
        assert not conditions(each, SHORT, SILICA).protocol_differs_from_fit
        assert "fitted with" in protocol_notes(each, own_protocol(teter), SILICA)[0]
    text = "potential: my potential/own.yaml\nsweeps: {potential: bks}\ntrain: {compositions: SiO2}"
    for given, names in (("", ["short", "standard"]), ("\nprotocol: quick", ["quick", "quick"])):
        assert [each.protocol.name for each in campaign(text + given).variants.values()] == names
    own.with_name("short.yaml").unlink()
    with pytest.raises(mdgen.InputError, match=r"names the protocol 'short\.yaml'"):
        mdgen.quench("SiO2", potential=own)


@pytest.mark.slow
def test_quench_says_all_of_it(own, tmp_path):
    analysis = "72.2SiO2-13.5Na2O-14CaO-0.09Fe2O3-0.21SO3"
    command = ["quench", analysis, "--wt", "--atoms=150", f"--potential={own}"]
    assert "--ignore-below 0.5" in str(CliRunner().invoke(app, command).exception)
    command.append("--ignore-below=0.5")
    unsaved = CliRunner().invoke(app, command, catch_exceptions=False)
    assert unsaved.stderr.count("will not be saved") == 1
    for words in ("short, which ends at 300 K and 0.1 GPa", "0 K and 0 GPa", "0.09% Fe2O3"):
        assert words in unsaved.stdout
    saved = CliRunner().invoke(app, [*command, f"--out={tmp_path / 'out'}", "--json"])
    result = json.loads(saved.stdout)
    assert (saved.stderr, result["ignored"]) == ("", "0.21% SO3, 0.09% Fe2O3")
    assert (result["in_validated_range"], result["measured_at_K"]) == (False, 0)
    assert result["notes"] == ["potential 'own' does not say where it was validated"]


def test_a_campaign_drops_every_trace_under_its_limit(tmp_path, campaign):
    (tmp_path / "float.csv").write_text(
        "Sample,SiO2 (wt%),Na2O,CaO,MgO,Al2O3,Fe2O3,SO3\nFloat,72.2,13.5,8.9,4,1.1,0.09,0.21\n"
    )
    loaded = campaign("train: {tables: [{file: float.csv, ignore_below_percent: 0.5}]}")
    assert set(loaded.glasses[0].units) == {"SiO2", "Na2O", "CaO", "MgO", "Al2O3"}
    assert loaded.ignored[0].endswith("row 2: 0.21% SO3, 0.09% Fe2O3")


@pytest.mark.parametrize(
    ("grid", "oxides"),
    [
        ("systems: [Na2O-B2O3]", {"B2O3", "B2O3-Na2O"}),
        ("systems: [Na2O-B2O3], host: SiO2, edges: false", {"B2O3-Na2O-SiO2"}),
        ("systems: [Na2O-P2O5, CaO-SiO2], edges: false", {"Na2O-P2O5", "CaO-SiO2"}),
        ("systems: [Na2O-CaO], edges: false", {"CaO-Na2O-SiO2"}),
        ("systems: [B2O3]", None),
        ("systems: [CaO-Al2O3]", None),
        ("systems: [Na2O-B2O3-P2O5]", None),
        ("systems: [Na2O, Na2O-B2O3]", None),
    ],
)
def test_a_system_is_never_silently_a_silicate(campaign, grid, oxides):
    text = f"train: {{grids: [{{{grid}, step_mol_percent: 10}}]}}"
    if oxides is None:
        with pytest.raises(mdgen.InputError, match="give `host:`"):
            campaign(text)
    else:
        assert {"-".join(sorted(glass.units)) for glass in campaign(text).glasses} == oxides


@pytest.mark.slow
def test_a_crystal_that_an_earlier_release_stored_is_not_printed_as_a_glass(tmp_path):
    out = shutil.copytree(RELEASED.parents[2] / "quench", tmp_path / "quench")
    (record,) = mdgen.quench("75SiO2-25Na2O", atoms=120, out=out).records
    crystal = periodic_box(bulk("CaO", "rocksalt", a=4.8, cubic=True).repeat(2))
    stored = replace(record, glass=replace(record.glass, box=crystal))
    write_record(stored, out / "runs" / record.run_id)
    with pytest.raises(mdgen.SimulationError, match="crystallised"):
        mdgen.quench("75SiO2-25Na2O", atoms=120, out=out)
