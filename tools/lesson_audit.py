"""The structure of a lesson: turns, Predicts, folded cells, extensions and slides."""

import math
import re
from collections.abc import Iterable, Iterator

from nbformat import NotebookNode

from mlcourse.content import has_tag
from mlcourse.lesson_structure import count_lines, count_words, is_folded, split_core
from tools.audit import is_drawing

FOLDED_TAGS = {"drawing", "turn-solution", "folded"}
SLIDE_TYPES = {"slide", "fragment", "notes", "skip"}
SLIDE_COUNTS = range(12, 31)
# A slide's height is estimated in lines of text.
MAX_SLIDE_LINES = 22
WORDS_PER_SLIDE_LINE = 12
FIGURE_LINES = 14
NICKNAMES = re.compile(r"(?i)\b(?:dials?|blame[sd]?|nudge[sd]?|knobs?|crow|snag)\b")
# "May not" can mean both "must not" and "might not".
IDIOMS = re.compile(
    r"(?i)\b(?:may not|stands? for|in place of|to within|finds? out|turns? off|from here on"
    r"|deal[st]? with|in turn|only just)\b"
)


def find_nicknames(markdown: str) -> list[str]:
    """Find metaphors used in place of a technical term. Code, such as answer names, is exempt."""
    return NICKNAMES.findall(re.sub(r"`[^`]*`", "", markdown))


def find_idioms(markdown: str) -> list[str]:
    """Find phrases that a reader with English as a second language cannot take literally."""
    return IDIOMS.findall(markdown)


def find_unexplained_numpy_names(notebooks: Iterable[NotebookNode]) -> Iterator[str]:
    """Yield each NumPy name that a core uses before any visible text or comment has named it."""
    explained_names: set[str] = set()
    for notebook in notebooks:
        used_names: set[str] = set()
        for cell in split_core(notebook)[0]:
            if is_folded(cell) or has_tag(cell, "predict-answer"):
                continue
            is_code = cell.cell_type == "code"
            explanations = re.findall(r"#.*" if is_code else r"`[^`]+`", cell.source)
            explained_names.update(re.findall(r"\w+", " ".join(explanations)))
            if is_code:
                used_names.update(re.findall(r"\bnp\.(?:\w+\.)*(\w+)", cell.source))
        yield from sorted(used_names - explained_names)


def find_structure_faults(notebook: NotebookNode) -> Iterator[str]:
    core, extensions = split_core(notebook)
    if sum(has_tag(cell, "turn") for cell in core) < 2:
        yield "the core needs at least two turns"
    if not any(cell.source.startswith("## Recap") for cell in core):
        yield "the core needs a section ## Recap"
    for cell in extensions:
        if cell.cell_type == "markdown" and re.search(r"(?m)^## (?!Extension: )", cell.source):
            yield f"cell {cell.id}: every section after the first extension must be an extension"
    for index, cell in enumerate(notebook.cells):
        following = notebook.cells[index + 1 :]
        faults = [
            *_find_folding_faults(cell),
            *_find_turn_faults(cell, following),
            *_find_predict_faults(cell, following),
        ]
        yield from (f"cell {cell.id}: {fault}" for fault in faults)
    yield from _find_slide_faults(notebook.cells)


def _find_folding_faults(cell: NotebookNode) -> Iterator[str]:
    if is_drawing(cell) and not is_folded(cell):
        yield "a cell that draws must be folded: use python -m tools.execute"
    # JupyterLab shows the first line of a folded cell.
    if is_folded(cell) and not cell.source.startswith("# "):
        yield "a folded cell must start with a comment"


def _find_turn_faults(cell: NotebookNode, following: list[NotebookNode]) -> Iterator[str]:
    if has_tag(cell, "turn"):
        call = re.search(r'check\("(\d\d\.T\d)", my_\w+\)\Z', cell.source)
        if not call:
            yield 'a turn must end with check("NN.TN", my_name)'
        elif not (
            following
            and has_tag(following[0], "turn-solution")
            and following[0].source.startswith(f"# Solution to {call[1]}")
        ):
            yield f"the next cell must be a turn-solution that starts # Solution to {call[1]}"
    elif cell.cell_type == "code" and re.search(r"\bmy_[a-z]", cell.source):
        yield "only a turn may use a name that starts with my_"


def _find_predict_faults(cell: NotebookNode, following: list[NotebookNode]) -> Iterator[str]:
    if ("**Predict.**" in cell.source) != has_tag(cell, "predict"):
        yield "a Predict, and nothing else, has the tag predict"
    if not has_tag(cell, "predict"):
        return
    for later in following:
        if not has_tag(later, "predict-result"):
            is_hidden = re.fullmatch(r"(?s)<details>.*</details>", later.source)
            if not (has_tag(later, "predict-answer") and is_hidden):
                yield "predict-result cells, then a predict-answer in <details>, must follow"
            return
        if "assert " in later.source and not is_folded(later):
            yield f"the visible assert in cell {later.id} reveals the result"


def _find_slide_faults(cells: list[NotebookNode]) -> Iterator[str]:
    line_counts: dict[str, int] = {}
    slide_id = ""
    for cell in cells:
        slide_type = cell.metadata.get("slideshow", {}).get("slide_type")
        if slide_type not in SLIDE_TYPES:
            yield f"cell {cell.id}: slide_type must be one of {sorted(SLIDE_TYPES)}"
        elif slide_type in ("slide", "fragment"):
            slide_id = cell.id if slide_type == "slide" else slide_id
            line_counts[slide_id] = line_counts.get(slide_id, 0) + _estimate_slide_lines(cell)
    if len(line_counts) not in SLIDE_COUNTS:
        yield f"{len(line_counts)} slides: expected {SLIDE_COUNTS[0]} to {SLIDE_COUNTS[-1]}"
    for slide_id, line_count in line_counts.items():
        if line_count > MAX_SLIDE_LINES:
            yield f"the slide of cell {slide_id} has {line_count} lines, over {MAX_SLIDE_LINES}"


def _estimate_slide_lines(cell: NotebookNode) -> int:
    if cell.cell_type == "markdown":
        lines = cell.source.splitlines()
        return sum(math.ceil(count_words(line) / WORDS_PER_SLIDE_LINE) for line in lines) + 1
    line_count = 0 if has_tag(cell, "drawing") else len(cell.source.splitlines())
    for output in cell.outputs:
        data = output.get("data", {})
        if any(kind.startswith("image/") for kind in data):
            line_count += FIGURE_LINES
        else:
            line_count += count_lines(output.get("text") or data.get("text/plain", ""))
    return line_count
