"""The three-way merge, on generated notebooks."""

import copy
import random

import nbformat
import pytest

from mlcourse.merge_base import read_stored_base
from mlcourse.notebook_json import create_cell, get_source, parse_notebook, serialize_notebook
from mlcourse.notebook_merge import Restore, attach_base, merge_notebook

SOURCES = {
    "title": "# Exercises 01",
    "imports": "from math import hypot, sqrt",
    "heading": "## 01.1 Length",
    "given": "side = sqrt(9)",
    "answer": "length = ...",
    "check": 'check("01.1", length)',
    "footer": "# The end",
}


def create_notebook(**changes):
    """The notebook of `SOURCES`. A change of None deletes the cell, and a new id appends one."""
    cells = [
        create_cell("markdown" if source.startswith("#") else "code", cell_id, source)
        for cell_id, source in (SOURCES | changes).items()
        if source is not None
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def create_local(**changes):
    return create_notebook(**changes) | {"metadata": attach_base(create_notebook())["metadata"]}


def merge(local, course, restore=Restore.TASKS):
    return merge_notebook(local, course, read_stored_base(local), restore, retain_definitions=True)


def get_sources(notebook):
    return {cell["id"]: get_source(cell) for cell in notebook["cells"]}


def test_an_answer_stays_while_text_is_corrected_and_a_task_is_added():
    course = create_notebook(heading="## 01.1 Corrected", footer=None, new="## 01.2 New")
    local = create_local(answer="length = 5")
    local["cells"].insert(5, create_cell("code", "added", "print(length)"))
    result = merge(local, course)
    sources = get_sources(result.notebook)
    assert list(sources) == [*list(SOURCES)[:5], "added", "check", "new"]
    assert (sources["heading"], sources["answer"]) == ("## 01.1 Corrected", "length = 5")
    assert result.conflict_ids == []


def test_a_conflict_keeps_the_local_cell_and_shows_the_new_version_below_it():
    result = merge(create_local(given="side = 4"), create_notebook(given="side = '```'"))
    sources = list(get_sources(result.notebook).values())
    assert sources[3] == "side = 4"
    assert sources[4].endswith("````python\nside = '```'\n````")
    assert result.conflict_ids == ["given"]


@pytest.mark.parametrize("changes", [{"answer": "length = ...  # new"}, {"answer": None}])
def test_an_answer_survives_a_change_or_deletion_of_its_blank(changes):
    result = merge(create_local(answer="length = 5"), create_notebook(**changes))
    assert get_sources(result.notebook) == SOURCES | {"answer": "length = 5"}
    assert result.conflict_ids == ["answer"]


def test_an_answer_still_runs_when_the_course_drops_the_names_that_it_uses():
    local = create_local(answer="%time pass\nlength = hypot(side, 4)")
    course = create_notebook(imports="import math", given="width = 3")
    namespace = {"check": lambda *_: None}
    for cell in merge(local, course).notebook["cells"]:
        exec(get_source(cell).replace("%time ", ""), namespace)
    assert (namespace["length"], namespace["width"]) == (5, 3)


def test_a_replaced_cell_that_no_answer_uses_is_not_retained():
    course = create_notebook(imports="import math", given="width = 3")
    result = merge(create_local(answer="def f(side):\n    return side"), course)
    assert list(get_sources(result.notebook)) == list(SOURCES)


def test_outputs_metadata_and_line_endings_are_no_edit():
    original = create_notebook(given="a = 1\nb = 2")
    local = copy.deepcopy(attach_base(original))
    local["cells"][3] |= {"source": "a = 1\r\nb = 2", "execution_count": 7}
    local["cells"][3]["metadata"]["scrolled"] = True
    assert merge(local, original).notebook == local
    assert merge(local, create_notebook()).notebook["cells"] == create_notebook()["cells"]


def test_new_metadata_reaches_edited_and_unedited_cells_once():
    course = create_notebook()
    metadata = {"tags": ["x"], "jupyter": {"source_hidden": True}, "slideshow": {"slide_type": "-"}}
    for cell in course["cells"]:
        cell["metadata"] = metadata
    merged = merge(create_local(answer="length = 5"), course).notebook
    assert [cell["metadata"] for cell in merged["cells"]] == [metadata] * len(SOURCES)
    merged["cells"][3]["metadata"] = {"tags": ["x"]}  # the learner unfolds the cell
    assert merge(merged, course).notebook == merged


@pytest.mark.parametrize(
    ("deleted_ids", "restore", "expected_missing_ids"),
    [
        (["answer", "imports", "footer"], Restore.TASKS, ["footer"]),
        (["heading", "given", "answer", "check"], Restore.TASKS, []),
        (["answer"], Restore.PARTIAL_TASKS, []),
        (list(SOURCES)[2:], Restore.PARTIAL_TASKS, list(SOURCES)[2:]),
        (list(SOURCES), Restore.ALL, []),
    ],
)
def test_deleted_cells(deleted_ids, restore, expected_missing_ids):
    result = merge(create_local(**dict.fromkeys(deleted_ids)), create_notebook(), restore)
    assert (
        result.notebook["cells"] == create_notebook(**dict.fromkeys(expected_missing_ids))["cells"]
    )


def test_a_deleted_turn_is_restored():
    course = create_notebook(heading=None, check='check("01.T1", length)')
    course["cells"][3]["metadata"]["tags"] = ["turn"]
    local = copy.deepcopy(attach_base(course))
    del local["cells"][2:4]
    result = merge(local, course)
    assert list(get_sources(result.notebook)) == ["title", "imports", "answer", "check", "footer"]
    assert result.restored_task_ids == ["01.T1"]


def test_cells_are_recognised_after_an_editor_dropped_their_ids():
    local = create_local(answer="length = 5") | {"nbformat_minor": 0}
    for cell in local["cells"]:
        del cell["id"]
    merged = merge(local, create_notebook(title="# New")).notebook
    assert get_sources(merged) == SOURCES | {"answer": "length = 5", "title": "# New"}
    nbformat.validate(merged)


def test_the_local_order_stays_unless_the_course_moves_cells():
    local, course = create_local(), create_notebook(title="# New")
    local["cells"].reverse()
    assert list(get_sources(merge(local, course).notebook)) == list(SOURCES)[::-1]
    course["cells"].insert(0, course["cells"].pop())
    assert get_sources(merge(local, course).notebook) == get_sources(course)
    assert merge(local, course).notebook["cells"][0]["id"] == "footer"


def edit_randomly(notebook, generator, author):
    """Return an edited copy. Each text that `author` writes is unique, and contains the name."""
    notebook = copy.deepcopy(notebook)
    cells = notebook["cells"]
    for _ in range(generator.randrange(6)):
        token = f"{author}{generator.getrandbits(40)}"
        source = generator.choice(["{} = side", "length = '{}'", "hypot({}", "é\n{}"]).format(token)
        action = generator.choice(["add", "edit", "delete", "move", "tag", "duplicate", "drop id"])
        index = generator.randrange(len(cells) + 1)
        if action == "add" or index == len(cells):
            cells.insert(index, create_cell(generator.choice(["code", "markdown"]), token, source))
        elif action == "edit":
            cells[index]["source"] = source
        elif action == "delete":
            del cells[index]
        elif action == "move":
            cells.insert(generator.randrange(len(cells)), cells.pop(index))
        elif action == "tag":
            cells[index]["metadata"] = {"tags": [token]}
        elif author == "learner" and action == "duplicate":
            cells.append(cells[index] | {"source": source})
        elif author == "learner":
            cells[index].pop("id", None)
    return notebook


def list_texts(notebook, author):
    return sorted(get_source(cell) for cell in notebook["cells"] if author in get_source(cell))


@pytest.mark.parametrize("restore", Restore)
def test_random_edits_on_both_sides_lose_no_text_and_a_second_merge_changes_nothing(restore):
    for seed in range(300):
        generator = random.Random(seed)
        course, local = create_notebook(), create_local()
        for _ in range(3):
            local = edit_randomly(local, generator, "learner")
            previous_ids = get_sources(course).keys()
            course = edit_randomly(course, generator, "course")
            merged = parse_notebook(serialize_notebook(merge(local, course, restore).notebook))
            assert list_texts(merged, "learner") == list_texts(local, "learner"), seed
            assert len(get_sources(merged)) == len(merged["cells"]), seed
            assert merge(merged, course, restore).notebook == merged, seed
            if restore is not Restore.PARTIAL_TASKS:
                assert get_sources(course).keys() - previous_ids <= get_sources(merged).keys(), seed
            local = merged


def test_an_unedited_notebook_always_becomes_the_course():
    for seed in range(300):
        course = edit_randomly(create_notebook(), random.Random(seed), "course")
        assert merge(create_local(), course).notebook == attach_base(course), seed
