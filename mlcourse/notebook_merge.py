"""Three-way merge of the course's version of a notebook into a learner's, by cell id."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from mlcourse.cell_analysis import (
    find_defined_names,
    find_used_names,
    map_answer_cells_to_names,
    map_cells_to_tasks,
)
from mlcourse.merge_base import METADATA_KEY, Base, compute_base, format_base
from mlcourse.notebook_json import (
    Cell,
    Notebook,
    compute_digest,
    compute_source_digest,
    create_cell,
    get_source,
    is_code,
)

COURSE_METADATA_KEYS = {"tags", "jupyter", "slideshow"}
CONFLICT_NOTICE = (
    "**Course update.** You edited the cell above, and the course changed it too. Your version "
    "was kept. The course's new version follows. You can delete this note.\n\n"
    "{fence}{language}\n{source}\n{fence}"
)
RETAINED_COMMENT = "# Kept from an earlier version of the course, because your code uses {names}.\n"


class Restore(Enum):
    """Which of the course's cells come back after they were deleted from the local notebook."""

    PARTIAL_TASKS = auto()  # for a handout, where the teacher may have removed a whole task
    TASKS = auto()
    ALL = auto()


@dataclass
class MergeResult:
    notebook: Notebook
    conflict_ids: list[str]
    restored_task_ids: list[str]
    removed_task_ids: set[str]


def attach_base(course: Notebook) -> Notebook:
    """The course's notebook as it is first written to a workspace."""
    base_text = format_base(compute_base(course["cells"]))
    return course | {"metadata": course["metadata"] | {METADATA_KEY: base_text}}


def merge_notebook(
    local: Notebook,
    course: Notebook,
    base: Base,
    restore: Restore = Restore.TASKS,
    retain_definitions: bool = False,
) -> MergeResult:
    """Apply the changes from `base` to `course`. Every cell added or edited in `local` stays.

    With `retain_definitions`, a replaced cell also stays if the learner's code uses a name that
    only that cell defines.
    """
    new_base = compute_base(course["cells"])
    course_cells = {cell["id"]: cell for cell in course["cells"]}
    task_ids = map_cells_to_tasks(course["cells"])
    answer_names = map_answer_cells_to_names(course["cells"])
    delivered_answer_names = {i: name for i, name in answer_names.items() if i in base}
    local_cells = _identify_cells(local["cells"], new_base | base, delivered_answer_names)

    merged: dict[str, Cell] = {}
    superseded: dict[str, Cell] = {}
    learner_cells, conflict_ids = [], []
    for cell_id, cell in local_cells.items():
        digest = compute_source_digest(cell)
        old_digest, old_metadata_digest = base.get(cell_id, (None, None))
        new_digest, new_metadata_digest = new_base.get(cell_id, (None, None))
        if digest == old_digest != new_digest:
            superseded[cell_id] = cell
            continue
        if digest != new_digest:
            learner_cells.append(cell)
            if old_digest != new_digest:
                conflict_ids.append(cell_id)
        if cell_id in course_cells and old_metadata_digest != new_metadata_digest:
            cell = _update_metadata(cell, course_cells[cell_id])
        merged[cell_id] = cell

    omitted_ids = _find_omitted_ids(set(local_cells), base, new_base, task_ids, restore)
    restored_ids = base.keys() - local_cells.keys() - omitted_ids
    merged = {i: cell for i, cell in course_cells.items() if i not in omitted_ids} | merged

    retained: dict[str, Cell] = {}
    if retain_definitions and superseded:
        retained = _retain_definitions(superseded, learner_cells, list(merged.values()))
    notices = {
        cell_id: _create_conflict_notice(course_cells[cell_id])
        for cell_id in conflict_ids
        if cell_id in course_cells.keys() - answer_names and restore is not Restore.PARTIAL_TASKS
    }

    cells = []
    for cell_id in _merge_order(list(local_cells), list(base), list(course_cells)):
        cells += [group[cell_id] for group in (retained, merged, notices) if cell_id in group]
    metadata = local["metadata"] | {METADATA_KEY: format_base(new_base)}
    if "mlcourse" in course["metadata"]:  # the fingerprint of the blank exercises
        metadata["mlcourse"] = course["metadata"]["mlcourse"]
    minor_version = max(local.get("nbformat_minor", 0), 5)  # cell ids require format 4.5
    cells = list(_assign_unique_ids(cells).values())
    return MergeResult(
        local | {"cells": cells, "metadata": metadata, "nbformat_minor": minor_version},
        conflict_ids,
        list(dict.fromkeys(task_ids[i] for i in task_ids if i in restored_ids)),
        {task_ids[i] for i in omitted_ids & task_ids.keys()},
    )


def _assign_unique_ids(cells: list[Cell]) -> dict[str, Cell]:
    cells_by_id: dict[str, Cell] = {}
    for cell in cells:
        cell_id = cell.get("id")
        while not isinstance(cell_id, str) or cell_id in cells_by_id:
            cell_id = compute_digest([cell_id, len(cells_by_id)])
        cells_by_id[cell_id] = cell | {"id": cell_id}
    return cells_by_id


def _identify_cells(
    cells: list[Cell], known: Base, answer_names: dict[str, str]
) -> dict[str, Cell]:
    """Index `cells` by id, and give a course cell its id back if an editor replaced that.

    Such a cell is recognised by its text, or by defining the name of a missing answer. A blank
    restored beside a retyped answer could otherwise overwrite it when the notebook runs.
    """
    cells_by_id = _assign_unique_ids(cells)
    unknown = {i: cell for i, cell in cells_by_id.items() if i not in known}
    missing_ids = [cell_id for cell_id in known if cell_id not in cells_by_id]
    digests = {i: compute_source_digest(cell) for i, cell in unknown.items()}
    recovered_ids = {}
    for cell_id in missing_ids:
        matches = [i for i in unknown if digests[i] == known[cell_id].source]
        if not matches and (name := answer_names.get(cell_id)):
            matches = [i for i in reversed(unknown) if name in find_defined_names(unknown[i])]
        if matches:
            recovered_ids[matches[0]] = cell_id
            del unknown[matches[0]]
    return _assign_unique_ids(
        [cell | {"id": recovered_ids.get(i, i)} for i, cell in cells_by_id.items()]
    )


def _update_metadata(cell: Cell, course_cell: Cell) -> Cell:
    metadata = {k: value for k, value in cell["metadata"].items() if k not in COURSE_METADATA_KEYS}
    return cell | {"metadata": metadata | course_cell["metadata"]}


def _find_omitted_ids(
    local_ids: set[str], base: Base, new_base: Base, task_ids: dict[str, str], restore: Restore
) -> set[str]:
    """The ids of the course's cells that were deleted locally, and stay deleted."""
    if restore is Restore.ALL:
        return set()
    deleted_ids = (base.keys() & new_base.keys()) - local_ids
    other_ids = deleted_ids - task_ids.keys()
    if restore is Restore.TASKS:
        return {i for i in other_ids if base[i].source == new_base[i].source}
    removed_tasks = {task_ids[i] for i in deleted_ids & task_ids.keys()}
    removed_tasks -= {task_ids[i] for i in local_ids & task_ids.keys()}
    return other_ids | {i for i, task_id in task_ids.items() if task_id in removed_tasks}


def _retain_definitions(
    superseded: dict[str, Cell], learner_cells: list[Cell], merged_cells: list[Cell]
) -> dict[str, Cell]:
    """Copies of the `superseded` cells that `learner_cells` depend on, by their original ids."""
    required = set().union(*map(find_used_names, learner_cells))
    if not required:
        return {}
    defined = set().union(*map(find_defined_names, merged_cells))
    retained = {}
    # In reverse, because a retained cell may in turn depend on an earlier one.
    for cell_id, cell in reversed(superseded.items()):
        if names := (required - defined) & find_defined_names(cell):
            source = RETAINED_COMMENT.format(names=", ".join(sorted(names))) + get_source(cell)
            retained[cell_id] = create_cell("code", f"kept-{compute_digest(source)}", source)
            required |= find_used_names(cell)
    return retained


def _create_conflict_notice(course_cell: Cell) -> Cell:
    source = get_source(course_cell)
    fence = max(["``", *re.findall("`+", source)], key=len) + "`"
    language = "python" if is_code(course_cell) else "markdown"
    text = CONFLICT_NOTICE.format(fence=fence, language=language, source=source)
    return create_cell("markdown", f"update-{compute_digest(text)}", text)


def _merge_order(local_ids: list[str], base_ids: list[str], course_ids: list[str]) -> list[str]:
    """Order all ids. The local order of the course's cells stays unless the course changed it."""
    shared_ids = set(base_ids) & set(course_ids)
    order = course_ids
    if [i for i in base_ids if i in shared_ids] == [i for i in course_ids if i in shared_ids]:
        order = _interleave_ids([i for i in local_ids if i in course_ids], course_ids)
    return _interleave_ids(order, local_ids)


def _interleave_ids(primary: list[str], secondary: list[str]) -> list[str]:
    """Insert each id that `primary` lacks after the id that precedes it in `secondary`."""
    cell_ids = list(primary)
    index = 0
    for cell_id in secondary:
        if cell_id not in cell_ids:
            cell_ids.insert(index, cell_id)
        index = cell_ids.index(cell_id) + 1
    return cell_ids
