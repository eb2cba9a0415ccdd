"""Measure a lesson's cells, and divide them into the core and the extensions."""

import re

from nbformat import NotebookNode


def count_words(markdown: str) -> int:
    return len(re.findall(r"\w+", re.sub(r"\]\(.*?\)|</?\w+>|\\\w+", " ", markdown)))


def count_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())


def is_folded(cell: NotebookNode) -> bool:
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def split_core(notebook: NotebookNode) -> tuple[list[NotebookNode], list[NotebookNode]]:
    """Return the cells before the first extension, and the rest."""
    for index, cell in enumerate(notebook.cells):
        if cell.source.startswith("## Extension: "):
            return notebook.cells[:index], notebook.cells[index:]
    return notebook.cells, []


def get_title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.splitlines()[0].removeprefix("# ")
