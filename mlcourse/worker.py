"""The process that runs one notebook's code. It exchanges lines of JSON with `Runner`.

The first request configures it. Each later one is ["run", source], ["check", id, expression] or,
for homework, ["evaluate", options, expression].
"""

import builtins
import dataclasses
import gc
import importlib
import json
import os
import random
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import matplotlib
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_lib import datasets
from course_lib.distance import pairwise
from course_lib.practice import check
from course_lib.practice.catalog import list_lesson_numbers, load_exercises
from course_lib.practice.feedback import AnswerError
from course_lib.practice.homework import parse_answer
from mlcourse.processes import exit_with_parent
from mlcourse.sandbox import Sandbox

MAX_MEMORY_BYTES = 4 * 2**30
MAX_ERROR_LENGTH = 300
MAX_FORK_REQUEST_BYTES = 2**16
# Imported before any timeout starts, and on Linux only once for all notebooks.
PRELOADED_MODULES = [
    *("course_lib.cluster", "course_lib.datasets", "course_lib.distance", "course_lib.features"),
    *("course_lib.embedding", "course_lib.models", "course_lib.practice.exercises"),
    *("course_lib.text", "IPython.core.completerlib", "matplotlib.pyplot", "pandas"),
    "scipy.sparse",
]


class GradingShell(InteractiveShell):
    """Runs IPython syntax, but displays nothing and skips shell commands and benchmarks."""

    sandbox: Sandbox

    def _ignore_call(self, *arguments: Any, **options: Any) -> None:
        pass

    def _skip_command(self, *arguments: Any, **options: Any) -> None:
        self.sandbox.record_violation("has a shell command, which is not run during grading")

    enable_gui = showtraceback = showsyntaxerror = ask_exit = _ignore_call  # type: ignore[assignment]
    system = getoutput = _skip_command  # type: ignore[assignment]

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "timeit":
            if "-o" not in line.split():  # without -o, it has no result that an answer could use
                return None
        elif not self.find_line_magic(magic_name):  # such as %clear, which only a kernel has
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("script", *self.magics_manager.registry["ScriptMagics"].script_magics):
            return self._skip_command()
        return None if magic_name == "timeit" else super().run_cell_magic(magic_name, line, cell)


def preload_modules() -> None:
    for name in PRELOADED_MODULES:
        module = importlib.import_module(name)
        if name.startswith("course_lib"):
            for attribute in getattr(module, "__all__", []):
                getattr(module, attribute)  # resolves a lazy import
    matplotlib.rcdefaults()  # discard the user's matplotlibrc


def _preload_lesson(lesson_number: str, imports: list[str]) -> None:
    for statement in imports:
        with suppress(ImportError):  # reported when the notebook's own import fails
            exec(statement, {})
    if lesson_number in list_lesson_numbers():
        load_exercises(lesson_number)


def serve_forks() -> None:
    """Fork a worker for each pair of pipes that arrives on standard input, until it is closed."""
    gc.disable()  # imports create many objects and little garbage
    preload_modules()
    # The first call of each fills caches, which every worker then inherits.
    datasets.speeches()
    pairwise(np.eye(2))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel then reaps the workers
    control = socket.socket(fileno=0)
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, MAX_FORK_REQUEST_BYTES, 2)
        if not descriptors:
            break
        with suppress(Exception):  # the worker repeats the call, and reports the error
            _preload_lesson(*json.loads(request))
        gc.freeze()  # a worker's garbage collector would otherwise copy the shared pages
        if os.fork() == 0:
            gc.enable()
            control.detach()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _serve_requests(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    # The grading process has ended, possibly killed. This process group holds all the workers.
    os.killpg(0, signal.SIGKILL)


def serve_standard_streams(parent_pid: int) -> None:
    """Be one worker, on a platform where forking is unsafe or impossible."""
    exit_with_parent(parent_pid)
    descriptors = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    preload_modules()
    _serve_requests(*descriptors)


def _serve_requests(request_descriptor: int, reply_descriptor: int) -> NoReturn:
    try:
        with open(request_descriptor, "rb") as requests, open(reply_descriptor, "wb") as replies:
            shell = _create_shell(**json.loads(requests.readline()))
            reply: dict[str, Any] = {"pid": os.getpid()}
            while True:
                replies.write(json.dumps(reply).encode() + b"\n")
                replies.flush()
                reply = _handle_request(shell, *json.loads(requests.readline()))
    except BaseException:
        traceback.print_exc()  # reaches the grading process only during start-up
    finally:
        os._exit(1)


def _create_shell(
    scratch_directory: str, working_directory: str, lesson_number: str, imports: list[str]
) -> GradingShell:
    """Load what the lesson needs, then confine this process."""
    _preload_lesson(lesson_number, imports)
    os.chdir(working_directory)
    config = Config(
        {"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": ["text/plain"]}}
    )
    shell = GradingShell.instance(
        config=config, ipython_dir=str(Path(scratch_directory, "ipython"))
    )
    shell.sandbox = Sandbox(Path(scratch_directory))
    _seed_random_generators()
    builtins.input = _reject_input
    tempfile.tempdir = None
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    shell.sandbox.activate()
    # As in Jupyter, a student's module comes after the standard library and before the packages.
    package_indexes = (index for index, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(package_indexes, len(sys.path)), working_directory)
    _discard_standard_streams()
    return shell


def _seed_random_generators() -> None:
    """Give unseeded code the same numbers on every run."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits  # for default_rng()


def _discard_standard_streams() -> None:
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    # A Windows console stream does not write through its descriptor, so replace the objects too.
    sys.stdout = sys.stderr = os.fdopen(null_descriptor, "w", errors="replace")


def _reject_input(prompt: object = "", /) -> NoReturn:
    raise EOFError("input() is not available during grading")


def _handle_request(shell: GradingShell, action: str, *arguments: str) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    if action == "run":
        result = shell.run_cell(arguments[0], store_history=False)
        error = result.error_before_exec or result.error_in_exec
        reply["error"] = None if error is None else _describe_error(error)
    elif action == "check":
        task_id, expression = arguments
        reply["feedback"] = dataclasses.asdict(
            check(task_id, _evaluate_expression(shell, expression))
        )
    else:
        options, expression = arguments
        try:
            reply["answer"] = parse_answer(_evaluate_expression(shell, expression), options)
        except AnswerError as answer_error:
            reply |= {"message": answer_error.message, "state": answer_error.state}
    reply["violations"] = shell.sandbox.violations.copy()
    shell.sandbox.violations.clear()
    return reply


def _evaluate_expression(shell: GradingShell, expression: str) -> object:
    try:
        return eval(expression, shell.user_ns)
    except Exception:
        return ...


def _describe_error(error: BaseException) -> str:
    # A SyntaxError would otherwise name the file that IPython generates for each cell.
    text = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text}"[:MAX_ERROR_LENGTH]
