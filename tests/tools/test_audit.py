"""Each guard on the notebooks is shown a notebook with the fault that it exists to catch."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mlcourse.content import is_explanation, read_notebook
from mlcourse.exercise_notebooks import strip_solutions
from tools import audit, execute
from tools.files import ROOT


@pytest.fixture
def solutions():
    return read_notebook(ROOT / "solutions" / "01_euclidean_distance.ipynb")


def test_an_unexecuted_cell(solutions):
    solutions.cells.append(new_code_cell("1 + 1"))
    assert len(list(audit.find_unexecuted_cells(solutions))) == 1


def test_a_step_that_is_buried_in_a_drawing():
    step, drawing, use = "gain = 2", "plots.show('A line.')", "def scaled(x):\n    return gain * x"
    with_hidden_step = new_notebook(cells=[new_code_cell(f"{step}\n{drawing}"), new_code_cell(use)])
    apart = new_notebook(cells=list(map(new_code_cell, [step, drawing, use])))
    assert "needs gain" in next(audit.find_steps_in_drawings(with_hidden_step))
    assert list(audit.find_steps_in_drawings(apart)) == []


def test_a_stale_exercise(solutions):
    exercises = strip_solutions(solutions)
    solutions.cells[0].source += " And more."
    assert list(audit.find_stale_exercises(solutions, exercises))


def test_a_leaked_answer(solutions):
    exercises = strip_solutions(solutions)
    exercises.cells[0].source += "\nreturn   np.max(np.abs(a - b))"
    assert "in the exercise notebook" in next(audit.find_leaked_answers(solutions, exercises))


def test_an_explanation_without_its_tag(solutions):
    next(filter(is_explanation, solutions.cells)).metadata.tags = []
    assert "not tagged" in next(audit.find_leaked_answers(solutions, strip_solutions(solutions)))


def test_broken_links(tmp_path):
    (tmp_path / "there.md").write_text("# A title\n")
    text = (
        "[a](there.md#a-title) [b](gone.ipynb) [c](there.md#other) `f[0](x)` [d](https://x.example)"
    )
    assert list(audit.find_broken_links(text, tmp_path / "here.md")) == [
        "gone.ipynb does not exist",
        "there.md has no heading other",
    ]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"outputs": [new_output("stream", name="stderr", text="Careful")]}, "warning"),
        ({"outputs": [new_output("stream", text="/home/ada/data.csv")]}, "local path"),
        ({"outputs": [new_output("display_data", data={"image/png": ""})]}, "alternative text"),
        ({"metadata": {"tags": ["nbval-ignore-output"]}}, "disables nbval"),
        ({"metadata": {"execution": {}}}, "timestamps"),
    ],
)
def test_storage_faults(fields, fault):
    assert fault in next(
        audit.find_storage_faults(new_notebook(cells=[new_code_cell("x", **fields)]))
    )


def test_nbval_fails_on_a_slider_that_breaks_at_its_far_end(tmp_path):
    source = (
        "from course_lib import plots\n"
        "plots.slider(lambda k: plots.figure(str(1 / k)), 'Words.', k=[2, 1, 0])"
    )
    nbformat.write(
        execute.normalize_notebook(new_notebook(cells=[new_code_cell(source)])),
        tmp_path / "a.ipynb",
    )
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "a.ipynb"]
    run = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert run.returncode == 1
    assert "ZeroDivisionError" in run.stdout
