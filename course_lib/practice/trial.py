"""Call a learner's function, and record its result or its exception."""

import traceback
import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from course_lib.practice.feedback import AnswerError
from course_lib.practice.forms import convert_to_plain

_INDEX_CAUSE = "An index is too large. With `n` items, the last index is `n - 1`."
# Text in a Python error, and its usual cause in a learner's code.
_ERROR_CAUSES = {
    "ellipsis": "It uses a value that is still `...`. Is an earlier answer missing?",
    "is not defined": "Is the name spelt correctly, was its cell run, and does it need `self.`?",
    "broadcast": "Two arrays have shapes that do not fit together. Print their `.shape`.",
    "core dimension": "In `A @ B`, A needs as many columns as B has rows. Is a `.T` missing?",
    "is ambiguous": "An `if` needs one value. For arrays, use `np.where`, `.any()` or `.all()`.",
    "Cannot cast ufunc": "An array of integers cannot store decimals. Use `.astype(float)`.",
    "does not support ufuncs": "Use the method of the `Tensor`: `x.log()`, not `np.log(x)`.",
    "'float' object cannot be interpreted": "`/` gives a float. For an integer, divide with `//`.",
    "positional argument": "Compare the parameters of each function with the values given to it.",
    "is not callable": "Round brackets call a function. To select an item, use square brackets.",
    "index out of range": _INDEX_CAUSE,
    "out of bounds for axis": _INDEX_CAUSE,
    "dict_values": "NumPy cannot calculate with a dictionary's `.values()`. Put them in `list()`.",
}


class Trial:
    """One call of a function, on a deep copy of the arguments."""

    def __init__(self, function: Callable[..., Any], case: tuple[Any, ...]) -> None:
        self.case, self.arguments = case, deepcopy(case)
        self.result: Any = None
        self.error: BaseException | None = None
        try:
            with warnings.catch_warnings(action="ignore"):
                self.result = consume_iterator(function(*self.arguments))
        except (Exception, SystemExit) as error:
            self.error = error

    def describe_error(self, file_names: set[str]) -> str:
        """Name the exception, and the last line that ran in one of `file_names`."""
        assert self.error
        if isinstance(self.error, AnswerError):
            return self.error.message
        frames = traceback.extract_tb(self.error.__traceback__)
        lines = [frame.line for frame in frames if frame.filename in file_names and frame.line]
        location = f" at `{lines[-1]}`" if lines else ""
        text = f"Your function stopped{location} with {type(self.error).__name__}: {self.error}"
        causes = [cause for key, cause in _ERROR_CAUSES.items() if key in str(self.error)]
        return " ".join([text[:600].rstrip(". ") + ".", *causes[:1]])


def consume_iterator(answer: Any) -> Any:
    """Turn an iterator into a list, because an answer is read several times."""
    return convert_to_plain(answer) if hasattr(answer, "__next__") else answer
