from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pytest

from mdgen.errors import InputError
from mdgen.models.base_model import load_model
from mdgen.models.model_file import read_model, write_model


@dataclass
class Part:
    values: np.ndarray
    names: tuple[str, ...]


@dataclass
class Whole:
    KIND: ClassVar[str] = "whole"

    part: Part
    several: tuple[Part, ...]
    named: dict[str, Part]
    size: float
    notes: dict[str, Any]


def test_a_dataclass_comes_back_as_it_was(tmp_path):
    parts = [Part(np.array([value]), ("SiO₂", "b")) for value in (0.1, 2, "text", True)]
    whole = Whole(parts[0], tuple(parts[1:3]), {"x": parts[3]}, np.float64(1 / 3), {"a": [None]})
    write_model(whole, tmp_path / "whole.npz")
    assert read_model(tmp_path / "whole.npz", Whole) == whole
    with pytest.raises(InputError, match="of the kind 'whole', which cannot be used here"):
        load_model(tmp_path / "whole.npz")


def test_a_pickle_is_never_written(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        write_model(Whole(Part(np.array([print]), ()), (), {}, 1, {}), tmp_path / "whole.npz")
    assert list(tmp_path.iterdir()) == []
