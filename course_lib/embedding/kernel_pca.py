"""PCA in a kernel's feature space, from dot products alone (lesson 19)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from course_lib import validation
from course_lib.distance import choose_offset, divide_rows, subtract_offset
from course_lib.embedding import kernels
from course_lib.embedding.eigen import canonicalize_eigenvectors, solve_eigenproblem
from course_lib.validation import Matrix, SparseInputMixin

# The kernel has an entry for every pair of rows: 3.2 GB at this size.
MAX_ROWS = 20_000
BATCH_ROWS = 1000


class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SparseInputMixin, BaseEstimator):
    """Coordinates √λ·v, from the top eigenvalues λ and eigenvectors v of the centred kernel.

    `kernel` is "rbf", "poly" or "linear"; `gamma`, `degree` and `coef0` are passed to it.
    `fit` takes up to 20,000 rows, and `transform` any number. `fit` sets `eigenvalues_`, largest
    first, and `eigenvectors_`: columns with the signs of `fix_signs`, or 0 for an eigenvalue of 0.
    """

    def __init__(
        self,
        n_components: int = 2,
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validation.validate_fit_input(self, X)
        k = self._n_features_out = self.n_components
        validation.validate_count("n_components", k, "n_samples", X.shape[0])
        if X.shape[0] > MAX_ROWS:
            raise ValueError(
                f"The kernel of {X.shape[0]:,} rows would take {8e-9 * X.shape[0] ** 2:,.1f} GB; "
                f"the limit is {MAX_ROWS:,} rows. Fit on a sample, and then transform them all."
            )
        self.X_fit_ = X.copy()
        K = self._compute_kernel(X)
        rounding_error = 1e-14 * K.trace()
        self._kernel_means = K.mean(axis=0)
        kernels.center_in_place(K, self._kernel_means)
        values, vectors = canonicalize_eigenvectors(*solve_eigenproblem(K, k), k)
        self.eigenvalues_ = np.where(values > rounding_error, values, 0)
        self.eigenvectors_ = np.where(values > rounding_error, vectors, 0)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).eigenvectors_ * np.sqrt(self.eigenvalues_)

    def transform(self, X: Any) -> np.ndarray:
        """The centred kernel of X with the training rows, times α = v / √λ."""
        X = validation.validate_predict_input(self, X)
        alphas = divide_rows(self.eigenvectors_.T, np.sqrt(self.eigenvalues_)).T
        coordinates = []
        for start in range(0, X.shape[0], BATCH_ROWS):
            K = self._compute_kernel(X[start : start + BATCH_ROWS])
            coordinates.append(kernels.center_in_place(K, self._kernel_means) @ alphas)
        return np.vstack(coordinates)

    def _compute_kernel(self, X: Matrix) -> np.ndarray:
        if self.kernel == "rbf":
            return kernels.rbf_kernel(X, self.X_fit_, self.gamma)
        if self.kernel == "poly":
            return kernels.polynomial_kernel(X, self.X_fit_, self.degree, self.gamma, self.coef0)
        if self.kernel == "linear":
            offset = choose_offset(self.X_fit_)  # Centring cancels it, and it preserves digits.
            X, X_fit = subtract_offset(offset, X), subtract_offset(offset, self.X_fit_)
            return kernels.linear_kernel(X, X_fit)
        raise ValueError(f"kernel={self.kernel!r} must be 'rbf', 'poly' or 'linear'.")
