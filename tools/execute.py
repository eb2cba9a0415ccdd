"""Run notebooks from top to bottom, and store their outputs without anything that varies."""

import argparse
import base64
import io
import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from PIL import Image

from mlcourse.content import read_notebook
from mlcourse.notebook_json import KERNELSPEC
from tools.audit import is_drawing
from tools.files import ROOT, write_if_changed
from tools.lesson_audit import FOLDED_TAGS
from tools.minutes import update_minutes

METADATA = {
    "kernelspec": KERNELSPEC,
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def run_notebook(notebook: NotebookNode, directory: Path) -> NotebookNode:
    client = NotebookClient(
        notebook,
        timeout=600,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": directory}},
    )
    return client.execute(transport_encryption="auto")


def normalize_notebook(notebook: NotebookNode) -> NotebookNode:
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        _normalize_cell_metadata(cell)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            # Without its kernel, a stored widget shows only an error. Its caption stays.
            data.pop("application/vnd.jupyter.widget-view+json", None)
            if "image/png" in data:
                data["image/png"] = _quantize_png(data["image/png"])
    return notebook


def _normalize_cell_metadata(cell: NotebookNode) -> None:
    """Keep the tags and the slide type, and fold the cells that the tags say are folded."""
    tags = set(cell.metadata.get("tags", [])) - {"drawing"}
    if is_drawing(cell) and "slideshow" in cell.metadata:
        tags.add("drawing")
    metadata = {"tags": sorted(tags), "slideshow": cell.metadata.get("slideshow")}
    if tags & FOLDED_TAGS:
        metadata["jupyter"] = {"source_hidden": True}
    cell.metadata = nbformat.from_dict({key: value for key, value in metadata.items() if value})


def _quantize_png(png: str) -> str:
    """Reduce the image to a palette of 256 colours, which takes a third of the bytes."""
    image, buffer = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    os.environ["PYTHONSTARTUP"] = str(ROOT / "tests" / "kernel_startup.py")
    paths = parser.parse_args().notebooks
    if missing_paths := [path for path in paths if not path.is_file()]:
        parser.error(f"{missing_paths[0]} is not a file. Give the path of a notebook.")
    for path in paths:
        started = time.perf_counter()
        try:
            notebook = run_notebook(read_notebook(path), path.parent)
        except CellExecutionError as error:
            sys.exit(f"{path} failed and was left as it was.\n{error}")
        seconds = time.perf_counter() - started
        update_minutes(normalize_notebook(notebook))
        changed = write_if_changed(path, notebook)
        print(f"{path}: {seconds:.1f} s, {'updated' if changed else 'unchanged'}")


if __name__ == "__main__":
    main()
