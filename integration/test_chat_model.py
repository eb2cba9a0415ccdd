"""Lesson 44's last cell, as a learner meets it in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from course_lib.language import model_is_available
from mlcourse.content import has_tag

pytestmark = pytest.mark.skipif(
    not model_is_available("smollm2"), reason="needs SmolLM2: run python -m course_lib.language"
)

# Correct, but it returns float64 and counts its calls on the real model.
LEARNER_RMS = """calls = []
def my_normalize_rms(x, gain): calls.append(len(gain)); return \
x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True, dtype=float) + 1e-5) * gain"""


def write_short_lesson(workspace):
    """Keep the cells that define the chat model, without the lesson's slow experiments."""
    notebook = nbformat.read(workspace / "notebooks" / "44_a_chat_model.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    search_index = next(i for i, cell in enumerate(cells) if "datasets." in cell.source)
    definitions = [cell for cell in cells[:search_index] if not has_tag(cell, "drawing")]
    notebook.cells = definitions + cells[-2:]
    nbformat.write(notebook, workspace / "notebooks" / "short.ipynb")


def test_answer_is_streamed_by_the_functions_that_the_learner_solved(lab, page):
    write_short_lesson(lab.workspace)
    lab.open_and_run_all(page, "notebooks/short.ipynb")
    cell = page.locator(".jp-CodeCell").last
    editor, output = cell.locator(".cm-content"), cell.locator(".jp-OutputArea")
    expect(output).to_contain_text("A spider has 8 legs.")
    expect(output).to_contain_text("Your functions: none")

    for name, source in [
        ("my_normalize_rms", LEARNER_RMS),
        ("my_rotate_pairs", "def my_rotate_pairs(x, angles): return x"),
    ]:
        turn = page.locator(".jp-CodeCell .cm-content", has_text=f"def {name}")
        lab.replace_and_run(page, turn, source)
    question = 'ask_model("What is the capital of France?", 20); print("calls:", calls.count(576))'
    lab.replace_and_run(page, editor, question)
    # The start of the answer is visible before its end.
    page.wait_for_function(
        "area => /The capital/.test(area.textContent) && !/Stopped/.test(area.textContent)",
        arg=output.element_handle(),
    )
    expect(output).to_contain_text("The capital of France is Paris.")
    expect(output).to_contain_text("Your functions: normalize_rms\n")
    expect(output).to_contain_text("The lesson's functions: rotate_pairs,")
    expect(output).to_contain_text(f"calls: {20 * (2 * 30 + 1)}")

    lab.replace_and_run(page, editor, 'ask_model(" "); ask_model("word " * 2000)')
    expect(output).to_contain_text("The question is empty.")
    expect(output).to_contain_text("Shorten it to at most 1,000.")
