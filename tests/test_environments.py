"""The files that describe mdgen's environment agree with each other."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mdgen.files import BUNDLED

PROJECT = tomllib.loads((BUNDLED / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_the_conda_environment_has_every_dependency_with_its_bounds():
    *from_conda, others = yaml.safe_load((BUNDLED / "envs/conda.yaml").read_bytes())["dependencies"]
    listed = {each.replace("matplotlib-base", "matplotlib") for each in from_conda + others["pip"]}
    python = (BUNDLED / ".python-version").read_text().strip()
    assert {f"python={python}", *PROJECT["dependencies"]} <= listed
    assert PROJECT["requires-python"] == f">={python}"


def test_every_dependency_is_pinned_within_its_bounds():
    lines = (BUNDLED / "envs/requirements.txt").read_text().splitlines()
    pins = dict(line.split()[0].split("==") for line in lines)
    for needed in map(Requirement, PROJECT["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed
