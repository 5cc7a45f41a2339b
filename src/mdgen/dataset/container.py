"""The HDF5 container: its format version, and arrays that carry a unit and a checksum."""

import hashlib
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write, user_path
from mdgen.runs.folder import remove_partial

if TYPE_CHECKING:
    import h5py  # every job imports this module, but a simulation opens no dataset

FORMAT = "mdgen-dataset"
FORMAT_VERSION = 1
_CHUNK_BYTES = 2**18
_HDF5_SIGNATURE = b"\x89HDF"
#: The unit that each ending of a name stands for. The first ending that fits counts.
_UNITS = {
    "_g_cm3": "g/cm^3",
    "_eV_A": "eV/angstrom",
    "_eV_A2": "eV/angstrom^2",
    "_A3": "angstrom^3",
    "_A": "angstrom",
    "_GPa": "GPa",
    "_deg": "degree",
    "_K_per_ps": "K/ps",
    "_per_K": "1/K",
    "_bar": "bar",
    "_eV": "eV",
    "_K": "K",
    "_ps": "ps",
    "_seconds": "s",
    "mol_percent": "mol%",
}
# What h5py raises for a file whose bytes are not what HDF5 expects.
_HDF5_ERRORS = (OSError, KeyError, RuntimeError, ValueError, TypeError)


@contextmanager
def create(path: Path) -> Iterator[h5py.File]:
    """A new dataset, which gets its checksums and replaces `path` if the block succeeds."""
    import h5py

    # Built in memory: a write that fails inside HDF5, on a full disk, goes on to crash it.
    # The 1.10 format has checksums on its own metadata too.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        set_text(file, "format", FORMAT)
        set_text(file, "written_by", f"mdgen {version('mdgen')}")
        file.attrs["format_version"] = FORMAT_VERSION
        yield file
        names = _array_names(file)
        for name in names:
            set_text(file[name], "sha256", _checksum(file[name]))
        file.attrs["arrays"] = np.array(names, dtype="S")
    remove_partial(path.parent, path.name)
    with atomic_write(path) as scratch:
        scratch.write_bytes(image.getbuffer())


def set_text(node: Any, name: str, text: str) -> None:
    """Set an attribute as fixed-length text, since HDF5 checksums no text of variable length."""
    node.attrs[name] = np.bytes_(text.encode())


def append(file: h5py.File, name: str, values: Any, start: int | None = None) -> None:
    """Add rows to an array, which is made on first use. Rows before `start` are left NaN."""
    values = np.asarray(values)
    if values.dtype.kind == "U":
        values = np.char.encode(values).astype("S")
    if name not in file:
        _create_array(file, name, values)
    array = file[name]
    start = len(array) if start is None else start
    array.resize(start + len(values), axis=0)
    if values.size:
        array[start:] = values


def _create_array(file: h5py.File, name: str, values: np.ndarray) -> None:
    """Make an empty array that can grow by rows like those of `values`."""
    groups = name.split("/")[:-1]
    for depth in range(1, len(groups) + 1):
        group = "/".join(groups[:depth])
        if group not in file:
            file.create_group(group, track_order=True)  # so that columns keep their order

    row_shape = values.shape[1:]
    row_bytes = max(1, values.itemsize * math.prod(row_shape))
    rows_per_chunk = min(len(values), _CHUNK_BYTES // row_bytes)
    # HDF5 takes no size of zero for a chunk or for a limit, which an empty table would give.
    array = file.create_dataset(
        name,
        shape=(0, *row_shape),
        maxshape=(None, *(size or None for size in row_shape)),
        chunks=tuple(size or 1 for size in (rows_per_chunk, *row_shape)),
        dtype=values.dtype,
        fillvalue=np.nan if values.dtype.kind == "f" else None,
        compression="gzip",
        shuffle=values.dtype.kind != "S",
        fletcher32=True,
    )
    for suffix, unit in _UNITS.items():
        if name.removesuffix("_std").endswith(suffix):
            set_text(array, "units", unit)
            break


class Container:
    """A dataset, open for reading. Every fault in the file is an `InputError` that names it."""

    def __init__(self, path: str | Path) -> None:
        import h5py

        self.path = user_path(path)
        try:
            with self.path.open("rb") as stream:
                signature = stream.read(len(_HDF5_SIGNATURE))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if signature != _HDF5_SIGNATURE:
            raise InputError(f"{path} is not an mdgen dataset: it is not an HDF5 file")
        with self._reading("its header"):
            # A dataset is replaced whole and never changed in place, so readers need no lock.
            self._file = h5py.File(self.path, "r", locking=False)
            header = dict(self._file.attrs)
        if not np.array_equal(header.get("format", b""), FORMAT.encode()):
            raise InputError(f"{path} is an HDF5 file, but not an mdgen dataset")
        with self._reading("its header"):
            self.format_version = int(header["format_version"])
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {self.format_version}, and this mdgen reads up to "
                f"{FORMAT_VERSION}: upgrade mdgen"
            )
        with self._reading("its header"):
            self.written_by: str = header["written_by"].decode()
            self._names = [name.decode() for name in header["arrays"]]
        self._arrays: dict[str, h5py.Dataset] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def names(self, group: str) -> list[str]:
        """The names of the arrays under `group`."""
        prefix = f"{group}/"
        return [name.removeprefix(prefix) for name in self._names if name.startswith(prefix)]

    def read(self, name: str) -> np.ndarray:
        """A whole array, checked against its SHA-256. Text comes back as `str`."""
        self._check(name)
        values = self.read_part(name, slice(None))
        return np.char.decode(values).astype("U") if values.dtype.kind == "S" else values

    def read_part(self, name: str, rows: slice) -> np.ndarray:
        """Some rows of an array. HDF5 checks the Fletcher-32 sums of their chunks."""
        with self._reading(name):
            return self._array(name)[rows]

    def check(self) -> int:
        """Check every array against its SHA-256, and return how many there are."""
        for name in self._names:
            self._check(name)
        return len(self._names)

    def _array(self, name: str) -> h5py.Dataset:
        if name not in self._arrays:  # an array keeps its cache of chunks only while it is open
            self._arrays[name] = self._file[name]
        return self._arrays[name]

    def _check(self, name: str) -> None:
        with self._reading(name):
            array = self._array(name)
            intact = _checksum(array) == array.attrs["sha256"].decode()
        if not intact:
            raise InputError(f"{self.path} has been altered: {name} does not match its checksum")

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except _HDF5_ERRORS as error:
            raise InputError(
                f"{self.path} is truncated or damaged: cannot read {part} ({error})"
            ) from None


def _array_names(group: h5py.Group) -> list[str]:
    """Every array's path, in the order of writing."""
    import h5py

    names: list[str] = []
    for node in group.values():
        names += _array_names(node) if isinstance(node, h5py.Group) else [node.name[1:]]
    return names


def _checksum(array: h5py.Dataset) -> str:
    """SHA-256 of the array's bytes in C order, read a few chunks at a time."""
    sha = hashlib.sha256()
    step = 16 * (array.chunks[0] if array.chunks else 2**16)
    for start in range(0, len(array), step):
        sha.update(array[start : start + step].tobytes())
    return sha.hexdigest()
