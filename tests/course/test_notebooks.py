"""The notebooks as they are stored. nbval, run beside these tests, checks that they reproduce."""

import re

import nbformat
import pytest

from course_lib.practice.catalog import list_lesson_numbers, load_exercises
from course_lib.practice.exercises import ChoiceExercise, MethodExercise
from mlcourse.content import extract_prose, has_tag, list_notebooks, match_check_call, read_notebook
from mlcourse.routes import ROUTES
from tools import audit, execute, lesson_audit, minutes, route_audit
from tools.files import ROOT


def parametrize_paths(*directory_names):
    paths = [path for name in directory_names for path in list_notebooks(name)]
    return pytest.mark.parametrize("path", paths, ids=[f"{p.parent.name}/{p.stem}" for p in paths])


def load_tasks(path):
    """The lesson's exercises, without its turns."""
    return {key: item for key, item in load_exercises(path.name[:2]).items() if ".T" not in key}


def collect_feedback(notebook):
    return {
        call["id"]: cell.outputs[-1].data["text/plain"]
        for cell in notebook.cells
        if (call := match_check_call(cell))
    }


def test_every_lesson_has_exercises_solutions_and_checks():
    lessons = [path.name for path in list_notebooks("notebooks")]
    assert [path.name for path in list_notebooks("solutions")] == lessons
    assert [path.name for path in list_notebooks("exercises")] == lessons
    assert list_lesson_numbers() == [name[:2] for name in lessons]


@parametrize_paths("notebooks", "solutions")
def test_stored_whole_and_clean(path):
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    assert [*audit.find_unexecuted_cells(notebook), *audit.find_storage_faults(notebook)] == []


@parametrize_paths("notebooks", "solutions", "exercises")
def test_links_lead_somewhere(path):
    assert list(audit.find_broken_links(extract_prose(read_notebook(path)), path)) == []


@parametrize_paths("notebooks", "solutions")
def test_stated_minutes_follow_the_formula(path):
    notebook = read_notebook(path)
    assert minutes.describe_minutes(notebook) in notebook.cells[0].source


@parametrize_paths("notebooks")
def test_lesson_follows_the_structure(path):
    notebook = read_notebook(path)
    assert list(lesson_audit.find_structure_faults(notebook)) == []
    assert minutes.compute_core_minutes(notebook) <= 70
    assert f"](../exercises/{path.name})" in extract_prose(notebook)


@parametrize_paths("notebooks")
def test_every_turn_is_stored_blank(path):
    turns = [cell for cell in read_notebook(path).cells if has_tag(cell, "turn")]
    ids = [key for key in load_exercises(path.name[:2]) if ".T" in key]
    assert len(turns) == len(ids) >= 2
    for turn_id, cell in zip(ids, turns):
        assert cell.outputs[-1].data["text/plain"].startswith(f"○ {turn_id}: not attempted.")


@parametrize_paths("notebooks")
def test_lesson_uses_only_what_precedes_it_on_each_route(path):
    for route in ROUTES.values():
        assert list(route_audit.find_unmet_dependencies(path, route.lesson_numbers)) == []


@parametrize_paths("notebooks", "solutions")
def test_notebook_imports_no_submodule(path):
    # Learners keep their copies, and a submodule may move.
    source = "\n".join(cell.source for cell in read_notebook(path).cells)
    assert re.findall(r"(?:from|import) course_lib\.\w+\.\w+", source) == []


@parametrize_paths("notebooks", "solutions")
def test_prose_uses_no_nickname(path):
    assert lesson_audit.find_nicknames(extract_prose(read_notebook(path))) == []


@parametrize_paths("notebooks", "solutions")
def test_prose_uses_no_idiom(path):
    assert lesson_audit.find_idioms(extract_prose(read_notebook(path))) == []


def test_parts_1_to_3_explain_each_numpy_name_in_the_lesson_that_first_uses_it():
    notebooks = [read_notebook(path) for path in list_notebooks("notebooks")[:16]]
    assert list(lesson_audit.find_unexplained_numpy_names(notebooks)) == []
    assert "array" in lesson_audit.find_unexplained_numpy_names(notebooks[1:])


@parametrize_paths("notebooks")
def test_a_reader_may_skim_the_cells_that_draw(path):
    assert list(audit.find_steps_in_drawings(read_notebook(path))) == []


@parametrize_paths("solutions")
def test_exercises_are_current_and_hold_no_answer(path):
    solutions, exercises = read_notebook(path), read_notebook(ROOT / "exercises" / path.name)
    assert [
        *audit.find_stale_exercises(solutions, exercises),
        *audit.find_leaked_answers(solutions, exercises),
    ] == []


@parametrize_paths("solutions")
def test_every_check_is_passed_by_its_solution(path):
    feedback = collect_feedback(read_notebook(path))
    assert list(feedback) == list(load_tasks(path))
    for exercise_id, text in feedback.items():
        assert text.startswith(f"✓ {exercise_id}: correct.")


@parametrize_paths("solutions")
def test_there_is_enough_to_practise_on(path):
    exercises = load_tasks(path).values()
    questions = sum(isinstance(exercise, ChoiceExercise) for exercise in exercises)
    min_tasks, min_questions = (3, 1) if path.name.startswith("00") else (5, 2)
    assert len(exercises) - questions >= min_tasks
    assert questions >= min_questions
    assert any(isinstance(exercise, MethodExercise) for exercise in exercises)


@parametrize_paths("exercises")
def test_run_all_on_the_blank_notebook_reads_as_not_attempted(path):
    notebook = execute.run_notebook(read_notebook(path), path.parent)
    feedback = collect_feedback(notebook)
    assert list(feedback) == list(load_tasks(path))
    for exercise_id, text in feedback.items():
        assert text.startswith(f"○ {exercise_id}: not attempted.")
    assert list(audit.find_storage_faults(notebook)) == []
