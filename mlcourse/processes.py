"""Tie the lifetime of a worker process to its parent's."""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil


def exit_with_parent(parent_pid: int) -> None:
    """Start a thread that ends this process as soon as its parent, `parent_pid`, has ended."""
    threading.Thread(target=_wait_and_exit, args=[parent_pid], daemon=True).start()


def _wait_and_exit(parent_pid: int) -> None:
    if sys.platform == "win32":  # where an orphan keeps its parent's process id
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_pid).wait()
    else:
        while os.getppid() == parent_pid:
            time.sleep(0.5)
    os._exit(1)
