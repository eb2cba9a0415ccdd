"""The imports that a kernel makes under `mlcourse lab`, before its first cell."""

import os
import subprocess
import sys

import nbformat
from nbclient import NotebookClient

from benchmarks.course import WAIT_FOR_PRELOAD
from mlcourse.lab import PRELOAD_SCRIPT


def run_cell(source, directory, wait_for_preload=False):
    cell = nbformat.v4.new_code_cell(source)
    client = NotebookClient(nbformat.v4.new_notebook(cells=[cell]), startup_timeout=300)
    environment = os.environ | {"PYTHONSTARTUP": str(PRELOAD_SCRIPT)}
    with client.setup_kernel(cwd=str(directory), env=environment):
        if wait_for_preload:
            client.kc.execute(WAIT_FOR_PRELOAD, silent=True)
        return client.execute_cell(cell, 0).outputs


def test_libraries_are_imported_before_the_first_cell_and_bind_no_name(tmp_path):
    source = (
        "import sys\n"
        "print('sklearn.base' in sys.modules, {'numpy', 'gc', '_start_preload'} & set(dir()))\n"
        "import matplotlib.pyplot as plt\n"
        "plt.plot([0, 1]);"
    )
    printed, figure = run_cell(source, tmp_path, wait_for_preload=True)
    assert printed.text == "True set()\n"
    assert "image/png" in figure.data


def test_a_cell_never_runs_during_the_imports(tmp_path):
    source = "import threading; print(any(t.name == 'preload' for t in threading.enumerate()))"
    assert [output.text for output in run_cell(source, tmp_path)] == ["False\n"]


def test_plain_python_ignores_the_script():
    assert (
        subprocess.check_output([sys.executable, PRELOAD_SCRIPT], stderr=subprocess.STDOUT) == b""
    )
