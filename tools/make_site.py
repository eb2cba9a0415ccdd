"""Build a static web site from the last commit's stored outputs. Needs the `site` extra."""

import argparse
import io
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.files import OutputReport, write_outputs
from mlcourse.content import list_notebooks, read_notebook
from mlcourse.exercise_notebooks import strip_solutions
from mlcourse.routes import ROUTES
from tools import site_pages
from tools.files import ROOT

SOURCE_PATHS = ["README.md", "docs", "notebooks", "solutions"]
ASSETS_DIRECTORY = Path(__file__).parent / "site_assets"
# This bundle includes its fonts and every TeX extension, so it makes no network request.
MATHJAX_BUNDLE = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
SPHINX_CONFIG = {
    "project": "Machine Learning from Scratch",
    "author": "the course's authors",
    "copyright": "2027, MIT licence",
    "extensions": ["myst_nb"],
    "nb_execution_mode": "off",
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 3,
    "mathjax_path": "tex-svg-full.js",
    "templates_path": [str(ASSETS_DIRECTORY / "templates")],
    "html_css_files": ["course.css"],
    "html_js_files": ["course.js"],
    "html_copy_source": False,
    "html_theme": "sphinx_book_theme",
    "html_title": "Machine Learning from Scratch",
    # The theme's previous and next links follow one order, but each route has its own.
    "html_theme_options": {"use_download_button": False, "show_prev_next": False},
}


class SiteError(Exception):
    """The site cannot be built. The message gives the cause and the remedy."""


def export_last_commit(repository: Path, destination: Path) -> None:
    """Copy `SOURCE_PATHS` from HEAD: the working tree may hold a learner's answers and data."""
    command = ["git", "archive", "--format=zip", "HEAD", *SOURCE_PATHS]
    try:
        archive = subprocess.run(command, cwd=repository, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", b"").decode(errors="replace").strip() or error
        raise SiteError(
            f"Cannot read the last commit in {repository} ({cause}). "
            "Install git, and build the site in a git clone of the course."
        ) from None
    zipfile.ZipFile(io.BytesIO(archive)).extractall(destination)


def read_shipped_notebook(path: Path) -> NotebookNode:
    """Read a notebook, and reject it if someone's work in it was committed."""
    notebook = read_notebook(path)
    # Every Jupyter editor stores the kernel's Python version. tools.execute does not.
    if "version" in notebook.metadata.get("language_info", {}):
        raise SiteError(
            f"{path.parent.name}/{path.name} was saved from Jupyter and committed, so it may hold "
            "someone's answers or data. Commit the original again. If you edited it as an author, "
            "run python -m tools.execute on it and commit the result."
        )
    return notebook


def write_notebook_pages(course: Path, source: Path, stems: site_pages.LessonStems) -> None:
    for number, stem in stems.items():
        lesson = read_shipped_notebook(course / "notebooks" / f"{stem}.ipynb")
        solutions = read_shipped_notebook(course / "solutions" / f"{stem}.ipynb")
        exercises = strip_solutions(solutions)
        site_pages.add_route_navigation(lesson, number, stems)
        # Both are linked from their lesson, not from the sidebar. Search must not reveal answers.
        exercises.metadata.update(orphan=True)
        solutions.metadata.update(orphan=True, nosearch=True)
        notebooks = {"notebooks": lesson, "exercises": exercises, "solutions": solutions}
        for directory_name, notebook in notebooks.items():
            # A workspace has no solutions, so that page names the exercises.
            runnable_directory = "notebooks" if notebook is lesson else "exercises"
            site_pages.convert_notebook(notebook, f"{runnable_directory}/{stem}.ipynb")
            (source / directory_name).mkdir(exist_ok=True)
            nbformat.write(notebook, source / directory_name / f"{stem}.ipynb")


def list_guides(course: Path) -> list[str]:
    """The pages in docs/, in the order of the README's table of them."""
    table = (course / "README.md").read_text().partition("## Documentation")[2]
    page_names = sorted(f"docs/{path.stem}" for path in course.glob("docs/*.md"))
    return sorted(page_names, key=lambda name: table.find(f"({name}.md)"))


def write_sphinx_source(course: Path, source: Path) -> None:
    """Write the pages in the project's layout, so that their relative links still resolve."""
    shutil.copytree(course / "docs", source / "docs")
    stems = {path.name[:2]: path.stem for path in list_notebooks("notebooks", course)}
    write_notebook_pages(course, source, stems)
    (source / "routes").mkdir()
    for name, route in ROUTES.items():
        (source / "routes" / f"{name}.md").write_text(site_pages.format_route_page(route, stems))
    (source / "lessons.md").write_text(site_pages.format_lesson_index(stems))

    # Remove links to top-level files such as LICENSE, which have no page.
    home_page = re.sub(r"\[([^\]]+)\]\([^/)]+\)", r"\1", (course / "README.md").read_text())
    home_page += site_pages.format_toctree("Routes", [f"routes/{name}" for name in ROUTES])
    home_page += site_pages.format_toctree("Lessons", ["lessons"])
    guides = list_guides(course)
    (source / "index.md").write_text(home_page + site_pages.format_toctree("Guides", guides))

    mathjax_path = distribution("sphinx-mathjax-offline").locate_file(MATHJAX_BUNDLE)
    static_paths = [str(ASSETS_DIRECTORY / "static"), str(mathjax_path)]
    config = SPHINX_CONFIG | {"html_static_path": static_paths}
    assignments = [f"{name} = {value!r}\n" for name, value in config.items()]
    (source / "conf.py").write_text("".join(assignments))


def build_site(output_directory: Path, repository: Path = ROOT) -> OutputReport:
    """Build the site. Any Sphinx warning is a `SiteError`, and then nothing is written."""
    with tempfile.TemporaryDirectory() as scratch:
        course, source, html = (Path(scratch, name) for name in ("course", "source", "html"))
        export_last_commit(repository, course)
        write_sphinx_source(course, source)
        arguments = ["-q", "-W", "-d", f"{scratch}/doctrees", str(source), str(html)]
        if subprocess.run([sys.executable, "-m", "sphinx", *arguments]).returncode != 0:
            raise SiteError("Sphinx reported the problems above. Fix them, commit, and try again.")
        paths = [path for path in html.rglob("*") if path.is_file()]
        files = {path.relative_to(html).as_posix(): path.read_bytes() for path in paths}
    return write_outputs(output_directory, files, "make_site")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "site", help="default: site/")
    try:
        report = build_site(parser.parse_args().out)
    except SiteError as error:
        sys.exit(str(error))
    for message in report.messages:
        print(message)
    print(f"Built {report.paths['index.html']} from the last commit, without uncommitted changes.")


if __name__ == "__main__":
    main()
