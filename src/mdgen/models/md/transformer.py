"""The descriptors as a step of a scikit-learn pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.forcefield.potential import Potential, load_potential
from mdgen.models.composition_checks import checked_amounts
from mdgen.models.md.descriptors import descriptor_names, descriptors
from mdgen.models.md.ions import ion_table


class ForceFieldDescriptors(TransformerMixin, BaseEstimator):
    """Turns mol% or mole fractions, one column an oxide, into `descriptors`.

    Parameters
    ----------
    oxides
        What the columns hold. By default, the column names of the DataFrame given to `fit`.
    potential
        A name, a file or a loaded potential.

    Attributes
    ----------
    table_
        The `IonTable` of these oxides.
    """

    def __init__(
        self, oxides: Sequence[str] | None = None, potential: str | Path | Potential = "teter"
    ) -> None:
        self.oxides = oxides
        self.potential = potential

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Look the oxides up in the potential. Nothing is learned from the values of X."""
        amounts = validate_data(self, X)
        columns = list(getattr(self, "feature_names_in_", ()))
        oxides = columns if self.oxides is None else list(self.oxides)
        if not oxides:
            raise InputError("give `oxides`, or a DataFrame whose columns are oxides")
        if columns and columns != oxides:
            raise InputError(f"the columns are {columns}, but `oxides` is {oxides}")
        checked_amounts(amounts, oxides)
        potential = self.potential
        if not isinstance(potential, Potential):
            potential = load_potential(potential)
        self.table_ = ion_table(potential, oxides)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Shape (glasses, descriptors): 511 with five charge classes, as in the paper."""
        check_is_fitted(self)
        amounts = checked_amounts(validate_data(self, X, reset=False), self.table_.oxides)
        return descriptors(self.table_, amounts)

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        """The name of each descriptor."""
        check_is_fitted(self)
        return np.array(descriptor_names(self.table_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
