"""The `lab` and `progress` subcommands."""

import argparse
from pathlib import Path

from mlcourse.commands import Subparsers, add_command, add_timeout_option
from mlcourse.routes import ROUTES
lazy from mlcourse.lab import start_lab
lazy from mlcourse.progress import compute_progress
lazy from mlcourse.progress_report import format_progress_text
lazy from mlcourse.workspace import copy_course, format_update_report
lazy from mlcourse.workspace_paths import find_workspace

# JupyterLab's options that take a value. Undeclared, the value would be parsed as DIR.
JUPYTERLAB_OPTIONS = [
    "app-dir",
    "browser",
    "certfile",
    "client-ca",
    "config",
    "ip",
    "keyfile",
    "log-level",
    "port",
    "port-retries",
    "sock",
    "sock-mode",
    "transport",
]


def run_lab(arguments: argparse.Namespace) -> int:
    options = _collect_jupyterlab_options(arguments)
    directory = find_workspace(arguments.directory)
    report = copy_course(directory, arguments.solutions, arguments.restore)
    print(format_update_report(report), flush=True)
    return 0 if arguments.copy_only else start_lab(directory, options)


def _collect_jupyterlab_options(arguments: argparse.Namespace) -> list[str]:
    for option in arguments.forwarded_options:
        if option.startswith("--") and "." in option and "=" not in option:
            raise ValueError(f"Join {option} and its value with =, as in {option}=VALUE.")
    values = {name: getattr(arguments, name) for name in JUPYTERLAB_OPTIONS}
    options = [f"--{name}={value}" for name, value in values.items() if value is not None]
    return [*options, *arguments.forwarded_options]


def run_progress(arguments: argparse.Namespace) -> None:
    directory = find_workspace(arguments.directory)
    print(format_progress_text(compute_progress(directory, arguments.route, arguments.timeout)))


def add_commands(subparsers: Subparsers) -> None:
    lab_parser = add_command(
        subparsers,
        "lab",
        run_lab,
        "Create or update your workspace, and open it in JupyterLab",
        "An update keeps every cell that you added or edited. Other options, such as "
        "--port 8890, go to JupyterLab.",
    )
    lab_parser.add_argument(
        "--solutions",
        action=argparse.BooleanOptionalAction,
        help="--no-solutions makes a handout for a class; the workspace remembers the choice",
    )
    lab_parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    lab_parser.add_argument(
        "--restore",
        action="append",
        default=[],
        metavar="LESSON",
        help="bring back the deleted notebooks and cells of a lesson, such as 05, or of all",
    )
    for name in JUPYTERLAB_OPTIONS:
        lab_parser.add_argument(f"--{name}", dest=name, help=argparse.SUPPRESS)
    lab_parser.set_defaults(forwarded_options=[])

    progress_parser = add_command(
        subparsers, "progress", run_progress, "Show which exercises are done, and what to do next"
    )
    progress_parser.add_argument(
        "--route", choices=ROUTES, help="the lessons to list; the workspace remembers the choice"
    )
    add_timeout_option(progress_parser)

    for subparser in (lab_parser, progress_parser):
        subparser.add_argument(
            "directory",
            nargs="?",
            type=Path,
            metavar="DIR",
            help="default: the workspace that you are in, otherwise ml-from-scratch",
        )
