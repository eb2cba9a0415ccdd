"""Latencies that a learner sees in each lesson. docs/performance.md gives the method."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from benchmarks.measurement import measure_child_processes, time_call
from benchmarks.topics import MLCOURSE
from course_lib import datasets, language
from mlcourse.content import COURSE_DIRECTORY, list_notebooks, read_notebook
from mlcourse.lab import PRELOAD_SCRIPT
from mlcourse.workspace import copy_course

FIRST_CELL, CHECK, SLIDER, PROGRESS = "First cell", "`check`", "Slider", "`progress`"
TARGET_SECONDS = {FIRST_CELL: 1, CHECK: 0.1, SLIDER: 0.2, PROGRESS: None}
MODEL_NAMES = {"43": ["minilm"], "44": ["minilm", "smollm2"]}
# One lesson runs on each core.
SINGLE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PROBE = f"__import__('runpy').run_path({str(Path(__file__).with_name('kernel_probe.py'))!r})"
PEAK_KIBIBYTES = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
# Send it as a silent request. An ordinary cell would stop the preload.
WAIT_FOR_PRELOAD = """[
    thread.join() for thread in __import__('threading').enumerate() if thread.name == 'preload'
]"""


@dataclass
class LessonTiming:
    number: str
    seconds: float
    megabytes: float
    action_seconds: dict[str, list[float]]  # [cold, warm], or [] if the lesson lacks the action

    @property
    def max_seconds(self) -> int:
        trains_model = self.number in ("24", "25") or self.number >= "32"
        return 60 if trains_model else 15

    @property
    def max_megabytes(self) -> int:
        return 1500 if self.number >= "39" else 1000


def measure_lessons(numbers: list[str] | None = None) -> list[LessonTiming]:
    """Time the lessons in `numbers`, or all, except those that would download something."""
    paths = [
        path
        for path in list_notebooks("notebooks")
        if (not numbers or path.name[:2] in numbers) and _is_available_offline(path.name[:2])
    ]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        copy_course(directory / "blank")
        _time_progress(directory / "blank")
        environment = _create_environment(directory / "caches") | {"PYTHONSTARTUP": ""}
        with _start_kernel(directory / "blank", environment):
            pass  # stores the bytecode of the kernel itself
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            return list(pool.map(partial(_measure_lesson, directory), paths))


def _is_available_offline(number: str) -> bool:
    if number == "29":
        return datasets.enron_is_available()
    return all(map(language.model_is_available, MODEL_NAMES.get(number, [])))


def _measure_lesson(directory: Path, path: Path) -> LessonTiming:
    number, workspace = path.name[:2], directory / path.stem
    shutil.copytree(directory / "blank", workspace)
    environment = _create_environment(directory / "caches")
    sources = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]

    started = time.perf_counter()
    with _start_kernel(workspace, environment) as client:
        kernel_pid = client.km.provisioner.pid  # type: ignore[union-attr]
        cell_seconds, children_cost = measure_child_processes(
            lambda: [_time_source(client, source) for source in sources], kernel_pid
        )
        total_seconds = time.perf_counter() - started
        megabytes = _evaluate(client, PEAK_KIBIBYTES) * 1024 / 1e6 + children_cost.megabytes
        slider_seconds = _evaluate(client, f"{PROBE}['time_sliders']()")
        cold_check, warm_check = _evaluate(client, f"{PROBE}['time_checks']({number!r})")
    # A turn's cell calls `check`, and the first one also loads the lesson's checks.
    turn_seconds = [t for t, source in zip(cell_seconds, sources) if f'check("{number}.T' in source]

    with _start_kernel(workspace, environment) as client:
        assert client.kc
        client.kc.execute(WAIT_FOR_PRELOAD, silent=True)
        _execute_source(client, "pass")  # returns after the silent request
        warm_first_cell = _time_source(client, sources[0])

    shutil.copy(COURSE_DIRECTORY / "solutions" / path.name, workspace / "exercises")
    action_seconds = {
        FIRST_CELL: [cell_seconds[0], warm_first_cell],
        CHECK: [max([cold_check, *turn_seconds]), warm_check],
        SLIDER: slider_seconds,
        PROGRESS: [_time_progress(workspace), _time_progress(workspace)],
    }
    shutil.rmtree(workspace)
    timing = LessonTiming(number, total_seconds, megabytes, action_seconds)
    print(timing, file=sys.stderr)
    return timing


def _create_environment(cache_directory: Path) -> dict[str, str]:
    """The variables of a kernel under `mlcourse lab`, with every cache in `cache_directory`."""
    environment = {**os.environ, **SINGLE_THREAD, "PYTHONSTARTUP": str(PRELOAD_SCRIPT)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in ("PYTHONPYCACHEPREFIX", "MPLCONFIGDIR", "MLCOURSE_CACHE"):
        environment[name] = str(cache_directory / name)
    if datasets.enron_is_available():
        environment["MLCOURSE_ENRON"] = str(datasets.enron())
    return environment


@contextmanager
def _start_kernel(workspace: Path, environment: dict[str, str]) -> Iterator[NotebookClient]:
    client = NotebookClient(nbformat.v4.new_notebook(), timeout=600, startup_timeout=600)
    client.extra_arguments = ["--log-level=ERROR"]
    with client.setup_kernel(cwd=str(workspace / "notebooks"), env=environment):
        yield client


def _execute_source(client: NotebookClient, source: str) -> nbformat.NotebookNode:
    client.nb.cells.append(nbformat.v4.new_code_cell(source))
    return client.execute_cell(client.nb.cells[-1], len(client.nb.cells) - 1)


def _time_source(client: NotebookClient, source: str) -> float:
    return time_call(partial(_execute_source, client, source))[1]


def _evaluate(client: NotebookClient, expression: str) -> Any:
    outputs = _execute_source(client, expression).outputs
    (result,) = [output for output in outputs if output.output_type == "execute_result"]
    return json.loads(result.data["text/plain"])


def _time_progress(workspace: Path) -> float:
    command = [*MLCOURSE, "progress", str(workspace)]
    return time_call(partial(subprocess.run, command, capture_output=True, check=True))[1]
