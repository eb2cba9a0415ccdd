import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from course_lib.autograd import Tensor
from course_lib.practice import matching
from course_lib.practice.exercises import FunctionExercise, Mistake, ValueExercise
from course_lib.practice.feedback import AnswerError, State

TEXTS = {"hints": [], "success_message": ""}


def get_error(exercise, answer):
    try:
        exercise.check_answer(answer)
    except AnswerError as error:
        return error
    return None


@pytest.mark.parametrize(
    ("expected", "match", "answers"),
    [
        (
            2.5,
            matching.match_values,
            [np.float32(2.5), Fraction(5, 2), np.array([[2.5]]), np.array(2.5)],
        ),
        (
            [1, 2],
            matching.match_values,
            [(1.0, 2.0), np.array([1, 2]), pd.Series([1, 2]), iter([1, 2])],
        ),
        (
            np.eye(2),
            matching.match_values,
            [[[1, 0], [0, 1]], sparse.eye_array(2), pd.DataFrame(np.eye(2))],
        ),
        ({"a": 1}, matching.match_values, [pd.Series({"a": 1.0}), {np.str_("a"): np.int64(1)}]),
        (
            [("a", "b")],
            matching.match_values,
            [[["a", "b"]], np.array([["a", "b"]]), zip("a", "b")],
        ),
        ({("a", "b"), ("c", "d")}, matching.match_values, [[["c", "d"], ("a", "b")]]),
        ([1, 8], matching.match_any_order, [{8, 1}, (8, 1)]),
        ("Gentoo", matching.match_values, [" gentoo ", np.str_("GENTOO")]),
        (True, matching.match_values, [np.True_]),
        ([0, 0, 1], matching.match_any_numbering, [[7, 7, 2], np.array([1, 1, 0])]),
        (np.array([[0, 1], [2, 3]]), matching.match_any_order, [[[2, 3], [0, 1]]]),
        (np.array([[1, 2], [3, 4]]), matching.match_any_sign, [[[-1, -2], [3, 4]]]),
        (np.array([[1, 2], [3, 4]]), matching.match_any_column_sign, [[[-1, 2], [-3, 4]]]),
    ],
)
def test_a_right_answer_passes_in_any_form(expected, match, answers):
    exercise = ValueExercise(expected=expected, match=match, **TEXTS)
    assert [get_error(exercise, answer) for answer in answers] == [None] * len(answers)


@pytest.mark.parametrize(
    ("expected", "match", "answer"),
    [
        ([0, 0, 1], matching.match_any_numbering, [0, 0, 0]),
        ([0, 0, 1], matching.match_any_numbering, [0, 1, 2]),
        ([1, 1, 2], matching.match_any_order, [1, 2, 2]),
        (np.array([1, 2]), matching.match_any_sign, [-1, 2]),
        (2_000_000, matching.match_values, 2_000_001),
        (1, matching.match_values, True),
        (np.ones((2, 2)), matching.match_values, [1, 1]),
    ],
)
def test_a_near_miss_does_not_pass(expected, match, answer):
    assert (
        get_error(ValueExercise(expected=expected, match=match, **TEXTS), answer).state
        is State.NOT_YET
    )


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        ("41.25", "without quotes"),
        ((41, 25), "point, not a comma"),
        (np.nan, "NaN"),
        (np.inf, "infinity"),
        (41.2, "more decimals"),
        (7, "not the right value"),
        (itertools.count(), "far more items"),
        (10**400, "too large"),
    ],
)
def test_a_wrong_number_is_told_why_but_never_the_answer(answer, expected_text):
    error = get_error(ValueExercise(expected=41.25, tolerance=0.006, **TEXTS), answer)
    assert expected_text in error.message
    assert "41.25" not in f"{error.message} {error.evidence}"


def test_a_list_that_is_partly_right_is_told_where_to_look():
    error = get_error(ValueExercise(expected=[11, 7, 6], **TEXTS), [11, 8, 6])
    assert "again at item 2," in error.message


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=6,
)


@given(anything, st.sampled_from([1.25, "word", [1.25, "w"], np.eye(2), {"key": [1]}, {"word"}]))
def test_any_answer_at_all_gets_a_message(answer, expected):
    assert get_error(ValueExercise(expected=expected, **TEXTS), answer).message


def subtract_mean(values):
    return values - values.mean()


def subtract_mean_in_place(values):
    values -= values.mean()
    return values


def return_inside_loop(values):
    centred = []
    for value in values:
        centred.append(value - np.mean(values))
        return centred


def raise_not_implemented(values):
    raise NotImplementedError


CENTRING = FunctionExercise(
    reference=subtract_mean,
    cases=[(np.array([1.0, 3.0]),), (np.array([0.0, 0.0, 9.0]),)],
    mistakes=[Mistake(lambda values: values - np.median(values), "That is the median.")],
    **TEXTS,
)


@pytest.mark.parametrize("blank", [..., None, lambda values: ..., raise_not_implemented])
def test_blanks(blank):
    assert get_error(CENTRING, blank).state is State.NOT_ATTEMPTED


@pytest.mark.parametrize(
    ("function", "expected_text"),
    [
        (lambda values: None, "needs a `return`"),
        (lambda values: values[9], "IndexError"),
        (lambda values: list(values)[9], "the last index is `n - 1`"),
        (lambda values: values.shape(0), "use square brackets"),
        (lambda values: np.mean({"a": 1}.values()), "Put them in `list()`"),
        (lambda values: values ^ 2, "`^` is not a power"),
        (lambda values: np.log(Tensor(values)), "`x.log()`"),
        (lambda values: values.reshape(len(values) / 2, 2), "divide with `//`"),
        (return_inside_loop, "always stops at its first item"),
        (lambda values: exit(), "stopped"),
        (lambda: 1, "TypeError"),
        (lambda values: values[:, None], "shape (2,)"),
        (lambda values: values / 0, "infinity"),
        (lambda values: values - np.percentile(values, 50), "That is the median."),
        (subtract_mean_in_place, "changes its input `values`"),
        (np.array([-1, 1]), "the function itself"),
    ],
)
def test_a_wrong_function_is_told_why(function, expected_text):
    assert expected_text in get_error(CENTRING, function).message
    assert get_error(CENTRING, subtract_mean) is None


def test_a_conditional_return_in_a_loop_is_not_reported_as_the_cause():
    def find_positive(values):
        for value in values:
            if value > 0:
                return value
        return 0

    assert "first item" not in get_error(CENTRING, find_positive).message


def test_decimal_commas_in_a_list_are_named():
    exercise = ValueExercise(expected=[10, 0.25], hints=[], success_message="")
    assert "write decimals with a point" in get_error(exercise, [10, 0, 25]).message
    assert "point" not in get_error(exercise, [10, 1, 2, 3]).message


def test_a_wrong_function_sees_the_input_and_both_results():
    assert dict(get_error(CENTRING, lambda values: [-1, 1]).evidence) == {
        "values": "[0., 0., 9.]",
        "expected": "[-3., -3.,  6.]",
        "your result": "[-1, 1]",
    }


@pytest.mark.parametrize(
    ("expected", "answer", "expected_text"),
    [
        (0.25, 25, "percentage"),
        ({"a": 1}, {"a": 1, ("b",): 2}, "The key `('b',)` does not belong"),
        ({"a": 1, "b": 2}, {"a": 1}, "some are missing"),
        ([1, 2, 3, 4], [1, 0, 0, 0], "items 2, 3 and 4,"),
        (np.eye(2), (np.eye(2), np.array([0, 1, 1])), "2 things together"),
    ],
)
def test_a_common_mistake_of_form_is_named(expected, answer, expected_text):
    assert expected_text in get_error(ValueExercise(expected=expected, **TEXTS), answer).message


@pytest.mark.parametrize(
    ("expected", "answer", "expected_text"),
    [
        (1.7321, 1.75, "not the right value"),
        (0.15714, 0.16, "more decimals"),
        ([0.4055, 1.0986], [0.4, 1.1], "more decimals"),
        (84.951, 195.6, "A known mistake."),
        (84.951, 36.894, "base-10"),
        (84.951, -84.951, "sign"),
        (2.5, [4, 7], "a collection of 2."),
        (np.eye(2), [1, 0, 0, 1], "flat list"),
        (np.eye(2), [[1, 0], [5, 1]], "row 2,"),
        ([1, 2, 3], [3, 1, 2], "order is wrong"),
        ({"a": 1, "b": 2}, {"a": 1, "b": 7}, "value for `'b'`"),
    ],
)
def test_cause_of_a_wrong_value_is_named(expected, answer, expected_text):
    mistakes = [Mistake(195.616, "A known mistake.")]
    exercise = ValueExercise(expected=expected, decimals=3, mistakes=mistakes, **TEXTS)
    message = get_error(exercise, answer).message
    assert expected_text in message
    assert "comma" not in message


def test_numpy_scalars_are_shown_as_numbers():
    error = get_error(CENTRING, lambda values: {np.str_("a"): np.float64(0.5)})
    assert dict(error.evidence)["your result"] == "{'a': 0.5}"


@pytest.mark.parametrize("function", [lambda X: X[9], lambda X: None])
def test_mistake_without_an_array_result_is_recognised_under_any_matcher(function):
    exercise = FunctionExercise(
        reference=lambda X: X,
        cases=[(np.eye(2),)],
        match=matching.match_any_column_sign,
        mistakes=[Mistake(function, "A known mistake.")],
        **TEXTS,
    )
    assert get_error(exercise, function).message == "A known mistake."


def test_chance_patterns_are_not_named_as_causes():
    assert "order" not in get_error(ValueExercise(expected=[0, 1, 1], **TEXTS), [1, 0, 1]).message
    halve = FunctionExercise(reference=lambda x: x / 8, cases=[(np.array([1, 2]),)], **TEXTS)
    assert "Every value is 0" in get_error(halve, lambda x: 0 * x).message
