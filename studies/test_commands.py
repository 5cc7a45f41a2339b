"""The one command of each study, as a dry run, and the pages that it rewrites."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

STUDIES = Path(__file__).parent
NAMES = sorted(snakefile.parent.name for snakefile in STUDIES.glob("*/Snakefile"))


@pytest.mark.parametrize("name", NAMES)
def test_the_documented_command_plans_jobs_that_exist(name, tmp_path):
    folder = STUDIES / name
    page = (folder / "README.md").read_text(encoding="utf-8")
    assert f"snakemake -s studies/{name}/Snakefile" in page
    for figure in re.findall(r"\]\((figures/.*?)\)", page):
        assert (folder / figure).is_file()

    (tmp_path / "nmr.csv").touch()
    command = [sys.executable, "-m", "snakemake", "-s", folder / "Snakefile", "--cores", "1"]
    command += ["--dry-run", "--printshellcmds", "--config", "nmr=nmr.csv"]
    plan = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    called = set(re.findall(rf"-m studies\.{name}\.jobs (\w+)", plan.stdout + plan.stderr))
    offered = re.search(r"run_job\((.*)\)", (folder / "jobs.py").read_text(encoding="utf-8"))
    assert called == set(offered[1].split(", "))
