"""Convert a lesson's cells to a deck's cells: what is projected, and each slide's notes."""

import re
from collections.abc import Iterator
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_lib.plots.output import SLIDER_CAPTION
from mlcourse.content import has_tag, remove_course_links
from mlcourse.lesson_structure import is_folded

DETAILS_MARKUP = re.compile(r"<summary>.*?</summary>|</?details>")
# A paragraph that ends in a colon or a comma is continued by a list or a formula.
PARAGRAPH_END = re.compile(r"(?<![:,])\n\n(?!\$\$)")
SENTENCE_BOUNDARY = re.compile(r"(?<=[.?!] )|(?<=[.?!]\*\* )|(?<=\n)|(?=\n)")
SLIDER_MENTION = re.compile(r"(?i)(?!#).*\bsliders?\b")  # in any sentence but a heading


def arrange_cells(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Return each slide's projected cells, then one cell with all of its notes.

    reveal.js shows only the first notes element of a fragment, so the notes are merged.
    """
    slides: list[tuple[list[NotebookNode], list[str]]] = []
    for cell in _convert_cells(deepcopy(cells)):
        slide_type = _get_slide_type(cell)
        if slide_type == "slide" or not slides:
            slides.append(([], []))
        projected_cells, notes = slides[-1]
        if slide_type == "notes":
            notes.append(cell.source)
        else:
            projected_cells.append(cell)
    return [
        cell
        for projected_cells, notes in slides
        for cell in [*projected_cells, _create_cell("\n\n".join(notes), "notes")]
    ]


def _convert_cells(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    for cell, next_cell in zip(cells, [*cells[1:], None]):
        if cell.cell_type == "markdown":
            yield from _convert_markdown(cell)
        elif cell.cell_type == "code" and not has_tag(cell, "turn-solution"):
            if next_cell and has_tag(next_cell, "turn-solution"):
                # The first line is an instruction for JupyterLab.
                cell.metadata.solution = next_cell.source.partition("\n")[2]
            yield from _convert_code(cell)


def _convert_markdown(cell: NotebookNode) -> Iterator[NotebookNode]:
    cell.source = remove_course_links(cell.source)
    slide_type = _get_slide_type(cell)
    if not has_tag(cell, "predict-answer"):
        if slide_type == "notes":
            yield cell
        elif slide_type != "skip":
            yield from _move_slider_sentences_to_notes(cell)
        return
    answer = DETAILS_MARKUP.sub("", cell.source).strip()
    first_paragraph, *explanation = PARAGRAPH_END.split(answer, maxsplit=1)
    answer_type = "slide" if slide_type == "slide" else "fragment"
    answer_cell = _create_cell(first_paragraph, answer_type, tags=["predict-answer"])
    yield from _move_slider_sentences_to_notes(answer_cell)
    yield from (_create_cell(text, "notes") for text in explanation)


def _move_slider_sentences_to_notes(cell: NotebookNode) -> Iterator[NotebookNode]:
    """A deck has no slider, so only the speaker, who can open the lesson, is told to use one."""
    sentences = SENTENCE_BOUNDARY.split(cell.source)
    moved = [sentence for sentence in sentences if SLIDER_MENTION.match(sentence)]
    cell.source = "".join(sentence for sentence in sentences if sentence not in moved)
    yield cell
    if moved:
        yield _create_cell(f"With the lesson open in JupyterLab: {' '.join(moved)}", "notes")


def _convert_code(cell: NotebookNode) -> Iterator[NotebookNode]:
    if has_tag(cell, "turn"):
        cell.outputs = []
    if _get_slide_type(cell) in ("skip", "notes"):
        # The prose often refers to what such a cell printed.
        if printed_text := "".join(output.get("text", "") for output in cell.outputs):
            yield _create_cell(f"The lesson prints:\n\n````\n{printed_text}\n````", "notes")
        return
    for output in cell.outputs:
        text = output.get("data", {}).get("text/plain", "")
        if text.startswith(SLIDER_CAPTION):
            caption = text.replace(SLIDER_CAPTION, "Open the lesson in JupyterLab")
            output.data = {"text/markdown": f"<small>{caption}</small>"}
    if has_tag(cell, "drawing") or is_folded(cell):
        cell.source = ""
    yield cell


def _get_slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "fragment")


def _create_cell(source: str, slide_type: str, tags: list[str] | None = None) -> NotebookNode:
    metadata = {"slideshow": {"slide_type": slide_type}, "tags": tags or []}
    return new_markdown_cell(source, metadata=metadata)
