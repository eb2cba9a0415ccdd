"""Select the one homework notebook that counts for each student in the roster."""

from dataclasses import dataclass

from mlcourse.homework_grading import HomeworkSubmission
from mlcourse.homework_key import HomeworkKey
from mlcourse.roster import Roster, Student
from mlcourse.roster_matching import Sender, match_senders
from mlcourse.statements import split_statements
from mlcourse.submissions import StudentFiles, Submission
from mlcourse.uploads import Upload


@dataclass(frozen=True)
class MatchedHomework:
    student: Student
    upload: Upload
    files: StudentFiles


def match_homework(
    uploads: list[Upload], contents: list[StudentFiles], key: HomeworkKey, roster: Roster
) -> tuple[list[MatchedHomework], dict[int, str]]:
    """Return each student's work, and the reason for each unmatched index of `uploads`.

    The upload's name decides whose it is. The code in a notebook only settles a doubtful name,
    because a notebook can be a copy of another student's.
    """
    ids_by_code = {variant.code: student_id for student_id, variant in key.variants.items()}
    senders = []
    for upload, content in zip(uploads, contents):
        codes = {item.notebook.homework_code for item in content.submissions}
        owner_ids = sorted(ids_by_code[code] for code in codes if code in ids_by_code)
        senders.append(
            Sender(upload.student, upload.platform, upload.platform_id, [key.id], owner_ids)
        )
    indexes_by_id: dict[str, list[int]] = {}
    unmatched = {}
    for index, (sender, match) in enumerate(zip(senders, match_senders(senders, roster))):
        if match.student:
            indexes_by_id.setdefault(match.student.id, []).append(index)
        else:
            owners = "".join(f". It holds the notebook made for {id_}" for id_ in sender.owner_ids)
            unmatched[index] = match.reason + owners
    matched = []
    for student in roster.students:
        if indexes := indexes_by_id.get(student.id):
            # A platform's upload is preferred, because its id names the feedback page.
            upload = max((uploads[index] for index in indexes), key=lambda item: item.platform_id)
            files = _select_submission([contents[index] for index in indexes], student, key)
            matched.append(MatchedHomework(student, upload, files))
    return matched, unmatched


def _select_submission(
    uploads: list[StudentFiles], student: Student, key: HomeworkKey
) -> StudentFiles:
    """Keep one notebook, without regard to its marks: the best of several would reward guessing."""
    notes = [note for upload in uploads for note in upload.notes]
    submissions = [item for upload in uploads for item in upload.submissions]
    if not submissions:
        return StudentFiles([], notes)
    own_codes = (key.variants[student.id].code, None)
    selected = max(
        submissions,
        key=lambda item: (
            item.notebook.homework_code in own_codes,
            _count_answers(item),
            item.file.name.with_suffix("").parts,
        ),
    )
    if len(submissions) > 1:
        notes.append(
            f"{len(submissions)} notebooks were handed in. Only {selected.file.name} counts."
        )
    if (code := selected.notebook.homework_code) not in own_codes:
        owners = [item.name for item in key.roster.students if key.variants[item.id].code == code]
        notes.append(
            f"The notebook has another student's homework code: {', '.join([str(code), *owners])}. "
            "Its answers were compared with this student's own problems."
        )
    return StudentFiles([HomeworkSubmission(**vars(selected), student=student)], notes)


def _count_answers(submission: Submission) -> int:
    bound_names = {
        name
        for cell in submission.notebook.cells
        for statement in (split_statements(cell.source) if cell.is_code else ())
        if not statement.is_placeholder
        for name in statement.bound_names
    }
    return sum(task.name in bound_names for task in submission.lesson.tasks)
