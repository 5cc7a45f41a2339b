"""The file of every trained model: an ``.npz`` archive of numbers and text, with no pickle.

A model is a dataclass, and its type annotations say how each field is stored. An array is stored
as it is. A dataclass, or a tuple or dict of dataclasses, is stored field by field under
``name/``. Anything else is JSON.
"""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from mdgen.errors import InputError
from mdgen.files import atomic_write, user_path

FORMAT_VERSION = 1
#: The class that each `KIND` stands for. A file can only choose among these.
KINDS = {
    "gbm-lasso": "mdgen.models.md.gbm_lasso_model.LinearModel",
    "gaussian-process": "mdgen.models.md.gaussian_process_model.ProcessModel",
    "calibrated": "mdgen.models.calibrated.model.CalibratedModel",
}


def write_model(model: Any, path: str | Path) -> None:
    """Write a dataclass that has a class variable ``KIND``. Equal models give equal bytes."""
    arrays = {"format_version": FORMAT_VERSION, "kind": model.KIND, **_flattened(model, "")}
    with atomic_write(user_path(path)) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def read_model[Record](path: str | Path, expected: type[Record]) -> Record:
    """The model in a file, which must be of the class `expected` or of one of its `KINDS`.

    Raises
    ------
    InputError
        If the file is missing, damaged, too new, or a model of something else.
    """
    path = user_path(path)
    if not path.is_file():
        raise InputError(f"there is no model at {path}")
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            stored = dict(archive)
        version = int(stored["format_version"])
        if version > FORMAT_VERSION:
            problem = f"was written by a newer mdgen (format {version}): upgrade to read it"
        elif found := _class_of(str(stored["kind"]), expected):
            return _rebuilt(found, stored, "")
        else:
            problem = f"is a model of the kind '{stored['kind']}', which cannot be used here"
    except Exception as error:  # zipfile, zlib and NumPy have many names for a damaged file
        problem = f"is not an mdgen model, or is damaged: {error}"
    raise InputError(f"{path} {problem}")


def _class_of(kind: str, expected: type) -> type | None:
    """The class that a file's `kind` stands for, or None if that is not an `expected` one."""
    if kind == getattr(expected, "KIND", None):
        return expected
    if kind not in KINDS:
        return None
    module, _, name = KINDS[kind].rpartition(".")
    found = getattr(import_module(module), name)
    return found if issubclass(found, expected) else None


def _holds_records(hint: Any) -> bool:
    """Whether an annotation is that of a tuple or a dict of dataclasses."""
    return get_origin(hint) in (tuple, dict) and any(map(is_dataclass, get_args(hint)))


def _flattened(record: Any, prefix: str) -> dict[str, Any]:
    """Every field of a dataclass as an array, under a name that begins with `prefix`."""
    arrays, hints = {}, get_type_hints(type(record))
    for field in fields(record):
        key, value = prefix + field.name, getattr(record, field.name)
        if isinstance(value, np.ndarray):
            arrays[key] = value
        elif is_dataclass(value):
            arrays |= _flattened(value, f"{key}/")
        elif _holds_records(hints[field.name]):
            members = value if isinstance(value, dict) else dict(enumerate(value))
            arrays[key] = _as_json(list(members))
            for name, member in members.items():
                arrays |= _flattened(member, f"{key}/{name}/")
        else:
            arrays[key] = _as_json(value)
    return arrays


def _as_json(value: Any) -> np.ndarray:
    """As bytes, which tell it apart from a model's own arrays of text."""
    return np.array(json.dumps(value, default=lambda number: number.item()).encode())


def _rebuilt(record: Any, stored: Mapping[str, np.ndarray], prefix: str) -> Any:
    """The inverse of `_flattened`: an instance of the dataclass `record`."""
    values, hints = {}, get_type_hints(record)
    for field in fields(record):
        key, hint = prefix + field.name, hints[field.name]
        if is_dataclass(hint):
            value = _rebuilt(hint, stored, f"{key}/")
        elif stored[key].dtype.kind != "S":  # only JSON is stored as bytes
            value = stored[key]
        else:
            value = json.loads(stored[key].item())
            if _holds_records(hint):
                member = next(filter(is_dataclass, get_args(hint)))
                value = {name: _rebuilt(member, stored, f"{key}/{name}/") for name in value}
            if get_origin(hint) is tuple:
                value = tuple(value.values() if isinstance(value, dict) else value)
        values[field.name] = value
    return record(**values)
