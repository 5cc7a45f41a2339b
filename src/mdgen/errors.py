"""The two kinds of error that mdgen raises on purpose, and how their messages name a setting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(ValueError):
    """Input that cannot be used. The message names the field, file or row."""


class SimulationError(RuntimeError):
    """A simulation or a measurement that gave no trustworthy result.

    Parameters
    ----------
    cause
        One of ``lost_atoms``, ``not_finite``, ``temperature``,
        ``collapsed_pair``, ``boiled``, ``collapsed``,
        ``force_error``, ``unconverged``, ``unstable``, ``crystallised`` and ``transformed``.
    detail
        What was seen, in words.
    """

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"


#: Writes a keyword argument, and its value unless that is None, as some kind of user types it.
type Spelling = Callable[[str, object], str]


def as_keyword(name: str, value: object) -> str:
    """A setting as it is typed in Python."""
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """Name the keyword argument `name` in a message, in the way that the user would type it.

    ``option("ignore_below", 0.5)`` gives ``ignore_below=0.5`` in Python, and
    ``--ignore-below 0.5`` on the command line. Call it when the message is made, and not when a
    module is imported, because only then is it known who is asking.
    """
    return _spelling.get()(name, value)


@contextmanager
def options_spelled(spelling: Spelling) -> Iterator[None]:
    """Within this block, `option` uses `spelling`."""
    with _spelling.set(spelling):
        yield


def describe(error: BaseException) -> str:
    """An error in one line. One from the operating system reads ``FILE: what is wrong``."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
