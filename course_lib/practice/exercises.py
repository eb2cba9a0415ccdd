"""The kinds of exercise. `check_answer` raises `AnswerError` unless the answer is correct."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from course_lib.practice.diagnosis import (
    diagnose_difference,
    diagnose_function_result,
    is_rounding_of,
)
from course_lib.practice.feedback import AnswerError, State
from course_lib.practice.forms import convert_like, convert_to_plain, format_value, normalize_letter
from course_lib.practice.matching import Matcher, is_equivalent, match_any_case, match_values
from course_lib.practice.rules import AnswerCode
from course_lib.practice.trial import Trial, consume_iterator

type Case = tuple[Any, ...]

UNEXPLAINED_VALUE = "It has the right form, but not the right value."
UNEXPLAINED_RESULT = "On this input, the result of your function differs from the expected one."


@dataclass(frozen=True)
class Mistake:
    """A wrong answer (or function) that people give, and the message that names its cause."""

    answer: Any
    message: str


@dataclass(kw_only=True)
class Exercise:
    hints: Sequence[str]
    success_message: str
    mistakes: Sequence[Mistake] = ()
    is_turn: bool = False  # set by the catalog

    def check_answer(self, answer: Any) -> str | None:
        if answer is None or _contains_placeholder(answer):
            raise _create_blank_error()
        return self.check_attempt(answer)

    def check_attempt(self, answer: Any) -> str | None:
        """Raise `AnswerError`, or return optional text to show before `success_message`."""
        raise NotImplementedError


@dataclass(kw_only=True)
class ChoiceExercise(Exercise):
    """A concept question. `wrong` maps each incorrect letter to its explanation."""

    correct: str
    wrong: Mapping[str, str]

    def __post_init__(self) -> None:
        self.mistakes = [Mistake(letter, message) for letter, message in self.wrong.items()]

    def check_attempt(self, answer: Any) -> None:
        letter = normalize_letter(answer)
        if letter in self.wrong:
            raise AnswerError(f"Not ({letter}). {self.wrong[letter]}", is_known_mistake=True)
        if letter != self.correct:
            letters = ", ".join(f'`"{option}"`' for option in sorted([self.correct, *self.wrong]))
            raise AnswerError(f"Answer with one letter, in quotes: {letters}.")


@dataclass(kw_only=True)
class ValueExercise(Exercise):
    """A number, text, array or collection with one correct value, which is never shown.

    `decimals` is the rounding that the task asks for. `item_names` names the items of a list.
    """

    expected: Any
    tolerance: float = 1e-9
    match: Matcher = match_values
    decimals: int | None = None
    item_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.decimals is not None:
            self.tolerance = max(self.tolerance, 0.51 * 10.0**-self.decimals)

    def check_attempt(self, answer: Any) -> None:
        answer = consume_iterator(answer)
        if self._matches_value(answer, self.expected):
            return
        for mistake in self.mistakes:
            if self._matches_value(answer, mistake.answer):
                raise AnswerError(mistake.message, is_known_mistake=True)
        expected = convert_to_plain(self.expected)
        answer = convert_like(expected, answer, "Your answer")
        if is_rounding_of(answer, expected):
            raise AnswerError("That is rounded too much. Keep more decimals.")
        for mistake in self.mistakes:
            if is_rounding_of(answer, mistake.answer):
                raise AnswerError(mistake.message, is_known_mistake=True)
        cause = None
        if self.match is match_values:
            cause = diagnose_difference(answer, expected, self.tolerance, self.item_names)
        raise AnswerError(cause or UNEXPLAINED_VALUE, [("your answer", format_value(answer))])

    def _matches_value(self, answer: Any, value: Any) -> bool:
        match = match_any_case if isinstance(value, str) else self.match
        return is_equivalent(answer, value, match, self.tolerance)


@dataclass(kw_only=True)
class OpenExercise(Exercise):
    """A question with many correct answers, all in the form of `example`.

    `validator(answer)` returns an error message or None. The mistakes are its test cases.
    """

    example: Any
    validator: Callable[[Any], str | None]
    any_length: bool = False

    def check_attempt(self, answer: Any) -> None:
        example = convert_to_plain(self.example)
        answer = convert_like(example, answer, "Your answer", self.any_length)
        with np.errstate(all="ignore"):
            message = self.validator(answer)
        if message:
            raise AnswerError(message)


@dataclass(kw_only=True)
class FunctionExercise(Exercise):
    """A function, compared with `reference` on each tuple of arguments in `cases`, in order.

    Where many results are correct, `validator(result, *case)` returns an error message or None.
    `forbidden` lists the functions, classes and methods that the answer must not use.
    `run(answer, *case)` replaces the plain call, for example to fit and use a class.
    """

    reference: Callable[..., Any]
    cases: Sequence[Case]
    tolerance: float = 1e-9
    match: Matcher = match_values
    validator: Callable[..., str | None] | None = None
    forbidden: Sequence[str] = ()
    allow_loops: bool = True
    run: Callable[..., Any] | None = None

    def check_attempt(self, answer: Any) -> None:
        if not callable(answer):
            raise AnswerError("Pass the function itself to `check`: its name, with no brackets.")
        self.check_results(answer)
        AnswerCode(answer).validate(self.forbidden, self.allow_loops, self.is_turn)

    def check_results(self, answer: Callable[..., Any]) -> None:
        trials = self._run_trials(answer)
        if any(_is_blank(trial, answer) for trial in trials):
            raise _create_blank_error()
        for index, trial in enumerate(trials):
            try:
                self._check_trial(trial, self.expected[index], answer)
            except AnswerError as error:
                raise self._explain_failure(error.message, index, trials, answer) from None
        for trial in trials:
            self._check_arguments_unchanged(trial)

    @cached_property
    def expected(self) -> list[Any]:
        return [self._bind_answer(self.reference)(*deepcopy(case)) for case in self.cases]

    @cached_property
    def _parameter_names(self) -> list[str]:
        return list(inspect.signature(self._bind_answer(self.reference)).parameters)

    def _bind_answer(self, answer: Callable[..., Any]) -> Callable[..., Any]:
        return partial(self.run, answer) if self.run else answer

    def _run_trials(self, answer: Callable[..., Any]) -> list[Trial]:
        return [Trial(self._bind_answer(answer), case) for case in self.cases]

    def _check_trial(self, trial: Trial, expected: Any, answer: Any) -> None:
        if trial.error:
            file_names = {code.co_filename for code in AnswerCode(answer).code_objects}
            raise AnswerError(trial.describe_error(file_names))
        if trial.result is None and expected is not None:
            raise AnswerError(
                "Your function returns nothing. It needs a `return`: `print` only shows a value."
            )
        expected = convert_to_plain(expected)
        result = convert_like(expected, trial.result, "The result")
        if self.validator:
            if message := self.validator(result, *deepcopy(trial.case)):
                raise AnswerError(message)
        elif not is_equivalent(result, expected, self.match, self.tolerance):
            cause = None
            if self.match is match_values:
                cause = diagnose_function_result(result, expected, self.tolerance)
            raise AnswerError(cause or UNEXPLAINED_RESULT)

    def _check_arguments_unchanged(self, trial: Trial) -> None:
        for name, before, after in zip(self._parameter_names, trial.case, trial.arguments):
            if isinstance(before, np.random.Generator) or callable(before):
                continue
            if not is_equivalent(after, before, match_values, 0):
                raise AnswerError(
                    f"The results are right, but your function changes its input `{name}`. "
                    "The code that calls it still needs that data. Work on a copy.",
                    [("before", format_value(before)), ("after", format_value(after))],
                )

    def _explain_failure(
        self, message: str, index: int, trials: list[Trial], answer: Any
    ) -> AnswerError:
        trial = trials[index]
        evidence = [*zip(self._parameter_names, map(format_value, trial.case))]
        label = "one right result" if self.validator else "expected"
        evidence.append((label, format_value(self.expected[index])))
        if not trial.error:
            evidence.append(("your result", format_value(trial.result)))
        mistake = next((m for m in self.mistakes if self._reproduces_trials(m, trials)), None)
        # The code is better evidence than the results, which two different mistakes can share.
        cause = AnswerCode(answer).diagnose_syntax() or (mistake.message if mistake else None)
        return AnswerError(cause or message, evidence, is_known_mistake=bool(cause))

    def _reproduces_trials(self, mistake: Mistake, trials: list[Trial]) -> bool:
        for actual in trials:
            known = Trial(self._bind_answer(mistake.answer), actual.case)
            if type(actual.error) is not type(known.error):
                return False
            if actual.error is None and not self._is_same_result(actual.result, known.result):
                return False
        return True

    def _is_same_result(self, actual: Any, known: Any) -> bool:
        # The other matchers expect arrays, and a wrong result can be anything.
        is_sequence = isinstance(convert_to_plain(known), list | np.ndarray | set)
        match = self.match if is_sequence else match_values
        return is_equivalent(actual, known, match, self.tolerance)


@dataclass(frozen=True)
class Stage:
    """Cases that need one more step of a method, and what to inspect when one of them fails."""

    name: str
    cases: Sequence[Case]
    advice: str


@dataclass(kw_only=True)
class MethodExercise(FunctionExercise):
    """A whole method. Its feedback names the first of the `stages` that fails."""

    stages: Sequence[Stage]
    cases: Sequence[Case] = field(init=False)

    def __post_init__(self) -> None:
        self.cases = [case for stage in self.stages for case in stage.cases]

    def _explain_failure(
        self, message: str, index: int, trials: list[Trial], answer: Any
    ) -> AnswerError:
        error = super()._explain_failure(message, index, trials, answer)
        number = [n for n, stage in enumerate(self.stages, start=1) for _ in stage.cases][index]
        stage = self.stages[number - 1]
        sentences = [f"Stage {number} of {len(self.stages)} ({stage.name}) is the first to fail."]
        if error.message != UNEXPLAINED_RESULT:
            sentences.append(error.message)
        if not error.is_known_mistake and not trials[index].error:
            sentences.append(stage.advice)
        error.message = " ".join(sentences)
        return error


def _contains_placeholder(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    return value is ... or (isinstance(value, list | tuple) and any(v is ... for v in value))


def _is_blank(trial: Trial, answer: Any) -> bool:
    if _contains_placeholder(trial.result) or isinstance(trial.error, NotImplementedError):
        return True
    return trial.error is not None and AnswerCode(answer).has_placeholder


def _create_blank_error() -> AnswerError:
    return AnswerError(
        "Replace each `...` with your answer. Then run your answer and its check again.",
        state=State.NOT_ATTEMPTED,
    )
