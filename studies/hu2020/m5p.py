"""M5P: a regression tree with linear models at its nodes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from mdgen.constants import Floats, Integers

_SETTLED = 0.05  # a node whose y has less than this share of the whole deviation is a leaf
_SMOOTHING = 15  # rows' worth of weight that a node's model has against its child's
_RIDGE = 1e-8


@dataclass
class _Node:
    rows: Integers
    model: Floats  # a coefficient for each column, then the intercept
    column: int = 0
    threshold: float = 0.0
    children: tuple[_Node, ...] = ()


class M5PRegressor(RegressorMixin, BaseEstimator):
    """The model tree M5′ of Wang and Witten (1997), after Quinlan's M5 (1992).

    Splits maximise the fall of the standard deviation. Each node regresses on the columns tested
    beneath it, and drops those that its error, times (n + 2v) / (n - v) for v parameters, is
    better without. A subtree that this measure does not prefer is pruned. A prediction is blended
    with that of every node on its way back to the root.

    Parameters
    ----------
    top
        A first tree ranks the columns by the fall that each could have given, summed over its
        nodes. The model then uses the best `top`.
    min_rows
        The fewest rows in a leaf.

    Attributes
    ----------
    columns_
        Those that it may use, best first.
    """

    def __init__(self, top: int = 100, min_rows: int = 4) -> None:
        self.top = top
        self.min_rows = min_rows

    def fit(self, X: ArrayLike, y: ArrayLike) -> M5PRegressor:
        """Fit to X, shape (samples, features), and y, shape (samples,)."""
        features, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        target, rows = target.astype(np.float64), np.arange(len(target))
        merits = np.zeros(features.shape[1])
        self._grow(features, target, rows, merits)
        self.columns_ = np.argsort(-merits, kind="stable")[: self.top]
        self.scaler_ = StandardScaler().fit(features[:, self.columns_])
        features = self.scaler_.transform(features[:, self.columns_])
        self.root_ = self._grow(features, target, rows, np.zeros(features.shape[1]))
        _prune(self.root_, features, target)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predictions, shape (samples,)."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return _smoothed(self.root_, self.scaler_.transform(features[:, self.columns_]))

    def _grow(self, X: Floats, y: Floats, rows: Integers, merits: Floats) -> _Node:
        node = _Node(rows, np.zeros(X.shape[1] + 1))
        if len(rows) < 2 * self.min_rows or y[rows].std() <= _SETTLED * y.std():
            return node
        falls, thresholds = _best_splits(X[rows], y[rows], self.min_rows)
        if falls.max() > 0:
            merits += falls
            node.column = int(falls.argmax())
            node.threshold = thresholds[node.column]
            low = X[rows, node.column] <= node.threshold
            node.children = tuple(self._grow(X, y, rows[side], merits) for side in (low, ~low))
        return node


def _best_splits(X: Floats, y: Floats, min_rows: int) -> tuple[Floats, Floats]:
    """For each column, the largest n sd(y) - Σ n_side sd(y_side), and its threshold."""
    order = np.argsort(X, axis=0)
    values, ranked = np.take_along_axis(X, order, axis=0), (y - y.mean())[order]
    sums, squares = ranked.cumsum(axis=0), (ranked**2).cumsum(axis=0)
    low = np.arange(1, len(y))[:, None]
    high = len(y) - low
    falls = (
        len(y) * y.std()
        - np.sqrt((low * squares[:-1] - sums[:-1] ** 2).clip(0))
        - np.sqrt((high * (squares[-1] - squares[:-1]) - sums[:-1] ** 2).clip(0))
    )
    # Descriptors of two glasses can be equal but for rounding, which is no place to split.
    apart = np.diff(values, axis=0) > 1e-9 * (values[-1] - values[0] + np.abs(values[0]))
    falls = np.where(apart & (np.minimum(low, high) >= min_rows), falls, 0)
    best, columns = falls.argmax(axis=0), np.arange(X.shape[1])
    return falls[best, columns], (values[best, columns] + values[best + 1, columns]) / 2


def _penalised(squares: float, rows: int, parameters: int) -> float:
    """The RMS error that is expected on unseen rows."""
    if rows <= parameters:
        return np.inf
    return float(np.sqrt(squares / rows) * (rows + 2 * parameters) / (rows - parameters))


def _prune(node: _Node, X: Floats, y: Floats) -> tuple[set[int], float, int]:
    """Fit and prune from the leaves up. Gives the columns tested, squared error and parameters."""
    below = [_prune(child, X, y) for child in node.children]
    tested = {node.column}.union(*(columns for columns, _, _ in below)) if below else set()
    squares, parameters = _regress(node, sorted(tested), X[node.rows], y[node.rows])
    if below:
        split = sum(each[1] for each in below), 1 + sum(each[2] for each in below)
        size = len(node.rows)
        if _penalised(split[0], size, split[1]) < _penalised(squares, size, parameters):
            return tested, *split
        node.children = ()
    return tested, squares, parameters


def _regress(node: _Node, columns: list[int], X: Floats, y: Floats) -> tuple[float, int]:
    """Give `node` the best model on the path of backward elimination from `columns`."""
    centre, fits = X.mean(axis=0), []
    X, deviations = X - centre, y - y.mean()
    while True:
        used = X[:, columns]
        inverse = np.linalg.inv(used.T @ used + _RIDGE * len(y) * np.eye(len(columns)))
        slopes = inverse @ (deviations @ used)
        squares = float(((deviations - used @ slopes) ** 2).sum())
        fits.append((_penalised(squares, len(y), len(columns) + 1), squares, columns, slopes))
        if not columns:
            break
        weakest = columns[(slopes**2 / inverse.diagonal()).argmin()]
        columns = [column for column in columns if column != weakest]
    _, squares, columns, slopes = min(reversed(fits), key=lambda fit: fit[0])
    node.model[columns] = slopes
    node.model[-1] = y.mean() - centre[columns] @ slopes
    return squares, len(columns) + 1


def _smoothed(node: _Node, X: Floats) -> Floats:
    values = X @ node.model[:-1] + node.model[-1]
    low = X[:, node.column] <= node.threshold
    for child, side in zip(node.children, (low, ~low), strict=False):
        share = len(child.rows) / (len(child.rows) + _SMOOTHING)
        values[side] += share * (_smoothed(child, X[side]) - values[side])
    return values
