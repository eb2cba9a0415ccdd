"""Draw a quiz's variants from a seed, and round their answers once for every format."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from mlcourse.problems import (
    INTEGER_TOLERANCE,
    Problem,
    ProblemGenerator,
    create_rng,
    format_number,
    load_generators,
)

MAX_DRAWS_PER_VARIANT = 20  # a generator may have fewer distinct problems than the quiz has papers


@dataclass(frozen=True)
class Question:
    title: str  # unique in the quiz, as in "09-1 One iteration of k-means"
    variants: list[Problem]


@dataclass(frozen=True)
class Paper:
    number: str  # zero-padded, so that names sort
    code: str  # printed on the paper and on its answer key
    problems: list[Problem]


@dataclass(frozen=True)
class Quiz:
    lesson_numbers: list[str]
    questions: list[Question]
    omitted_titles: list[str]

    @property
    def title(self) -> str:
        plural = "s" * (len(self.lesson_numbers) > 1)
        return f"Quiz on lesson{plural} {', '.join(self.lesson_numbers)}"

    @property
    def code(self) -> str:
        """Keeps two quizzes on the same lessons apart in a learning platform."""
        return _compute_code(problem for item in self.questions for problem in item.variants)

    @property
    def papers(self) -> list[Paper]:
        rows = zip(*(question.variants for question in self.questions))
        return [
            Paper(f"{number:02}", _compute_code(problems), list(problems))
            for number, problems in enumerate(rows, start=1)
        ]


def _compute_code(problems: Iterable[Problem]) -> str:
    """A digest of what students see, so it reveals neither the seed nor an answer."""
    content = [(problem.text, problem.options, problem.instruction) for problem in problems]
    return hashlib.sha256(repr(content).encode()).hexdigest()[:6]


def draw_quiz(lesson_numbers: list[str], variant_count: int, seed: str) -> Quiz:
    """One question for each generator that needs no computer."""
    questions, omitted_titles = [], []
    for lesson_number in lesson_numbers:
        for number, generator in enumerate(load_generators(lesson_number), start=1):
            title = f"{lesson_number}-{number} {generator.title}"
            variants = _draw_variants(generator, variant_count, seed)
            if any(problem.needs_computer for problem in variants):
                omitted_titles.append(title)
            else:
                questions.append(Question(title, variants))
    return Quiz(lesson_numbers, questions, omitted_titles)


def _draw_variants(generator: ProblemGenerator, variant_count: int, seed: str) -> list[Problem]:
    """Avoid the previous variant's answer, then repeats. A larger count only appends variants."""
    rng = create_rng(f"quiz/{seed}/{generator.id}")
    variants: list[Problem] = []
    contents = set()

    def get_content(problem: Problem) -> tuple[str, frozenset[str]]:
        return problem.text, frozenset(problem.options.values())

    def find_conflicts(problem: Problem) -> tuple[bool, bool]:
        repeats_answer = bool(variants) and _has_same_answer(problem, variants[-1])
        return repeats_answer, get_content(problem) in contents

    for _ in range(variant_count):
        best = generator.draw(rng)
        for _ in range(MAX_DRAWS_PER_VARIANT - 1):
            if not any(find_conflicts(best)):
                break
            best = min(best, generator.draw(rng), key=find_conflicts)
        variants.append(best)
        contents.add(get_content(best))
    return variants


def _has_same_answer(first: Problem, second: Problem) -> bool:
    if isinstance(first.answer, str) or isinstance(second.answer, str):
        return first.answer == second.answer
    return abs(first.answer - second.answer) <= 2 * max(first.tolerance, second.tolerance)


@dataclass(frozen=True)
class Interval:
    """The responses that match a number. Decimals keep the inclusive bounds exact."""

    value: Decimal
    tolerance: Decimal


def compute_interval(problem: Problem, value: float | str) -> Interval:
    """Round `value`, which is the answer or a mistake, as the problem tells students to."""
    # With no decimals, a fraction is kept: a mistake of 2.4 must not match the answer 2.
    rounded = f"{value:z.{problem.decimals}f}" if problem.decimals else format_number(value)
    is_exact = problem.decimals == 0 and problem.tolerance <= INTEGER_TOLERANCE
    return Interval(Decimal(rounded), Decimal("0" if is_exact else f"{problem.tolerance:.6g}"))
