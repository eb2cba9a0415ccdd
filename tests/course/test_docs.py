"""The manual agrees with the lessons and the library."""

import doctest
import importlib
import inspect
import re
from functools import cache

import pytest

from mlcourse.content import list_notebooks, read_notebook
from mlcourse.routes import ROUTES
from tools.files import ROOT

LESSONS = {path.name[:2]: path.name for path in list_notebooks("notebooks")}
MODULES = [
    *["distance", "features", "text", "cluster", "embedding", "models", "trees", "graph"],
    *["mail", "topics", "datasets", "plots", "practice", "language", "autograd"],
]


def read_section(page, heading=None):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def parse_rows(text):
    """The cells of every table row, without the headers."""
    bodies = re.findall(r"^\|[-:|]+\|\n((?:\|.*\n)+)", text, re.M)
    assert bodies
    return [line[2:-2].split(" | ") for body in bodies for line in body.splitlines()]


@cache
def read_prose(number, directory_name="notebooks"):
    cells = read_notebook(ROOT / directory_name / LESSONS[number]).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def parse_numbers(text):
    """The lessons that a text names, where "05 to 08" stands for four."""
    spans = re.findall(r"\b(\d\d)\b(?: to (\d\d)\b)?", re.sub(r"\]\(.*?\)|\[", "", text))
    return [f"{n:02}" for first, last in spans for n in range(int(first), int(last or first) + 1)]


def sum_minutes(lessons, directory_name="notebooks"):
    return sum(
        int(re.search(r"about (\d+) minutes", read_prose(n, directory_name))[1]) for n in lessons
    )


def list_prerequisites(number):
    return set(
        parse_numbers(re.search(r"\*\*You need:\*\*(.*?)\*\*Time", read_prose(number), re.S)[1])
    )


def find_unmet_prerequisites(route):
    unmet = {
        lesson: list_prerequisites(lesson) - set(route[:index])
        for index, lesson in enumerate(route)
    }
    return {lesson: missing for lesson, missing in unmet.items() if missing}


def test_a_route_that_skips_a_needed_lesson_is_noticed():
    assert find_unmet_prerequisites(["00", "02"]) == {"02": {"01"}}
    assert parse_numbers("[05](05_a.ipynb) to [07](07_b.ipynb), and 18") == ["05", "06", "07", "18"]


@pytest.mark.parametrize(("name", "max_homework_minutes"), [("first-course", 180), ("enron", 240)])
def test_twelve_weeks_follow_the_route_and_fit_the_hours(name, max_homework_minutes):
    weeks = parse_rows(read_section("teaching.md", f"Twelve weeks: {ROUTES[name].title}"))
    route = [lesson for week in weeks for lesson in parse_numbers(week[1])]
    assert (len(weeks), route) == (12, ROUTES[name].lesson_numbers)
    for week, lessons, in_class, at_home, _ in weeks:
        assert int(in_class) == sum_minutes(parse_numbers(lessons)) <= 4 * 60, week
        assert (
            int(at_home) == sum_minutes(parse_numbers(lessons), "exercises") <= max_homework_minutes
        ), week


def test_the_lessons_that_may_be_dropped_are_not_needed():
    optional_lessons = parse_numbers(
        re.search(r"Short of time\?.*", read_section("teaching.md"))[0]
    )
    assert optional_lessons
    kept = [lesson for lesson in ROUTES["enron"].lesson_numbers if lesson not in optional_lessons]
    assert find_unmet_prerequisites(kept) == {}


def test_the_workshop_fits_its_half_days():
    halves = parse_rows(read_section("teaching.md", "Two days"))
    assert (
        find_unmet_prerequisites([lesson for half in halves for lesson in parse_numbers(half[1])])
        == {}
    )
    for half, lessons, exercises, total in halves:
        work = sum_minutes(parse_numbers(lessons)) + sum_minutes(
            parse_numbers(exercises), "exercises"
        )
        assert int(total) == work <= 210 - 15, half


def test_every_lesson_has_aims_and_misconceptions():
    table = parse_rows(read_section("teaching.md", "Aims and misconceptions"))
    assert [parse_numbers(row[0])[0] for row in table] == list(LESSONS)
    assert all(len(row) == 4 and all(row) for row in table)


def test_each_route_is_published_and_complete_and_its_hours_add_up():
    table = parse_rows(read_section("learning.md", "Routes"))
    for (title, name, lessons, hours), key in zip(table, ROUTES, strict=True):
        route = ROUTES[key].lesson_numbers
        assert (title, name, parse_numbers(lessons)) == (ROUTES[key].title, f"`{key}`", route)
        assert f"| {title} | {ROUTES[key].format_lessons()} |" in read_prose("00")
        assert find_unmet_prerequisites(route) == {}, title
        assert int(hours) == round((sum_minutes(route) + sum_minutes(route, "exercises")) / 60), (
            title
        )


@pytest.mark.parametrize("directory_name", ["notebooks", "exercises"])
@pytest.mark.parametrize("name", ROUTES)
def test_each_notebook_links_to_the_next_lesson_on_its_route(name, directory_name):
    route = ROUTES[name].lesson_numbers
    missing_links = []
    for number, next_number in zip(route, route[1:]):
        next_line = re.search(r"^\**Next:.*", read_prose(number, directory_name), re.M)[0]
        if LESSONS[next_number] not in next_line:
            missing_links.append((number, next_number))
    assert missing_links == []


def test_each_glossary_term_is_in_the_lesson_that_it_links_to():
    missing_terms = []
    for term, _meaning, _french, link in parse_rows(read_section("glossary.md")):
        (number,) = parse_numbers(link)
        assert link == f"[{number}](../notebooks/{LESSONS[number]})"
        word = re.escape(term.split(" (")[0])
        if not re.search(rf"(?<!\w){word}", read_prose(number), re.I):
            missing_terms.append((term, number))
    assert missing_terms == []


def test_no_glossary_term_is_defined_only_in_a_folded_answer():
    """A bold term is a definition, and a learner may never open the answer to a Predict."""
    hidden_terms = []
    for term, _meaning, _french, link in parse_rows(read_section("glossary.md")):
        (number,) = parse_numbers(link)
        definition = re.compile(rf"\*\*{re.escape(term.split(' (')[0])}s?\*\*", re.I)
        prose = read_prose(number)
        visible_prose = re.sub(r"(?s)<details>.*?</details>", "", prose)
        if definition.search(prose) and not definition.search(visible_prose):
            hidden_terms.append((term, number))
    assert hidden_terms == []


def test_the_glossary_is_alphabetical_without_repeats():
    terms = [
        re.sub(r"[`']", "", row[0]).casefold() for row in parse_rows(read_section("glossary.md"))
    ]
    assert terms == sorted(set(terms))


def test_the_library_examples_run():
    page = str(ROOT / "docs" / "library.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("name", MODULES)
def test_the_library_page_has_the_public_names_and_their_real_defaults(name):
    module, text = importlib.import_module(f"course_lib.{name}"), read_section("library.md", name)
    assert set(getattr(module, "__all__", [])) <= set(re.findall(r"`(\w+)", text))
    calls = re.findall(r"`(\w+)\((.*?)\)`", text)
    for function, arguments in calls:
        if hasattr(module, function):
            real = inspect.signature(getattr(module, function)).parameters
            for keyword, default in re.findall(r"(\w+)=(\(.*?\)|[^,]+)", arguments):
                assert repr(real[keyword].default) == default.replace('"', "'"), function
