"""The results of grading, and how those of several notebooks combine."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from course_lib.practice import Feedback, State
from mlcourse.content import Lesson, Task

STATE_RANKS = {State.NOT_ATTEMPTED: 0, State.NOT_YET: 1, State.CORRECT: 2}


@dataclass
class LessonResult:
    """One student's results on one lesson."""

    lesson: Lesson
    file_name: str
    feedback: dict[str, Feedback] = field(default_factory=dict)  # by task id, for every task
    notes: list[str] = field(default_factory=list)
    absent_task_ids: list[str] = field(default_factory=list)  # unmarked, and not in the notebook
    removed_task_ids: list[str] = field(default_factory=list)  # no heading, check or answer

    def __post_init__(self) -> None:
        self.feedback = {
            task.id: self.feedback.get(
                task.id, Feedback(task.id, State.NOT_ATTEMPTED, "No answer was found.")
            )
            for task in self.lesson.tasks
        }

    @property
    def score(self) -> int:
        """The number of correct answers to marked tasks."""
        return self.count_correct(self.lesson.marked_tasks)

    @property
    def attempt_count(self) -> int:
        return sum(item.state is not State.NOT_ATTEMPTED for item in self.feedback.values())

    def count_correct(self, tasks: list[Task]) -> int:
        return sum(bool(self.feedback[task.id]) for task in tasks)


@dataclass
class StudentResult:
    """One student's results by lesson number, and notes on the files that were not graded."""

    lessons: dict[str, LessonResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    moodle_ids: list[str] = field(default_factory=list)  # of the uploads, one for each assignment

    @property
    def attempted_lesson_numbers(self) -> set[str]:
        return {number for number, result in self.lessons.items() if result.attempt_count}


def merge_results(results: list[LessonResult]) -> StudentResult:
    """Combine one student's notebooks. Within a lesson, the best answer to each task counts."""
    by_lesson: dict[str, list[LessonResult]] = {}
    for result in results:
        by_lesson.setdefault(result.lesson.number, []).append(result)
    return StudentResult({number: _merge_lesson(by_lesson[number]) for number in sorted(by_lesson)})


def _merge_lesson(results: list[LessonResult]) -> LessonResult:
    results = sorted(results, key=lambda result: (-result.score, -result.attempt_count))
    best, attempted = results[0], [result for result in results if result.attempt_count]
    if len(attempted) < 2:
        return best
    feedback = {
        task_id: max(
            (result.feedback[task_id] for result in attempted),
            key=lambda item: STATE_RANKS[item.state],
        )
        for task_id in best.feedback
    }
    file_names = ", ".join(result.file_name for result in attempted)
    notes = [f"The best answer to each task counts, from {len(attempted)} notebooks: {file_names}."]
    notes += [f"{result.file_name}: {note}" for result in attempted for note in result.notes]
    absent_task_ids = set.intersection(*(set(result.absent_task_ids) for result in attempted))
    removed_task_ids = set.intersection(*(set(result.removed_task_ids) for result in attempted))
    return LessonResult(
        best.lesson,
        best.file_name,
        feedback,
        notes,
        sorted(absent_task_ids),
        sorted(removed_task_ids),
    )


def find_unassigned_task_ids(students: Iterable[StudentResult], lesson: Lesson) -> set[str]:
    """Return the tasks that the teacher removed from the hand-out, or that an update added later.

    They are in none of the class's notebooks. One notebook alone is no evidence for that.
    """
    results = [item.lessons[lesson.number] for item in students if lesson.number in item.lessons]
    if lesson.is_homework or len(results) < 2:
        return set()
    return set.intersection(*(set(result.removed_task_ids) for result in results))
