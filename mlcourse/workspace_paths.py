"""Find the workspace that a command refers to."""

from pathlib import Path

from mlcourse.content import COURSE_DIRECTORY, list_notebooks
from mlcourse.workspace_record import RECORD_NAME

DEFAULT_NAME = "ml-from-scratch"
CONTENT_DIRECTORIES = ("notebooks", "exercises", "solutions", "docs")


def is_course_source(directory: Path) -> bool:
    """Whether `directory` is the installed course, or any checkout of its repository."""
    is_checkout = (directory / "start.py").is_file() and (directory / "course_lib").is_dir()
    return is_checkout or directory.resolve() == COURSE_DIRECTORY


def is_workspace(directory: Path) -> bool:
    if (directory / RECORD_NAME).is_file():
        return True
    return any(
        (directory / subdirectory / path.name).is_file()
        for path in list_notebooks("solutions")
        for subdirectory in ("notebooks", "exercises")
    )


def find_workspace(directory: Path | None) -> Path:
    """Resolve a command's DIR argument. The result may not exist yet.

    None and the current directory mean the nearest enclosing workspace. A checkout means the
    workspace inside it. Any other directory means itself, unless it is one of a workspace's
    `CONTENT_DIRECTORIES`.
    """
    start = (directory or Path()).resolve()
    candidates = [start]
    if directory is None or (start == Path.cwd().resolve() and any(start.iterdir())):
        candidates += start.parents
    elif start.name in CONTENT_DIRECTORIES:
        candidates.append(start.parent)
    for candidate in candidates:
        if is_course_source(candidate):
            return candidate / DEFAULT_NAME
        if is_workspace(candidate):
            return candidate
    return start if directory else start / DEFAULT_NAME
