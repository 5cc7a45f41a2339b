"""``mdgen fit`` as users call it, with real quenches of tiny boxes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mdgen
from mdgen.fitting.config import FitSettings, FitStage
from mdgen.fitting.folder import FitDefinition, FitFolder
from mdgen.fitting.measurements import own_measurements
from mdgen.fitting.preparing import write_inputs

TABLE = """\
SiO2 (mol%),PbO (mol%),density (g/cm3),E (GPa),furnace
70,30,4.48,53,A
65,35,4.85,,A
60,40,5.22,49,B
55,45,5.59,47,B
50,50,5.93,45,B
"""
PROTOCOL = """\
timestep_fs: 2
stages:
  - {ensemble: nvt, temperature_K: 4000, time_ps: 1}
  - {ensemble: npt, to_K: 300, pressure_GPa: 0.5, to_GPa: 0, time_ps: 4}
"""
CONFIG = """\
potential: shik
protocol: brief.yaml
score_atoms: 300
stages: {free: Pb, rounds: 2, glasses: 6, atoms: 200, jitter: 0.8}
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    folder = tmp_path / "my 'lab' {a} $HOME"
    folder.mkdir()
    for name, text in {"lead.csv": TABLE, "brief.yaml": PROTOCOL, "fit.yaml": CONFIG}.items():
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    return folder


def command(*arguments):
    program = Path(sys.executable).with_name("mdgen")
    return subprocess.run([program, "fit", *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_a_fit_adds_an_ion_resumes_to_the_same_numbers_and_gives_a_usable_file(lab):
    done = command("lead.csv", "--config", "fit.yaml", "-o", "lead.yaml", "--json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert (report["free"], report["glasses"], report["quenches"]) == (["PbO"], 4, 12)
    assert report["unused_columns"] == ["furnace"]
    assert report["before"]["glasses"] == report["after"]["glasses"] == 1
    assert report["before"]["rms_error_percent"] != report["after"]["rms_error_percent"]

    glass = mdgen.quench("60SiO2-40PbO", potential="lead.yaml", atoms=200)
    assert (glass["protocol"], glass["protocol_differs_from_fit"]) == ("brief", False)
    assert not glass["in_validated_range"]  # one held-out glass is too little evidence
    assert glass["density_g_cm3"] == pytest.approx(5.22, rel=0.2)

    first_round = (lab / "lead-fit/rounds/001.json.gz").stat().st_mtime_ns
    (lab / "lead-fit/rounds/002.json.gz").unlink()
    shutil.rmtree(lab / "lead-fit/.snakemake")
    written = (lab / "lead.yaml").read_text()
    again = mdgen.fit("lead.csv", "lead.yaml", config="fit.yaml", force=True)
    assert again.report == report
    assert (lab / "lead.yaml").read_text() == written
    assert (lab / "lead-fit/rounds/001.json.gz").stat().st_mtime_ns == first_round

    (lab / "fit.yaml").write_text(CONFIG.replace("score_atoms: 300", "score_atoms: 200"))
    rescored = mdgen.fit("lead.csv", "lead.yaml", config="fit.yaml", force=True)
    assert rescored.report["after"] != report["after"]

    (lab / "fit.yaml").write_text(CONFIG + "coordination: {PbO: [3, 4]}")
    with pytest.raises(mdgen.InputError, match="made with another `coordination`"):
        mdgen.fit("lead.csv", "lead.yaml", config="fit.yaml", force=True)

    (lab / "lead.csv").write_text(TABLE.replace("5.22", "5.3"))
    with pytest.raises(mdgen.InputError, match="holds a fit of other measurements"):
        mdgen.fit("lead.csv", "lead.yaml", config="fit.yaml", force=True)


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (TABLE, {"free": ["Zn"]}, "no glass has Zn; the table has"),
        (TABLE, {"free": ["Si"], "potential": "shik"}, "SiO2: a fit needs 3 different glasses"),
        (TABLE, {"free": ["Pb"], "config": "fit.yaml"}, "stages say what is free"),
        (TABLE, {"directory": "."}, "neither empty nor a fit's folder"),
        (TABLE, {"potential": "nobody"}, "neither a file nor one of"),
        (TABLE.replace("4.48", "4480"), {}, "gives density_g_cm3 = 4480"),
        (TABLE.replace("PbO", "B2O3"), {"potential": "teter"}, "boron cannot be fitted"),
        ("\n".join(TABLE.splitlines()[:3]), {}, "PbO: a fit needs 3 different glasses"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(lab, table, settings, message):
    (lab / "lead.csv").write_text(table)
    before = set(lab.iterdir())
    with pytest.raises(mdgen.InputError, match=message):
        mdgen.fit("lead.csv", "lead.yaml", **settings)
    assert set(lab.iterdir()) == before


@pytest.mark.parametrize("out", ["fit.yaml", "brief.yaml", "lead.csv"])
def test_force_never_replaces_an_input(lab, out):
    with pytest.raises(mdgen.InputError, match="is an input of this command"):
        mdgen.fit("lead.csv", out, config="fit.yaml", force=True)


@pytest.mark.slow
def test_trials_of_a_stage_that_was_edited_midway_are_not_used(lab):
    training, held_out, *_ = own_measurements("lead.csv", 0)
    start, protocol = mdgen.load_potential("shik"), mdgen.load_protocol("brief.yaml")
    for atoms in (100, 160):
        folder = FitFolder(lab / "rounds")
        stage = FitStage(free=["PbO"], rounds=1, glasses=4, atoms=atoms, jitter=0.5)
        fit = FitDefinition(start=start, protocol=protocol, settings=FitSettings(), stages=[stage])
        write_inputs(folder, fit, training, held_out)
        folder.simulate("rounds", 1, batch=0, batches=4 if atoms == 100 else 1)
    folder.finish("rounds", 1)
    assert [trial.atoms for trial in folder.record(1).trials] == pytest.approx([160] * 4, abs=5)


def test_several_elements_can_follow_one_option(lab):
    refused = command("lead.csv", "-o", "lead.yaml", "--free", "Pb", "Zn", "--cores", "1")
    assert refused.returncode == 2
    assert "--free: no glass has Zn" in refused.stderr
