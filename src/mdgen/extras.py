"""Imports the libraries that only an extra installs."""

from importlib import import_module
from types import ModuleType

from mdgen.errors import InputError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an `InputError` that names the `extra` to install."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, which comes with mdgen's extra '{extra}': "
            f"in a clone, run .venv/bin/pip install -e '.[{extra}]'"
        ) from None
