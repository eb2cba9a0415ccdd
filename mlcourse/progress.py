"""Compute a learner's progress along a route, and the next task."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from course_lib.practice import State
from mlcourse.content import Task
from mlcourse.course_files import PROGRESS_NOTEBOOK
from mlcourse.progress_cache import (
    LessonOutline,
    NotebookResult,
    grade_notebooks,
    load_cache,
    save_cache,
)
from mlcourse.results import STATE_RANKS
from mlcourse.routes import DEFAULT_ROUTE, ROUTES, Route
from mlcourse.submissions import list_student_files
from mlcourse.update_plan import UpdatePlan, plan_update
from mlcourse.workspace_paths import is_workspace
from mlcourse.workspace_record import RECORD_NAME, write_record


@dataclass
class TaskProgress:
    task: Task
    path: str  # of the notebook with the best answer, relative to the workspace
    state: State = State.NOT_ATTEMPTED
    message: str = ""


@dataclass
class LessonProgress:
    number: str
    title: str
    path: str  # of the lesson notebook, relative to the workspace
    tasks: list[TaskProgress]
    notes: list[str] = field(default_factory=list)

    @property
    def is_started(self) -> bool:
        return any(item.state is not State.NOT_ATTEMPTED for item in self.tasks)


@dataclass
class Progress:
    route: Route
    lessons: list[LessonProgress]
    notes: list[str]


def compute_progress(directory: Path, route_name: str | None, timeout_seconds: float) -> Progress:
    """Grade a workspace, or any directory of exercise notebooks. A workspace stores the route."""
    if route_name is not None and route_name not in ROUTES:
        raise ValueError(f"route={route_name!r} must be one of {', '.join(map(repr, ROUTES))}.")
    if not directory.is_dir():
        raise ValueError(
            f"There is no directory {directory}. Name your workspace, or start the course first "
            "with `python start.py` or `mlcourse lab`."
        )
    plan = plan_update(directory) if is_workspace(directory) else None
    notes = _describe_problems(plan) if plan else []
    if plan:
        route_name = _resolve_route(directory, plan, route_name)
    route = ROUTES.get(route_name or DEFAULT_ROUTE, ROUTES[DEFAULT_ROUTE])

    paths = list_student_files(directory) if plan else sorted(directory.glob("*.ipynb"))
    notebook_paths = [path for path in paths if path.suffix == ".ipynb"]
    if not plan and not notebook_paths:
        raise ValueError(f"There are no exercises in {directory}. Name your workspace.")
    cache = load_cache(directory)
    lesson_names = [f"notebooks/{outline.stem}.ipynb" for outline in cache.lessons.values()]
    excluded_names = [PROGRESS_NOTEBOOK, *lesson_names, *(plan.errors if plan else [])]
    excluded = {directory / name for name in excluded_names}
    results = grade_notebooks(
        [path for path in notebook_paths if path not in excluded],
        [path for path in paths if path.suffix != ".ipynb"],
        timeout_seconds,
        cache,
    )
    if plan:
        save_cache(directory, cache)

    results_by_name = {path.relative_to(directory).as_posix(): r for path, r in results.items()}
    for name, result in results_by_name.items():
        if not result.feedback and (not plan or name.startswith("exercises/")):
            notes += result.notes  # why the file was not graded
    lessons = [
        _combine_results(number, outline, results_by_name)
        for number in route.lesson_numbers
        if (outline := cache.lessons.get(number))
    ]
    return Progress(route, _drop_withheld(lessons, plan) if plan else lessons, notes)


def _drop_withheld(lessons: list[LessonProgress], plan: UpdatePlan) -> list[LessonProgress]:
    """Leave out the lessons and tasks that were removed from the workspace, unless attempted."""
    remaining = []
    for lesson in lessons:
        name = f"exercises/{Path(lesson.path).name}"
        removed_ids = plan.removed_task_ids.get(name, set())
        tasks = [
            item
            for item in lesson.tasks
            if item.state is not State.NOT_ATTEMPTED or item.task.id not in removed_ids
        ]
        if lesson.is_started or name not in plan.record.withheld:
            remaining.append(replace(lesson, tasks=tasks))
    return remaining


def _resolve_route(directory: Path, plan: UpdatePlan, route_name: str | None) -> str | None:
    if route_name is None:
        return plan.record.route
    # No update is applied here, so the record keeps its previous list of files.
    plan.record.route, plan.record.files = route_name, plan.previous_files
    write_record(directory, plan.record)
    return route_name


def _describe_problems(plan: UpdatePlan) -> list[str]:
    notes = list(plan.errors.values())
    if plan.record_error:
        notes.append(f"{plan.record_error}. The next start of the course rebuilds {RECORD_NAME}.")
    for name, task_ids in plan.restored_task_ids.items():
        if name.startswith("exercises/"):
            notes.append(
                f"Cells of {', '.join(task_ids)} were deleted from {name}. "
                "They come back blank at the next start of the course."
            )
    for name, change in plan.changes.items():
        if change.previous is None and name.startswith("exercises/"):
            notes.append(f"{name} is missing. The next start of the course adds a blank copy.")
    return notes


def _combine_results(
    number: str, outline: LessonOutline, results: dict[str, NotebookResult]
) -> LessonProgress:
    """Take the best answer to each task, from all the notebooks that hold the lesson's tasks."""
    file_name = f"{outline.stem}.ipynb"
    tasks = {task.id: TaskProgress(task, f"exercises/{file_name}") for task in outline.tasks}
    notes: list[str] = []
    answered_path = None
    for path, result in results.items():
        task_ids = tasks.keys() & result.feedback.keys()
        if task_ids:
            notes += result.notes
        for task_id in task_ids:
            state, message = result.feedback[task_id]
            if STATE_RANKS[State(state)] > STATE_RANKS[tasks[task_id].state]:
                tasks[task_id] = TaskProgress(tasks[task_id].task, path, State(state), message)
                answered_path = path
    for item in tasks.values():
        if answered_path and item.state is State.NOT_ATTEMPTED:
            item.path = answered_path  # the learner may work in a renamed copy
    lesson_path = f"notebooks/{file_name}"
    return LessonProgress(number, outline.title, lesson_path, list(tasks.values()), notes)


def count_correct(lessons: list[LessonProgress], is_marked: bool) -> tuple[int, int]:
    """The correct count and the total count of the marked, or of the unmarked, tasks."""
    tasks = [item for lesson in lessons for item in lesson.tasks]
    states = [item.state for item in tasks if item.task.is_marked == is_marked]
    return states.count(State.CORRECT), len(states)


def find_next_task(lessons: list[LessonProgress]) -> tuple[LessonProgress, TaskProgress] | None:
    """A wrong answer; else the first open task from the last started lesson on; else any other."""
    for lesson in lessons:
        for item in lesson.tasks:
            if item.state is State.NOT_YET:
                return lesson, item
    start = max((index for index, lesson in enumerate(lessons) if lesson.is_started), default=0)
    for lesson in lessons[start:] + lessons[:start]:
        for item in lesson.tasks:
            if item.state is not State.CORRECT:
                return lesson, item
    return None
