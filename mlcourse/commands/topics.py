"""The `topics` subcommand."""

import argparse
import atexit
import gc
from pathlib import Path

lazy import pandas as pd

from mlcourse.commands import Subparsers, add_command, create_integer_parser
lazy from course_lib import datasets, mail, topics
lazy from course_lib.files import validate_output_directory
lazy from mlcourse.dask_backend import use_scheduler
lazy from mlcourse.local_backend import use_local_workers

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def run_topics(arguments: argparse.Namespace) -> None:
    # Mail makes millions of small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(5_000_000)
    atexit.register(gc.freeze)

    validate_output_directory(arguments.out)
    if arguments.text is None and (arguments.date or arguments.author):
        raise ValueError("--date and --author apply to a table. Also name its text with --text.")
    path, name = _resolve_input(arguments.path)
    address = arguments.scheduler
    with use_local_workers() if address is None else use_scheduler(address):
        messages = _read_input(path, arguments)
        analysis = topics.analyse(
            messages, arguments.topics, arguments.seed, progress=True, meaning=arguments.meaning
        )
    report = topics.write_report(analysis, arguments.out, name)
    print(f"{analysis.summary()}\nOpen {report} in a browser.")


def _resolve_input(text: str) -> tuple[Path, str]:
    """Return the path of the input, and its name in the report."""
    if text == "practice":
        return datasets.practice_mailbox().path, "the generated practice mailbox"
    path = datasets.enron() if text == "enron" else Path(text)
    return path, path.resolve().name


def _read_input(path: Path, arguments: argparse.Namespace) -> pd.DataFrame:
    if arguments.text is not None:
        columns = arguments.text, arguments.date, arguments.author
        return topics.read_rows(path, *columns, encoding=arguments.encoding)
    try:
        return mail.read_mail(path, progress=True, encoding=arguments.encoding)
    except ValueError as error:
        if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
            raise
        raise ValueError(f"{error} For a table of texts, name the column with --text.") from None


def add_commands(subparsers: Subparsers) -> None:
    topics_parser = add_command(
        subparsers, "topics", run_topics, "Report what a collection of mail or texts is about"
    )
    topics_parser.add_argument(
        "path",
        metavar="PATH",
        help="a directory of mail or texts, a .zip or .tar.gz of one, an mbox, Kaggle's CSV, "
        "or a table with --text; 'enron' and 'practice' name the course's own mail",
    )
    topics_parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for results")
    topics_parser.add_argument(
        "--topics",
        type=create_integer_parser(1),
        metavar="N",
        help="how many (default: chosen for you)",
    )
    topics_parser.add_argument(
        "--seed",
        type=create_integer_parser(0),
        default=0,
        metavar="S",
        help="for k-means (default: 0)",
    )
    topics_parser.add_argument(
        "--meaning",
        action="store_true",
        help="group by meaning, which suits short texts; the model is for English, "
        "and is downloaded once (91 MB)",
    )
    for column in ("text", "date", "author"):
        help_text = f"in a CSV file or workbook, the column that holds each row's {column}"
        topics_parser.add_argument(f"--{column}", metavar="COLUMN", help=help_text)
    topics_parser.add_argument(
        "--encoding", metavar="NAME", help="for text that is not Unicode (default: cp1252)"
    )
    topics_parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="parse, tokenise and embed on this Dask cluster, such as tcp://127.0.0.1:8786; "
        "your text is sent to it",
    )
