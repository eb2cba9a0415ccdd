"""Build a student's homework notebook, and the teacher's copy of it with the answers."""

import re

from mlcourse.content import Task
from mlcourse.homework_key import HomeworkKey
from mlcourse.notebook_json import KERNELSPEC, Cell, Notebook, create_cell
from mlcourse.problems import Problem
from mlcourse.roster import Student

IMPORTS = ["import numpy as np", "from course_lib.practice.homework import check"]
INSTRUCTIONS = """\
Each problem is worth one mark. Other students have different problems.

1. Run the cells from top to bottom. Replace each `...` with your answer, or with code that \
computes it. You may add cells, and you may use `course_lib`.
2. `check` tells you only whether an answer has the right form. It does not know the correct answer.
3. Save this notebook, and hand it in. It will be run again from top to bottom, and the last value \
of each answer counts."""


def list_tasks(problems: list[Problem]) -> list[Task]:
    return [
        Task(f"H{number}", problem.title, f"answer_{number}", is_marked=True)
        for number, problem in enumerate(problems, start=1)
    ]


def get_answer_cell_id(task: Task) -> str:
    return f"{task.id}-answer"


def create_notebook(key: HomeworkKey, student: Student, with_answers: bool = False) -> Notebook:
    variant = key.variants[student.id]
    introduction = [
        f"# {'Answers' if with_answers else 'Homework'}: {_escape_markdown(key.name)}",
        f"For {_escape_markdown(student.name)} ({_escape_markdown(student.id)}). "
        f"Lessons: {', '.join(key.lesson_numbers)}. Homework code: `{variant.code}`.",
        INSTRUCTIONS,
    ]
    cells = [
        create_cell("markdown", "introduction", "\n\n".join(introduction)),
        create_cell("code", "imports", "\n\n".join(IMPORTS)),
    ]
    for task, problem in zip(list_tasks(variant.problems), variant.problems):
        cells += _create_problem_cells(task, problem, with_answers)
    metadata = {
        "kernelspec": KERNELSPEC,
        "language_info": {"name": "python"},
        "mlcourse": {"homework_code": variant.code},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _create_problem_cells(task: Task, problem: Problem, with_answers: bool) -> list[Cell]:
    paragraphs = [f"## {task.id} {task.title}", problem.text.strip(), problem.instruction]
    if problem.options:
        paragraphs += [f"**({letter})** {text.strip()}" for letter, text in problem.options.items()]
    cells = [create_cell("markdown", f"{task.id}-text", "\n\n".join(paragraphs))]
    if problem.data_code:
        cells.append(create_cell("code", f"{task.id}-data", problem.data_code))
    form = "a letter, in quotes" if problem.options else "one number"
    source = _format_solution(task, problem) if with_answers else f"{task.name} = ...  # {form}"
    options = f', options="{"".join(problem.options)}"' if problem.options else ""
    cells += [
        create_cell("code", get_answer_cell_id(task), source),
        create_cell("code", f"{task.id}-check", f'check("{task.id}", {task.name}{options})'),
    ]
    if with_answers:
        text = f"**Answer: {problem.format_answer()}.** {problem.explanation}"
        cells.append(create_cell("markdown", f"{task.id}-explanation", text))
    return cells


def _format_solution(task: Task, problem: Problem) -> str:
    if problem.solution_code:
        return f"{problem.solution_code.strip()}\n{task.name} = answer"
    if problem.options:
        return f'{task.name} = "{problem.answer}"'
    return f"{task.name} = {problem.format_answer()}"


def _escape_markdown(text: str) -> str:
    # Character references, because Jupyter finds formulas before it reads backslash escapes.
    escaped = re.sub(r"[\\`*_\[\]<>&#~|]", lambda match: f"&#{ord(match[0])};", text)
    return escaped.replace("$", "<span>&#36;</span>")
