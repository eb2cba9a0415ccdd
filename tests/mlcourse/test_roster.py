"""Reading a roster, matching uploads to it, and the gradebook for ordinary exercises."""

import csv
import zipfile

import openpyxl
import pandas as pd
import pytest

from mlcourse import roster as roster_module
from mlcourse.content import load_lessons
from mlcourse.roster import read_roster
from mlcourse.roster_matching import Sender, match_senders

LESSON = "01_euclidean_distance"
PLAIN = "id,name\n007,Ada King\n1.10,Zoë Li\n"
MOODLE = (
    '"First name","Last name","ID number",Institution,"Email address","Course total (Real)"\n'
    "Ada,King,007,,ada@example.org,-\nZoë,Li,,,zoe@example.org,12.00\n"
)
WORKSHEET = (
    'Identifier,"Full name","Email address",Status,Grade\n'
    '"Participant 81","Ada King",a@example.org,,\n"Participant 82","Ada King",b@example.org,,\n'
)
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),Current Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,(read only)\n"
    '"King, Ada",1234,007,aking,A,9.00,90\n"Li, Zoë",1235,,zli,A,,\n'
    '"Student, Test",1299,,f00d,A,,\n'
)


@pytest.fixture
def save_roster(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "class.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def list_students(roster):
    return [(student.id, student.name) for student in roster.students]


def read_gradebook(tmp_path):
    text = (tmp_path / "out" / "gradebook.csv").read_text("utf-8-sig")
    return list(csv.reader(text.splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeffID;Name\r\n007;Ada King\r\n1.10;Zoë Li\r\n;\r\n",
        "Class list\n\nName\tStudent ID\n Ada  King \t007\nZoë\xa0Li\t1.10\n",
        "Nom de famille,Prénom,Numéro d’identification\nKing,Ada,007\nLi,Zoë,1.10\n",
        "Name,Vorname,Matrikelnummer\nKing,Ada,007\nLi,Zoë,1.10\n",
        "L3;;;\n;;;\nN° étudiant;Nom;Prénom;Courriel\n007;King;Ada;a@x\n;;;\n1.10;Li;Zoë;z@x\n",
        "Numéro d'étudiant;Nom complet\n007;Ada King\n1.10;Zoë Li\n",
        PLAIN + "id,name\n007,Ada King\n",
    ],
)
def test_ids_stay_text_in_any_layout(save_roster, text):
    assert list_students(read_roster(save_roster(text))) == [
        ("007", "Ada King"),
        ("1.10", "Zoë Li"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MOODLE, [("ada@example.org", "Ada King"), ("zoe@example.org", "Zoë Li")]),
        (WORKSHEET, [("a@example.org", "Ada King"), ("b@example.org", "Ada King")]),
        (CANVAS, [("1234", "King, Ada"), ("1235", "Li, Zoë")]),
        (
            "LastName,FirstName,ID,SIS Login ID,Section\n    Points Possible,,,,\nLi,Na,5,nli,A\n",
            [("5", "Li, Na")],
        ),
        (
            "student,id,sis login id,section\n    Points Possible,,,\nNa Li,5.0,nli,A\n",
            [("5", "Na Li")],
        ),
        ("id,name\nNA,None\n", [("NA", "None")]),
    ],
)
def test_platform_exports(save_roster, text, expected):
    assert list_students(read_roster(save_roster(text))) == expected


def test_workbook_and_named_encoding(save_roster, tmp_path):
    table = pd.DataFrame({"id": [20270001234, "007"], "name": ["Ada King", "Łucja Żak"]})
    table.to_excel(tmp_path / "class.xlsx", index=False)
    expected = [("20270001234", "Ada King"), ("007", "Łucja Żak")]
    assert list_students(read_roster(tmp_path / "class.xlsx")) == expected
    path = save_roster(table.to_csv(index=False), "cp1250")
    assert list_students(read_roster(path, "cp1250")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("number,person\n1,Ada\n", "needs a column `id` and a column `name`"),
        ("id,name\n", "0 students"),
        ("id,name\na1,Ada\nA1,Ben\n", "'Ada' and 'Ben' have the same `id`"),
        ("id,name\n1,Ada\n,Ben\n", "'Ben' has no `id`"),
        ("id,name\n1,Ada\n2,\n", "'2' has no name"),
        ("id,name\n2.02E+11,Ada\n", "a spreadsheet has rounded"),
        ("id,name\n1,a\n2,b\n3,c\n4,d\n", "4 students"),
    ],
)
def test_invalid_roster_is_refused(save_roster, monkeypatch, text, cause):
    monkeypatch.setattr(roster_module, "MAX_STUDENT_COUNT", 3)
    with pytest.raises(ValueError, match=cause):
        read_roster(save_roster(text))


@pytest.mark.parametrize(
    ("text", "senders", "expected_ids"),
    [
        (PLAIN, [("007", "", ""), ("ZOE_LI", "", ""), ("7", "", "")], ["007", "1.10", None]),
        (PLAIN, [("Ada King (007)", "", ""), ("Ada", "", "")], ["007", None]),
        (PLAIN, [("King Ada", "Moodle", "81"), ("lizoe", "Canvas", "9")], ["007", "1.10"]),
        (PLAIN, [("Ada King", "Moodle", "81"), ("Ada King", "Moodle", "82")], [None, None]),
        (CANVAS, [("kingada", "Canvas", "1235"), ("kingada", "Canvas", "9")], ["1235", None]),
        (CANVAS, [("aking", "Blackboard", ""), ("A", "", "")], ["1234", None]),
        (WORKSHEET, [("Ada King", "Moodle", "82"), ("Ada King", "", "")], ["b@example.org", None]),
        ("id,name\n5,Wei Li\n6,Li Wei\n", [("Li Wei", "", ""), ("liwei", "", "")], ["6", None]),
        ("id,name\n5,Ada King\n", [("okriben", "Canvas", "5")], [None]),
    ],
)
def test_uploads_are_matched_and_never_guessed(save_roster, text, senders, expected_ids):
    roster = read_roster(save_roster(text))
    matches = match_senders([Sender(*sender, ["01"]) for sender in senders], roster)
    assert [match.student and match.student.id for match in matches] == expected_ids
    assert all(match.student or match.reason for match in matches)


def test_canvas_gradebook(student, save_roster, tmp_path, run_grade, capsys):
    student().save(tmp_path / "class", "kingada_1234_99887_work.ipynb")
    student(solved=False).save(tmp_path / "class", "okriben_1300_99888_work.ipynb")
    run_grade(tmp_path / "class", "--roster", str(save_roster(CANVAS)))

    max_score = str(len(load_lessons()["01"].marked_tasks))
    assert read_gradebook(tmp_path) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON],
        ["Points Possible", "", "", "", "", max_score],
        ["King, Ada", "1234", "007", "aking", "A", max_score],
        ["Li, Zoë", "1235", "", "zli", "A", ""],
    ]
    output = capsys.readouterr().out
    assert "No work was matched to: Li, Zoë." in output
    assert "says why): okriben 1300." in output
    assert "okriben 1300: the roster has no" in (tmp_path / "out/summary.html").read_text("utf-8")


def test_moodle_gradebook_keeps_its_roster(student, save_roster, tmp_path, run_grade):
    student().save(tmp_path / "class" / "Ada King_81_assignsubmission_file")
    run_grade(tmp_path / "class", "--roster", str(save_roster(MOODLE)))
    student(solved=False).save(tmp_path / "late" / "Zoë Li_82_assignsubmission_file")
    run_grade(tmp_path / "late")

    assert read_gradebook(tmp_path) == [
        ["First name", "Last name", "Email address", LESSON],  # `ID number` has a gap
        ["Ada", "King", "ada@example.org", str(len(load_lessons()["01"].marked_tasks))],
        ["Zoë", "Li", "zoe@example.org", "0"],
    ]
    with zipfile.ZipFile(tmp_path / "out" / "feedback.zip") as archive:
        first_name, second_name = archive.namelist()
        assert first_name == "Ada King_81_assignsubmission_file_feedback.html"
        assert second_name == "Zoë Li_82_assignsubmission_file_feedback.html"
        assert archive.read(first_name) == (tmp_path / "out/feedback/Ada_King.html").read_bytes()


def test_workbook_keeps_ids_and_names_as_text(student, save_roster, tmp_path, run_grade):
    student(solved=False).save(tmp_path / "class" / "007")
    run_grade(tmp_path / "class", "--roster", str(save_roster("id,name\n007,Zoë\n008,=1+1\n")))
    sheet = openpyxl.load_workbook(tmp_path / "out" / "gradebook.xlsx").active
    assert list(sheet.values) == [("id", "name", LESSON), ("007", "Zoë", 0), ("008", "=1+1", None)]
    assert sheet["B3"].data_type == "s"


def test_french_worksheet_separates_namesakes(save_roster):
    text = "Identifiant,Nom complet\nParticipant81,Léa Martin\nParticipant82,Léa Martin\n"
    sender = Sender("Léa MARTIN", "Moodle", "82", ["01"])
    (match,) = match_senders([sender], read_roster(save_roster(text)))
    assert match.student.id == "Participant82"
