"""Convert notebooks and routes to the MyST pages that `make_site` gives to Sphinx."""

import itertools
from collections.abc import Iterable, Iterator

import nbformat
from nbformat import NotebookNode

from mlcourse.content import has_tag
from mlcourse.routes import ROUTES, Route
from tools.make_index import PARTS

type LessonStems = dict[str, str]  # lesson number -> file name without ".ipynb"

FOLDED_INPUT_LABELS = {
    "drawing": "the drawing code",
    "turn-solution": "the solution",
    "folded": "the code",
}
RUN_INSTRUCTIONS = """\
```{{admonition}} How to run this notebook
This page shows saved results. To change the code, move the sliders and check your answers,
[install the course](../docs/learning.md#installing) and run `python start.py`,
or [use it with no install](../docs/learning.md#with-no-install).
Then open `{relative_path}` in JupyterLab.
```"""


def convert_notebook(notebook: NotebookNode, relative_path: str) -> None:
    """Add the run instructions after the first cell, and fold the tagged cells."""
    first_cell, *other_cells = notebook.cells
    cells = [first_cell, _create_markdown(RUN_INSTRUCTIONS.format(relative_path=relative_path))]
    for is_result, group in itertools.groupby(other_cells, _is_predict_result):
        converted_cells = [converted for cell in group for converted in _convert_cell(cell)]
        if is_result:
            opening_tags = '<details class="predict-result"><summary>Show the result</summary>'
            cells += [_create_markdown(opening_tags), *converted_cells]
            cells.append(_create_markdown("</details>"))
        else:
            cells += converted_cells
    notebook.cells = cells


def _is_predict_result(cell: NotebookNode) -> bool:
    return has_tag(cell, "predict-result")


def _create_markdown(source: str) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(source)


def _convert_cell(cell: NotebookNode) -> Iterator[NotebookNode]:
    """Yield `cell`, then one more cell for each image after its first.

    myst-nb reads alternative text from the cell's metadata, so a cell can hold only one image.
    """
    if cell.cell_type != "code":
        yield cell
        return
    options = cell.metadata.setdefault("mystnb", NotebookNode())
    for tag, label in FOLDED_INPUT_LABELS.items():
        if has_tag(cell, tag):
            cell.metadata.tags = sorted({*cell.metadata.tags, "hide-input"})
            options.update(code_prompt_show=f"Show {label}", code_prompt_hide=f"Hide {label}")
    outputs, cell.outputs = cell.outputs, []
    for output in outputs:
        if alt_text := _get_alt_text(output):
            if "image" in cell.metadata.mystnb:
                yield cell
                cell = nbformat.v4.new_code_cell("pass")  # myst-nb skips an empty cell
                cell.metadata.update(tags=["remove-input"], mystnb={})
            cell.metadata.mystnb["image"] = {"alt": alt_text}
        cell.outputs.append(output)
    yield cell


def _get_alt_text(output: NotebookNode) -> str | None:
    metadata = output.get("metadata", {})
    return (metadata.get("image/png") or metadata.get("image/jpeg") or {}).get("alt")


def add_route_navigation(lesson: NotebookNode, number: str, stems: LessonStems) -> None:
    """Append links to the previous and next lesson on each route that includes lesson `number`."""
    lines = []
    for name, route in ROUTES.items():
        if number not in route.lesson_numbers:
            continue
        index = route.lesson_numbers.index(number)
        lines.append(f"On the route [](../routes/{name}.md):\n")
        for label, neighbor_index in (("Previous", index - 1), ("Next", index + 1)):
            if 0 <= neighbor_index < len(route.lesson_numbers):
                lines.append(f"- {label}: []({stems[route.lesson_numbers[neighbor_index]]}.ipynb)")
        lines.append("")
    if lines:
        lesson.cells.append(
            _create_markdown("\n".join(["```{container} route-links", *lines, "```"]))
        )


def format_route_page(route: Route, stems: LessonStems) -> str:
    links = [f"- [](../notebooks/{stems[number]}.ipynb)" for number in route.lesson_numbers]
    introduction = f"{route.audience}. Take the lessons in this order."
    return "\n".join([f"# {route.title}", "", introduction, "", *links, ""])


def format_lesson_index(stems: LessonStems) -> str:
    def find_part_title(number: str) -> str:
        return PARTS[max(first_number for first_number in PARTS if first_number <= number)]

    return "# All lessons\n" + "".join(
        format_toctree(title, [f"notebooks/{stems[number]}" for number in numbers], ":titlesonly:")
        for title, numbers in itertools.groupby(stems, find_part_title)
    )


def format_toctree(caption: str, page_names: Iterable[str], option: str = ":hidden:") -> str:
    return "\n".join(["", "```{toctree}", option, f":caption: {caption}", *page_names, "```", ""])
