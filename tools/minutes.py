"""Write the minutes that a notebook states in its first cell."""

from nbformat import NotebookNode

from mlcourse.lesson_structure import split_core
from mlcourse.minutes import TIME_STATEMENT, compute_minutes


def compute_core_minutes(notebook: NotebookNode) -> int:
    return compute_minutes(split_core(notebook)[0])


def describe_minutes(notebook: NotebookNode) -> str:
    core, extensions = split_core(notebook)
    text = f"**Time:** about {compute_minutes(core)} minutes"
    if extensions:
        text += f", and {max(compute_minutes(extensions), 5)} more for the optional extensions"
    return f"{text}."


def update_minutes(notebook: NotebookNode) -> None:
    first_cell = notebook.cells[0]
    first_cell.source = TIME_STATEMENT.sub(describe_minutes(notebook), first_cell.source)
