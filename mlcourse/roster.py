"""Read a class list, as Moodle, Canvas or a person saves it."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

lazy from course_lib.datasets import read_table

MAX_ROSTER_BYTES = 20_000_000
MAX_STUDENT_COUNT = 5_000
# Headings as `fold_text` gives them, best first. They include Moodle's in French, German, Spanish.
ID_HEADINGS = [
    *("id", "studentid", "studentnumber", "studentno", "matrikelnummer", "matricule"),
    *("numeroetudiant", "numerodetudiant", "netudiant", "noetudiant", "codeetudiant"),
    *("idnumber", "numerodidentification", "idnummer", "numerodeid", "userid", "sisuserid"),
    *("username", "nomdutilisateur", "login", "loginid", "sisloginid"),
    *("email", "emailaddress", "adressedecourriel", "emailadresse", "direcciondecorreo"),
    *("courriel", "mail", "adressemail", "adresseemail"),
    *("identifier", "identifiant"),  # Moodle's grading worksheet has "Participant 81"
]
FULL_NAME_HEADINGS = [
    "fullname",
    "studentname",
    "student",
    "nomcomplet",
    "nomprenom",
    "nometprenom",
]
NAME_HEADINGS = ["name", "nom", "nombre"]  # the full name, unless another column has a part of it
FIRST_NAME_HEADINGS = ["firstname", "givenname", "forename", "prenom", "vorname"]
LAST_NAME_HEADINGS = ["lastname", "surname", "familyname", "nomdefamille", "nachname", "apellidos"]
# In the order that Canvas's importer requires.
CANVAS_COLUMNS = [
    *("Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
]
CANVAS_POINTS_LABEL = "Points Possible"
CANVAS_TEST_STUDENT = "Student, Test"


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    cells: dict[str, str]  # the roster's name and id columns


@dataclass(frozen=True)
class Roster:
    id_column: str
    columns: list[str]
    students: list[Student]
    is_canvas: bool

    @property
    def id_columns(self) -> list[str]:
        return _find_columns(self.columns, ID_HEADINGS)

    def create_labels(self) -> dict[str, str]:
        """Map each id to a unique label: the name, with the id after it for namesakes."""
        counts = Counter(student.name.casefold() for student in self.students)
        return {
            student.id: student.name + f" ({student.id})" * (counts[student.name.casefold()] > 1)
            for student in self.students
        }


def parse_roster(fields: dict) -> Roster:
    """Invert `dataclasses.asdict`."""
    students = [Student(**item) for item in fields["students"]]
    return Roster(fields["id_column"], fields["columns"], students, fields["is_canvas"])


def split_words(text: str) -> list[str]:
    """Return the words of `text`, without case and accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in decomposed if not unicodedata.combining(c)))


def fold_text(text: str) -> str:
    return "".join(split_words(text))


def read_roster(path: Path, encoding: str | None = None, id_column: str | None = None) -> Roster:
    """Read the students in order. By default, the id is the best column that has no gap."""
    try:
        return _create_roster(*_read_rows(path, encoding), id_column)
    except ValueError as error:
        raise ValueError(f"Cannot use the roster {path}: {error}") from None


def _read_rows(path: Path, encoding: str | None) -> tuple[list[str], list[dict[str, str]]]:
    if path.is_file() and path.stat().st_size > MAX_ROSTER_BYTES:
        raise ValueError(f"it is larger than {MAX_ROSTER_BYTES // 10**6} MB. Keep only the ids.")
    table = read_table(path, dtype=str, header=0, encoding=encoding).fillna("")
    headings = [_clean_cell(heading) for heading in table.columns]
    if _find_columns(headings, ["sisloginid"]):  # Canvas's importer needs its exact spelling
        spellings = {fold_text(column): column for column in CANVAS_COLUMNS}
        headings = [spellings.get(fold_text(heading), heading) for heading in headings]
    rows = [dict(zip(headings, map(_clean_cell, cells))) for cells in table.to_numpy()]
    return headings, rows


def _clean_cell(cell: object) -> str:
    """Normalise the spaces, and restore an integer that a program saved as "1234.0"."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split()).strip("\u200b\u200e\ufeff")
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _create_roster(
    headings: list[str], rows: list[dict[str, str]], id_column: str | None
) -> Roster:
    is_canvas = {"ID", "SIS Login ID"} <= set(headings) or (
        {"Student", "ID", "Section"} <= set(headings)
        and any(row["Student"] == CANVAS_POINTS_LABEL for row in rows)
    )
    id_columns = _find_columns(headings, ID_HEADINGS)
    name_columns = _find_name_columns(headings)
    if not id_columns or not name_columns:
        raise ValueError(
            f"it needs a column `id` and a column `name`, but its first row is "
            f"{', '.join(headings)[:200]}. Add or rename the headings."
        )
    columns = [heading for heading in headings if heading in id_columns + name_columns]
    if is_canvas:
        rows, columns = _normalize_canvas_rows(rows, name_columns, headings)
        name_columns = ["Student"]
    rows = [{column: row[column] for column in columns} for row in rows]
    # A table that was pasted together can repeat its heading or a student.
    distinct_rows = {tuple(row.values()): row for row in rows if any(row.values())}
    rows = [row for cells, row in distinct_rows.items() if list(cells) != columns]
    if not 0 < len(rows) <= MAX_STUDENT_COUNT:
        raise ValueError(f"it has {len(rows):,} students. Give 1 to {MAX_STUDENT_COUNT:,}.")

    id_column = _select_id_column([c for c in id_columns if c in columns], rows, id_column)
    students = [
        Student(row[id_column], " ".join(row[column] for column in name_columns).strip(), row)
        for row in rows
    ]
    _validate_students(students, id_column)
    return Roster(id_column, columns, students, is_canvas)


def _find_columns(headings: list[str], folded_headings: list[str]) -> list[str]:
    return [h for folded in folded_headings for h in headings if fold_text(h) == folded]


def _find_name_columns(headings: list[str]) -> list[str]:
    full, plain, first, last = (
        _find_columns(headings, candidates)[:1]
        for candidates in (
            FULL_NAME_HEADINGS,
            NAME_HEADINGS,
            FIRST_NAME_HEADINGS,
            LAST_NAME_HEADINGS,
        )
    )
    if first and last:
        return first + last
    return full or (first + plain + last if plain else [])


def _normalize_canvas_rows(
    rows: list[dict[str, str]], name_columns: list[str], headings: list[str]
) -> tuple[list[dict[str, str]], list[str]]:
    """Give each row the columns that Canvas imports, and drop the rows that are no student."""
    for row in rows:
        row["Student"] = ", ".join(filter(None, (row[c] for c in reversed(name_columns))))
        row.setdefault("Section", "")
    rows = [row for row in rows if row["Student"] not in (CANVAS_POINTS_LABEL, CANVAS_TEST_STUDENT)]
    return rows, [c for c in CANVAS_COLUMNS if c in ("Student", "Section", *headings)]


def _select_id_column(columns: list[str], rows: list[dict[str, str]], required: str | None) -> str:
    if required is None:
        return next((c for c in columns if all(row[c] for row in rows)), columns[0])
    if not (matches := _find_columns(columns, [fold_text(required)])):
        raise ValueError(
            f"the homework identifies students by the column `{required}`, which is missing. "
            "Export the roster in the same way as before."
        )
    return matches[0]


def _validate_students(students: list[Student], id_column: str) -> None:
    names_by_id: dict[str, str] = {}
    for student in students:
        if not student.id:
            raise ValueError(f"{student.name!r} has no `{id_column}`. Add it, or delete the row.")
        if not student.name:
            raise ValueError(f"the row of {student.id!r} has no name. Add it, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise ValueError(
                f"a spreadsheet has rounded the id of {student.name!r} to {student.id}. "
                "Export the roster again, or format that column as text."
            )
        if other_name := names_by_id.get(student.id.casefold()):
            raise ValueError(
                f"{other_name!r} and {student.name!r} have the same `{id_column}`, "
                f"{student.id}. Give each student one row and an id of their own."
            )
        names_by_id[student.id.casefold()] = student.name
