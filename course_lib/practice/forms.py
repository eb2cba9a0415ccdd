"""Convert an answer from any container, and validate its type, shape and finiteness."""

import math
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from course_lib.practice.feedback import AnswerError

# No exercise has an answer near these sizes; the limits stop endless and self-containing ones.
MAX_ITEMS = 2_000_000
MAX_DEPTH = 12


def convert_to_plain(value: Any, depth: int = 0) -> Any:
    """Convert to Python numbers, strings, lists, sets and dicts, or a numeric array."""
    if depth > MAX_DEPTH:
        raise AnswerError("This holds lists within lists far deeper than the answer does.")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Real | Decimal) and not isinstance(value, Integral):
        return float(value)
    if isinstance(value, str | bytes | type) or not isinstance(value, Iterable):
        return value
    if isinstance(value, Mapping):
        return {key: convert_to_plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return set(value)
    if hasattr(value, "shape"):
        if np.prod(value.shape, dtype=float) > MAX_ITEMS:
            raise AnswerError(f"This has shape {value.shape}, far larger than the answer.")
        value = np.array(value.toarray() if hasattr(value, "toarray") else value)
        if value.dtype.kind in "biuf" and value.ndim:
            return value
        return convert_to_plain(value.tolist(), depth + 1)
    items = list(islice(value, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise AnswerError("This has far more items than the answer does.")
    return [convert_to_plain(item, depth + 1) for item in items]


def convert_like(expected: Any, answer: Any, subject: str, any_length: bool = False) -> Any:
    """Convert `answer` to the type and shape of `expected`, or raise `AnswerError`.

    `subject` starts the message: "Your answer" or "The result".
    """
    if isinstance(expected, dict) and hasattr(answer, "to_dict"):
        answer = answer.to_dict()
    has_decimal_comma = is_integer_pair(answer)
    answer = convert_to_plain(answer)
    if isinstance(answer, np.ndarray | list) and not isinstance(expected, np.ndarray | list | set):
        # A number still wrapped in an array of one, as `pairwise` gives it, is that number.
        while isinstance(answer, np.ndarray | list) and len(answer) == 1:
            answer = convert_to_plain(answer[0])

    def create_error(expected_type: str, advice: str = "") -> AnswerError:
        return AnswerError(
            f"{subject} should be {expected_type}, "
            f"but it is {_describe_type(answer)}. {advice}".strip()
        )

    if isinstance(expected, bool):
        if not isinstance(answer, bool):
            raise create_error("`True` or `False`")
    elif isinstance(expected, int | float):
        if isinstance(answer, str):
            raise create_error("a number", "Write it without quotes.")
        if not isinstance(answer, int | float) or isinstance(answer, bool):
            advice = "Write decimals with a point, not a comma." if has_decimal_comma else ""
            raise create_error("one number", advice)
        _validate_finite(answer, expected, subject)
    elif isinstance(expected, str):
        if not isinstance(answer, str):
            raise create_error("text in quotes")
    elif isinstance(expected, dict):
        if not isinstance(answer, dict):
            raise create_error("a dictionary")
    elif isinstance(expected, np.ndarray | list | set):
        if not isinstance(answer, np.ndarray | list | set):
            raise create_error(_describe_type(expected, include_size=False))
        if isinstance(expected, set):
            return {_make_hashable(item) for item in answer}
        if isinstance(answer, set):
            raise create_error("a list", "A set has no order.")
        if not any_length and _has_decimal_commas(answer, expected):
            raise AnswerError(
                f"{subject} has too many items: {len(answer)}. A comma starts a new item, so "
                "write decimals with a point, as in 0.25."
            )
        if isinstance(expected, np.ndarray):
            return _convert_array(expected, answer, subject, any_length)
        return _convert_list(expected, answer, subject, any_length)
    return answer


def normalize_letter(answer: object) -> str:
    """Return "b" for "B", "(b)" or "b.", and "" for an answer that is not a string."""
    return answer.strip(" ().").lower() if isinstance(answer, str) else ""


def is_integer_pair(answer: object) -> bool:
    """A number with a decimal comma, such as `3,14`, is a tuple of two integers."""
    return type(answer) is tuple and [type(part) for part in answer] == [int, int]


def format_value(value: Any) -> str:
    """Format `value` for a message, truncated to 600 characters."""
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=6, separator=", ", threshold=60, max_line_width=70)
    elif isinstance(value, float):
        text = repr(float(f"{value:.7g}"))
    elif isinstance(value, list | tuple):
        items = [format_value(item) for item in value[:100]]
        text = (",\n " if any("\n" in item for item in items) else ", ").join(items)
        text = f"[{text}]" if isinstance(value, list) else f"({text}{',' * (len(value) == 1)})"
    elif isinstance(value, Mapping):
        pairs = (f"{format_value(key)}: {format_value(item)}" for key, item in value.items())
        text = "{" + ", ".join(islice(pairs, 100)) + "}"
    elif isinstance(value, Set) and value:
        text = "{" + ", ".join(sorted(map(format_value, islice(value, 100)))) + "}"
    elif isinstance(value, np.generic):
        text = format_value(value.item())
    elif hasattr(value, "toarray"):
        text = f"a sparse array of\n{format_value(value[:20, :20].toarray())}"
    elif isinstance(value, np.random.Generator):
        text = "a random generator"
    elif callable(value):
        text = f"the function {getattr(value, '__doc__', None) or getattr(value, '__name__', '')}"
    else:
        text = repr(value)
    return text if len(text) <= 600 else text[:600] + " …"


def _has_decimal_commas(answer: Any, expected: Any) -> bool:
    """Whether `answer` is a list of integers with one extra item for each expected decimal."""
    if not isinstance(answer, list) or any(type(item) is not int for item in answer):
        return False
    decimal_count = sum(isinstance(item, float) and not item.is_integer() for item in expected)
    return decimal_count > 0 and len(answer) == len(expected) + decimal_count


def _convert_array(expected: np.ndarray, answer: Any, subject: str, any_length: bool) -> np.ndarray:
    try:
        array = np.asarray(answer)
    except ValueError:
        if any(isinstance(part, np.ndarray) and part.ndim == expected.ndim for part in answer):
            raise AnswerError(
                f"{subject} should be one array, but it is {len(answer)} things together. "
                "Give only the one that the task asks for."
            ) from None
        raise AnswerError(f"{subject} should have rows of equal length, but they differ.") from None
    if array.dtype.kind not in "biuf":
        raise AnswerError(f"{subject} should hold real numbers only.")
    first_axis = int(any_length)
    if array.ndim != expected.ndim or array.shape[first_axis:] != expected.shape[first_axis:]:
        advice = _explain_shape(array.shape, expected.shape)
        raise AnswerError(
            f"{subject} should have shape {expected.shape}, but it has shape {array.shape}. "
            f"{advice}".strip()
        )
    _validate_finite(array, expected, subject)
    return array


def _explain_shape(actual: tuple[int, ...], expected: tuple[int, ...]) -> str:
    if actual[::-1] == expected:
        return "Are rows and columns swapped?"
    if math.prod(actual) == math.prod(expected):
        if len(actual) == 1:
            return "The number of values is right, but they are in one flat list. Put them in rows."
        return "The number of values is right, but not their arrangement."
    if len(actual) > len(expected):
        return "It has an axis too many. Is a sum or a selection missing, or should `*` be `@`?"
    if len(actual) < len(expected):
        return "It has an axis too few: check the `axis` of each sum, mean or selection."
    if len(actual) == 1:
        amount = "few" if actual < expected else "many"
        return f"It has too {amount} values: check the `axis`, and where each range or slice ends."
    if actual[1:] == expected[1:]:
        return "The number of rows is wrong."
    return "The number of columns is wrong." if actual[:-1] == expected[:-1] else ""


def _convert_list(expected: list[Any], answer: Any, subject: str, any_length: bool) -> list[Any]:
    if len(answer) != len(expected) and not any_length:
        # The right length is not given away: it may be the point of the question.
        amount = "few" if len(answer) < len(expected) else "many"
        raise AnswerError(f"{subject} has too {amount} items: {len(answer)}.")
    templates = expected[:1] * len(answer) if any_length else expected
    # Rows that may come in any order may also differ in length, so only their values are compared.
    return [
        convert_to_plain(item)
        if isinstance(template, list) and isinstance(item, list | np.ndarray)
        else convert_like(template, item, f"Item {number} of {subject[0].lower()}{subject[1:]}")
        for number, (template, item) in enumerate(zip(templates, answer), start=1)
    ]


def _validate_finite(answer: Any, expected: Any, subject: str) -> None:
    if isinstance(answer, int):
        if abs(answer) > 1e300:
            raise AnswerError(f"{subject} is far too large.")
    elif np.isnan(answer).any() and not np.isnan(expected).any():
        raise AnswerError(
            f"{subject} holds NaN (not a number). That comes from 0 / 0, from the root or "
            "logarithm of a negative number, from the mean of an empty selection, from a missing "
            "value in the data, or from numbers that grew too large to store."
        )
    elif np.isinf(answer).any() and not np.isinf(expected).any():
        raise AnswerError(
            f"{subject} holds infinity, where a finite number belongs. Look for a leftover "
            "`np.inf`, a division by 0, log(0) or an overflow."
        )


def _make_hashable(item: Any) -> Any:
    if isinstance(item, list | np.ndarray | tuple):
        return tuple(_make_hashable(part) for part in item)
    if isinstance(item, dict):
        return tuple(item)
    return frozenset(item) if isinstance(item, Set) else item


def _describe_type(value: Any, include_size: bool = True) -> str:
    if isinstance(value, np.ndarray):
        return (
            f"an array of shape {value.shape}" if include_size else "an array or a list of numbers"
        )
    if isinstance(value, list | set):
        return f"a collection of {len(value)}" if include_size else f"a {type(value).__name__}"
    if value is None or isinstance(value, bool):
        return f"`{value}`"
    if value is ...:
        return "still `...`"
    if callable(value):
        return "a function (add brackets to call it)"
    names = {int: "a single number", float: "a single number", str: "text", dict: "a dictionary"}
    return names.get(type(value), f"a `{type(value).__name__}`")
