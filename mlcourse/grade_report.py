"""Render a class's results: tables of marks, a summary, and a page for each student."""

from collections import Counter
from dataclasses import dataclass

from course_lib.files import format_csv, make_file_names
from course_lib.practice import State
from course_lib.rendering import render_page
from mlcourse.content import Lesson, Task
from mlcourse.grade_exports import create_feedback_archive, create_gradebooks
from mlcourse.results import LessonResult, StudentResult
from mlcourse.roster import Roster
lazy from mlcourse.quiz_markup import render_for_paper


@dataclass
class TaskStatistics:
    task: Task
    is_counted: bool
    state_counts: Counter[State]
    mistake_counts: Counter[str]


@dataclass
class Mark:
    """One student's mark for one lesson. `result` is None if no notebook was handed in."""

    lesson: Lesson
    result: LessonResult | None
    counted_tasks: list[Task]

    @property
    def score(self) -> int:
        return self.result.count_correct(self.counted_tasks) if self.result else 0

    @property
    def max_score(self) -> int:
        return len(self.counted_tasks)


def render_results(
    students: dict[str, StudentResult],
    lessons: list[Lesson],
    count_unmarked: bool,
    roster: Roster | None,
    unmatched_notes: list[str],
) -> dict[str, str | bytes]:
    """Return the content of each result file by its relative path."""
    marks = {
        name: [
            Mark(
                lesson,
                student.lessons.get(lesson.number),
                select_counted_tasks(lesson, count_unmarked),
            )
            for lesson in lessons
        ]
        for name, student in students.items()
    }
    rows = [
        (name, mark.lesson.stem, mark.score, mark.max_score)
        for name in marks
        for mark in marks[name]
    ]
    file_names = make_file_names(students, ".html")
    statistics = [_compute_statistics(lesson_marks) for lesson_marks in zip(*marks.values())]
    files: dict[str, str | bytes] = {
        "grades.csv": format_csv(["student", "lesson", "score", "max_score"], rows),
        "summary.html": render_page(
            "class.html",
            render_markdown=_render_markdown,
            students=students,
            marks=marks,
            pages={name: f"feedback/{file_name}" for name, file_name in file_names.items()},
            unmatched_notes=unmatched_notes,
            statistics_by_lesson=list(zip(lessons, statistics)),
        ),
    }
    pages = {
        file_names[name]: render_page(
            "feedback.html",
            render_markdown=_render_markdown,
            name=name,
            notes=student.notes,
            marks=marks[name],
        )
        for name, student in students.items()
    }
    files |= {f"feedback/{file_name}": page for file_name, page in pages.items()}
    moodle_ids = {file_names[name]: student.moodle_ids for name, student in students.items()}
    files["feedback.zip"] = create_feedback_archive(pages, moodle_ids)
    if roster:
        files |= _render_gradebooks(roster, students, marks)
    return files


def _render_markdown(text: str) -> str:
    """Render a homework problem's own text. A student's text must not be passed."""
    return f'<div class="markdown">{render_for_paper(text)}</div>'


def _render_gradebooks(
    roster: Roster, students: dict[str, StudentResult], marks: dict[str, list[Mark]]
) -> dict[str, str | bytes]:
    # A note means that some file was handed in. It scores 0 if it could not be graded.
    scores = {
        student_id: [m.score if m.result or students[label].notes else None for m in marks[label]]
        for student_id, label in roster.create_labels().items()
    }
    max_scores = {mark.lesson.stem: mark.max_score for mark in next(iter(marks.values()))}
    return create_gradebooks(roster, max_scores, scores)


def select_counted_tasks(lesson: Lesson, count_unmarked: bool) -> list[Task]:
    return lesson.tasks if count_unmarked else lesson.marked_tasks


def _compute_statistics(marks: tuple[Mark, ...]) -> list[TaskStatistics]:
    """Summarise one lesson's tasks, with the most wrong answers first."""
    results = [mark.result for mark in marks if mark.result]
    statistics = []
    for task in marks[0].lesson.tasks:
        answers = [r.feedback[task.id] for r in results if task.id not in r.absent_task_ids]
        is_counted = task in marks[0].counted_tasks
        if answers or is_counted:
            state_counts = Counter(answer.state for answer in answers)
            mistake_counts = Counter(item.message for item in answers if item.is_known_mistake)
            statistics.append(TaskStatistics(task, is_counted, state_counts, mistake_counts))
    return sorted(
        statistics,
        key=lambda item: (-item.state_counts[State.NOT_YET], item.state_counts[State.CORRECT]),
    )
