import csv
import dataclasses
import re

import nbformat
import pytest

from mlcourse.__main__ import main
from mlcourse.content import load_lessons, match_check_call
from mlcourse.exercise_notebooks import strip_solutions
from mlcourse.grading import grade_submissions
from mlcourse.steps import load_template


class StudentNotebook:
    """A lesson's exercise notebook, by default with every answer correct. Edits can be chained."""

    def __init__(self, number="01", solved=True):
        self.lesson = load_lessons()[number]
        self.notebook = strip_solutions(self.lesson.solutions)
        self.cells = self.notebook.cells
        self.names = {task.id: task.name for task in self.lesson.tasks}
        self.answer_cells, self.check_cells, self.solutions = {}, {}, {}
        sources = {cell["id"]: cell["source"] for cell in self.lesson.solutions["cells"]}
        for cell, following in zip(self.cells, self.cells[1:]):
            if call := match_check_call(following):
                self.answer_cells[call["id"]], self.check_cells[call["id"]] = cell, following
                solution = re.sub(r" *### \w+ SOLUTION\n?", "", sources[cell.id]).strip()
                self.solutions[call["id"]] = solution
        task_cells = [*self.answer_cells.values(), *self.check_cells.values()]
        self.given_cells = [c for c in self.cells if c.cell_type == "code" and c not in task_cells]
        if solved:
            self.solve(*self.solutions)

    def solve(self, *task_ids):
        for task_id in task_ids:
            self.set_answer(task_id, self.solutions[task_id])
        return self

    def set_answer(self, task_id, source):
        """Replace the answer cell. In `source`, SOLUTION stands for the correct answer."""
        self.answer_cells[task_id].source = source.replace("SOLUTION", self.solutions[task_id])
        return self

    def set_check(self, task_id, source):
        self.check_cells[task_id].source = source
        return self

    def set_imports(self, source):
        self.given_cells[0].source = source
        return self

    def insert_after(self, task_id, source):
        """Add a code cell below the task's check."""
        index = self.cells.index(self.check_cells[task_id])
        self.cells.insert(index + 1, nbformat.v4.new_code_cell(source))
        return self

    def delete_cells(self, *cells):
        for cell in cells:
            self.cells.remove(cell)
        return self

    def save(self, directory, name=None):
        directory.mkdir(parents=True, exist_ok=True)
        path = directory / (name or f"{self.lesson.stem}.ipynb")
        path.write_text(nbformat.writes(self.notebook), encoding="utf-8")
        return path


@pytest.fixture
def student():
    return StudentNotebook


@pytest.fixture
def grade_notebook(tmp_path):
    """Return a function that grades a notebook: (ids of the tasks not correct, all the notes)."""

    def grade(notebook, timeout_seconds=60):
        path = notebook.save(tmp_path / "student")
        results = grade_submissions({"student": [path]}, timeout_seconds)
        result = results["student"].lessons[notebook.lesson.number]
        return [key for key, item in result.feedback.items() if not item], " ".join(result.notes)

    return grade


@pytest.fixture
def run_grade(tmp_path):
    """Return a function that runs `grade` into tmp_path/out: {(student, lesson): score}."""

    def run(source, *options):
        assert main(["grade", str(source), "--out", str(tmp_path / "out"), *options]) == 0
        with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return {(row["student"], row["lesson"][:2]): int(row["score"]) for row in rows}

    return run


@pytest.fixture
def unmarked_task(monkeypatch):
    """Make 01.2 an unmarked task, and return its id."""
    lesson = load_lessons()["01"]
    tasks = [
        dataclasses.replace(task, is_marked=False) if task.id == "01.2" else task
        for task in lesson.tasks
    ]
    monkeypatch.setitem(load_lessons(), "01", dataclasses.replace(lesson, tasks=tasks))
    load_template.cache_clear()
    yield "01.2"
    load_template.cache_clear()
