"""Creating, finding and updating workspaces. Most tests use a generated course of three lessons."""

import itertools
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlcourse import workspace as workspace_module
from mlcourse.__main__ import main
from mlcourse.commands import learner
from mlcourse.content import COURSE_DIRECTORY, list_notebooks
from mlcourse.exercise_notebooks import strip_solutions
from mlcourse.merge_base import RELEASED_CELLS_PATH
from mlcourse.notebook_json import get_source
from mlcourse.workspace import BACKUP_DIRECTORY, copy_course, format_update_report
from mlcourse.workspace_paths import DEFAULT_NAME, find_workspace
from mlcourse.workspace_record import RECORD_NAME
from tools.make_released_cells import compute_released_cells

# Lesson 01 of a workspace that version 0.1.0 wrote, without images, with one answer filled in.
FORMAT_1_ARCHIVE = Path(__file__).with_name("format_1_workspace.zip")
FILE_NAMES = [path.name for path in list_notebooks("solutions")[:4]]
LESSON, EXERCISES = f"notebooks/{FILE_NAMES[1]}", f"exercises/{FILE_NAMES[1]}"


def write_course(directory, version, lesson_count=3):
    for file_name in FILE_NAMES[:lesson_count]:
        number = file_name[:2]
        output = new_output("stream", text="the result")
        lesson = [
            new_markdown_cell(f"Lesson {version}", id=f"text-{number}"),
            new_code_cell("print(1)", id=f"code-{number}", outputs=[output], execution_count=1),
        ]
        solutions = [
            new_markdown_cell(f"# Solutions {number}", id=f"title-{number}"),
            new_markdown_cell(f"## {number}.1 Task {version}", id=f"heading-{number}"),
            new_code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", id=f"answer-{number}"),
            new_code_cell(f'check("{number}.1", x)', id=f"check-{number}"),
        ]
        notebooks = {
            "notebooks": new_notebook(cells=lesson),
            "solutions": new_notebook(cells=solutions),
        }
        notebooks["exercises"] = strip_solutions(notebooks["solutions"])
        for subdirectory, notebook in notebooks.items():
            (directory / subdirectory).mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, directory / subdirectory / file_name)
    (directory / "docs").mkdir(exist_ok=True)
    (directory / "docs/guide.md").write_bytes(f"Guide\n{version}\n".encode())


@pytest.fixture
def course(tmp_path):
    directory = tmp_path / "checkout"
    write_course(directory, "v1")
    (directory / "course_lib").mkdir()
    (directory / "start.py").touch()
    return directory


@pytest.fixture
def workspace(course):
    return course / DEFAULT_NAME


@pytest.fixture
def update(course, workspace):
    def run_update(directory=workspace, **options):
        return format_update_report(copy_course(directory, course_directory=course, **options))

    return run_update


def replace_text(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def read_files(directory):
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_sources(path):
    return {cell["id"]: get_source(cell) for cell in json.loads(path.read_bytes())["cells"]}


def test_lessons_arrive_without_outputs(course, workspace, update):
    update()
    assert "the result" in (course / LESSON).read_text()
    assert "the result" not in (workspace / LESSON).read_text()
    for path in workspace.rglob("*.ipynb"):
        nbformat.validate(json.loads(path.read_bytes()))


def test_an_update_keeps_the_answer_backs_up_the_file_and_is_idempotent(course, workspace, update):
    update()
    replace_text(workspace / EXERCISES, "x = ...", "x = 42")
    previous = (workspace / EXERCISES).read_bytes()
    write_course(course, "v2", lesson_count=4)
    update()
    assert "x = 42" in (workspace / EXERCISES).read_text()
    assert "Task v2" in (workspace / EXERCISES).read_text()
    assert (workspace / "exercises" / FILE_NAMES[3]).exists()
    assert previous in read_files(workspace / BACKUP_DIRECTORY).values()
    files = read_files(workspace)
    assert update() == f"{workspace}: 0 files added, 0 updated."
    assert read_files(workspace) == files


@pytest.mark.parametrize("name", [LESSON, "docs/guide.md"])
@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"], ids=["CRLF", "CRLF and BOM"])
def test_a_file_saved_on_windows_is_updated(course, workspace, update, name, prefix):
    update()
    (workspace / name).write_bytes(prefix + (workspace / name).read_bytes().replace(b"\n", b"\r\n"))
    write_course(course, "v2")
    update()
    assert "v2" in (workspace / name).read_text()


@pytest.mark.parametrize("name", [LESSON, "docs/guide.md"])
def test_a_conflict_is_kept_and_reported_once(course, workspace, update, name):
    update()
    replace_text(workspace / name, "v1", "edited")
    write_course(course, "v2")
    assert f"Kept your version of {name}" in update()
    assert "Kept" not in update()
    assert "edited" in (workspace / name).read_text()


@pytest.mark.parametrize("is_handout", [False, True])
def test_a_deleted_task_and_a_renamed_notebook_are_restored(workspace, update, is_handout):
    update(solutions=not is_handout)
    expected = read_sources(workspace / EXERCISES)
    notebook = nbformat.read(workspace / EXERCISES, 4)
    del notebook.cells[3]
    nbformat.write(notebook, workspace / EXERCISES)
    (workspace / LESSON).rename(workspace / "notebooks/renamed.ipynb")
    assert f"Restored the deleted cells of 01.1 in {EXERCISES}" in update()
    assert read_sources(workspace / EXERCISES) == expected
    assert (workspace / LESSON).exists()


@pytest.mark.parametrize("keep_record", [True, False])
@pytest.mark.parametrize("solutions", [True, False])
def test_a_teachers_copy_stays_as_it_was_made(course, update, tmp_path, keep_record, solutions):
    handout = tmp_path / "handout"
    update(handout, solutions=solutions)
    replace_text(handout / LESSON, "Lesson v1", "The teacher's text")
    for path in list(handout.glob(f"*/{FILE_NAMES[2]}")):
        path.unlink()
    if not keep_record:
        (handout / RECORD_NAME).unlink()
    files = read_files(handout)
    for _ in range(2):
        update(handout)
        assert read_files(handout) | {RECORD_NAME: b""} == files | {RECORD_NAME: b""}
    assert (handout / "solutions").exists() == solutions

    write_course(course, "v2", lesson_count=4)
    update(handout)
    assert read_sources(handout / LESSON)["text-01"] == "The teacher's text"
    assert "Task v2" in (handout / EXERCISES).read_text()
    assert (handout / "notebooks" / FILE_NAMES[3]).exists() == solutions
    update(handout, restore_lessons=["2"])
    assert len(list(handout.glob(f"*/{FILE_NAMES[2]}"))) == 2 + solutions


def test_a_complete_handout_gets_new_lessons_and_solutions_only_on_request(
    course, workspace, update
):
    update(solutions=False)
    write_course(course, "v2", lesson_count=4)
    update()
    assert (workspace / "notebooks" / FILE_NAMES[3]).exists()
    assert not (workspace / "solutions").exists()
    update(solutions=True)
    assert len(list_notebooks("solutions", workspace)) == 4
    assert "Remove it" in update(solutions=False)


def test_deleting_the_solutions_directory_makes_a_handout(course, workspace, update):
    update()
    shutil.rmtree(workspace / "solutions")
    write_course(course, "v2", lesson_count=4)
    update()
    assert not (workspace / "solutions").exists()


def test_work_in_the_checkout_is_copied_once_and_never_handed_out(
    course, workspace, update, tmp_path
):
    replace_text(course / EXERCISES, "x = ...", "x = 42")
    (course / "exercises/data.csv").write_text("a,b")
    originals = read_files(course / "exercises")
    assert f"Copied your {EXERCISES}" in update()
    assert "x = 42" in (workspace / EXERCISES).read_text()
    assert (workspace / "exercises/data.csv").read_text() == "a,b"
    assert read_files(course / "exercises") == originals
    (workspace / "exercises/data.csv").unlink()
    assert "Copied" not in update()
    update(tmp_path / "other")
    assert "x = ..." in (tmp_path / "other" / EXERCISES).read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{\n<<<<<<< Updated upstream\n"cells": []', "git conflict markers"),
        (b'{"cells": [', "not valid JSON"),
        (b'{"cells": [{"source": 1}], "metadata": {}}', "not a notebook"),
    ],
)
def test_a_damaged_notebook_is_left_alone_with_cause_and_remedy(workspace, update, content, cause):
    update()
    (workspace / EXERCISES).write_bytes(content)
    report = update()
    assert cause in report
    assert "--restore 01" in report
    assert (workspace / EXERCISES).read_bytes() == content


@pytest.mark.parametrize("content", ['{"files":[[1,2]]}', "{", "", "[]", '{"format":2}'])
def test_a_damaged_record_is_rebuilt(workspace, update, content):
    update(solutions=False)
    (workspace / RECORD_NAME).write_text(content)
    assert "rebuilt" in update()
    assert "rebuilt" not in update()
    assert not (workspace / "solutions").exists()


def test_a_newer_record_and_an_unknown_lesson_are_refused(workspace, update):
    update()
    with pytest.raises(ValueError, match="no lesson '77'"):
        update(restore_lessons=["77"])
    (workspace / RECORD_NAME).write_text('{"format": 3}')
    with pytest.raises(ValueError, match="Upgrade the course"):
        update()


def test_a_save_during_the_update_is_not_overwritten(course, workspace, update, monkeypatch):
    update()
    write_course(course, "v2")
    plan_update = workspace_module.plan_update

    def plan_then_save(*arguments):
        plan = plan_update(*arguments)
        replace_text(workspace / EXERCISES, "x = ...", "x = 42")
        return plan

    with monkeypatch.context() as patch:
        patch.setattr(workspace_module, "plan_update", plan_then_save)
        assert f"{EXERCISES} was not written" in update()
    update()
    assert "x = 42" in (workspace / EXERCISES).read_text()
    assert "Task v2" in (workspace / EXERCISES).read_text()


@pytest.mark.parametrize("is_first_start", [True, False])
def test_an_update_killed_before_any_rename_is_completed_by_the_next(
    course, workspace, update, tmp_path, monkeypatch, is_first_start
):
    """Files change only by renaming, so the renames enumerate every state that a kill can leave."""
    if not is_first_start:
        update()
    replace_text((course if is_first_start else workspace) / EXERCISES, "x = ...", "x = 42")
    if not is_first_start:
        write_course(course, "v2")
    workspace.mkdir(exist_ok=True)
    snapshot = shutil.copytree(workspace, tmp_path / "snapshot")
    update()
    expected = read_files(workspace)
    replace = Path.replace

    for allowed_count in itertools.count():
        shutil.rmtree(workspace)
        shutil.copytree(snapshot, workspace)
        counter = itertools.count()

        def replace_or_exit(source, target, counter=counter, allowed_count=allowed_count):
            if next(counter) >= allowed_count:
                raise SystemExit
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_exit)
            try:
                update()
                break
            except SystemExit:
                pass
        assert "Kept" not in update()
        actual = read_files(workspace)
        assert actual | {RECORD_NAME: b""} == expected | {RECORD_NAME: b""}
        assert json.loads(actual[RECORD_NAME]) == json.loads(expected[RECORD_NAME])
    assert allowed_count > 10


def test_a_format_1_workspace_gets_the_current_course_and_keeps_its_answer(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    with zipfile.ZipFile(FORMAT_1_ARCHIVE) as archive:
        archive.extractall(old)
    copy_course(old)
    copy_course(new)
    for path in new.glob("*/*.ipynb"):
        name = path.relative_to(new).as_posix()
        expected = read_sources(path)
        if name == EXERCISES:
            expected["ad11e299"] = "three_distances = [11, 7, 6]"
        assert list(read_sources(old / name).items()) == list(expected.items())
    assert "output_type" not in (old / LESSON).read_text()


def test_the_table_of_released_cells_matches_the_release():
    try:
        expected = compute_released_cells()
    except subprocess.CalledProcessError, FileNotFoundError:
        pytest.skip("needs the git history")
    assert json.loads(RELEASED_CELLS_PATH.read_bytes()) == expected


@pytest.mark.parametrize("argument", [None, "."])
@pytest.mark.parametrize(
    "current", [".", "exercises", DEFAULT_NAME, f"{DEFAULT_NAME}/notebooks", f"{DEFAULT_NAME}/docs"]
)
def test_the_workspace_is_found_from_inside(
    course, workspace, update, monkeypatch, current, argument
):
    update()
    monkeypatch.chdir(course / current)
    assert find_workspace(argument and Path(argument)) == workspace.resolve()


def test_a_new_directory_is_used_as_given(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_workspace(None) == tmp_path.resolve() / DEFAULT_NAME
    assert find_workspace(course / "handout") == course.resolve() / "handout"
    with pytest.raises(ValueError, match="course's source"):
        copy_course(COURSE_DIRECTORY)


def test_option_values_go_to_jupyterlab_and_name_no_directory(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr(learner, "start_lab", lambda *arguments: calls.append(arguments))
    assert main(["lab", "--ServerApp.port", "8890"]) == 1
    assert "--ServerApp.port=VALUE" in capsys.readouterr().err
    assert main(["lab", "--port", "8890", "--no-browser"]) == 0
    assert calls == [(tmp_path.resolve() / DEFAULT_NAME, ["--port=8890", "--no-browser"])]
    assert [path.name for path in tmp_path.iterdir()] == [DEFAULT_NAME]


def test_an_update_does_not_import_nbformat(tmp_path):
    """That import alone takes longer than a whole update."""
    script = (
        "import sys; from mlcourse.__main__ import main; "
        "main(sys.argv[1:]); print('nbformat' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "lab", tmp_path, "--copy-only"]
    assert subprocess.check_output(command, text=True).split()[-1] == "False"
