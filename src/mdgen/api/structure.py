"""The structure of any periodic configuration or trajectory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write, check_target, user_path
from mdgen.measure.structure.analysis import R_MAX_A, measure_structure
from mdgen.measure.structure.record import Structure
from mdgen.measure.vacuum import describe_vacuum
from mdgen.results.glasses import StructureResult
from mdgen.simulate.box import Box
from mdgen.structure_files.boxes import CellSize, periodic_boxes
from mdgen.structure_files.frames import read_frames

if TYPE_CHECKING:
    from ase import Atoms

_FILES = ("gr.csv", "sq.csv", "angles.csv", "structure.png")


def structure(
    source: str | Path | Atoms | Iterable[Atoms],
    *,
    frames: int | slice | str = ":",
    format: str | None = None,
    elements: Sequence[str] | None = None,
    cell_A: CellSize | None = None,
    cutoffs_A: Mapping[str, float] | None = None,
    formers: Sequence[str] | None = None,
    r_max_A: float = R_MAX_A,
    out: str | Path | None = None,
    force: bool = False,
    on_frame: Callable[[int, int | None], None] | None = None,
) -> StructureResult:
    """g(r), S(q), coordination, bond lengths and angles, kinds of oxygen, Qn, N4 and rings.

    Parameters
    ----------
    source
        A file that ASE reads, ASE atoms, or several of them. Frames are averaged, and those of a
        file are read one at a time.
    frames
        Which to use: an index, a slice, or text like ``-1`` or ``100::10``.
    format, elements
        ASE's name for the file's format, where its ending does not tell, and the elements of a
        LAMMPS file's atom types 1, 2, ...
    cell_A
        For a structure without a cell: the edge of a cube, three edges, or those and three angles.
    cutoffs_A
        Longest bonds, like ``{"Na-O": 3.0}``, in place of the first minimum of g(r).
    formers
        The elements of the network; by default Si, B, Al, P and Ge.
    r_max_A
        The range of g(r), which sets the resolution of S(q).
    out, force
        A folder for gr.csv, sq.csv, angles.csv and structure.png, and whether to replace them.
    on_frame
        Hears how many frames have been read, and how many will be once that is known. Each is read
        twice: for g(r), and then for the bonds.

    Returns
    -------
    The attributes of `mdgen.measure.structure.record.Structure`, by name. All but ``curves`` are
    what ``mdgen structure --json`` prints. ``vacuum`` describes any vacuum in the cell, and with
    one there is no ``density_g_cm3``.

    Raises
    ------
    InputError
        If the structure is unreadable or not periodic, if atoms overlap or frames differ in their
        atoms, or if a setting cannot be used.
    """
    from ase import Atoms

    chosen = _as_slice(frames)
    path = None
    held: list[Atoms] = []
    if isinstance(source, str | Path):
        path = user_path(source)
    elif format or elements:
        raise InputError("format and elements are for files, and these are ASE atoms")
    else:
        held = ([source] if isinstance(source, Atoms) else list(source))[chosen]
    if out is not None:
        for name in _FILES:
            check_target(user_path(out) / name, [path] if path else [], force)
    read, total = 0, None
    vacuum = None

    def boxes() -> Iterator[Box]:
        nonlocal read, total, vacuum
        atoms = read_frames(path, chosen, format, elements) if path else held
        for box in periodic_boxes(atoms, cell_A):
            if read == 0:
                vacuum = describe_vacuum(box)
            yield box
            read += 1
            if on_frame:
                on_frame(read, total)
        vacuum = vacuum or describe_vacuum(box)  # a melt may have boiled by its last frame
        total = 2 * read

    try:
        result = measure_structure(boxes, cutoffs_A=cutoffs_A, formers=formers, r_max_A=r_max_A)
    except InputError as error:
        raise InputError(f"{source}: {error}" if path else str(error)) from None
    if out is not None:
        _write(result, user_path(out))
    summary = result.to_dict() | {"vacuum": None}
    if vacuum:
        summary["density_g_cm3"] = None
        summary["vacuum"] = f"{vacuum}; g(r) and S(q) are scaled to the whole cell, vacuum and all"
    return cast(StructureResult, summary)


def _as_slice(frames: int | slice | str) -> slice:
    if isinstance(frames, slice):
        return frames
    try:
        bounds = [int(part) if part.strip() else None for part in str(frames).split(":")]
        if len(bounds) == 1:
            return slice(int(frames), int(frames) + 1 or None)
        if len(bounds) == 2 or (len(bounds) == 3 and bounds[2] != 0):
            return slice(*bounds)
    except ValueError:
        pass
    raise InputError(f"frames must be like -1, 100: or 100:200:10, not '{frames}'")


def _write(result: Structure, folder: Path) -> None:
    from mdgen.report.structure_figure import structure_figure

    for table, columns in result.curves.items():
        with atomic_write(folder / f"{table}.csv") as scratch:
            rows = np.column_stack(list(columns.values()))
            np.savetxt(scratch, rows, "%.6g", ",", header=",".join(columns), comments="")
    with atomic_write(folder / "structure.png") as scratch:
        structure_figure(result).savefig(scratch, dpi=130)
