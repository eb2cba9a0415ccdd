"""The `check` of a homework notebook. It knows the form of an answer, but not its value."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from course_lib.practice.feedback import AnswerError, State
from course_lib.practice.forms import is_integer_pair, normalize_letter

__all__ = ["check"]


def check(problem_id: str, answer: object, options: str = "") -> None:
    """Print whether `answer` is one number or, if `options` is given, one of its letters."""
    try:
        parsed = parse_answer(answer, options)
    except AnswerError as error:
        print(f"{problem_id}: {error.message}")
    else:
        print(
            f"{problem_id}: your answer is {parsed!r}. It can be graded. "
            "This check does not know whether it is correct."
        )


def parse_answer(answer: object, options: str = "") -> float | str:
    """Return a finite number, or a letter in `options`. Raise `AnswerError` for anything else."""
    if answer is ... or answer is None:
        raise AnswerError("There is no answer yet.", state=State.NOT_ATTEMPTED)
    return _parse_letter(answer, options) if options else _parse_number(answer)


def _parse_letter(answer: object, options: str) -> str:
    letter = normalize_letter(answer)
    if letter not in list(options):
        letters = ", ".join(f'"{option}"' for option in options)
        raise AnswerError(f"The answer must be one of these letters, in quotes: {letters}.")
    return letter


def _parse_number(answer: Any) -> float:
    if is_integer_pair(answer):
        raise AnswerError("These are two numbers. Write decimals with a point, not a comma.")
    with suppress(TypeError, ValueError, OverflowError):
        value = np.asarray(answer).item()
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    raise AnswerError("The answer must be one finite number, such as 12 or 0.5.")
