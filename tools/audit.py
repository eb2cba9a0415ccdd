"""Faults that a stored notebook can have while nbval passes it. Each function yields messages."""

import json
import re
import symtable
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlcourse.content import extract_prose, is_explanation, match_check_call
from mlcourse.exercise_notebooks import SOLUTION, strip_solutions
from mlcourse.statements import find_used_globals

LOCAL_PATH = re.compile(r"/(?:home|Users|root|tmp|work)/|\b[A-Z]:\\\\Users|site-packages")
LINK = re.compile(r"\]\((?!https?:|mailto:)([^)\s#]*)(?:#([^)\s]*))?\)")
MAX_NOTEBOOK_BYTES = 650_000


def is_drawing(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(re.search(r"plots\.(show|slider)\(", cell.source))


def find_unexecuted_cells(notebook: NotebookNode) -> Iterator[str]:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for number, cell in enumerate(code, start=1):
        if cell.execution_count != number:
            yield f"code cell {number} was not run in order: use python -m tools.execute"


def find_storage_faults(notebook: NotebookNode) -> Iterator[str]:
    if "widgets" in notebook.metadata:
        yield "widget state is stored"
    if len(nbformat.writes(notebook)) > MAX_NOTEBOOK_BYTES:
        yield f"larger than {MAX_NOTEBOOK_BYTES:,} bytes"
    for cell in notebook.cells:
        if "execution" in cell.metadata:
            yield f"cell {cell.id} stores timestamps"
        skips = re.findall(r"(?i)nbval[-_]\w+|raises-exception", f"{cell.metadata} {cell.source}")
        is_timing = "perf_counter" in cell.source or "seconds" in cell.source
        if skips and not (is_timing and skips == ["nbval-ignore"]):
            yield f"cell {cell.id} disables nbval, which only a cell that prints a timing may do"
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if output.output_type == "error" or output.get("name") == "stderr":
                yield f"cell {cell.id} stores an error or a warning"
            if LOCAL_PATH.search(json.dumps([output.get("text"), data.get("text/plain")])):
                yield f"cell {cell.id} stores a local path"
            for kind in data:
                if kind.startswith("image/") and not output.metadata.get(kind, {}).get("alt"):
                    yield f"cell {cell.id} has a figure without alternative text: use plots.show"


def find_steps_in_drawings(notebook: NotebookNode) -> Iterator[str]:
    """A cell that draws is folded, so no visible calculation may depend on it."""
    drawing_names: set[str] = set()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        scope = symtable.symtable(cell.source, cell.id, "exec")
        defined_names = {
            s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()
        }
        if is_drawing(cell):
            drawing_names |= defined_names
        else:
            drawing_names -= defined_names
            for name in sorted(drawing_names & find_used_globals(scope)):
                yield f"cell {cell.id} needs {name}, which is defined in a cell that draws"


def find_broken_links(markdown: str, path: Path) -> Iterator[str]:
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`|\$\$.*?\$\$", "", markdown)
    for target, anchor in LINK.findall(prose):
        file = path.parent / target if target else path
        if not file.exists():
            yield f"{target} does not exist"
        elif anchor and _make_slug(anchor) not in _list_anchors(file):
            yield f"{target} has no heading {anchor}"


def find_stale_exercises(solutions: NotebookNode, exercises: NotebookNode) -> Iterator[str]:
    if exercises != strip_solutions(solutions):
        yield "it differs from the output of python -m tools.make_exercises"


def find_leaked_answers(solutions: NotebookNode, exercises: NotebookNode) -> Iterator[str]:
    exercise_text = _collapse_whitespace(" ".join(cell.source for cell in exercises.cells))
    if any(cell.get("outputs") for cell in exercises.cells):
        yield "outputs are stored"
    after_check = False
    for cell in solutions.cells:
        hidden_texts = [block["answer"] for block in SOLUTION.finditer(cell.source)]
        if is_explanation(cell):
            hidden_texts.append(cell.source)
        if any(_collapse_whitespace(secret) in exercise_text for secret in hidden_texts):
            yield f"the answer or explanation in cell {cell.id} is in the exercise notebook"
        if cell.source.startswith(("## ", "Next: ")):
            after_check = False
        elif after_check and not is_explanation(cell):
            yield f"cell {cell.id} follows a check, but is not tagged as an explanation"
        after_check = after_check or bool(match_check_call(cell))


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def _make_slug(heading: str) -> str:
    return re.sub(r"[^\w-]", "", heading.strip().lower().replace(" ", "-"))


def _list_anchors(file: Path) -> set[str]:
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".ipynb":
        text = extract_prose(nbformat.reads(text, as_version=4))
    return {_make_slug(heading) for heading in re.findall(r"(?m)^#+ (.+)", text)}
