"""A regression tree (lesson 36), and gradient boosting with histograms (lesson 37)."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, column_or_1d

from course_lib import validation
from course_lib.models import sigmoid
from course_lib.models.logistic import validate_targets

__all__ = ["BoostingClassifier", "RegressionTree"]

MAX_BINS = 256  # A bin index is stored as uint8.
MIN_CURVATURE = 1e-3  # Bounds a Newton step when a leaf's probabilities are all near 0 or 1.
TIE_FACTOR = 1 + 1e-10  # Gains within this factor are tied: they differ by rounding error.


@dataclass
class Node:
    """Rows with `X[:, feature] <= threshold` go left. `left` and `right` index `nodes_`."""

    value: float
    feature: int | None = None  # None in a leaf
    threshold: float = np.nan
    left: int = -1
    right: int = -1


class RegressionTree(RegressorMixin, validation.SparseInputMixin, BaseEstimator):
    """Predict the mean target of a row's leaf. Each split minimizes the squared error.

    For labels 0 and 1 this is lesson 36's tree: the Gini impurity is twice the mean squared error,
    and the prediction is the fraction of positives. Each node tries `max_features` random columns,
    and more only if none of those can be split. `fit` sets `nodes_`, a list with the root first.
    """

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: int | None = None,
        random_state: validation.Seed = 0,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X = _convert_to_columns(validation.validate_fit_input(self, X))
        y = validation.validate_matrix(column_or_1d(y, warn=True)[:, None], "y")[:, 0]
        if len(y) != len(X):
            raise ValueError(f"y has {len(y)} entries. Give one for each of the {len(X)} rows.")
        return self._grow_nodes(X, y)

    def predict(self, X: Any) -> np.ndarray:
        leaf_indices = self.apply(X)
        return np.array([node.value for node in self.nodes_])[leaf_indices]

    def apply(self, X: Any) -> np.ndarray:
        """Return the index in `nodes_` of each row's leaf."""
        X = _convert_to_columns(validation.validate_predict_input(self, X))
        leaf_indices = np.empty(len(X), dtype=int)
        for index, rows in self._group_by_leaf(X).items():
            leaf_indices[rows] = index
        return leaf_indices

    def _grow_nodes(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Lesson 36's `grow_tree`. A queue replaces the recursion, whose depth Python limits."""
        validation.validate_integer("min_samples_leaf", self.min_samples_leaf)
        for name, limit in [("max_depth", self.max_depth), ("max_features", self.max_features)]:
            if limit is not None:
                validation.validate_integer(f"{name}, unless None,", limit)
        rng = validation.create_generator(self.random_state)
        self.nodes_ = [Node(y.mean())]
        queue = deque([(self.nodes_[0], np.arange(len(y)), 0)])
        while queue:
            node, rows, depth = queue.popleft()
            if depth == self.max_depth or not (split := self._find_best_split(X, y, rows, rng)):
                continue
            node.feature, node.threshold = split
            node.left, node.right = len(self.nodes_), len(self.nodes_) + 1
            is_left = X[:, node.feature][rows] <= node.threshold
            for child_rows in (rows[is_left], rows[~is_left]):
                self.nodes_.append(Node(y[child_rows].mean()))
                queue.append((self.nodes_[-1], child_rows, depth + 1))
        return self

    def _find_best_split(
        self, X: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator
    ) -> tuple[int, float] | None:
        targets = y[rows]
        if len(rows) < 2 * self.min_samples_leaf or (target_range := np.ptp(targets)) == 0:
            return None
        residuals = (targets - targets.mean()) / target_range  # Scaled, so no square underflows.
        features = rng.permutation(X.shape[1]) if self.max_features else np.arange(X.shape[1])
        best_gain, best_split = -1.0, None
        for tried_count, feature in enumerate(features):
            if best_split and self.max_features and tried_count >= self.max_features:
                break
            gain, threshold = _find_threshold(X[:, feature][rows], residuals, self.min_samples_leaf)
            if gain > best_gain * TIE_FACTOR:
                best_gain, best_split = gain, (int(feature), threshold)
        return best_split

    def _group_by_leaf(self, X: np.ndarray) -> dict[int, np.ndarray]:
        """Map the index of each leaf to the indices of its rows."""
        rows_by_node = {0: np.arange(len(X))}
        for index, node in enumerate(self.nodes_):  # A parent precedes its children.
            if node.feature is not None:
                rows = rows_by_node.pop(index)
                is_left = X[:, node.feature][rows] <= node.threshold
                rows_by_node[node.left], rows_by_node[node.right] = rows[is_left], rows[~is_left]
        return rows_by_node


class BoostingClassifier(ClassifierMixin, validation.SparseInputMixin, BaseEstimator):
    """Gradient boosting for two classes: P(second class) = sigmoid(initial logit + Σ trees).

    Each tree is fitted to the residuals y - p, on columns reduced to at most `max_bins` bins. A
    leaf's value is `learning_rate` times the Newton step Σ (y - p) / Σ p·(1 - p) of its rows.
    `fit` sets `classes_` (sorted), `bin_edges_`, `initial_logit_` and `trees_`.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        min_samples_leaf: int = 20,
        max_bins: int = 255,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_hyperparameters()
        X = _convert_to_columns(validation.validate_fit_input(self, X))
        y, self.classes_ = validate_targets(y, len(X))
        if (class_count := len(self.classes_)) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {class_count} classes: "
                "use scikit-learn's HistGradientBoostingClassifier."
            )
        self.bin_edges_ = [_choose_bin_edges(column, self.max_bins) for column in X.T]
        bins = self._convert_to_bins(X)
        self.initial_logit_ = np.log(y.mean() / (1 - y.mean()))
        logits = np.full(len(y), self.initial_logit_)
        self.trees_ = []
        for _ in range(self.n_estimators):
            p = sigmoid(logits)
            residuals, curvatures = y - p, p * (1 - p)
            tree = RegressionTree(self.max_depth, self.min_samples_leaf)._grow_nodes(
                bins, residuals
            )
            for index, rows in tree._group_by_leaf(bins).items():
                step = residuals[rows].sum() / max(curvatures[rows].sum(), MIN_CURVATURE)
                tree.nodes_[index].value = self.learning_rate * step
                logits[rows] += tree.nodes_[index].value
            self.trees_.append(tree)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the logit of the second class."""
        X = _convert_to_columns(validation.validate_predict_input(self, X))
        bins = self._convert_to_bins(X)
        logits = np.full(len(X), self.initial_logit_)
        for tree in self.trees_:
            for index, rows in tree._group_by_leaf(bins).items():
                logits[rows] += tree.nodes_[index].value
        return logits

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return a column of probabilities for each of `classes_`."""
        return sigmoid(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def _validate_hyperparameters(self) -> None:
        validation.validate_integer("n_estimators", self.n_estimators)
        validation.validate_number("learning_rate", self.learning_rate)
        validation.validate_integer("max_bins", self.max_bins, at_least=2, at_most=MAX_BINS)
        if not 0 < self.learning_rate <= 1:
            raise ValueError(f"learning_rate={self.learning_rate} must be above 0 and at most 1.")

    def _convert_to_bins(self, X: np.ndarray) -> np.ndarray:
        bins = np.empty(X.shape, dtype=np.uint8, order="F")
        for feature, edges in enumerate(self.bin_edges_):
            bins[:, feature] = np.searchsorted(edges, X[:, feature])
        return bins

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _find_threshold(
    values: np.ndarray, residuals: np.ndarray, min_samples_leaf: int
) -> tuple[float, float]:
    """Return the best (gain, threshold) of one column. The gain is -inf if no split is allowed.

    The residuals sum to 0. If those on the left sum to s, the split lowers the squared error by
    gain = s² / left_count + s² / right_count. Cumulative sums give s for every threshold.
    """
    if values.dtype == np.uint8:  # Bin indices need no sorting.
        bins, bin_values = values.astype(np.intp), np.arange(MAX_BINS)
    else:
        bin_values, bins = np.unique(values, return_inverse=True)
    counts = np.bincount(bins)
    occupied = np.flatnonzero(counts)
    left_counts = np.cumsum(counts[occupied])[:-1]
    left_sums = np.cumsum(np.bincount(bins, weights=residuals)[occupied])[:-1]
    right_counts = len(values) - left_counts
    is_allowed = np.minimum(left_counts, right_counts) >= min_samples_leaf
    if not is_allowed.any():
        return -np.inf, np.nan
    gains = np.where(is_allowed, left_sums**2 * (1 / left_counts + 1 / right_counts), -np.inf)
    best = np.argmax(gains * TIE_FACTOR >= gains.max())
    return gains[best], float(_compute_midpoints(bin_values[occupied[best : best + 2]])[0])


def _compute_midpoints(sorted_values: np.ndarray) -> np.ndarray:
    lower, upper = sorted_values[:-1], sorted_values[1:]
    midpoints = (lower + upper) / 2
    return np.where(midpoints < upper, midpoints, lower)  # Adjacent floats can round to `upper`.


def _choose_bin_edges(column: np.ndarray, max_bins: int) -> np.ndarray:
    """One bin per distinct value if `max_bins` allows it, else bins of about equal row count."""
    values = np.unique(column)
    midpoints = _compute_midpoints(values)
    if len(values) <= max_bins:
        return midpoints
    quantiles = np.quantile(column, np.arange(1, max_bins) / max_bins, method="lower")
    # The edge follows its quantile, or precedes it if the quantile is the maximum.
    return np.unique(midpoints[np.searchsorted(values[:-2], quantiles)])


def _convert_to_columns(X: validation.Matrix) -> np.ndarray:
    """Return a dense, column-major array, because a tree reads one column at a time."""
    validation.validate_dense_size("X", X.shape, "Use fewer rows or columns.", copies=2)
    return np.asfortranarray(validation.convert_to_dense(X))
