"""Held-out rows (lesson 16), gradient checks (22) and the area under the ROC curve (23)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib import validation
from course_lib.validation import Seed

type Split = tuple[np.ndarray, np.ndarray]


def split(
    n_rows: int, test_size: float = 0.25, groups: Any = None, random_state: Seed = 0
) -> Split:
    """Return sorted (train, test) row indices.

    The test rows are the first round(test_size · n_rows) of
    `np.random.default_rng(random_state).permutation(n_rows)`. Given `groups`, a label for each
    row, the sorted groups are drawn instead, so that no group is in both parts.
    """
    validation.validate_number("test_size", test_size)
    if not 0 < test_size < 1:
        raise ValueError(f"test_size={test_size} must be a fraction between 0 and 1, such as 0.25.")
    group_ids, shuffled = _shuffle_groups(n_rows, groups, 2, random_state)
    test_count = np.clip(round(test_size * len(shuffled)), 1, len(shuffled) - 1)
    return _split_rows(group_ids, shuffled[:test_count])


def folds(n_rows: int, n_folds: int = 5, groups: Any = None, random_state: Seed = 0) -> list[Split]:
    """Return (train, test) row indices for cross-validation: `split`'s shuffle, in equal parts."""
    validation.validate_integer("n_folds", n_folds, at_least=2)
    group_ids, shuffled = _shuffle_groups(n_rows, groups, n_folds, random_state)
    return [_split_rows(group_ids, part) for part in np.array_split(shuffled, n_folds)]


def auc(labels: Any, scores: Any) -> float:
    """P(a random positive scores above a random negative). A tie counts as half.

    The label whose value sorts last (1, True, "yes") is positive, as in a model's `classes_`.
    """
    scores = np.asarray(scores, dtype=float)
    if scores.ndim != 1:
        raise ValueError("scores must have one score per row. Use predict_proba(X)[:, 1].")
    if np.isnan(scores).any():
        raise ValueError(f"Row {np.isnan(scores).argmax()} of scores is NaN. Drop that row.")
    codes, classes = encode_classes(labels, "labels", len(scores))
    if len(classes) != 2:
        raise ValueError(f"labels must have two classes, not {len(classes)}. Use True and False.")
    negatives, positives = np.sort(scores[codes == 0]), np.sort(scores[codes == 1])
    below = np.searchsorted(negatives, positives, side="left")
    below_or_tied = np.searchsorted(negatives, positives, side="right")
    return float((below + below_or_tied).mean() / (2 * len(negatives)))


def encode_classes(labels: Any, name: str, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return codes and classes, sorted by value as in scikit-learn, even for a Categorical."""
    codes, classes = validation.encode_labels(labels, name, n_rows)
    ranks, classes = validation.encode_labels(classes, name, sort=True)
    return ranks[codes], classes


def numerical_gradient(f: Callable[[Any], Any], x: Any, step: float = 1e-5) -> np.ndarray:
    """(f(x + step) - f(x - step)) / (2·step), for one entry of x at a time.

    x is a number or an array, and the result has its shape. f gets a copy, and returns one number.
    """

    def evaluate_at(point: np.ndarray) -> float:
        value = np.asarray(f(point[()]), dtype=float)
        if value.size != 1:
            raise ValueError(f"f returned {value.size} numbers. Return one: a sum or a mean.")
        if not np.isfinite(value):
            raise ValueError(f"f returned {value}, no finite number. Try another x or step.")
        return value.item()

    x = np.array(x, dtype=float)
    if not np.isfinite(x).all():
        raise ValueError("x contains NaN or infinity. Pass a finite point.")
    if not 0 < step < np.inf:
        raise ValueError(f"step={step!r} must be a small positive number, such as 1e-5.")
    gradient = np.empty_like(x)
    for index in np.ndindex(x.shape):
        above, below = x.copy(), x.copy()
        above[index] += step
        below[index] -= step
        width = above[index] - below[index]  # 2·step, after rounding
        if width == 0:
            raise ValueError(f"step={step:g} rounds to 0 when added to {x[index]:g}. Raise step.")
        gradient[index] = (evaluate_at(above) - evaluate_at(below)) / width
    return gradient[()]


def _shuffle_groups(n_rows: int, groups: Any, part_count: int, random_state: Seed) -> Split:
    """Return each row's group id, and the distinct group ids in random order."""
    if np.ndim(n_rows):
        raise ValueError("n_rows must be the number of rows, not the data. Pass len(X).")
    validation.validate_integer("n_rows", n_rows)
    group_ids, unit = np.arange(n_rows), "rows"
    if groups is not None:
        group_ids, unit = validation.encode_labels(groups, "groups", n_rows, sort=True)[0], "groups"
    group_count = group_ids.max() + 1
    if group_count < part_count:
        raise ValueError(f"The split needs at least {part_count} {unit}, not {group_count}.")
    return group_ids, validation.create_generator(random_state).permutation(group_count)


def _split_rows(group_ids: np.ndarray, test_groups: np.ndarray) -> Split:
    is_test = np.isin(group_ids, test_groups)
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)
