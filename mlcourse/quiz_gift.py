"""Export a quiz in GIFT, the text format of Moodle's question bank."""

from mlcourse.problems import Problem
from mlcourse.quiz_markup import format_prompt, render_for_platform
from mlcourse.quiz_variants import Quiz, compute_interval

ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\~=#{}:"} | {"\n": r"\n"})


def format_gift(quiz: Quiz) -> str:
    """A category for each question, from which Moodle can draw one variant at random."""
    parent_category = f"{quiz.title} ({quiz.code})"
    blocks = []
    for question in quiz.questions:
        # In a category path, "/" is the separator and "//" is a literal slash.
        blocks.append(f"$CATEGORY: {parent_category}/{question.title.replace('/', '//')}")
        blocks += [
            _format_question(f"{question.title}, variant {number:02}", problem)
            for number, problem in enumerate(question.variants, start=1)
        ]
    return "\n\n".join(blocks) + "\n"


def _format_question(name: str, problem: Problem) -> str:
    opening_brace = "{" if problem.options else "{#"
    answers = _format_options(problem) if problem.options else _format_numbers(problem)
    return "\n".join(
        [
            f"::{name.translate(ESCAPES)}::[html]{_format_text(format_prompt(problem))}{opening_brace}",
            *answers,
            f"####{_format_text(problem.explanation)}",
            "}",
        ]
    )


def _format_options(problem: Problem) -> list[str]:
    messages = {mistake.answer: mistake.message for mistake in problem.mistakes}
    return [
        f"={_format_text(option)}"
        if letter == problem.answer
        else f"~{_format_text(option)}#{_format_text(messages[letter])}"
        for letter, option in problem.options.items()
    ]


def _format_numbers(problem: Problem) -> list[str]:
    """The correct answer comes first, because Moodle uses the first one that matches."""
    return [f"={_format_interval(problem, problem.answer)}"] + [
        f"=%0%{_format_interval(problem, mistake.answer)}#{_format_text(mistake.message)}"
        for mistake in problem.mistakes
    ]


def _format_interval(problem: Problem, value: float | str) -> str:
    interval = compute_interval(problem, value)
    return f"{interval.value:f}:{interval.tolerance:f}"


def _format_text(markdown: str) -> str:
    return render_for_platform(markdown).translate(ESCAPES)
