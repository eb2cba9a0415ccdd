import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.language_course import load_lesson_definitions
from benchmarks.worker import Worker
from checks import lesson_44


def test_lesson_code_is_loaded_without_running_the_lesson():
    lesson = load_lesson_definitions()
    assert "model" not in lesson
    model = lesson_44.make_model(2)
    expected = list(lesson_44.generate([3, 7], model, 5))
    assert len(expected) == 5
    assert list(lesson["generate"]([3, 7], model, 5)) == expected


def test_worker_repeats_its_task_in_another_process():
    worker = Worker(Path(sys.executable), 1, "functools:partial", np.arange, 3)
    assert [worker().tolist(), worker().tolist()] == [[0, 1, 2]] * 2


def test_worker_that_cannot_start_names_its_factory():
    with pytest.raises(RuntimeError, match=r"missing_module:prepare in .* failed"):
        Worker(Path(sys.executable), 1, "missing_module:prepare")
