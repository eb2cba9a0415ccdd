"""Learners' notebooks hold exercise ids and answer names, so a released pair may never change."""

import json
from pathlib import Path

from mlcourse.content import list_notebooks, load_lessons, match_check_call, read_notebook

RELEASED = Path(__file__).with_name("released_exercises.json")


def test_every_released_exercise_keeps_its_id_and_the_name_of_its_answer():
    cells = [cell for path in list_notebooks("solutions") for cell in read_notebook(path).cells]
    current = {call["id"]: call["name"] for call in map(match_check_call, cells) if call}
    released = json.loads(RELEASED.read_text(encoding="utf-8"))
    assert {key: current.get(key) for key in released} == released
    assert current.keys() <= released.keys(), f"add the new exercises to {RELEASED.name}"


def test_the_first_releases_notebooks_can_still_earn_every_mark():
    """A task added to its lessons since then must be unmarked."""
    released = [lesson for number, lesson in load_lessons().items() if number <= "31"]
    assert sum(len(lesson.marked_tasks) for lesson in released) == 247
