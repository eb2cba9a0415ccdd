"""Generate mlcourse/released_cells.json from the notebooks of version 0.1.0 in the git history."""

import io
import json
import subprocess
import zipfile

from mlcourse.merge_base import RELEASED_CELLS_PATH, compute_source_base, format_base
from mlcourse.notebook_json import parse_notebook
from tools.files import ROOT, write_if_changed

RELEASE_COMMIT = "96ac258"


def compute_released_cells() -> dict[str, str]:
    command = ["git", "archive", "--format=zip", "-0", RELEASE_COMMIT, "*.ipynb"]
    table = {}
    with zipfile.ZipFile(io.BytesIO(subprocess.check_output(command, cwd=ROOT))) as archive:
        for name in archive.namelist():
            if name.endswith(".ipynb"):
                cells = parse_notebook(archive.read(name))["cells"]
                table[name] = format_base(compute_source_base(cells))
    return table


if __name__ == "__main__":
    write_if_changed(RELEASED_CELLS_PATH, json.dumps(compute_released_cells(), indent=0) + "\n")
