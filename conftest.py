"""Settings for nbval: the kernels that run the notebooks, and when to skip a lesson."""

import os
import tempfile
import uuid
from importlib.util import find_spec
from pathlib import Path

import pytest
from jupyter_client import KernelManager

os.environ["PYTHONSTARTUP"] = str(Path(__file__).parent / "tests" / "kernel_startup.py")
# Notebooks run two at a time, so by default each keeps to one core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

LESSONS = Path(__file__).parent / "notebooks"


def pytest_configure(config):
    """Kernels that start side by side can pick the same TCP port, so give them socket files."""
    if os.name == "nt":
        return
    sockets, usual_init = tempfile.TemporaryDirectory(), KernelManager.__init__
    config.add_cleanup(sockets.cleanup)

    def init(self, **options):
        usual_init(self, transport="ipc", ip=f"{sockets.name}/{uuid.uuid4().hex[:8]}", **options)

    KernelManager.__init__ = init


def lacks_enron():
    # Imported late, so that the thread settings above come before NumPy.
    from course_lib import datasets

    return not datasets.enron_is_available()


def lacks_models(*names):
    from course_lib.language import model_is_available

    return not all(map(model_is_available, names))


SKIPS = {
    # The lesson would download the mail, and a test never does.
    "29_enron.ipynb": (
        lacks_enron,
        "needs Enron's mail: set MLCOURSE_ENRON to Berkeley's enron_with_categories.tar.gz",
    ),
    "30_scaling_out.ipynb": (
        lambda: find_spec("distributed") is None,
        'needs Dask: run python -m pip install -e ".[scale]"',
    ),
    "43_search_by_meaning.ipynb": (
        lambda: lacks_models("minilm"),
        "needs MiniLM: run python -m course_lib.language",
    ),
    "44_a_chat_model.ipynb": (
        lambda: lacks_models("minilm", "smollm2"),
        "needs MiniLM and SmolLM2: run python -m course_lib.language",
    ),
}


def pytest_collection_modifyitems(items):
    """Skip every cell of a lesson that lacks something it needs, and say what."""
    for name, (is_lacking, reason) in SKIPS.items():
        cells = [item for item in items if item.path == LESSONS / name]
        if cells and is_lacking():
            for cell in cells:
                cell.add_marker(pytest.mark.skip(reason=reason))
