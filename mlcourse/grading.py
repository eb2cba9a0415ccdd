"""Grade notebooks by running them and applying the course's checks, for `grade` and `progress`."""

import os
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from mlcourse.execution import NotebookExecution
from mlcourse.results import LessonResult, StudentResult, merge_results
from mlcourse.runner import Limits
from mlcourse.steps import load_template
from mlcourse.submissions import (
    StudentFiles,
    Submission,
    SubmittedFile,
    name_files,
    parse_submitted_notebook,
    read_student_files,
)

__all__ = ["LessonResult", "StudentResult", "grade_students", "grade_submissions"]

MAX_WORKER_COUNT = 8


def grade_submissions(
    files: Mapping[str, list[Path]], timeout_seconds: float
) -> dict[str, StudentResult]:
    """Grade each student's exercise notebooks, which can read that student's other files.

    `timeout_seconds` is the CPU time for one statement or one check.
    """
    students = (read_student_files(name_files(paths)) for paths in files.values())
    return dict(zip(files, grade_students(students, Grader(Limits(timeout_seconds)))))


def grade_students(students: Iterable[StudentFiles], grader: Grader) -> list[StudentResult]:
    """Grade the notebooks in parallel. Raise an OSError if this machine cannot run a lesson."""
    students = list(students)
    submissions = [submission for student in students for submission in student.submissions]
    pool = ThreadPoolExecutor(min(os.process_cpu_count() or 1, MAX_WORKER_COUNT))
    try:
        # This thread plans the notebooks while the first workers import their libraries.
        executions = map(grader.create_execution, submissions)
        pending = pool.map(grader.grade_notebook, submissions, executions)
        bar = tqdm(pending, "Grading", len(submissions), leave=False, unit="notebook", disable=None)
        lesson_results = iter(list(bar))
    finally:
        grader.limits.cancelled.set()
        pool.shutdown(cancel_futures=True)
    results = []
    for student in students:
        result = merge_results([next(lesson_results) for _ in student.submissions])
        result.notes += student.notes
        results.append(result)
    return results


class Grader:
    """Grades notebooks, and makes sure that a failure in one is not this machine's fault."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._verified_lessons: set[str] = set()
        self._lock = threading.Lock()

    def grade_notebook(self, submission: Submission, execution: NotebookExecution) -> LessonResult:
        result = execution.run()
        if execution.failures:
            self._verify_lesson(submission)
        if not submission.lesson.is_homework and submission.lesson.stem not in result.file_name:
            result.notes.insert(0, f"It was recognised by its content in {result.file_name}.")
        return result

    def create_execution(self, submission: Submission) -> NotebookExecution:
        return NotebookExecution(submission, self.limits, load_template(submission.lesson.number))

    def create_solutions(self, submission: Submission) -> Submission:
        lesson = submission.lesson
        file = SubmittedFile(Path(), PurePosixPath(f"{lesson.stem}.ipynb"))
        return Submission(file, lesson, parse_submitted_notebook(lesson.solutions))

    def _verify_lesson(self, submission: Submission) -> None:
        """Run the course's own solutions, once for each lesson. They must not fail."""
        lesson = submission.lesson
        with self._lock:
            if lesson.number in self._verified_lessons:
                return
            self._verified_lessons.add(lesson.number)
        execution = self.create_execution(self.create_solutions(submission))
        execution.run()
        if execution.failures:
            name = lesson.title if lesson.is_homework else f"lesson {lesson.number}"
            raise OSError(
                f"Nothing was graded, because the course's own solutions to {name} "
                f"fail on this machine. {execution.failures[0]} Repair the installation, or raise "
                "--timeout if the cause is CPU time."
            )
