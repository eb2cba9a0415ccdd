"""Generated problems, shared by quizzes and homework. `checks/problems_NN.py` defines them."""

import hashlib
import math
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib.practice.catalog import CHECKS_DIRECTORY, load_checks_module

MAX_DRAW_COUNT = 1_000
MIN_OPTION_COUNT = 4  # so that a copied letter is right at most a quarter of the time
INTEGER_TOLERANCE = 1e-6


class Kind(StrEnum):
    BY_HAND = "By hand"
    DATA = "On generated data"
    CONCEPT = "Concept"
    BUG = "Find the bug"


@dataclass(frozen=True)
class Mistake:
    answer: float | str
    message: str


@dataclass(frozen=True)
class Problem:
    """One variant of a problem. `answer` is a number, or a letter in `options`."""

    text: str  # Markdown, as are the options, the messages and the explanation
    answer: float | str
    explanation: str
    mistakes: list[Mistake]
    options: dict[str, str] = field(default_factory=dict)
    decimals: int = 0
    tolerance: float = 0
    data_code: str = ""  # a code cell that defines the data as literals
    solution_code: str = ""  # runs after `data_code`, and assigns `answer`
    id: str = ""
    title: str = ""
    kind: Kind = Kind.BY_HAND

    @property
    def needs_computer(self) -> bool:
        return bool(self.data_code)

    @property
    def instruction(self) -> str:
        if self.options:
            return "Choose one option."
        if self.decimals == 0:
            return "Give a whole number."
        return f"Round your answer to {self.decimals} decimal{'s' * (self.decimals > 1)}."

    def format_answer(self) -> str:
        return self.answer if isinstance(self.answer, str) else f"{self.answer:z.{self.decimals}f}"

    def matches(self, actual: float | str, expected: float | str) -> bool:
        if isinstance(actual, str) or isinstance(expected, str):
            return actual == expected
        return abs(actual - expected) <= self.tolerance * (1 + 1e-9)  # the bound is inclusive


class RejectedDrawError(Exception):
    """The random values make a poor problem. `ProblemGenerator.draw` tries again."""


@dataclass(frozen=True)
class ProblemGenerator:
    function: Callable[[np.random.Generator], Problem]
    kind: Kind
    title: str
    id: str = ""  # the lesson number and the function's name, as in "09.generate_inertia"

    def draw(self, rng: np.random.Generator) -> Problem:
        """Call the function until it accepts its random values."""
        for _ in range(MAX_DRAW_COUNT):
            try:
                with np.errstate(all="ignore"):  # a known mistake may divide by zero
                    problem = self.function(rng)
            except RejectedDrawError:
                continue
            return replace(problem, id=self.id, title=self.title, kind=self.kind)
        raise RuntimeError(f"{self.id} rejected {MAX_DRAW_COUNT} draws. Relax its conditions.")


def create_rng(seed: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(seed.encode()).digest()))


def register_generator(kind: Kind, title: str) -> Callable[..., ProblemGenerator]:
    """Decorate a function that takes a `np.random.Generator` and returns a `Problem`."""
    return lambda function: ProblemGenerator(function, kind, title)


def redraw_unless(condition: object) -> None:
    if not condition:
        raise RejectedDrawError


def find_clear_minimum(values: ArrayLike, margin: float = 1e-6) -> Any:
    """`argmin` along the last axis. Redraws if the second smallest value is within `margin`."""
    ordered = np.sort(values, axis=-1)
    redraw_unless(np.all(ordered[..., 1] - ordered[..., 0] > margin))
    return np.argmin(values, axis=-1)


def compute_cosine(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine similarity of two vectors. Redraws if either is zero."""
    norm_product = np.linalg.norm(first) * np.linalg.norm(second)
    redraw_unless(norm_product > 0)
    return float(first @ second / norm_product)


def create_number_problem(
    text: str,
    answer: Any,
    *,
    decimals: int,
    mistakes: Iterable[tuple[Any, str]],
    explanation: str,
    tolerance: float | None = None,
    data: Mapping[str, object] | None = None,
    solution_code: str = "",
) -> Problem:
    """Redraws unless `answer` is finite, and far from 0 and from each mistake for its tolerance.

    The default tolerance is one unit of the last decimal. With `decimals=0`, the answer is exact.
    """
    answer = float(answer)
    if tolerance is None:
        tolerance = 10.0**-decimals if decimals else INTEGER_TOLERANCE
    redraw_unless(math.isfinite(answer))
    redraw_unless(decimals == 0 or abs(answer) >= 10 * tolerance)
    distinct: dict[float, str] = {}
    for value, message in mistakes:
        if math.isfinite(value):
            redraw_unless(abs(value - answer) > 3 * tolerance)
            if all(abs(value - earlier) > 2 * tolerance for earlier in distinct):
                distinct[float(value)] = message
    return Problem(
        text,
        answer,
        explanation,
        [Mistake(value, message) for value, message in distinct.items()],
        decimals=decimals,
        tolerance=tolerance,
        data_code=_format_data(data or {}),
        solution_code=solution_code,
    )


def create_choice_problem(
    rng: np.random.Generator,
    text: str,
    correct: str,
    *,
    wrong: Iterable[tuple[str, str]],
    explanation: str,
) -> Problem:
    """Shuffle `correct` among the `wrong` (option, message) pairs. Redraws if two are equal."""
    pairs = [(correct, ""), *wrong]
    if len(pairs) < MIN_OPTION_COUNT:
        raise ValueError(f"wrong needs at least {MIN_OPTION_COUNT - 1} options.")
    redraw_unless(len(dict(pairs)) == len(pairs))
    shuffled = dict(zip(string.ascii_lowercase, (pairs[i] for i in rng.permutation(len(pairs)))))
    options = {letter: option for letter, (option, _) in shuffled.items()}
    answer = next(letter for letter, option in options.items() if option == correct)
    mistakes = [Mistake(key, message) for key, (_, message) in shuffled.items() if key != answer]
    return Problem(text, answer, explanation, mistakes, options)


def create_bug_problem(
    rng: np.random.Generator,
    text: str,
    assignments: Sequence[tuple[str, str, Sequence[tuple[str, str]]]],
    equivalents: Mapping[str, str] | None = None,
) -> Problem:
    """Show code with one wrong assignment, and ask which variable it assigns.

    Each of `assignments` is (name, correct expression, [(wrong expression, cause), ...]).
    `equivalents` maps a name to another correct expression, which is shown half the time.
    """
    expressions = {name: expression for name, expression, _ in assignments}
    expressions |= {name: other for name, other in (equivalents or {}).items() if rng.integers(2)}
    bug_name, correct_expression, bugs = assignments[int(rng.integers(len(assignments)))]
    expressions[bug_name], cause = bugs[int(rng.integers(len(bugs)))]
    source = "\n".join(f"{name} = {expression}" for name, expression in expressions.items())
    return create_choice_problem(
        rng,
        f"{text}{format_code(source)}One line has a bug. Which variable does that line assign?",
        f"`{bug_name}`",
        wrong=[
            (f"`{name}`", f"This line is right. Read the line for `{bug_name}`. {cause}")
            for name in expressions
            if name != bug_name
        ],
        explanation=f"{cause} The line should be `{bug_name} = {correct_expression}`.",
    )


def format_number(value: Any) -> str:
    """At most 4 decimals, with no trailing zeros."""
    return f"{value:z.4f}".rstrip("0").removesuffix(".")


def format_vector(values: Iterable[Any]) -> str:
    return f"({', '.join(map(format_number, values))})"


def format_table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    """A Markdown table, with the blank lines that must surround it."""
    lines = [header, ["---"] * len(header)]
    lines += [[c if isinstance(c, str) else format_number(c) for c in row] for row in rows]
    return "\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n\n"


def format_code(source: str) -> str:
    return f"\n\n```python\n{source.strip()}\n```\n\n"


def _format_data(data: Mapping[str, object]) -> str:
    lines = []
    for name, value in data.items():
        if isinstance(value, np.ndarray) and value.ndim > 1:
            rows = "".join(f"    {row!r},\n" for row in value.tolist())
            lines.append(f"{name} = np.array([\n{rows}])")
        elif isinstance(value, np.ndarray):
            lines.append(f"{name} = np.array({value.tolist()!r})")
        else:
            lines.append(f"{name} = {value.item() if isinstance(value, np.generic) else value!r}")
    return "\n".join(lines)


def list_problem_lessons() -> list[str]:
    return sorted(path.stem[-2:] for path in CHECKS_DIRECTORY.glob("problems_[0-9][0-9].py"))


@cache
def load_generators(lesson_number: str) -> list[ProblemGenerator]:
    """A lesson's generators, in the order of their definitions."""
    if lesson_number not in list_problem_lessons():
        raise ValueError(
            f"lesson {lesson_number} has no problem generators. "
            f"Choose --lessons from {', '.join(list_problem_lessons())}."
        )
    module = load_checks_module(f"problems_{lesson_number}")
    return [
        replace(value, id=f"{lesson_number}.{name}")
        for name, value in vars(module).items()
        if isinstance(value, ProblemGenerator)
    ]
