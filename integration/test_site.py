"""The static site: the whole course in Chromium, and a small generated course for special cases."""

import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from mlcourse.content import list_notebooks, read_notebook
from mlcourse.routes import ROUTES, Route
from tools import make_site, site_pages
from tools.files import ROOT
from tools.make_site import SiteError, build_site

PHONE, DESKTOP = {"width": 375, "height": 740}, {"width": 1400, "height": 900}
LESSON = "01_euclidean_distance"
PRIVATE_TEXT = "PrivateAnswer4711"
ONE_PIXEL_PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
at_both_sizes = pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the course is not a git repository")
    output_directory = tmp_path_factory.mktemp("site")
    build_site(output_directory)
    return output_directory


@pytest.fixture
def offline_page(page):
    """A page that blocks network requests, and fails its test if it attempted one."""
    requested_urls = []

    def block_request(route):
        requested_urls.append(route.request.url)
        route.abort()

    page.route(lambda url: url.startswith("http"), block_request)
    expect.set_options(timeout=30_000)
    yield page
    assert requested_urls == []


def open_page(page, path, viewport=DESKTOP):
    page.set_viewport_size(viewport)
    page.goto(path.as_uri())


def test_every_lesson_has_run_instructions_and_is_searchable(site):
    search_index = (site / "searchindex.js").read_text()
    for lesson in list_notebooks("notebooks"):
        html = (site / "notebooks" / f"{lesson.stem}.html").read_text()
        assert "How to run this notebook" in html
        assert f"notebooks/{lesson.name}</span>" in html
        assert f"notebooks/{lesson.stem}" in search_index


def test_every_formula_renders_and_every_lesson_fits_a_phone(offline_page, site):
    page, formula_count = offline_page, 0
    for lesson in list_notebooks("notebooks"):
        open_page(page, site / "notebooks" / f"{lesson.stem}.html", PHONE)
        expect(page.locator("article .math:not(:has(svg))")).to_have_count(0)
        # MathJax draws a syntax error as merror, and an unknown command in red.
        assert page.locator('merror, mtext[mathcolor="red"]').count() == 0, lesson.name
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], lesson.name
        formula_count += page.locator("article .math").count()
    assert formula_count > 100


@at_both_sizes
def test_search_finds_lessons_but_no_solutions(offline_page, site, viewport):
    page = offline_page
    open_page(page, site / "index.html", viewport)
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("Chebyshev")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Search finished")).to_be_visible()
    expect(page.locator(f'ul.search a[href*="notebooks/{LESSON}"]').first).to_be_visible()
    assert page.locator('ul.search a[href*="solutions/"]').count() == 0


def test_both_menus_work_on_a_phone(offline_page, site):
    page = offline_page
    open_page(page, site / "notebooks" / f"{LESSON}.html", PHONE)
    page.locator(".secondary-toggle:visible").click()
    section_link = page.locator("dialog[open] .toc-entry a").last
    anchor = section_link.get_attribute("href")
    section_link.click()
    expect(page.locator(anchor)).to_be_in_viewport()
    expect(page.locator("dialog[open]")).to_have_count(0)

    page.locator(".primary-toggle:visible").click()
    route = next(iter(ROUTES.values()))
    page.locator("dialog[open]").get_by_role("link", name=route.title).click()
    expect(page.locator("article h1")).to_contain_text(route.title)


def test_the_sidebar_collapses_on_a_desktop(offline_page, site):
    open_page(offline_page, site / "index.html")
    link = offline_page.locator(".bd-sidebar-primary").get_by_role("link", name="All lessons")
    expect(link).to_be_in_viewport()
    offline_page.locator(".primary-toggle:visible").click()
    expect(link).not_to_be_in_viewport()
    expect(offline_page.locator("dialog[open]")).to_have_count(0)


def create_figure_output(alt_text):
    metadata = {"image/png": {"alt": alt_text, "width": 50}}
    return new_output("display_data", {"image/png": ONE_PIXEL_PNG}, metadata=metadata)


def create_tagged_cells():
    def create_code_cell(tag, *alt_texts):
        outputs = list(map(create_figure_output, alt_texts))
        return new_code_cell(f"# {tag} source", outputs=outputs, metadata={"tags": [tag]})

    return [
        create_code_cell("drawing", "First figure", "Second figure"),
        create_code_cell("turn-solution", "Solution figure"),
        create_code_cell("predict-result", "Result figure"),
        new_markdown_cell("The result is **seven**.", metadata={"tags": ["predict-result"]}),
        new_markdown_cell("The lesson continues."),
    ]


def commit_all(repository):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        command = ["git", *identity, *arguments]
        subprocess.run(command, cwd=repository, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A committed course of three lessons, and two routes that share two of them."""
    repository = tmp_path / "course"
    for name in ("docs", "notebooks", "exercises", "solutions"):
        (repository / name).mkdir(parents=True)
    (repository / "README.md").write_text("# Course\n")
    (repository / "docs" / "learning.md").write_text(
        "# Learning\n## Installing\n### With no install\n"
    )
    for number in ("00", "01", "02"):
        cells = {
            "notebooks": [new_markdown_cell(f"# Lesson {number}"), *create_tagged_cells()],
            "solutions": [
                new_markdown_cell(f"# Solutions {number}"),
                new_code_cell(f'check("{number}.1", answer)'),
            ],
        }
        for name in cells:
            metadata = read_notebook(ROOT / "notebooks" / f"{LESSON}.ipynb").metadata
            notebook = new_notebook(cells=cells[name], metadata=metadata)
            nbformat.write(notebook, repository / name / f"{number}_lesson.ipynb")
    routes = {
        "long": Route("Long route", "Everyone", ["00", "01", "02"]),
        "short": Route("Short route", "Visitors", ["02", "00"]),
    }
    monkeypatch.setattr(make_site, "ROUTES", routes)
    monkeypatch.setattr(site_pages, "ROUTES", routes)
    commit_all(repository)
    return repository


def test_tagged_cells_are_folded(offline_page, repository, tmp_path):
    page = offline_page
    build_site(tmp_path / "site", repository)
    open_page(page, tmp_path / "site" / "notebooks" / "00_lesson.html")
    for alt_text in ("First figure", "Second figure", "Solution figure"):
        expect(page.get_by_alt_text(alt_text)).to_be_visible()
    expect(page.get_by_text("The lesson continues.")).to_be_visible()
    folded_elements = {
        "Show the drawing code": [page.get_by_text("# drawing source")],
        "Show the solution": [page.get_by_text("# turn-solution source")],
        "Show the result": [
            page.get_by_text("# predict-result source"),
            page.get_by_alt_text("Result figure"),
            page.locator("strong", has_text="seven"),
        ],
    }
    for label, elements in folded_elements.items():
        assert not any(element.is_visible() for element in elements), label
        page.get_by_text(label).click()
        for element in elements:
            expect(element).to_be_visible()


def test_navigation_follows_each_route(offline_page, repository, tmp_path):
    page = offline_page
    build_site(tmp_path / "site", repository)
    open_page(page, tmp_path / "site" / "routes" / "short.html")
    expect(page.locator("article li")).to_have_text(["Lesson 02", "Lesson 00"])
    page.locator("article").get_by_role("link", name="Lesson 02").click()
    expect(page.locator(".route-links p")).to_have_text(
        [
            "On the route Long route:",
            "Previous: Lesson 01",
            "On the route Short route:",
            "Next: Lesson 00",
        ]
    )


def add_private_cell(path):
    """Save the notebook as JupyterLab does after a learner has worked in it."""
    notebook = read_notebook(path)
    notebook.cells.append(new_code_cell(PRIVATE_TEXT))
    notebook.metadata.language_info.version = "3.15.0"
    nbformat.write(notebook, path)


def test_a_learners_work_is_not_published(repository, tmp_path):
    exercises = repository / "exercises" / "00_lesson.ipynb"
    shutil.copy(repository / "solutions" / exercises.name, exercises)
    add_private_cell(exercises)
    commit_all(repository)
    add_private_cell(repository / "notebooks" / "00_lesson.ipynb")
    add_private_cell(repository / "solutions" / "01_lesson.ipynb")
    (repository / "docs" / "notes.md").write_text(f"# {PRIVATE_TEXT}\n")

    paths = build_site(tmp_path / "site", repository).paths
    assert "exercises/00_lesson.html" in paths
    private_bytes = PRIVATE_TEXT.encode()
    assert [name for name, path in paths.items() if private_bytes in path.read_bytes()] == []


def test_committed_work_in_a_lesson_is_rejected(repository, tmp_path):
    add_private_cell(repository / "notebooks" / "02_lesson.ipynb")
    commit_all(repository)
    with pytest.raises(SiteError, match=r"notebooks/02_lesson\.ipynb was saved from Jupyter"):
        build_site(tmp_path / "site", repository)
    assert not (tmp_path / "site").exists()


def test_a_copy_without_git_history_is_rejected(tmp_path):
    with pytest.raises(SiteError, match="git clone"):
        build_site(tmp_path / "site", tmp_path)


def test_a_users_file_in_the_output_directory_is_kept(repository, tmp_path):
    (tmp_path / "index.html").write_text("My home page")
    report = build_site(tmp_path, repository)
    assert (tmp_path / "index.html").read_text() == "My home page"
    assert "index-2.html" in report.messages[0]
