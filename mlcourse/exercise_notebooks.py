"""Generate an exercise notebook from its solutions notebook."""

import copy
import hashlib
import json
import re

lazy import nbformat
lazy from nbformat import NotebookNode

from mlcourse.content import is_explanation, match_check_call
from mlcourse.notebook_json import Cell, Notebook, clear_outputs, get_source

SOLUTION = re.compile(
    r"^(?P<indent> *)### BEGIN SOLUTION\n(?P<answer>.*?)^ *### END SOLUTION$", re.M | re.S
)

HOW_TO = (
    "Run the cells in order with **Shift+Enter**. Replace each `...` with your answer and run that "
    "cell. Then run the `check` cell below it. You can try as many times as you want. If you need "
    'help, run `hint("{first}")` in a new cell, with the number of your exercise. Run it again to '
    "get the next hint."
)


def strip_solutions(solutions: Notebook) -> NotebookNode:
    """`create_exercises`, for callers that work with nbformat."""
    return nbformat.from_dict(create_exercises(solutions))


def create_exercises(solutions: Notebook) -> Notebook:
    """The notebook without its answers, explanations and outputs."""
    cells = [
        clear_outputs(cell) | {"source": get_source(cell)}
        for cell in solutions["cells"]
        if not is_explanation(cell)
    ]
    for cell, following in zip(cells, [*cells[1:], None]):
        if re.search(r"(?i)(BEGIN|END) SOLUTION", cell["source"]):
            cell["source"] = _strip_cell_solution(cell, following)
    cells[0]["source"] = cells[0]["source"].replace("# Solutions", "# Exercises", 1)
    first = next(call["id"] for call in map(match_check_call, cells) if call)
    how_to = HOW_TO.format(first=first)
    cells.insert(1, {"cell_type": "markdown", "id": "how-to", "metadata": {}, "source": how_to})
    version = {"format": 1, "fingerprint": compute_fingerprint(cells)}
    metadata = {**solutions["metadata"], "mlcourse": version}
    return copy.deepcopy({**solutions, "cells": cells, "metadata": metadata})


def _strip_cell_solution(cell: Cell, following: Cell | None) -> str:
    name = f"Cell {cell['id']}"
    call = match_check_call(following) if following else None
    if not call:
        raise ValueError(f'{name} holds a solution, so `check("NN.N", name)` must follow.')
    source, count = SOLUTION.subn(
        lambda block: (
            f"{block['indent']}return ...  # replace this line with your code"
            if block["indent"]
            else f"{call['name']} = ...  # your answer"
        ),
        cell["source"],
    )
    if count == 0 or "SOLUTION" in source:
        raise ValueError(f"{name} needs an ### END SOLUTION for each ### BEGIN SOLUTION.")
    return source


def compute_fingerprint(cells: list[Cell]) -> str:
    sources = json.dumps([get_source(cell) for cell in cells])
    return hashlib.sha256(sources.encode()).hexdigest()[:16]
