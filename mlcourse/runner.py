"""Send code to a worker process, and limit its CPU time from outside."""

import json
import queue
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import psutil

from course_lib.practice import Feedback, State
from course_lib.practice.feedback import AnswerError
from mlcourse.launcher import WorkerStreams, launch_worker
from mlcourse.submissions import Submission

STARTUP_TIMEOUT_SECONDS = 600
# Code that sleeps uses no CPU time. It is stopped after this multiple of the timeout.
WALL_CLOCK_FACTOR = 12
POLL_INTERVAL_SECONDS = 0.1
MAX_REPLY_BYTES = 10_000_000


class WorkerError(Exception):
    """The worker crashed or timed out. The message is a predicate: "crashed Python"."""


@dataclass
class Limits:
    timeout_seconds: float  # of CPU time, for one request
    cancelled: threading.Event = field(default_factory=threading.Event)


class Runner:
    """The connection to one worker. `violations` are those of the latest request."""

    def __init__(self, streams: WorkerStreams, limits: Limits) -> None:
        self.violations: list[str] = []
        self._streams, self._limits = streams, limits
        self._process: psutil.Process | None = None
        self._reply_lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # On Windows, only a thread can wait for a pipe with a timeout.
        threading.Thread(target=self._read_replies, daemon=True).start()

    def configure_worker(self, settings: dict[str, Any]) -> None:
        try:
            self._process = psutil.Process(
                self._send_request(settings, STARTUP_TIMEOUT_SECONDS)["pid"]
            )
        except WorkerError as error:
            self._streams.error_log.seek(0)
            log_lines = self._streams.error_log.read().decode(errors="replace").splitlines()
            cause = log_lines[-1] if log_lines else f"it {error}"
            raise OSError(f"The Python process for grading did not start: {cause}") from None

    def run_code(self, source: str) -> str | None:
        """Run `source`, and return its error message if it raised an exception."""
        return self._send_request(["run", source])["error"]

    def check_answer(self, task_id: str, expression: str) -> Feedback:
        """Apply the course's own check to the value of `expression`."""
        return parse_feedback(self._send_request(["check", task_id, expression])["feedback"])

    def evaluate_answer(self, expression: str, options: str) -> float | str:
        """Return the value of `expression` as `parse_answer` does. No expected value is sent."""
        match self._send_request(["evaluate", options, expression]):
            case {"answer": float(answer) | str(answer)}:
                return answer
            case {"message": str(message), "state": State.NOT_ATTEMPTED}:
                raise AnswerError(message, state=State.NOT_ATTEMPTED)
            case reply:  # the student's code can forge a reply, so none can mean "correct"
                raise AnswerError(str(reply.get("message")))

    def measure_cpu_seconds(self) -> float:
        with suppress(psutil.Error):  # a process that has ended is detected by its closed pipe
            if self._process:
                times = self._process.cpu_times()
                return times.user + times.system
        return 0

    def close(self) -> None:
        with suppress(psutil.Error):
            if self._process:
                self._process.kill()
        with suppress(OSError):
            self._streams.requests.close()

    def _read_replies(self) -> None:
        with self._streams.replies as replies:
            while (line := replies.readline(MAX_REPLY_BYTES)).endswith(b"\n"):
                self._reply_lines.put(line)
        self._reply_lines.put(b"")

    def _send_request(
        self, request: object, wall_clock_seconds: float | None = None
    ) -> dict[str, Any]:
        timeout = self._limits.timeout_seconds
        wall_clock_seconds = wall_clock_seconds or timeout * WALL_CLOCK_FACTOR
        cpu_deadline = self.measure_cpu_seconds() + timeout
        wall_clock_deadline = time.monotonic() + wall_clock_seconds
        with suppress(OSError):
            self._streams.requests.write(json.dumps(request).encode() + b"\n")
            self._streams.requests.flush()
        while not self._limits.cancelled.is_set():
            try:
                reply = json.loads(self._reply_lines.get(timeout=POLL_INTERVAL_SECONDS))
            except ValueError:
                raise WorkerError("crashed Python") from None
            except queue.Empty:
                reply = None
            if self.measure_cpu_seconds() > cpu_deadline:
                raise WorkerError(f"was stopped after {timeout:g} s of CPU time (an endless loop?)")
            if reply is not None:
                self.violations = reply.get("violations", [])
                return reply
            if time.monotonic() > wall_clock_deadline:
                raise WorkerError(f"was stopped after waiting for {wall_clock_seconds:g} s")
        raise CancelledError


def parse_feedback(fields: dict[str, Any]) -> Feedback:
    """Invert `dataclasses.asdict` after a round trip through JSON."""
    return replace(Feedback(**fields), state=State(fields["state"]))


@contextmanager
def start_runner(
    submission: Submission, imports: Sequence[str], limits: Limits
) -> Iterator[Runner]:
    """Start a confined worker in a new scratch directory that holds the submission's files.

    `imports` run before confinement and outside the timeout, so they must be the course's own.
    """
    with ExitStack() as stack:
        scratch_directory = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="mlcourse-", ignore_cleanup_errors=True)
        )
        working_directory = _copy_attachments(submission, Path(scratch_directory, "work"))
        streams = stack.enter_context(launch_worker(submission.lesson.number, imports))
        runner = Runner(streams, limits)
        stack.callback(runner.close)
        runner.configure_worker(
            {
                "scratch_directory": scratch_directory,
                "working_directory": str(working_directory),
                "lesson_number": submission.lesson.number,
                "imports": imports,
            }
        )
        yield runner


def _copy_attachments(submission: Submission, root: Path) -> Path:
    """Copy the files to their relative paths below `root`, and return the notebook's directory."""
    working_directory = root / submission.file.name.parent
    working_directory.mkdir(parents=True)
    for attachment in submission.attachments:
        # One student's file and directory of the same name must not stop the whole run.
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            (root / attachment.name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(attachment.path, root / attachment.name)
    return working_directory
