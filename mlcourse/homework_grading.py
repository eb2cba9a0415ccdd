"""Grade homework. A worker only evaluates the answers, and this process compares them."""

from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from course_lib.practice import Feedback, State
from course_lib.practice.feedback import AnswerError
from mlcourse.content import Lesson, Task
from mlcourse.execution import NotebookExecution
from mlcourse.grading import Grader
from mlcourse.homework_key import HomeworkKey
from mlcourse.homework_notebooks import IMPORTS, create_notebook, get_answer_cell_id, list_tasks
from mlcourse.problems import Problem
from mlcourse.results import LessonResult
from mlcourse.roster import Student
from mlcourse.runner import Limits, Runner
from mlcourse.steps import CellPlan, CheckStep, Template
from mlcourse.submissions import Notebook, Submission, SubmittedFile, parse_submitted_notebook


@dataclass(frozen=True)
class HomeworkSubmission(Submission):
    student: Student = field(kw_only=True)


def create_lesson(key: HomeworkKey) -> Lesson:
    """Represent the homework as a lesson, so that it shares the results and the reports."""
    tasks = list_tasks(next(iter(key.variants.values())).problems)
    return Lesson(key.id, key.name, key.name, tasks, {}, is_homework=True)


class HomeworkGrader(Grader):
    def __init__(self, limits: Limits, key: HomeworkKey) -> None:
        super().__init__(limits)
        self._key = key

    def create_execution(self, submission: Submission) -> NotebookExecution:
        assert isinstance(submission, HomeworkSubmission)
        blank = parse_submitted_notebook(create_notebook(self._key, submission.student))
        template = _create_template(blank, submission)
        problems = self._key.variants[submission.student.id].problems
        return HomeworkExecution(submission, self.limits, template, problems)

    def create_solutions(self, submission: Submission) -> Submission:
        assert isinstance(submission, HomeworkSubmission)
        answers = parse_submitted_notebook(
            create_notebook(self._key, submission.student, with_answers=True)
        )
        file = SubmittedFile(Path(), PurePosixPath("answers.ipynb"))
        return replace(submission, file=file, notebook=answers, attachments=[])


def _create_template(blank: Notebook, submission: Submission) -> Template:
    tasks = submission.lesson.tasks
    tasks_by_cell_id = {get_answer_cell_id(task): task for task in tasks}
    given_sources = {
        cell.id: cell.source
        for cell in blank.cells
        if cell.is_code and cell.id not in tasks_by_cell_id and not cell.source.startswith("check(")
    }
    # A homework has one version, so deleted cells are restored whatever the metadata says.
    version = submission.notebook.version
    return Template(blank.cells, version, tasks_by_cell_id, given_sources, set(), IMPORTS)


class HomeworkExecution(NotebookExecution):
    """Only the last value of an answer counts, so that a notebook cannot try several."""

    def __init__(
        self, submission: Submission, limits: Limits, template: Template, problems: list[Problem]
    ) -> None:
        super().__init__(submission, limits, template)
        self._problems = dict(zip(submission.lesson.tasks, problems))

    def run(self) -> LessonResult:
        result = super().run()
        for task, problem in self._problems.items():
            feedback = result.feedback[task.id]
            if not feedback:
                correction = [
                    ("Correct answer", _describe_answer(problem, problem.answer)),
                    ("Explanation", problem.explanation),
                ]
                evidence = [*feedback.evidence, *correction]
                result.feedback[task.id] = replace(feedback, evidence=evidence)
        return result

    def _check_final_answers(self, runner: Runner) -> None:
        for task in self._problems:
            self._check_task(CheckStep(task, is_final=True), runner)

    def _check_task(self, step: CheckStep, runner: Runner) -> None:
        if expression := step.task.name if step.is_final else step.inline_answer:
            feedback = self._check_expression(step.task, expression, runner)
            if feedback.state is not State.NOT_ATTEMPTED:
                self._feedback[step.task.id] = feedback

    def _retry_cells(self, errors: dict[CellPlan, str | None], runner: Runner) -> None:
        """Run every cell again, because later problems reuse the names of earlier data."""
        errors |= self._run_cells(runner)

    def _request_feedback(self, task: Task, expression: str, runner: Runner) -> Feedback:
        problem = self._problems[task]
        try:
            answer = runner.evaluate_answer(expression, "".join(problem.options))
        except AnswerError as error:
            return Feedback(task.id, error.state, error.message)
        evidence = [("Your answer", _describe_answer(problem, answer))]
        if problem.matches(answer, problem.answer):
            return Feedback(task.id, State.CORRECT, "", evidence)
        for mistake in problem.mistakes:
            if problem.matches(answer, mistake.answer):
                return Feedback(task.id, State.NOT_YET, mistake.message, evidence, True)
        return Feedback(task.id, State.NOT_YET, "", evidence)


def _describe_answer(problem: Problem, answer: float | str) -> str:
    if isinstance(answer, str):
        # The result is rendered as Markdown, and a student's code can send any string.
        is_option = answer in problem.options
        return f"({answer}) {problem.options[answer]}" if is_option else "none of the options"
    return problem.format_answer() if answer == problem.answer else f"{answer:.10g}"
