"""The base of a three-way merge: digests of the course's cells as last merged into a notebook.

The base is stored in the notebook's own metadata, so that one atomic write changes the cells and
their base together. It stays right after a killed update, after JupyterLab saves an older version
over the file, and in a copy that lost its hidden files.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mlcourse.notebook_json import Cell, Notebook, compute_digest, compute_source_digest

METADATA_KEY = "mlcourse_base"
# Notebooks of workspace format 1 store no base. tools/make_released_cells.py generates theirs.
RELEASED_CELLS_PATH = Path(__file__).with_name("released_cells.json")


class CellDigests(NamedTuple):
    source: str
    metadata: str = ""


type Base = dict[str, CellDigests]  # by cell id, in the course's order


def compute_base(cells: list[Cell]) -> Base:
    return {
        cell["id"]: CellDigests(compute_source_digest(cell), compute_digest(cell["metadata"]))
        for cell in cells
    }


def compute_source_base(cells: list[Cell]) -> Base:
    """A base without metadata digests, so that the next merge applies the course's metadata."""
    return {cell["id"]: CellDigests(compute_source_digest(cell)) for cell in cells}


def format_base(base: Base) -> str:
    """One string, because JupyterLab sorts the keys of an object and the order is needed."""
    entries = (":".join(filter(None, [cell_id, *digests])) for cell_id, digests in base.items())
    return " ".join(entries)


def parse_base(text: str) -> Base:
    entries = (entry.split(":") for entry in text.split() if ":" in entry)
    return {cell_id: CellDigests(*digests[:2]) for cell_id, *digests in entries}


def read_stored_base(notebook: Notebook) -> Base | None:
    text = notebook["metadata"].get(METADATA_KEY)
    return parse_base(text) if isinstance(text, str) else None


def load_released_base(relative_path: str) -> Base:
    """The base of a notebook of version 0.1.0, or an empty one if that version lacks the file."""
    return parse_base(_load_released_cells().get(relative_path, ""))


@cache
def _load_released_cells() -> dict[str, str]:
    return json.loads(RELEASED_CELLS_PATH.read_bytes())
