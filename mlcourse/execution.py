"""Execute one notebook's plan, so that a failure costs only the answers that depend on it."""

from dataclasses import replace

from course_lib.practice import Feedback, State
from mlcourse.content import Task
from mlcourse.results import LessonResult
from mlcourse.runner import Limits, Runner, WorkerError, start_runner
from mlcourse.steps import CellPlan, CheckStep, RunStep, Step, Template, create_plan
from mlcourse.submissions import Submission

MAX_RESTART_COUNT = 20  # each can cost a whole timeout
NOTEBOOK_TIMEOUT_FACTOR = 30  # a notebook's CPU time, as a multiple of one statement's


class NotebookExecution:
    """After `run`, `failures` describes each statement or check that failed."""

    def __init__(self, submission: Submission, limits: Limits, template: Template) -> None:
        self._submission, self._limits, self._imports = submission, limits, template.imports
        self._plan = create_plan(submission, template)
        # What killed a worker: a statement, or a check together with the cell of its answer.
        self._fatal_errors: dict[object, str] = {}
        self._reset_results()

    def run(self) -> LessonResult:
        if self._plan.cells:
            self._run_with_restarts()
        notes = list(dict.fromkeys([*self._plan.notes, *self._notes]))
        lesson, file_name = self._submission.lesson, self._submission.file.name.name
        present_ids = self._submission.notebook.task_ids.keys() | self._feedback.keys()
        removed_ids = [task.id for task in lesson.tasks if task.id not in present_ids]
        return LessonResult(
            lesson, file_name, self._feedback, notes, self._plan.absent_task_ids, removed_ids
        )

    def _reset_results(self) -> None:
        self.failures: list[str] = []
        self._notes: list[str] = []
        self._feedback: dict[str, Feedback] = {}
        self._answer_cells: dict[Task, CellPlan] = {}
        self._current_key: object = None

    def _run_with_restarts(self) -> None:
        for _ in range(MAX_RESTART_COUNT):
            self._reset_results()
            with start_runner(self._submission, self._imports, self._limits) as runner:
                try:
                    self._run_notebook(runner)
                    return
                except WorkerError as error:
                    self._fatal_errors[self._current_key] = str(error)
        self._notes.append(f"Grading stopped after {MAX_RESTART_COUNT} timeouts or crashes.")

    def _run_notebook(self, runner: Runner) -> None:
        budget_seconds = NOTEBOOK_TIMEOUT_FACTOR * self._limits.timeout_seconds
        self._cpu_deadline = runner.measure_cpu_seconds() + budget_seconds
        errors = self._run_cells(runner)
        if any("NameError" in (error or "") for error in errors.values()):
            self._retry_cells(errors, runner)
        for cell, error in errors.items():
            if error:
                self._record_failure(cell.label, error)
                self._explain_missing_answer(cell.task, f"Your cell {error}.")

    def _run_cells(self, runner: Runner) -> dict[CellPlan, str | None]:
        errors: dict[CellPlan, str | None] = {}
        for cell in self._plan.cells:
            errors[cell] = self._run_cell(cell, cell.steps, runner)
            if errors[cell]:
                self._run_cell(cell, cell.fallback_steps, runner)
        self._check_final_answers(runner)
        return errors

    def _retry_cells(self, errors: dict[CellPlan, str | None], runner: Runner) -> None:
        """Run the failed cells again, for a student who ran a later cell before them."""
        for cell, error in errors.items():
            steps = [
                replace(s, is_final=True) if isinstance(s, CheckStep) else s for s in cell.steps
            ]
            if error and not self._run_cell(cell, steps, runner):
                errors[cell] = None
                self._notes.append(
                    f"{cell.label} needs a name that a later cell defines, so it was run again at "
                    "the end. Move that definition above it."
                )
        self._check_final_answers(runner)

    def _run_cell(self, cell: CellPlan, steps: list[Step], runner: Runner) -> str | None:
        """Run every step, also after one fails, and return the first error."""
        if cell.task and steps:
            self._answer_cells[cell.task] = cell
        errors = []
        for step in steps:
            if isinstance(step, CheckStep):
                self._check_task(step, runner)
            elif error := self._run_statement(step, runner):
                errors.append(error)
            self._record_violations(cell.label, runner)
        return errors[0] if errors else None

    def _run_statement(self, step: RunStep, runner: Runner) -> str | None:
        if step in self._fatal_errors:
            return self._fatal_errors[step]
        if runner.measure_cpu_seconds() > self._cpu_deadline:
            return "was not run, because the notebook had used all its CPU time"
        self._current_key = step
        error = runner.run_code(step.source)
        return error and f"stopped with {error}"

    def _check_final_answers(self, runner: Runner) -> None:
        for task in self._submission.lesson.tasks:
            if not self._feedback.get(task.id) and task.id not in self._plan.absent_task_ids:
                self._check_task(CheckStep(task, is_final=True), runner)

    def _check_task(self, step: CheckStep, runner: Runner) -> None:
        task = step.task
        feedback = self._check_expression(task, task.name, runner)
        if step.inline_answer and feedback.state is State.NOT_ATTEMPTED:
            feedback = self._check_expression(task, step.inline_answer, runner)
        elif step.inline_answer and not feedback:
            self._notes.append(
                f"The check of {task.id} was given another value than {task.name}, but "
                f"{task.name} is what is graded. Assign your answer to {task.name}."
            )
        # A later cell may have reused the name, so the final check replaces earlier feedback
        # only if the answer is correct.
        is_superseded = step.is_final and not feedback and task.id in self._feedback
        if feedback.state is not State.NOT_ATTEMPTED and not is_superseded:
            self._feedback[task.id] = feedback

    def _check_expression(self, task: Task, expression: str, runner: Runner) -> Feedback:
        label = f"The answer to {task.id}"
        self._current_key = (task, expression, self._answer_cells.get(task))
        if error := self._fatal_errors.get(self._current_key):
            self._record_failure(label, error)
            return Feedback(task.id, State.NOT_YET, f"Your answer {error}.")
        feedback = self._request_feedback(task, expression, runner)
        self._record_violations(label, runner)
        return feedback

    def _request_feedback(self, task: Task, expression: str, runner: Runner) -> Feedback:
        return runner.check_answer(task.id, expression)

    def _explain_missing_answer(self, task: Task | None, message: str) -> None:
        if task and task.id not in self._feedback:
            self._feedback[task.id] = Feedback(task.id, State.NOT_YET, message)

    def _record_failure(self, label: str, error: str) -> None:
        self.failures.append(f"{label} {error}.")
        self._notes.append(self.failures[-1])

    def _record_violations(self, label: str, runner: Runner) -> None:
        self._notes += [f"{label} {violation}." for violation in runner.violations]
        runner.violations = []
