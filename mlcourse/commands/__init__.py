"""Argument parsing. Each module's `add_commands` registers its subcommands."""

import argparse
from collections.abc import Callable
lazy from difflib import get_close_matches

type Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
type Handler = Callable[[argparse.Namespace], int | None]


def add_command(
    subparsers: Subparsers, name: str, handler: Handler, summary: str, details: str = ""
) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        name, help=summary, description=f"{summary}. {details}", allow_abbrev=False
    )
    parser.set_defaults(handler=handler, subparser=parser)
    return parser


def validate_unknown_options(arguments: argparse.Namespace, unknown_options: list[str]) -> None:
    """Reject unknown options, unless they go to JupyterLab."""
    parser = arguments.subparser
    is_forwarded = "forwarded_options" in arguments and not arguments.copy_only
    known_options = [
        option
        for action in parser._actions
        if action.help != argparse.SUPPRESS
        for option in action.option_strings
    ]
    for option in unknown_options:
        # Also for `lab`: with a mistyped --no-solutions, it would copy the solutions.
        name = option.partition("=")[0]
        if matches := get_close_matches(name, known_options, n=1, cutoff=0.8):
            parser.error(f"unrecognised option {name}. Did you mean {matches[0]}?")
    if unknown_options and not is_forwarded:
        message = f"unrecognised arguments: {' '.join(unknown_options)}"
        if not unknown_options[0].startswith("-"):
            message += '. Write lists without spaces, as in 09,10, and paths in quotes: "my class"'
        parser.error(message)


def create_integer_parser(minimum: int) -> Callable[[str], int]:
    def parse_integer(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"expected an integer of at least {minimum}")
        return int(text)

    return parse_integer


def parse_seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError("expected seconds above 0 and at most 86400")
    return float(text)


def add_timeout_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=parse_seconds,
        default=10,
        metavar="SECONDS",
        help="CPU time for one statement or one check (default: 10)",
    )


def parse_lesson_numbers(text: str) -> list[str]:
    """Two-digit numbers in the given order, without duplicates: "9, 10" gives ["09", "10"]."""
    numbers = [number.strip() for number in text.removesuffix(",").split(",")]
    if not all(number.isdecimal() for number in numbers):
        raise argparse.ArgumentTypeError("expected lesson numbers with commas, such as 09,10")
    return list(dict.fromkeys(f"{int(number):02}" for number in numbers))


def add_lessons_option(
    parser: argparse.ArgumentParser, help_text: str, required: bool = False
) -> None:
    parser.add_argument(
        "--lessons", type=parse_lesson_numbers, required=required, metavar="09,10", help=help_text
    )
