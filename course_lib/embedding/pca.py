"""Principal component analysis, and its uncentred form for text (lesson 18)."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from course_lib import distance, validation
from course_lib.embedding import eigen
from course_lib.validation import Matrix, SparseInputMixin, convert_to_dense

# Components are dense, so very many would cost as much as a dense copy of a sparse X.
MAX_SPARSE_COMPONENTS = 2000
# A value below this fraction of the largest is rounding error.
ROUNDING_ERROR = 1e-13


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SparseInputMixin, BaseEstimator):
    """The directions of greatest variance: the top eigenvectors of the covariance matrix.

        C = (X - mean)ᵀ(X - mean) / (n - 1)
        Cv = λv, where λ is the variance along the axis v
        a row's coordinate along v = (x - mean)·v

    `n_components=None` keeps every axis. Sparse input is never made dense. `fit` sets `mean_`,
    `components_` (the axes as rows, with the signs of `fix_signs`), `explained_variance_` (λ) and
    `explained_variance_ratio_` (λ as a fraction of the total variance).
    """

    _is_centred = True

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validation.validate_fit_input(self, X)
        n, k = X.shape[0], self._validate_size(X)
        # X - mean would be dense. The mean is an offset, subtracted now from columns far from 0
        # to preserve their digits, plus a remainder that the formulas subtract.
        offset = distance.choose_offset(X)
        shifted = distance.subtract_offset(offset, X)
        remainder = distance.compute_column_means(shifted)
        self.n_components_ = self._n_features_out = k
        self.mean_ = offset + remainder
        if self._is_centred:
            self._offset, self._centre = offset, remainder
            squares, self.components_ = _compute_axes(shifted, remainder, k)
            deviations = squares
        else:
            self._offset = self._centre = np.zeros(X.shape[1])
            squares, self.components_ = _compute_axes(X, self._centre, k)
            deviations = n * (shifted @ self.components_.T).var(axis=0)
        entries = shifted.ravel("K") if isinstance(shifted, np.ndarray) else shifted.data
        total = entries @ entries - n * (remainder @ remainder)  # Σ (x - mean)²
        self.singular_values_ = np.sqrt(squares)
        self.explained_variance_ = deviations / (n - 1 if self._is_centred else n)
        self.explained_variance_ratio_ = deviations / (total if total > 0 else np.inf)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(x - mean)·v, for each row x and each axis v."""
        X = validation.validate_predict_input(self, X)
        coordinates = distance.subtract_offset(self._offset, X) @ self.components_.T
        coordinates -= self.components_ @ self._centre
        return coordinates

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Map coordinates back to the original columns."""
        check_is_fitted(self)
        X = validation.validate_matrix(X)
        if X.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {X.shape[1]} columns, but n_components_={self.n_components_}. "
                "Pass coordinates, as transform returns them."
            )
        shape = X.shape[0], len(self.mean_)
        validation.validate_dense_size("The result", shape, "Pass fewer rows.")
        return X @ self.components_ + self._centre + self._offset

    def _validate_size(self, X: Matrix) -> int:
        if self._is_centred and X.shape[0] == 1:
            raise ValueError("n_samples=1 has no variance. Pass at least two rows.")
        k = min(X.shape) if self.n_components is None else self.n_components
        limit_name = "n_samples" if X.shape[0] <= X.shape[1] else "n_features"
        validation.validate_count("n_components", k, limit_name, min(X.shape))
        remedy = "Lower n_components; about 100 suits text."
        if sparse.issparse(X) and k > MAX_SPARSE_COMPONENTS:
            raise ValueError(f"For sparse X the limit is {MAX_SPARSE_COMPONENTS:,} axes. {remedy}")
        validation.validate_dense_size("The components", (k, max(X.shape)), remedy, copies=5)
        return k


class TruncatedSVD(PCA):
    """PCA with axes through the origin instead of the mean: on TF-IDF, latent semantic analysis.

    It is deterministic, so it has no seed. Attributes are as in `PCA`, but axes are ordered by
    `singular_values_`, and variances divide by n, as in scikit-learn.
    """

    _is_centred = False

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components


def _compute_axes(X: Matrix, mean: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the top k eigenvalues, and eigenvectors as rows, of AᵀA, where A = X - mean."""
    n, d = X.shape
    if n >= d:  # AᵀA = XᵀX - n·mean·meanᵀ
        values, vectors = _solve_gram(X, mean[:, None], n * mean[None], k)
    else:  # AAᵀ is smaller, with the same eigenvalues; Aᵀ maps its eigenvectors to those of AᵀA.
        terms = np.stack([X @ mean - mean @ mean / 2, np.ones(n)])
        values, vectors = _solve_gram(X.T, terms.T, terms[::-1], k)
        count = max(
            k, np.count_nonzero(values > max(0.999 * values[k - 1], ROUNDING_ERROR * values[0]))
        )
        values, vectors = values[:count], vectors[:, :count]
        vectors = distance.normalize_rows(vectors.T @ X - np.outer(vectors.sum(axis=0), mean)).T
    values, vectors = _keep_accurate_axes(X, mean, k, values, vectors)
    if len(values) < k:  # Complete the basis with fixed axes of zero variance.
        extra = np.random.default_rng(0).standard_normal((k - len(values), d)).T
        extra = np.linalg.qr(extra - vectors @ (vectors.T @ extra))[0]
        values, vectors = np.pad(values, (0, k - len(values))), np.hstack([vectors, extra])
    values, vectors = eigen.canonicalize_eigenvectors(values, vectors, k)
    return values, vectors.T


def _keep_accurate_axes(
    X: Matrix, mean: np.ndarray, k: int, values: np.ndarray, vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """AᵀA squares the data, so a very short axis loses its digits. An SVD of A recovers them."""
    rank = np.count_nonzero(values > ROUNDING_ERROR * max(values[0], X.shape[0] * (mean @ mean)))
    accurate_count = np.count_nonzero(values > 1e-8 * values[0])
    if accurate_count < min(k, X.shape[0] - int(mean.any())):
        sizes = distance.compute_squared_norms(X.T)
        is_lost = (sizes > 0) & (sizes < 1e-10 * values[0])
        if not sparse.issparse(X) and accurate_count < np.count_nonzero(sizes):
            _, lengths, axes = np.linalg.svd(np.linalg.qr(X - mean, "r"), full_matrices=False)
            values, vectors = lengths**2, axes.T
            rank = np.count_nonzero(lengths > ROUNDING_ERROR * lengths[0])
        elif sparse.issparse(X) and rank < k and is_lost.any():
            raise ValueError(
                f"Column {sizes.argmax()} is so much larger than column {is_lost.argmax()} that "
                "rounding hides the smaller axes. Scale the columns, or pass X.toarray()."
            )
    return values[:rank], vectors[:, :rank]


def _solve_gram(X: Matrix, U: np.ndarray, V: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the top eigenpairs of XᵀX - UV. A large one is applied without being built."""
    size, transposed = X.shape[1], X.T
    if eigen.is_small_problem(size, k) or (not sparse.issparse(X) and size <= 4000):
        return eigen.solve_eigenproblem(convert_to_dense(transposed @ X) - U @ V, k)
    gram = LinearOperator((size, size), lambda v: transposed @ (X @ v) - U @ (V @ v), dtype=float)
    return eigen.solve_eigenproblem(gram, k)
