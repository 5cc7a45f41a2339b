"""Runs the examples of the README and the guide, and compares what they print with the pages.

    python scripts/guide_examples.py [--write] [PAGE ...]

``--write`` puts the outputs into the pages instead. docs/development.md says how to mark a block.
"""

import argparse
import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import typer

from mdgen.cli.main import app

CLONE = Path(__file__).parents[1]
PAGES = [CLONE / "README.md", *sorted((CLONE / "docs/guide").glob("*.md"))]
#: The figures that the guide shows, by the name under which an example writes them.
FIGURES = {"fine/screen.png": CLONE / "docs/figures/tutorial-screen.png"}

_BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>[^\n]*) -->\n)?"
    r"```(?P<language>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")


class ExampleError(Exception):
    """An example fails, or does not print what its page shows."""


@dataclass
class Session:
    """The folder in which a page's examples run, one after another. It follows their ``cd``."""

    folder: Path

    def run(self, language: str, code: str) -> str:
        """What the code prints to standard output."""
        programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as last_folder:
            if language == "sh":
                script = f"{code}\npwd > {shlex.quote(last_folder.name)}"
                command = ["bash", "-e", "-o", "pipefail", "-c", script]
            else:
                command = [sys.executable, "-c", code]
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=os.environ | {"PATH": programs},
                capture_output=True,
                encoding="utf-8",
            )
            if done.returncode:
                raise ExampleError(f"exit status {done.returncode}\n{done.stdout}{done.stderr}")
            self.folder = Path(last_folder.read().strip() or self.folder)
        return done.stdout.replace(f"{self.folder}{os.sep}", "")


def agree(shown: str, printed: str, share: float = 0) -> bool:
    """Whether two outputs have the same words, and numbers within `share` of the shown ones.

    A decimal may always differ by one in its last digit, since another CPU may round it otherwise.
    """
    shown_parts, printed_parts = _NUMBER.split(shown), _NUMBER.split(printed)
    shown_words = [part.split() for part in shown_parts[::2]]
    if shown_words != [part.split() for part in printed_parts[::2]]:
        return False
    for expected, found in zip(shown_parts[1::2], printed_parts[1::2], strict=True):
        decimals = len(expected.partition(".")[2])
        rounding = 1.5 * 10**-decimals if decimals else 0
        if abs(float(found) - float(expected)) > max(rounding, share * abs(float(expected))):
            return False
    return True


def parse_only(language: str, code: str) -> None:
    """Check the syntax of code that is not run, and the options of its ``mdgen`` commands."""
    if language == "python":
        ast.parse(code)
        return
    subprocess.run(["bash", "-n", "-c", code], check=True)
    for line in code.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if Path(program).name == "mdgen":
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                name = arguments.pop(0)
                if name not in command.commands:
                    raise ExampleError(f"mdgen has no command {name}")
                command = command.commands[name]
            command.make_context(line, arguments)


def _try_block(block: re.Match[str], session: Session, write: bool) -> str:
    """Do what the block's mark asks for, and give the block as the page should have it."""
    mark, language, code = block["mark"] or "", block["language"], block["code"]
    if mark.startswith("save as "):
        (session.folder / mark.removeprefix("save as ")).write_text(code, encoding="utf-8")
        return block[0]
    if language not in ("sh", "python"):
        raise ExampleError("a block must be sh, python, the text that one prints, or a saved file")
    if mark.startswith("not run: "):
        parse_only(language, code)
        return block[0]

    printed = session.run(language, code)
    if block["shown"] is None:
        return block[0]
    if write:
        return f"{block.string[block.start() : block.start('shown')]}{printed.rstrip()}\n```\n"
    within = re.fullmatch(r"within (\d+)%", mark)
    if not agree(block["shown"], printed, int(within[1]) / 100 if within else 0):
        raise ExampleError(f"the page shows\n{block['shown']}\nbut it prints\n{printed}")
    return block[0]


def try_page(page: Path, write: bool = False) -> None:
    """Run a page's examples in an empty folder that has the clone's examples and datasets."""
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        for name in ("examples", "datasets"):
            shutil.copytree(CLONE / name, folder / name)
        (folder / ".venv").symlink_to(sys.prefix)
        session = Session(folder)

        def try_block(block: re.Match[str]) -> str:
            try:
                return _try_block(block, session, write)
            except Exception as error:
                line = text.count("\n", 0, block.start()) + 1
                raise ExampleError(f"{page}:{line}: {error}") from error

        rewritten = _BLOCK.sub(try_block, text)
        if write:
            page.write_text(rewritten, encoding="utf-8")
            for name, figure in FIGURES.items():
                if (folder / name).exists():
                    shutil.copy(folder / name, figure)


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the examples of the README and the guide.")
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES)
    parser.add_argument("--write", action="store_true", help="put the outputs into the pages")
    arguments = parser.parse_args()

    failed = False
    for page in arguments.pages:
        before = os.times()
        try:
            try_page(page, arguments.write)
        except ExampleError as error:
            print(error, file=sys.stderr)
            failed = True
        else:
            after = os.times()
            seconds = after.children_user - before.children_user
            seconds += after.children_system - before.children_system
            print(f"{page.name}: passed in {seconds:.0f} s of CPU", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
