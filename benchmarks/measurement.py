"""Wall time and peak memory. Memory is read from Linux, so that compiled code counts too."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import psutil

# Tasks are interleaved, so that a change in machine load affects all of them.
ROUND_COUNT, ROUND_SECONDS = 3, 0.2
# A task this long is timed only once.
SINGLE_RUN_SECONDS = 30
SAMPLE_INTERVAL_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    megabytes: float


type Meter = Callable[[Callable[[], Any]], tuple[Any, Cost]]


def time_call(task: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    result = task()
    return result, time.perf_counter() - started


def measure_best_times(tasks: list[Callable[[], Any]], first_costs: list[Cost]) -> list[Cost]:
    """The costs of the tasks' first runs, each with its minimum time over further rounds."""
    best_seconds = [first.seconds for first in first_costs]
    for _ in range(ROUND_COUNT if max(best_seconds) < SINGLE_RUN_SECONDS else 0):
        for index, task in enumerate(tasks):
            end = time.perf_counter() + ROUND_SECONDS
            while time.perf_counter() < end:
                best_seconds[index] = min(best_seconds[index], time_call(task)[1])
    return [first._replace(seconds=seconds) for first, seconds in zip(first_costs, best_seconds)]


def measure_this_process(task: Callable[[], Any]) -> tuple[Any, Cost]:
    """The task's result, its time, and how far it raised this process's resident memory."""
    gc.collect()
    gc.freeze()  # Excludes the benchmarks' own data from the garbage collections in a task.
    # Freed memory is returned to the OS, or its reuse would not raise the peak.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Sets the peak to the present level.
    before = read_peak_megabytes()
    result, seconds = time_call(task)
    return result, Cost(seconds, max(read_peak_megabytes() - before, 0))


def measure_child_processes(task: Callable[[], Any], pid: int | None = None) -> tuple[Any, Cost]:
    """The task's result, its time, and the peak total memory of the children of `pid`."""
    finished = Event()
    with ThreadPoolExecutor(1) as pool:
        peak = pool.submit(_poll_child_memory, finished, pid)
        try:
            result, seconds = time_call(task)
        finally:
            finished.set()
    return result, Cost(seconds, peak.result())


def _poll_child_memory(finished: Event, pid: int | None) -> float:
    peak = 0
    while not finished.wait(SAMPLE_INTERVAL_SECONDS):
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(pid).children(recursive=True)
            peak = max(peak, sum(child.memory_info().rss for child in children))
    return peak / 1e6


def read_peak_megabytes(pid: int | str = "self") -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6
