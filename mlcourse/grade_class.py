"""`mlcourse grade`: from a directory or an archive of submissions to the result files."""

import hashlib
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from course_lib.files import validate_output_directory, write_outputs
from mlcourse import landlock
from mlcourse.content import Lesson, load_lessons
from mlcourse.grade_records import (
    GradeRecord,
    assign_roster_students,
    assign_students,
    load_records,
    save_records,
    select_earlier_records,
)
from mlcourse.grade_report import render_results
from mlcourse.grading import Grader, grade_students
from mlcourse.homework_grading import HomeworkGrader, create_lesson
from mlcourse.homework_key import HomeworkKey, load_key
from mlcourse.homework_uploads import match_homework
from mlcourse.results import StudentResult, find_unassigned_task_ids
from mlcourse.roster import Roster, read_roster
from mlcourse.runner import Limits
from mlcourse.submissions import StudentFiles, find_lessons_in_names, read_student_files
from mlcourse.uploads import Upload, UploadCollector

MAX_LISTED_NAMES = 10
UNMATCHED_REMEDY = (
    "This work is not in gradebook.csv. Put each student's files into a directory that has their "
    "id as its name, or correct the name in the roster. Then grade again."
)


@dataclass(frozen=True)
class GradeOptions:
    timeout_seconds: float = 10
    count_unmarked: bool = False
    lesson_numbers: list[str] | None = None  # by default, those that any student attempted
    student_directories: bool = False
    homework_directory: Path | None = None
    roster_path: Path | None = None
    encoding: str | None = None  # of the roster


def grade_class(source: Path, output_directory: Path, options: GradeOptions) -> str:
    """Grade the submissions in `source`, write the results, and return a summary."""
    _validate_arguments(source, output_directory, options)
    key = load_key(options.homework_directory) if options.homework_directory else None
    known_lessons = {key.id: create_lesson(key)} if key else load_lessons()
    earlier_records, earlier_roster = load_records(output_directory, known_lessons)
    roster = _select_roster(key, options) or earlier_roster
    with tempfile.TemporaryDirectory(prefix="mlcourse-") as temporary_directory:
        collector = UploadCollector(Path(temporary_directory), options.student_directories)
        collector.collect(source)
        if key and roster:
            current_records = _grade_homework(collector.uploads, source, options, key, roster)
        else:
            current_records = _grade_exercises(collector.uploads, source, options)
    kept_records = select_earlier_records(earlier_records, current_records, str(source.resolve()))
    records = kept_records + current_records
    if roster:
        students, unmatched = assign_roster_students(records, roster)
    else:
        students, unmatched = assign_students(records), {}
    lessons = list(known_lessons.values()) if key else _select_lessons(records, options)
    lessons, unassigned_ids = _remove_unassigned_tasks(lessons, students)
    unmatched_notes = [f"{label}: {reason}." for label, reason in unmatched.items()]
    unmatched_notes += [UNMATCHED_REMEDY] if unmatched else []
    files = render_results(students, lessons, options.count_unmarked, roster, unmatched_notes)
    report = write_outputs(output_directory, files, "grade")
    save_records(output_directory, records, roster)

    identities = {record.identity for record in records}
    removed_names = [
        record.student
        for record in earlier_records
        if record.identity not in identities and not record.unmatched_reason
    ]
    labels = roster.create_labels() if roster else {}
    kept_names = [
        labels.get(record.roster_id, record.student)
        for record in kept_records
        if not record.unmatched_reason
    ]
    lines = [
        _summarize_students(students, lessons),
        _list_names("Not counted, because no notebook contains them", unassigned_ids),
        *_list_irregular_students(students, has_unmatched_work=bool(unmatched)),
        _list_names("Matched nobody in the roster (summary.html says why)", list(unmatched)),
        _list_names("Kept from earlier runs", kept_names),
        _list_names(f"Removed, because they are no longer in {source}", removed_names),
        _list_names("Ignored, because they are no student's notebook", collector.ignored_names),
        *report.messages,
        "" if landlock.get_abi_version() else "This system has no Landlock: see docs/grading.md.",
        f"Open {report.paths['summary.html']}",
    ]
    return "\n".join(filter(None, lines))


def _validate_arguments(source: Path, output_directory: Path, options: GradeOptions) -> None:
    resolved = output_directory.resolve()
    if source.resolve() in (resolved, *resolved.parents, resolved / "feedback"):
        raise ValueError("--out must be outside the submissions, which are never changed.")
    validate_output_directory(output_directory)
    if options.homework_directory and options.lesson_numbers:
        raise ValueError("--homework already names its lessons. Leave out --lessons.")
    for number in options.lesson_numbers or []:
        if number not in load_lessons():
            raise ValueError(f"There is no lesson {number!r}. Write --lessons as in 09,10.")


def _select_roster(key: HomeworkKey | None, options: GradeOptions) -> Roster | None:
    if not options.roster_path:
        return key.roster if key else None
    roster = read_roster(
        options.roster_path, options.encoding, key.roster.id_column if key else None
    )
    for student in roster.students:
        if key and student.id not in key.variants:
            raise ValueError(
                f"{student.name} ({student.id}) is in {options.roster_path}, but was given no "
                "homework. Run `mlcourse homework` again with this roster, or leave out --roster."
            )
    return roster


def _grade_exercises(
    uploads: list[Upload], source: Path, options: GradeOptions
) -> list[GradeRecord]:
    students = [read_student_files(upload.files) for upload in uploads]
    _validate_assignment(students, source)
    if not any(student.submissions or _list_damaged_lessons(student) for student in students):
        _reject_source(f"There are no exercise notebooks in {source}.", students)
    results = grade_students(students, Grader(Limits(options.timeout_seconds)))
    return [_create_record(source, *item) for item in zip(uploads, students, results)]


def _grade_homework(
    uploads: list[Upload], source: Path, options: GradeOptions, key: HomeworkKey, roster: Roster
) -> list[GradeRecord]:
    """Return a record for each matched student, and for each unmatched upload."""
    lesson = create_lesson(key)
    contents = [read_student_files(upload.files, lesson) for upload in uploads]
    _validate_assignment(contents, source)
    if not any(content.submissions or content.damaged_file_names for content in contents):
        _reject_source(f"There are no notebooks of the homework {key.name} in {source}.", contents)
    matched, unmatched = match_homework(uploads, contents, key, roster)
    grader = HomeworkGrader(Limits(options.timeout_seconds), key)
    results = grade_students([item.files for item in matched], grader)
    records = [
        _create_record(source, item.upload, item.files, result, item.student.id)
        for item, result in zip(matched, results)
    ]
    for index, reason in unmatched.items():
        record = _create_record(source, uploads[index], contents[index], StudentResult())
        records.append(replace(record, unmatched_reason=reason))
    return records


def _validate_assignment(students: list[StudentFiles], source: Path) -> None:
    """One wrong file must not hide a wrong or missing --homework, which gives everyone else 0."""
    other_count = sum(item.has_other_homework and not item.submissions for item in students)
    if other_count > max(1, sum(bool(item.submissions) for item in students)):
        raise ValueError(
            f"Nothing was graded: {other_count} of the {len(students)} students in {source} handed "
            "in homework, but --homework is missing or names another one. Give --homework the "
            "directory that their notebooks came from."
        )


def _reject_source(message: str, students: list[StudentFiles]) -> NoReturn:
    causes = [note for student in students for note in student.notes][:1]
    raise ValueError(" ".join([message, *causes]))


def _create_record(
    source: Path, upload: Upload, files: StudentFiles, result: StudentResult, roster_id: str = ""
) -> GradeRecord:
    return GradeRecord(
        str(source.resolve()),
        upload.student,
        upload.platform,
        upload.platform_id,
        _compute_digests(files),
        _list_damaged_lessons(files),
        result,
        roster_id,
    )


def _list_damaged_lessons(student: StudentFiles) -> list[str]:
    return [lesson.number for lesson in find_lessons_in_names(student.damaged_file_names)]


def _compute_digests(student: StudentFiles) -> list[str]:
    sources = ([cell.source for cell in item.notebook.cells] for item in student.submissions)
    return [hashlib.sha256(json.dumps(cells).encode()).hexdigest() for cells in sources]


def _select_lessons(records: list[GradeRecord], options: GradeOptions) -> list[Lesson]:
    """An untouched notebook adds no lesson, unless no notebook at all was attempted."""
    attempted_numbers = {
        number
        for record in records
        for number in [*record.result.attempted_lesson_numbers, *record.damaged_lesson_numbers]
    }
    all_numbers = {number for record in records for number in record.result.lessons}
    numbers = options.lesson_numbers or attempted_numbers or all_numbers
    return [lesson for number, lesson in load_lessons().items() if number in numbers]


def _remove_unassigned_tasks(
    lessons: list[Lesson], students: dict[str, StudentResult]
) -> tuple[list[Lesson], list[str]]:
    """Return the lessons without the tasks that the class was not given, and those tasks' ids."""
    task_ids = {
        i for lesson in lessons for i in find_unassigned_task_ids(students.values(), lesson)
    }
    assigned_lessons = [
        replace(lesson, tasks=[task for task in lesson.tasks if task.id not in task_ids])
        for lesson in lessons
    ]
    return assigned_lessons, sorted(task_ids)


def _list_irregular_students(
    students: dict[str, StudentResult], has_unmatched_work: bool
) -> list[str]:
    absent_names: list[str] = []
    ungraded_names: list[str] = []
    remarked_names = []
    for name, student in students.items():
        if not student.lessons:
            (ungraded_names if student.notes else absent_names).append(name)
        elif student.notes or any(result.notes for result in student.lessons.values()):
            remarked_names.append(name)
    absent_heading = "No work was matched to" if has_unmatched_work else "Handed in nothing"
    return [
        _list_names("0 marks, because no file could be graded", ungraded_names),
        _list_names("Graded, with a remark in summary.html", remarked_names),
        _list_names(absent_heading, absent_names),
    ]


def _summarize_students(students: dict[str, StudentResult], lessons: list[Lesson]) -> str:
    subject = f"Lessons: {', '.join(lesson.number for lesson in lessons)}"
    if lessons and lessons[0].is_homework:
        subject = f"Homework: {lessons[0].title}, with {len(lessons[0].tasks)} marks"
    return f"Students: {len(students)}. {subject}."


def _list_names(heading: str, names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    ending = f" and {len(names) - MAX_LISTED_NAMES} more" if names[MAX_LISTED_NAMES:] else ""
    return f"{heading}: {', '.join(names[:MAX_LISTED_NAMES])}{ending}." if names else ""
