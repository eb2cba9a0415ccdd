"""A lesson on one page, for its teacher: outcomes, timings and known mistakes."""

import html
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_lib.practice.catalog import find_exercise
from course_lib.rendering import render_page
from mlcourse.content import extract_prose, has_tag
from mlcourse.lesson_structure import get_title, split_core
from mlcourse.minutes import compute_minutes, compute_unrounded_minutes

# Limits for all turns together, so that the sheet fits one page.
MAX_MISTAKES, MAX_SECTIONS_AND_MISTAKES = 24, 36
OUTCOME_LIST = re.compile(r"you will be able to:\s+((?:- .*\n?)+)")
TRAP_HEADING = re.compile(r"(?m)^#+ Trap: (.+)")
TURN_HEADING = re.compile(r"(?m)^#+ Your turn: (.+)")
TURN_CHECK = re.compile(r'check\("(\d\d\.T\d+)"')


@dataclass
class Section:
    title: str
    cells: list[NotebookNode] = field(default_factory=list)


@dataclass(frozen=True)
class Timing:
    title: str
    start_minute: int
    minutes: int
    activities: list[str]


@dataclass(frozen=True)
class Turn:
    id: str
    title: str
    mistake_messages: list[str]


def render_lab_sheet(notebook: NotebookNode) -> str:
    prose = extract_prose(notebook)
    core, extensions = split_core(notebook)
    outcomes = OUTCOME_LIST.search(prose)
    turns = list_turns(notebook.cells)
    core_timings, extension_timings = compute_timings(core), compute_timings(extensions)
    section_count = len(core_timings) + len(extension_timings)
    mistake_count = min(MAX_MISTAKES, MAX_SECTIONS_AND_MISTAKES - section_count)
    return render_page(
        "lab_sheet.html",
        title=get_title(notebook),
        outcomes=re.findall(r"(?m)^- (.+)", _convert_symbols(outcomes[1])) if outcomes else [],
        core_minutes=compute_minutes(core),
        core_timings=core_timings,
        extension_timings=extension_timings,
        traps=[_convert_symbols(trap) for trap in TRAP_HEADING.findall(prose)],
        turns=turns,
        mistakes_per_turn=max(mistake_count // max(len(turns), 1), 1),
    )


def compute_timings(cells: list[NotebookNode]) -> list[Timing]:
    """Time each section. The running total is rounded, so rounding errors do not accumulate."""
    timings = []
    elapsed_minutes = 0.0
    for section in _split_sections(cells):
        start_minute = round(elapsed_minutes)
        elapsed_minutes += compute_unrounded_minutes(section.cells)
        activities = [
            _get_turn_id(cell) if has_tag(cell, "turn") else "vote"
            for cell in section.cells
            if has_tag(cell, "turn") or "**Predict.**" in cell.source
        ]
        minutes = round(elapsed_minutes) - start_minute
        timings.append(Timing(_convert_symbols(section.title), start_minute, minutes, activities))
    return timings


def _split_sections(cells: list[NotebookNode]) -> list[Section]:
    sections = [Section("Introduction")]
    for cell in cells:
        if cell.cell_type != "markdown":
            sections[-1].cells.append(cell)
            continue
        # A heading can be in the middle of a cell.
        for text in filter(None, re.split(r"(?m)^(?=## )", cell.source)):
            if text.startswith("## "):
                sections.append(Section(text.splitlines()[0].removeprefix("## ")))
            sections[-1].cells.append(new_markdown_cell(text, metadata=cell.metadata))
    return [section for section in sections if section.cells]


def list_turns(cells: list[NotebookNode]) -> list[Turn]:
    turns = []
    title = ""
    for cell in cells:
        if heading := TURN_HEADING.search(cell.source):
            title = _convert_symbols(heading[1])
        if has_tag(cell, "turn"):
            turn_id = _get_turn_id(cell)
            messages = [mistake.message for mistake in find_exercise(turn_id).mistakes]
            turns.append(Turn(turn_id, title, list(dict.fromkeys(messages))))
            title = ""
    return turns


def _convert_symbols(markdown: str) -> str:
    r"""The sheet has no scripts, so write `$k$` as k, and `$\alpha$` as its Greek letter."""
    text = re.sub(r"\$\\(\w+)\$", lambda match: html.unescape(f"&{match[1]};"), markdown)
    return re.sub(r"\$([^$\n]+)\$", r"\1", text)


def _get_turn_id(cell: NotebookNode) -> str:
    return TURN_CHECK.findall(cell.source)[-1]
