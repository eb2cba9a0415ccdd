"""Encode, scale and expand features (lessons 03, 08)."""

from collections.abc import Hashable, Iterable
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.distance import divide_rows, normalize_rows
from course_lib.validation import (
    Matrix,
    validate_dense_size,
    validate_integer,
    validate_matrix,
    validate_matrix_pair,
    validate_number,
)

MAX_POLYNOMIAL_FEATURES = 5_000_000


def normalize(X: Any, p: float = 2) -> Matrix:
    """Divide each row (or a single vector) by its p-norm. Zero rows stay zero; sparse stays sparse.

    Below p = 1 the divisor is no longer a norm, but the formula still applies, and p = 0 divides
    by the number of entries that are not zero.
    """
    validate_number("p", p)
    if np.ndim(X) == 1:
        return normalize(X.reshape(1, -1) if sparse.issparse(X) else [X], p)[0]
    return normalize_rows(validate_matrix(X), p)


def standardize(X: Any, like: Any = None) -> np.ndarray:
    """z-scores, (x - mean) / standard deviation, column by column. A constant column becomes 0.

    Pass the training data as `like` to put new rows on its scale instead of their own.
    """
    X, like = _validate_scaling_input(X, like)
    # After subtracting one of its values, a constant column has a deviation of exactly 0.
    X, like = X - like[0], like - like[0]
    return divide_rows((X - like.mean(axis=0)).T, like.std(axis=0)).T


def min_max(X: Any, like: Any = None) -> np.ndarray:
    """(x - smallest) / (largest - smallest), column by column. `like` is as in `standardize`."""
    X, like = _validate_scaling_input(X, like)
    return divide_rows((X - like.min(axis=0)).T, np.ptp(like, axis=0)).T


def ordinal(values: Iterable[Hashable], order: Iterable[Hashable]) -> np.ndarray:
    """Each value's index in `order`, counting from 0."""
    values, order = _validate_categories(values, "values"), _validate_categories(order, "order")
    indices = {category: index for index, category in enumerate(order)}
    if len(indices) < len(order):
        raise ValueError(f"A category is listed twice in {order}. Name each one once.")
    for row, value in enumerate(values):
        if value not in indices:
            raise ValueError(f"Row {row} holds {value!r}, which is not in {order}. Add it there.")
    return np.array([indices[value] for value in values], dtype=int)


def one_hot(values: Iterable[Hashable], categories: Iterable[Hashable] | None = None) -> np.ndarray:
    """One indicator column per category. `categories` defaults to the sorted distinct values."""
    values = _validate_categories(values, "values")
    if categories is None:
        categories = pd.Categorical(values).categories
    categories = _validate_categories(categories, "categories")
    shape = len(values), len(categories)
    validate_dense_size("The one-hot encoding", shape, "Drop the column, or merge rare categories.")
    encoded = np.zeros(shape)
    encoded[np.arange(len(values)), ordinal(values, categories)] = 1
    return encoded


def polynomial_features(X: Any, degree: int) -> np.ndarray:
    """Every product of 1 to `degree` columns: (a, b) → (a, b, a², ab, b²). No column of ones."""
    validate_integer("degree", degree)
    _reject_sparse(X, "X", "Expansion")
    X = validate_matrix(X)
    n_features = comb(X.shape[1] + degree, degree) - 1
    remedy = "Lower the degree, or use a kernel."
    if n_features > MAX_POLYNOMIAL_FEATURES:
        raise ValueError(f"degree={degree} makes {n_features:,} features, too many. {remedy}")
    validate_dense_size("The polynomial features", (len(X), n_features), remedy, copies=1.2)
    products = np.empty((len(X), n_features), order="F")
    # Each product is an earlier one times one more column, as in a²b = a² · b.
    indices: dict[tuple[int, ...], int] = {}
    for power in range(1, degree + 1):
        for factors in combinations_with_replacement(range(X.shape[1]), power):
            earlier = products[:, indices[factors[:-1]]] if power > 1 else 1
            indices[factors] = len(indices)
            with np.errstate(over="ignore", invalid="ignore"):
                products[:, indices[factors]] = earlier * X[:, factors[-1]]
    if not np.isfinite(products).all():
        raise ValueError(f"degree={degree} overflows on values this large. Scale X first.")
    return products


def _validate_scaling_input(X: Any, like: Any) -> tuple[np.ndarray, np.ndarray]:
    _reject_sparse(X, "X", "Scaling")
    _reject_sparse(like, "like", "Scaling")
    return validate_matrix_pair(X, like, "like")


def _reject_sparse(X: Any, name: str, operation: str) -> None:
    if sparse.issparse(X):
        raise ValueError(f"{operation} needs dense input, but {name} is sparse. Use .toarray().")


def _validate_categories(values: Iterable[Hashable], name: str) -> list[Hashable]:
    if isinstance(values, str | pd.DataFrame):
        raise ValueError(f"{name} must be a list or one column, not a {type(values).__name__}.")
    if isinstance(values, set | frozenset):
        raise ValueError(f"{name} is a set, which has no fixed order. Pass a list.")
    series = pd.Series(list(values), dtype=object)
    if len(series) and not isinstance(series[0], Hashable):
        raise ValueError(f"{name} must be a list or one column, not a table. Take one at a time.")
    if series.isna().any():
        raise ValueError(
            f"Row {series.isna().argmax()} of {name} is missing. "
            "Drop it, or fill it with a category of its own, such as 'unknown'."
        )
    return series.tolist()
