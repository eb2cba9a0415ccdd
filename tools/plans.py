"""Rewrite the minutes in the teaching plans, and the table of routes in the learner's guide."""

import re
from collections.abc import Iterable
from functools import cache

from mlcourse.content import list_notebooks, read_notebook
from mlcourse.routes import ROUTES
from tools.files import ROOT, write_if_changed
from tools.minutes import compute_core_minutes

WEEK_ROW = re.compile(r"^(\| \d+ \| (\[.*?) \|) \d+ \| \d+ \|", re.M)
HALF_DAY_ROW = re.compile(r"^(\| Day .*? \| (.*?) \| (.*?) \|) \d+ \|", re.M)
ROUTE_ROWS = re.compile(r"(?<=\| Hours \|\n\|---\|---\|---\|--:\|\n)(\|.*\n)+")


@cache
def read_minutes(directory_name: str) -> dict[str, int]:
    paths = list_notebooks(directory_name)
    return {path.name[:2]: compute_core_minutes(read_notebook(path)) for path in paths}


def sum_minutes(numbers: Iterable[str], directory_name: str) -> int:
    return sum(read_minutes(directory_name)[number] for number in numbers)


def parse_links(text: str) -> list[str]:
    return re.findall(r"\[(\d\d)\]", text)


def render_week(row: re.Match[str]) -> str:
    numbers = parse_links(row[2])
    return f"{row[1]} {sum_minutes(numbers, 'notebooks')} | {sum_minutes(numbers, 'solutions')} |"


def render_half_day(row: re.Match[str]) -> str:
    lesson_minutes = sum_minutes(parse_links(row[2]), "notebooks")
    return f"{row[1]} {lesson_minutes + sum_minutes(parse_links(row[3]), 'solutions')} |"


def render_route_rows() -> str:
    rows = []
    for name, route in ROUTES.items():
        minutes = sum(sum_minutes(route.lesson_numbers, d) for d in ("notebooks", "solutions"))
        rows.append(f"| {route.title} | `{name}` | {route.format_lessons()} | {minutes / 60:.0f} |")
    return "\n".join(rows) + "\n"


def write_plans() -> None:
    teaching, learning = ROOT / "docs" / "teaching.md", ROOT / "docs" / "learning.md"
    text = WEEK_ROW.sub(render_week, teaching.read_text())
    write_if_changed(teaching, HALF_DAY_ROW.sub(render_half_day, text))
    write_if_changed(learning, ROUTE_ROWS.sub(render_route_rows(), learning.read_text()))
