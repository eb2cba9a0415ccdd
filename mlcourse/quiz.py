"""`mlcourse quiz`: generated problems for Moodle, for Canvas and on paper."""

import json
import secrets
from pathlib import Path

from course_lib.files import validate_output_directory, write_atomically, write_outputs
from mlcourse.quiz_gift import format_gift
from mlcourse.quiz_papers import render_papers
from mlcourse.quiz_qti import create_qti_archive
from mlcourse.quiz_variants import Quiz, draw_quiz

SEED_FILE_NAME = "seed.json"
SEED_FORMAT = 1
MAX_VARIANT_COUNT = 500


def create_quiz(
    lesson_numbers: list[str], variant_count: int, output_directory: Path, seed: str | None = None
) -> str:
    """Write every format, and return a summary. The directory's earlier questions never change."""
    if variant_count > MAX_VARIANT_COUNT:
        raise ValueError(f"--variants {variant_count} must be at most {MAX_VARIANT_COUNT}.")
    record = _load_record(output_directory) or {
        "format": SEED_FORMAT,
        "seed": secrets.token_hex(16) if seed is None else seed,
        "lessons": lesson_numbers,
        "paper_codes": [],
    }
    _validate_options(record, lesson_numbers, seed, output_directory)
    quiz = draw_quiz(record["lessons"], variant_count, record["seed"])
    paper_codes = [paper.code for paper in quiz.papers]
    if any(earlier != current for earlier, current in zip(record["paper_codes"], paper_codes)):
        raise ValueError(
            f"This version of the course draws other questions than those in {output_directory}. "
            "Its papers and answer keys were not changed. Name a new directory with --out."
        )
    record["paper_codes"] = max(record["paper_codes"], paper_codes, key=len)

    files: dict[str, str | bytes] = {
        "quiz.gift": format_gift(quiz),
        "quiz-qti.zip": create_qti_archive(quiz),
        **render_papers(quiz),
    }
    # The seed comes first: without it, an interrupted run cannot be repeated.
    write_atomically(output_directory, {SEED_FILE_NAME: json.dumps(record, indent=1) + "\n"})
    report = write_outputs(output_directory, files, "quiz")
    return "\n".join([*_summarize_quiz(quiz, report.paths), *report.messages])


def _load_record(directory: Path) -> dict | None:
    path = directory / SEED_FILE_NAME
    validate_output_directory(directory)
    if not path.exists():
        if (directory / ".mlcourse-quiz.json").exists():
            raise ValueError(
                f"{directory} holds a quiz, but no {SEED_FILE_NAME}. Put that file back, or name "
                "a new directory with --out to draw new questions."
            )
        return None
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        record = None
    match record:
        case {"format": int(version)} if version != SEED_FORMAT:
            raise ValueError(
                f"{path} has format {version}, and this version reads {SEED_FORMAT}. "
                "Update the course."
            )
        case {"format": int(), "seed": str(), "lessons": [*lessons], "paper_codes": list()} if all(
            isinstance(number, str) for number in lessons
        ):
            return record
    raise ValueError(
        f"{path} is damaged, or `quiz` did not write it. Restore a copy, or name a new directory "
        "with --out."
    )


def _validate_options(
    record: dict, lesson_numbers: list[str], seed: str | None, directory: Path
) -> None:
    """Refuse options that would replace the answer keys of papers that may have been printed."""
    if seed is not None and not seed.strip():
        raise ValueError("--seed is empty. Give it a value, or omit it for a random seed.")
    if set(lesson_numbers) != set(record["lessons"]):
        raise ValueError(
            f"{directory} holds a quiz for --lessons {','.join(record['lessons'])}. "
            "For other lessons, name a new directory with --out."
        )
    if seed not in (None, record["seed"]):
        raise ValueError(
            f"{directory} holds a quiz with another seed. Omit --seed, or name a new directory "
            "with --out."
        )


def _summarize_quiz(quiz: Quiz, paths: dict[str, Path]) -> list[str]:
    lines = [f"{quiz.title}. Questions: {len(quiz.questions)}. Variants: {len(quiz.papers)}."]
    if quiz.omitted_titles:
        lines.append(f"Left out, because they need a computer: {'; '.join(quiz.omitted_titles)}.")
    return [
        *lines,
        f"Moodle: {paths['quiz.gift']}",
        f"Canvas: {paths['quiz-qti.zip']}",
        f"Papers: {paths['papers/all.html']}",
        f"Answer keys: {paths['answers/all.html']}",
        f"Hand out only the papers. The other files, and {SEED_FILE_NAME}, reveal the answers.",
    ]
