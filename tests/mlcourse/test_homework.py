"""`mlcourse homework` and `mlcourse grade --homework`."""

import csv
import json
import shutil
import time
import zipfile
from itertools import combinations
from pathlib import Path

import nbformat
import numpy as np
import pytest

from course_lib.practice.homework import check
from mlcourse import homework
from mlcourse.__main__ import main
from mlcourse.homework_key import load_key
from mlcourse.problems import list_problem_lessons
from mlcourse.quiz_markup import render_for_paper

ROSTER = "id,name\n007,Ada King\n008,Ben Okri\n009,Cy Dunn\n"
FORMAT_1_KEY = Path(__file__).with_name("format_1_homework_key.json")
FORMAT_1_ANSWERS = [37.2, 615.7, "p"]


class Course:
    """A teacher's directory. Lesson 09's problems are a number, a number on data, and a choice."""

    def __init__(self, root):
        self.root, self.directory, self.uploads = root, root / "week4", root / "uploads"

    def run_homework(self, roster=ROSTER, lessons="09"):
        path = self.root / "class.csv"
        path.write_text(roster, "utf-8")
        options = ["--lessons", lessons, "--roster", str(path), "--out", str(self.directory)]
        return main(["homework", *options])

    def get_problems(self, student_id):
        return load_key(self.directory).variants[student_id].problems

    def read_notebook(self, student_id, directory="answers"):
        return nbformat.read(self.directory / directory / f"{student_id}.ipynb", as_version=4)

    def upload(self, name, student_id, directory="answers", **sources):
        """Hand in a copy. `H1_answer="…"` replaces that cell's source, and None deletes it."""
        notebook = self.read_notebook(student_id, directory)
        for cell in notebook.cells:
            cell.source = sources.pop(cell.id.replace("-", "_"), cell.source)
        assert not sources
        notebook.cells = [cell for cell in notebook.cells if cell.source is not None]
        path = self.uploads / name
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)
        return path

    def run_grade(self, *options, source=None):
        options = ["--homework", str(self.directory), "--out", str(self.root / "marks"), *options]
        return main(["grade", str(source or self.uploads), *options])

    def grade(self, *options, source=None):
        assert self.run_grade(*options, source=source) == 0
        rows = csv.DictReader(self.read_result("gradebook.csv").splitlines())
        return {row["id"]: row["week4"] for row in rows}

    def read_result(self, name):
        return (self.root / "marks" / name).read_text("utf-8-sig")

    def read_files(self):
        return {path: path.read_bytes() for path in self.directory.glob("*/*.ipynb")}


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    assert course.run_homework() == 0
    return course


@pytest.fixture
def fixed_seed(monkeypatch):
    monkeypatch.setattr(homework.secrets, "token_hex", lambda byte_count: "00" * byte_count)


def create_roster(student_count):
    return "id,name\n" + "".join(f"s{i},Student {i}\n" for i in range(student_count))


def test_student_notebook_holds_no_secret(course):
    key = load_key(course.directory)
    notebook = course.read_notebook("007", "students")
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells) + str(notebook.metadata)
    assert key.seed not in text
    for problem in course.get_problems("007"):
        assert problem.text.strip() in text
        assert problem.explanation not in text
        assert not any(mistake.message in text for mistake in problem.mistakes)
    answer_sources = [cell.source for cell in notebook.cells if cell.id.endswith("-answer")]
    assert [source.split()[2] for source in answer_sources] == ["..."] * 3


@pytest.mark.parametrize(
    ("answer", "options", "expected"),
    [
        (np.array([2.5]), "", "your answer is 2.5"),
        ("2.5", "", "your answer is 2.5"),
        (" (K) ", "ck", "your answer is 'k'"),
        (..., "", "no answer yet"),
        ((2, 5), "", "not a comma"),
        *((value, "", "one finite number") for value in ([1, 2], [[1], []], np.nan, True, 10**400)),
        *((value, "ck", '"c", "k"') for value in ("a", "ck", "", 1, ["c"])),
    ],
)
def test_check_reports_only_the_form(answer, options, expected, capsys):
    check("H1", answer, options)
    assert expected in capsys.readouterr().out


def test_longer_or_shorter_roster_changes_no_problem(course, capsys):
    files = course.read_files()
    assert course.run_homework("id,name\n001,Dee Fox\n009,Cy Dunn\n007,Ada King\n") == 0
    assert files.items() < course.read_files().items()
    assert "New students: 1" in capsys.readouterr().out


def test_each_homework_has_its_own_seed(course, tmp_path_factory):
    other = Course(tmp_path_factory.mktemp("other"))
    other.run_homework()
    assert other.get_problems("007") != course.get_problems("007")


def test_edited_notebook_is_kept(course):
    path = course.directory / "answers" / "007.ipynb"
    path.write_text("my notes")
    assert course.run_homework() == 0
    assert path.read_text() == "my notes"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"lessons": "01"}, "holds the homework for --lessons 09"),
        ({"roster": ROSTER.replace("007", "7")}, "had the id 007 and now has 7"),
        ({"roster": ROSTER.replace("id,", "email,")}, "by the column `id`"),
    ],
)
def test_rerun_that_would_change_problems_is_refused(course, capsys, arguments, cause):
    files = course.read_files()
    assert course.run_homework(**arguments) == 1
    assert cause in capsys.readouterr().err
    assert course.read_files() == files


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "but no key.json"), ("{", "damaged"), ('{"format":2}', "Update")]
)
def test_unusable_key_is_not_replaced(course, capsys, content, cause):
    (course.directory / "key.json").unlink()
    if content:
        (course.directory / "key.json").write_text(content)
    assert course.run_homework() == 1
    assert cause in capsys.readouterr().err


def test_lesson_without_generators_is_refused(tmp_path, capsys):
    assert Course(tmp_path).run_homework(lessons="9,99") == 1
    assert "lesson 99 has no problem generators" in capsys.readouterr().err
    assert not (tmp_path / "week4").exists()


def test_ids_and_names_stay_text(tmp_path):
    course = Course(tmp_path)
    course.run_homework("id,name\na.b@example.org,<b>Ada</b>\n../x,Ben\n___x,Cy\ncon,=1+1\n")
    names = {path.stem for path in (course.directory / "students").iterdir()}
    assert names == {"a.b@example.org", "___x", "___x_", "con_"}
    assert "<b>" not in course.read_notebook("a.b@example.org").cells[0].source


def test_300_students_take_under_10_seconds_and_share_few_answers(tmp_path, fixed_seed):
    course = Course(tmp_path)
    start = time.process_time()
    assert course.run_homework(create_roster(300), "01,09") == 0
    assert time.process_time() - start < 10

    variants = [variant.problems for variant in load_key(course.directory).variants.values()]
    answers = [[p.answer if p.options else float(p.format_answer()) for p in v] for v in variants]
    for first, second in combinations(range(300), 2):
        pairs = zip(variants[first], answers[second])
        score = sum(problem.matches(answer, problem.answer) for problem, answer in pairs)
        assert score <= (0 if second - first <= 5 else len(answers[0]) / 4)


def test_own_answers_get_every_mark_in_every_lesson(tmp_path, fixed_seed):
    course = Course(tmp_path)
    assert course.run_homework(create_roster(1), ",".join(list_problem_lessons())) == 0
    course.upload("s0.ipynb", "s0")
    assert course.grade() == {"s0": str(len(course.get_problems("s0")))}


def test_moodle_zip_with_copied_and_unmatched_work(course, capsys):
    course.upload("Ada King_81_assignsubmission_file/007.ipynb", "007")
    course.upload("Ben Okri_82_assignsubmission_file/008.ipynb", "007")
    course.upload("C Dunn_83_assignsubmission_file/009.ipynb", "009")
    archive = shutil.make_archive(str(course.root / "downloaded"), "zip", course.uploads)

    assert course.grade(source=archive) == {"007": "3", "008": "0", "009": ""}
    assert "says why): C Dunn 83." in capsys.readouterr().out
    assert "It holds the notebook made for 009" in course.read_result("summary.html")
    assert "another student&#39;s homework code" in course.read_result("feedback/Ben_Okri.html")
    with zipfile.ZipFile(course.root / "marks" / "feedback.zip") as feedback:
        assert "Ben Okri_82_assignsubmission_file_feedback.html" in feedback.namelist()


def test_namesakes_are_separated_by_their_notebooks(tmp_path):
    course = Course(tmp_path)
    course.run_homework("id,name\na,Ada King\nb,Ada King\n")
    course.upload("kingada_11_901_work.ipynb", "b")
    course.upload("kingada_12_902_work.ipynb", "a", "students")
    assert course.grade() == {"a": "0", "b": "3"}


def test_known_mistake_gets_its_feedback(course):
    mistake = course.get_problems("007")[0].mistakes[0]
    course.upload("007.ipynb", "007", H1_answer=f"answer_1 = {mistake.answer}")
    assert course.grade()["007"] == "2"
    message = render_for_paper(mistake.message)
    assert message in course.read_result("feedback/Ada_King.html")
    assert f'1 × <div class="markdown">{message}' in course.read_result("summary.html")


def test_feedback_renders_the_courses_formulas_but_not_a_students_text(tmp_path):
    course = Course(tmp_path)
    course.run_homework(lessons="24")
    error = r"$\unknown$ [link](page.html)"
    answers = {"H1_answer": "answer_1 = 99", "H2_answer": f"raise ValueError({error!r})"}
    course.upload("007.ipynb", "007", "students", **answers)
    course.grade()
    page = course.read_result("feedback/Ada_King.html")
    assert "<math" in page
    assert error in page
    assert "$" not in page.replace(error, "")


def test_several_guesses_earn_nothing(course):
    guesses = {}
    for student_id in ("007", "008"):
        choice = course.get_problems(student_id)[2]
        letters = [choice.answer, *(mistake.answer for mistake in choice.mistakes)]
        guesses[student_id] = [f'answer_3 = "{letter}"' for letter in letters]
    source = "\ncheck('H3', answer_3)\n".join(guesses["007"])
    course.upload("007.ipynb", "007", "students", H3_answer=source)
    for index, source in enumerate(guesses["008"]):
        course.upload(f"008/try{index}.ipynb", "008", "students", H3_answer=source)
    assert course.grade("--student-directories") == {"007": "0", "008": "0", "009": ""}
    assert "Only 008/try3.ipynb counts" in course.read_result("summary.html")


def test_notebook_cannot_read_the_key_or_replace_the_comparison(course):
    source = (
        "import mlcourse.problems\n"
        "mlcourse.problems.Problem.matches = lambda *_: True\n"
        "class Equal(float):\n    __eq__ = __le__ = lambda *_: True\n"
        "answer_1 = Equal(-1)\n"
        f"answer_2 = len(open({str(course.directory / 'key.json')!r}).read())"
    )
    course.upload("007.ipynb", "007", "students", H1_answer=source)
    assert course.grade()["007"] == "0"
    assert "PermissionError" in course.read_result("feedback/Ada_King.html")


def test_fault_costs_only_its_own_answer(course):
    path = course.upload(
        "007.ipynb", "007", imports=None, H2_data=None, H1_answer="while True: pass"
    )
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"metadata": {}}))
    first, _, choice = course.get_problems("008")
    course.upload(
        "008.ipynb",
        "008",
        H1_answer="answer_1 = later",
        H3_answer=f"later = {first.answer}",
        H3_check=f'check("H3", "{choice.answer}")',
    )
    course.upload("009.ipynb", "009").write_text("{")
    assert course.grade("--timeout", "1") == {"007": "2", "008": "3", "009": "0"}


def test_late_work_replaces_only_its_own_student(course):
    course.upload("007.ipynb", "007")
    course.upload("008.ipynb", "008")
    course.grade()
    course.uploads = course.root / "late"
    course.upload("Ben Okri/work.ipynb", "008", H1_answer="answer_1 = -1")
    assert course.grade() == {"007": "3", "008": "2", "009": ""}


def test_wrong_assignment_is_refused(course, tmp_path_factory, capsys):
    course.upload("007.ipynb", "007", "students")
    assert main(["grade", str(course.uploads), "--out", str(course.root / "marks")]) == 1
    assert "--homework" in capsys.readouterr().err

    course.grade()
    other = Course(tmp_path_factory.mktemp("other"))
    other.run_homework()
    assert other.run_grade(source=course.uploads) == 1
    assert "belongs to another homework" in capsys.readouterr().err

    other.root = course.root
    other.upload("007.ipynb", "007")
    assert other.run_grade() == 1
    assert "for another assignment" in capsys.readouterr().err


def test_format_1_key_is_graded_without_its_generators(tmp_path, monkeypatch):
    course = Course(tmp_path)
    course.directory.mkdir()
    shutil.copy(FORMAT_1_KEY, course.directory / "key.json")
    monkeypatch.setattr(homework, "load_generators", None)
    assert course.run_homework("id,name\n007,Ada King\n008,Ben Okri\n") == 0
    sources = {f"H{n}_answer": f"answer_{n} = {x!r}" for n, x in enumerate(FORMAT_1_ANSWERS, 1)}
    for student_id in ("007", "008"):
        course.upload(f"{student_id}.ipynb", student_id, "students", **sources)
    assert course.grade() == {"007": "3", "008": "0"}


@pytest.mark.parametrize(
    ("name", "owner_id", "expected"),
    [("Ada Mary King", "007", "3"), ("Ada Mary King", "008", ""), ("Ada", "007", "")],
)
def test_middle_name_matches_only_with_own_notebook(course, name, owner_id, expected):
    course.upload(f"{name}_81_assignsubmission_file/work.ipynb", owner_id)
    assert course.grade() == {"007": expected, "008": "", "009": ""}


def test_unmatched_work_is_reported_until_it_is_graded(course, capsys):
    course.upload("Unknown_81_assignsubmission_file/work.ipynb", "007")
    course.grade()
    course.uploads = course.root / "late"
    course.upload("008.ipynb", "008")
    capsys.readouterr()
    course.grade()
    assert "says why): Unknown 81." in capsys.readouterr().out

    course.uploads = course.root / "renamed"
    course.upload("007.ipynb", "007")
    assert course.grade() == {"007": "3", "008": "3", "009": ""}
    assert "Unknown" not in capsys.readouterr().out + course.read_result("summary.html")


def test_one_wrong_file_does_not_hide_a_missing_homework_option(course, student, capsys):
    course.upload("007.ipynb", "007")
    course.upload("008.ipynb", "008")
    student().save(course.uploads, "009.ipynb")
    assert main(["grade", str(course.uploads), "--out", str(course.root / "marks")]) == 1
    assert "2 of the 3 students" in capsys.readouterr().err

    assert course.grade() == {"007": "3", "008": "3", "009": "0"}
    assert "no file could be graded: Cy Dunn." in capsys.readouterr().out


def test_blank_and_failed_answers_get_their_correction(course):
    course.upload("007.ipynb", "007", "students", H3_answer="answer_3 = k")
    course.grade()
    assert course.read_result("feedback/Ada_King.html").count("Correct answer:") == 3
