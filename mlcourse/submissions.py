"""Read a student's files. An exercise notebook is recognised by its content, not by its name."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from mlcourse.content import Lesson, load_lessons
from mlcourse.file_tree import flatten_tree, read_directory
from mlcourse.notebook_json import CONFLICT_MARKER

MAX_NOTEBOOK_BYTES = 100_000_000
MAX_ATTACHMENT_BYTES = 100_000_000  # in total, for one notebook
MAX_ATTACHMENT_COUNT = 1000
MAX_UNUSED_FILE_NOTES = 10
TASK_MENTION = re.compile(r"""(?:^## |\b(?:check|assert_correct)\(\s*["'])(\d\d\.\d+)\b""", re.M)
TURN_MENTION = re.compile(r"""\bcheck\(\s*["']\d\d\.T\d""")
HOMEWORK_CODE = re.compile(r"""(?:Homework code: `|homework_code': ')([0-9a-f]{8}-\d+)""")
HOMEWORK_MENTION = re.compile(r"""^(?:check\(["']H\d|answer_\d+ *=)""", re.M)
LESSON_TITLE = re.compile(r"# \d\d · ")


@dataclass(frozen=True)
class Cell:
    id: str
    is_code: bool
    source: str


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    version: object  # the course's entry in the metadata

    @cached_property
    def task_ids(self) -> Counter[str]:
        return Counter(item for cell in self.cells for item in TASK_MENTION.findall(cell.source))

    @cached_property
    def homework_code(self) -> str | None:
        """From the metadata or, because some editors discard that, from the text."""
        texts = [str(self.version), *(cell.source for cell in self.cells)]
        return next((match[1] for text in texts if (match := HOMEWORK_CODE.search(text))), None)

    @property
    def is_homework(self) -> bool:
        has_mention = any(HOMEWORK_MENTION.search(cell.source) for cell in self.cells)
        return bool(self.homework_code) or (has_mention and not self.task_ids)

    @property
    def is_lesson(self) -> bool:
        if self.cells and LESSON_TITLE.match(self.cells[0].source):
            return len(self.task_ids) < 2  # more means that the exercises were pasted into it
        return not self.task_ids and any(TURN_MENTION.search(cell.source) for cell in self.cells)


@dataclass(frozen=True)
class SubmittedFile:
    path: Path
    name: PurePosixPath  # relative to the student's other files, without a platform's prefix
    error: str | None = None  # why it cannot be read, if that is already known

    @property
    def has_notebook_suffix(self) -> bool:
        return self.name.suffix.lower() == ".ipynb"


@dataclass(frozen=True)
class Submission:
    """One notebook, to be graded for one lesson."""

    file: SubmittedFile
    lesson: Lesson
    notebook: Notebook
    attachments: list[SubmittedFile] = field(default_factory=list)


@dataclass
class StudentFiles:
    submissions: list[Submission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damaged_file_names: list[str] = field(default_factory=list)
    has_other_homework: bool = False  # one that this run does not grade


def list_student_files(directory: Path) -> list[Path]:
    """List one student's files. In a copy of the course, leave out the solutions and the docs."""
    return [path for _, path in flatten_tree(read_directory(directory))]


def name_files(paths: list[Path]) -> list[SubmittedFile]:
    """Name each file by its path below the directory that holds them all."""
    paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (must not follow links)
    root = os.path.commonpath(path.parent for path in paths) if paths else ""
    return [SubmittedFile(path, PurePosixPath(path.relative_to(root).as_posix())) for path in paths]


def read_student_files(files: list[SubmittedFile], homework: Lesson | None = None) -> StudentFiles:
    """Find the exercise notebooks, or those of `homework`. Their code can read the other files."""
    student = StudentFiles()
    exercises, attachments, unused_notes = [], [], []
    for file in files:
        prefix = f"{file.name.name} was not graded:"
        try:
            notebook = read_submitted_notebook(file)
        except (ValueError, OSError) as error:
            student.notes.append(f"{prefix} {error}.")
            student.damaged_file_names.append(file.name.name)
            continue
        if notebook and notebook.is_lesson:
            unused_notes.append(f"{prefix} it is a lesson. Hand in the notebook from exercises/.")
        elif notebook and (lessons := _select_lessons(notebook, file.name.name, homework)):
            exercises += [(file, lesson, notebook) for lesson in lessons]
        else:
            attachments.append(file)
            student.has_other_homework |= bool(notebook and notebook.is_homework)
            unused_notes.append(f"{prefix} {_explain_unused_file(notebook, homework)}.")
    attachments, omitted = _limit_attachments(attachments)
    student.submissions = [Submission(*exercise, attachments) for exercise in exercises]
    if not exercises:
        student.notes += unused_notes[:MAX_UNUSED_FILE_NOTES]
    elif omitted:
        student.notes.append(
            f"{len(omitted)} of the files, such as {omitted[-1].name.name}, were not available to "
            f"the notebooks: the limit is {MAX_ATTACHMENT_BYTES // 10**6} MB in "
            f"{MAX_ATTACHMENT_COUNT} files."
        )
    return student


def _select_lessons(notebook: Notebook, file_name: str, homework: Lesson | None) -> list[Lesson]:
    if not homework:
        return identify_lessons(notebook, file_name)
    code = notebook.homework_code or homework.number
    return [homework] if notebook.is_homework and code.startswith(homework.number) else []


def _explain_unused_file(notebook: Notebook | None, homework: Lesson | None) -> str:
    is_homework = notebook and notebook.is_homework
    if homework and is_homework:
        return f"it belongs to another homework than {homework.title}"
    if homework:
        return f"it is not a notebook of the homework {homework.title}"
    if is_homework:
        return "it is homework, which is graded with --homework"
    return "it is not one of the course's exercise notebooks"


def _limit_attachments(
    files: list[SubmittedFile],
) -> tuple[list[SubmittedFile], list[SubmittedFile]]:
    """Return the smallest files that fit within the limits, and the rest."""
    files = sorted(files, key=lambda file: file.path.stat().st_size)
    total_bytes = 0
    for index, file in enumerate(files):
        total_bytes += file.path.stat().st_size
        if total_bytes > MAX_ATTACHMENT_BYTES or index == MAX_ATTACHMENT_COUNT:
            return files[:index], files[index:]
    return files, []


def read_submitted_notebook(file: SubmittedFile) -> Notebook | None:
    """Return None for a file of another type. Raise a ValueError for an unreadable notebook."""
    if file.error:
        raise ValueError(file.error)
    if file.path.is_symlink() or not file.path.is_file():
        raise ValueError("it is a link or a special file")
    is_too_large = file.path.stat().st_size > MAX_NOTEBOOK_BYTES
    if not file.has_notebook_suffix and (is_too_large or not _starts_like_json(file.path)):
        return None
    if is_too_large:
        raise ValueError(f"it is larger than {MAX_NOTEBOOK_BYTES // 10**6} MB. Clear its outputs")
    data = file.path.read_bytes()
    try:
        # Not nbformat: only the sources matter, and a flaw elsewhere must not cost marks.
        return parse_submitted_notebook(json.loads(data))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        if file.has_notebook_suffix:
            raise ValueError(_describe_damage(data, error)) from None
        return None


def parse_submitted_notebook(content: dict) -> Notebook:
    cells = [_parse_cell(cell) for cell in content["cells"]]
    metadata = content.get("metadata")
    return Notebook(cells, metadata.get("mlcourse") if isinstance(metadata, dict) else None)


def _starts_like_json(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"{" in stream.read(16)


def _parse_cell(cell: dict) -> Cell:
    source = re.sub(r"\r\n?", "\n", "".join(cell.get("source") or ""))
    return Cell(str(cell.get("id")), cell.get("cell_type") == "code", source)


def _describe_damage(data: bytes, error: Exception) -> str:
    if not data.strip():
        return "it is empty. Save the notebook again"
    if CONFLICT_MARKER.search(data):
        return "it holds Git conflict markers (<<<<<<<). Resolve the conflict in a text editor"
    if isinstance(error, UnicodeError):
        return "it is damaged, or its encoding is not UTF-8. Save it again from JupyterLab"
    return "it is damaged, or it is not a notebook. Save it again from JupyterLab"


def identify_lessons(notebook: Notebook, file_name: str) -> list[Lesson]:
    """Return the lessons whose exercises the notebook holds: several, if they were pasted in."""
    if notebook.is_lesson:
        return []
    lessons = load_lessons()
    task_counts = Counter(task_id[:2] for task_id in notebook.task_ids if task_id[:2] in lessons)
    if not task_counts:
        return find_lessons_in_names([file_name])[:1]
    # One mention of another lesson's task is a reference or a typing error.
    min_count = min(2, max(task_counts.values()))
    return [lessons[number] for number, count in task_counts.items() if count >= min_count]


def find_lessons_in_names(file_names: Iterable[str]) -> list[Lesson]:
    text = "/".join(file_names).lower()
    return [lesson for lesson in load_lessons().values() if lesson.stem in text]
