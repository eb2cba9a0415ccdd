"""Run the tasks of `map_chunks` in worker processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import cpu_count, parallel_config
from joblib.parallel import ParallelBackendBase

import course_lib.mail.documents
import course_lib.mail.reader  # noqa: F401 - a forked worker inherits both, which saves a second
from mlcourse.processes import exit_with_parent

MAX_WORKERS = 3  # the one process that reads the input cannot keep more workers busy


class TaskBackend(ParallelBackendBase):
    """A joblib backend that calls `run_task`, which blocks, in a thread for each pending task.

    joblib's own backends do not serve: loky cannot fork, and Dask's never reports a lost task.
    """

    supports_retrieve_callback = True

    def __init__(self, run_task: Callable[[partial[Any]], Any], worker_count: int) -> None:
        super().__init__(nesting_level=0)
        self.run_task, self.worker_count = run_task, worker_count
        self.threads = ThreadPoolExecutor(2 * worker_count)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return self.worker_count

    def configure(self, n_jobs: int = 1, parallel: Any = None, **options: Any) -> int:
        return self.worker_count

    def submit(self, batch: Any, callback: Callable[[Future[Any]], None]) -> Future[Any]:
        tasks = [partial(function, *args, **kwargs) for function, args, kwargs in batch.items]
        future = self.threads.submit(lambda: list(map(self.run_task, tasks)))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()


@contextmanager
def use_local_workers() -> Iterator[None]:
    """Within this block, joblib sends its tasks to worker processes, which end with the block."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    worker_count = min(cpu_count(), MAX_WORKERS)
    pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (os.getpid(),))
    backend = TaskBackend(lambda task: pool.submit(task).result(), worker_count)
    try:
        if can_fork:
            # Python would warn of the threads of native libraries, which handle a fork themselves.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                pool.submit(int)  # forks every worker now, before a progress bar starts its thread
        with parallel_config(backend):
            yield
    except BrokenExecutor:
        raise ValueError(
            "A worker process was killed, perhaps for lack of memory. "
            "Close other programs, or read a part of the input."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
        backend.threads.shutdown(wait=False)


def _initialize_worker(parent_pid: int) -> None:
    """Leave Ctrl+C to the parent, and exit as soon as the parent has ended for any reason."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent(parent_pid)
