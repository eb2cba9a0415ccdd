"""The `quiz` subcommand."""

import argparse
from pathlib import Path

from mlcourse.commands import Subparsers, add_command, add_lessons_option, create_integer_parser
lazy from mlcourse.quiz import create_quiz


def run_quiz(arguments: argparse.Namespace) -> None:
    print(create_quiz(arguments.lessons, arguments.variants, arguments.out, arguments.seed))


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "quiz",
        run_quiz,
        "Write a quiz for Moodle, for Canvas and on paper",
        "Running it again with the same --out gives the same questions.",
    )
    add_lessons_option(parser, "the lessons to draw questions from", required=True)
    parser.add_argument(
        "--variants",
        type=create_integer_parser(1),
        default=20,
        metavar="COUNT",
        help="variants of each question, and so the number of papers (default: 20)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the quiz")
    parser.add_argument(
        "--seed",
        metavar="TEXT",
        help="anyone who guesses it can compute the answers (default: random, and saved in DIR)",
    )
