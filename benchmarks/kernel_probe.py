"""Runs inside a lesson's kernel, after its last cell, and times its checks and sliders."""

import gc
import time
from collections.abc import Callable
from functools import partial

import ipywidgets

from course_lib.practice import check
from course_lib.practice.catalog import load_exercises


def time_checks(lesson_number: str) -> list[float]:
    """The slowest check, on first calls and on repeated calls, over right and wrong answers."""
    calls = []
    for exercise_id, exercise in load_exercises(lesson_number).items():
        names = [name for name in ("reference", "example", "expected") if name in vars(exercise)]
        answers = [getattr(exercise, name) for name in names[:1]]
        answers += [mistake.answer for mistake in exercise.mistakes]
        calls += [partial(check, exercise_id, answer) for answer in answers]
    return [max(map(_measure_seconds, calls)) for _ in range(2)]


def time_sliders() -> list[float]:
    """The slowest redraw, on each slider's first move and on its moves to both ends."""
    first_seconds, later_seconds = [], []
    for slider in [item for item in gc.get_objects() if type(item) is ipywidgets.SelectionSlider]:
        option_count = len(slider.options)
        first_index = (slider.index + option_count // 2) % option_count
        first_seconds.append(_measure_seconds(partial(setattr, slider, "index", first_index)))
        for index in (0, option_count - 1):
            later_seconds.append(_measure_seconds(partial(setattr, slider, "index", index)))
    return [max(first_seconds), max(later_seconds)] if first_seconds else []


def _measure_seconds(task: Callable[[], object]) -> float:
    started = time.perf_counter()
    task()
    return time.perf_counter() - started
