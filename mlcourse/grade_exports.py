"""The results in the forms that a learning platform imports, and as a workbook."""

import io
from collections.abc import Mapping, Sequence

lazy from openpyxl import Workbook
lazy from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from course_lib.files import create_zip_archive, format_csv
from mlcourse.roster import CANVAS_POINTS_LABEL, Roster

COLUMN_WIDTH = 26  # in characters


def create_gradebooks(
    roster: Roster, max_scores: Mapping[str, int], scores: Mapping[str, Sequence[int | None]]
) -> dict[str, str | bytes]:
    """`max_scores` is by column heading and `scores` by student id. None is an empty cell."""
    columns = roster.columns
    rows: list[list[object]] = []
    if roster.is_canvas:
        rows.append([CANVAS_POINTS_LABEL, *[None] * (len(columns) - 1), *max_scores.values()])
    else:
        # If the id that it maps by is empty, Moodle gives the row's marks to the previous student.
        columns = [
            column
            for column in columns
            if column not in roster.id_columns or all(s.cells.get(column) for s in roster.students)
        ]
    rows += [[*map(s.cells.get, columns), *scores[s.id]] for s in roster.students]
    header = [*columns, *max_scores]
    return {
        "gradebook.csv": format_csv(header, rows),
        "gradebook.xlsx": _create_workbook([header, *rows]),
    }


def _create_workbook(rows: Sequence[Sequence[object]]) -> bytes:
    """Excel drops the leading zeros of a CSV file's ids, and in many locales splits at `;` only."""
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for row_number, row in enumerate(rows, start=1):
        for column_number, value in enumerate(row, start=1):
            cell = sheet.cell(row_number, column_number)
            sheet.column_dimensions[cell.column_letter].width = COLUMN_WIDTH
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
                cell.data_type = "s"  # never a formula
            else:
                cell.value = value
    sheet.freeze_panes = "A2"
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def create_feedback_archive(
    pages: Mapping[str, str], moodle_ids: Mapping[str, Sequence[str]]
) -> bytes:
    """Zip `pages`. Both mappings are by file name. A Moodle id gives the name that it imports."""
    files: dict[str, str] = {}
    for file_name, page in pages.items():
        # Moodle splits the name at underscores, and expects the id in the second part.
        student = file_name.removesuffix(".html").replace("_", " ")
        names = [
            f"{student}_{moodle_id}_assignsubmission_file_feedback.html"
            for moodle_id in moodle_ids.get(file_name, [])
        ]
        files |= dict.fromkeys(names or [file_name], page)
    return create_zip_archive(files)
