"""A learner's work across an update of a git checkout, in JupyterLab and Chromium."""

import re
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from mlcourse.content import read_notebook
from mlcourse.exercise_notebooks import strip_solutions
from mlcourse.workspace_paths import DEFAULT_NAME
from tools.files import ROOT

FILE_NAME = "01_euclidean_distance.ipynb"
EXERCISES = f"exercises/{FILE_NAME}"
ANSWER = "three_distances = [11, 7, 6]"
SAVE_TIMEOUT_SECONDS = 60
COURSE_DIRECTORIES = ["checks", "course_lib", "mlcourse", "notebooks", "exercises", "solutions"]


def run_git(directory, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=directory, text=True)


@pytest.fixture
def checkout(tmp_path):
    """A clone of `tmp_path / "upstream"`, which holds the course as it is in the working tree."""
    upstream = tmp_path / "upstream"
    for name in COURSE_DIRECTORIES:
        shutil.copytree(ROOT / name, upstream / name)
    for name in ("start.py", ".gitignore"):
        shutil.copy(ROOT / name, upstream)
    run_git(upstream, "init", "-q")
    run_git(upstream, "add", ".")
    run_git(upstream, "commit", "-qm", "Add the course")
    run_git(tmp_path, "clone", "-q", "upstream", "checkout")
    return tmp_path / "checkout"


def pull_correction(checkout, text):
    upstream = checkout.with_name("upstream")
    solutions = read_notebook(upstream / "solutions" / FILE_NAME)
    solutions.cells[0].source += f"\n\n{text}"
    nbformat.write(solutions, upstream / "solutions" / FILE_NAME)
    nbformat.write(strip_solutions(solutions), upstream / EXERCISES)
    run_git(upstream, "commit", "-qam", "Correct the exercises")
    run_git(checkout, "pull", "-q", "--ff-only")


def type_answer(page, source):
    page.locator(".cm-content", has_text="three_distances =").first.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)


def wait_until_saved(path, text):
    deadline = time.monotonic() + SAVE_TIMEOUT_SECONDS
    while not (path.exists() and text in path.read_text()):
        assert time.monotonic() < deadline, f"{text!r} was not saved to {path}"
        time.sleep(0.2)


def test_an_answer_and_a_pulled_correction_are_both_kept(page, start_lab, checkout):
    workspace, environment = checkout / DEFAULT_NAME, {"PYTHONPATH": str(checkout)}
    learner_directory = checkout.with_name("elsewhere")
    learner_directory.mkdir()
    (learner_directory / "random.py").write_text(
        "raise RuntimeError('shadows the standard module')"
    )
    with start_lab(checkout, cwd=learner_directory, **environment) as lab:
        lab.open_notebook(page, EXERCISES)
        type_answer(page, ANSWER)
        page.keyboard.press("ControlOrMeta+s")
        wait_until_saved(workspace / EXERCISES, ANSWER)
        page.goto("about:blank")
    assert run_git(checkout, "status", "--porcelain") == ""
    pull_correction(checkout, "First correction.")

    with start_lab(checkout, **environment) as lab:
        lab.open_notebook(page, EXERCISES)
        expect(page.locator(".jp-RenderedMarkdown", has_text="First correction.")).to_be_visible()
        expect(page.locator(".cm-content", has_text=ANSWER)).to_be_visible()

        # The notebook is updated while it is open, and the learner then saves over the update.
        type_answer(page, f"{ANSWER}  # typed during the update")
        pull_correction(checkout, "Second correction.")
        update = [sys.executable, "-m", "mlcourse", "lab", "--copy-only"]
        subprocess.run(update, cwd=checkout, check=True)
        page.keyboard.press("ControlOrMeta+s")
        page.get_by_role("button", name="Overwrite").click()
        wait_until_saved(workspace / EXERCISES, "typed during the update")
        subprocess.run(update, cwd=checkout, check=True)
    text = (workspace / EXERCISES).read_text()
    assert "typed during the update" in text
    assert "Second correction." in text


def test_the_progress_notebook_links_to_the_next_task(page, lab):
    path = lab.workspace / EXERCISES
    path.write_text(path.read_text().replace("three_distances = ...", ANSWER))
    page.set_viewport_size({"width": 1300, "height": 800})
    lab.open_and_run_all(page, "progress.ipynb")
    output = page.locator(".jp-OutputArea")
    expect(output).to_contain_text("1 of 247 correct.")
    output.locator("p", has_text="Next: try 01.2").get_by_role("link").click()
    expect(page.get_by_role("heading", name=re.compile(r"^01\.2 "))).to_be_in_viewport()
