"""The scripts of the dev container and of Binder, run without a container."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from integration.conftest import JUPYTERLAB_OPTIONS, find_free_port, wait_until_listening
from tools.files import ROOT

LESSON_NAME = "00_start_here.ipynb"
# The real install is tested in test_first_start.py.
START_WITHOUT_INSTALL = """\
import os, sys
os.execv(sys.executable, [sys.executable, "-m", "mlcourse", "lab", *sys.argv[1:]])
"""


def create_environment(home, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    inherited = {name: value for name, value in os.environ.items() if "JUPYTER" not in name}
    return inherited | {"HOME": str(home), "XDG_DATA_HOME": str(home), "PATH": path} | variables


@contextmanager
def run_server(command, port, environment):
    process = subprocess.Popen(
        [*command, *JUPYTERLAB_OPTIONS], cwd=environment["HOME"], env=environment
    )
    try:
        wait_until_listening(process, port)
        yield
    finally:
        process.terminate()
        process.wait(60)


def assert_lesson_is_open(page):
    expect(page.locator(".jp-mod-current .lm-TabBar-tabLabel")).to_have_text(LESSON_NAME)
    expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
    expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()


def test_the_images_have_the_projects_python_version():
    version = (ROOT / ".python-version").read_text().strip()
    container = json.loads((ROOT / ".devcontainer" / "devcontainer.json").read_text())
    assert f"-{version}-" in container["image"]
    assert f"FROM python:{version}-" in (ROOT / "binder" / "Dockerfile").read_text()


def test_binder_opens_lesson_00_in_a_workspace(page, tmp_path):
    port, token, environment = find_free_port(), secrets.token_hex(), create_environment(tmp_path)
    script = ROOT / "binder" / "create_workspace.sh"
    subprocess.run(["bash", script], cwd=tmp_path, env=environment, check=True)
    # BinderHub passes these options.
    command = ["jupyter-lab", f"--port={port}", "--ServerApp.default_url=/lab/", "--allow-root"]
    command += ["--NotebookApp.base_url=/user/ann/", f"--NotebookApp.token={token}"]
    with run_server(command, port, environment):
        page.goto(f"http://127.0.0.1:{port}/user/ann/?token={token}")
        assert_lesson_is_open(page)
        expect(page.locator(".jp-DirListing-item", has_text="progress.ipynb")).to_be_visible()


def test_the_dev_container_opens_lesson_00_behind_a_forwarded_port(page, tmp_path):
    checkout, port, token = tmp_path / "course", find_free_port(), secrets.token_hex()
    shutil.copytree(ROOT / ".devcontainer", checkout / ".devcontainer")
    (checkout / "start.py").write_text(START_WITHOUT_INSTALL)
    (checkout / ".venv").symlink_to(sys.prefix)
    environment = create_environment(
        tmp_path,
        JUPYTER_PORT=str(port),
        JUPYTER_TOKEN=token,
        CODESPACE_NAME="ann",
        GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN="codespaces.example",
    )
    command, url = ["bash", checkout / ".devcontainer" / "start_lab.sh"], f"http://127.0.0.1:{port}"

    def get_status(query="", **headers):
        return page.request.get(f"{url}/api/contents{query}", headers=headers).status

    with run_server(command, port, environment):
        host = f"ann-{port}.codespaces.example"
        assert get_status(Host=host) == 403
        assert get_status(f"?token={token}", Host="other.example") == 403
        assert get_status(f"?token={token}", Host=host) == 200
        page.goto(f"{url}/?token={token}")
        assert_lesson_is_open(page)
        # These two requests carry the page's cookie, so their origin is checked.
        xsrf = next(item["value"] for item in page.context.cookies() if item["name"] == "_xsrf")
        assert get_status(f"?_xsrf={xsrf}", Origin=f"https://{host}") == 200
        assert get_status(f"?_xsrf={xsrf}", Origin="https://other.example") != 200
        assert token in subprocess.check_output(command, env=environment, text=True, timeout=120)
    assert (checkout / "ml-from-scratch" / "notebooks" / LESSON_NAME).exists()
