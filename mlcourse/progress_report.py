"""Format progress as text for a terminal, or as HTML for `progress.ipynb`."""

import html
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

lazy from IPython.display import HTML, display

from course_lib.practice import State
from mlcourse.progress import (
    LessonProgress,
    Progress,
    TaskProgress,
    compute_progress,
    count_correct,
    find_next_task,
)
from mlcourse.workspace_paths import find_workspace

STATE_SYMBOLS = {State.CORRECT: "✓", State.NOT_YET: "✗", State.NOT_ATTEMPTED: "○"}


def show_progress(route: str | None = None, timeout_seconds: float = 10) -> None:
    """Display the enclosing workspace's progress in a notebook, and remember `route` if given."""
    directory = find_workspace(None)
    progress = compute_progress(directory, route, timeout_seconds)
    root = directory.relative_to(Path.cwd().resolve(), walk_up=True)
    display(HTML(format_progress_html(progress, root.as_posix())))


def format_progress_text(progress: Progress) -> str:
    lines = [f"Route: {progress.route.title}"]
    for lesson in progress.lessons:
        if lesson.is_started:
            lines.append(f"{lesson.title}: {_format_score([lesson])}")
            for state in STATE_SYMBOLS:
                if labels := [_format_label(item) for item in lesson.tasks if item.state is state]:
                    lines.append(f"    {state}: {', '.join(labels)}")
            lines += [f"    {note}" for note in lesson.notes]
    if numbers := [lesson.number for lesson in progress.lessons if not lesson.is_started]:
        lines.append(f"Not attempted: lessons {', '.join(numbers)}")
    next_step = _format_next_step(progress, lambda path, anchor: path, str)
    return "\n".join([*lines, *progress.notes, "", _format_total(progress), next_step])


def format_progress_html(progress: Progress, root: str = ".") -> str:
    """`root` is the workspace's path relative to the notebook that displays the result."""

    def format_link(path: str, anchor: str = "", label: str = "") -> str:
        url = quote(f"{root}/{path}") + (f"#{quote(anchor)}" if anchor else "")
        return f'<a href="{url}">{html.escape(label or path)}</a>'

    rows = []
    for lesson in progress.lessons:
        links = [
            format_link(
                item.path,
                _get_anchor(item),
                f"{STATE_SYMBOLS[item.state]}\xa0{_format_label(item)}",
            )
            for item in lesson.tasks
        ]
        notes = map(html.escape, lesson.notes if lesson.is_started else [])
        title = format_link(lesson.path, label=lesson.title)
        details = "<br>".join([" &ensp;".join(links), *notes])
        rows.append(_format_row("td", [title, _format_score([lesson]), details]))
    legend = ", ".join(f"{symbol} {state}" for state, symbol in STATE_SYMBOLS.items())
    paragraphs = [
        f"<b>{html.escape(progress.route.title)}</b>: {_format_total(progress)}",
        _format_next_step(progress, format_link, html.escape),
        *map(html.escape, progress.notes),
    ]
    header = _format_row("th", ["Lesson", "Correct", f"Tasks ({legend})"])
    table = f"<table><thead>{header}</thead><tbody>{''.join(rows)}</tbody></table>"
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs) + table


def _format_row(tag: str, cells: list[str]) -> str:
    content = "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{content}</tr>"


def _get_anchor(item: TaskProgress) -> str:
    """JupyterLab's id for the task's heading: the rendered text, with hyphens for spaces."""
    return f"{item.task.id} {item.task.title}".replace("`", "").replace(" ", "-")


def _format_label(item: TaskProgress) -> str:
    return item.task.id if item.task.is_marked else f"{item.task.id} (unmarked)"


def _format_score(lessons: list[LessonProgress], is_marked: bool = True) -> str:
    correct_count, task_count = count_correct(lessons, is_marked)
    return f"{correct_count} of {task_count}"


def _format_total(progress: Progress) -> str:
    total = f"{_format_score(progress.lessons)} correct."
    _, unmarked_count = count_correct(progress.lessons, is_marked=False)
    if unmarked_count:
        total += f" Unmarked tasks: {_format_score(progress.lessons, is_marked=False)} correct."
    return total


def _format_next_step(
    progress: Progress, format_link: Callable[[str, str], str], escape: Callable[[str], str]
) -> str:
    next_task = find_next_task(progress.lessons)
    if next_task is None:
        return "You have finished this route."
    lesson, item = next_task
    location = f"{item.task.id} in {format_link(item.path, _get_anchor(item))}"
    if item.state is State.NOT_YET:
        return f"Next: look again at {location}. {escape(item.message)}"
    if lesson.is_started:
        return f"Next: try {location}."
    return f"Next: read {format_link(lesson.path, '')}, then try {location}."
