"""`mlcourse homework`: a notebook of generated problems for each student in a roster."""

import re
import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

from course_lib.files import (
    WINDOWS_DEVICE_NAME,
    make_file_names,
    validate_output_directory,
    write_outputs,
)
from mlcourse.homework_key import KEY_FILE_NAME, HomeworkKey, Variant, load_key, save_key
from mlcourse.homework_notebooks import create_notebook
from mlcourse.homework_variants import AnswerTable, draw_problems
from mlcourse.notebook_json import serialize_notebook
from mlcourse.problems import ProblemGenerator, load_generators
from mlcourse.roster import Roster, read_roster

PORTABLE_ID = re.compile(r"\w[\w.@+-]{0,59}")


def create_homework(
    lesson_numbers: list[str], roster_path: Path, output_directory: Path, encoding: str | None
) -> str:
    """Write the notebooks and the key, and return a summary. An existing key is only extended."""
    key = _load_existing_key(output_directory, lesson_numbers)
    roster = read_roster(roster_path, encoding, key.roster.id_column if key else None)
    key = key or _create_key(output_directory.resolve().name, lesson_numbers, roster)
    earlier_count = len(key.variants)
    key.roster = _merge_rosters(key.roster, roster)
    table = _add_variants(key)
    # The key comes first: without it, no notebook can be graded.
    save_key(output_directory, key)
    files = {
        f"{directory}/{key.variants[student.id].file_name}": serialize_notebook(
            create_notebook(key, student, with_answers=directory == "answers")
        )
        for student in key.roster.students
        for directory in ("students", "answers")
    }
    report = write_outputs(output_directory, files, "homework")

    lines = [
        f"Students: {len(key.variants)}, identified by the column `{roster.id_column}`. "
        f"Problems for each: {len(key.generator_ids)}."
    ]
    if earlier_count:
        lines.append(f"New students: {len(key.variants) - earlier_count}. No problem was changed.")
    if absent_count := len(key.roster.students) - len(roster.students):
        lines.append(f"Kept, although they are no longer in {roster_path}: {absent_count}.")
    if (shared_counts := np.concatenate(table.shared_counts)).size:
        lines.append(
            f"Copying another student's answers earns {shared_counts.mean():.2f} marks on average, "
            f"and at most {shared_counts.max()}."
        )
    lines += [
        *report.messages,
        f"Hand out only {output_directory / 'students'}. Keep {KEY_FILE_NAME} and answers/ "
        f"secret, and keep a copy of {KEY_FILE_NAME}: grading needs it.",
    ]
    return "\n".join(lines)


def _load_existing_key(directory: Path, lesson_numbers: list[str]) -> HomeworkKey | None:
    validate_output_directory(directory)
    if not (directory / KEY_FILE_NAME).exists():
        if (directory / ".mlcourse-homework.json").exists():
            raise ValueError(
                f"{directory} holds homework, but no {KEY_FILE_NAME}. Put the key back, or name a "
                "new directory with --out to give everyone new problems."
            )
        return None
    key = load_key(directory)
    if set(key.lesson_numbers) != set(lesson_numbers):
        raise ValueError(
            f"{directory} holds the homework for --lessons {','.join(key.lesson_numbers)}. "
            "For other lessons, name a new directory with --out."
        )
    return key


def _create_key(name: str, lesson_numbers: list[str], roster: Roster) -> HomeworkKey:
    generator_ids = [item.id for number in lesson_numbers for item in load_generators(number)]
    homework_id, seed = secrets.token_hex(4), secrets.token_hex(16)
    return HomeworkKey(homework_id, seed, name, lesson_numbers, generator_ids, roster, {})


def _merge_rosters(earlier: Roster, current: Roster) -> Roster:
    """Return `current`, followed by the students that only `earlier` has."""
    earlier_ids, current_ids = ({s.id for s in roster.students} for roster in (earlier, current))
    absent = [student for student in earlier.students if student.id not in current_ids]
    new_ids_by_name = {s.name: s.id for s in current.students if s.id not in earlier_ids}
    for student in absent:
        if new_id := new_ids_by_name.get(student.name):
            raise ValueError(
                f"{student.name} had the id {student.id} and now has {new_id}, so would get new "
                "problems. Restore the id in the roster. If these are two students, list both."
            )
    return replace(current, students=current.students + absent)


def _add_variants(key: HomeworkKey) -> AnswerTable:
    table = AnswerTable(len(key.roster.students), len(key.generator_ids))
    for variant in key.variants.values():
        table.add_row(variant.problems)
    new_ids = [student.id for student in key.roster.students if student.id not in key.variants]
    generators = _find_generators(key) if new_ids else []
    used_names = {variant.file_name.casefold() for variant in key.variants.values()}
    for student_id in new_ids:
        problems = draw_problems(generators, key.seed, student_id, table)
        table.add_row(problems)
        file_name = _create_file_name(student_id, used_names)
        used_names.add(file_name.casefold())
        key.variants[student_id] = Variant(f"{key.id}-{table.row_count}", file_name, problems)
    return table


def _find_generators(key: HomeworkKey) -> list[ProblemGenerator]:
    generators = {item.id: item for n in key.lesson_numbers for item in load_generators(n)}
    if missing_ids := [item for item in key.generator_ids if item not in generators]:
        raise ValueError(
            f"This version of the course has no generator {missing_ids[0]}. The homework can still "
            "be graded. For the new students, make another one with a new --out."
        )
    return [generators[item] for item in key.generator_ids]


def _create_file_name(student_id: str, used_names: set[str]) -> str:
    stem = student_id
    if not PORTABLE_ID.fullmatch(stem) or WINDOWS_DEVICE_NAME.fullmatch(stem.split(".")[0]):
        stem = make_file_names([student_id])[student_id]
    while f"{stem}.ipynb".casefold() in used_names:
        stem += "_"
    return f"{stem}.ipynb"
