"""``mdgen init`` and ``status``, and the command line's own manners."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import mdgen

pytestmark = pytest.mark.slow

SILICA = "train: {compositions: [SiO2]}\n"


def call(*arguments, cwd=None):
    command = [Path(sys.executable).with_name("mdgen"), *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_init_makes_a_campaign_that_status_reads(tmp_path):
    assert call("init", "a study", "--campaign", "tiny", cwd=tmp_path).returncode == 0
    status = json.loads(call("status", "--json", cwd=tmp_path / "a study").stdout)
    assert (status["runs"], status["pending"], status["complete"]) == (9, 9, False)


def test_init_overwrites_nothing(tmp_path):
    profile = tmp_path / "profiles/slurm/config.yaml"
    profile.parent.mkdir(parents=True)
    profile.write_text("mine")
    mdgen.init_campaign(tmp_path)
    assert profile.read_text() == "mine"
    with pytest.raises(mdgen.InputError, match="exists already"):
        mdgen.init_campaign(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["init", "new", "--campaign", "huge"], "campaign 'huge'"),
        (["status"], "mdgen init"),
        (["run", "--directory", "nowhere"], "nowhere"),
        (["run", "--configfile", "other.yaml"], "other.yaml"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, arguments, named):
    result = call(*arguments, cwd=tmp_path)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert named in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "arguments", "named"),
    [
        ("", ["--configfile", "config.yaml"], "`key: value` lines"),
        ("- SiO2", ["--configfile", "config.yaml"], "`key: value` lines"),
        (SILICA + "seed: 2024-13-45", ["--configfile", "config.yaml"], "seed: "),
        (SILICA + "datasets: [~nouser/a.h5]", [], "~nouser/a.h5: No such file"),
        (SILICA + "engine: {forces: lammps, lammps_args: -bogus}", [], "refuses '-bogus'"),
        (SILICA, ["--config", "seed"], "name=value"),
        (SILICA, ["--profile", "slrum"], "profile 'slrum'"),
        pytest.param(
            SILICA,
            ["--profile", "slurm"],
            "pip install snakemake-executor-plugin-slurm",
            marks=pytest.mark.skipif(
                bool(find_spec("snakemake_executor_plugin_slurm")), reason="it is installed"
            ),
        ),
    ],
)
def test_run_refuses_with_one_message_before_any_job(tmp_path, content, arguments, named):
    (tmp_path / "config.yaml").write_text(content)
    result = call("run", *arguments, cwd=tmp_path)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert named in message
    assert not (tmp_path / "results").exists()


def test_a_dry_run_groups_by_jobs_as_the_run_will(tmp_path):
    (tmp_path / "config.yaml").write_text(
        "atoms: 300\nprotocol: quick\ntrain: {grids: {systems: CaO}}"
    )
    result = call("run", "--profile", "default", "-n", "-j", "4", cwd=tmp_path)
    assert result.stdout.count("rule simulate:") == 4


def test_start_up_loads_no_heavy_library():
    code = "import sys, mdgen.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "rich.console", "snakemake"}.intersection(loaded)


@pytest.mark.parametrize("name", mdgen.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(mdgen, name).__doc__
