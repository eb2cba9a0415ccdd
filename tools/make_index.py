"""Rewrite the README's tables and figure, and the minutes in the docs, from the notebooks."""

import base64
import re

from mlcourse.content import has_tag, list_notebooks, read_notebook
from mlcourse.lesson_structure import get_title
from mlcourse.routes import ROUTES
from tools.files import ROOT, write_if_changed
from tools.minutes import compute_core_minutes
from tools.plans import write_plans

PARTS = {
    "00": "Distance and features",
    "04": "From text to vectors",
    "09": "Clustering",
    "16": "Fitting, kernels and projections",
    "21": "Learning with probabilities",
    "27": "Projects",
    "32": "Supervised learning in practice",
    "39": "From counting words to a chat model",
}
TABLE = re.compile(r"(<!-- (lessons|routes) -->\n).*?(?=<!-- /\2 -->)", re.S)
COVER = ROOT / "docs" / "cover.png"


def render_lesson_table() -> str:
    rows = ["| | Lesson | Minutes | Practice |", "|---|---|--:|---|"]
    for lesson in list_notebooks("notebooks"):
        number, name = lesson.name[:2], lesson.name
        if number in PARTS:
            rows.append(f"| | **Part {list(PARTS).index(number) + 1}. {PARTS[number]}** | | |")
        notebook = read_notebook(lesson)
        title = get_title(notebook).removeprefix(f"{number} · ")
        minutes = compute_core_minutes(notebook)
        practice = f"[exercises](exercises/{name}), [solutions](solutions/{name})"
        rows.append(f"| {number} | [{title}](notebooks/{name}) | {minutes} | {practice} |")
    return "\n".join(rows) + "\n"


def render_route_table() -> str:
    rows = ["| Route | For | Lessons, in order |", "|---|---|---|"]
    for route in ROUTES.values():
        rows.append(f"| {route.title} | {route.audience} | {route.format_lessons()} |")
    return "\n".join(rows) + "\n"


def render_readme() -> str:
    tables = {"lessons": render_lesson_table(), "routes": render_route_table()}
    return TABLE.sub(lambda match: match[1] + tables[match[2]], (ROOT / "README.md").read_text())


def extract_cover() -> bytes:
    """The figure of the cell tagged `cover` in the first lesson."""
    cells = read_notebook(list_notebooks("notebooks")[0]).cells
    (cell,) = (cell for cell in cells if has_tag(cell, "cover"))
    return base64.b64decode(cell.outputs[-1].data["image/png"])


if __name__ == "__main__":
    write_if_changed(ROOT / "README.md", render_readme())
    COVER.write_bytes(extract_cover())
    write_plans()
