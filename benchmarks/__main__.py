"""Time each feature beside its peer, and print the results as Markdown."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import (
    clustering,
    course,
    distances,
    embedding,
    grading,
    graph,
    language,
    logistic,
    tables,
    text,
    topics,
)
from benchmarks.case import SIZES, Benchmark, ResultMismatchError, run_benchmark

MAIL_SAMPLE = "enron/maildir_sample.tar.gz"
LIBRARY = [
    benchmark
    for module in (text, clustering, logistic, embedding, distances, graph)
    for benchmark in module.BENCHMARKS
]
# These run only when named. Each has its own section of the page, between <!-- name --> markers.
SECTIONS: dict[str, Callable[[], str]] = {
    "course": lambda: tables.format_course(course.measure_lessons()),
    "grading": grading.compare_grading,
}
NAMES = [*(benchmark.name for benchmark in LIBRARY), "topics", *language.NAMES, *SECTIONS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__, epilog=f"Names: {', '.join(NAMES)}"
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a name or a prefix")
    parser.add_argument("--sizes", nargs="+", choices=list(SIZES), default=["usual"])
    parser.add_argument(
        "--mail",
        type=Path,
        help=f"a tar archive of mail (default: $MLCOURSE_TEST_DATA/{MAIL_SAMPLE})",
    )
    parser.add_argument(
        "--peer-python",
        type=Path,
        help="a Python with torch, transformers and sentence-transformers, for generate and embed",
    )
    parser.add_argument("--write", action="store_true", help=f"update {tables.PAGE.name}")
    arguments = parser.parse_args()
    for prefix in arguments.names:
        if not any(name.startswith(prefix) for name in NAMES):
            parser.error(f"no benchmark starts with {prefix!r}. Choose from {', '.join(NAMES)}.")
    if arguments.write and not set(arguments.names) <= set(SECTIONS):
        parser.error(f"--write replaces a whole table. Give no NAME, or {', '.join(SECTIONS)}.")
    if arguments.names:
        arguments.names = [name for name in NAMES if name.startswith(tuple(arguments.names))]
    else:
        arguments.names = [name for name in NAMES if name not in SECTIONS]
    if arguments.peer_python and not arguments.peer_python.is_file():
        parser.error(f"{arguments.peer_python} is not a file. Give --peer-python an executable.")
    if not arguments.peer_python and set(arguments.names) & set(language.NAMES):
        message = "generate and embed need --peer-python (see docs/performance.md)."
        if set(arguments.names) <= set(language.NAMES):
            parser.error(message)
        print(f"Skipped: {message}", file=sys.stderr)
    if not arguments.mail and os.environ.get("MLCOURSE_TEST_DATA"):
        arguments.mail = Path(os.environ["MLCOURSE_TEST_DATA"], MAIL_SAMPLE)
    if "topics" in arguments.names and arguments.mail and not arguments.mail.is_file():
        parser.error(f"{arguments.mail} is not a file. Give --mail a tar archive of messages.")
    return arguments


def compare_with_peers(benchmarks: list[Benchmark], sizes: list[str]) -> str:
    results = []
    for benchmark in benchmarks:
        # Without an archive, `topics` has only its small size.
        for size in [size for size in benchmark.sizes if size in sizes] or benchmark.sizes[:1]:
            results.append(run_benchmark(benchmark, size))
            print(*tables.format_result_row(results[-1]), sep=" | ", file=sys.stderr)
    return f"{tables.format_results(results)}\n\n{tables.describe_hardware()}"


def print_report(section: str, create_report: Callable[[], str], write: bool) -> None:
    try:
        report = create_report()
    except ResultMismatchError as error:
        sys.exit(f"Result mismatch: {error}")
    print(report, flush=True)
    if write:
        tables.write_section(section, report)


def main() -> None:
    arguments = parse_arguments()
    available = [*LIBRARY, topics.create_benchmark(arguments.mail)]
    if arguments.peer_python:
        available += language.create_benchmarks(arguments.peer_python)
    if selected := [benchmark for benchmark in available if benchmark.name in arguments.names]:
        compare = partial(compare_with_peers, selected, arguments.sizes)
        print_report("results", compare, arguments.write)
    for name, create_report in SECTIONS.items():
        if name in arguments.names:
            print_report(name, create_report, arguments.write)


if __name__ == "__main__":
    main()
