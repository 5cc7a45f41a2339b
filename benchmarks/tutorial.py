"""Runs the commands of docs/guide/tutorial.md, and rewrites the page's outputs and its figure.

Run with ``python benchmarks/tutorial.py``, in about a minute, whenever a shipped model changes.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mdgen.report.markdown import rewrite_blocks

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/guide/tutorial.md"
STEP = re.compile(r"```(sh|python)\n([^`]*)```\n\n<!-- begin (\w+) -->")


def run_steps(page, folder):
    """What each block of code on the page prints, by the name of the marker under it."""
    shutil.copy(ROOT / "examples/recipes.csv", folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {
        name: subprocess.run(
            ["sh" if language == "sh" else sys.executable, "-c", code],
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout.replace(f"{folder}{os.sep}", "")
        for language, code, name in STEP.findall(page)
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        printed = run_steps(PAGE.read_text(encoding="utf-8"), folder)
        shutil.copy(Path(folder, "fine/screen.png"), ROOT / "docs/figures/tutorial-screen.png")
    rewrite_blocks(PAGE, {name: f"```text\n{text.rstrip()}\n```" for name, text in printed.items()})


if __name__ == "__main__":
    main()
