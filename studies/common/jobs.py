"""How a study's jobs are started, and how they write their files."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from mdgen.errors import InputError
from mdgen.files import atomic_write

CLONE = Path(__file__).resolve().parents[2]


def run_job(*jobs: Callable[..., None]) -> None:
    """Call the function that the first command-line argument names, with the other arguments."""
    name, *arguments = sys.argv[1:]
    job = {each.__name__: each for each in jobs}[name]
    try:
        job(*arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def read_json(path: str | Path) -> Any:
    """What `write_json` wrote."""
    return json.loads(Path(path).read_text(encoding="utf-8"))


def write_json(path: str | Path, content: Any) -> None:
    """Write `content`, with its arrays as lists."""
    text = json.dumps(content, indent=2, default=lambda array: array.tolist())
    with atomic_write(Path(path)) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def write_timed_result(path: str | Path, result: dict[str, Any]) -> None:
    """Write a job's `result` with the CPU time that its process has used."""
    write_json(path, result | {"cpu_seconds": time.process_time()})


def cost_sentence(results: Sequence[dict[str, Any]]) -> str:
    """What the jobs cost together, from the files of `write_timed_result`."""
    minutes = sum(result["cpu_seconds"] for result in results) / 60
    return f"Its {len(results)} jobs took {minutes:.1f} minutes of CPU time together."


def save_figure(figure: Figure, page: Path, name: str, dpi: int = 90) -> None:
    """Write ``figures/NAME.png`` beside a study's `page`."""
    with atomic_write(page.parent / "figures" / f"{name}.png") as scratch:
        figure.savefig(scratch, dpi=dpi)
