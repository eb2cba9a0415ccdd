"""Feedback on turns and exercises: `check("01.2", answer)` and `hint("01.2")`."""

from collections import Counter

from course_lib.practice.catalog import find_exercise
from course_lib.practice.feedback import AnswerError, Feedback, Hints, State
from course_lib.practice.undefined_answers import register_name_error_handler

__all__ = ["Feedback", "State", "check", "hint"]

_hint_request_counts: Counter[str] = Counter()

register_name_error_handler()


def check(exercise_id: str, answer: object) -> Feedback:
    """Report whether an answer is not attempted, not yet correct or correct, and why."""
    exercise = find_exercise(exercise_id)
    try:
        summary = exercise.check_answer(answer)
    except AnswerError as error:
        return Feedback(
            exercise_id, error.state, error.message, error.evidence, error.is_known_mistake
        )
    except KeyboardInterrupt:
        message = "You interrupted your function. Look for a loop that never ends."
        return Feedback(exercise_id, State.NOT_YET, message)
    message = f"{summary} {exercise.success_message}" if summary else exercise.success_message
    return Feedback(exercise_id, State.CORRECT, message)


def hint(exercise_id: str) -> Hints:
    """Show one more hint at each call: first an idea, then the method."""
    hints = find_exercise(exercise_id).hints
    _hint_request_counts[exercise_id] += 1
    return Hints(exercise_id, hints[: _hint_request_counts[exercise_id]], len(hints))
