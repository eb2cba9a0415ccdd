"""Equivalence of answers. Each matcher takes (answer, expected, tolerance)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.practice.feedback import AnswerError
from course_lib.practice.forms import convert_like, convert_to_plain

type Matcher = Callable[[Any, Any, float], bool]


def match_values(answer: Any, expected: Any, tolerance: float) -> bool:
    """Equal throughout; numbers within `tolerance`, or to six digits."""
    if isinstance(expected, dict):
        return (
            isinstance(answer, dict)
            and answer.keys() == expected.keys()
            and all(match_values(answer[key], expected[key], tolerance) for key in expected)
        )
    if isinstance(expected, list):
        return (
            isinstance(answer, list | np.ndarray)
            and len(answer) == len(expected)
            and all(
                match_values(actual, target, tolerance) for actual, target in zip(answer, expected)
            )
        )
    if isinstance(expected, int | float | np.ndarray | np.number):
        try:
            answer, expected = np.asarray(answer), np.asarray(expected)
        except ValueError:
            return False
        if answer.dtype.kind not in "biuf" or answer.shape != expected.shape:
            return False
        # Integers are compared exactly, however large they are.
        relative = 1e-6 if expected.dtype.kind == "f" else 0
        return np.allclose(answer, expected, rtol=relative, atol=tolerance, equal_nan=True)
    return not isinstance(answer, np.ndarray) and bool(answer == expected)


def match_any_case(answer: Any, expected: Any, tolerance: float) -> bool:
    """Text, or a list or set of texts, ignoring letter case and outer whitespace."""

    def fold_case(value: Any) -> Any:
        if isinstance(value, list | set | tuple):
            return type(value)(fold_case(item) for item in value)
        return value.strip().casefold() if isinstance(value, str) else value

    return match_values(fold_case(answer), fold_case(expected), tolerance)


def match_any_numbering(answer: Any, expected: Any, tolerance: float) -> bool:
    """Cluster labels that group the points alike, whatever number each cluster was given."""
    return len(set(zip(answer, expected))) == len(set(answer)) == len(set(expected))


def match_any_order(answer: Any, expected: Any, tolerance: float) -> bool:
    """The same items, or the same rows, in any order."""
    unmatched = list(answer)
    for expected_item in expected:
        matching_indices = [
            index
            for index, item in enumerate(unmatched)
            if match_values(item, expected_item, tolerance)
        ]
        if not matching_indices:
            return False
        del unmatched[matching_indices[0]]
    return not unmatched


def match_any_sign(answer: Any, expected: Any, tolerance: float) -> bool:
    """An axis that may point either way. In a table, each row is an axis."""
    return all(
        match_values(actual, target, tolerance) or match_values(-1.0 * actual, target, tolerance)
        for actual, target in zip(np.atleast_2d(answer), np.atleast_2d(expected))
    )


def match_any_column_sign(answer: Any, expected: Any, tolerance: float) -> bool:
    """Coordinates along axes that may each point either way."""
    return match_any_sign(np.transpose(answer), np.transpose(expected), tolerance)


def is_equivalent(answer: Any, expected: Any, match: Matcher, tolerance: float) -> bool:
    """Convert `answer` to the form of `expected`, and compare the two with `match`."""
    if match is match_any_order and isinstance(answer, set):
        answer = list(answer)
    try:
        expected = convert_to_plain(expected)
        return match(convert_like(expected, answer, "It"), expected, tolerance)
    except AnswerError:
        return False
