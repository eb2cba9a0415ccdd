"""`mlcourse nbgrader`: the exercises as nbgrader source assignments."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.files import find_unchanged_outputs, write_outputs
from mlcourse.content import (
    Lesson,
    is_explanation,
    load_lessons,
    match_check_call,
    remove_course_links,
)
from mlcourse.grade_report import select_counted_tasks

CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "mlcourse"\n'
# The cell depends on no name and no display setting that a student's code can have changed.
GRADED_CELL = """from mlcourse.nbgrader_check import assert_correct

assert_correct("{id}", {name})"""


def export_course(output_directory: Path, count_unmarked: bool = False) -> str:
    """Write the assignments, and return a summary."""
    lessons = load_lessons().values()
    files = {"nbgrader_config.py": CONFIG}
    for lesson in lessons:
        assignment = create_assignment(lesson, count_unmarked)
        files[f"source/{lesson.stem}/{lesson.stem}.ipynb"] = nbformat.writes(assignment)
    # nbgrader takes every notebook in a directory, so an edited one must get no second version.
    unchanged_paths = find_unchanged_outputs(output_directory, "nbgrader").values()
    kept_names = [
        name
        for name, text in files.items()
        if (path := output_directory / name).is_file()
        and path not in unchanged_paths
        and path.read_bytes() != text.encode()
    ]
    files = {name: text for name, text in files.items() if name not in kept_names}
    report = write_outputs(output_directory, files, "nbgrader", keep=kept_names)
    lines = [f"{output_directory}: {len(lessons)} assignments.", *report.messages]
    lines += [
        f"Kept your {name}. For a new copy, move it and run this again." for name in kept_names
    ]
    return "\n".join(lines)


def create_assignment(lesson: Lesson, count_unmarked: bool) -> NotebookNode:
    counted_ids = {task.id for task in select_counted_tasks(lesson, count_unmarked)}
    notebook = nbformat.from_dict(lesson.solutions)
    notebook.cells = [cell for cell in notebook.cells if not is_explanation(cell)]
    notebook.cells[0].source = notebook.cells[0].source.replace("# Solutions", "# Exercises", 1)
    for cell in notebook.cells:
        is_answer = "### BEGIN SOLUTION" in cell.source
        metadata = {
            "schema_version": 3,
            "grade_id": f"cell-{cell.id}",
            "grade": False,
            "task": False,
            "solution": is_answer,
            "locked": not is_answer,
        }
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            cell.source = remove_course_links(cell.source)
        if (call := match_check_call(cell)) and call["id"] in counted_ids:
            cell.source = GRADED_CELL.format_map(call.groupdict())
            grade_id = f"exercise-{call['id'].replace('.', '-')}"
            metadata |= {"grade_id": grade_id, "grade": True, "points": 1}
        cell.metadata["nbgrader"] = metadata
    return notebook
