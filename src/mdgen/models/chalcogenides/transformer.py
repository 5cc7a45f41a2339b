"""The element features as a step of a scikit-learn pipeline."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mdgen.constants import Floats
from mdgen.errors import InputError
from mdgen.models.chalcogenides.element_properties import element_table
from mdgen.models.chalcogenides.features import element_features
from mdgen.models.composition_checks import checked_amounts


class ElementFeatures(TransformerMixin, BaseEstimator):
    """Turns at% or atomic fractions, one column an element, into `element_features`.

    Parameters
    ----------
    elements
        What the columns hold. By default, the column names of the DataFrame given to `fit`.

    Attributes
    ----------
    table_
        The `ElementTable` of these elements.
    """

    def __init__(self, elements: Sequence[str] | None = None) -> None:
        self.elements = elements

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Look the elements up. Nothing is learned from the values of X."""
        amounts = validate_data(self, X)
        columns = list(getattr(self, "feature_names_in_", ()))
        elements = columns if self.elements is None else list(self.elements)
        if not elements or (columns and columns != elements):
            raise InputError("give `elements`, or a DataFrame whose columns are those elements")
        checked_amounts(amounts, elements)
        self.table_ = element_table(elements)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Shape (glasses, features)."""
        check_is_fitted(self)
        amounts = checked_amounts(validate_data(self, X, reset=False), self.table_.elements)
        features = element_features(self.table_, amounts / amounts.sum(axis=1, keepdims=True))
        return np.column_stack(list(features.values()))

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        """The name of each feature."""
        check_is_fitted(self)
        names = element_features(self.table_, np.empty((0, len(self.table_.elements))))
        return np.array(list(names), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
