"""Reads YAML into strict pydantic models, with errors that name the field."""

from collections import Counter
from pathlib import Path
from typing import Any, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from mdgen.errors import InputError


class StrictModel(BaseModel):
    """Immutable settings that refuse unknown keys, NaN and infinity."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Section(StrictModel):
    """A part of a config file."""

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, data: Any) -> Any:
        """A key left blank takes its default, and a list of one needs no brackets."""
        if not isinstance(data, dict):
            return data
        lists = {
            name for name, each in cls.model_fields.items() if get_origin(each.annotation) is list
        }
        return {
            key: [value] if key in lists and not isinstance(value, list) else value
            for key, value in data.items()
            if value is not None or key not in cls.model_fields
        }


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys and drop the first without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        for key, count in keys.items():
            if count > 1:
                raise yaml.MarkedYAMLError(None, None, f"'{key}' is given twice", node.start_mark)
        return super().construct_mapping(node, deep)


# No setting is a date, and as text a mistyped one reaches the check that names its field.
_UniqueKeyLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_yaml(path: Path) -> Any:
    """The content of a YAML file."""
    try:
        with path.open("rb") as stream:
            return yaml.load(stream, _UniqueKeyLoader)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def validated[Model: BaseModel](model: type[Model], data: Any, source: str | Path) -> Model:
    """`data` as a `model`, or an `InputError` that names `source` and each bad field."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            field = ".".join(str(part) for part in problem["loc"])
            unknown = problem["type"] == "extra_forbidden"
            message = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
            problems.append(f"{field}: {message}" if field else message)
        raise InputError(f"{source}: {'; '.join(problems)}") from None
