"""Top eigenvectors of a symmetric matrix, Av = λv, the same on every machine (lesson 18)."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from course_lib import validation
from course_lib.validation import convert_to_dense

# Eigenvalues within this fraction of each other are tied.
TIE_TOLERANCE = 1e-11
MAX_EXTRA_TIES = 4
MAX_RESTARTS = 300
THREAD_POOLS = ThreadpoolController()


def top_eigenvectors(symmetric: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the k largest eigenvalues, largest first, and their unit eigenvectors as columns.

    Signs follow `fix_signs`. For the smallest eigenvalues of M, pass -M.
    """
    matrix = validate_dense_matrix(symmetric, "symmetric")
    size = len(matrix)
    if matrix.shape[1] != size or np.abs(matrix - matrix.T).max() > 1e-8 * np.abs(matrix).max():
        raise ValueError(
            f"symmetric, of shape {matrix.shape}, does not equal its transpose. "
            "Pass a covariance or kernel matrix, or (M + M.T) / 2."
        )
    validation.validate_count("k", k, "len(symmetric)", size)
    values, vectors = np.linalg.eigh(matrix)
    return canonicalize_eigenvectors(values[::-1], vectors[:, ::-1], k)


def fix_signs(vectors: Any) -> np.ndarray:
    """Flip each column (or a single vector) so that its entry of largest magnitude is positive.

    Among entries whose magnitudes are equal to six digits, the first counts as the largest.
    """
    if np.ndim(vectors) == 1:
        return fix_signs(np.reshape(vectors, (-1, 1)))[:, 0]
    vectors = validate_dense_matrix(vectors, "vectors")
    leading = vectors[_find_largest(np.abs(vectors)), np.arange(vectors.shape[1])]
    return np.where(leading < 0, -vectors, vectors) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def canonicalize_eigenvectors(
    values: np.ndarray, vectors: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Keep k eigenpairs, with signs and rotations that do not depend on rounding."""
    vectors = vectors.copy()
    for index, value in enumerate(values[:k]):
        # Eigenvectors of tied eigenvalues can rotate freely. A Householder reflection turns the
        # first towards the nearest coordinate axis, and keeps them orthogonal.
        tie_count = np.count_nonzero(values[index:] >= value - TIE_TOLERANCE * abs(value))
        if tie_count > 1:
            tied = vectors[:, index : index + tie_count]
            normal = tied[_find_largest(np.vecdot(tied, tied))].copy()
            normal[0] += np.copysign(np.linalg.norm(normal), normal[0])
            tied -= np.outer(tied @ normal, 2 * normal / (normal @ normal))
    return values[:k].copy(), fix_signs(vectors[:, :k])


def is_small_problem(size: int, k: int) -> bool:
    """Return whether computing every eigenvector is faster than iterating for k of them."""
    return size <= 150 + 10 * k


def solve_eigenproblem(matrix: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at least k top eigenpairs of a positive semidefinite array or `LinearOperator`."""
    if is_small_problem(matrix.shape[0], k):
        values, vectors = np.linalg.eigh(matrix)
        return values[::-1], vectors[:, ::-1]
    rng = np.random.default_rng(0)
    scale = np.abs(matrix @ rng.standard_normal(matrix.shape[0])).max() or 1.0
    values, vectors = np.empty(0), np.empty((matrix.shape[0], 0))

    def multiply_deflated(v: np.ndarray) -> np.ndarray:
        """Av, deflated by the eigenpairs found. ARPACK needs it scaled, and shifted from zero."""
        return (matrix @ v - vectors @ (values * (v @ vectors))) / scale + 1e-3 * v

    solve = partial(
        eigsh, LinearOperator(matrix.shape, multiply_deflated, dtype=float), which="LA", rng=rng
    )

    def find_eigenpairs(count: int, tol: float) -> tuple[np.ndarray, np.ndarray]:
        with THREAD_POOLS.limit(limits=1):  # NumPy's and SciPy's BLAS threads would compete.
            try:
                shifted, eigenvectors = solve(count, tol=tol, maxiter=MAX_RESTARTS)
            except ArpackNoConvergence:
                message = (
                    "The top eigenvalues are too close to separate, so the axes are approximate. "
                    "Change n_components or, with an RBF kernel, lower gamma."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
                shifted, eigenvectors = solve(count, tol=1e-3)
        return (shifted[::-1] - 1e-3) * scale, eigenvectors[:, ::-1].copy()

    values, vectors = find_eigenpairs(k, tol=1e-9)
    # `eigsh` can miss copies of a repeated eigenvalue, so search the deflated matrix for more.
    while values[k - 1] > 1e-13 * values[0]:
        margin = TIE_TOLERANCE if len(values) >= k + MAX_EXTRA_TIES else -TIE_TOLERANCE
        for tol, max_error in [
            (1e-2, 1e-2),
            (1e-4, 1e-4),
            (1e-9, 0),
        ]:  # A rough bound often suffices.
            value, vector = find_eigenpairs(1, tol)
            if value[0] * (1 + max_error) <= values[k - 1] * (1 + margin):
                return values, vectors
        index = np.count_nonzero(values >= value)
        values, vectors = np.insert(values, index, value), np.insert(vectors, [index], vector, 1)
    return values, vectors


def validate_dense_matrix(X: Any, name: str) -> np.ndarray:
    X = validation.validate_matrix(X, name)
    validation.validate_dense_size(name, X.shape, "Pass a smaller matrix.", copies=2)
    return convert_to_dense(X)


def _find_largest(magnitudes: np.ndarray) -> np.ndarray:
    return (magnitudes >= (1 - 1e-6) * magnitudes.max(axis=0)).argmax(axis=0)
