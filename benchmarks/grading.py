"""`mlcourse grade` against nbgrader's `autograde` and `export`, on one generated class."""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import nbformat
import numpy as np

from benchmarks.case import ResultMismatchError
from benchmarks.measurement import time_call
from mlcourse.content import Lesson, load_lessons, read_notebook

LESSON_NUMBER, STUDENT_COUNT, RUN_COUNT = "09", 24, 3
MIN_SPEEDUP = 10
BLANK_PROBABILITY, WRONG_PROBABILITY = 0.1, 0.1


def compare_grading(student_count: int = STUDENT_COUNT) -> str:
    """Return the result as Markdown. nbgrader runs once, and `grade` counts with its median."""
    lesson = load_lessons()[LESSON_NUMBER]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        expected_scores = write_class(directory, lesson, student_count)
        grade_seconds = []
        for index in range(RUN_COUNT):
            scores, seconds = time_call(partial(run_grade, directory, f"out{index}"))
            _validate_scores("mlcourse grade", scores, expected_scores)
            grade_seconds.append(seconds)
        scores, peer_seconds = time_call(partial(_run_nbgrader, directory, lesson))
        _validate_scores("nbgrader", scores, expected_scores)
    speedup = peer_seconds / median(grade_seconds)
    return (
        f"{student_count} submissions of lesson {LESSON_NUMBER}: `mlcourse grade` takes "
        f"{median(grade_seconds):.1f} s and nbgrader {peer_seconds:.1f} s, a speedup of "
        f"**{speedup:.1f}×**. The target is {MIN_SPEEDUP}×: "
        f"{'met' if speedup >= MIN_SPEEDUP else '**missed**'}."
    )


def write_class(directory: Path, lesson: Lesson, student_count: int) -> dict[str, float]:
    """Write an nbgrader course with submissions, and return each student's correct score."""
    _run_module(directory, "mlcourse", "nbgrader", ".")
    _run_module(directory, "nbgrader", "generate_assignment", lesson.stem)
    relative_path = Path(lesson.stem, f"{lesson.stem}.ipynb")
    solutions = read_notebook(directory / "source" / relative_path)
    sources = {cell.id: cell.source for cell in solutions.cells}
    rng, scores = np.random.default_rng(0), {}
    for student in (f"student{index:02}" for index in range(student_count)):
        notebook = read_notebook(directory / "release" / relative_path)
        answer_cells = [cell for cell in notebook.cells if cell.metadata.nbgrader.solution]
        scores[student] = 0.0
        for cell, task in zip(answer_cells, lesson.tasks, strict=True):
            draw = rng.random()
            if draw < BLANK_PROBABILITY:
                continue
            # No two students have the same answer cell, and a wrong answer still does the work.
            lines = [line for line in sources[cell.id].splitlines() if "SOLUTION" not in line]
            cell.source = "\n".join([*lines, f"author = {student!r}"])
            if draw > 1 - WRONG_PROBABILITY:
                cell.source += f"\n{task.name} = -1"
            else:
                scores[student] += task.is_marked
        path = directory / "submitted" / student / relative_path
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)
    return scores


def run_grade(directory: Path, output_name: str) -> dict[str, float]:
    _run_module(directory, "mlcourse", "grade", "submitted", "--out", output_name)
    return _read_scores(directory / output_name / "grades.csv", "student")


def _run_nbgrader(directory: Path, lesson: Lesson) -> dict[str, float]:
    _run_module(directory, "nbgrader", "autograde", lesson.stem)
    _run_module(directory, "nbgrader", "export")
    return _read_scores(directory / "grades.csv", "student_id")


def _run_module(directory: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", *arguments]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{process.stderr}")


def _read_scores(path: Path, student_column: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig") as file:
        return {row[student_column]: float(row["score"]) for row in csv.DictReader(file)}


def _validate_scores(tool: str, actual: dict[str, float], expected: dict[str, float]) -> None:
    if actual != expected:
        raise ResultMismatchError(f"{tool} gave the scores {actual}, but {expected} are correct.")
