"""Plan what to run, and when to check, in a notebook that may have been rearranged."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from mlcourse.content import Task, load_lessons, match_check_call
from mlcourse.exercise_notebooks import create_exercises
from mlcourse.statements import Statement, split_statements
from mlcourse.submissions import Cell, Submission, parse_submitted_notebook

MAX_CELL_COUNT = 1000


@dataclass(frozen=True, eq=False)
class RunStep:
    """Run one statement."""

    source: str


@dataclass(frozen=True, eq=False)
class CheckStep:
    task: Task
    inline_answer: str | None = None  # what `check` was given, if not the task's own name
    is_final: bool = False


type Step = RunStep | CheckStep


@dataclass(frozen=True, eq=False)
class CellPlan:
    label: str  # how a note refers to the cell
    steps: list[Step]
    task: Task | None = None  # the task that the cell answers
    fallback_steps: list[Step] = field(default_factory=list)  # the course's version of a given cell


@dataclass
class Plan:
    """`cells` is empty for an untouched notebook."""

    cells: list[CellPlan]
    notes: list[str]
    # Unmarked tasks that the notebook does not contain, as in one from an earlier version.
    absent_task_ids: list[str]


@dataclass(frozen=True)
class Template:
    """A lesson's exercise notebook, as the course hands it out."""

    cells: list[Cell]
    version: object
    tasks_by_cell_id: dict[str, Task]
    given_sources: dict[str, str]  # by cell id: the code cells that are no answer and no check
    blank_sources: set[str]  # of the statements in the answer cells
    imports: list[str]


@cache
def load_template(lesson_number: str) -> Template:
    lesson = load_lessons()[lesson_number]
    exercises = create_exercises(lesson.solutions)
    notebook = parse_submitted_notebook(exercises)
    calls = [match_check_call(cell) for cell in exercises["cells"]]
    tasks = {task.id: task for task in lesson.tasks}
    tasks_by_cell_id = {
        cell.id: tasks[call["id"]] for cell, call in zip(notebook.cells, calls[1:]) if call
    }
    code_cells = [cell for cell, call in zip(notebook.cells, calls) if cell.is_code and not call]
    return Template(
        cells=notebook.cells,
        version=notebook.version,
        tasks_by_cell_id=tasks_by_cell_id,
        given_sources={c.id: c.source for c in code_cells if c.id not in tasks_by_cell_id},
        blank_sources={
            statement.source
            for cell in code_cells
            for statement in split_statements(cell.source)
            if cell.id in tasks_by_cell_id
            and tasks_by_cell_id[cell.id].name in statement.bound_names
        },
        imports=[s.source for c in code_cells for s in split_statements(c.source) if s.is_import],
    )


def create_plan(submission: Submission, template: Template) -> Plan:
    tasks = [task for task in submission.lesson.tasks if _contains_task(submission, task, template)]
    absent_task_ids = [task.id for task in submission.lesson.tasks if task not in tasks]
    code_cells = _select_code_cells(submission.notebook.cells)
    notes = _describe_misplaced_answers(submission.notebook.cells, tasks)
    if not any(_may_answer(cell, tasks, template) for cell in code_cells):
        return Plan([], notes, absent_task_ids)

    notes += _describe_irregularities(code_cells, tasks, submission)
    restored_cells = _restore_given_cells(submission, template)
    if len(restored_cells) > len(submission.notebook.cells):
        notes.append("Cells that the course gave were missing, and were put back for grading.")
    cells = [_plan_cell(cell, tasks, template) for cell in _select_code_cells(restored_cells)]
    if len(cells) > MAX_CELL_COUNT:
        notes.append(f"Only the first {MAX_CELL_COUNT} code cells were run.")
    return Plan(cells[:MAX_CELL_COUNT], notes, absent_task_ids)


def _select_code_cells(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.is_code and cell.source.strip()]


def _contains_task(submission: Submission, task: Task, template: Template) -> bool:
    return (
        task.is_marked
        or task.id in submission.notebook.task_ids
        or any(template.tasks_by_cell_id.get(cell.id) == task for cell in submission.notebook.cells)
    )


def _is_blank(statement: Statement, tasks: list[Task], template: Template) -> bool:
    if statement.is_placeholder:
        return statement.bound_names <= {task.name for task in tasks}
    return statement.source in template.blank_sources


def _may_answer(cell: Cell, tasks: list[Task], template: Template) -> bool:
    """Return False only if the cell holds no answer, whichever version of the lesson it is from."""
    names = {task.id: task.name for task in tasks}
    return any(
        statement.is_opaque
        or cell.id in template.tasks_by_cell_id
        or not statement.bound_names.isdisjoint(names.values())
        or any(answer != names.get(task_id, answer) for task_id, answer in statement.check_calls)
        for statement in split_statements(cell.source)
        if not _is_blank(statement, tasks, template)
    )


def _plan_cell(cell: Cell, tasks: list[Task], template: Template) -> CellPlan:
    tasks_by_id = {task.id: task for task in tasks}
    steps: list[Step] = []
    for statement in split_statements(cell.source):
        # A leftover blank would overwrite an answer that another cell gave.
        if not statement.is_check_only and not _is_blank(statement, tasks, template):
            steps.append(RunStep(statement.source))
        for task_id, answer in statement.check_calls:
            if task := tasks_by_id.get(task_id):
                steps.append(CheckStep(task, None if answer == task.name else answer))

    defined_tasks = (task for task in tasks if _defines_answer(cell.source, task))
    task = template.tasks_by_cell_id.get(cell.id) or next(defined_tasks, None)
    first_line = cell.source.strip().splitlines()[0][:50]
    label = f"The cell for {task.id}" if task else f"The cell “{first_line}”"
    original = template.given_sources.get(cell.id, cell.source)
    fallback = () if original == cell.source else split_statements(original)
    return CellPlan(label, steps, task, [RunStep(statement.source) for statement in fallback])


def _restore_given_cells(submission: Submission, template: Template) -> list[Cell]:
    """Insert each deleted import or data cell after the cell that it follows in the template."""
    cells, insertion_index = list(submission.notebook.cells), 0
    missing_cells = []
    for original in template.cells:
        indexes = [index for index, cell in enumerate(cells) if _is_same_cell(cell, original)]
        if indexes:
            insertion_index = indexes[0] + 1
        elif original.id in template.given_sources:
            cells.insert(insertion_index, original)
            missing_cells.append(original)
            insertion_index += 1
    if submission.notebook.version == template.version:
        return cells

    # Another version of the lesson has its own given cells. Add only those that it needs.
    bound_names, used_names = _collect_names(submission.notebook.cells)
    for cell in reversed(missing_cells):
        provided_names, required_names = _collect_names([cell])
        if provided_names & (used_names - bound_names):
            used_names |= required_names
        else:
            cells.remove(cell)
    return cells


def _is_same_cell(cell: Cell, original: Cell) -> bool:
    is_same_source = cell.source.strip() == original.source.strip()
    return cell.is_code == original.is_code and (cell.id == original.id or is_same_source)


def _collect_names(cells: list[Cell]) -> tuple[set[str], set[str]]:
    """Return the global names that `cells` bind, and those that they use."""
    statements = [s for cell in _select_code_cells(cells) for s in split_statements(cell.source)]
    bound_names = {name for statement in statements for name in statement.bound_names}
    return bound_names, {name for statement in statements for name in statement.used_names}


def _describe_misplaced_answers(cells: list[Cell], tasks: list[Task]) -> list[str]:
    return [
        f"The answer to {task.id} is in a text cell, which is not run. Change its type to Code."
        for task in tasks
        for cell in cells
        if not cell.is_code and "```" not in cell.source and _defines_answer(cell.source, task)
    ]


def _describe_irregularities(
    code_cells: list[Cell], tasks: list[Task], submission: Submission
) -> list[str]:
    notes = []
    if any("### BEGIN SOLUTION" in cell.source for cell in code_cells):
        notes.append("It holds the markers of the published solutions.")
    statements = [statement for cell in code_cells for statement in split_statements(cell.source)]
    check_counts = Counter(task_id for s in statements for task_id, _ in s.check_calls)
    bound_names, _ = _collect_names(code_cells)
    for task in tasks:
        definition_count = sum(_defines_answer(cell.source, task) for cell in code_cells)
        if not definition_count and task.name not in bound_names:
            # A teacher can remove a whole task from the hand-out.
            if submission.lesson.is_homework or task.id in submission.notebook.task_ids:
                notes.append(f"No cell defines {task.name}, the answer to {task.id}.")
        elif check_counts[task.id] == 0:
            notes.append(f"The check of {task.id} was removed; the answer was still graded.")
        elif check_counts[task.id] > 1 or definition_count > 1:
            notes.append(f"More than one cell answers or checks {task.id}.")
    return notes


def _defines_answer(source: str, task: Task) -> bool:
    """Search the text, because a cell with a syntax error has no syntax tree."""
    return bool(re.search(rf"(?m)^((def|class) {task.name}\b|{task.name} *=[^=])", source))
