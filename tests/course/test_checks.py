"""Every exercise's check, against the answers that it must refuse."""

import re

import numpy as np
import pytest

from course_lib.practice import State, check
from course_lib.practice.catalog import list_lesson_numbers, load_exercises
from course_lib.practice.exercises import FunctionExercise, ValueExercise
from tools.lesson_audit import find_nicknames

EXERCISES = {key: item for n in list_lesson_numbers() for key, item in load_exercises(n).items()}
FUNCTIONS = [key for key, item in EXERCISES.items() if isinstance(item, FunctionExercise)]

ROUNDED = [
    key
    for key, item in EXERCISES.items()
    if isinstance(item, ValueExercise) and item.decimals is not None
]

INVALID_ANSWERS = [
    "no idea",
    -987.654,
    np.nan,
    np.inf,
    [],
    {},
    [[1, 2], [3]],
    ["x", None],
    {"x": [1]},
    {1, 2},
    np.zeros((0, 2)),
    np.full((2, 2, 2), np.nan),
    object(),
    np.mean,
]


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_each_known_mistake_gets_its_message(exercise_id):
    mistakes = EXERCISES[exercise_id].mistakes
    assert mistakes
    for mistake in mistakes:
        feedback = check(exercise_id, mistake.answer)
        assert feedback.state is State.NOT_YET, mistake.message
        assert mistake.message in feedback.message


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_there_are_at_least_two_hints(exercise_id):
    assert len(set(EXERCISES[exercise_id].hints)) >= 2


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_invalid_answers_are_refused_without_a_traceback(exercise_id):
    for answer in INVALID_ANSWERS:
        assert check(exercise_id, answer).state is State.NOT_YET, answer
        assert check(exercise_id, lambda *_, same=answer: same).state is State.NOT_YET, answer


@pytest.mark.parametrize("exercise_id", FUNCTIONS)
def test_the_reference_passes_and_no_constant_does(exercise_id):
    exercise = EXERCISES[exercise_id]
    assert exercise.check_results(exercise.reference) is None
    for result in exercise.expected:
        assert check(exercise_id, lambda *_, same=result: same).state is State.NOT_YET


@pytest.mark.parametrize("exercise_id", ROUNDED)
def test_rounding_as_the_task_asks_changes_no_feedback(exercise_id):
    exercise = EXERCISES[exercise_id]
    assert check(exercise_id, np.round(exercise.expected, exercise.decimals))
    for mistake in exercise.mistakes:
        feedback = check(exercise_id, np.round(mistake.answer, exercise.decimals))
        assert (feedback.state, feedback.message) == (State.NOT_YET, mistake.message)


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_messages_hold_no_markdown_emphasis_or_nickname(exercise_id):
    exercise = EXERCISES[exercise_id]
    messages = [exercise.success_message, *exercise.hints, *(m.message for m in exercise.mistakes)]
    for message in messages:
        assert not re.search(r"\*\w[^*]*\*", re.sub(r"`[^`]*`", "", message)), message
        assert find_nicknames(message) == []
