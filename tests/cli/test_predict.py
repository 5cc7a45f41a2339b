import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mdgen

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def run(*arguments, **options):
    return subprocess.run([BIN / "mdgen", *arguments], capture_output=True, text=True, **options)


def test_predict_prints_an_object_for_a_glass_and_imports_nothing_heavy():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("predict", "75SiO2-25Na2O", "--wt", "--json", env=environment)
    assert json.loads(done.stdout) == mdgen.predict("75SiO2-25Na2O wt%")
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "numpy" in imported
    assert not imported & {"pandas", "scipy", "sklearn", "numba", "matplotlib", "h5py"}


def test_predict_prints_a_table_in_any_locale(tmp_path):
    table = tmp_path / "melts.csv"
    table.write_text('id,SiO2,Na2O\n"Zoë\n\x1b[31m",80,20\nb,20,80\n', encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run("predict", table, "--mol", env=os.environ | ascii_only, encoding="utf-8")
    _, first, second = done.stdout.splitlines()
    assert first.startswith("Zoë  [31m  80SiO2-20Na2O")
    assert (first.split()[-1], second.split()[-1]) == ("yes", "NO")
    assert "training range: 1 of 2" in done.stderr

    refused = run("predict", table, tmp_path / "out.csv")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--out" in refused.stderr


@pytest.mark.slow
def test_screen_writes_to_a_new_folder(tmp_path):
    (tmp_path / "screen").mkdir()
    done = run("screen", "Na2O", "CaO", "--step=5", "--min", "Na2O=10", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["screened"], len(result["best"])) == (21, 10)
    assert result["files"]["plot"] == "screen-2/screen.png"
    assert all((tmp_path / file).stat().st_size for file in result["files"].values())
    assert run("screen", "Na2O", "--max", "density", cwd=tmp_path).returncode == 2
