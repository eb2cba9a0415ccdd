"""Decide what an update would write to a workspace. Nothing here changes a file."""

import codecs
import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from mlcourse.content import COURSE_DIRECTORY
from mlcourse.course_files import PROGRESS_NOTEBOOK, load_documents, load_notebooks
from mlcourse.merge_base import Base, compute_source_base, load_released_base, read_stored_base
from mlcourse.notebook_json import (
    Notebook,
    NotebookFormatError,
    clear_outputs,
    compute_source_digest,
    parse_notebook,
    serialize_notebook,
)
from mlcourse.notebook_merge import MergeResult, Restore, attach_base, merge_notebook
from mlcourse.workspace_paths import is_workspace
from mlcourse.workspace_record import RecordFormatError, WorkspaceRecord, read_record


@dataclass(frozen=True)
class FileChange:
    previous: bytes | None  # None if the file does not exist
    content: bytes


@dataclass
class UpdatePlan:
    """The dictionaries are keyed by path, relative to the workspace."""

    record: WorkspaceRecord  # as it will be after the update
    previous_files: dict[str, str]  # `record.files` before the update
    record_error: str | None = None
    changes: dict[str, FileChange] = field(default_factory=dict)
    conflicts: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    restored_task_ids: dict[str, list[str]] = field(default_factory=dict)
    removed_task_ids: dict[str, set[str]] = field(default_factory=dict)  # by a teacher


def get_lesson_number(name: str) -> str:
    return Path(name).name[:2]


def plan_update(
    directory: Path,
    solutions: bool | None = None,
    restore_lessons: Collection[str] = (),
    course_directory: Path = COURSE_DIRECTORY,
) -> UpdatePlan:
    notebooks = load_notebooks(course_directory)
    record, record_error = _load_record(directory, notebooks)
    if solutions is not None:
        record.solutions = solutions
    plan = UpdatePlan(record, dict(record.files), record_error)
    missing = [name for name in notebooks if not (directory / name).exists(follow_symlinks=False)]
    withheld = _find_withheld(directory, notebooks, missing, record, solutions is True)
    record.withheld = [name for name in withheld if get_lesson_number(name) not in restore_lessons]

    for name, notebook in notebooks.items():
        if name in missing:
            if name in record.withheld or (record.is_handout and name.startswith("solutions/")):
                continue
            plan.changes[name] = FileChange(None, serialize_notebook(attach_base(notebook)))
        else:
            restore = Restore.PARTIAL_TASKS if record.is_handout else Restore.TASKS
            if get_lesson_number(name) in restore_lessons or name == PROGRESS_NOTEBOOK:
                restore = Restore.ALL
            _plan_notebook(plan, directory, name, notebook, restore)
        record.files[name] = ""
    for name, content in load_documents(course_directory).items():
        _plan_document(plan, directory, name, content)
    return plan


def _load_record(directory: Path, notebooks: Collection[str]) -> tuple[WorkspaceRecord, str | None]:
    """Read the record. If it is lost or invalid, infer one that adds no lesson and no solution."""
    record, error_message = None, None
    try:
        record = read_record(directory)
    except RecordFormatError as error:
        error_message = str(error)
    if record is None and is_workspace(directory):
        missing = [name for name in notebooks if not (directory / name).exists()]
        has_solutions = any(n.startswith("solutions/") and n not in missing for n in notebooks)
        record = WorkspaceRecord(dict.fromkeys(notebooks, ""), has_solutions, withheld=missing)
    elif record and record.files and not (directory / "solutions").exists():
        record.solutions = False  # deleting the directory also makes a handout
    return record or WorkspaceRecord(), error_message


def _find_withheld(
    directory: Path,
    notebooks: dict[str, Notebook],
    missing: list[str],
    record: WorkspaceRecord,
    add_solutions: bool,
) -> list[str]:
    """The `missing` notebooks that were removed on purpose, as a teacher does for a class."""
    removed = [
        name
        for name in missing
        if name != PROGRESS_NOTEBOOK
        and (name in record.files or name in record.withheld)
        and not _has_renamed_copy(directory, name, notebooks)
    ]
    withheld = []
    for name in removed:
        file_name = Path(name).name
        is_whole_lesson = {f"notebooks/{file_name}", f"exercises/{file_name}"} <= set(removed)
        if name.startswith("solutions/"):
            if record.solutions and not add_solutions:
                withheld.append(name)
        elif record.is_handout or is_whole_lesson or name in record.withheld:
            withheld.append(name)

    # A teacher who selected the lessons has not selected those that the course added later.
    is_selection = record.is_handout and bool(withheld)
    for name in missing:
        is_new = name not in record.files and name != PROGRESS_NOTEBOOK
        if name.startswith("solutions/"):
            if record.solutions and f"exercises/{Path(name).name}" in withheld:
                withheld.append(name)
        elif is_selection and is_new:
            withheld.append(name)
    return sorted(set(withheld))


def _has_renamed_copy(directory: Path, name: str, notebooks: dict[str, Notebook]) -> bool:
    """Whether a notebook beside `name`, under another name, shares most of its cell ids."""
    known_ids = {cell["id"] for cell in notebooks[name]["cells"]} | load_released_base(name).keys()
    for path in (directory / name).parent.glob("*.ipynb"):
        if path.relative_to(directory).as_posix() in notebooks:
            continue
        try:
            cells = parse_notebook(path.read_bytes())["cells"]
        except NotebookFormatError, OSError:
            continue
        if 2 * sum(str(cell.get("id")) in known_ids for cell in cells) > len(cells):
            return True
    return False


def _plan_notebook(
    plan: UpdatePlan, directory: Path, name: str, course: Notebook, restore: Restore
) -> None:
    path = directory / name
    if path.is_symlink():
        return
    try:
        content = path.read_bytes()
        local = parse_notebook(content)
    except (NotebookFormatError, OSError) as error:
        cause = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else error
        option = "" if name == PROGRESS_NOTEBOOK else f" with --restore {get_lesson_number(name)}"
        plan.errors[name] = (
            f"{name} {cause}. Repair it in a text editor, or rename it and start the course "
            f"again{option} to get a new copy."
        )
        return

    base = read_stored_base(local)
    if base is None:
        base = _infer_base(name, local, course)
        if name.startswith("notebooks/"):
            # Format 1 lessons were delivered with their outputs, which answer the Predicts.
            released = {digests.source for digests in base.values()}
            local["cells"] = [
                clear_outputs(cell) if compute_source_digest(cell) in released else cell
                for cell in local["cells"]
            ]
    result = merge_notebook(local, course, base, restore, name.startswith("exercises/"))
    if result.notebook != local:
        plan.changes[name] = FileChange(content, serialize_notebook(result.notebook))
    if result.conflict_ids:
        plan.conflicts[name] = _describe_conflicts(result)
    plan.removed_task_ids[name] = result.removed_task_ids
    if result.restored_task_ids:
        plan.restored_task_ids[name] = result.restored_task_ids


def _infer_base(name: str, local: Notebook, course: Notebook) -> Base:
    """The base of a notebook from a format 1 workspace, or copied from the repository."""
    fingerprint = course["metadata"].get("mlcourse")
    if fingerprint and local["metadata"].get("mlcourse") == fingerprint:
        return compute_source_base(course["cells"])
    return load_released_base(name)


def _describe_conflicts(result: MergeResult) -> str:
    cells = enumerate(result.notebook["cells"], start=1)
    numbers = [str(number) for number, cell in cells if cell["id"] in result.conflict_ids]
    return f"{'cell' if len(numbers) == 1 else 'cells'} {', '.join(numbers)}"


def _plan_document(plan: UpdatePlan, directory: Path, name: str, content: bytes) -> None:
    """Replace a text file as a whole, unless it was edited."""
    path = directory / name
    recorded_digest, new_digest = plan.record.files.get(name), _compute_text_digest(content)
    if not path.exists(follow_symlinks=False):
        plan.changes[name] = FileChange(None, content)
    elif path.is_file() and not path.is_symlink():
        previous = path.read_bytes()
        # Format 1 recorded the digest of the exact bytes.
        digests = {_compute_text_digest(previous), hashlib.sha256(previous).hexdigest()}
        if new_digest not in digests and recorded_digest in digests:
            plan.changes[name] = FileChange(previous, content)
        elif new_digest not in digests | {recorded_digest}:
            plan.conflicts[name] = "the whole file"
    plan.record.files[name] = new_digest


def _compute_text_digest(content: bytes) -> str:
    return hashlib.sha256(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")).hexdigest()
