"""Validate public arguments and convert them to finite float64 arrays."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy import psutil
lazy from scipy import sparse
lazy from sklearn.base import BaseEstimator
lazy from sklearn.utils import Tags, check_array
lazy from sklearn.utils.validation import check_is_fitted, validate_data

# One row per sample, in float64.
type Matrix = np.ndarray | sparse.csr_array
type Seed = int | np.random.Generator | np.random.RandomState | None

# Sums of squares of larger values would overflow float64.
MAX_ABS_VALUE = 1e140
# With larger weights, Σ weight · distance² could overflow.
MAX_WEIGHT = 1e15
CGROUP_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")


class SparseInputMixin:
    """Tells scikit-learn that an estimator accepts sparse arrays. List it before BaseEstimator."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags


def validate_matrix(X: Any, name: str = "X") -> Matrix:
    """Convert lists, an array, a DataFrame or any sparse format to a `Matrix`."""
    return _convert_to_matrix(X, name, partial(check_array, input_name=name))


def validate_fit_input(estimator: BaseEstimator, X: Any) -> Matrix:
    """`validate_matrix` for `fit`: the estimator also records the columns of X."""
    return _convert_to_matrix(X, "X", partial(validate_data, estimator))


def validate_predict_input(estimator: BaseEstimator, X: Any) -> Matrix:
    """`validate_matrix` for `predict` and `transform`: X must have the columns seen by `fit`."""
    check_is_fitted(estimator)
    return _convert_to_matrix(X, "X", partial(validate_data, estimator, reset=False))


def validate_matrix_pair(X: Any, Y: Any, name: str = "Y") -> tuple[Matrix, Matrix]:
    """`validate_matrix` for two matrices with the same features. Y defaults to X."""
    validate_column_order(X, Y, name)
    X = validate_matrix(X)
    Y = X if Y is None else validate_matrix(Y, name)
    if X.shape[1] != Y.shape[1]:
        raise ValueError(
            f"X has {X.shape[1]} columns and {name} has {Y.shape[1]}. Use the same features."
        )
    return X, Y


def validate_column_order(X: Any, Y: Any, name: str) -> None:
    """Columns are matched by position, so two DataFrames must list them in the same order."""
    if isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame):
        is_reordered = set(X.columns) == set(Y.columns) and list(X.columns) != list(Y.columns)
        if is_reordered:
            raise ValueError(
                f"X and {name} have their columns in different orders. Pass {name}[X.columns]."
            )


def validate_integer(name: str, value: Any, at_least: int = 1, at_most: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < at_least:
        raise ValueError(f"{name} must be an integer of at least {at_least}, not {value!r}.")
    validate_number(name, value, at_least, at_most)


def validate_number(name: str, value: Any, at_least: float = 0, at_most: float = np.inf) -> None:
    if not _is_real_number(value) or not value >= at_least:
        raise ValueError(f"{name} must be a number of at least {at_least}, not {value!r}.")
    if value > at_most:
        remedy = f"Use a value from {at_least} to {at_most}."
        raise ValueError(f"{name}={value} must be at most {at_most}. {remedy}")


def validate_count(name: str, count: int, limit_name: str, limit: int) -> None:
    """Validate a number of clusters or axes, whose limit depends on the data."""
    validate_integer(name, count)
    if count > limit:
        raise ValueError(f"{name}={count} must be at most {limit_name}={limit}. Lower {name}.")


def validate_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}. Pass {n_rows} weights.")
    if len(invalid := np.flatnonzero(~((weights >= 0) & (weights <= MAX_WEIGHT)))):
        row = invalid[0]
        raise ValueError(f"sample_weight[{row}] is {weights[row]:g}. Use 0 to {MAX_WEIGHT:g}.")
    return weights


def validate_centres(centres: Any, n_columns: int, name: str = "centres") -> np.ndarray:
    centres = np.array(convert_to_dense(validate_matrix(centres, name)), order="C")
    if centres.shape[1] != n_columns:
        raise ValueError(f"{name} has {centres.shape[1]} columns. Use the data's {n_columns}.")
    return centres


def validate_dense_size(name: str, shape: tuple[int, ...], remedy: str, copies: float = 1) -> None:
    """Raise ValueError unless `copies` float64 arrays of this shape fit in memory."""
    byte_count = int(8 * copies * math.prod(map(int, shape)))
    if byte_count > 10**8 and not _can_allocate(byte_count):
        dimensions = " × ".join(f"{length:,}" for length in shape)
        raise ValueError(
            f"{name} would be a dense {dimensions} array and need {byte_count / 1e9:,.1f} GB, "
            f"which does not fit in memory. {remedy}"
        )


def convert_to_dense(X: Matrix) -> np.ndarray:
    return sparse.csr_array(X).toarray() if sparse.issparse(X) else X


def create_generator(random_state: Any) -> np.random.Generator:
    if not isinstance(random_state, np.random.Generator | np.random.RandomState | None):
        validate_integer("random_state, unless None or a generator,", random_state, at_least=0)
    return np.random.default_rng(random_state)


def encode_labels(
    labels: Any, name: str, n_rows: int | None = None, sort: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Codes 0, 1, 2… and the label of each code, in order of first appearance unless `sort`."""
    shape = np.shape(labels)
    if len(shape) != 1 or not len(labels):
        raise ValueError(f"{name} has shape {shape}. Pass a list or one column, one label a row.")
    if n_rows not in (None, len(labels)):
        raise ValueError(
            f"{name} has {len(labels)} entries. Give one label for each of the {n_rows} rows."
        )
    codes, uniques = pd.factorize(pd.Series(labels), sort=sort)
    if codes.min() < 0:
        raise ValueError(f"Row {codes.argmin()} of {name} is missing (NaN). Drop it or label it.")
    return codes, np.asarray(uniques)


def _is_real_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _can_allocate(byte_count: int) -> bool:
    limit = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # Only a container with a memory limit has a number here.
        limit = min(limit, int(CGROUP_MEMORY_LIMIT.read_text()))
    if byte_count > limit:
        return False
    try:
        np.empty(byte_count, dtype=np.uint8)  # Tests the process's limit, and touches no page.
    except MemoryError:
        return False
    return True


def _convert_to_matrix(X: Any, name: str, convert: Callable[..., Any]) -> Matrix:
    """Apply scikit-learn's `convert`, with errors that name the cause and the remedy."""
    if isinstance(X, pd.DataFrame):
        for column, dtype in X.dtypes.items():
            if dtype.kind in "mM":  # NaT would convert to a huge number instead of NaN.
                raise ValueError(
                    f"Column {column!r} of {name} holds dates or times. Drop it, or convert it "
                    "to a number, such as the days since the first date."
                )
    if np.ma.isMaskedArray(X):  # Conversion would drop the mask.
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        X = convert(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
    except ValueError, TypeError:
        if not sparse.issparse(X) and (message := _diagnose_conversion(X, name)):
            raise ValueError(message) from None
        raise
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    _validate_finite(X, name)
    return X


def _diagnose_conversion(X: Any, name: str) -> str | None:
    """Why X is not a numeric matrix, if the cause is a common one."""
    if isinstance(X, pd.DataFrame):
        columns = X.select_dtypes(exclude=["number", "bool"]).items()
        parts = {f"Column {column!r} of {name}": values.to_numpy() for column, values in columns}
    else:
        X = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        parts = {name: X.ravel()} if X.dtype.kind in "OU" else {}
    for location, cells in parts.items():
        for cell in cells:
            if cell is pd.NA:
                return f"{location} holds pd.NA, a missing value. Drop or impute that row."
            if isinstance(cell, str) and pd.isna(pd.to_numeric(cell, errors="coerce")):
                return (
                    f"{location} holds text ({str(cell)[:40]!r}). Drop it, or encode it: "
                    "features.one_hot for categories, text.TfidfVectorizer for documents."
                )
    if X.ndim != 1:
        return None
    if X.dtype == object and any(np.ndim(row) for row in X):
        return f"The rows of {name} differ in length. Give every row one value per feature."
    return (
        f"{name} is 1D, but must be a 2D array with one row per point. Reshape your data: "
        f"[{name}] is a single point, and np.reshape({name}, (-1, 1)) is a single feature."
    )


def _validate_finite(X: Any, name: str) -> None:
    values = X.data if sparse.issparse(X) else X
    # NaN fails every comparison, so min and max detect it too.
    if not values.size or (values.min() >= -MAX_ABS_VALUE and values.max() <= MAX_ABS_VALUE):
        return
    index = np.flatnonzero(~(np.abs(values) <= MAX_ABS_VALUE))[0]
    value = values.flat[index]
    row = X.tocoo().row[index] if sparse.issparse(X) else index // X.shape[1]
    if np.isnan(value):
        problem = "NaN, a missing value. Drop that row or fill in the gap first."
    elif np.isinf(value):
        problem = "infinity. Drop that row, or look for a division by zero."
    else:
        problem = f"{value:g}; the limit is {MAX_ABS_VALUE:g}. Rescale {name}."
    raise ValueError(f"Row {row} of {name} (counting from 0) holds {problem}")
