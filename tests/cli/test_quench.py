import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

MDGEN = Path(sys.executable).with_name("mdgen")
PROTOCOL = """
timestep_fs: 2
segment_ps: 0.25
stages:
  - {ensemble: nvt, temperature_K: 4000, time_ps: 0.5}
  - {ensemble: npt, pressure_GPa: 0.5, to_K: 300, to_GPa: 0, time_ps: 2.5}
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "short.yaml").write_text(PROTOCOL)
    return [MDGEN, "quench", "80SiO2-20Na2O", "--atoms=150", "--protocol", tmp_path / "short.yaml"]


def run(command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_a_killed_quench_resumes_to_the_numbers_of_an_undisturbed_one(command, tmp_path):
    out = tmp_path / "it's {a} $glass"
    with subprocess.Popen([*command, "--out", out]) as process:
        while process.poll() is None and not list(out.glob("runs/*/quench-0-checkpoint.npz")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -9
    assert not (out / "result.json").exists()

    for_people = run([*command, "--out", out])
    assert for_people.returncode == 0, for_people.stderr
    resumed = json.loads((out / "result.json").read_text())
    assert f"{resumed['bulk_GPa']:#.4g}" in for_people.stdout

    (tmp_path / "empty").mkdir()
    undisturbed = json.loads(run([*command, "--json"], cwd=tmp_path / "empty").stdout)
    assert resumed["runs"] == undisturbed["runs"]
    assert resumed["stiffness_GPa"] == undisturbed["stiffness_GPa"]
    assert (undisturbed["steps"], undisturbed["density_g_cm3_std"]) == (1500, None)
    assert undisturbed["md_seconds"] > 0
    assert not list((tmp_path / "empty").iterdir())


def test_bad_input_exits_2_with_one_line(command):
    done = run([*command, "--forces", "lammps", "--lammps-args", "-var 'a"])
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "error: options: lammps_args: No closing quotation\n"
