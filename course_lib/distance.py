"""Norms and pairwise distances (lessons 01 and 02), and the offsets that keep them accurate."""

from typing import Any

import numpy as np
from scipy import sparse
lazy from scipy.spatial.distance import cdist, pdist, squareform

from course_lib import validation
from course_lib.validation import Matrix, convert_to_dense

METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")

# Values per block of work. A block fits in the CPU cache.
BLOCK_SIZE = 2**17


def pairwise(X: Any, Y: Any = None, metric: str = "euclidean", p: float = 2) -> np.ndarray:
    """The distance from every row of X to every row of Y. Y defaults to X.

    minkowski   (Σ |xᵢ - yᵢ|^p)^(1/p), for any p ≥ 1
    manhattan   p = 1
    euclidean   p = 2
    chebyshev   p = ∞, which is max |xᵢ - yᵢ|
    cosine      1 - x·y / (|x| |y|); a zero vector is at distance 1 from everything
    """
    if metric not in METRICS:
        raise ValueError(f"Unknown metric {metric!r}. Choose one of {', '.join(METRICS)}.")
    if metric == "minkowski":
        validation.validate_number("p, for the result to be a distance,", p, at_least=1)
    elif p != 2:
        raise ValueError(f"The {metric} distance has no p. For p={p}, pass metric='minkowski'.")
    X, Y = validation.validate_matrix_pair(X, Y)
    shape, remedy = (X.shape[0], Y.shape[0]), "Pass a slice of the rows at a time."
    validation.validate_dense_size("The distances", shape, remedy, copies=1.5)
    if metric == "cosine":
        distances = compute_dot_products(-normalize_rows(X), normalize_rows(Y))
        distances += 1
        distances[distances < 1e-13] = 0  # Rounding error: d(x, x) must be 0.
        return np.minimum(distances, 2, out=distances)
    p = {"manhattan": 1, "chebyshev": np.inf}.get(metric, p)
    if p == 2:
        squared = compute_squared_distances(X, Y)
        return np.sqrt(squared, out=squared)
    return _compute_minkowski_distances(X, Y, p)


def compute_squared_distances(X: Matrix, Y: Matrix) -> np.ndarray:
    """All |x - y|², as |x|² + |y|² - 2 x·y, with one matrix product for every x·y (lesson 02).

    The subtraction loses digits for close points far from the origin. So dense data is shifted
    to the origin, and pairs that are still inaccurate are computed from x - y.
    """
    shifted_X, shifted_Y = X, Y
    if not sparse.issparse(X) and not sparse.issparse(Y):
        offset = choose_offset(Y)
        shifted_X, shifted_Y = subtract_offset(offset, X), subtract_offset(offset, Y)
    x_squared, y_squared = compute_squared_norms(shifted_X), compute_squared_norms(shifted_Y)
    squared = compute_dot_products(shifted_X, -2 * shifted_Y)
    for rows in split_into_blocks(*squared.shape):
        block = squared[rows]
        block += x_squared[rows, None]
        block += y_squared
        inaccurate = np.flatnonzero(block <= 1e-5 * x_squared[rows, None])
        i, j = np.divmod(inaccurate, len(y_squared))
        block[i, j] = _compute_paired_distances(X, Y, i + rows.start, j, p=2) ** 2
    return squared


def compute_norms(X: Matrix, p: float = 2) -> np.ndarray:
    """Each row's p-norm, (Σ |xᵢ|^p)^(1/p) (lesson 08). p = 0 counts the nonzero entries."""
    if p == 2:
        return np.sqrt(compute_squared_norms(X))
    if p == 0:
        return (X != 0).sum(axis=1).astype(float)
    return _compute_scaled_norms(X, p)


def compute_squared_norms(X: Matrix) -> np.ndarray:
    """Σ xᵢ² for each row."""
    return (X**2).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def normalize_rows(X: Matrix, p: float = 2) -> Matrix:
    """Divide each row by its p-norm. A row of zeros is unchanged."""
    norms = compute_norms(X, p)
    tiny_rows = np.flatnonzero(norms < 1e-140)
    if p == 2 and len(tiny_rows):  # Their squares underflow.
        norms[tiny_rows] = _compute_scaled_norms(X[tiny_rows], p)
    return divide_rows(X, norms)


def divide_rows(X: Matrix, divisors: np.ndarray) -> Matrix:
    """Divide each row by its divisor. A row whose divisor is 0 is unchanged."""
    divisors = np.where(divisors == 0, 1, divisors)
    if isinstance(X, np.ndarray):
        return X / divisors[:, None]
    divided = X.copy()
    divided.data /= np.repeat(divisors, np.diff(X.indptr))
    return divided


def choose_offset(X: Matrix) -> np.ndarray:
    """A typical value of each column that is far from 0, such as timestamps; 0 for the others."""
    sample = convert_to_dense(X[:: X.shape[0] // 16 + 1])
    # A value of the data, unlike a mean, is subtracted from integers without rounding.
    median = np.sort(sample, axis=0)[len(sample) // 2]
    is_far = np.abs(median) > 10 * np.abs(sample - median).mean(axis=0)
    if is_far.any() and not isinstance(X, np.ndarray):
        is_far &= np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
    return np.where(is_far, median, 0)


def subtract_offset(offset: np.ndarray, X: Matrix) -> Matrix:
    """X - offset. In a sparse array, only the columns with an offset become dense."""
    if not offset.any():
        return X
    if isinstance(X, np.ndarray):
        return X - offset
    return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(offset[None])


def compute_column_means(X: Matrix) -> np.ndarray:
    """`X.mean(axis=0)` as a matrix product, which does not copy a sparse X."""
    return np.ones(X.shape[0]) @ X / X.shape[0]


def split_into_blocks(n_rows: int, values_per_row: int) -> list[slice]:
    """Slices that cover `n_rows` rows, with about `BLOCK_SIZE` values in each."""
    step = max(1, BLOCK_SIZE // max(1, values_per_row))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def _compute_scaled_norms(X: Matrix, p: float) -> np.ndarray:
    """p-norms, with each row divided by its largest entry so that no power overflows."""
    magnitudes = abs(X)
    if p == 1:
        return magnitudes.sum(axis=1)
    largest = convert_to_dense(magnitudes.max(axis=1))
    if p == np.inf:
        return largest
    return largest * (divide_rows(magnitudes, largest) ** p).sum(axis=1) ** (1 / p)


def compute_dot_products(X: Matrix, Y: Matrix) -> np.ndarray:
    if not (sparse.issparse(X) and sparse.issparse(Y)):
        return np.ascontiguousarray(X @ Y.T)
    # In blocks, since a sparse product with few zeros is larger than the dense result.
    products, columns = np.empty((X.shape[0], Y.shape[0])), sparse.csr_array(Y.T)
    for rows in split_into_blocks(X.shape[0], Y.shape[0] // 8):
        products[rows] = convert_to_dense(X[rows] @ columns)
    return products


def _compute_minkowski_distances(X: Matrix, Y: Matrix, p: float) -> np.ndarray:
    is_symmetric = Y is X
    if sparse.issparse(X) or sparse.issparse(Y):
        X, Y = sparse.csr_array(X), sparse.csr_array(Y)
    elif p in (1, np.inf):  # For any other p, SciPy's powers can overflow.
        metric = "cityblock" if p == 1 else "chebyshev"
        return squareform(pdist(X, metric)) if is_symmetric else cdist(X, Y, metric)
    distances = np.empty((X.shape[0], Y.shape[0]))
    for rows in split_into_blocks(X.shape[0], max(Y.size, Y.shape[0])):
        # d(x, y) = d(y, x), so one matrix needs only the upper triangle.
        columns = slice(rows.start if is_symmetric else 0, None)
        block = distances[rows, columns]
        i, j = np.indices(block.shape).reshape(2, -1)
        block[i, j] = _compute_paired_distances(X, Y, i + rows.start, j + columns.start, p)
        if is_symmetric:
            distances[columns, rows] = block.T
    return distances


def _compute_paired_distances(
    X: Matrix, Y: Matrix, i: np.ndarray, j: np.ndarray, p: float
) -> np.ndarray:
    """The p-norms of X[i] - Y[j], for two index arrays of equal length."""
    distances = np.empty(len(i))
    values_per_pair = X.size // X.shape[0] + Y.size // Y.shape[0]
    for pairs in split_into_blocks(len(i), values_per_pair):
        distances[pairs] = compute_norms(X[i[pairs]] - Y[j[pairs]], p)
    return distances
