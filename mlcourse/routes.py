"""The routes through the course: which lessons to take, and in which order."""

from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Route:
    title: str
    audience: str
    lesson_numbers: list[str]

    def format_lessons(self) -> str:
        """Return text such as "00 to 04, 16", where a run of lessons is one item."""
        parts = []
        for _, group in groupby(enumerate(self.lesson_numbers), lambda p: int(p[1]) - p[0]):
            run = [number for _, number in group]
            parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
        return ", ".join(parts)


def _list_numbers(first: int, last: int) -> list[str]:
    return [f"{number:02}" for number in range(first, last + 1)]


DEFAULT_ROUTE = "enron"
ROUTES = {
    "enron": Route(
        "From Pythagoras to Enron", "Text, clustering and the mail project", _list_numbers(0, 31)
    ),
    "first-course": Route(
        "A first course in machine learning",
        "The usual 12-week syllabus, with supervised learning first",
        [
            *_list_numbers(0, 4),
            *["16", "32", "21", "22", "23", "33", "34", "36", "37", "38"],
            *["05", "08", "09", "13", "18", "24"],
        ],
    ),
    "chat-model": Route(
        "From counting words to a chat model",
        "Language models",
        [*_list_numbers(0, 8), "16", "18", *_list_numbers(21, 24), "26", *_list_numbers(39, 44)],
    ),
}
