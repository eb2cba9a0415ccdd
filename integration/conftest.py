"""Fixtures for tests that drive JupyterLab in Chromium, on loopback."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.first_start import find_free_port

STARTUP_TIMEOUT_SECONDS = 180
CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
JUPYTERLAB_OPTIONS = [
    "--ip=127.0.0.1",
    "--no-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@dataclass
class LabServer:
    url: str
    token: str
    workspace: Path

    def open_notebook(self, page, relative_path):
        """Open the notebook in an empty window layout, and wait until its kernel is idle."""
        layout = secrets.token_hex(4)
        page.goto(f"{self.url}/lab/workspaces/{layout}/tree/{relative_path}?token={self.token}")
        expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()

    def open_and_run_all(self, page, relative_path):
        self.open_notebook(page, relative_path)
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()

    def replace_and_run(self, page, editor, source):
        editor.click()
        expect(editor).to_be_focused()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        page.keyboard.press("Control+Enter")


def wait_until_listening(process, port):
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail(f"JupyterLab is not listening on port {port} (exit status {process.poll()}).")


@pytest.fixture(scope="session")
def start_lab(tmp_path_factory):
    """A context manager that runs `mlcourse lab` on a workspace and yields its `LabServer`."""

    @contextmanager
    def start(workspace, cwd=None, **environment):
        port, token = find_free_port(), secrets.token_hex()
        environment["JUPYTER_TOKEN"] = token
        environment["JUPYTER_CONFIG_DIR"] = str(tmp_path_factory.mktemp("jupyter-config"))
        command = [sys.executable, "-P", "-m", "mlcourse", "lab", workspace, f"--port={port}"]
        process = subprocess.Popen(
            [*command, *JUPYTERLAB_OPTIONS], cwd=cwd, env=os.environ | environment
        )
        try:
            wait_until_listening(process, port)
            yield LabServer(f"http://127.0.0.1:{port}", token, workspace)
        finally:
            process.terminate()
            process.wait(60)

    return start


@pytest.fixture(scope="module")
def lab(start_lab, tmp_path_factory):
    """JupyterLab on a new workspace, shared by the tests of one module."""
    with start_lab(tmp_path_factory.mktemp("lab") / "my course") as server:
        yield server


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium must be on the PATH."
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        # The viewport is tall because JupyterLab renders only the visible cells.
        yield browser.new_page(viewport={"width": 1300, "height": 16_000})
        browser.close()
