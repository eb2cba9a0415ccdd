"""Write each lesson's slide deck, which nbconvert renders, and its lab sheet."""

from pathlib import Path

from nbconvert import SlidesExporter
from nbformat import NotebookNode

from course_lib.files import validate_output_directory, write_outputs
from mlcourse.content import list_notebooks, read_notebook
from mlcourse.lab_sheet import render_lab_sheet
from mlcourse.lesson_structure import get_title
from mlcourse.slide_cells import arrange_cells

TEMPLATE_DIRECTORY = Path(__file__).parent / "slide_templates"
CDN_URL = "https://cdn.jsdelivr.net/npm"
NPM_PACKAGES = {"reveal.js": "reveal.js@6.0.2", "mathjax": "mathjax@4.1.3"}


def write_slides(lesson_numbers: list[str] | None, output_directory: Path, offline: bool) -> str:
    """Write the files of `lesson_numbers` (None: every lesson), and return a summary."""
    paths = {path.name[:2]: path for path in list_notebooks("notebooks")}
    selected_numbers = lesson_numbers or list(paths)
    for number in selected_numbers:
        if number not in paths:
            raise ValueError(f"There is no lesson {number!r}. Choose from {', '.join(paths)}.")
    validate_output_directory(output_directory)
    exporter = create_exporter()
    files = {}
    for number in selected_numbers:
        notebook = read_notebook(paths[number])
        deck_name, sheet_name = _get_file_names(paths[number])
        files[deck_name] = render_deck(exporter, notebook, offline)
        files[sheet_name] = render_lab_sheet(notebook)
    # A teacher adds lessons week by week, so the other lessons' files are not stale.
    all_names = [name for path in paths.values() for name in _get_file_names(path)]
    report = write_outputs(output_directory, files, "slides", keep=all_names)
    lines = [*report.messages, *(f"Wrote {path}" for path in report.paths.values())]
    return "\n".join([*lines, _describe_usage(output_directory, offline)])


def _get_file_names(lesson_path: Path) -> tuple[str, str]:
    return f"{lesson_path.stem}.html", f"{lesson_path.stem}_lab_sheet.html"


def _describe_usage(output_directory: Path, offline: bool) -> str:
    usage = "Open a deck in a browser. Space shows the next step, and S opens the speaker notes."
    if not offline:
        return f"{usage}\nThe decks load reveal.js and MathJax from the internet: see --offline."
    if all((output_directory / "node_modules" / name).is_dir() for name in NPM_PACKAGES):
        return usage
    packages = " ".join(NPM_PACKAGES.values())
    return f"{usage}\nFirst run this once in {output_directory}: npm install --prefix . {packages}"


def create_exporter() -> SlidesExporter:
    return SlidesExporter(
        extra_template_paths=[str(TEMPLATE_DIRECTORY)],
        template_file="deck.html.j2",
        exclude_anchor_links=True,
    )


def render_deck(exporter: SlidesExporter, notebook: NotebookNode, offline: bool) -> str:
    package_root = "node_modules" if offline else CDN_URL
    package_urls = {
        name: f"{package_root}/{name if offline else pinned_name}"
        for name, pinned_name in NPM_PACKAGES.items()
    }
    resources = {
        "title": get_title(notebook),
        "package_urls": package_urls,
        "fonts_url": f"{package_root}/@mathjax",
    }
    deck = NotebookNode(notebook, cells=arrange_cells(notebook.cells))
    return exporter.from_notebook_node(deck, resources)[0]
