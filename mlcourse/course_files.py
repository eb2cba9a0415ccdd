"""The course's files, in the form in which a workspace receives them."""

from pathlib import Path

from mlcourse.content import COURSE_DIRECTORY, list_notebooks, read_course_json
from mlcourse.exercise_notebooks import compute_fingerprint, create_exercises
from mlcourse.merge_base import compute_source_base, load_released_base
from mlcourse.notebook_json import (
    KERNELSPEC,
    Notebook,
    NotebookFormatError,
    clear_outputs,
    create_cell,
    parse_notebook,
)
from mlcourse.routes import ROUTES

PROGRESS_NOTEBOOK = "progress.ipynb"
PROGRESS_INTRODUCTION = """\
# Your progress

1. Save your exercise notebooks, with **File → Save All**. Only saved answers are counted.
2. Click the code cell below, and press **Shift+Enter**.

The list shows the lessons of one route. To choose a route, run its line from this table in the \
code cell. The choice is remembered.

An "unmarked" task is checked like any other, but it is not part of a class's grade.

| Route | For | Line to run |
|---|---|---|
"""
PROGRESS_CODE = "from mlcourse.progress_report import show_progress\n\nshow_progress()"


def load_documents(course_directory: Path = COURSE_DIRECTORY) -> dict[str, bytes]:
    paths = sorted(course_directory.glob("docs/*.md"))
    return {f"docs/{path.name}": path.read_bytes() for path in paths}


def load_notebooks(course_directory: Path = COURSE_DIRECTORY) -> dict[str, Notebook]:
    """Lessons without outputs, blank exercises, solutions and the progress notebook."""
    notebooks = {}
    for path in list_notebooks("solutions", course_directory):
        lesson = read_course_json(course_directory / "notebooks" / path.name)
        lesson["cells"] = [clear_outputs(cell) for cell in lesson["cells"]]
        notebooks[f"notebooks/{path.name}"] = lesson
        notebooks[f"solutions/{path.name}"] = read_course_json(path)
        notebooks[f"exercises/{path.name}"] = _load_exercises(course_directory, path)
    notebooks[PROGRESS_NOTEBOOK] = _create_progress_notebook()
    return notebooks


def _load_exercises(course_directory: Path, solutions_path: Path) -> Notebook:
    """Read the stored blank exercises. Generate them if that file is not blank.

    A checkout's file may hold a learner's work, or be left over from version 0.1.0.
    """
    path = course_directory / "exercises" / solutions_path.name
    if is_blank_exercise_file(path) and _equals_release(path) == _equals_release(solutions_path):
        notebook = parse_notebook(path.read_bytes())
        return notebook | {"cells": [clear_outputs(cell) for cell in notebook["cells"]]}
    return create_exercises(read_course_json(solutions_path))


def _equals_release(path: Path) -> bool:
    cells = parse_notebook(path.read_bytes())["cells"]
    return compute_source_base(cells) == load_released_base(f"{path.parent.name}/{path.name}")


def is_blank_exercise_file(path: Path) -> bool:
    """Whether `path` is a generated exercise notebook whose text was not edited."""
    try:
        notebook = parse_notebook(path.read_bytes())
    except NotebookFormatError, FileNotFoundError:
        return False
    expected = notebook["metadata"].get("mlcourse", {}).get("fingerprint")
    return expected == compute_fingerprint(notebook["cells"])


def _create_progress_notebook() -> Notebook:
    rows = [
        f'| {route.title} | {route.audience} | `show_progress(route="{name}")` |'
        for name, route in ROUTES.items()
    ]
    return {
        "cells": [
            create_cell("markdown", "introduction", PROGRESS_INTRODUCTION + "\n".join(rows)),
            create_cell("code", "show-progress", PROGRESS_CODE),
        ],
        "metadata": {"kernelspec": KERNELSPEC},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
