"""The project's root directory, and atomic writes of generated files."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.files import write_atomically

ROOT = Path(__file__).resolve().parent.parent


def write_if_changed(path: Path, content: NotebookNode | str) -> bool:
    text = content if isinstance(content, str) else nbformat.writes(content) + "\n"
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return False
    write_atomically(path.parent, {path.name: text})
    return True
