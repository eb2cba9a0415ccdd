"""The course installed away from its checkout, from a wheel and from a git URL."""

import os
import subprocess
import sys
from functools import partial

import pytest

from mlcourse.content import list_notebooks
from tools.files import ROOT

PIP = [sys.executable, "-m", "pip", "-q"]


def build_wheel(directory):
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", directory, ROOT], check=True)
    return next(directory.glob("*.whl"))


def get_git_url(directory):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the course is not a git repository")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=[build_wheel, get_git_url])
def installed(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("install")
    target, source = directory / "site-packages", request.param(directory)
    subprocess.run([*PIP, "install", "--no-deps", "--target", target, source], check=True)
    return target


@pytest.fixture
def run(installed, tmp_path):
    """Run a command in `tmp_path`, with the installed course before the checkout on its path."""
    environment = os.environ | {"PYTHONPATH": str(installed)}
    return lambda *command: subprocess.check_output(
        command, cwd=tmp_path, env=environment, text=True
    )


@pytest.fixture
def mlcourse(installed, run):
    return partial(run, installed / "bin" / "mlcourse")


def list_file_names(directory):
    paths = [path.relative_to(directory) for path in directory.rglob("*") if path.is_file()]
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_every_module_template_and_check_is_installed(installed, run):
    script = "from mlcourse.content import COURSE_DIRECTORY; print(COURSE_DIRECTORY)"
    assert run(sys.executable, "-c", script).startswith(str(installed))
    destinations = {
        "mlcourse": "mlcourse",
        "course_lib": "course_lib",
        "checks": "course_lib/course/checks",
        "labextension": "share/jupyter/labextensions/mlcourse-figures",
    }
    for source, destination in destinations.items():
        assert list_file_names(ROOT / source) <= list_file_names(installed / destination)


def test_lab_progress_and_grade(mlcourse, tmp_path):
    workspace = tmp_path / "my course"
    mlcourse("lab", workspace, "--copy-only")
    for directory in ("notebooks", "exercises", "solutions"):
        assert [path.name for path in list_notebooks(directory, workspace)] == [
            path.name for path in list_notebooks(directory)
        ]

    answered = workspace / "exercises" / "01_euclidean_distance.ipynb"
    answered.write_bytes(
        answered.read_bytes().replace(b"three_distances = ...", b"three_distances = 11, 7, 6")
    )
    assert "0 files added, 0 updated" in mlcourse("lab", workspace, "--copy-only")
    assert "correct: 01.1\n" in mlcourse("progress", workspace)
    mlcourse("grade", workspace / "exercises", "--out", "marks")
    assert (tmp_path / "marks" / "summary.html").exists()


def test_homework_is_written_and_graded(mlcourse, tmp_path):
    (tmp_path / "class.csv").write_text("id,name\n1,Ann Lee\n")
    mlcourse("homework", "--lessons", "01", "--roster", "class.csv", "--out", "homework")
    mlcourse("grade", "homework/answers", "--homework", "homework", "--out", "marks")
    assert "Ann Lee" in (tmp_path / "marks" / "grades.csv").read_text()


@pytest.mark.parametrize(
    ("command", "expected_pattern", "expected_text"),
    [
        ("slides --lessons 01 --out", "*01*.html", "reveal"),
        ("quiz --lessons 01 --variants 2 --out", "*gift*", "$CATEGORY"),
        ("nbgrader", "01*.ipynb", "grade_id"),
        ("topics practice --out", "*.html", "Topic"),
    ],
    ids=["slides", "quiz", "nbgrader", "topics"],
)
def test_a_command_writes_its_files(command, expected_pattern, expected_text, mlcourse, tmp_path):
    mlcourse(*command.split(), "output")
    paths = (tmp_path / "output").rglob(expected_pattern)
    assert any(expected_text in path.read_text() for path in paths if path.is_file())
