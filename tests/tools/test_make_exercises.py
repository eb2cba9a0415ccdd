import shutil

import pytest

from mlcourse.content import read_notebook
from mlcourse.exercise_notebooks import strip_solutions
from tools.files import ROOT, write_if_changed
from tools.make_exercises import generate_exercises

NAME = "01_euclidean_distance.ipynb"


@pytest.fixture
def source(tmp_path):
    for directory in ("solutions", "exercises"):
        (tmp_path / directory).mkdir()
    shutil.copy(ROOT / "solutions" / NAME, tmp_path / "solutions")
    generate_exercises([tmp_path / "solutions" / NAME])
    return tmp_path / "solutions" / NAME


def edit(path, old, new):
    notebook = read_notebook(path)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    assert write_if_changed(path, notebook)


def test_answers_become_blanks(source):
    sources = [cell.source for cell in strip_solutions(read_notebook(source)).cells]
    assert sources[0].startswith("# Exercises 01")
    assert "three_distances = ...  # your answer" in sources
    assert "def chebyshev(a, b):\n    return ...  # replace this line with your code" in sources


def test_an_untouched_exercise_follows_its_solution(source, tmp_path):
    edit(source, "A drone", "A kite")
    assert generate_exercises([source]) == []
    assert "A kite" in (tmp_path / "exercises" / NAME).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "work", [lambda p: edit(p, "= ...", "= 7"), lambda p: p.write_text("{half")]
)
def test_a_learners_work_is_never_overwritten(source, tmp_path, work):
    target = tmp_path / "exercises" / NAME
    work(target)
    before = target.read_bytes()
    assert generate_exercises([source]) == [target.resolve()]
    assert target.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### END SOLUTION", ""),
        ("### BEGIN SOLUTION", "# begin solution"),
        ('check("01.2"', 'print("01.2"'),
    ],
)
def test_a_badly_marked_answer_is_refused_and_not_exercise_text(source, old, new):
    edit(source, old, new)
    with pytest.raises(ValueError, match="Cell"):
        strip_solutions(read_notebook(source))
