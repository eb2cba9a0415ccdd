"""The call that each graded cell of an nbgrader assignment makes."""

import io
from contextlib import redirect_stderr

from IPython.display import display

from course_lib.practice import check


def assert_correct(task_id: str, answer: object) -> None:
    """Show the feedback on `answer`, and raise an AssertionError unless it is correct."""
    # nbgrader gives no marks to a cell that writes to standard error, as a progress bar does.
    with redirect_stderr(io.StringIO()):
        feedback = check(task_id, answer)
    display(feedback)
    if not feedback:
        raise AssertionError(f"{task_id}: {feedback.state}. Read the feedback above.")
