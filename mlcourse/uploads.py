"""Group a class's files by the student who handed them in. An ambiguous layout is an error."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from mlcourse.file_tree import (
    ArchiveLimits,
    Tree,
    extract_archive,
    flatten_tree,
    is_workspace_tree,
    read_directory,
)
from mlcourse.platform_names import (
    ParsedName,
    extract_student_name,
    is_receipt,
    normalize_name,
    parse_platform_names,
    remove_suffixes,
)
from mlcourse.submissions import Notebook, SubmittedFile, identify_lessons, read_submitted_notebook

CLASS_ARCHIVE_LIMITS = ArchiveLimits(max_bytes=4_000_000_000, max_file_count=100_000)
STUDENT_ARCHIVE_LIMITS = ArchiveLimits(max_bytes=500_000_000, max_file_count=10_000)
CLASS_DIRECTORY_NAME = re.compile(r"(?i)submissions|submitted")
MAX_NAME_BYTES = 255
ROOT = PurePosixPath()
YEAR = re.compile(r"20\d\d")


@dataclass
class Upload:
    """The files under one name and one platform id."""

    student: str
    platform: str = ""
    platform_id: str = ""
    files: list[SubmittedFile] = field(default_factory=list)


class UploadCollector:
    """After `collect`, `uploads` holds the students' files and `ignored_names` the others."""

    def __init__(self, temporary_directory: Path, student_directories: bool = False) -> None:
        self.ignored_names: list[str] = []
        self._uploads: dict[tuple[str, str, str], Upload] = {}
        self._temporary_directory = temporary_directory
        self._student_directories = student_directories
        self._archive_errors: dict[Path, str] = {}

    @property
    def uploads(self) -> list[Upload]:
        return list(self._uploads.values())

    def collect(self, source: Path) -> None:
        tree = self._expand_archives(self._read_source(source))
        source_name = remove_suffixes(source.resolve().name)
        if is_workspace_tree(tree):
            tree = {source_name: tree}
        elif source.is_file() and list(tree) == [source_name]:  # a compressed directory
            subtree = tree[source_name]
            if isinstance(subtree, dict) and self._find_possible_students(subtree, is_alone=True):
                tree = subtree
        self._collect_class(tree, ROOT)

    def _read_source(self, source: Path) -> Tree:
        if source.is_dir():
            return read_directory(source)
        if not source.is_file():
            raise ValueError(f"{source} does not exist. Name a directory or a zip archive.")
        try:
            return extract_archive(source, self._temporary_directory, CLASS_ARCHIVE_LIMITS)
        except ValueError as error:
            raise ValueError(
                f"Cannot read {source}: {error}. Name a directory that holds the submissions."
            ) from None

    def _expand_archives(self, tree: Tree) -> Tree:
        """Replace each zip archive that holds a notebook by its content. Others may be data."""
        expanded = dict(tree)
        for name, node in tree.items():
            if isinstance(node, dict):
                expanded[name] = self._expand_archives(node)
            elif name.lower().endswith(".zip") and node.is_file() and not node.is_symlink():
                try:
                    content = extract_archive(
                        node, self._temporary_directory, STUDENT_ARCHIVE_LIMITS
                    )
                except ValueError as error:
                    self._archive_errors[node] = str(error)
                    continue
                if self._holds_notebook(name, content):
                    expanded[name] = content
        return expanded

    def _collect_class(self, tree: Tree, directory: PurePosixPath) -> None:
        parsed_names = parse_platform_names(tree)
        self._reject_ambiguous_canvas_names(tree, parsed_names)
        student_trees = {}
        for name, node in tree.items():
            if name in parsed_names:
                self._add_platform_entry(parsed_names[name], node, directory)
            elif isinstance(node, dict) and self._is_class_directory(name, node):
                self._collect_class(node, directory / _make_portable(name))
            elif isinstance(node, dict):
                # Beside a platform's files, a directory without notebooks belongs to its index.
                is_index = bool(parsed_names) or name.endswith("_files")
                if is_index and not self._holds_notebook(name, node):
                    self.ignored_names.append(name)
                else:
                    student_trees[name] = node
            elif not is_receipt(name):
                self._add_ungrouped_file(name, node)
        if not parsed_names and not self._student_directories:
            self._reject_ambiguous_directories(student_trees)
        for name, subtree in student_trees.items():
            is_archive = name.lower().endswith(".zip")
            student = _derive_student_name(name) if is_archive else name
            self._add_files(Upload(student), self._list_files(name, subtree))

    def _is_class_directory(self, name: str, tree: Tree) -> bool:
        if self._student_directories or is_workspace_tree(tree):
            return False
        if CLASS_DIRECTORY_NAME.fullmatch(remove_suffixes(name)):
            return True
        # One student's directory can also hold a file that a platform named.
        students = {parsed.student for parsed in parse_platform_names(tree).values()}
        return len(students) > 1

    def _add_platform_entry(
        self, parsed: ParsedName, node: Path | Tree, directory: PurePosixPath
    ) -> None:
        directory /= _make_portable(parsed.upload)
        files = self._list_files(parsed.file_name or "upload", node, directory)
        if parsed.platform == "Canvas" and isinstance(node, Path):
            # Canvas turns a second upload of helpers.py into helpers-1.py.
            original_name = re.sub(r"-\d+(?=\.(py|csv|tsv|xlsx|npy|npz)$)", "", parsed.file_name)
            if original_name != parsed.file_name:
                files += self._list_files(original_name, node, directory)
        self._add_files(Upload(parsed.student, parsed.platform, parsed.platform_id), files)

    def _add_ungrouped_file(self, name: str, path: Path) -> None:
        files = self._list_files(name, path)
        try:
            notebook = read_submitted_notebook(files[0])
            is_submission = bool(notebook and _identify_assignments(notebook, name))
        except ValueError, OSError:
            is_submission = files[0].has_notebook_suffix or path in self._archive_errors
        if is_submission:
            self._add_files(Upload(_derive_student_name(name)), files)
        else:
            self.ignored_names.append(name)

    def _add_files(self, upload: Upload, files: list[SubmittedFile]) -> None:
        upload.student = unicodedata.normalize("NFC", upload.student)
        key = (normalize_name(upload.student), upload.platform, upload.platform_id)
        self._uploads.setdefault(key, upload).files += files

    def _list_files(
        self, name: str, node: Path | Tree, directory: PurePosixPath = ROOT
    ) -> list[SubmittedFile]:
        return [
            SubmittedFile(
                path,
                directory.joinpath(*map(_make_portable, relative_name.parts)),
                self._archive_errors.get(path),
            )
            for relative_name, path in flatten_tree({name: node})
        ]

    def _holds_notebook(self, name: str, tree: Tree) -> bool:
        return any(file.has_notebook_suffix for file in self._list_files(name, tree))

    def _find_lesson_numbers(self, name: str, node: Path | Tree) -> set[str]:
        numbers = set()
        for file in self._list_files(name, node):
            with suppress(ValueError, OSError):
                if notebook := read_submitted_notebook(file):
                    numbers |= _identify_assignments(notebook, file.name.name)
        return numbers

    def _find_possible_students(self, tree: Tree, is_alone: bool = False) -> list[str]:
        """Return the names in `tree` if they could be students: each has the same lesson."""
        lessons_by_name: dict[str, set[str]] = {}
        names = {name: normalize_name(extract_student_name(name)) for name in tree}
        if is_workspace_tree(tree) or len(set(names.values()) - {""}) < 2:
            return []
        for name, student in names.items():
            if student and (numbers := self._find_lesson_numbers(name, tree[name])):
                # If the class has no other directory, any two subdirectories could be students.
                if is_alone and isinstance(tree[name], dict):
                    numbers.add("any")
                lessons_by_name.setdefault(student, set()).update(numbers)
        counts = Counter(number for numbers in lessons_by_name.values() for number in numbers)
        return list(lessons_by_name) if max(counts.values(), default=0) > 1 else []

    def _reject_ambiguous_directories(self, trees: dict[str, Tree]) -> None:
        """Raise a ValueError if every directory could as well hold a class as one student."""
        trees = {name: tree for name, tree in trees.items() if self._holds_notebook(name, tree)}
        interpretations = []
        for name, tree in trees.items():
            interpretations.append(
                (name, self._find_possible_students(tree, is_alone=len(trees) == 1))
            )
            if not interpretations[-1][1]:
                return
        for name, students in interpretations:
            raise ValueError(
                f"{name} can be one student, or hold the students {', '.join(students[:3])}. "
                f"If it is one student, add --student-directories. If not, grade {name} itself."
            )

    def _reject_ambiguous_canvas_names(
        self, tree: Tree, parsed_names: dict[str, ParsedName]
    ) -> None:
        """Raise a ValueError for names like ml_2027_1001_ann, which only resemble Canvas's."""
        trees: dict[tuple[str, str], Tree] = {}
        for name, parsed in parsed_names.items():
            if parsed.platform == "Canvas":
                subtree = trees.setdefault((parsed.student, parsed.platform_id), {})
                subtree[parsed.file_name] = tree[name]
        id_counts = Counter(platform_id for _, platform_id in trees)
        for (student, platform_id), subtree in trees.items():
            # Canvas gives each student a different id, so a year or a shared id is suspect.
            is_unlikely_id = (
                len(trees) == 1 or id_counts[platform_id] > 1 or YEAR.fullmatch(platform_id)
            )
            if (
                platform_id
                and is_unlikely_id
                and (students := self._find_possible_students(subtree))
            ):
                raise ValueError(
                    f"The files {student}_{platform_id}_* can be from one Canvas student, "
                    f"{student}, or from the students {', '.join(students[:3])}. Move each "
                    "student's files into a directory named after the student."
                )


def _identify_assignments(notebook: Notebook, file_name: str) -> set[str]:
    numbers = {lesson.number for lesson in identify_lessons(notebook, file_name)}
    return numbers | {"homework"} if notebook.is_homework else numbers


def _derive_student_name(file_name: str) -> str:
    return extract_student_name(file_name) or re.sub(r"-Copy\d+$", "", remove_suffixes(file_name))


def _make_portable(name: str) -> str:
    """Return a path component that stays below its parent on every platform."""
    name = re.sub(r'[<>:"/\\|?*\0-\x1f]', "_", name)
    name = name.encode(errors="replace")[-MAX_NAME_BYTES:].decode(errors="ignore")
    return "_" if name and not name.strip(". ") else name
