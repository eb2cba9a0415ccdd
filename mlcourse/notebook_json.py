"""Read and write notebooks as plain JSON. Importing nbformat takes longer than a whole update."""

import hashlib
import json
import re
from functools import lru_cache
from typing import Any

type Cell = dict[str, Any]
type Notebook = dict[str, Any]

KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
CONFLICT_MARKER = re.compile(rb"^(<{7}|>{7}) ", re.M)


class NotebookFormatError(ValueError):
    """The message completes a sentence that starts with the file's name."""


def parse_notebook(content: bytes) -> Notebook:
    if not content.strip():
        raise NotebookFormatError("is empty")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        if CONFLICT_MARKER.search(content):
            raise NotebookFormatError("contains git conflict markers (<<<<<<<)") from None
        raise NotebookFormatError(f"is not valid JSON ({error})") from None
    match notebook:
        case {"cells": list(cells), "metadata": dict()} if all(map(_is_cell, cells)):
            return notebook
    raise NotebookFormatError("is not a notebook in format 4")


def _is_cell(value: object) -> bool:
    match value:
        case {"cell_type": str(), "metadata": dict(), "source": str(lines) | list(lines)}:
            return all(isinstance(line, str) for line in lines)
    return False


def serialize_notebook(notebook: Notebook) -> bytes:
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    # backslashreplace writes a lone surrogate as its JSON escape.
    return f"{text}\n".encode(errors="backslashreplace")


def create_cell(cell_type: str, cell_id: str, source: str) -> Cell:
    lines = source.splitlines(keepends=True)
    return clear_outputs({"cell_type": cell_type, "id": cell_id, "metadata": {}, "source": lines})


def clear_outputs(cell: Cell) -> Cell:
    return cell | {"outputs": [], "execution_count": None} if is_code(cell) else cell


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def get_source(cell: Cell) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n")


def compute_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def compute_source_digest(cell: Cell) -> str:
    """Digest of the type and the text. Outputs, metadata and line endings do not affect it."""
    return _compute_text_digest(cell["cell_type"], get_source(cell))


@lru_cache(maxsize=2**14)  # an update asks for each cell's digest about four times
def _compute_text_digest(cell_type: str, source: str) -> str:
    return compute_digest([cell_type, source])
