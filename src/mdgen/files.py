"""Where the shipped files are, and how every file is written."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from mdgen.errors import InputError, option

_PACKAGE = Path(__file__).resolve().parent
#: Holds the Snakefile, workflow/, profiles/ and potentials/: inside a wheel, or atop a checkout.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

#: A disk that cannot take a file of this size counts as full.
_PROBE_BYTES = 256 * 1024
#: The checks that `guarding_writes` has set up, by folder.
_GUARDS: dict[Path, Callable[[], None]] = {}


def user_path(path: str | Path) -> Path:
    """`path` with ``~`` expanded. As in a shell, an unknown ``~name`` stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def shipped_or_own(name_or_path: str | Path, folder: str, kind: str) -> Path:
    """The shipped ``folder/NAME.yaml``, or else the user's own file."""
    shipped = {path.stem: path for path in (BUNDLED / folder).glob("*.yaml")}
    path = shipped.get(str(name_or_path).lower(), user_path(name_or_path))
    if not path.is_file():
        raise InputError(
            f"{kind} '{name_or_path}' is neither a file nor one of {', '.join(sorted(shipped))}"
        )
    return path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path`, flushed to disk, if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        guard = _GUARDS.get(path.parent.absolute())
        if guard:
            guard()
        scratch.replace(path)
    except OSError as error:
        # A full disk names no file, and a read-only one names the scratch file.
        names_scratch = str(scratch) in (str(error.filename), str(error.filename2))
        if error.errno and (error.filename is None or names_scratch):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):  # on a read-only disk, this error would hide the real one
            scratch.unlink()


@contextmanager
def guarding_writes(folder: Path, guard: Callable[[], None]) -> Iterator[None]:
    """Have `atomic_write` call `guard`, which may raise, before it changes a file in `folder`."""
    folder = folder.absolute()
    _GUARDS[folder] = guard
    try:
        yield
    finally:
        del _GUARDS[folder]


def check_writable(folder: Path) -> None:
    """Raise an `OSError` that names `folder` if it is read-only or its disk is all but full."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))  # random, so that no file system compresses it
            probe.flush()
            os.fsync(probe.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder.absolute())) from None


def check_target(target: Path, inputs: Iterable[Path], force: bool) -> None:
    """Raise an `InputError` unless `target` is new, or is a file that `force` gives up."""
    if not target.exists():
        if blocking := next((parent for parent in target.parents if parent.is_file()), None):
            raise InputError(f"{blocking} is a file, where a folder is needed")
        return
    if any(path.exists() and target.samefile(path) for path in inputs):
        raise InputError(f"{target} is an input of this command; write to another file")
    if not target.is_file():
        raise InputError(f"{target} exists and is not a plain file; give a file's name")
    if not force:
        raise InputError(
            f"{target} exists; choose another name, or replace it with {option('force', True)}"
        )
