"""Kernels: dot products in a feature space that is never built (lessons 17 and 19).

Each gives k(x, y) for every row x of X and every row y of Y. Y defaults to X, and as in
scikit-learn, `gamma=None` means 1 / the number of columns.
"""

from typing import Any

import numpy as np

from course_lib import validation
from course_lib.distance import compute_dot_products, compute_squared_distances
from course_lib.embedding.eigen import validate_dense_matrix
from course_lib.validation import MAX_ABS_VALUE, Matrix


def linear_kernel(X: Any, Y: Any = None) -> np.ndarray:
    """x·y"""
    X, Y, _ = _validate_arguments(X, Y, gamma=None)
    return compute_dot_products(X, Y)


def polynomial_kernel(
    X: Any, Y: Any = None, degree: int = 3, gamma: float | None = None, coef0: float = 1
) -> np.ndarray:
    """(gamma·x·y + coef0)^degree. For the textbook's (x·y + 1)^degree, pass gamma=1."""
    validation.validate_integer("degree", degree)
    validation.validate_number("coef0", coef0)
    X, Y, gamma = _validate_arguments(X, Y, gamma)
    K = compute_dot_products(X, Y)
    with np.errstate(over="ignore", invalid="ignore"):
        K *= gamma
        K += coef0
        K **= degree
    if not max(K.max(), -K.min()) <= MAX_ABS_VALUE:
        raise ValueError(f"degree={degree} overflows on values this large. Scale X first.")
    return K


def rbf_kernel(X: Any, Y: Any = None, gamma: float | None = None) -> np.ndarray:
    """exp(-gamma·|x - y|²): 1 for equal points, decaying to 0 with distance."""
    X, Y, gamma = _validate_arguments(X, Y, gamma)
    K = compute_squared_distances(X, Y)
    with np.errstate(over="ignore"):
        K *= -gamma
    return np.exp(K, out=K)


def center_kernel(K: Any, like: Any = None) -> np.ndarray:
    """The kernel of mean-centred features: entry - row mean - column mean + overall mean.

    For new points, K is (new × training) and `like` is the training kernel, before centring.
    """
    K = validate_dense_matrix(K, "K")
    like = K if like is None else validate_dense_matrix(like, "like")
    if like.shape != (K.shape[1], K.shape[1]):
        raise ValueError(
            f"K has {K.shape[1]} columns, so the training kernel must be square with that size, "
            f"not {like.shape}. Pass it as `like`."
        )
    return center_in_place(K.copy(), like.mean(axis=0))


def center_in_place(K: np.ndarray, training_means: np.ndarray) -> np.ndarray:
    K -= training_means
    K -= K.mean(axis=1, keepdims=True)
    return K


def _validate_arguments(X: Any, Y: Any, gamma: float | None) -> tuple[Matrix, Matrix, float]:
    X, Y = validation.validate_matrix_pair(X, Y)
    gamma = 1 / X.shape[1] if gamma is None else gamma
    validation.validate_number("gamma", gamma, at_most=np.finfo(float).max)
    shape = X.shape[0], Y.shape[0]
    validation.validate_dense_size("The kernel", shape, "Pass fewer rows.", copies=1.5)
    return X, Y, gamma
