"""Plain, checksummed files of arrays, and the rolling checkpoints of a quench made from them."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write
from mdgen.simulate.quench_state import QuenchState

FORMAT_VERSION = 1
Notes = dict[str, Any]
Arrays = dict[str, np.ndarray]


def write_archive(path: Path, notes: Notes, arrays: Mapping[str, Any]) -> None:
    """Write an ``.npz`` file of `arrays`, with `notes` as JSON in the member ``notes``."""
    text = json.dumps({"format_version": FORMAT_VERSION, "arrays": list(arrays), **notes})
    with atomic_write(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, notes=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_archive(path: Path) -> tuple[Notes, Arrays] | None:
    """What `write_archive` wrote, or None if the file is absent or damaged.

    Every member of a zip file carries a CRC-32, which is checked as it is read.
    """
    try:
        content = path.read_bytes()  # a disk's own errors are not damage, and pass through
    except FileNotFoundError:
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:

            def member(name: str) -> np.ndarray:
                return np.load(io.BytesIO(archive.read(f"{name}.npy")))

            notes = json.loads(member("notes").tobytes())
            newer = notes.pop("format_version") > FORMAT_VERSION
            arrays = {} if newer else {name: member(name) for name in notes.pop("arrays")}
    except MemoryError:
        raise
    except Exception:  # a flipped byte can select any decompressor, each with errors of its own
        return None
    if newer:
        raise InputError(f"{path} was written by a newer mdgen: upgrade mdgen to use it")
    return notes, arrays


class Checkpoints:
    """The last two states of the quench called `owner`, as files beside its final file `end`."""

    def __init__(self, end: Path, owner: str) -> None:
        self._owner = owner
        self._latest = end.with_stem(f"{end.stem}-checkpoint")
        self._previous = end.with_stem(f"{end.stem}-checkpoint-previous")

    def save(self, state: QuenchState, notes: Notes) -> None:
        """Keep `state` and the one before it. A kill at any moment leaves one of them whole."""
        if self._latest.exists():
            self._latest.replace(self._previous)
        write_archive(self._latest, {"owner": self._owner, **notes}, state.to_arrays())

    def load(self) -> tuple[QuenchState, Notes] | None:
        """The newest whole checkpoint of this quench, if there is one."""
        for path in (self._latest, self._previous):
            stored = read_archive(path)
            if stored and stored[0].pop("owner") == self._owner:
                return QuenchState.from_arrays(stored[1]), stored[0]
            path.unlink(missing_ok=True)  # or the next save would keep it in place of a good one
        return None

    def clear(self) -> None:
        """Remove both files."""
        self._previous.unlink(missing_ok=True)
        self._latest.unlink(missing_ok=True)
