"""The course's own notebooks: where they are, and what each lesson asks."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

lazy import nbformat
lazy from nbformat import NotebookNode

from course_lib.practice.catalog import COURSE_DIRECTORY
from mlcourse.notebook_json import (
    Cell,
    Notebook,
    NotebookFormatError,
    get_source,
    is_code,
    parse_notebook,
)

CHECK_CALL = re.compile(r'check\("(?P<id>\d\d\.\d+)", (?P<name>\w+)\)')
COURSE_LINK = re.compile(r"\[([^\[\]]+)\]\((?!https?:)[^()\s]+\.(?:ipynb|md)(?:#[^()\s]*)?\)")
TASK_HEADING = re.compile(r"^## (?P<id>\d\d\.\d+) (?P<title>.+)", re.M)


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    name: str  # of the variable or function that holds the answer
    # A task added to a released lesson is unmarked, so that older notebooks keep their totals.
    is_marked: bool


@dataclass(frozen=True)
class Lesson:
    """A lesson's tasks, and the solutions notebook that defines them."""

    number: str
    stem: str
    title: str
    tasks: list[Task]
    solutions: Notebook
    is_homework: bool = False  # if so, `number` is the homework's id, and `solutions` is empty

    @property
    def marked_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_marked]


def list_notebooks(directory_name: str, root: Path = COURSE_DIRECTORY) -> list[Path]:
    """The course's notebooks in a directory, without the copies that JupyterLab makes of them."""
    paths = sorted((root / directory_name).glob("*.ipynb"))
    return [path for path in paths if re.fullmatch(r"\d\d_\w+", path.stem)]


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def read_course_json(path: Path) -> Notebook:
    """Read one of the course's notebooks without nbformat, whose import takes over a second."""
    try:
        return parse_notebook(path.read_bytes())
    except NotebookFormatError as error:
        raise ValueError(
            f"The course's own file {path} {error}. Copy it elsewhere if it holds your work. "
            "Then restore it with `git restore`, or install the course again."
        ) from None


def extract_prose(notebook: NotebookNode) -> str:
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def remove_course_links(markdown: str) -> str:
    """Replace each link to a course file by its text, for a page that is distributed alone."""
    return COURSE_LINK.sub(r"\1", markdown)


def match_check_call(cell: Cell) -> re.Match[str] | None:
    """The exercise id and the answer's name, if this cell does nothing but check one."""
    return CHECK_CALL.fullmatch(get_source(cell).strip()) if is_code(cell) else None


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def is_explanation(cell: Cell) -> bool:
    return has_tag(cell, "explanation")


@cache
def load_lessons() -> dict[str, Lesson]:
    return {path.name[:2]: _load_lesson(path) for path in list_notebooks("solutions")}


def _load_lesson(path: Path) -> Lesson:
    solutions = read_course_json(path)
    cells = solutions["cells"] = [
        cell | {"source": get_source(cell)} for cell in solutions["cells"]
    ]
    headings = {
        heading["id"]: (heading["title"], not has_tag(cell, "unmarked"))
        for cell in cells
        if cell["cell_type"] == "markdown"
        for heading in TASK_HEADING.finditer(cell["source"])
    }
    tasks = []
    for call in filter(None, map(match_check_call, cells)):
        if call["id"] not in headings:
            raise ValueError(
                f"{path} checks {call['id']}. Add the heading `## {call['id']} Title`."
            )
        task_title, is_marked = headings[call["id"]]
        tasks.append(Task(call["id"], task_title, call["name"], is_marked))
    title = cells[0]["source"].splitlines()[0].removeprefix("# Solutions ")
    return Lesson(path.name[:2], path.stem, title, tasks, solutions)
