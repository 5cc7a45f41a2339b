"""The manual agrees with the program, and the script that runs its examples finds faults."""

import re

import pytest
import typer

from mdgen.cli.main import app
from mdgen.files import BUNDLED
from scripts.guide_examples import ExampleError, agree, try_page

DOCS = BUNDLED / "docs"


def text_of(folder):
    return "\n".join(page.read_text(encoding="utf-8") for page in sorted(folder.rglob("*.md")))


def options_of(command):
    own = {name for parameter in command.params for name in parameter.opts}
    return own.union(*map(options_of, getattr(command, "commands", {}).values()))


def test_the_guide_is_short():
    assert 0 < len(text_of(DOCS / "guide").split()) < 10_000


def test_the_reference_names_every_option_and_no_other():
    options = {name for name in options_of(typer.main.get_command(app)) if name.startswith("--")}
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text_of(DOCS / "reference")))
    snakemakes = {"--cores", "--dry-run", "--resources", "--set-resources", "--sdm"}
    assert named - snakemakes - {"--delete-all-output"} <= options
    assert options - named == {"--version"}


def test_the_readme_links_to_every_page():
    readme = (BUNDLED / "README.md").read_text(encoding="utf-8")
    pages = {page.relative_to(BUNDLED).as_posix() for page in DOCS.rglob("*.md")}
    assert pages - set(re.findall(r"\]\(([^)#]+)", readme)) == {"docs/index.md"}


def test_the_map_of_the_code_has_every_package_and_only_real_files():
    page, source = (DOCS / "code.md").read_text(encoding="utf-8"), BUNDLED / "src/mdgen"
    packages = {path.parent.name for path in source.glob("*/__init__.py")}
    assert set(re.findall(r"^\| `(\w+)/`", page, flags=re.MULTILINE)) == packages
    for name in re.findall(r"`([\w/]+\.pyi?)`", page):
        assert (source / name).exists(), name


@pytest.mark.parametrize(
    ("printed", "share", "expected"),
    [
        ("70SiO2   2.521  yes\n", 0, True),
        ("70SiO2 2.522 yes", 0, False),
        ("71SiO2 2.520 yes", 0, False),
        ("70SiO2 -2.520 yes", 0, False),
        ("70SiO2 2.520 NO", 0.1, False),
        ("70SiO2 nan yes", 0.1, False),
        ("70SiO2 2.7 yes", 0.1, True),
        ("70SiO2 2.8 yes", 0.1, False),
    ],
)
def test_outputs_agree_to_their_last_digit_or_a_stated_share(printed, share, expected):
    assert agree("70SiO2 2.520 yes", printed, share) is expected


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ("```sh\necho 1.5\n```\n\n```text\n1.7\n```\n", "but it prints"),
        ("```sh\nfalse\ntrue\n```\n", "exit status 1"),
        ("```python\n1 / 0\n```\n", "ZeroDivisionError"),
        ("<!-- not run: long -->\n```sh\nmdgen dataset info --colour\n```\n", "--colour"),
        ("<!-- not run: long -->\n```sh\nmdgen bake\n```\n", "no command bake"),
        ("```console\n$ mdgen --help\n```\n", "must be sh"),
    ],
)
def test_a_faulty_example_is_named_by_its_line(tmp_path, example, message):
    page = tmp_path / "page.md"
    page.write_text(f"# Title\n\n{example}")
    with pytest.raises(ExampleError, match=rf"(?s)page\.md:3: .*{message}"):
        try_page(page)


def test_outputs_are_written_into_the_page(tmp_path):
    steps = "```sh\nmkdir a\ncd a\n```\n<!-- save as b -->\n```text\n42\n```\n"
    steps += "```sh\ncat ../a/b\n```\n\n```text\n{}```\n"
    page = tmp_path / "page.md"
    page.write_text(steps.format(""))
    try_page(page, write=True)
    assert page.read_text() == steps.format("42\n")
