"""The `grade` and `nbgrader` commands, and the files that they write."""

import csv
import shutil
import zipfile

import pytest

from course_lib.files import decode_text
from mlcourse import submissions
from mlcourse.__main__ import main
from mlcourse.commands import teacher
from mlcourse.content import COURSE_DIRECTORY, load_lessons
from mlcourse.nbgrader_check import assert_correct
from mlcourse.nbgrader_export import create_assignment

LESSON = "01_euclidean_distance"
WRONG_ANSWER = "three_distances = [11, 49, 6]"


def count_marks(number="01"):
    return len(load_lessons()[number].marked_tasks)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_pages(tmp_path):
    return {path.stem: path.read_text("utf-8") for path in (tmp_path / "out").rglob("*.html")}


def test_a_class_from_start_to_finish(student, tmp_path, run_grade):
    source = tmp_path / "handed in"
    student().insert_after("01.1", "open('litter.txt', 'w').close()").save(source / "Zoé")
    for name in ("=1+1", "ben"):
        student().set_answer("01.1", WRONG_ANSWER).save(source / name)
    student().insert_after("01.1", "raise ValueError('<script>')").save(source / "cy", "x.ipynb")
    truncated = student().save(source / "dee")
    truncated.write_bytes(truncated.read_bytes()[:500])
    (source / "eve").mkdir()
    files_before = read_files(source)

    run_grade(source)

    full = count_marks()
    scores = {"'=1+1": full - 1, "ben": full - 1, "cy": full, "dee": 0, "eve": 0, "Zoé": full}
    text = (tmp_path / "out" / "grades.csv").read_text("utf-8")
    assert list(csv.reader(text.splitlines())) == [
        ["\ufeffstudent", "lesson", "score", "max_score"],
        *([name, LESSON, str(score), str(full)] for name, score in scores.items()),
    ]
    pages = read_pages(tmp_path)
    assert "2 × " in pages["summary"]
    assert "01.1: not yet" in pages["ben"]
    assert "damaged" in pages["dee"]
    assert "&lt;script&gt;" in pages["cy"]
    assert not any("<script>" in page for page in pages.values())
    assert read_files(source) == files_before


def test_a_whole_workspace_counts_only_the_students_own_work(student, tmp_path, run_grade):
    workspace = tmp_path / "class" / "ada"
    for name in ("notebooks", "solutions"):
        shutil.copytree(COURSE_DIRECTORY / name, workspace / name)
    for number in load_lessons():
        student(number, solved=False).save(workspace / "exercises")
    assert set(run_grade(tmp_path / "class").values()) == {0}

    student().save(workspace / "homework")
    student().save(tmp_path / "class" / "bob")
    student("02", solved=False).save(tmp_path / "class" / "bob")
    assert run_grade(tmp_path / "class") == dict.fromkeys(
        [("ada", "01"), ("bob", "01")], count_marks()
    )
    assert "was not graded" not in read_pages(tmp_path)["ada"]


def test_the_teacher_can_name_the_lessons(student, tmp_path, run_grade):
    student("02").save(tmp_path / "class" / "ada")
    assert run_grade(tmp_path / "class", "--lessons", "1") == {("ada", "01"): 0}


@pytest.fixture
def create_notebook_with_helpers(student):
    def create(directory, prefix=""):
        source = "from helpers import last\nthree_distances = [11, int(open('a.csv').read()), last]"
        student().set_answer("01.1", source).save(directory, f"{prefix}work.ipynb")
        (directory / f"{prefix}helpers.py").write_text("last = 6")
        (directory / f"{prefix}a.csv").write_text("7")

    return create


@pytest.mark.parametrize(
    ("directory", "prefix"),
    [
        ("ada/week 1", ""),
        ("", "ada_12_345_"),
        ("", "ada_81_assignsubmission_file_"),
        ("", "Lab_ada_attempt_2027-01-02-10-00-00_"),
    ],
)
def test_files_beside_a_notebook_are_available(
    create_notebook_with_helpers, tmp_path, run_grade, directory, prefix
):
    create_notebook_with_helpers(tmp_path / "class" / directory, prefix)
    assert run_grade(tmp_path / "class") == {("ada", "01"): count_marks()}


@pytest.mark.parametrize("name", ["ada", "ada/work", "ada_12_345_work"])
def test_a_students_own_zip_is_unpacked(create_notebook_with_helpers, tmp_path, run_grade, name):
    create_notebook_with_helpers(tmp_path / "work")
    shutil.make_archive(tmp_path / "class" / name, "zip", tmp_path, "work")
    (tmp_path / "class" / "bob.zip").write_text("truncated")
    download = shutil.make_archive(tmp_path / "download", "zip", tmp_path / "class")
    assert run_grade(download) == {("ada", "01"): count_marks(), ("bob", "01"): 0}
    assert "not a zip archive" in read_pages(tmp_path)["bob"]


def test_a_students_module_comes_before_an_installed_package(student, tmp_path, run_grade):
    source = "from nbval import three_distances"
    path = student().set_answer("01.1", source).save(tmp_path / "class" / "ada")
    path.with_name("nbval.py").write_text("three_distances = [11, 7, 6]")
    assert run_grade(tmp_path / "class") == {("ada", "01"): count_marks()}


def test_a_name_too_long_for_the_file_system_does_not_stop_the_run(student, tmp_path, run_grade):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(student().save(tmp_path), "ada/work.ipynb")
        archive.writestr(f"ada/{'é' * 200}.csv", "")
    assert run_grade(tmp_path / "class.zip") == {("ada", "01"): count_marks()}


def test_a_zip_of_data_stays_a_zip(student, tmp_path, run_grade):
    source = "import pandas\nthree_distances = list(pandas.read_csv('a.zip')['x'])"
    path = student().set_answer("01.1", source).save(tmp_path / "class" / "ada")
    with zipfile.ZipFile(path.with_name("a.zip"), "w") as archive:
        archive.writestr("a.csv", "x\n11\n7\n6\n")
    assert run_grade(tmp_path / "class") == {("ada", "01"): count_marks()}


def test_files_past_the_limit_are_named(
    create_notebook_with_helpers, tmp_path, run_grade, monkeypatch
):
    monkeypatch.setattr(submissions, "MAX_ATTACHMENT_BYTES", 100)
    create_notebook_with_helpers(tmp_path / "class" / "ada")
    (tmp_path / "class" / "ada" / "video.mp4").write_bytes(bytes(101))
    assert run_grade(tmp_path / "class") == {("ada", "01"): count_marks()}
    assert "such as video.mp4" in read_pages(tmp_path)["ada"]


def test_an_unmarked_task_is_shown_but_counts_only_on_request(
    student, tmp_path, run_grade, unmarked_task
):
    student().save(tmp_path / "class" / "ada")
    earlier = student()
    earlier.delete_cells(earlier.answer_cells[unmarked_task])
    earlier.delete_cells(*(cell for cell in earlier.cells if unmarked_task in cell.source))
    earlier.save(tmp_path / "class" / "bob")

    assert set(run_grade(tmp_path / "class").values()) == {count_marks()}
    pages = read_pages(tmp_path)
    assert f"{unmarked_task}: correct" in pages["ada"]
    assert unmarked_task not in pages["bob"]
    task_count = len(earlier.lesson.tasks)
    scores = run_grade(tmp_path / "class", "--count-unmarked")
    assert scores == {("ada", "01"): task_count, ("bob", "01"): task_count - 1}


@pytest.fixture
def graded_class(student, tmp_path, run_grade):
    """A directory with the students ann, bob and cy, which has been graded once."""
    for name in ("ann", "bob", "cy"):
        student().set_answer("01.1", f"{WRONG_ANSWER}  # {name}").save(tmp_path / "class" / name)
    run_grade(tmp_path / "class")
    return tmp_path / "class"


def test_a_teachers_edits_are_kept(graded_class, tmp_path, run_grade, capsys):
    grades = tmp_path / "out" / "grades.csv"
    edited = grades.read_bytes().replace(b"ann,", b"Ann Lee,")
    grades.write_bytes(edited)
    run_grade(graded_class)
    assert grades.read_bytes() == edited
    assert f"Kept {grades}" in capsys.readouterr().out
    assert b"ann," in grades.with_name("grades-2.csv").read_bytes()


@pytest.mark.parametrize("directory_name", ["late", "class"])
def test_late_files_keep_the_other_students(
    student, graded_class, tmp_path, run_grade, capsys, directory_name
):
    full = count_marks()
    for name in ("ann", "dee"):
        shutil.rmtree(tmp_path / directory_name, ignore_errors=True)
        student().set_answer("01.1", f"SOLUTION  # {name}").save(tmp_path / directory_name / name)
        scores = run_grade(tmp_path / directory_name)
    expected = {"ann": full, "bob": full - 1, "cy": full - 1, "dee": full}
    assert scores == {(name, "01"): score for name, score in expected.items()}
    assert set(read_pages(tmp_path)) == {"summary", *expected}
    assert "Kept from earlier runs: bob, cy, ann." in capsys.readouterr().out


def test_a_late_namesake_is_another_student(student, tmp_path, run_grade):
    student().save(tmp_path / "class", "li_12_345_a.ipynb")
    student().set_answer("01.1", WRONG_ANSWER).save(tmp_path / "late", "li_13_346_a.ipynb")
    run_grade(tmp_path / "class")
    expected = {("li 12", "01"): count_marks(), ("li 13", "01"): count_marks() - 1}
    assert run_grade(tmp_path / "late") == expected


def test_a_renamed_or_removed_student_leaves_no_page(graded_class, tmp_path, run_grade, capsys):
    (graded_class / "ann").rename(graded_class / "anna")
    shutil.rmtree(graded_class / "bob")
    assert list(run_grade(graded_class)) == [("anna", "01"), ("cy", "01")]
    assert set(read_pages(tmp_path)) == {"summary", "anna", "cy"}
    assert "ann, bob." in capsys.readouterr().out


def test_a_student_called_con_gets_a_page(student, tmp_path, run_grade):
    student(solved=False).save(tmp_path / "class", "Con_81_assignsubmission_file_a.ipynb")
    assert run_grade(tmp_path / "class") == {("Con", "01"): 0}
    assert 'href="feedback/Con_.html"' in read_pages(tmp_path)["summary"]
    assert "Feedback for Con<" in read_pages(tmp_path)["Con_"]


def test_a_refusal_is_one_line_and_leaves_earlier_results(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    (tmp_path / "grades.csv").write_text("earlier")
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / ".mlcourse-results.json").write_text('{"format": 1, "records": [1]}')
    for source, output, cause in [
        ("empty", ".", "no exercise notebooks"),
        ("absent", ".", "does not exist"),
        ("grades.csv", ".", "not a zip archive"),
        ("empty", "empty/out", "outside the submissions"),
        ("empty", "grades.csv", "is a file"),
        ("empty", "damaged", "is damaged"),
    ]:
        assert main(["grade", str(tmp_path / source), "--out", str(tmp_path / output)]) == 1
        (message,) = capsys.readouterr().err.splitlines()
        assert cause in message
    assert (tmp_path / "grades.csv").read_text() == "earlier"


@pytest.mark.filterwarnings("default::course_lib.files.EncodingGuessWarning")
def test_an_encoding_warning_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(teacher, "run_nbgrader", lambda _: print(decode_text(b"caf\xe9")))
    assert main(["nbgrader", "unused"]) == 0
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("mlcourse: The text is not Unicode")


def test_nbgrader_export_keeps_an_edited_assignment_and_adds_no_second(tmp_path, capsys):
    assert main(["nbgrader", str(tmp_path)]) == 0
    path = tmp_path / "source" / LESSON / f"{LESSON}.ipynb"
    path.write_text("edited")
    assert main(["nbgrader", str(tmp_path)]) == 0
    assert read_files(path.parent) == {path: b"edited"}
    assert capsys.readouterr().out.count("Kept") == 1


@pytest.mark.usefixtures("unmarked_task")
def test_nbgrader_points_follow_the_counted_tasks():
    lesson = load_lessons()["01"]
    for count_unmarked, tasks in [(False, lesson.marked_tasks), (True, lesson.tasks)]:
        cells = create_assignment(lesson, count_unmarked).cells
        assert sum(cell.metadata["nbgrader"].get("points", 0) for cell in cells) == len(tasks)


def test_the_graded_cell_shows_feedback_and_raises_on_a_wrong_answer(capsys):
    assert_correct("01.1", [11, 7, 6])
    assert "01.1: correct" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="not yet"):
        assert_correct("01.1", [11, 49, 6])
    assert "01.1: not yet" in capsys.readouterr().out


def test_task_that_no_notebook_contains_is_not_counted(student, tmp_path, run_grade, capsys):
    def read_max_scores():
        rows = (tmp_path / "out" / "grades.csv").read_text("utf-8-sig").splitlines()[1:]
        return {int(row.rpartition(",")[2]) for row in rows}

    notebook = student()
    max_score = len(notebook.lesson.marked_tasks)
    notebook.delete_cells(notebook.answer_cells["01.2"])
    notebook.delete_cells(*(cell for cell in notebook.cells if "01.2" in cell.source))
    notebook.save(tmp_path / "class" / "ada")
    run_grade(tmp_path / "class")
    assert read_max_scores() == {max_score}

    notebook.save(tmp_path / "class" / "bob")
    run_grade(tmp_path / "class")
    assert read_max_scores() == {max_score - 1}
    assert "no notebook contains them: 01.2." in capsys.readouterr().out
    assert "01.2" not in (tmp_path / "out" / "feedback" / "ada.html").read_text("utf-8")

    student(solved=False).save(tmp_path / "late" / "cy")
    run_grade(tmp_path / "late")
    assert read_max_scores() == {max_score}
