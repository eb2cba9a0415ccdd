"""Fast versions of the assign and update steps. They give the labels of the plain loop."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from scipy import sparse

from course_lib import distance
from course_lib.distance import compute_squared_norms, split_into_blocks
from course_lib.validation import Matrix, convert_to_dense

# Bounds the error of an approximate squared distance d², as a fraction of |x|² + d².
ROUNDING_ERROR = 1e-10
# Up to this many values, the fixed cost of an optimisation exceeds its gain.
SMALL_SIZE = 20_000


class Points:
    """Weighted rows, stored so that one matrix product gives all their distances to centres:

    |x - c|² = (x, |x|², 1) · (-2c, 1, |c|²)
    """

    def __init__(self, X: Matrix, weights: np.ndarray | None = None) -> None:
        self.X = X if sparse.issparse(X) else np.ascontiguousarray(X)
        self.weights = np.ones(len(self)) if weights is None else weights
        self.offset = np.zeros(1) if sparse.issparse(X) else distance.choose_offset(X)
        shifted = distance.subtract_offset(self.offset, self.X)
        self.squared_norms = compute_squared_norms(shifted)
        parts = [shifted, self.squared_norms[:, None], np.ones((len(self), 1))]
        if sparse.issparse(X):
            self.extended = sparse.hstack([sparse.csr_array(part) for part in parts], "csr")
        else:
            self.extended = np.hstack(parts)

    def __len__(self) -> int:
        return self.X.shape[0]

    def sample_rows(self, size: int, rng: np.random.Generator) -> Points:
        """Random rows, with replacement."""
        rows = rng.integers(len(self), size=size)
        return Points(take_rows(self.X, rows), self.weights[rows])

    def iterate_distances(self, centres: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks of squared distances, one row per centre and one column per point."""
        for block, squared in self._approximate_distances(centres):
            inaccurate = np.flatnonzero(squared <= 1e-6 * self.squared_norms[block])
            for pairs in split_into_blocks(len(inaccurate), centres.shape[1]):
                centre, row = np.divmod(inaccurate[pairs], squared.shape[1])
                differences = convert_to_dense(self.X[row + block.start]) - centres[centre]
                squared[centre, row] = compute_squared_norms(differences)
            yield block, squared

    def compute_errors(self, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """|x - centres[label]|² for each point."""
        errors = np.empty(len(self))
        if sparse.issparse(self.X):
            for block, squared in self.iterate_distances(centres):
                errors[block] = squared[labels[block], np.arange(squared.shape[1])]
        else:
            for block in split_into_blocks(*self.X.shape):
                differences = self.X[block] - centres.take(labels[block], axis=0)
                errors[block] = compute_squared_norms(differences)
        return errors

    def compute_inertia(self, centres: np.ndarray, labels: np.ndarray) -> float:
        """Σ weight · |x - centres[label]|²."""
        return float((self.weights * self.compute_errors(centres, labels)).sum())

    def compute_variance(self) -> float:
        """The mean squared distance from the mean of all points."""
        mean = self.weights @ self.X / self.weights.sum()
        return self.compute_inertia(mean[None], np.zeros(len(self), int)) / self.weights.sum()

    def assign_labels(self, centres: np.ndarray) -> np.ndarray:
        """The index of each point's nearest centre. A tie goes to the lowest index."""
        return self.find_nearest(centres)[0].astype(np.intp)

    def find_nearest(
        self, centres: np.ndarray, rows: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The labels of `rows`, and their margins: d(x, second nearest) - d(x, nearest) or less."""
        indices = np.arange(len(centres), dtype=np.min_scalar_type(len(centres)))[:, None]
        count = len(self if rows is None else rows)
        labels, margins = np.empty(count, indices.dtype), np.empty(count)
        for block, squared in self._approximate_distances(centres, rows):
            nearest, width = squared.min(axis=0), squared.shape[1]
            # This is argmin(axis=0), which is several times slower on short columns.
            labels[block] = ((squared == nearest).view(np.uint8) * indices).max(axis=0)
            squared.ravel()[labels[block] * np.intp(width) + np.arange(width)] = 1e300
            second = squared.min(axis=0)
            squared_norms = take_rows(self.squared_norms, block if rows is None else rows[block])
            error = ROUNDING_ERROR * (squared_norms + second)
            margins[block] = np.sqrt(np.maximum(second - error, 0)) - np.sqrt(nearest + error)
        ties = np.flatnonzero(margins <= 0)
        for block in split_into_blocks(len(ties), len(centres) * min(self.X.shape[1], 1000)):
            tied = ties[block]
            labels[tied] = _break_ties(self.X[tied if rows is None else rows[tied]], centres)
        return labels, margins

    def _approximate_distances(
        self, centres: np.ndarray, rows: np.ndarray | None = None
    ) -> Iterator[tuple[slice, np.ndarray]]:
        shifted = distance.subtract_offset(self.offset, centres)
        # The layout in which the product is fastest: SciPy multiplies by the transpose.
        order: Literal["C", "F"] = "F" if sparse.issparse(self.X) else "C"
        factors = np.ones((len(centres), self.extended.shape[1]), order=order)
        np.multiply(shifted, -2, out=factors[:, :-2])
        factors[:, -1] = compute_squared_norms(shifted)
        # Slicing a sparse array copies it, so its blocks are larger.
        row_size = len(centres) // 8 if sparse.issparse(self.X) else len(centres)
        for block in split_into_blocks(len(self if rows is None else rows), row_size):
            extended = take_rows(self.extended, block if rows is None else rows[block])
            yield block, np.ascontiguousarray(factors @ extended.T)


class BoundedAssigner:
    """The assign step, which skips the points whose label cannot have changed (Hamerly, 2010).

    By the triangle inequality, a margin shrinks by at most the shift of the point's own centre
    plus the largest shift of another. While the margin is positive, the label is certain.
    """

    def __init__(self, points: Points, centres: np.ndarray) -> None:
        self.points, self.centres = points, centres
        self.labels, self.margins = points.find_nearest(centres)

    def assign_labels(self, centres: np.ndarray) -> np.ndarray:
        shifts = distance.compute_norms(centres - self.centres)
        second, largest = np.sort(np.append(shifts, 0))[-2:]
        self.margins -= (shifts + np.where(shifts == largest, second, largest)).take(self.labels)
        rows = np.flatnonzero(self.margins <= 0)
        self.centres, self.labels = centres, self.labels.copy()
        if len(rows) > 0.7 * len(self.points):  # Selecting them would cost more than it saves.
            self.labels, self.margins = self.points.find_nearest(centres)
        else:
            self.labels[rows], self.margins[rows] = self.points.find_nearest(centres, rows)
        return self.labels


class RunningSums:
    """`sum_by_cluster` for successive labels: new sum = old sum + added - removed rows."""

    def __init__(self, points: Points, n_clusters: int) -> None:
        self.X, self.weights, self.n_clusters = points.X, points.weights, n_clusters
        self.labels = np.full(len(points), -1)

    def sum_by_cluster(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(labels != self.labels)
        is_incremental = self.X.size > SMALL_SIZE and len(rows) < len(labels) / 4
        if not is_incremental or not self._move_rows(rows, labels):
            self.sums, self.counts = sum_by_cluster(self.X, labels, self.n_clusters, self.weights)
            self.peak_sizes = self._compute_sizes()
        self.labels = labels
        return self.sums, self.counts

    def _move_rows(self, rows: np.ndarray, labels: np.ndarray) -> bool:
        """Update the sums. Returns False if one has shrunk so far that it has lost digits."""
        sums, counts = sum_by_cluster(
            take_rows(self.X, np.concatenate([rows, rows])),
            np.concatenate([labels[rows], self.labels[rows]]),
            self.n_clusters,
            np.concatenate([self.weights[rows], -self.weights[rows]]),
        )
        self.sums += sums
        self.counts += counts
        sizes = self._compute_sizes()
        self.peak_sizes = np.maximum(self.peak_sizes, sizes)
        return bool((sizes >= 0.01 * self.peak_sizes).all())

    def _compute_sizes(self) -> np.ndarray:
        return np.append(distance.compute_norms(self.sums), self.counts)


def sum_by_cluster(
    X: Matrix, labels: np.ndarray, n_clusters: int, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Σ weight · x and Σ weight for each cluster."""
    n_rows, n_columns = X.shape
    counts = np.bincount(labels, weights, n_clusters)
    if not isinstance(X, np.ndarray):
        row_sizes = np.diff(X.indptr)
        cells = np.repeat(labels * np.intp(n_columns), row_sizes) + X.indices
        values = np.repeat(weights, row_sizes) * X.data
    elif X.size <= SMALL_SIZE:
        cells = (labels * np.intp(n_columns) + np.arange(n_columns)[:, None]).ravel()
        values = (X.T * weights).ravel()
    else:
        members = sparse.csc_array((weights, labels, np.arange(n_rows + 1)), (n_clusters, n_rows))
        return members @ X, counts
    # `cells` are flat indices into the result, to which `bincount` adds the values.
    sums = np.bincount(cells, values, n_clusters * n_columns).astype(float, copy=False)
    return sums.reshape(n_clusters, n_columns), counts


def compute_means(sums: np.ndarray, counts: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """sums / counts. A centre with no points keeps its position."""
    means = sums / np.where(counts > 0, counts, 1)[:, None]
    means[counts <= 0] = centres[counts <= 0]
    return means


def take_rows(X: Matrix, rows: np.ndarray | slice) -> Matrix:
    """X[rows], without copying a whole sparse array, and with `take`, which is faster."""
    if isinstance(rows, slice):
        return X if rows.start == 0 and rows.stop >= X.shape[0] else X[rows]
    return X.take(rows, axis=0, mode="clip") if isinstance(X, np.ndarray) else X[rows]


def _break_ties(X: Matrix, centres: np.ndarray) -> np.ndarray:
    """Label near ties as the plain loop does: by subtraction, then by the lowest index."""
    if sparse.issparse(X) and X.shape[1] > 1000:  # Too wide to make dense.
        squared = distance.compute_squared_distances(X, centres)
        return (squared <= (1 + ROUNDING_ERROR) * squared.min(axis=1)[:, None]).argmax(axis=1)
    return ((convert_to_dense(X)[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
