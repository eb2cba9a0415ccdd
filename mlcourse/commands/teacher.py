"""The `homework`, `grade` and `nbgrader` subcommands."""

import argparse
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlcourse.commands import Subparsers, add_command, add_lessons_option, add_timeout_option
lazy from mlcourse.grade_class import GradeOptions, grade_class
lazy from mlcourse.homework import create_homework
lazy from mlcourse.launcher import start_fork_server
lazy from mlcourse.nbgrader_export import export_course


def run_homework(arguments: argparse.Namespace) -> None:
    print(create_homework(arguments.lessons, arguments.roster, arguments.out, arguments.encoding))


def run_grade(arguments: argparse.Namespace) -> None:
    start_fork_server()  # its imports then run in parallel with this process's
    options = GradeOptions(
        arguments.timeout,
        arguments.count_unmarked,
        arguments.lessons,
        arguments.student_directories,
        arguments.homework,
        arguments.roster,
        arguments.encoding,
    )
    with _interrupt_on_termination():
        print(grade_class(arguments.submissions, arguments.out, options))


@contextmanager
def _interrupt_on_termination() -> Iterator[None]:
    """Handle a closed terminal like Ctrl+C, so that the scratch directories are removed."""
    numbers = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def run_nbgrader(arguments: argparse.Namespace) -> None:
    print(export_course(arguments.directory, arguments.count_unmarked))


def _add_roster_options(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--roster",
        type=Path,
        required=required,
        metavar="FILE",
        help="the class list: Moodle's or Canvas's export, or a table with the columns id and name",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="of a roster that is not Unicode, such as cp1250"
    )


def add_commands(subparsers: Subparsers) -> None:
    homework_parser = add_command(
        subparsers,
        "homework",
        run_homework,
        "Write a notebook with different problems for each student",
        "Running it again with a longer roster changes nobody's problems.",
    )
    add_lessons_option(homework_parser, "the lessons to draw problems from", required=True)
    _add_roster_options(homework_parser, required=True)
    homework_parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the notebooks and the key"
    )

    grade_parser = add_command(
        subparsers,
        "grade",
        run_grade,
        "Grade a class's notebooks",
        "The students' code runs confined. docs/grading.md says what each platform guarantees.",
    )
    grade_parser.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a learning platform's zip archive, or a directory with a directory for each student",
    )
    grade_parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for results")
    add_lessons_option(
        grade_parser, "the lessons that count (default: those that any student attempted)"
    )
    grade_parser.add_argument(
        "--homework", type=Path, metavar="DIR", help="grade the homework that was written to DIR"
    )
    _add_roster_options(grade_parser, required=False)
    grade_parser.add_argument(
        "--student-directories",
        action="store_true",
        help="every directory in SUBMISSIONS is one student, whatever it holds",
    )
    add_timeout_option(grade_parser)

    nbgrader_parser = add_command(
        subparsers, "nbgrader", run_nbgrader, "Write the exercises as nbgrader source assignments"
    )
    nbgrader_parser.add_argument("directory", type=Path, metavar="DIR")
    for parser in (grade_parser, nbgrader_parser):
        parser.add_argument(
            "--count-unmarked", action="store_true", help="give a mark for unmarked tasks too"
        )
