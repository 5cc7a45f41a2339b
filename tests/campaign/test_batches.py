"""A stand-in for the reference dataset, made in sittings, and the pilot's comparison on it."""

import runpy
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml
from ase import Atoms

from mdgen import load_dataset, load_failures
from mdgen.dataset.read import DatasetFile
from mdgen.files import BUNDLED

pytestmark = pytest.mark.slow

PROTOCOL = """\
timestep_fs: 2
segment_ps: 0.5
stages:
  - {ensemble: nvt, temperature_K: 4000, time_ps: 1}
  - {ensemble: npt, to_K: 300, pressure_GPa: 0.5, to_GPa: 0, time_ps: 3}
"""
PILOT = "70SiO2-15B2O3-15Na2O"
SETTINGS = {"atoms": 150, "protocol": "protocol.yaml", "train_models": False}
MAIN = {
    "train": {"compositions": ["SiO2", "80SiO2-20Na2O", PILOT]},
    "validation": {"compositions": ["80SiO2-10Na2O-10CaO"], "replicas": 2},
}
OPTIONS = ["--campaign=main.yaml", "--first=first.yaml", "--folder=batches", "--work=work"]


def start(folder, *options):
    command = [sys.executable, "-m", "mdgen.cli.reference", *OPTIONS, *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, text=True, **pipes)


def call(folder, *options, status=0):
    process = start(folder, *options)
    printed = "".join(process.communicate(timeout=600))
    assert process.returncode == status, printed
    return printed


def files(folder):
    return {path: path.read_bytes() for path in sorted(folder.glob("batches/*"))}


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """The batches after a sitting of one run, on a machine whose run folders are lost."""
    folder = tmp_path_factory.mktemp("batches")
    (folder / "protocol.yaml").write_text(PROTOCOL)
    (folder / "main.yaml").write_text(yaml.dump(SETTINGS | MAIN))
    (folder / "first.yaml").write_text(yaml.dump(SETTINGS | {"train": {"compositions": [PILOT]}}))
    call(folder, "--runs=1", "--commit=abc")
    shutil.rmtree(folder / "work")
    return folder


@pytest.fixture
def folder(begun, tmp_path):
    return shutil.copytree(begun, tmp_path / "a {clone}")


def test_sittings_add_up_to_each_run_once_and_never_touch_a_written_batch(folder):
    before = files(folder)
    (first,) = before
    assert load_dataset(first)["nominal_composition"].tolist() == [PILOT]
    with DatasetFile(first) as file:
        assert file.campaign["commit"] == "abc"
        assert file["structures/coordinate_bits"].tolist() == [16]

    process = start(folder)
    while process.poll() is None and not list(folder.glob("work/*/result-*")):
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    assert "wrote" in process.communicate(timeout=600)[0]
    assert process.returncode == 130

    call(folder, "--batch-size=2")
    assert before.items() < files(folder).items()
    runs = [run for path in files(folder) for run in load_dataset(path).itertuples()]
    assert len(runs) == len({run.run_id for run in runs}) == 5
    assert sorted(run.split for run in runs) == 3 * ["train"] + 2 * ["validation"]
    assert not list(folder.glob(f"work/{runs[0].run_id}"))
    assert call(folder, "--status").split()[-5:] == ["main", "5", "5", "0", "0"]


def test_a_time_limit_ends_the_sitting(folder):
    before = files(folder)
    assert call(folder, "--minutes=0").split()[-5:] == ["main", "5", "1", "0", "4"]
    assert files(folder) == before


def test_a_failed_glass_is_stored_and_listed_with_its_cause(folder):
    (folder / "hot.yaml").write_text(PROTOCOL.replace("4000", "20000").replace("nvt", "npt"))
    boiling = {"protocol": "hot.yaml", "retries": 0, "train": {"compositions": ["50SiO2-50K2O"]}}
    (folder / "side.yaml").write_text(yaml.dump(SETTINGS | boiling))
    call(folder, "--campaign=side.yaml", "--only=side", status=1)
    (batch,) = folder.glob("batches/side-batch001-*.h5")
    (failure,) = load_failures(batch).itertuples()
    assert f"{failure.run_id}  {failure.cause}" in call(folder, "--campaign=side.yaml", "--status")


def test_changed_physics_is_refused_before_any_simulation(folder):
    (folder / "protocol.yaml").write_text(PROTOCOL.replace("4000", "4100"))
    assert "no campaign asks for" in call(folder, status=2)
    assert not (folder / "work").exists()


def test_the_pilot_comparison_reads_a_batch_and_counts_borons_oxygens(begun, capsys):
    pilot = runpy.run_path(BUNDLED / "benchmarks/pilot.py")
    pilot["main"](list(files(begun)))
    assert capsys.readouterr().out.count("SiO2-") == 4  # density, E, G and N4
    # One BO4 across the cell's corner, one BO3 with a fourth oxygen too far away, and sodium.
    tetrahedron = [(0, 0, 0), (0.85, 0.85, 0.85), (0.85, 9.15, 9.15), (9.15, 0.85, 9.15)]
    tetrahedron += [(9.15, 9.15, 0.85)]
    triangle = [(5, 5, 5), (6.4, 5, 5), (4.3, 6.2, 5), (4.3, 3.8, 5), (5, 5, 7.5), (5, 5, 3.3)]
    atoms = Atoms("BO4BO4Na", tetrahedron + triangle, cell=[10, 10, 10], pbc=True)
    assert pilot["simulated_n4"](atoms) == 0.5
