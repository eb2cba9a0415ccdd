"""Compile the installed libraries to bytecode. start.py runs this after an install.

uv stores no bytecode, so each lesson's first cell would otherwise compile its own imports.
"""

import compileall
import importlib
import os
import re
import sys
import sysconfig

import psutil

# What lesson 00 needs first. Importing pyplot also builds Matplotlib's font cache.
FIRST_MODULES = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "pandas",
    "matplotlib.pyplot",
    "scipy.sparse",
    "ipywidgets",
]
TEST_DIRECTORY = re.compile(r"[/\\]site-packages[/\\].*[/\\]tests[/\\]")


def main() -> None:
    sys.dont_write_bytecode = False  # as pip does, store it even under PYTHONDONTWRITEBYTECODE
    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if os.name == "nt" else 19)
    for name in FIRST_MODULES:
        importlib.import_module(name)
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2, rx=TEST_DIRECTORY)


if __name__ == "__main__":
    main()
