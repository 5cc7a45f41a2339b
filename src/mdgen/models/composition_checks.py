"""Checks the amounts that a model is given, and puts them in the order that it knows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mdgen.chemistry.composition import check_total, checked_amount, is_whole
from mdgen.chemistry.oxide_formulas import parse_oxide
from mdgen.constants import Floats
from mdgen.errors import InputError


def checked_amounts(amounts: ArrayLike, oxides: Sequence[str]) -> Floats:
    """`amounts` as an array of shape (glasses, oxides) whose rows are compositions.

    Raises
    ------
    InputError
        Naming the first row, counted from 0, that is negative, not finite, or far from 100 and 1.
    """
    try:
        array = np.asarray(amounts, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"amounts must be a table of numbers: {error}") from None
    if array.ndim != 2 or array.shape[1] != len(oxides):
        raise InputError(f"amounts need the shape (glasses, {len(oxides)}), not {array.shape}")
    for row in np.flatnonzero(~is_whole(array.sum(axis=1)) | (array < 0).any(axis=1)):
        try:
            check_total(sum(map(checked_amount, oxides, array[row].tolist(), strict=True)))
        except InputError as error:
            raise InputError(f"row {row}: {error}") from None
    return array


def placed_amounts(
    oxides: Sequence[str], amounts: ArrayLike, known: Sequence[str]
) -> tuple[Floats, Floats]:
    """Checked `amounts`, and the matrix that takes their columns to those of `known`.

    Raises
    ------
    InputError
        For a repeated oxide, any amount of an unknown one, or a row that is no composition.
    """
    return placed_columns([parse_oxide(oxide).formula for oxide in oxides], amounts, known)


def placed_columns(
    names: Sequence[str], amounts: ArrayLike, known: Sequence[str]
) -> tuple[Floats, Floats]:
    """`placed_amounts` for names that are taken as they are written, such as elements."""
    given = checked_amounts(amounts, names)
    placement = np.zeros((len(names), len(known)))
    for column, name in enumerate(names):
        if names.count(name) > 1:
            raise InputError(f"{name} is given twice")
        if name in known:
            placement[column, known.index(name)] = 1
        elif given[:, column].any():
            raise InputError(f"the model was not trained on {name}; it knows {', '.join(known)}")
    return given, placement


def in_range(fractions: Floats, training_fractions: Floats) -> np.ndarray:
    """For each row, whether every amount lies within those of the training glasses."""
    lowest, highest = training_fractions.min(axis=0), training_fractions.max(axis=0)
    return ((fractions >= lowest - 1e-9) & (fractions <= highest + 1e-9)).all(axis=1)
