"""Run a task in a separate, persistent process, which may be another Python installation."""

import os
import pickle
import pkgutil
import subprocess
import sys
import weakref
from pathlib import Path
from typing import Any


class Worker:
    """Calls `factory(*arguments)` once in a child process. Each call then runs the returned task.

    `factory` has the form "module:function". `thread_count` limits BLAS and OpenMP.
    """

    def __init__(self, python: Path, thread_count: int, factory: str, *arguments: Any) -> None:
        variables = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
        self.process = subprocess.Popen(
            [python.absolute(), "-m", "benchmarks.worker", factory],
            cwd=Path(__file__).parent.parent,
            env=os.environ | dict.fromkeys(variables, str(thread_count)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        weakref.finalize(
            self, self.process.communicate
        )  # Closes stdin, which ends `serve_requests`.
        self._description = f"{factory} in {python}"
        self._send_request(arguments)

    def __call__(self) -> Any:
        return self._send_request(None)

    def _send_request(self, message: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except EOFError, BrokenPipeError:
            raise RuntimeError(f"{self._description} failed. Its error is printed above.") from None


def serve_requests(factory: str) -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A library's own output must not enter the replies.
    task, result = pkgutil.resolve_name(factory)(*pickle.load(requests)), None
    while True:
        pickle.dump(result, replies)
        replies.flush()
        try:
            pickle.load(requests)
        except EOFError:
            return
        result = task()


if __name__ == "__main__":
    serve_requests(sys.argv[1])
