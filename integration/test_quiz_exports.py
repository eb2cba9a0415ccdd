"""Read a quiz back with independent parsers, and print its papers in Chromium."""

import io
import json
import re
import shutil
import subprocess
import zipfile
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest
import qti2txt.parsers
import text2qti.config
import text2qti.qti
import text2qti.quiz
from bs4 import BeautifulSoup
from qti2txt.processors import FileProcessor, NamespaceStripper

from mlcourse.problems import (
    create_choice_problem,
    create_number_problem,
    format_code,
    format_table,
    list_problem_lessons,
)
from mlcourse.quiz_gift import format_gift
from mlcourse.quiz_markup import format_prompt, render_for_platform
from mlcourse.quiz_papers import render_papers
from mlcourse.quiz_qti import create_qti_archive
from mlcourse.quiz_variants import Question, Quiz, draw_quiz

GIFT_PARSER = "gift-pegjs@1.0.2"
PARSE_GIFT_SCRIPT = """
const source = require("node:fs").readFileSync(0, "utf8");
console.log(JSON.stringify(require("gift-pegjs").parse(source)));
"""
CODE = 'def f(x) -> int:\n    # ~x\n\n    return {"a\\n": x // 2 <= 1 & x}\n// $x$'
FORMULA = r"\nu = \frac{a_1}{b_1} < \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"
MARKUP = (
    f"%50% Zoë's ::ratio:: ${FORMULA}$"
    + format_table(["<s>", "$x^2$"], [["a = {b}", -1.5]])
    + format_code(CODE)
)
PRINTED_WIDTH_PIXELS = 657  # A4 without the margins
# Canvas's own identifiers for its question banks, which an import does not need.
UNUSED_METADATA = {"original_answer_ids", "assessment_question_identifierref"}
TEXT2QTI_SOURCE = """\
GROUP
1.  Number
... Explanation
-   Mistakes
=   -2.5 +- 0.01
1.  Number again
... Explanation
=   3 +- 0.01
END_GROUP
GROUP
1.  Choice
... Explanation
*a) Correct
b)  Wrong
... Feedback
1.  Choice again
... Explanation
*a) Correct
b)  Wrong
... Feedback
END_GROUP
"""


def create_markup_quiz():
    """Every field holds a table, code, a formula and all of GIFT's special characters."""
    number = create_number_problem(
        MARKUP, -2.504, decimals=2, mistakes=[(0, MARKUP), (1e9, MARKUP)], explanation=MARKUP
    )
    wrong = [(option, MARKUP) for option in ("[html] a -> b", "%100% a < b", "~TRUE")]
    choice = create_choice_problem(
        np.random.default_rng(0), MARKUP, MARKUP, wrong=wrong, explanation=MARKUP
    )
    return Quiz(["00"], [Question('A = {"b"} & <c>', [number]), Question("D: #1", [choice])], [])


@pytest.fixture(scope="module", params=["markup", *list_problem_lessons()])
def quiz(request):
    if request.param == "markup":
        return create_markup_quiz()
    return draw_quiz([request.param], 20, "seed")


@pytest.fixture(scope="module")
def parse_gift(tmp_path_factory):
    npm = shutil.which("npm")
    assert npm, "Node.js must be on the PATH."
    directory = tmp_path_factory.mktemp("gift-parser")
    options = ["--prefix", directory, "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([npm, "install", *options, GIFT_PARSER], check=True, timeout=300)

    def parse(source):
        command = ["node", "--eval", PARSE_GIFT_SCRIPT]
        return json.loads(subprocess.check_output(command, input=source.encode(), cwd=directory))

    return parse


def list_problems(quiz):
    return [problem for question in quiz.questions for problem in question.variants]


def find_first_match(intervals, response):
    """The index of the first (value, tolerance) that holds `response`, as both platforms grade."""
    for index, (value, tolerance) in enumerate(intervals):
        if abs(Decimal(response) - Decimal(str(value))) <= Decimal(str(tolerance)):
            return index
    return None


def list_responses(problem):
    """What a student types for the answer, and then for each mistake."""
    values = [problem.answer, *(mistake.answer for mistake in problem.mistakes)]
    return [f"{value:.{problem.decimals or 4}f}" for value in values]


def assert_tolerance(problem, actual):
    assert actual == pytest.approx(problem.tolerance, abs=1e-6)


def test_gift_parses_back(quiz, parse_gift):
    entries = iter(parse_gift(format_gift(quiz)))
    for question in quiz.questions:
        category = next(entries)
        assert category["type"] == "Category"
        assert category["title"].replace("//", "/").endswith(f"({quiz.code})/{question.title}")
        for problem in question.variants:
            entry = next(entries)
            assert entry["title"].startswith(question.title)
            stem = render_for_platform(format_prompt(problem))
            assert entry["stem"] == {"format": "html", "text": stem}
            assert entry["globalFeedback"]["text"] == render_for_platform(problem.explanation)
            assert entry["type"] == ("MC" if problem.options else "Numerical")
            assert_choices = assert_gift_options if problem.options else assert_gift_numbers
            assert_choices(problem, entry["choices"])
    assert not list(entries)


def assert_gift_options(problem, choices):
    by_letter = dict(zip(problem.options, choices, strict=True))
    for letter, choice in by_letter.items():
        assert choice["text"]["text"] == render_for_platform(problem.options[letter])
        assert (choice["isCorrect"], choice["weight"]) == (letter == problem.answer, None)
    for mistake in problem.mistakes:
        assert by_letter[mistake.answer]["feedback"]["text"] == render_for_platform(mistake.message)


def assert_gift_numbers(problem, choices):
    assert [choice["weight"] for choice in choices] == [None] + [0] * len(problem.mistakes)
    intervals = [(choice["text"]["number"], choice["text"]["range"]) for choice in choices]
    assert_tolerance(problem, intervals[0][1])
    matches = [find_first_match(intervals, response) for response in list_responses(problem)]
    assert matches == list(range(len(choices)))
    assert [choice["feedback"]["text"] for choice in choices[1:]] == [
        render_for_platform(mistake.message) for mistake in problem.mistakes
    ]


def read_assessment(archive, directory):
    """Find the assessment through the manifest, and parse it without its namespace."""
    zipfile.ZipFile(io.BytesIO(archive)).extractall(directory)
    for path in directory.rglob("*.xml"):
        NamespaceStripper().remove_namespace_from_file(path, path)
    paths = FileProcessor.get_resource_hrefs(directory / "imsmanifest.xml")
    [(assessment_path, settings_path)] = paths
    assert ElementTree.parse(directory / settings_path).findtext("title")
    return ElementTree.parse(directory / assessment_path)


def read_questions(assessment, directory, monkeypatch):
    """qti2txt reads only a group's first item, and a number only from the first condition."""
    monkeypatch.setattr(qti2txt.parsers, "html_to_cleantext", unwrap_html)
    for group in assessment.findall(".//section[selection_ordering]"):
        group.remove(group.find("selection_ordering"))
    for processing in assessment.iter("resprocessing"):
        processing.remove(processing.find("respcondition"))  # the explanation's
    assessment.write(directory / "all-items.xml")
    return qti2txt.parsers.XMLCanvasParser(directory / "all-items.xml").extract_question_details()


def unwrap_html(text):
    return re.fullmatch(r'<div lang="en">(.*)</div>', text, re.DOTALL)[1]


def test_qti_parses_back(quiz, tmp_path, monkeypatch):
    assessment = read_assessment(create_qti_archive(quiz), tmp_path)
    assert [
        (group.get("title"), group.findtext(".//selection_number"), len(group.findall("item")))
        for group in assessment.findall(".//section/section")
    ] == [(question.title, "1", len(question.variants)) for question in quiz.questions]
    items = assessment.findall(".//item")
    assert len({item.get("ident") for item in items}) == len(items)
    entries = read_questions(assessment, tmp_path, monkeypatch)
    for problem, entry, item in zip(list_problems(quiz), entries, items, strict=True):
        assert entry["question_text"] == render_for_platform(format_prompt(problem))
        assert entry["feedback_general"] == render_for_platform(problem.explanation)
        (assert_qti_options if problem.options else assert_qti_number)(problem, entry, item)


def read_feedback(item):
    """Map each response, or None for any wrong one, to the feedback that its condition shows."""
    texts = {node.get("ident"): node.findtext(".//mattext") for node in item.iter("itemfeedback")}
    return {
        node.findtext(".//varequal"): unwrap_html(texts[node[-1].get("linkrefid")])
        for node in item.findall(".//respcondition[displayfeedback]")
    }


def assert_qti_options(problem, entry, item):
    assert [choice["text"] for choice in entry["choices"]] == [
        render_for_platform(option) for option in problem.options.values()
    ]
    ids = {letter: choice["ident"] for letter, choice in zip(problem.options, entry["choices"])}
    assert entry["correct_choices"] == [ids[problem.answer]]
    assert read_feedback(item) == {
        ids[mistake.answer]: render_for_platform(mistake.message) for mistake in problem.mistakes
    }


def assert_qti_number(problem, entry, item):
    [answer] = entry["correct_answers"]
    assert_tolerance(problem, answer["margin"])
    intervals = [(answer["exact"], answer["margin"])]
    matches = [find_first_match(intervals, response) for response in list_responses(problem)]
    assert matches == [0] + [None] * len(problem.mistakes)
    assert len(item.findall(".//varequal")) == 1  # Canvas accepts every listed number
    for mistake in problem.mistakes:
        message = render_for_platform(mistake.message).removeprefix("<p>")
        assert message in read_feedback(item)[None]


def test_markup_survives_both_exports(parse_gift, tmp_path, monkeypatch):
    quiz = create_markup_quiz()
    assessment = read_assessment(create_qti_archive(quiz), tmp_path)
    for html in (
        parse_gift(format_gift(quiz))[1]["stem"]["text"],
        read_questions(assessment, tmp_path, monkeypatch)[0]["question_text"],
    ):
        page = BeautifulSoup(html, "html.parser")
        assert page.p.text == rf"%50% Zoë's ::ratio:: \({FORMULA}\)"
        assert [cell.text for cell in page(["th", "td"])] == ["<s>", r"\(x^2\)", "a = {b}", "-1.5"]
        assert page.pre.text == CODE + "\n"


def list_element_paths(element, parent_path=""):
    """Each element's path with its attributes, except the values that differ between quizzes."""
    if element.findtext("fieldlabel") in UNUSED_METADATA:
        return set()
    variable_names = ("ident", "title", "linkrefid")
    attributes = [
        name if name in variable_names else f"{name}={value}"
        for name, value in sorted(element.items())
        if "schemaLocation" not in name
    ]
    path = f"{parent_path}/{element.tag}{attributes}{element.findtext('fieldlabel', '')}"
    return {path}.union(*(list_element_paths(child, path) for child in element))


def test_qti_has_the_structure_that_text2qti_writes(tmp_path):
    reference = text2qti.quiz.Quiz(TEXT2QTI_SOURCE, config=text2qti.config.Config())
    expected = read_assessment(text2qti.qti.QTI(reference).zip_bytes(), tmp_path / "expected")
    actual = read_assessment(create_qti_archive(create_markup_quiz()), tmp_path / "actual")
    assert list_element_paths(actual.getroot()) == list_element_paths(expected.getroot())


def test_pages_fit_the_printed_width_with_no_request(page):
    quiz = draw_quiz(list_problem_lessons(), 3, "seed")
    pages = render_papers(quiz)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": PRINTED_WIDTH_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    for name in ("papers/all.html", "answers/all.html"):
        page.set_content(pages[name])
        assert page.locator("section").count() == len(list_problems(quiz))
        overflowing_titles = page.evaluate(
            """[...document.querySelectorAll("section")]
               .filter(section => section.scrollWidth > section.clientWidth)
               .map(section => section.querySelector("h2").textContent)"""
        )
        assert overflowing_titles == []
    assert requests == []


def test_formulas_are_typeset(page):
    page.set_content(render_papers(create_markup_quiz())["papers/01.html"])
    numerator, denominator = (
        page.locator("mfrac > *").nth(index).bounding_box() for index in (0, 1)
    )
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    assert page.locator("pre").first.inner_text().rstrip() == CODE


def test_each_variant_starts_a_printed_page(page):
    def count_pages(html):
        page.set_content(html)
        return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))

    pages = render_papers(draw_quiz(["09"], 3, "seed"))
    page_counts = [count_pages(pages[f"papers/0{number}.html"]) for number in (1, 2, 3)]
    assert count_pages(pages["papers/all.html"]) == sum(page_counts) >= 3
