"""Which files belong to which student. Blank notebooks suffice, so no code is run."""

import unicodedata
import zipfile

import pytest

from mlcourse import uploads
from mlcourse.__main__ import main
from mlcourse.file_tree import ArchiveLimits

LESSON = "01_euclidean_distance"
TIME = "2027-01-02-10-00-00"
DECOMPOSED_ZOE = unicodedata.normalize("NFD", "Zoë")


@pytest.fixture
def create_class(student, tmp_path):
    """Return a function that creates files. A notebook is for lesson 02 if its name says so."""

    def create(names):
        for name in names:
            path = tmp_path / "class" / name
            if path.suffix.lower() == ".ipynb":
                number = "02" if "lesson02" in name else "01"
                student(number, solved=False).save(path.parent, path.name)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("Name: Ada King (a_king)\n")
        return tmp_path / "class"

    return create


def list_students(scores):
    return list(dict.fromkeys(name for name, _ in scores))


def make_moodle_name(platform_id, file_name="a.ipynb"):
    return f"Ada King_{platform_id}_assignsubmission_file_{file_name}"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"kingada_1234_99887_{LESSON}-1.ipynb", "kingada_LATE_1234_99888_b.ipynb"], ["kingada"]),
        (["li_1234_555_a.ipynb", "li_5678_556_a.ipynb"], ["li 1234", "li 5678"]),
        (["li_7_55_a.ipynb", "li_7_56_lesson02.ipynb"], ["li"]),
        (["anon_aB3x9_99887_a.ipynb", "anon_aB3x9_99888_b.ipynb"], ["anon_aB3x9"]),
        (["anon_aB3x9_99887_a.ipynb", "anon_Zz001_99888_a.ipynb"], ["anon_aB3x9", "anon_Zz001"]),
        (
            ["hw1_2027_1001_ann.ipynb", "hw1_2027_1002_bob.ipynb"],
            ["hw1_2027_1001_ann", "hw1_2027_1002_bob"],
        ),
        ([make_moodle_name(81), make_moodle_name(81, "b.ipynb")], ["Ada King"]),
        ([make_moodle_name(81), make_moodle_name(140, "lesson02.ipynb")], ["Ada King"]),
        (
            [make_moodle_name(81, "/a.ipynb"), make_moodle_name(140, "/lesson02.ipynb")],
            ["Ada King"],
        ),
        ([make_moodle_name(81), make_moodle_name(82)], ["Ada King 81", "Ada King 82"]),
        (
            [
                f"week1/{make_moodle_name(81)}",
                "week1/Bo_82_assignsubmission_file_a.ipynb",
                f"week2/{make_moodle_name(140, 'lesson02.ipynb')}",
                "week2/Bo_141_assignsubmission_file_lesson02.ipynb",
            ],
            ["Ada King", "Bo"],
        ),
        ([f"Lab 1_aking_attempt_{TIME}_work.ipynb", f"Lab 1_bo_attempt_{TIME}.txt"], ["aking"]),
        ([f"Lab 1_{x}_king_attempt_{TIME}_work.ipynb" for x in "ab"], ["a_king", "b_king"]),
        ([f"Lab_{n}_aking_attempt_{TIME}_work.ipynb" for n in "12"], ["aking"]),
        ([f"My_lab_{x}_attempt_{TIME}_work.ipynb" for x in ("ann", "bob")], ["ann", "bob"]),
        ([f"My_lab_a_king_attempt_{TIME}{end}" for end in ("_a.ipynb", ".txt")], ["a_king"]),
        (
            [f"TP 1_aking_Tentative_{TIME}{end}" for end in ("_a.ipynb", "_b.ipynb", ".txt")],
            ["aking"],
        ),
        ([f"ada_{LESSON}.ipynb", f"{LESSON} - ada (1).IPYNB", "ada.ipynb", ".DS_Store"], ["ada"]),
        ([f"{LESSON}-20231.ipynb", f"{LESSON}-20232.ipynb"], ["20231", "20232"]),
        (["homework.ipynb", "homework (1).ipynb"], ["homework", "homework (1)"]),
        (["Zoë/a.ipynb", f"{DECOMPOSED_ZOE}/b.ipynb"], ["Zoë"]),
        (["Ben/a.ipynb", "ben/b.ipynb"], ["Ben"]),
        (["ann/a.ipynb", "index.html", "class list.csv", "receipt.txt"], ["ann"]),
        (["ann/a.ipynb", "index_files/style.css"], ["ann"]),
        (["ann_12_345_a.ipynb", "images/logo.png"], ["ann"]),
        (["submissions/ann/a.ipynb", "submissions/bob/a.ipynb"], ["ann", "bob"]),
        (["ann/draft/a.ipynb", "ann/final/a.ipynb", "bob/a.ipynb"], ["ann", "bob"]),
        (["ann/exercises/a.ipynb", "ann/homework/a.ipynb"], ["ann"]),
    ],
)
def test_students_are_identified(create_class, run_grade, names, expected):
    assert list_students(run_grade(create_class(names))) == expected


@pytest.mark.parametrize(
    ("names", "readings"),
    [
        (
            ["group/ann/a.ipynb", "group/bob/lesson02.ipynb"],
            ["group can be one student", "ann, bob"],
        ),
        (
            ["group/ann.ipynb", "group/bob.ipynb", "other/a.txt"],
            ["group can be one student", "ann, bob"],
        ),
        ([f"week{n}/{x}/a.ipynb" for n in "12" for x in ("ann", "bob")], ["week1", "ann, bob"]),
        (["ml_2027_1001_ann.ipynb", "ml_2027_1002_bob.ipynb"], ["one Canvas student", "ann, bob"]),
        ([f"Lab 1_a_king_attempt_{TIME}_work.ipynb"], ["'king' or 'a_king'"]),
        (
            [make_moodle_name(81), make_moodle_name(82), make_moodle_name(140, "lesson02.ipynb")],
            ["one student", "namesakes"],
        ),
    ],
)
def test_an_ambiguous_name_stops_the_run(create_class, tmp_path, capsys, names, readings):
    assert main(["grade", str(create_class(names)), "--out", str(tmp_path / "out")]) == 1
    message = capsys.readouterr().err
    assert all(reading in message for reading in readings)
    assert not (tmp_path / "out").exists()


def test_an_option_settles_an_ambiguous_directory(create_class, run_grade):
    source = create_class(["ada/draft/a.ipynb", "ada/final/a.ipynb"])
    assert list_students(run_grade(source, "--student-directories")) == ["ada"]


@pytest.fixture
def create_archive(student, tmp_path):
    def create(names):
        notebook = student(solved=False).save(tmp_path).read_bytes()
        with zipfile.ZipFile(tmp_path / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.writestr(name, notebook)
        return tmp_path / "download.zip"

    return create


@pytest.mark.parametrize(
    "names",
    [
        ["ann_12_345_a.ipynb", "bob_13_346_a.ipynb"],
        ["download/ann/a.ipynb", "download/bob/a.ipynb", "__MACOSX/download/._a.ipynb"],
        ["ann\\a.ipynb", "bob\\a.ipynb"],
        ["../ann/a.ipynb", "/bob/a.ipynb"],
    ],
)
def test_a_zip_archive_is_graded_as_downloaded(create_archive, run_grade, names):
    assert list_students(run_grade(create_archive(names))) == ["ann", "bob"]


def test_utf8_names_in_an_archive_need_no_flag(create_archive, run_grade):
    path = create_archive(["ZoXX/a.ipynb"])
    path.write_bytes(path.read_bytes().replace(b"ZoXX", "Zoë".encode()))
    assert list_students(run_grade(path)) == ["Zoë"]


@pytest.mark.parametrize("limits", [ArchiveLimits(1000, 10), ArchiveLimits(10**9, 1)])
def test_an_archive_past_a_limit_is_refused(create_archive, tmp_path, monkeypatch, capsys, limits):
    monkeypatch.setattr(uploads, "CLASS_ARCHIVE_LIMITS", limits)
    path = create_archive(["ann/a.ipynb", "bob/a.ipynb"])
    assert main(["grade", str(path), "--out", str(tmp_path / "out")]) == 1
    assert "in 2 files, and the limit is" in capsys.readouterr().err
