"""The real nbgrader, from source assignments to exported marks."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from mlcourse.__main__ import main
from mlcourse.content import load_lessons, read_notebook

LESSON = "01_euclidean_distance"


@pytest.fixture
def run_nbgrader(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-3000:]

    assert main(["nbgrader", str(tmp_path)]) == 0
    return run


def read_scores(path, assignment_column):
    with path.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {
        (row.get("student_id") or row["student"], row[assignment_column]): float(row["score"])
        for row in rows
    }


def test_solutions_get_full_marks_and_blanks_none(tmp_path, run_nbgrader):
    run_nbgrader("generate_assignment", "*")
    for path in tmp_path.glob("release/*/*.ipynb"):
        assert not any("SOLUTION" in cell.source for cell in read_notebook(path).cells)
    shutil.copytree(tmp_path / "source", tmp_path / "submitted" / "solved")
    shutil.copytree(tmp_path / "release", tmp_path / "submitted" / "blank")
    run_nbgrader("autograde", "*")
    run_nbgrader("export")

    scores = read_scores(tmp_path / "grades.csv", "assignment")
    for lesson in load_lessons().values():
        assert scores["solved", lesson.stem] == len(lesson.marked_tasks)
        assert scores["blank", lesson.stem] == 0


def test_nbgrader_gives_the_same_marks_as_grade(tmp_path, run_nbgrader):
    run_nbgrader("generate_assignment", LESSON)
    wrong_answer = "three_distances = [0, 0, 0]"
    additions = {
        "shadowed_display": "from IPython import display",
        "wrong": wrong_answer,
        "wrong_without_results": f"get_ipython().ast_node_interactivity = 'none'\n{wrong_answer}",
    }
    for name, addition in additions.items():
        notebook = read_notebook(tmp_path / "source" / LESSON / f"{LESSON}.ipynb")
        first_answer = next(
            cell for cell in notebook.cells if cell.metadata["nbgrader"]["solution"]
        )
        first_answer.source += f"\n{addition}"
        (tmp_path / "submitted" / name / LESSON).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "submitted" / name / LESSON / f"{LESSON}.ipynb")
    shutil.copytree(tmp_path / "release", tmp_path / "submitted" / "blank")
    run_nbgrader("autograde", LESSON)
    run_nbgrader("export")
    assert main(["grade", str(tmp_path / "submitted"), "--out", str(tmp_path / "out")]) == 0

    full = len(load_lessons()["01"].marked_tasks)
    scores = {
        "blank": 0,
        "shadowed_display": full,
        "wrong": full - 1,
        "wrong_without_results": full - 1,
    }
    expected = {(name, LESSON): score for name, score in scores.items()}
    assert read_scores(tmp_path / "grades.csv", "assignment") == expected
    assert read_scores(tmp_path / "out" / "grades.csv", "lesson") == expected
