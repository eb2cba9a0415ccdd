"""Find which task a cell belongs to, and which global names it defines and uses."""

import re
import symtable
import warnings
from collections.abc import Iterator

from mlcourse.content import TASK_HEADING, has_tag
from mlcourse.notebook_json import Cell, get_source, is_code

SETUP = "the setup code"
# Also matches the check of a lesson's turn, such as "01.T1".
ANY_CHECK_CALL = re.compile(r'^check\("(?P<id>\d\d\.T?\d+)", (?P<name>\w+)', re.M)
IPYTHON_COMMAND = re.compile(r"^( *)[%!].*", re.M)


def map_cells_to_tasks(cells: list[Cell]) -> dict[str, str]:
    """Map cell ids to task ids. A task spans from its heading, or its turn cell, to its check.

    In an exercise notebook, the remaining code cells map to `SETUP`.
    """
    has_headings = any(map(_is_task_heading, cells))
    task_ids: dict[str, str] = {}
    open_cell_ids: list[str] = []
    for cell in cells:
        if _is_task_heading(cell) or has_tag(cell, "turn"):
            open_cell_ids = [cell["id"]]
        elif open_cell_ids:
            open_cell_ids.append(cell["id"])
        if has_headings and is_code(cell):
            task_ids[cell["id"]] = SETUP
        if call := _find_check_call(cell):
            task_ids |= dict.fromkeys(open_cell_ids, call["id"])
            open_cell_ids = []
    return task_ids


def map_answer_cells_to_names(cells: list[Cell]) -> dict[str, str]:
    """Map the id of each cell that a learner fills in to the name that its check reads."""
    names = {}
    for previous, cell in zip(cells, cells[1:]):
        if call := _find_check_call(cell):
            answer_cell = cell if has_tag(cell, "turn") else previous
            names[answer_cell["id"]] = call["name"]
    return names


def _is_task_heading(cell: Cell) -> bool:
    return not is_code(cell) and bool(TASK_HEADING.search(get_source(cell)))


def _find_check_call(cell: Cell) -> re.Match[str] | None:
    return ANY_CHECK_CALL.search(get_source(cell)) if is_code(cell) else None


def find_defined_names(cell: Cell) -> set[str]:
    return {
        symbol.get_name()
        for symbol in _iterate_global_symbols(cell)
        if symbol.is_assigned() or symbol.is_imported()
    }


def find_used_names(cell: Cell) -> set[str]:
    return {symbol.get_name() for symbol in _iterate_global_symbols(cell) if symbol.is_referenced()}


def _iterate_global_symbols(cell: Cell) -> Iterator[symtable.Symbol]:
    """Yield nothing for a cell that is not valid Python, since such a cell cannot run either."""
    if not is_code(cell):
        return
    source = IPYTHON_COMMAND.sub(r"\1pass", get_source(cell))
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(source, "<cell>", "exec")]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return
    for table in tables:
        tables.extend(table.get_children())
        yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
