"""`mlcourse topics` against a script on the usual tools, each as a whole process."""

import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.case import SIZES, Benchmark, BenchmarkCase
from benchmarks.large_mail import write_variations
from benchmarks.measurement import measure_child_processes
from course_lib import datasets

MLCOURSE = [sys.executable, "-m", "mlcourse"]
TOPIC_COUNT = "20"

type Tables = dict[str, pd.DataFrame]


def create_benchmark(archive: Path | None) -> Benchmark:
    """Small is the practice mailbox. Usual is the archive, if any, and large is ten times that."""
    return Benchmark(
        "topics", 2.5, partial(_prepare_case, archive), sizes=tuple(SIZES)[: 3 if archive else 1]
    )


@cache
def _get_scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """Return a directory that is removed when the program exits."""
    return tempfile.TemporaryDirectory()


def _prepare_case(archive: Path | None, scale: float) -> BenchmarkCase:
    if archive is None or scale < 1:
        mail = datasets.practice_mailbox().path
    elif scale == 1:
        mail = archive
    else:
        mail = Path(_get_scratch_directory().name, "variations.tar.gz")
        write_variations(archive, round(scale), mail)
    command = [*MLCOURSE, "topics", str(mail), "--topics", TOPIC_COUNT, "--out"]
    peer_command = [sys.executable, "-m", "benchmarks.topics_peer", str(mail), TOPIC_COUNT]
    return BenchmarkCase(
        f"{mail.name}, {mail.stat().st_size / 1e6:.0f} MB",
        partial(_run_and_read_tables, command),
        {"email + scikit-learn + NetworkX": partial(_run_and_read_tables, peer_command)},
        _compare_tables,
        measure_child_processes,
    )


def _run_and_read_tables(command: list[str]) -> Tables:
    with tempfile.TemporaryDirectory() as output_directory:
        process = subprocess.run([*command, output_directory], capture_output=True, text=True)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{process.stderr}")
        return {path.stem: pd.read_csv(path) for path in Path(output_directory).glob("*.csv")}


def _compare_tables(actual: Tables, expected: Tables) -> bool:
    """Compare the message counts and the leading addresses. The topics differ by method."""
    top_addresses = expected["people"]["address"].head(10)
    return bool(
        len(actual["topics"]) == len(expected["topics"])
        and np.isclose(len(actual["documents"]), len(expected["documents"]), rtol=0.01)
        and top_addresses.isin(actual["people"]["address"].head(20)).sum() >= 5
    )
