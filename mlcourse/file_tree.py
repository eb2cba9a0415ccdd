"""Read a directory or a zip archive as one kind of tree, without the files that tools add."""

import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

type Tree = dict[str, Path | Tree]

IGNORED_NAMES = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
# In a copy of the course, these directories are not the student's work.
COURSE_DIRECTORIES = {"solutions", "docs", "checks", "course_lib", "mlcourse", "tests"}
MAX_DEPTH = 30
UTF8_NAME_FLAG = 0x800
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


@dataclass(frozen=True)
class ArchiveLimits:
    max_bytes: int  # unpacked
    max_file_count: int


def read_directory(directory: Path, depth: int = 0) -> Tree:
    """Links to directories are not followed, and virtual environments are left out."""
    tree: Tree = {}
    for path in sorted(directory.iterdir()):
        if _is_ignored(path.name):
            continue
        if path.is_symlink() or not path.is_dir():
            tree[path.name] = path
        elif depth < MAX_DEPTH and not (path / "pyvenv.cfg").exists():
            tree[path.name] = read_directory(path, depth + 1)
    return tree


def is_workspace_tree(tree: Tree) -> bool:
    return any(isinstance(tree.get(name), dict) for name in ("exercises", "notebooks"))


def flatten_tree(tree: Tree) -> Iterator[tuple[PurePosixPath, Path]]:
    """Yield the relative name and the path of each file that can be a student's work."""
    for name, node in tree.items():
        if isinstance(node, Path):
            yield PurePosixPath(name), node
        elif not (name in COURSE_DIRECTORIES and is_workspace_tree(tree)):
            yield from ((name / child, path) for child, path in flatten_tree(node))


def extract_archive(path: Path, temporary_directory: Path, limits: ArchiveLimits) -> Tree:
    """Extract into numbered files, so that no name in the archive is ever used as a path."""
    tree: Tree = {}
    directory = Path(tempfile.mkdtemp(dir=temporary_directory))
    try:
        with zipfile.ZipFile(path) as archive:
            members = [(_split_member_name(member), member) for member in archive.infolist()]
            members = [item for item in members if not any(map(_is_ignored, item[0]))]
            _validate_size([member for _, member in members], limits)
            for index, (parts, member) in enumerate(sorted(members, key=lambda item: item[0])):
                if member.filename.endswith(("/", "\\")):
                    _create_subtree(tree, parts)
                elif parts:
                    target = directory / str(index)
                    with archive.open(member) as source, target.open("wb") as destination:
                        shutil.copyfileobj(source, destination)
                    _create_subtree(tree, parts[:-1])[parts[-1]] = target
    except ZIP_ERRORS:
        raise ValueError("it is damaged, encrypted or not a zip archive") from None
    return tree


def _validate_size(members: list[zipfile.ZipInfo], limits: ArchiveLimits) -> None:
    # `zipfile` never yields more bytes than a member declares.
    total_bytes = sum(member.file_size for member in members)
    if total_bytes > limits.max_bytes or len(members) > limits.max_file_count:
        raise ValueError(
            f"it unpacks to {total_bytes // 10**6:,} MB in {len(members):,} files, and the limit "
            f"is {limits.max_bytes // 10**6:,} MB in {limits.max_file_count:,} files"
        )


def _split_member_name(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag
            name = name.encode("cp437").decode()
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    return parts[-MAX_DEPTH:]


def _create_subtree(tree: Tree, parts: list[str]) -> Tree:
    for part in parts:
        subtree = tree.setdefault(part, {})
        if isinstance(subtree, Path):
            raise ValueError(f"it holds both a file and a directory named {part}")
        tree = subtree
    return tree


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name in IGNORED_NAMES
