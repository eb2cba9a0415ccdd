"""Keep the results of every run into one output directory, and assign them to students."""

import dataclasses
import json
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from course_lib.files import write_atomically
from mlcourse.content import Lesson
from mlcourse.platform_names import normalize_name
from mlcourse.results import LessonResult, StudentResult, merge_results
from mlcourse.roster import Roster, parse_roster
from mlcourse.roster_matching import Sender, match_senders
from mlcourse.runner import parse_feedback

RECORDS_FILE_NAME = ".mlcourse-results.json"
RECORDS_FORMAT = 1


@dataclass
class GradeRecord:
    """The result of one upload."""

    source: str  # the directory or archive that was graded
    student: str
    platform: str
    platform_id: str
    digests: list[str]  # of the notebooks, to recognise them when the source is graded again
    damaged_lesson_numbers: list[str]
    result: StudentResult
    roster_id: str = ""  # for homework, which is matched to the roster before it is graded
    unmatched_reason: str = ""  # for homework that matched nobody, and so was not graded

    @property
    def identity(self) -> tuple[str, str]:
        if self.roster_id:
            return "", self.roster_id
        return normalize_name(self.student), self.platform_id


def select_earlier_records(
    earlier: list[GradeRecord], current: list[GradeRecord], source: str
) -> list[GradeRecord]:
    """Return what `current`, the records of one run on `source`, does not replace."""
    digests = {digest for record in current for digest in record.digests}
    same_source = [record for record in earlier if record.source == source and record.digests]
    unchanged_count = sum(not digests.isdisjoint(record.digests) for record in same_source)
    # If most of the files are gone, the directory now holds other work, such as late files.
    if same_source and 2 * unchanged_count >= len(same_source):
        earlier = [record for record in earlier if record.source != source]

    replacements: dict[tuple[str, str], list[GradeRecord]] = {}
    for record in current:
        replacements.setdefault(record.identity, []).append(record)
    selected = []
    for record in earlier:
        if record.unmatched_reason and (record.source == source or digests & set(record.digests)):
            continue  # this run has matched it, or reports it again
        for replacement in replacements.get(record.identity, []):
            result = replacement.result
            numbers = result.lessons if record.source == source else result.attempted_lesson_numbers
            lessons = {n: item for n, item in record.result.lessons.items() if n not in numbers}
            record = dataclasses.replace(record, result=StudentResult(lessons))
        if record.result.lessons or record.identity not in replacements:
            selected.append(record)
    return selected


def assign_students(records: list[GradeRecord]) -> dict[str, StudentResult]:
    """Return the results by student. Namesakes get their platform id after their name."""
    records_by_name: dict[str, dict[str, list[GradeRecord]]] = {}
    for record in records:
        name, platform_id = record.identity
        records_by_name.setdefault(name, {}).setdefault(platform_id, []).append(record)
    students = {}
    for _, records_by_id in sorted(records_by_name.items()):
        groups = list(records_by_id.values())
        if len(groups) == 1 or _is_one_moodle_student(groups):
            students[groups[0][0].student] = _merge_records([r for group in groups for r in group])
        else:
            for platform_id, group in sorted(records_by_id.items()):
                label = f"{group[0].student} {platform_id}".strip()
                while label in students or (
                    platform_id and normalize_name(label) in records_by_name
                ):
                    label += "*"
                students[label] = _merge_records(group)
    return students


def assign_roster_students(
    records: list[GradeRecord], roster: Roster
) -> tuple[dict[str, StudentResult], dict[str, str]]:
    """Return the results by label, and the reason for each upload that matches nobody.

    Every student in `roster` has a result. So has each unmatched exercise upload, after them.
    """
    labels = roster.create_labels()
    groups: dict[str, list[GradeRecord]] = {label: [] for label in labels.values()}
    for record in records:
        if record.roster_id in labels:
            groups[labels[record.roster_id]].append(record)
    unmatched = {
        f"{record.student} {record.platform_id}".strip(): record.unmatched_reason
        for record in records
        if record.unmatched_reason
    }
    records = [record for record in records if not (record.roster_id or record.unmatched_reason)]
    senders = [
        Sender(item.student, item.platform, item.platform_id, _list_assigned_lessons([item]))
        for item in records
    ]
    for record, sender, match in zip(records, senders, match_senders(senders, roster)):
        if not match.student:
            unmatched[sender.label] = match.reason
        label = labels[match.student.id] if match.student else f"{sender.label} (unmatched)"
        groups.setdefault(label, []).append(record)
    return {label: _merge_records(group) for label, group in groups.items()}, unmatched


def _is_one_moodle_student(groups: list[list[GradeRecord]]) -> bool:
    """Moodle numbers a student anew in each assignment, so only the lessons identify namesakes."""
    if any(record.platform != "Moodle" for group in groups for record in group):
        return False
    lesson_sets = [_list_assigned_lessons(group) for group in groups]
    pairs = list(combinations(filter(None, lesson_sets), 2))
    if all(first.isdisjoint(second) for first, second in pairs):
        return all(lesson_sets)
    if all(first == second for first, second in pairs):
        return False
    platform_ids = ", ".join(group[0].platform_id for group in groups)
    raise ValueError(
        f"{groups[0][0].student} has the Moodle numbers {platform_ids}. They can be one student in "
        "several assignments, or namesakes in one. Move each student's files into a directory with "
        "a name of its own, or grade each assignment into its own --out."
    )


def _list_assigned_lessons(records: list[GradeRecord]) -> set[str]:
    result = _merge_records(records)
    damaged_numbers = {number for record in records for number in record.damaged_lesson_numbers}
    return result.attempted_lesson_numbers | damaged_numbers or set(result.lessons)


def _merge_records(records: list[GradeRecord]) -> StudentResult:
    result = merge_results([item for record in records for item in record.result.lessons.values()])
    result.notes = [note for record in records for note in record.result.notes]
    result.moodle_ids = sorted({item.platform_id for item in records if item.platform == "Moodle"})
    return result


def save_records(output_directory: Path, records: list[GradeRecord], roster: Roster | None) -> None:
    content = {
        "format": RECORDS_FORMAT,
        "records": [_serialize_record(item) for item in records],
        "roster": roster and dataclasses.asdict(roster),
    }
    write_atomically(output_directory, {RECORDS_FILE_NAME: json.dumps(content)})


def load_records(
    output_directory: Path, lessons: dict[str, Lesson]
) -> tuple[list[GradeRecord], Roster | None]:
    """Return the earlier records, which must all be for `lessons`, and the last roster used."""
    path = output_directory / RECORDS_FILE_NAME
    if not path.exists():
        return [], None
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != RECORDS_FORMAT:
            raise ValueError("unknown format")
        results = [item for fields in content["records"] for item in fields["result"]["lessons"]]
        if all(item["lesson"] in lessons for item in results):
            records = [_parse_record(lessons, **fields) for fields in content["records"]]
            return records, parse_roster(content["roster"]) if content.get("roster") else None
    except ValueError, LookupError, TypeError, AttributeError:
        raise ValueError(
            f"{path} is damaged, or from another version of the course. "
            "Name a new directory with --out."
        ) from None
    raise ValueError(
        f"{output_directory} holds results for another assignment. Name a new directory with --out."
    )


def _serialize_record(record: GradeRecord) -> dict[str, Any]:
    lessons = [
        vars(result)
        | {
            "lesson": number,
            "feedback": [dataclasses.asdict(item) for item in result.feedback.values()],
        }
        for number, result in record.result.lessons.items()
    ]
    return vars(record) | {"result": {"lessons": lessons, "notes": record.result.notes}}


def _parse_record(lessons: dict[str, Lesson], result: dict[str, Any], **fields: Any) -> GradeRecord:
    results = {item["lesson"]: _parse_lesson_result(lessons, **item) for item in result["lessons"]}
    return GradeRecord(result=StudentResult(results, result["notes"]), **fields)


def _parse_lesson_result(
    lessons: dict[str, Lesson], lesson: str, feedback: list[dict[str, Any]], **fields: Any
) -> LessonResult:
    feedback_by_id = {item["exercise_id"]: parse_feedback(item) for item in feedback}
    return LessonResult(lessons[lesson], feedback=feedback_by_id, **fields)
