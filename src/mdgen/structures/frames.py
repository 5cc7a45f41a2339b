"""Reads users' structures and trajectories with ASE, one checked frame at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from mdgen.errors import InputError, option

if TYPE_CHECKING:
    from ase import Atoms

_DATA, _DUMP = "lammps-data", "lammps-dump-text"
#: Endings that ASE does not know.
_LAMMPS_ENDINGS = {".data": _DATA, ".lmp": _DATA, ".dump": _DUMP, ".lammpstrj": _DUMP}


def read_frames(
    path: Path, index: slice, format: str | None = None, elements: Sequence[str] | None = None
) -> Iterator[Atoms]:
    """The frames of a file. `elements` names the atom types 1, 2, ... of a LAMMPS file."""
    from ase.io.formats import filetype, get_compression, iread

    if not path.is_file():
        raise InputError("no such file")
    format = format or _LAMMPS_ENDINGS.get(Path(get_compression(str(path))[0]).suffix.lower())

    def frames() -> Iterator[Atoms]:
        try:
            if (format or filetype(str(path))) == _DUMP:
                yield from _dump_frames(path, index)
            else:
                yield from iread(path, index, format, do_not_split_by_at_sign=True)
        except InputError:
            raise
        except Exception as error:  # ASE's readers raise every kind
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"ASE cannot read it ({cause}); {_remedy(path, cause)}") from None

    for atoms in frames():
        _name_types(atoms, elements)
        yield atoms


def _remedy(path: Path, cause: str) -> str:
    with path.open("rb") as stream:
        if stream.read(3) == BOM_UTF8:
            return "save it as UTF-8 without a byte order mark (BOM)"
    if path.suffix == ".h5":
        return "of a dataset, `mdgen dataset export -o glasses.extxyz` writes the structures"
    if "atom_style" in cause:
        return "write the style in its line 'Atoms', like 'Atoms # charge'"
    example = option("format", "lammps-data")
    return f"is it whole? If its ending does not tell the format, name it, like {example}"


def _dump_frames(path: Path, index: slice) -> Iterator[Atoms]:
    """For a LAMMPS text dump alone, ASE's iread builds a list of all frames first."""
    from ase.io.formats import open_with_compression
    from ase.io.lammpsrun import iread_lammps_dump_text

    with open_with_compression(str(path)) as stream:
        lines = _Lines(stream)
        for atoms in iread_lammps_dump_text(lines, index):  # type: ignore[arg-type]
            if not lines.last:
                raise InputError(
                    f"it ends within its last frame, after {len(atoms):,} atoms; "
                    f"{option('frames', ':-1')} leaves that out when the structure is analysed"
                )
            yield atoms


class _Lines:
    """A stream that remembers its last line: ASE takes a frame that is cut short for a whole."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self.last = stream, ""
        self.seek, self.seekable, self.tell = stream.seek, stream.seekable, stream.tell

    def readline(self) -> str:
        self.last = self._stream.readline()
        return self.last


def _name_types(atoms: Atoms, elements: Sequence[str] | None) -> None:
    """Where a LAMMPS file has no masses or symbols, ASE would take type 1 for H and 2 for He.

    And unless it is told their elements, LAMMPS writes C as the symbol of every type.
    """
    from ase.data import atomic_numbers

    types = atoms.arrays.get("type")
    if elements is None:
        if types is None or atoms.has("masses"):
            return
        if np.array_equal(types, atoms.numbers) or (
            len(set(types)) > 1 and all(atoms.numbers == 6)
        ):
            raise InputError(
                "it has atom types but no elements; name them in order, like "
                + option("elements", ["Si", "O", "Na"])
            )
        return
    if types is None or types.dtype.kind != "i" or types.min(initial=1) < 1:
        raise InputError(f"{option('elements')} is for files whose atom types are numbered from 1")
    if unknown := [name for name in elements if name not in atomic_numbers]:
        raise InputError(f"{option('elements')}: '{unknown[0]}' is no element")
    if types.max(initial=0) > len(elements):
        raise InputError(
            f"it has {types.max()} atom types, and {option('elements')} names {len(elements)}"
        )
    atoms.numbers = np.array([atomic_numbers[name] for name in elements])[types - 1]
