"""Every problem generator, over 200 seeds. Select one lesson with `-k lesson_09`."""

import math
import re
import time
from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from mlcourse.problems import Kind, list_problem_lessons, load_generators
from tools.lesson_audit import find_nicknames

SEED_COUNT = 200
MIN_DISTINCT_VARIANTS = 20
MAX_DRAW_SECONDS = 0.003  # 300 students with 6 problems each then take about 5 s

pytestmark = pytest.mark.parametrize("lesson", list_problem_lessons(), ids="lesson_{}".format)


@cache
def draw_variants(lesson):
    return {
        generator.id: [generator.draw(np.random.default_rng(seed)) for seed in range(SEED_COUNT)]
        for generator in load_generators(lesson)
    }


def list_problems(lesson):
    return [problem for variants in draw_variants(lesson).values() for problem in variants]


def get_commonest_fraction(values):
    return Counter(values).most_common(1)[0][1] / SEED_COUNT


def test_lesson_has_each_kind_and_two_printable_problems(lesson):
    problems = [variants[0] for variants in draw_variants(lesson).values()]
    kinds = {problem.kind for problem in problems}
    assert {Kind.BY_HAND, Kind.DATA} <= kinds
    assert kinds & {Kind.CONCEPT, Kind.BUG}
    assert sum(not problem.needs_computer for problem in problems) >= 2


def test_same_seed_gives_same_problem(lesson):
    for generator in load_generators(lesson):
        for seed, expected in enumerate(draw_variants(lesson)[generator.id][:10]):
            assert generator.draw(np.random.default_rng(seed)) == expected


def test_rounded_answer_is_accepted_and_no_mistake_is(lesson):
    for problem in list_problems(lesson):
        assert problem.mistakes, problem.id
        values = [mistake.answer for mistake in problem.mistakes]
        if problem.options:
            assert sorted([problem.answer, *values]) == list(problem.options)
            assert len(set(problem.options.values())) == len(problem.options)
            continue
        assert math.isfinite(problem.answer) and abs(problem.answer) < 1e9, problem.id
        assert problem.matches(float(problem.format_answer()), problem.answer), problem.id
        for value in values:
            assert not problem.matches(round(value, problem.decimals), problem.answer), problem.id


def identify_variant(problem):
    """Shuffled options do not make a different variant."""
    return problem.text, problem.data_code, frozenset(problem.options.values())


def test_each_generator_has_enough_distinct_variants(lesson):
    for generator_id, variants in draw_variants(lesson).items():
        assert len(set(map(identify_variant, variants))) >= MIN_DISTINCT_VARIANTS, generator_id


def test_text_determines_answer(lesson):
    answers = {}
    for problem in list_problems(lesson):
        key = identify_variant(problem)
        answer = problem.options.get(problem.answer) or problem.format_answer()
        assert answers.setdefault(key, answer) == answer, problem.text


def test_answers_vary(lesson):
    for generator_id, variants in draw_variants(lesson).items():
        commonest_fraction = get_commonest_fraction(p.format_answer() for p in variants)
        if not variants[0].options:
            assert commonest_fraction <= 0.15, generator_id
            continue
        assert commonest_fraction <= 0.35, generator_id
        assert get_commonest_fraction(p.options[p.answer] for p in variants) <= 0.5, generator_id
        longest_count = sum(
            all(len(p.options[p.answer]) > len(p.options[m.answer]) for m in p.mistakes)
            for p in variants
        )
        assert longest_count <= SEED_COUNT / 2, f"{generator_id}: the longest option is correct"


def test_copied_answers_earn_at_most_a_quarter(lesson):
    matches = [
        first.matches(second.answer, first.answer)
        for variants in draw_variants(lesson).values()
        for first, second in combinations(variants, 2)
    ]
    assert np.mean(matches) <= 0.25


def test_solution_code_computes_answer_from_printed_data(lesson):
    for variants in draw_variants(lesson).values():
        for problem in variants[:25]:
            assert problem.solution_code or not problem.needs_computer, problem.id
            if problem.solution_code:
                namespace = {"np": np}
                exec(f"{problem.data_code}\n{problem.solution_code}", namespace)
                error = abs(namespace["answer"] - problem.answer)
                assert error <= problem.tolerance / 10, problem.id


def test_text_is_well_formed(lesson):
    for variants in draw_variants(lesson).values():
        for problem in variants[:25]:
            messages = [mistake.message for mistake in problem.mistakes]
            assert len(problem.data_code) <= 5_000, problem.id
            for text in [problem.text, problem.explanation, *messages, *problem.options.values()]:
                assert text.strip(), problem.id
                assert not re.search(r"np\.(float64|int64|str_)\(|\d\.\d{9}", text), text
                assert text.count("$") % 2 == 0, text
                assert find_nicknames(text) == []


def test_drawing_is_fast(lesson):
    draw_variants(lesson)  # excludes the imports from the measurement
    for generator in load_generators(lesson):
        rng = np.random.default_rng(0)
        start = time.thread_time()
        for _ in range(50):
            generator.draw(rng)
        assert (time.thread_time() - start) / 50 <= MAX_DRAW_SECONDS, generator.id
