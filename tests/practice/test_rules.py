from functools import partial

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from numpy import cumsum as accumulate

from course_lib.practice import State, check
from course_lib.practice.exercises import FunctionExercise, MethodExercise, Mistake, Stage
from course_lib.practice.feedback import AnswerError
from course_lib.practice.undefined_answers import register_name_error_handler

TEXTS = {"hints": [], "success_message": ""}
RUNNING_TOTAL = FunctionExercise(
    reference=lambda values: np.cumsum(values),
    cases=[(np.array([1, 2, 4]),)],
    forbidden=["cumsum"],
    allow_loops=False,
    **TEXTS,
)


def get_error(exercise, answer):
    with pytest.raises(AnswerError) as caught:
        exercise.check_answer(answer)
    return caught.value


def add_in_loop(values):
    totals = [values[0]]
    while len(totals) < len(values):
        totals.append(totals[-1] + values[len(totals)])
    return totals


def call_through_import(values):
    from numpy import cumsum as add_up

    return add_up(values)


def cumsum(values):
    return np.tri(len(values)) @ values


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        (np.cumsum, "library's own"),
        (partial(np.cumsum, axis=0), "library's own"),
        (lambda values: values.cumsum(), "uses `cumsum`"),
        (lambda values: accumulate(values), "uses `cumsum`"),
        (call_through_import, "uses `cumsum`"),
        (add_in_loop, "has a loop"),
        (lambda values: add_in_loop(values), "has a loop"),
        (lambda values: [values[: n + 1].sum() for n in range(3)], "has a loop"),
        (lambda values: list(map(values.dot, np.tri(3))), "has a loop"),
    ],
)
def test_rule_violation_is_named(answer, expected_text):
    assert expected_text in get_error(RUNNING_TOTAL, answer).message


def test_own_helper_may_have_a_forbidden_name():
    assert RUNNING_TOTAL.check_answer(lambda values: cumsum(values)) is None


def test_turn_may_not_call_the_lessons_version():
    def compute_euclidean(a, b):
        return np.sqrt(np.sum((a - b) ** 2))

    assert check("01.T1", lambda a, b: np.sqrt(np.sum((a - b) ** 2)))
    assert (
        "uses `compute_euclidean`" in check("01.T1", lambda a, b: compute_euclidean(a, b)).message
    )


def test_array_of_placeholders_is_not_attempted():
    assert get_error(RUNNING_TOTAL, lambda values: np.append(..., ...)).state is State.NOT_ATTEMPTED


def test_partly_filled_template_is_not_attempted():
    def fill_template(values):
        weights = ...
        return weights @ values

    assert get_error(RUNNING_TOTAL, fill_template).state is State.NOT_ATTEMPTED


def test_error_beside_ellipsis_indexing_is_an_attempt():
    error = get_error(RUNNING_TOTAL, lambda values: values[..., 9])
    assert (error.state, "IndexError" in error.message) == (State.NOT_YET, True)


Z_SCORES = MethodExercise(
    reference=lambda values: (values - values.mean()) / values.std(),
    stages=[
        Stage("centring", [(np.array([4.0, 6.0]),)], "Subtract the mean."),
        Stage("scaling", [(np.array([0.0, 1.0, 8.0]),)], "Divide by the standard deviation."),
    ],
    mistakes=[Mistake(lambda values: values - values.mean(), "You do not divide.")],
    **TEXTS,
)


@pytest.mark.parametrize(
    ("answer", "stage", "ending"),
    [
        (lambda values: values**2, "1 of 2 (centring)", "Subtract the mean."),
        (lambda values: np.sign(values - values.mean()), "2 of 2", "the standard deviation."),
        (lambda values: values - np.mean(values), "2 of 2 (scaling)", "You do not divide."),
    ],
)
def test_first_failing_stage_is_named(answer, stage, ending):
    message = get_error(Z_SCORES, answer).message
    assert message.startswith(f"Stage {stage}")
    assert message.endswith(ending)


def test_class_is_checked_through_run():
    class Doubler:
        def predict(self, value):
            return 2 * value

    class Squarer:
        def predict(self, value):
            return value**2

    exercise = FunctionExercise(
        reference=Doubler, run=lambda model, x: model().predict(x), cases=[(2,), (3,)], **TEXTS
    )
    assert exercise.check_answer(Doubler) is None
    assert dict(get_error(exercise, Squarer).evidence)["x"] == "3"


def test_interrupt_gives_one_line():
    def interrupt(a, b):
        raise KeyboardInterrupt

    assert "loop that never ends" in check("01.2", interrupt).message


def test_undefined_answer_gives_one_line(capsys):
    shell = InteractiveShell.instance()
    try:
        register_name_error_handler()
        shell.run_cell("from course_lib.practice import check", store_history=False)
        shell.run_cell('check("01.2", chebyshev)', store_history=False)
        short = capsys.readouterr().out
        shell.run_cell("print(misspelt)", store_history=False)
    finally:
        InteractiveShell.clear_instance()
    assert short.strip().splitlines() == [
        "chebyshev is not defined yet. Run the cell with your answer, then this cell."
    ]
    assert "NameError" in capsys.readouterr().out


def test_template_that_returns_early_for_one_case_is_not_attempted():
    def fill_template(values):
        if len(values) == 2:
            return [-1, 1]
        return ...

    assert get_error(Z_SCORES, fill_template).state is State.NOT_ATTEMPTED
