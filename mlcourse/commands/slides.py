"""The `slides` subcommand."""

import argparse
from pathlib import Path

from mlcourse.commands import Subparsers, add_command, add_lessons_option
lazy from mlcourse.slides import write_slides


def run_slides(arguments: argparse.Namespace) -> None:
    print(write_slides(arguments.lessons, arguments.out, arguments.offline))


def add_commands(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "slides",
        run_slides,
        "Write a slide deck and a lab sheet for each lesson",
        "docs/slides.md says how to present them.",
    )
    add_lessons_option(parser, "the lessons (default: all)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for results")
    parser.add_argument(
        "--offline",
        action="store_true",
        help="load reveal.js and MathJax from DIR/node_modules, not from the internet",
    )
