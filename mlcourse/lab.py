"""Start JupyterLab on a workspace."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from mlcourse.content import list_notebooks

PRELOAD_SCRIPT = Path(__file__).with_name("kernel_preload.py")


def build_lab_command(directory: Path, options: list[str]) -> list[str]:
    # -P keeps a learner's file, such as random.py, from shadowing a standard module.
    command = [sys.executable, "-P", "-m", "jupyterlab"]
    command.append(f"--ServerApp.root_dir={directory.resolve()}")
    if lessons := list_notebooks("notebooks", directory):
        command.append(f"--LabApp.default_url=/lab/tree/notebooks/{lessons[0].name}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # root is often the only user in a container
    return [*command, *options]


def start_lab(directory: Path, options: list[str]) -> int:
    command = build_lab_command(directory, options)
    os.environ.setdefault("PYTHONSTARTUP", str(PRELOAD_SCRIPT))
    if os.name != "nt":
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # JupyterLab handles Ctrl+C
    return subprocess.call(command)
