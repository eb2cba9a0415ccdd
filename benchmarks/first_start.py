"""Time `python start.py` from a fresh clone with empty caches, here and at an earlier commit.

    python -m benchmarks.first_start 96ac258

Both commits install from the package index, so this needs a connection.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import websocket
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session

from benchmarks import tables
from tools.files import ROOT

LESSON_PATH = "notebooks/00_start_here.ipynb"
TIMEOUT_SECONDS, POLL_SECONDS = 900, 0.05
# Each is set to an empty directory, so that nothing from an earlier run is reused.
CACHE_VARIABLES = [
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "XDG_CACHE_HOME",
    "MPLCONFIGDIR",
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
]
# A learner's terminal has none of these.
REMOVED_VARIABLES = {"PYTHONDONTWRITEBYTECODE", "PYTHONPATH", "VIRTUAL_ENV"}
DIRECT_OPENER = build_opener(ProxyHandler({}))


class Timings(NamedTuple):
    first_start: float
    first_figure: float
    first_start_and_figure: float
    later_start: float
    later_start_overhead: float


ROW_LABELS = [
    "First start, until lesson 00 is served",
    "Then at once: a kernel, and lesson 00 up to its first figure",
    "Both together",
    "A later start",
    "Of that, more than JupyterLab alone",
]


class Server(NamedTuple):
    port: int
    token: str

    def request_json(self, path: str, method: str = "GET") -> Any:
        url = f"http://127.0.0.1:{self.port}/api/{path}?token={self.token}"
        with DIRECT_OPENER.open(Request(url, method=method)) as response:
            return json.load(response)


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve_lesson(
    command: list[str | Path], clone: Path, environment: dict[str, str]
) -> Iterator[tuple[Server, float]]:
    """Start JupyterLab with `command`. Yield it, and the seconds until it served the lesson."""
    server = Server(find_free_port(), secrets.token_hex())
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={server.port}"]
    environment = environment | {"JUPYTER_TOKEN": server.token}
    log_path = clone.parent / "start.log"
    with log_path.open("w") as log:
        started = time.perf_counter()
        process = psutil.Popen(
            [*command, *options], cwd=clone, env=environment, stdout=log, stderr=log
        )
    try:
        while not _is_lesson_served(server):
            if process.poll() is not None or time.perf_counter() - started > TIMEOUT_SECONDS:
                sys.exit(f"JupyterLab did not serve {LESSON_PATH}:\n{log_path.read_text()}")
            time.sleep(POLL_SECONDS)
        yield server, time.perf_counter() - started
    finally:
        _kill_process_tree(process)


def _is_lesson_served(server: Server) -> bool:
    try:
        return bool(server.request_json(f"contents/{LESSON_PATH}")["content"]["cells"])
    except OSError:
        return False


def _kill_process_tree(root: psutil.Popen) -> None:
    if root.poll() is None:
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    root.wait()


def time_first_figure(server: Server) -> float:
    """Start a kernel, and run the lesson's code cells until one displays an image."""
    cells = server.request_json(f"contents/{LESSON_PATH}")["content"]["cells"]
    started = time.perf_counter()
    kernel_id = server.request_json("kernels", "POST")["id"]
    url = f"ws://127.0.0.1:{server.port}/api/kernels/{kernel_id}/channels?token={server.token}"
    connection = websocket.create_connection(url, TIMEOUT_SECONDS, http_no_proxy=["127.0.0.1"])
    with closing(connection):
        for cell in cells:
            if cell["cell_type"] == "code" and _execute_source(connection, cell["source"]):
                return time.perf_counter() - started
    sys.exit(f"{LESSON_PATH} displayed no image.")


def _execute_source(connection: websocket.WebSocket, source: str) -> bool:
    """Run `source` in the kernel, and return whether it displayed an image."""
    request = Session().msg("execute_request", {"code": source, "silent": False})
    connection.send(json.dumps(request | {"channel": "shell"}, default=json_default))
    has_image = False
    while True:
        message = json.loads(connection.recv())
        if message["parent_header"].get("msg_id") != request["msg_id"]:
            continue
        content = message["content"]
        if message["msg_type"] == "error":
            sys.exit(f"A cell of {LESSON_PATH} raised {content['ename']}: {content['evalue']}")
        has_image |= "image/png" in content.get("data", {})
        if content.get("execution_state") == "idle":
            return has_image


def measure_commit(commit: str, directory: Path) -> Timings:
    clone = directory / "course"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
    environment = {name: os.environ[name] for name in os.environ.keys() - REMOVED_VARIABLES}
    environment |= {name: str(directory / name.lower()) for name in CACHE_VARIABLES}
    # Most learners have no uv, so start.py must download it.
    directories = environment["PATH"].split(os.pathsep)
    environment["PATH"] = os.pathsep.join(
        entry for entry in directories if not shutil.which("uv", path=entry)
    )
    # The interpreter outside this virtual environment, which is what a learner has.
    start: list[str | Path] = [sys._base_executable, "start.py"]  # type: ignore[attr-defined]
    with serve_lesson(start, clone, environment) as (server, first_seconds):
        figure_seconds = time_first_figure(server)

    def time_start(command: list[str | Path]) -> float:
        with serve_lesson(command, clone, environment) as (_, seconds):
            return seconds

    python = clone / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    pairs = [(time_start(start), time_start([python, "-m", "jupyterlab"])) for _ in range(3)]
    later_seconds, jupyterlab_seconds = map(min, zip(*pairs))
    return Timings(
        first_seconds,
        figure_seconds,
        first_seconds + figure_seconds,
        later_seconds,
        later_seconds - jupyterlab_seconds,
    )


def format_timings(earlier_name: str, earlier: list[Timings], current: list[Timings]) -> str:
    """A Markdown table of the median of each timing."""
    lines = [f"| Seconds | {earlier_name} | Now | Speedup |", "|---|--:|--:|--:|"]
    for index, label in enumerate(ROW_LABELS):
        before, after = (
            statistics.median(run[index] for run in runs) for runs in (earlier, current)
        )
        is_difference = Timings._fields[index] == "later_start_overhead"
        speedup = "" if is_difference else f"{before / after:.1f}×"
        lines.append(f"| {label} | {before:.1f} | {after:.1f} | {speedup} |")
    return "\n".join(lines)


def resolve_commit(name: str) -> str:
    command = ["git", "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{name!r} is no commit in {ROOT}. Name one that `git log` lists.")
    return result.stdout.strip()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("commit", help="the earlier commit, which is compared with HEAD")
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=3, metavar="COUNT")
    parser.add_argument("--write", action="store_true", help=f"update {tables.PAGE.name}")
    arguments = parser.parse_args()
    hardware = tables.describe_hardware()
    commits = [resolve_commit(arguments.commit), resolve_commit("HEAD")]
    earlier: list[Timings] = []
    current: list[Timings] = []
    for _ in range(arguments.rounds):
        for commit, runs in zip(commits, (earlier, current)):
            with tempfile.TemporaryDirectory() as directory:
                runs.append(measure_commit(commit, Path(directory)))
            print(commit[:7], *(f"{seconds:.2f}" for seconds in runs[-1]), file=sys.stderr)
    report = f"{format_timings(arguments.commit, earlier, current)}\n\n{hardware}"
    print(report)
    if arguments.write:
        tables.write_section("first-start", report)


if __name__ == "__main__":
    main()
