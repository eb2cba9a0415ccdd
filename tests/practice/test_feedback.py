from collections import Counter

import pytest

from course_lib import practice
from course_lib.practice import check, hint
from course_lib.practice.exercises import Exercise


def test_the_three_states_in_plain_text_and_html():
    for answer, expected_text in [
        (..., "not attempted"),
        ([1, 2, 3], "not yet"),
        ([11, 7, 6], "correct"),
    ]:
        feedback = check("01.1", answer)
        assert f"01.1: {expected_text}." in repr(feedback)
        assert f"01.1: {expected_text}." in feedback._repr_html_()
        assert bool(feedback) == (expected_text == "correct")


@pytest.mark.parametrize(
    ("summary", "expected"), [("The AUC is 0.7.", "The AUC is 0.7. Done."), (None, "Done.")]
)
def test_computed_summary_precedes_the_success_message(monkeypatch, summary, expected):
    class ScoredExercise(Exercise):
        def check_attempt(self, answer):
            return summary

    exercise = ScoredExercise(hints=[], success_message="Done.")
    monkeypatch.setattr(practice, "find_exercise", lambda exercise_id: exercise)
    feedback = check("01.1", 1)
    assert feedback
    assert feedback.message == expected


def test_a_learners_text_stays_text():
    def raise_markup(a, b):
        raise ValueError("<script>alert(1)</script>")

    for function in (raise_markup, lambda a, b: "<script>alert(1)</script>"):
        page = check("01.2", function)._repr_html_()
        assert "<script>" not in page
        assert "&lt;script&gt;" in page


def test_hints_come_one_at_a_time(monkeypatch):
    monkeypatch.setattr(practice, "_hint_request_counts", Counter())
    first, second, third = (repr(hint("01.2")) for _ in range(3))
    assert "Hint 1 of 2" in first
    assert "Hint 2" not in first
    assert "Hint 2 of 2" in second
    assert third == second


@pytest.mark.parametrize(
    ("name", "advice"),
    [("01.99", "01.1, 01.2"), (1.2, "in quotes"), ("x", "such as"), ("1.1", "01.1")],
)
def test_an_unknown_id_says_what_would_do(name, advice):
    with pytest.raises(ValueError, match=advice):
        check(name, 1)
