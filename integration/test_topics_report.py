"""The page of `mlcourse topics` in Chromium: on a phone, in dark mode and in print."""

import pytest
from playwright.sync_api import expect

from course_lib import datasets, mail, topics


@pytest.fixture(scope="module")
def report_url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    messages = mail.read_mail(datasets.practice_mailbox(directory).path)
    return topics.write_report(topics.analyse(messages, 10), directory).as_uri()


def test_on_a_phone_nothing_overflows_and_no_name_breaks(page, report_url):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report_url)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    broken_words = page.evaluate("""() => {
        const words = [];
        for (const cell of document.querySelectorAll(".ranking td, .ranking td *, .people li"))
            for (const node of [...cell.childNodes].filter(child => child.nodeType === 3))
                for (const match of node.data.matchAll(/\\w+/g)) {
                    const range = new Range();
                    range.setStart(node, match.index);
                    range.setEnd(node, match.index + match[0].length);
                    if (range.getClientRects().length > 1) words.push(match[0]);
                }
        return words;
    }""")
    assert broken_words == []


def test_an_example_unfolds(page, report_url):
    page.goto(report_url)
    example = page.locator("blockquote details").first
    expect(example.locator("p")).to_be_hidden()
    example.locator("summary").click()
    expect(example.locator("p")).to_be_visible()


def test_dark_mode_applies_on_screen_and_print_repeats_headings(page, report_url):
    page.goto(report_url)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 25, 28)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".ranking thead").first).to_have_css("display", "table-header-group")
