"""Reads users' structures and trajectories with ASE, one checked frame at a time."""

import shutil
import tempfile
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mdgen.errors import InputError, option
from mdgen.structure_files.atom_types import name_types
from mdgen.structure_files.dumps import dump_frames
from mdgen.structure_files.element_order import check_element_order
from mdgen.structure_files.occupancy import check_written_occupancies

if TYPE_CHECKING:
    from ase import Atoms

_LAMMPS_DATA, _LAMMPS_DUMP = "lammps-data", "lammps-dump-text"
#: Endings that ASE does not know.
_FORMAT_OF_ENDING = {
    ".data": _LAMMPS_DATA,
    ".lmp": _LAMMPS_DATA,
    ".dump": _LAMMPS_DUMP,
    ".lammpstrj": _LAMMPS_DUMP,
}
#: DL_POLY tells its files apart by name. Users add to the name, as in REVCON_300K or HISTORY.2.
_FORMAT_OF_NAME = {"REVCON": "dlp4", "CFGMIN": "dlp4", "CONFIG": "dlp4", "HISTORY": "dlp-history"}
#: ASE warns of a wrong setting for every trigonal CIF. Only the rhombohedral groups have two.
_FALSE_ALARM = r"crystal system 'trigonal' .* space group (?!146|148|155|160|161|166|167)"


def read_frames(
    path: Path, index: slice, format: str | None = None, elements: Sequence[str] | None = None
) -> Iterator[Atoms]:
    """The frames of a file. `elements` names the atom types 1, 2, ... of a LAMMPS file."""
    if not path.is_file():
        raise InputError("no such file")
    for number, atoms in enumerate(_frames_as_ase_reads_them(path, index, format)):
        name_types(atoms, elements)
        if number == 0 and elements:  # every frame has the same types
            check_element_order(atoms, elements)
        yield atoms


def _frames_as_ase_reads_them(path: Path, index: slice, format: str | None) -> Iterator[Atoms]:
    from ase.io.formats import iread

    warnings.filterwarnings("ignore", _FALSE_ALARM)
    try:
        format = format or _format_of(path)
        if format == _LAMMPS_DUMP:
            yield from dump_frames(path, index)
            return
        with _uncompressed(path) as plain:
            check_written_occupancies(plain, format)
            for atoms in iread(plain, index, format, do_not_split_by_at_sign=True):
                atoms.info["only_types"] = format == _LAMMPS_DATA
                yield atoms
    except InputError:
        raise
    except Exception as error:  # ASE's readers raise every kind
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"ASE cannot read it ({cause}); {_remedy(path, cause)}") from None


def _format_of(path: Path) -> str:
    """ASE's name for the format of a file."""
    from ase.io.formats import extension2format, filetype, get_compression

    plain = Path(get_compression(str(path))[0])
    ending = plain.suffix.lower()
    if ending in _FORMAT_OF_ENDING:
        return _FORMAT_OF_ENDING[ending]
    if ending.removeprefix(".") not in extension2format:
        for name, format in _FORMAT_OF_NAME.items():
            if name in plain.name.upper():
                return format
    return filetype(str(path))


@contextmanager
def _uncompressed(path: Path) -> Iterator[Path]:
    """The file itself, or a temporary plain copy if it is compressed.

    ASE's readers jump back to the start of each frame. In a compressed file every such jump would
    unpack everything before that frame again.
    """
    from ase.io.formats import get_compression, open_with_compression

    plain_name, compression = get_compression(path.name)
    if compression is None:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / plain_name
        with open_with_compression(str(path), "rb") as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        yield plain


def _remedy(path: Path, cause: str) -> str:
    """What the user can do about a file that ASE has failed on."""
    with path.open("rb") as stream:
        if stream.read(3) == BOM_UTF8:
            return "save it as UTF-8 without a byte order mark (BOM)"
    if path.suffix == ".h5":
        return "of a dataset, `mdgen dataset export -o glasses.extxyz` writes the structures"
    if "atom_style" in cause:
        return "write the style in its line 'Atoms', like 'Atoms # charge'"
    example = option("format", "lammps-data")
    return f"is it whole? If its ending does not tell the format, name it, like {example}"
