"""An error names a setting as its reader would type it."""

import ast
import re
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import mdgen
from mdgen.cli.flags import as_flag
from mdgen.cli.main import app

PACKAGE = Path(mdgen.__file__).parent


def calls_of(function):
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == function:
                yield path.relative_to(PACKAGE), node


def flags_of(command):
    own = {flag for parameter in command.params for flag in parameter.opts}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


def test_python_gets_the_keyword_and_the_command_line_the_flag():
    command = CliRunner().invoke(app, ["screen", "Na2O", "--min", "E=80", "--max", "E=70"])
    assert str(command.exception) == "--min young_GPa=80 is above --max young_GPa=70"
    with pytest.raises(mdgen.InputError, match=re.escape("above `maximum={'young_GPa': 70.0}`")):
        mdgen.screen("Na2O", minimum={"E": 80}, maximum={"E": 70})


def test_a_users_text_is_not_respelled():
    command = CliRunner().invoke(app, ["screen", "Na2O", "--rank", "`min_host`"])
    assert str(command.exception).startswith("--rank: '`min_host`' is not one of")


@pytest.mark.slow
def test_every_setting_that_an_error_names_is_a_keyword_and_a_flag():
    keywords = set()
    for name in mdgen.__all__:
        if code := getattr(getattr(mdgen, name), "__code__", None):
            keywords.update(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    flags = flags_of(typer.main.get_command(app))
    named = {getattr(call.args[0], "value", None) for _, call in calls_of("option")} - {None}
    assert "ignore_below" in named
    assert named <= keywords
    assert {as_flag(name, None) for name in named} <= flags


def test_no_error_of_the_library_spells_out_a_flag():
    for path, call in calls_of("InputError"):
        if path.parts[0] not in ("cli", "workflow"):
            without_commands = re.sub(r"`[^`]*`", "", ast.unparse(call))
            assert not re.search(r"(?<![\w-])--[a-z]", without_commands), path
