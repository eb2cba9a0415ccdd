"""Draw each student's problems so that they share few answers with any other student's."""

from dataclasses import replace

import numpy as np

from mlcourse.problems import Mistake, Problem, ProblemGenerator, create_rng

# With a to d, a quarter of the class would share each answer. Omits i, l and o, which look like
# digits, and e, which looks like part of a number.
OPTION_LETTERS = "abcdfghjkmnpqrstuvwxyz"
NEIGHBOUR_COUNT = 5  # the preceding students, with whom no answer is shared
MAX_DRAWS_FOR_CLASS = 4  # a large class cannot always be satisfied, so this bounds the time
MAX_DRAWS_FOR_NEIGHBOURS = 100
MAX_RESTART_COUNT = 2


class AnswerTable:
    """The answers given out so far: a row for each student, and a column for each problem."""

    def __init__(self, student_count: int, problem_count: int) -> None:
        self.row_count = 0
        self.shared_counts: list[np.ndarray] = []  # each row's, with each earlier row
        self._values = np.zeros((student_count, problem_count))
        self._tolerances = np.zeros((student_count, problem_count))

    def add_row(self, problems: list[Problem]) -> None:
        shared = [self.find_shared(index, problem) for index, problem in enumerate(problems)]
        self.shared_counts.append(np.sum(shared, axis=0, dtype=np.int16))
        self._values[self.row_count] = [_encode_answer(problem.answer) for problem in problems]
        self._tolerances[self.row_count] = [problem.tolerance for problem in problems]
        self.row_count += 1

    def find_shared(self, index: int, problem: Problem) -> np.ndarray:
        """Return a mask of the rows that share `problem`'s answer, even after it is rounded."""
        differences = np.abs(self._values[: self.row_count, index] - _encode_answer(problem.answer))
        tolerances = np.maximum(self._tolerances[: self.row_count, index], problem.tolerance)
        return differences <= 1.5 * tolerances


def _encode_answer(answer: float | str) -> float:
    return ord(answer) if isinstance(answer, str) else answer


def draw_problems(
    generators: list[ProblemGenerator], seed: str, student_id: str, table: AnswerTable
) -> list[Problem]:
    """Avoid any answer of a neighbour, and more than a quarter of any other student's answers."""
    rng = create_rng(f"{seed}/{student_id}")
    problems, excess = _draw_candidate(generators, rng, table)
    # With under four problems, a quarter allows no shared answer, and a restart would not help.
    for _ in range(MAX_RESTART_COUNT if len(generators) >= 4 else 0):
        if excess:
            candidates = [(problems, excess), _draw_candidate(generators, rng, table)]
            problems, excess = min(candidates, key=lambda candidate: candidate[1])
    return problems


def _draw_candidate(
    generators: list[ProblemGenerator], rng: np.random.Generator, table: AnswerTable
) -> tuple[list[Problem], tuple[int, ...]]:
    """Also return how many neighbours, and rows, share too many answers. It is empty for none."""
    problems = [generator.draw(rng) for generator in generators]
    allowances = np.full(table.row_count, len(generators) // 4)
    allowances[-NEIGHBOUR_COUNT:] = 0
    # Choices come last, because their letters can be selected without drawing again.
    for index in sorted(range(len(problems)), key=lambda i: bool(problems[i].options)):
        selector = _ProblemSelector(table, index, allowances, rng)
        if problems[index].options:
            problems[index] = selector.select_letters(problems[index])
        else:
            problems[index] = selector.select_number(problems[index], generators[index])
        allowances -= table.find_shared(index, problems[index])
    exceeded = allowances < 0
    counts = int(exceeded[-NEIGHBOUR_COUNT:].sum()), int(exceeded.sum())
    return problems, counts if exceeded.any() else ()


class _ProblemSelector:
    """Selects one problem. `allowances` is how many more answers each earlier row may share."""

    def __init__(
        self, table: AnswerTable, index: int, allowances: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._table, self._index, self._allowances, self._rng = table, index, allowances, rng

    def count_conflicts(self, problem: Problem) -> tuple[int, int, int]:
        """Count the neighbours, the rows already past their allowance, and all rows in conflict."""
        conflicts = self._table.find_shared(self._index, problem) & (self._allowances <= 0)
        repeated_count = np.count_nonzero(conflicts & (self._allowances < 0))
        return int(conflicts[-NEIGHBOUR_COUNT:].sum()), int(repeated_count), int(conflicts.sum())

    def select_number(self, best: Problem, generator: ProblemGenerator) -> Problem:
        for draw_count in range(1, MAX_DRAWS_FOR_NEIGHBOURS):
            neighbour_count, _, conflict_count = self.count_conflicts(best)
            if not conflict_count or (not neighbour_count and draw_count >= MAX_DRAWS_FOR_CLASS):
                break
            best = min(best, generator.draw(self._rng), key=self.count_conflicts)
        return best

    def select_letters(self, problem: Problem) -> Problem:
        letters = self._rng.permutation(list(OPTION_LETTERS)).tolist()
        answer = letters[0]
        if any(self.count_conflicts(replace(problem, answer=answer))):
            answer = min(letters, key=lambda x: self.count_conflicts(replace(problem, answer=x)))
        others = self._rng.permutation([letter for letter in letters if letter != answer]).tolist()
        new_letters = {problem.answer: answer}
        new_letters |= {mistake.answer: x for mistake, x in zip(problem.mistakes, others)}
        return replace(
            problem,
            answer=answer,
            options=dict(sorted((new_letters[x], text) for x, text in problem.options.items())),
            mistakes=[Mistake(new_letters[m.answer], m.message) for m in problem.mistakes],
        )
