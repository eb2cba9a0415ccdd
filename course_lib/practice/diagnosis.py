"""Name the cause of a wrong value when it is none of the exercise's known mistakes.

Every argument has passed `convert_like`. No message contains the expected value.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from course_lib.practice.forms import format_value
from course_lib.practice.matching import match_any_order, match_values

_FACTOR_CAUSES = {
    -1: "The sign is wrong. Check each minus sign, and the order of each subtraction.",
    100: "That is a percentage. Give it as a fraction, from 0 to 1.",
    0.01: "That is a fraction. Multiply it by 100 to get a percentage.",
    1 / math.log(10): "That uses the base-10 logarithm. Use the natural logarithm, `np.log`.",
    1 / math.log(2): "That uses the base-2 logarithm. Use the natural logarithm, `np.log`.",
    math.log(2): "That uses the natural logarithm. Use the base-2 logarithm, `np.log2`.",
    2: "That is too large by a constant factor. Is something counted twice?",
    0.5: "That is too small by a constant factor. Check each factor and divisor.",
}


def is_rounding_of(answer: Any, value: Any) -> bool:
    """Whether `answer` is `value` rounded, with at least one digit left that is not zero."""
    actual, exact = _convert_to_floats(answer), _convert_to_floats(value)
    if actual is None or exact is None or actual.shape != exact.shape or not actual.any():
        return False
    min_decimals = 0 if np.abs(exact).max() >= 10 else 1
    # Each number may have been rounded to its own number of decimals.
    matches = [
        np.isclose(actual, exact.round(decimals), rtol=0, atol=1e-12)
        for decimals in range(min_decimals, 10)
    ]
    return bool(np.any(matches, axis=0).all())


def diagnose_difference(
    answer: Any, expected: Any, tolerance: float, item_names: Sequence[str] = ()
) -> str | None:
    if isinstance(expected, dict):
        return _diagnose_dictionary(answer, expected, tolerance)
    if isinstance(expected, set):
        return _diagnose_members(answer, expected, "item")
    if isinstance(expected, list | np.ndarray) and _is_reordering(answer, expected, tolerance):
        return "The values are right, but their order is wrong."
    actual, target = _convert_to_floats(answer), _convert_to_floats(expected)
    if actual is not None and target is not None and actual.shape == target.shape:
        with np.errstate(all="ignore"):
            for transformed, cause in _list_transformations(target):
                if np.allclose(actual, transformed, rtol=1e-3, atol=tolerance):
                    return cause
    if isinstance(expected, list | np.ndarray):
        return _locate_wrong_items(answer, expected, tolerance, item_names)
    return None


def diagnose_function_result(result: Any, expected: Any, tolerance: float) -> str | None:
    """As `diagnose_difference`, for a result that is shown beside the expected one."""
    actual, target = _convert_to_floats(result), _convert_to_floats(expected)
    if actual is None or target is None or actual.shape != target.shape:
        return diagnose_difference(result, expected, tolerance)
    if actual.size > 1 and not actual.any():
        return "Every value is 0. Is the result ever updated, and can its array store decimals?"
    if is_rounding_of(actual, target):
        return "Your function rounds its result. Return all the decimals."
    if np.array_equal(actual, np.trunc(target)):
        return "The decimals are cut off. Look for `//`, or for an array that stores integers."
    if np.allclose(actual, target, rtol=1e-3, atol=0):
        return (
            f"The largest difference is {np.abs(actual - target).max():.2g}. That is small, but "
            "too large for a rounding error. Check the formula and its small constants."
        )
    if target.size > 2 and np.isfinite(target).all() and np.ptp(target) > 1e-9:
        factor = float(np.vdot(actual, target) / np.vdot(target, target))
        is_known_factor = np.isclose(factor, list(_FACTOR_CAUSES), rtol=1e-3).any()
        if factor and not is_known_factor and np.allclose(actual, factor * target):
            return f"Every value is {factor:.4g} times the expected one. Check what you divide by."
        if np.allclose(actual - target, offset := (actual - target).flat[0]):
            return f"Every value differs by {offset:.4g}. Check what you add or subtract."
    return diagnose_difference(result, expected, tolerance)


def _is_reordering(answer: Any, expected: Any, tolerance: float) -> bool:
    # Wrong labels, which repeat, are often a permutation of the right ones by chance.
    is_distinct = len(set(map(format_value, expected))) == len(expected)
    return is_distinct and match_any_order(answer, expected, tolerance)


def _list_transformations(target: np.ndarray) -> Iterator[tuple[np.ndarray, str]]:
    if target.ndim == 2 and len(target) == target.shape[1]:
        yield target.T, "The rows and the columns are swapped."
    # A small integer is twice, or the square of, another one too often by chance.
    if target.size < 3 and np.all(target == target.round()):
        yield -target, _FACTOR_CAUSES[-1]
        return
    for factor, cause in _FACTOR_CAUSES.items():
        yield factor * target, cause
    yield target**2, "That is a squared value. Is a square root missing?"
    yield np.sqrt(target), "That has a square root too many, or a square is missing."
    yield 1 / target, "A fraction is inverted. Check its numerator and its denominator."
    yield 1 - target, "That is the opposite fraction. Check which cases you must count."


def _diagnose_dictionary(answer: dict, expected: dict, tolerance: float) -> str | None:
    if answer.keys() != expected.keys():
        return _diagnose_members(set(answer), set(expected), "key")
    wrong_keys = [
        key for key in expected if not match_values(answer[key], expected[key], tolerance)
    ]
    if 0 < len(wrong_keys) < len(expected):
        return f"Part of it is right. Look again at the value for `{format_value(wrong_keys[0])}`."
    return diagnose_difference([answer[key] for key in expected], [*expected.values()], tolerance)


def _diagnose_members(answer: set, expected: set, noun: str) -> str:
    if extra := sorted(map(format_value, answer - expected)):
        return f"The {noun} `{extra[0]}` does not belong in it."
    return f"All its {noun}s belong in it, but some are missing."


def _locate_wrong_items(
    answer: Any, expected: Any, tolerance: float, item_names: Sequence[str]
) -> str | None:
    wrong_indices = [
        index
        for index, pair in enumerate(zip(answer, expected))
        if not match_values(*pair, tolerance)
    ]
    if not 0 < len(wrong_indices) < len(expected) or len(wrong_indices) > 6:
        return None
    if item_names:
        location = _join_words([item_names[index] for index in wrong_indices])
    else:
        noun = "row" if _is_matrix(expected) else "item"
        numbers = _join_words([str(index + 1) for index in wrong_indices])
        location = f"{noun}{'s' * (len(wrong_indices) > 1)} {numbers}, counting from 1"
    return f"Part of it is right. Look again at {location}."


def _is_matrix(value: Any) -> bool:
    array = _convert_to_floats(value)
    return array is not None and array.ndim == 2


def _join_words(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _convert_to_floats(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "iuf" and array.size else None
