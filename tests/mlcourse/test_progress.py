import json
import shutil

import pytest

from mlcourse import progress as progress_module
from mlcourse import progress_cache
from mlcourse.__main__ import main
from mlcourse.cell_analysis import map_cells_to_tasks
from mlcourse.content import Task, load_lessons
from mlcourse.progress import LessonProgress, Progress, State, TaskProgress
from mlcourse.progress_report import format_progress_html, format_progress_text
from mlcourse.routes import Route
from mlcourse.workspace import copy_course

FILE_NAME = "01_euclidean_distance.ipynb"


@pytest.fixture(scope="module")
def blank_workspace(tmp_path_factory):
    directory = tmp_path_factory.mktemp("workspace")
    copy_course(directory)
    assert main(["progress", str(directory)]) == 0  # fills the cache
    return directory


@pytest.fixture
def workspace(blank_workspace, tmp_path):
    return shutil.copytree(blank_workspace, tmp_path / "workspace")


@pytest.fixture
def run_progress(workspace, capsys):
    def run(*options):
        assert main(["progress", str(workspace), *options]) == 0
        return capsys.readouterr().out

    return run


def write_answer(workspace, answer):
    path = workspace / "exercises" / FILE_NAME
    text = path.read_text().replace("three_distances = ...", f"three_distances = {answer}")
    path.write_text(text)
    return path


def test_a_wrong_answer_is_the_next_task(workspace, run_progress):
    write_answer(workspace, [11, 49, 6])
    report = run_progress()
    assert "not yet: 01.1\n" in report
    assert f"Next: look again at 01.1 in exercises/{FILE_NAME}" in report


def test_the_best_copy_counts_and_the_workspaces_solutions_do_not(workspace, run_progress):
    write_answer(workspace, [11, 7, 6]).rename(workspace / "exercises/mine.ipynb")
    copy_course(workspace)
    (workspace / "solutions" / FILE_NAME).rename(workspace / "solutions/renamed.ipynb")
    report = run_progress()
    assert "\n1 of 247 correct." in report
    assert "Next: try 01.2 in exercises/mine.ipynb" in report


def test_a_notebook_is_graded_again_only_if_its_text_changed(workspace, run_progress, monkeypatch):
    path = write_answer(workspace, [11, 7, 6])
    expected = run_progress()
    path.write_text(path.read_text().replace('"execution_count": null', '"execution_count": 1'))
    with monkeypatch.context() as patch:
        patch.setattr(progress_cache, "grade_submissions", None)
        assert run_progress() == expected
    path.write_text(path.read_text().replace("[11, 7, 6]", "[1, 1, 1]"))
    assert "not yet: 01.1" in run_progress()


def test_deleted_cells_and_damaged_files_are_reported(workspace, run_progress):
    path = workspace / "exercises" / FILE_NAME
    notebook = json.loads(path.read_bytes())
    cells = notebook["cells"]
    notebook["cells"] = [c for c in cells if "three_distances = ..." not in "".join(c["source"])]
    path.write_text(json.dumps(notebook))
    (workspace / "exercises" / f"{load_lessons()['02'].stem}.ipynb").write_text("<<<<<<< HEAD\n")
    report = run_progress()
    assert f"Cells of 01.1 were deleted from exercises/{FILE_NAME}. They come back" in report
    assert "git conflict markers" in report


def test_a_task_that_a_teacher_removed_is_not_listed(workspace, run_progress):
    copy_course(workspace, solutions=False)
    path = workspace / "exercises" / FILE_NAME
    notebook = json.loads(path.read_bytes())
    task_ids = map_cells_to_tasks(notebook["cells"])
    notebook["cells"] = [cell for cell in notebook["cells"] if task_ids.get(cell["id"]) != "01.2"]
    path.write_text(json.dumps(notebook))
    write_answer(workspace, [11, 7, 6])
    assert "1 of 246 correct." in run_progress()
    assert "Next: try 01.3" in run_progress()


def test_the_route_is_remembered_and_sets_the_order(workspace, run_progress, monkeypatch):
    monkeypatch.setitem(progress_module.ROUTES, "short", Route("Short", "", ["05", "02", "03"]))
    run_progress("--route", "short")
    for path in list(workspace.glob("*/03_*.ipynb")):
        path.unlink()
    copy_course(workspace)
    report = run_progress()
    assert "Not attempted: lessons 05, 02\n" in report
    assert "Next: read notebooks/05_" in report


def test_unmarked_tasks_are_counted_apart_and_text_is_escaped():
    tasks = [
        TaskProgress(Task("01.1", "A `b`", "a", True), "a b.ipynb", State.NOT_YET, "<script>"),
        TaskProgress(Task("01.2", "C", "c", False), "a b.ipynb", State.CORRECT),
    ]
    lesson = LessonProgress("01", "Distance", "lesson.ipynb", tasks, ["<script>"])
    progress = Progress(Route("Short", "", ["01"]), [lesson], ["<script>"])
    assert "0 of 1 correct. Unmarked tasks: 1 of 1 correct." in format_progress_text(progress)
    page = format_progress_html(progress)
    assert '<a href="./a%20b.ipynb#01.1-A-b">' in page
    assert "<script>" not in page


def test_an_answer_can_import_a_file_beside_it_and_follows_its_changes(workspace, run_progress):
    write_answer(workspace, "__import__('helpers').DISTANCES")
    (workspace / "exercises/helpers.py").write_text("DISTANCES = [11, 7, 6]")
    assert "correct: 01.1\n" in run_progress()
    (workspace / "exercises/helpers.py").write_text("DISTANCES = [0]")
    assert "not yet: 01.1\n" in run_progress()


def test_lessons_and_other_files_get_no_note_but_a_damaged_copy_does(workspace, run_progress):
    expected = run_progress()
    (workspace / "data.csv").write_text("a,b")
    shutil.copy(workspace / "notebooks" / FILE_NAME, workspace / "notebooks/copy.ipynb")
    assert run_progress() == expected
    assert "not graded" not in expected
    (workspace / "exercises/mine.ipynb").write_text("{")
    assert run_progress().count("mine.ipynb was not graded") == 1
