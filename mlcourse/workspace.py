"""Create and update a workspace: the learner's own copy of the course."""

import datetime
import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.files import write_atomically
from mlcourse.content import COURSE_DIRECTORY, list_notebooks
from mlcourse.course_files import is_blank_exercise_file
from mlcourse.update_plan import FileChange, UpdatePlan, get_lesson_number, plan_update
from mlcourse.workspace_paths import DEFAULT_NAME, is_course_source, is_workspace
from mlcourse.workspace_record import RECORD_NAME, WorkspaceRecord, write_record

BACKUP_DIRECTORY = ".mlcourse-backups"
ALL_LESSONS = "all"


@dataclass
class UpdateReport:
    directory: Path
    plan: UpdatePlan
    imported: list[str]
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)


def copy_course(
    directory: Path,
    solutions: bool | None = None,
    restore_lessons: Collection[str] = (),
    course_directory: Path = COURSE_DIRECTORY,
) -> UpdateReport:
    """Create the workspace, or merge the course into it. `solutions=None` keeps its setting."""
    if is_course_source(directory):
        raise ValueError(f"{directory} is the course's source. Name another directory.")
    restore_lessons = _validate_lessons(restore_lessons, course_directory)
    imported = []
    if not is_workspace(directory):
        # Without a record, an interrupted first copy would look like a selection of lessons.
        write_record(directory, WorkspaceRecord(solutions=solutions is not False))
    plan = plan_update(directory, solutions, restore_lessons, course_directory)
    if not plan.previous_files and not plan.record.is_handout:
        imported = _import_checkout_work(directory)
    if imported:
        plan = plan_update(directory, solutions, restore_lessons, course_directory)
    if plan.record_error:
        _write_backup(directory, RECORD_NAME, (directory / RECORD_NAME).read_bytes())

    report = UpdateReport(directory, plan, imported)
    for name, change in plan.changes.items():
        try:
            _apply_change(directory, name, change)
        except OSError as error:
            plan.errors[name] = f"{name} was not written ({error}). The next start tries again."
            # The record must go on describing the file that is on disk.
            plan.record.files.pop(name)
            if name in plan.previous_files:
                plan.record.files[name] = plan.previous_files[name]
        else:
            (report.added if change.previous is None else report.updated).append(name)
    write_record(directory, plan.record)
    return report


def _validate_lessons(numbers: Collection[str], course_directory: Path) -> set[str]:
    known = {get_lesson_number(path.name) for path in list_notebooks("solutions", course_directory)}
    if ALL_LESSONS in numbers:
        return known
    requested = {number.zfill(2) for number in numbers}
    if unknown := requested - known:
        raise ValueError(
            f"There is no lesson {min(unknown)!r} to restore. Give a number from {min(known)} "
            f"to {max(known)}, or {ALL_LESSONS!r}."
        )
    return requested


def _import_checkout_work(directory: Path) -> list[str]:
    """Copy what a learner changed or added in the enclosing checkout's `exercises/`."""
    checkout = directory.resolve().parent
    if directory.name != DEFAULT_NAME or not is_course_source(checkout):
        return []
    imported = []
    for path in sorted((checkout / "exercises").rglob("*")):
        name = path.relative_to(checkout).as_posix()
        is_generated = "/." in name or "/__pycache__/" in name
        if is_generated or not path.is_file() or (directory / name).exists():
            continue
        if path.suffix != ".ipynb" or not is_blank_exercise_file(path):
            write_atomically(directory, {name: path.read_bytes()})
            imported.append(name)
    return imported


def _apply_change(directory: Path, name: str, change: FileChange) -> None:
    path = directory / name
    if change.previous is not None:
        _write_backup(directory, name, change.previous)
    # A running JupyterLab may have saved the file since the plan was made.
    if (path.read_bytes() if path.exists() else None) != change.previous:
        raise OSError("another program changed it during the update")
    write_atomically(directory, {name: change.content})


def _write_backup(directory: Path, name: str, content: bytes) -> None:
    path = Path(BACKUP_DIRECTORY, datetime.date.today().isoformat(), name)
    digest = hashlib.sha256(content).hexdigest()[:8]  # keeps apart the backups of one day
    write_atomically(directory, {path.with_stem(f"{path.stem}.{digest}").as_posix(): content})


def format_update_report(report: UpdateReport) -> str:
    plan, directory = report.plan, report.directory
    lines = [f"{directory}: {len(report.added)} files added, {len(report.updated)} updated."]
    if report.updated:
        lines.append(f"The previous versions are in {directory / BACKUP_DIRECTORY}.")
    lines += [f"Copied your {name} into the workspace. Continue there." for name in report.imported]
    if plan.record_error:
        lines.append(
            f"{plan.record_error}, so it was rebuilt from the files. Your notebooks are not "
            "affected. Choose your route again if you had chosen one."
        )
    for name, location in plan.conflicts.items():
        lines.append(f"Kept your version of {name} ({location}), which the course also changed.")
    for name, task_ids in plan.restored_task_ids.items():
        lines.append(f"Restored the deleted cells of {', '.join(task_ids)} in {name}.")
    if numbers := sorted(set(map(get_lesson_number, plan.record.withheld))):
        lines.append(
            f"Notebooks of these lessons were removed from this copy: {', '.join(numbers)}. "
            f"To add them, use --restore {numbers[0]} or --restore {ALL_LESSONS}."
        )
    if plan.record.is_handout and (directory / "solutions").exists():
        lines.append(f"{directory / 'solutions'} exists. Remove it if students must not see it.")
    return "\n".join([*lines, *plan.errors.values()])
