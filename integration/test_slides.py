"""Every deck and lab sheet in Chromium. npm installs the scripts, which loopback serves."""

import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from mlcourse import slides
from mlcourse.content import has_tag, list_notebooks, read_notebook

LESSONS = list_notebooks("notebooks")
MIN_FONT_SIZE = 20
MEASURE_DECK = (Path(__file__).parent / "measure_deck.js").read_text()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("slides")
    summary = slides.write_slides(None, directory, offline=True)
    npm = shutil.which("npm")
    assert npm, "npm must be on the PATH."
    printed_arguments = summary.rpartition(": npm ")[2].split()
    command = [npm, *printed_arguments, "--ignore-scripts", "--no-audit"]
    subprocess.run(command, cwd=directory, check=True, timeout=300)
    return directory


@pytest.fixture(scope="module")
def server_url(output_directory):
    handler = partial(QuietHandler, directory=output_directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def deck_page(page, server_url):
    """A 1280 x 720 page. Its test fails on a script error, or a request to another origin."""
    errors = []

    def block_request(route):
        errors.append(route.request.url)
        route.abort()

    page.context.route(re.compile(rf"^(?!{re.escape(server_url)}/)https?:"), block_request)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.set_viewport_size({"width": 1280, "height": 720})
    expect.set_options(timeout=30_000)
    yield page
    assert errors == []


def open_deck(page, url):
    page.goto(url)
    page.wait_for_selector(".reveal.ready")


def write_deck(path, cells, offline=True):
    """Write a deck of (slide type, cell) pairs."""
    for slide_type, cell in cells:
        cell.metadata.slideshow = {"slide_type": slide_type}
    notebook = new_notebook(cells=[cell for _, cell in cells])
    path.write_text(slides.render_deck(slides.create_exporter(), notebook, offline))


def show_slide_of(page, locator):
    locator.evaluate(
        "element => Reveal.slide(Reveal.getSlides().indexOf(element.closest('section')), 0, -1)"
    )


def test_every_deck_fits_renders_its_formulas_and_hides_its_answers(deck_page, server_url):
    faults, formula_count = [], 0
    for lesson in LESSONS:
        open_deck(deck_page, f"{server_url}/{lesson.stem}.html")
        deck = deck_page.evaluate(MEASURE_DECK)
        cells = read_notebook(lesson).cells
        formula_count += deck["formulaCount"]
        assert deck["voteCount"] == sum(has_tag(cell, "predict") for cell in cells), lesson.name
        assert deck["solutionCount"] == sum(has_tag(cell, "turn") for cell in cells), lesson.name
        assert len(deck["slides"]) >= 12, lesson.name
        for number, slide in enumerate(deck["slides"], start=1):
            if slide["fontSize"] < MIN_FONT_SIZE:
                slide["faults"].append(f"font size {slide['fontSize']} px")
            faults += [f"{lesson.stem}, slide {number}: {fault}" for fault in slide["faults"]]
    assert faults == []
    assert formula_count > 500


def test_every_lab_sheet_prints_on_one_page(deck_page, server_url):
    page_counts = {}
    for lesson in LESSONS:
        deck_page.goto(f"{server_url}/{lesson.stem}_lab_sheet.html")
        # The width of A4 and the height of US Letter: what fits here fits both.
        pdf = deck_page.pdf(width="210mm", height="11in")
        page_counts[lesson.stem] = len(re.findall(rb"/Type\s*/Page\b", pdf))
    assert {stem: count for stem, count in page_counts.items() if count != 1} == {}


def test_space_replaces_a_blank_with_its_solution(deck_page, server_url):
    open_deck(deck_page, f"{server_url}/09_kmeans.html")
    turn = deck_page.locator(".turn").first
    show_slide_of(deck_page, turn)
    deck_page.keyboard.press("Space")
    expect(turn.locator(".blank")).to_be_visible()
    expect(turn.locator(".solution")).to_be_hidden()
    deck_page.keyboard.press("Space")
    expect(turn.locator(".solution")).to_be_visible()
    expect(turn.locator(".blank")).to_be_hidden()


def test_speaker_view_shows_all_notes_of_a_deck_opened_as_a_file(deck_page, output_directory):
    cells = [
        ("slide", new_markdown_cell("# Title")),
        ("notes", new_markdown_cell("First note.")),
        ("fragment", new_markdown_cell(r"$\mathbb{R}$ and $\mathcal{L}$ load more fonts.")),
        ("notes", new_markdown_cell("Second note: $x^2$.")),
    ]
    write_deck(output_directory / "notes.html", cells)
    open_deck(deck_page, (output_directory / "notes.html").as_uri())
    assert deck_page.evaluate(MEASURE_DECK)["slides"][0]["faults"] == []
    with deck_page.expect_popup() as popup:
        deck_page.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes .value")
    expect(notes).to_contain_text(re.compile(r"First note\.\s+Second note"))
    expect(notes.locator("svg")).to_be_visible()
    expect(deck_page.get_by_text("First note.")).to_be_hidden()


def test_a_tall_slide_is_split_and_a_tall_cell_is_scaled(deck_page, output_directory, server_url):
    cells = [
        ("slide", new_markdown_cell("# Title")),
        *[("fragment", new_code_cell("x = 1\n" * 20)) for _ in range(2)],
        ("notes", new_markdown_cell("Shared note.")),
        ("slide", new_code_cell("x = 1\n" * 50)),
    ]
    write_deck(output_directory / "tall.html", cells)
    open_deck(deck_page, f"{server_url}/tall.html")
    measured = deck_page.evaluate(MEASURE_DECK)["slides"]
    font_sizes = [slide["fontSize"] for slide in measured]
    assert font_sizes[2] < MIN_FONT_SIZE < font_sizes[0] < font_sizes[1]
    assert [slide["faults"] for slide in measured] == [[], [], []]
    expect(deck_page.get_by_text("Shared note.")).to_have_count(2)

    deck_page.add_style_tag(content=".content { font-size: 40px !important }")
    assert "overflow" in deck_page.evaluate(MEASURE_DECK)["slides"][2]["faults"]


def test_a_lone_figure_is_enlarged_and_keeps_its_section_title(deck_page, server_url):
    open_deck(deck_page, f"{server_url}/34_judging_a_classifier.html")
    figure = deck_page.locator(".content > .step:only-child > img:only-child").first
    show_slide_of(deck_page, figure)
    assert figure.bounding_box()["width"] > 1100
    expect(deck_page.locator(".present .section-title")).to_have_text("From raw files to one table")


def test_default_urls_name_files_of_the_pinned_packages(
    deck_page, output_directory, server_url, monkeypatch
):
    (output_directory / "cdn").mkdir()
    for name, pinned_name in slides.NPM_PACKAGES.items():
        shutil.copytree(
            output_directory / "node_modules" / name, output_directory / "cdn" / pinned_name
        )
    monkeypatch.setattr(slides, "CDN_URL", f"{server_url}/cdn")
    cells = [("slide", new_markdown_cell("# Title\n\n$x^2$"))]
    write_deck(output_directory / "online.html", cells, offline=False)
    open_deck(deck_page, f"{server_url}/online.html")
    expect(deck_page.locator("mjx-container svg")).to_be_visible()


def test_missing_scripts_give_a_message(deck_page, tmp_path):
    write_deck(tmp_path / "deck.html", [("slide", new_markdown_cell("# Title"))])
    deck_page.goto((tmp_path / "deck.html").as_uri())
    expect(deck_page.get_by_role("alert")).to_contain_text("did not load")
