"""Compute the minutes that cells take, by the formula in docs/authoring.md."""

import re

from nbformat import NotebookNode

from course_lib.practice.catalog import find_exercise
from course_lib.practice.exercises import ChoiceExercise, MethodExercise
from mlcourse.content import is_explanation
from mlcourse.lesson_structure import count_lines, count_words, is_folded

WORDS_PER_MINUTE = 120
CODE_LINES_PER_MINUTE = 4
TASK_MINUTES = 5
SPECIAL_TASK_MINUTES: dict[type, int] = {ChoiceExercise: 2, MethodExercise: 20}
TIME_STATEMENT = re.compile(r"\*\*Time:\*\*.*")


def compute_minutes(cells: list[NotebookNode]) -> int:
    """Return the time for `cells`, rounded to a multiple of 5 minutes."""
    return 5 * round(compute_unrounded_minutes(cells) / 5)


def compute_unrounded_minutes(cells: list[NotebookNode]) -> float:
    minutes = 0.0
    for cell in cells:
        if is_explanation(cell) or is_folded(cell):
            continue
        if cell.cell_type == "markdown":
            minutes += count_words(TIME_STATEMENT.sub("", cell.source)) / WORDS_PER_MINUTE
        elif call := re.search(r'(?m)^check\("([\w.]+)"', cell.source):
            minutes += SPECIAL_TASK_MINUTES.get(type(find_exercise(call[1])), TASK_MINUTES)
        elif "### BEGIN SOLUTION" not in cell.source:
            minutes += count_lines(cell.source) / CODE_LINES_PER_MINUTE
    return minutes
