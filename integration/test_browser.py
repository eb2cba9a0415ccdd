"""A learner's first minutes, in the real JupyterLab in a real browser."""

import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from mlcourse.content import load_lessons

LESSON = "01_euclidean_distance.ipynb"


def type_and_run(page, cell, source):
    cell.locator(".cm-content").click()
    expect(cell.locator(".cm-content")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)
    expect(cell.locator(".cm-content")).to_have_text(source)
    prompt = cell.locator(".jp-InputPrompt")
    previous_count = prompt.inner_text()
    page.keyboard.press("Shift+Enter")
    expect(prompt).not_to_have_text(previous_count)
    expect(prompt).not_to_contain_text("*")


def test_the_server_requires_its_token(lab):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{lab.url}/api/contents")


def test_a_slider_moves_its_figure(page, lab):
    lab.open_and_run_all(page, f"notebooks/{LESSON}")
    cell = page.locator(".jp-CodeCell", has=page.locator(".noUi-handle"))
    expect(cell.locator(".widget-readout")).to_have_text("2")
    before = cell.locator("img").get_attribute("src")
    handle = cell.locator(".noUi-handle")
    handle.drag_to(cell.locator(".widget-label"))
    expect(cell.locator(".widget-readout")).to_have_text("1")
    expect(cell.locator("img")).not_to_have_attribute("src", before)
    expect(cell.locator("img")).to_have_count(1)
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)


def test_a_wrong_answer_gets_its_hint_and_a_right_one_passes(page, lab):
    lab.open_and_run_all(page, f"exercises/{LESSON}")
    expect(page.get_by_text(f"{load_lessons()['01'].tasks[-1].id}: not attempted")).to_be_visible()
    answer, checking = (page.locator(".jp-CodeCell").nth(index) for index in (1, 2))
    for source, check, words in [
        ("[11, 49, 6]", 'check("01.1", three_distances)', "squared distance: take the root"),
        ("[11, 49, 6]", 'hint("01.1")', "Hint 1 of 2"),
        ("[11, 7, 6]", 'check("01.1", three_distances)', "01.1: correct"),
    ]:
        type_and_run(page, answer, f"three_distances = {source}")
        type_and_run(page, checking, check)
        expect(checking.locator(".jp-OutputArea")).to_contain_text(words)
