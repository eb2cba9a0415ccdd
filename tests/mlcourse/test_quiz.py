"""`mlcourse quiz`. integration/test_quiz_exports.py reads the exports with other parsers."""

import json
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

import pytest
from bs4 import BeautifulSoup

from mlcourse import quiz_variants
from mlcourse.__main__ import main
from mlcourse.problems import (
    Kind,
    ProblemGenerator,
    create_number_problem,
    list_problem_lessons,
    load_generators,
)
from mlcourse.quiz_gift import format_gift
from mlcourse.quiz_markup import render_for_paper, render_for_platform
from mlcourse.quiz_papers import render_papers
from mlcourse.quiz_variants import Question, Quiz, compute_interval, draw_quiz


def run_quiz(directory, *options, lessons="01,09", variants=3):
    arguments = ["--lessons", lessons, "--variants", variants, "--out", directory, *options]
    return main(["quiz", *map(str, arguments)])


def read_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in directory.rglob("*")
        if path.is_file()
    }


def create_problem(answer, decimals, text="How much?", mistakes=(), **options):
    return create_number_problem(
        text, answer, decimals=decimals, mistakes=mistakes, explanation="Add.", **options
    )


def test_command_writes_every_format_and_nothing_in_home(tmp_path, monkeypatch, capsys):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    assert run_quiz(tmp_path / "my quiz", variants=2) == 0
    files = read_files(tmp_path / "my quiz")
    pages = {f"{a}/{b}.html" for a in ("papers", "answers") for b in ("01", "02", "all")}
    assert set(files) == pages | {"quiz.gift", "quiz-qti.zip", "seed.json", ".mlcourse-quiz.json"}
    assert not list(home.iterdir())
    output = capsys.readouterr().out
    assert "The inertia after several iterations" in output  # it needs a computer
    assert b"The inertia after several iterations" not in files["quiz.gift"]
    seed = json.loads(files.pop("seed.json"))["seed"]
    assert len(seed) == 32
    assert not any(seed.encode() in content for content in [*files.values(), output.encode()])


def test_default_seed_is_random_and_stays_with_its_directory(tmp_path):
    run_quiz(tmp_path / "a")
    run_quiz(tmp_path / "b")
    expected = read_files(tmp_path / "a")
    assert read_files(tmp_path / "b")["quiz.gift"] != expected["quiz.gift"]
    assert run_quiz(tmp_path / "a", lessons="9, 1") == 0
    assert read_files(tmp_path / "a") == expected


def test_seed_option_reproduces_every_byte(tmp_path):
    for name in ("a", "b", "b"):
        assert run_quiz(tmp_path / name, "--seed", "Zoë 7") == 0
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b")


def test_variant_count_changes_no_existing_paper(tmp_path):
    run_quiz(tmp_path)
    before = read_files(tmp_path)
    run_quiz(tmp_path, variants=1)
    assert not (tmp_path / "papers/02.html").exists()
    run_quiz(tmp_path, variants=101)
    after = read_files(tmp_path)
    assert all(after[name] == before[name] for name in ("papers/03.html", "answers/03.html"))
    assert "answers/101.html" in after


def test_edited_output_is_kept(tmp_path, capsys):
    run_quiz(tmp_path)
    (tmp_path / "quiz.gift").write_text("edited")
    assert run_quiz(tmp_path) == 0
    assert (tmp_path / "quiz.gift").read_text() == "edited"
    assert f"Moodle: {tmp_path / 'quiz-2.gift'}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lessons", "09"], "holds a quiz for --lessons 01,09"),
        (["--seed", "other"], "another seed"),
        (["--seed", " "], "--seed is empty"),
        (["--variants", "501"], "at most 500"),
    ],
)
def test_conflicting_options_change_nothing(tmp_path, capsys, options, message):
    run_quiz(tmp_path)
    expected = read_files(tmp_path)
    assert run_quiz(tmp_path, *options) == 1
    assert message in capsys.readouterr().err
    assert read_files(tmp_path) == expected


def test_changed_generators_do_not_replace_answer_keys(tmp_path, monkeypatch, capsys):
    run_quiz(tmp_path)
    expected = read_files(tmp_path)
    monkeypatch.setattr(quiz_variants, "load_generators", lambda n: load_generators(n)[:1])
    assert run_quiz(tmp_path) == 1
    assert "draws other questions" in capsys.readouterr().err
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no seed.json"),
        (b"", "is damaged"),
        (b"\xff[", "is damaged"),
        (b'{"seed": 3}', "is damaged"),
        (b'{"format": 1, "seed": "a", "lessons": [[]], "paper_codes": []}', "is damaged"),
        (b'{"format": 2}', "has format 2"),
    ],
)
def test_unusable_seed_file_changes_nothing(tmp_path, capsys, content, message):
    run_quiz(tmp_path)
    (tmp_path / "seed.json").unlink()
    if content is not None:
        (tmp_path / "seed.json").write_bytes(content)
    expected = read_files(tmp_path)
    assert run_quiz(tmp_path) == 1
    assert message in capsys.readouterr().err
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_seed_file_survives_a_windows_editor(tmp_path, encoding):
    run_quiz(tmp_path)
    expected = read_files(tmp_path)
    (tmp_path / "seed.json").write_text(expected["seed.json"].decode(), encoding, newline="\r\n")
    assert run_quiz(tmp_path) == 0
    assert read_files(tmp_path) == expected


def test_bad_lesson_or_directory_is_named(tmp_path, capsys):
    assert run_quiz(tmp_path / "quiz", lessons="99") == 1
    assert "lesson 99 has no problem generators" in capsys.readouterr().err
    assert not (tmp_path / "quiz").exists()
    (tmp_path / "quiz").touch()
    assert run_quiz(tmp_path / "quiz") == 1
    assert "is a file" in capsys.readouterr().err


def test_variants_avoid_repeats_and_the_previous_answer(monkeypatch):
    def generate_sum(rng):
        first, second = rng.integers(1, 5, size=2)
        return create_problem(first + second, 0, f"{first} + {second}")

    generators = [ProblemGenerator(generate_sum, Kind.BY_HAND, "Sum")]
    monkeypatch.setattr(quiz_variants, "load_generators", lambda number: generators)
    variants = draw_quiz(["01"], 40, "seed").questions[0].variants  # of 16 possible problems
    assert len({problem.text for problem in variants[:10]}) == 10
    assert all(first.answer != second.answer for first, second in pairwise(variants))


@pytest.mark.parametrize(
    ("value", "decimals", "tolerance", "expected"),
    [
        (-11.7049, 2, None, ("-11.70", "0.01")),
        (2 / 3, 3, 0.005, ("0.667", "0.005")),
        (1200, 0, None, ("1200", "0")),
        (0, 0, None, ("0", "0")),
        (2.4, 0, None, ("2.4", "0")),
        (250, 0, 2, ("250", "2")),
    ],
)
def test_interval(value, decimals, tolerance, expected):
    interval = compute_interval(create_problem(value, decimals, tolerance=tolerance), value)
    assert (interval.value, interval.tolerance) == tuple(map(Decimal, expected))


def test_gift_escapes_special_characters():
    problem = create_problem(-1.5, 1, r"$\nu = a_{1}$: ~ #", [(3, "Not `x = {}`.")])
    quiz = Quiz(["01"], [Question("A/B: C", [problem])], [])
    assert format_gift(quiz).splitlines() == [
        f"$CATEGORY: Quiz on lesson 01 ({quiz.code})/A//B: C",
        "",
        r"::A/B\: C, variant 01::[html]<p>\\(\\nu \= a_\{1\}\\)\: \~ \#</p>\n"
        "<p>Round your answer to 1 decimal.</p>{#",
        "=-1.5:0.1",
        r"=%0%3.0:0.1#<p>Not <code>x \= \{\}</code>.</p>",
        "####<p>Add.</p>",
        "}",
    ]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("$a_1 * b_1 < c * d$", r"<p>\(a_1 * b_1 &lt; c * d\)</p>"),
        ("$$\nx^2\n$$", "<p>$$x^2$$</p>"),
        ("So $$x^2$$ holds", "<p>So $$x^2$$ holds</p>"),
        ("`$a$` <s>", "<p><code>$a$</code> &lt;s&gt;</p>"),
    ],
)
def test_platform_markup(markdown, expected):
    assert render_for_platform(markdown) == expected


def test_paper_markup_is_mathml_or_an_error():
    assert "<mfrac><mn>1</mn><mi>n</mi></mfrac>" in render_for_paper(r"$\frac{1}{n}$")
    with pytest.raises(ValueError, match="unknowncommand"):
        render_for_paper(r"$\unknowncommand$")


def test_papers_do_not_depend_on_answers():
    quiz = draw_quiz(["01", "09"], 2, "seed")
    blank = {"answer": "a", "explanation": "", "mistakes": []}
    questions = [
        Question(question.title, [replace(problem, **blank) for problem in question.variants])
        for question in quiz.questions
    ]
    expected, actual = render_papers(quiz), render_papers(replace(quiz, questions=questions))
    for name in expected:
        assert (actual[name] == expected[name]) == name.startswith("papers/")


@pytest.mark.parametrize("lesson_number", list_problem_lessons())
def test_every_lesson_has_papers_and_matching_keys(lesson_number):
    quiz = draw_quiz([lesson_number], 10, "seed")
    assert len(quiz.questions) >= 2
    pages = render_papers(quiz)
    papers, keys = (
        BeautifulSoup(pages[f"{directory}/all.html"], "html.parser").select("article")
        for directory in ("papers", "answers")
    )
    for paper, paper_html, key_html in zip(quiz.papers, papers, keys, strict=True):
        assert paper.code in paper_html.text and paper.code in key_html.text
        for problem, section, answer in zip(
            paper.problems,
            paper_html.select("section"),
            key_html.select(".answers li"),
            strict=True,
        ):
            assert [label.text for label in section("dt")] == [f"({x})" for x in problem.options]
            assert answer.text.split(" ± ")[0].strip("()") == problem.format_answer()
            assert len(section("table")) == problem.text.count("\n| --- ")
        for page in (paper_html, key_html):
            prose = "".join(text for text in page.strings if not text.find_parent(["code", "math"]))
            assert not [markup for markup in ("$", "`", "**", "\\") if markup in prose], prose
