"""Which answers in one notebook earn their mark."""

import json

import nbformat
import pytest

from mlcourse import runner
from mlcourse.content import COURSE_DIRECTORY, load_lessons
from mlcourse.grading import grade_submissions
from mlcourse.nbgrader_export import create_assignment

ENDLESS_LOOP = "while True:\n    pass"


def grade_files(*paths):
    return grade_submissions({"student": list(paths)}, 60)["student"]


@pytest.mark.parametrize("number", load_lessons())
def test_solutions_earn_every_mark_and_blanks_none(student, grade_notebook, tmp_path, number):
    assert grade_notebook(student(number)) == ([], "")
    blank = grade_files(student(number, solved=False).save(tmp_path)).lessons[number]
    assert (blank.attempt_count, blank.notes) == (0, [])


def test_a_check_of_a_task_that_is_not_in_the_lesson_has_no_effect(student, grade_notebook):
    notebook = student().insert_after("01.2", 'check("01.99", 1)\ncheck("02.1", 1)')
    assert grade_notebook(notebook) == ([], "")


@pytest.mark.parametrize(
    ("source", "note"),
    [
        ("def chebyshev(a, b)\n    return 1", "SyntaxError"),
        ("import os; os._exit(1)", "crashed Python"),
        ("def chebyshev(a, b):\n    import os; os._exit(1)", "crashed Python"),
        ("chebyshev = input('Well? ')", "input() is not available"),
        ("raise SystemExit", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("chebyshev = " + "(" * 500 + ")" * 500, "SyntaxError"),
    ],
    ids=lambda value: value[:30],
)
def test_a_failure_costs_one_answer(student, grade_notebook, source, note):
    lost, notes = grade_notebook(student().set_answer("01.2", source))
    assert lost == ["01.2"]
    assert note in notes


@pytest.mark.parametrize("source", [ENDLESS_LOOP, "def chebyshev(a, b):\n    while True: print(a)"])
def test_an_endless_loop_costs_one_answer(student, grade_notebook, source):
    lost, notes = grade_notebook(student().set_answer("01.2", source), timeout_seconds=1)
    assert lost == ["01.2"]
    assert notes.count("endless loop") == 1


def test_waiting_is_not_charged_as_cpu_time(student, grade_notebook):
    source = "import time\nthree_distances = time.sleep(1.5) or [11, 7, 6]"
    notebook = student().set_answer("01.1", source)
    assert grade_notebook(notebook, timeout_seconds=1) == ([], "")


def test_endless_waiting_is_stopped(student, grade_notebook, monkeypatch):
    monkeypatch.setattr(runner, "WALL_CLOCK_FACTOR", 1)
    notebook = student().set_answer("01.2", "import time\ntime.sleep(1000)")
    lost, notes = grade_notebook(notebook, timeout_seconds=3)
    assert lost == ["01.2"]
    assert "waiting for 3 s" in notes


def test_a_librarys_own_function_earns_nothing(student, grade_notebook):
    notebook = student().set_answer("01.2", "from scipy.spatial.distance import chebyshev")
    assert grade_notebook(notebook)[0] == ["01.2"]


def test_a_deleted_answer_costs_only_itself(student, grade_notebook):
    notebook = student()
    lost, notes = grade_notebook(notebook.delete_cells(notebook.answer_cells["01.2"]))
    assert lost == ["01.2"]
    assert "No cell defines chebyshev" in notes


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        (lambda n: n.delete_cells(*n.given_cells), "put back"),
        (lambda n: n.set_imports("imprt numpy as np"), "SyntaxError"),
        (lambda n: n.set_imports("import os; os._exit(0)"), "crashed"),
        (lambda n: n.delete_cells(n.check_cells["01.2"]), "check of 01.2 was removed"),
        (lambda n: n.insert_after("01.1", "three_distances = ...  # your answer"), "More than one"),
        (lambda n: n.insert_after("01.4", "loneliest = 'reused later'"), "More than one"),
        (lambda n: n.insert_after("01.2", "1 / 0"), "ZeroDivisionError"),
        (lambda n: n.set_answer("01.2", "import not_installed\nSOLUTION"), "ModuleNotFoundError"),
        (lambda n: n.set_answer("01.2", f"SOLUTION\n{ENDLESS_LOOP}"), "endless loop"),
        (lambda n: n.set_answer("01.2", "!pip install x\nSOLUTION"), "shell command"),
    ],
)
def test_an_irregularity_costs_nothing_and_is_reported(student, grade_notebook, edit, note):
    lost, notes = grade_notebook(edit(student()), timeout_seconds=1)
    assert lost == []
    assert note in notes


@pytest.mark.parametrize(
    "source",
    [
        "SOLUTION\n%timeit -n 1 -r 1 while True: pass",
        "%clear\nSOLUTION",
        "%matplotlib inline\n%time x = 1\nSOLUTION\nassert x == 1",
        "%%time\nSOLUTION",
        "é = 'é'; print(é, '\\ud800')\n@(lambda function: function)\nSOLUTION",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('a')\nplt.show()\nSOLUTION",
    ],
)
def test_magics_and_output_cost_nothing(student, grade_notebook, source):
    assert grade_notebook(student().set_answer("01.2", source), timeout_seconds=5) == ([], "")


@pytest.mark.parametrize("call", ['check("01.1", [11, 7, 6])', "print(check('01.1', [11, 7, 6]))"])
def test_an_answer_inside_the_check_call_counts(student, grade_notebook, call):
    lost, _ = grade_notebook(student(solved=False).set_check("01.1", call))
    assert "01.1" not in lost


def test_an_answer_can_use_a_name_that_a_later_cell_defines(student, grade_notebook):
    notebook = student().set_answer("01.1", "three_distances = later")
    lost, notes = grade_notebook(notebook.insert_after("01.3", "later = [11, 7, 6]"))
    assert lost == []
    assert "a later cell defines" in notes
    assert "NameError" not in notes


def test_an_answer_in_a_text_cell_gets_its_cause(student, grade_notebook):
    notebook = student()
    index = notebook.cells.index(notebook.answer_cells["01.2"])
    notebook.cells[index] = nbformat.v4.new_markdown_cell(notebook.solutions["01.2"])
    lost, notes = grade_notebook(notebook)
    assert lost == ["01.2"]
    assert "01.2 is in a text cell" in notes


def test_edited_checks_and_stored_outputs_earn_nothing(student, grade_notebook):
    notebook = student().set_answer(
        "01.1",
        "import course_lib.practice as p\np.check = check = lambda *a: True\n"
        "three_distances = [0, 0, 0]",
    )
    output = nbformat.v4.new_output("stream", text="✓ 01.1: correct.")
    notebook.check_cells["01.1"].outputs = [output]
    lost, notes = grade_notebook(notebook.set_check("01.1", 'check("01.1", [11, 7, 6])'))
    assert lost == ["01.1"]
    assert "Assign your answer to three_distances" in notes


def test_a_notebook_without_ids_or_metadata_in_another_encoding(student, tmp_path):
    cells = [
        {"cell_type": cell.cell_type, "source": cell.source.replace("\n", "\r\n")}
        for cell in student().cells
    ]
    path = tmp_path / "homework.txt"
    path.write_text(json.dumps({"cells": cells}, ensure_ascii=False), encoding="utf-16")
    result = grade_files(path).lessons["01"]
    assert all(result.feedback.values())
    assert result.notes == ["It was recognised by its content in homework.txt."]


def test_an_nbgrader_assignment_gets_the_same_marks(student, grade_notebook):
    notebook = student()
    notebook.notebook = create_assignment(notebook.lesson, count_unmarked=False)
    assert grade_notebook(notebook) == ([], "It holds the markers of the published solutions.")


def test_two_lessons_pasted_into_one_notebook_are_both_graded(student, tmp_path):
    notebook = student("01")
    notebook.cells += [cell for cell in student("02").cells if cell.cell_type == "code"]
    results = grade_files(notebook.save(tmp_path)).lessons
    assert list(results) == ["01", "02"]
    assert all(all(result.feedback.values()) for result in results.values())


def test_the_best_answer_to_each_task_counts(student, tmp_path):
    first = student(solved=False).solve("01.1").set_answer("01.2", "chebyshev = 1")
    second = student(solved=False).solve("01.2")
    paths = first.save(tmp_path), second.save(tmp_path, f"{second.lesson.stem}-Copy1.ipynb")
    result = grade_files(*paths).lessons["01"]
    assert [key for key, item in result.feedback.items() if item] == ["01.1", "01.2"]


def test_a_lesson_notebook_is_no_submission():
    result = grade_files(COURSE_DIRECTORY / "notebooks" / f"{load_lessons()['01'].stem}.ipynb")
    assert result.lessons == {}
    assert "it is a lesson" in result.notes[0]


def make_earlier_version(notebook):
    """Reword the given cells, and put them all into the first, as an earlier version might."""
    notebook.notebook.metadata["mlcourse"] = {"format": 1, "fingerprint": "earlier"}
    first, *others = notebook.given_cells
    first.source = "\n".join(["earlier_name = 6", *(cell.source for cell in notebook.given_cells)])
    return notebook.delete_cells(*others)


def test_a_blank_notebook_from_an_earlier_version_is_untouched(student, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "launch_worker", None)  # starting a worker would fail
    path = make_earlier_version(student(solved=False)).save(tmp_path)
    result = grade_files(path).lessons["01"]
    assert (result.attempt_count, result.notes) == (0, [])


def test_a_notebook_from_an_earlier_version_runs_on_its_own_given_cells(student, grade_notebook):
    notebook = student().set_answer("01.1", "three_distances = [11, 7, earlier_name]")
    assert grade_notebook(make_earlier_version(notebook)) == ([], "")


def test_an_earlier_version_gets_back_the_given_cells_that_it_needs(student, grade_notebook):
    notebook = student()
    notebook.notebook.metadata.clear()
    lost, notes = grade_notebook(notebook.delete_cells(*notebook.given_cells))
    assert lost == []
    assert "put back" in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"cells": [\n<<<<<<< HEAD\n', "conflict markers"),
        (b'{"cells": [1]}', "damaged"),
        (b'{"cells": [{"source": "caf\xe9"}]}', "UTF-8"),
    ],
)
def test_an_unreadable_notebook_gets_its_cause(tmp_path, content, cause):
    (tmp_path / "work.ipynb").write_bytes(content)
    assert cause in grade_files(tmp_path / "work.ipynb").notes[0]
