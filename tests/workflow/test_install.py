"""mdgen installed outside the checkout, from a wheel and from a git URL."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from mdgen.files import BUNDLED

pytestmark = pytest.mark.slow


def pip(*arguments, python=sys.executable):
    """Offline: the build backend and the dependencies are those of the tests' environment."""
    command = [sys.executable, "-m", "pip", "--python", python, "--quiet", *arguments]
    subprocess.run([*command, "--no-deps", "--no-index", "--no-build-isolation"], check=True)


def test_an_installed_mdgen_runs_a_campaign_and_reinstalling_repeats_nothing(
    new_study, reference, tmp_path
):
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    python, (packages,) = home / "bin/python", home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip("wheel", BUNDLED, "--wheel-dir", tmp_path)
    pip("install", "--ignore-installed", *tmp_path.glob("*.whl"), python=python)

    study = new_study()
    study.folder.mkdir()
    study.bin = home / "bin"
    where = study.call("python", "-c", "from mdgen.files import BUNDLED; print(BUNDLED)")[0]
    assert Path(where.strip()) == packages.resolve() / "mdgen/bundled"
    assert "Si_Q3" in study.call("mdgen", "predict", "75SiO2-25Na2O", "--structure")[0]
    assert "refractive_index" in study.call("mdgen", "predict", "As2Se3")[0]
    assert not [*packages.rglob("studies"), *packages.rglob("retrain.py")]
    study.call("mdgen", "init", ".")
    assert (study.folder / "profiles/generic/status.sh").exists()
    assert "rule simulate" in study.call("mdgen", "run", "--dry-run")[0]
    study.write_inputs()
    assert study.run()["complete"]
    assert study.numbers() == reference.numbers()

    if not (BUNDLED / ".git").exists():
        pytest.skip("the wheel works; installing from a git URL needs a git clone")
    before = study.written()
    pip("install", "--force-reinstall", f"git+{BUNDLED.as_uri()}", python=python)
    assert study.run()["complete"]
    assert study.written() == before
    shutil.rmtree(study.results)
    assert study.run()["complete"]
    assert study.numbers() == reference.numbers()
