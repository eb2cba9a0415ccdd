"""Start worker processes in an environment that does not depend on the user's settings.

`multiprocessing` is unsuitable: its children inherit the environment variables, the interpreter
options, `sys.path` and the main module.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

USE_FORK_SERVER = sys.platform == "linux"
# What Python needs to start, to find its packages and to find Matplotlib's font cache.
INHERITED_VARIABLES = [
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE", "HOME"),
    *("SYSTEMROOT", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "TMPDIR"),
    "PROCESSOR_ARCHITECTURE",
]
FIXED_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    # glibc then keeps freed memory and uses huge pages, which avoids most of a fork's page faults.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000:"
    "glibc.malloc.top_pad=0x2000000:glibc.malloc.trim_threshold=0x10000000",
    # One thread, so that CPU time and rounding do not depend on the number of cores.
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


@dataclass
class WorkerStreams:
    """A worker's pipes, and the file that receives its errors during start-up."""

    requests: IO[bytes]
    replies: IO[bytes]
    error_log: IO[bytes]


class PythonProcess:
    """A new interpreter that calls one function of `mlcourse.worker`."""

    def __init__(self, call: str, **streams: Any) -> None:
        package_parent = str(Path(__file__).resolve().parent.parent)
        program = (
            f"import sys; sys.path.append(sys.argv.pop()); import mlcourse.worker as w; w.{call}"
        )
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        self.error_log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", program, package_parent],
            cwd=Path(__file__).parent,
            env=inherited | FIXED_VARIABLES,
            stderr=self.error_log,
            # Detached from the terminal, so that Ctrl+C interrupts only the grading process.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.error_log.close()


class ForkServer(PythonProcess):
    """Imports the libraries once. It never sees a submission, so none can affect another."""

    def __init__(self) -> None:
        self.control, server_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with server_end:
            super().__init__("serve_forks()", stdin=server_end, stdout=subprocess.DEVNULL)
        atexit.register(self.close)

    def fork_worker(self, lesson_number: str, imports: Sequence[str]) -> WorkerStreams:
        request_reader, request_writer = os.pipe()
        reply_reader, reply_writer = os.pipe()
        request = json.dumps([lesson_number, imports]).encode()
        socket.send_fds(self.control, [request], [request_reader, reply_writer])
        os.close(request_reader)
        os.close(reply_writer)
        return WorkerStreams(
            os.fdopen(request_writer, "wb"), os.fdopen(reply_reader, "rb"), self.error_log
        )

    def close(self) -> None:
        self.control.close()
        super().close()


_fork_server: ForkServer | None = None
_fork_server_lock = threading.Lock()


def start_fork_server() -> ForkServer | None:
    """Return the fork server if this platform uses one. This does not wait for its imports."""
    global _fork_server
    if not USE_FORK_SERVER:
        return None
    with _fork_server_lock:
        if _fork_server is None or _fork_server.process.poll() is not None:
            _fork_server = ForkServer()
        return _fork_server


@contextmanager
def launch_worker(lesson_number: str, imports: Sequence[str]) -> Iterator[WorkerStreams]:
    """A fork server loads the lesson's checks and runs `imports` once, for all its workers."""
    if server := start_fork_server():
        yield server.fork_worker(lesson_number, imports)
        return
    call = f"serve_standard_streams({os.getpid()})"
    worker = PythonProcess(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert worker.process.stdin and worker.process.stdout
    try:
        yield WorkerStreams(worker.process.stdin, worker.process.stdout, worker.error_log)
    finally:
        worker.close()
