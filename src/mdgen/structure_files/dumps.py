"""Reads a LAMMPS text dump from front to back, with one frame in memory at a time.

ASE's own reader jumps back in the file for every frame, which in a compressed dump takes a time
that is quadratic in the frames. It also takes a frame that was cut short for a whole one. So the
frames are cut apart here, and ASE gets one at a time.
"""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from mdgen.errors import InputError, option

if TYPE_CHECKING:
    from ase import Atoms


def dump_frames(path: Path, index: slice) -> Iterator[Atoms]:
    """The chosen frames of a dump, in the file's order."""
    if any(bound is not None and bound < 0 for bound in (index.start, index.stop, index.step)):
        # To count from the end, a first pass has to find the number of frames.
        total = sum(1 for _ in _lines_of_frames(path))
        chosen = range(total)[index]
        ascending = chosen if chosen.step > 0 else chosen[::-1]
        if not ascending:
            return
        index = slice(ascending.start, ascending.stop, ascending.step)
    for lines in islice(_lines_of_frames(path), index.start, index.stop, index.step):
        yield _parse_frame(lines)


def _lines_of_frames(path: Path) -> Iterator[list[str]]:
    from ase.io.formats import open_with_compression

    lines: list[str] = []
    with open_with_compression(str(path)) as stream:
        for line in stream:
            if "ITEM: TIMESTEP" in line:
                if lines:
                    yield lines
                lines = [line]
            elif lines:
                lines.append(line)
    if lines:
        yield lines


def _parse_frame(lines: list[str]) -> Atoms:
    from ase.io.lammpsrun import read_lammps_dump_text

    heading = _check_is_whole(lines)
    columns = lines[heading].split()
    only_types = "element" not in columns and "type" in columns
    if only_types and "mass" in columns:
        # ASE would guess the elements and drop the masses. It keeps a column under this name.
        columns[columns.index("mass")] = "d_mass"
        lines[heading] = " ".join(columns) + "\n"
    atoms = read_lammps_dump_text(io.StringIO("".join(lines)))
    if atoms.has("d_mass") and only_types:
        atoms.set_masses(atoms.arrays.pop("d_mass"))
    atoms.info["only_types"] = only_types
    return atoms


def _check_is_whole(lines: list[str]) -> int:
    """Return the number of the line that heads the atoms, if all of the atoms follow it."""
    expected = found = 0
    for number, line in enumerate(lines[:-1]):
        if "ITEM: NUMBER OF ATOMS" in line:
            expected = int(lines[number + 1])
        elif "ITEM: ATOMS" in line:
            found = len(lines) - number - 1
            if found >= expected:
                return number
            break
    raise InputError(
        f"it breaks off within a frame, after {found:,} atoms; if that frame is the last, "
        f"{option('frames', ':-1')} leaves it out when the structure is analysed"
    )
