"""Entry point of `mlcourse`. Its imports are lazy, so `main` also handles Ctrl+C during them."""

import io
import sys
lazy import argparse
lazy import warnings

lazy import mlcourse.commands.learner as learner
lazy import mlcourse.commands.quiz as quiz
lazy import mlcourse.commands.slides as slides
lazy import mlcourse.commands.teacher as teacher
lazy import mlcourse.commands.topics as topics
lazy from mlcourse.commands import validate_unknown_options


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mlcourse", description="Machine Learning from Scratch: from Pythagoras to Enron"
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (learner, teacher, slides, quiz, topics):
        module.add_commands(subparsers)
    return parser


def main(argv: list[str] | None = None) -> int:
    try:
        return _run_command(argv)
    except (ValueError, OSError) as error:
        _print_message(error)
        return 1
    except KeyboardInterrupt:
        _print_message("stopped.")
        return 130


def _run_command(argv: list[str] | None) -> int:
    arguments, unknown_options = create_parser().parse_known_args(argv)
    validate_unknown_options(arguments, unknown_options)
    arguments.forwarded_options = unknown_options
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names may not fit the terminal's encoding
    with warnings.catch_warnings():
        warnings.showwarning = _print_message  # one line, without a source location
        return arguments.handler(arguments) or 0


def _print_message(message: object, *details: object, **options: object) -> None:
    print(f"mlcourse: {message}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
