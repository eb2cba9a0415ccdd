"""A homework's secret key. It stores every problem whole, so no course update can change a mark."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.files import write_atomically
from mlcourse.problems import Kind, Mistake, Problem
from mlcourse.roster import Roster, parse_roster

KEY_FILE_NAME = "key.json"
KEY_FORMAT = 1


@dataclass(frozen=True)
class Variant:
    """One student's problems."""

    code: str  # public: the homework's id and a serial number, printed in the notebook
    file_name: str
    problems: list[Problem]


@dataclass
class HomeworkKey:
    id: str  # public, and independent of the seed
    seed: str
    name: str
    lesson_numbers: list[str]
    generator_ids: list[str]
    roster: Roster
    variants: dict[str, Variant]  # by student id


def save_key(directory: Path, key: HomeworkKey) -> None:
    content = {"format": KEY_FORMAT} | dataclasses.asdict(key)
    write_atomically(directory, {KEY_FILE_NAME: json.dumps(content) + "\n"})


def load_key(directory: Path) -> HomeworkKey:
    path = directory if directory.is_file() else directory / KEY_FILE_NAME
    if not path.is_file():
        raise ValueError(f"{path} does not exist. Name the directory that `homework` wrote.")
    try:
        fields = json.loads(path.read_bytes())
        if (key_format := fields.pop("format")) == KEY_FORMAT:
            return _parse_key(**fields)
    except ValueError, LookupError, TypeError, AttributeError:
        raise ValueError(f"{path} is damaged, or is no homework key. Restore a copy.") from None
    raise ValueError(
        f"{path} has format {key_format!r}, and this version reads {KEY_FORMAT}. Update the course."
    )


def _parse_key(roster: dict, variants: dict[str, dict], **fields: Any) -> HomeworkKey:
    parsed = {student_id: _parse_variant(**item) for student_id, item in variants.items()}
    return HomeworkKey(roster=parse_roster(roster), variants=parsed, **fields)


def _parse_variant(problems: list[dict], **fields: Any) -> Variant:
    return Variant(problems=[_parse_problem(**item) for item in problems], **fields)


def _parse_problem(mistakes: list[dict], kind: str, **fields: Any) -> Problem:
    return Problem(mistakes=[Mistake(**item) for item in mistakes], kind=Kind(kind), **fields)
