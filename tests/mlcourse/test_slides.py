"""`mlcourse slides`, without a browser. integration/test_slides.py tests the layout."""

import re

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_lib.practice.catalog import find_exercise
from mlcourse.__main__ import main
from mlcourse.content import has_tag, list_notebooks, read_notebook
from mlcourse.lab_sheet import MAX_MISTAKES, Timing, compute_timings, render_lab_sheet
from mlcourse.slide_cells import arrange_cells
from mlcourse.slides import create_exporter, render_deck


@pytest.fixture(scope="module")
def exporter():
    return create_exporter()


def create_markdown(source, slide_type, *tags):
    metadata = {"slideshow": {"slide_type": slide_type}, "tags": list(tags)}
    return new_markdown_cell(source, metadata=metadata)


def create_code(source, slide_type, *tags, printed=""):
    metadata = {"slideshow": {"slide_type": slide_type}, "tags": list(tags)}
    outputs = [new_output("stream", text=printed)] if printed else []
    return new_code_cell(source, metadata=metadata, outputs=outputs)


def parse_deck(exporter, *cells):
    notebook = new_notebook(cells=[create_markdown("# Title", "slide"), *cells])
    return BeautifulSoup(render_deck(exporter, notebook, offline=False), "html.parser")


def get_texts(page, selector):
    return [" ".join(element.get_text().split()) for element in page.select(selector)]


def run_slides(lessons, output_directory, *options):
    return main(["slides", "--lessons", lessons, "--out", str(output_directory), *options])


def test_a_later_run_keeps_other_lessons_and_edited_files(tmp_path, capsys):
    assert run_slides("9,10", tmp_path) == 0
    (tmp_path / "09_kmeans.html").write_text("edited")
    assert run_slides("09", tmp_path) == 0
    assert (tmp_path / "09_kmeans.html").read_text() == "edited"
    assert "The new file is 09_kmeans-2.html" in capsys.readouterr().out
    assert {path.stem for path in tmp_path.glob("*.html")} == {
        "09_kmeans",
        "09_kmeans-2",
        "09_kmeans_lab_sheet",
        "10_better_kmeans",
        "10_better_kmeans_lab_sheet",
    }


def test_an_unknown_lesson_writes_nothing(tmp_path, capsys):
    assert run_slides("09,99", tmp_path) == 1
    assert "There is no lesson '99'. Choose from 00, 01" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_an_offline_deck_has_no_external_url(tmp_path, capsys):
    run_slides("09", tmp_path, "--offline")
    assert not re.search(r'="https?:', (tmp_path / "09_kmeans.html").read_text())
    assert "npm install --prefix . reveal.js@" in capsys.readouterr().out


def test_prose_and_skipped_output_are_one_note(exporter):
    page = parse_deck(
        exporter,
        create_markdown("See [lesson 01](01_euclidean_distance.ipynb).", "notes"),
        create_code("setup()", "skip", printed="a < b"),
        create_markdown("Skipped.", "skip"),
        create_markdown("Shown.", "fragment"),
        create_markdown("Last.", "notes"),
    )
    assert get_texts(page, ".step") == ["Title", "Shown."]
    assert get_texts(page, "section > .notes") == ["See lesson 01. The lesson prints: a < b Last."]
    assert page.select("a") == []


def test_sentences_about_a_slider_are_notes(exporter):
    source = "**Predict.** Move the slider to 0.5. Is it larger?\n\nThe slider sets k."
    page = parse_deck(exporter, create_markdown(source, "fragment"))
    assert get_texts(page, ".step") == ["Title", "Predict. Is it larger?"]
    assert get_texts(page, ".notes") == [
        "With the lesson open in JupyterLab: Move the slider to 0.5. The slider sets k."
    ]


def test_no_lesson_projects_a_sentence_about_a_slider():
    for path in list_notebooks("notebooks"):
        for cell in arrange_cells(read_notebook(path).cells):
            if cell.cell_type == "markdown" and cell.metadata.slideshow.slide_type != "notes":
                assert cell.source.strip(), path.stem
                assert "slider" not in cell.source, path.stem


def test_a_drawing_shows_only_its_output_as_text(exporter):
    page = parse_deck(exporter, create_code("draw()", "fragment", "drawing", printed="<b>1</b>"))
    assert get_texts(page, ".fragment") == ["<b>1</b>"]


def test_a_turn_has_a_solution_and_no_output(exporter):
    page = parse_deck(
        exporter,
        create_code("my_x = ...", "fragment", "turn", printed="not attempted"),
        create_code("# Solution to 01.T1. Click to read it.\nx = 1", "skip", "turn-solution"),
    )
    assert get_texts(page, ".blank pre, .solution.fragment pre") == ["my_x = ...", "x = 1"]
    assert "not attempted" not in page.get_text()


def test_a_vote_precedes_its_result_and_the_first_paragraph_of_its_answer(exporter):
    answer = "<details><summary>Show</summary>\n\nTwo:\n\n- one\n\nThe reason.\n\n</details>"
    page = parse_deck(
        exporter,
        create_markdown("**Predict.** How many?", "slide", "predict"),
        create_code("count()", "fragment", "predict-result", printed="2"),
        create_markdown(answer, "notes", "predict-answer"),
    )
    assert len(page.select(".step:not(.fragment) .vote")) == 1
    assert get_texts(page, ".fragment") == ["count() 2", "Two: one"]
    assert get_texts(page, ".notes") == ["", "The reason."]


def test_timings_split_a_cell_at_a_heading_and_round_the_running_total():
    words = "word " * 166  # with a heading of two words, 1.4 minutes
    cells = [
        create_markdown(f"## Part A\n{words}\n## Part B\n{words}", "slide"),
        create_code('check("09.T1", my_assign_labels)', "fragment", "turn"),
    ]
    assert compute_timings(cells) == [Timing("Part A", 0, 1, []), Timing("Part B", 1, 7, ["09.T1"])]


@pytest.mark.parametrize("path", list_notebooks("notebooks"), ids=lambda path: path.stem)
def test_a_lab_sheet_agrees_with_its_lesson(path):
    notebook = read_notebook(path)
    page = BeautifulSoup(render_lab_sheet(notebook), "html.parser")
    text = page.body.get_text()
    assert len(page.select(".outcomes li")) >= 2
    assert re.search(r"about \d+ minutes", text)[0] in notebook.cells[0].source
    activities = " ".join(get_texts(page, "td:last-child"))
    assert activities.count(".T") == sum(has_tag(cell, "turn") for cell in notebook.cells)
    assert activities.count("vote") == sum(has_tag(cell, "predict") for cell in notebook.cells)
    assert page.select(".mistakes li")
    assert not re.search(r"[$`\\]|&\w+;", " ".join(get_texts(page, "td, h3, .outcomes")))


def test_a_lab_sheet_counts_the_mistakes_that_it_leaves_out():
    turn = create_code('check("09.T1", my_assign_labels)', "fragment", "turn")
    messages = {mistake.message for mistake in find_exercise("09.T1").mistakes}
    notebook = new_notebook(cells=[create_markdown("# Title", "slide")])
    notebook.cells += [turn] * (MAX_MISTAKES // 2)
    page = BeautifulSoup(render_lab_sheet(notebook), "html.parser")
    *listed, remainder = get_texts(page.select_one(".mistakes ul"), "li")
    assert len(listed) == 2
    assert set(listed) < {message.replace("`", "") for message in messages}
    assert remainder == f"check recognises {len(messages) - 2} more."
