"""Grade a learner's notebooks, and cache the results until a notebook or the course changes."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import course_lib
from course_lib.files import write_atomically
from mlcourse.content import COURSE_DIRECTORY, Task, load_lessons
from mlcourse.notebook_json import (
    NotebookFormatError,
    compute_digest,
    compute_source_digest,
    parse_notebook,
)
lazy from mlcourse.grading import StudentResult, grade_submissions

CACHE_NAME = ".mlcourse-progress.json"


@dataclass
class LessonOutline:
    stem: str
    title: str
    tasks: list[Task]


@dataclass
class NotebookResult:
    feedback: dict[str, list[str]]  # [state, message] by task id
    notes: list[str]


@dataclass
class ProgressCache:
    course_digest: str
    lessons: dict[str, LessonOutline]
    results: dict[str, NotebookResult] = field(default_factory=dict)  # by `_compute_key`


def load_cache(directory: Path) -> ProgressCache:
    """Read the cache. A missing, invalid or stale one is replaced by one without results."""
    course_digest = _compute_course_digest()
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        data = json.loads((directory / CACHE_NAME).read_bytes())
        if data["course_digest"] == course_digest:
            lessons = {
                number: LessonOutline(**item | {"tasks": [Task(**task) for task in item["tasks"]]})
                for number, item in data["lessons"].items()
            }
            results = {key: NotebookResult(**item) for key, item in data["results"].items()}
            return ProgressCache(course_digest, lessons, results)
    lessons = {
        number: LessonOutline(lesson.stem, lesson.title, lesson.tasks)
        for number, lesson in load_lessons().items()
    }
    return ProgressCache(course_digest, lessons)


def save_cache(directory: Path, cache: ProgressCache) -> None:
    with suppress(OSError):  # progress must also work in a read-only workspace
        write_atomically(directory, {CACHE_NAME: json.dumps(asdict(cache))})


def grade_notebooks(
    paths: list[Path], support_paths: list[Path], timeout_seconds: float, cache: ProgressCache
) -> dict[Path, NotebookResult]:
    """Grade the `paths` that `cache` lacks, and update it. Answers may read `support_paths`."""
    context = [_compute_stat_digest(support_paths), timeout_seconds]
    keys = {path: _compute_key(path, context) for path in paths}
    cache.results = {key: cache.results[key] for key in keys.values() if key in cache.results}
    pending = {
        key: [path, *support_paths] for path, key in keys.items() if key not in cache.results
    }
    if pending:
        for key, result in grade_submissions(pending, timeout_seconds).items():
            cache.results[key] = _summarize_result(result, pending[key][0])
    return {path: cache.results[key] for path, key in keys.items()}


def _summarize_result(result: StudentResult, path: Path) -> NotebookResult:
    # Notes on the supporting files would be repeated for every notebook.
    summary = NotebookResult({}, [note for note in result.notes if note.startswith(path.name)])
    for lesson_result in result.lessons.values():
        summary.notes += lesson_result.notes
        for task_id, feedback in lesson_result.feedback.items():
            summary.feedback[task_id] = [feedback.state.value, feedback.message]
    return summary


def _compute_key(path: Path, context: object) -> str:
    """Running a notebook and saving it changes its outputs, but not its key."""
    try:
        cells = parse_notebook(path.read_bytes())["cells"]
    except NotebookFormatError, OSError:
        return compute_digest([_compute_stat_digest([path]), context])
    sources = [[cell.get("id"), compute_source_digest(cell)] for cell in cells]
    return compute_digest([path.name, sources, context])


def _compute_course_digest() -> str:
    code_directories = [Path(course_lib.__file__).parent, Path(__file__).parent]
    paths = [*COURSE_DIRECTORY.glob("solutions/*.ipynb"), *COURSE_DIRECTORY.glob("checks/*.py")]
    for directory in code_directories:
        paths += directory.rglob("*.py")
    return _compute_stat_digest(paths)


def _compute_stat_digest(paths: list[Path]) -> str:
    statuses = {str(path): path.stat() for path in paths if path.exists()}
    return compute_digest({name: [s.st_size, s.st_mtime_ns] for name, s in statuses.items()})
