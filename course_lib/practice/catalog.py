"""Load a lesson's checks by path, on first use."""

import re
from dataclasses import replace
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

lazy from course_lib.practice.exercises import Exercise

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
# A wheel holds the course content inside the package. In a checkout it is beside the package.
COURSE_DIRECTORY = (
    _PACKAGE_DIRECTORY / "course"
    if (_PACKAGE_DIRECTORY / "course").is_dir()
    else _PACKAGE_DIRECTORY.parent
)
CHECKS_DIRECTORY = COURSE_DIRECTORY / "checks"


@cache
def list_lesson_numbers() -> list[str]:
    return sorted(path.stem[-2:] for path in CHECKS_DIRECTORY.glob("lesson_??.py"))


def load_checks_module(name: str) -> ModuleType:
    spec = spec_from_file_location(f"checks.{name}", CHECKS_DIRECTORY / f"{name}.py")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def load_exercises(lesson_number: str) -> dict[str, Exercise]:
    """Return the lesson's turns and exercises by id."""
    module = load_checks_module(f"lesson_{lesson_number}")
    turns = {key: replace(turn, is_turn=True) for key, turn in module.TURNS.items()}
    return turns | module.EXERCISES


def find_exercise(exercise_id: str) -> Exercise:
    if not isinstance(exercise_id, str):
        raise ValueError(f'There is no exercise {exercise_id!r}. Write the id in quotes: "01.2".')
    if re.fullmatch(r"\d\.\w+", exercise_id):
        raise ValueError(
            f"There is no exercise {exercise_id!r}. "
            f'A lesson number has two digits: write "0{exercise_id}".'
        )
    if exercise_id[:2] not in list_lesson_numbers():
        raise ValueError(
            f"There is no exercise {exercise_id!r}. "
            'An id is a lesson number, a point and a task number, such as "01.2".'
        )
    exercises = load_exercises(exercise_id[:2])
    if exercise_id not in exercises:
        raise ValueError(f"There is no exercise {exercise_id!r}. Try {', '.join(exercises)}.")
    return exercises[exercise_id]
