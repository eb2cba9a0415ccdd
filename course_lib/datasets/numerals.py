"""Number formats in tables: 1,234.5 in London, 1.234,5 in Berlin, 1 234,5 in Paris."""

import re
from collections.abc import Iterable, Sequence

lazy import pandas as pd

from course_lib.files import warn_caller

# These mean "missing" only in a column of numbers: NA is also Namibia.
MISSING_VALUES = {"", "-", "–", "—", "--", "?", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "None"}
MISSING_VALUES |= {"NaN", "nan", "NULL", "null"}
GROUP_SEPARATORS = " \u00a0\u202f\u2009'’"
OTHER_MARK = {".": ",", ",": "."}
MARK = re.compile("[.,]")
IP_ADDRESS = re.compile(r"\d{1,3}(\.[12]\d\d){3}")


def _compile_number_pattern(decimal: str) -> re.Pattern[str]:
    group = f"[{OTHER_MARK[decimal]}{GROUP_SEPARATORS}]"
    # Groups of two are Indian: 12,34,567. More than 18 digits do not fit in an int64.
    integer = rf"(?:\d{{1,18}}|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
    mantissa = rf"(?:{integer}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[-+−]?(?:{mantissa}(?:[eE][-+]?\d+)?|[Ii]nf)", re.ASCII)


NUMBER = {mark: _compile_number_pattern(mark) for mark in ".,"}


def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_mostly_numeric(cells: Iterable[str]) -> bool:
    values = [cell for cell in cells if cell not in MISSING_VALUES]
    return 2 * sum(map(is_number, values)) > len(values)


def find_decimal_marks(cells: Iterable[str], separator: str = "") -> str:
    """Return the decimal marks under which every cell is a number: "", ".", "," or ".,"."""
    values = set(cells) - MISSING_VALUES
    if all(map(IP_ADDRESS.fullmatch, values)):
        return ""
    marks = "".join(mark for mark in ".," if all(map(NUMBER[mark].fullmatch, values)))
    # In a comma-separated file, "1,2" may be a list. "-1,2" and "1,05" are not.
    if marks == separator == "," and not any(re.search(r"[-−.]|,0\d", cell) for cell in values):
        return ""
    return marks


def infer_decimal(columns: Iterable[Iterable[str]], separator: str) -> str | None:
    """Return the decimal mark, if some column fits only that one and none fits only the other."""
    marks = [find_decimal_marks(column, separator) for column in columns]
    certain_marks = set(marks) & {".", ","}
    return certain_marks.pop() if len(certain_marks) == 1 else None


def infer_thousands(
    text: str, columns: Iterable[Sequence[str]], separator: str, decimal: str | None
) -> str | None:
    """Return `thousands` for pandas, if it is needed and safe: pandas would read "1,2" as 12."""
    mark = OTHER_MARK.get(decimal or "")
    if not mark or not any(mark in "".join(cells) for cells in filter(find_decimal_marks, columns)):
        return None
    if mark == separator:
        unsafe = r'"(?![1-9]\d{0,2}+(?:,\d{3})++[."])[ +-]?+\d++,[\d,.eE+ -]*+"'
    else:  # a group that has not three digits, or what may be an IP address
        unsafe = rf"[{mark}](?<=\d.)(?:(?!\d{{3}}(?!\d))|(?:[12]\d\d\.){{2}}[12])"
    return None if re.search(unsafe, text) else mark


def convert_column(column: pd.Series, separator: str, decimal: str | None) -> pd.Series:
    """Return `column` as numbers if every cell is one or is missing, and otherwise unchanged."""
    head = [str(cell) for cell in column.head(200).dropna()]
    stripped_head = [cell.strip() for cell in head]
    if set(stripped_head) - MISSING_VALUES and not is_mostly_numeric(stripped_head):
        if padded := [cell for cell in head if cell != cell.strip() and cell.strip() in head]:
            warn_caller(f"{_locate_cell(column, padded[0])}, which also occurs without spaces.")
        return column

    cells = {cell: str(cell).strip() for cell in column.dropna().unique().tolist()}
    cells = {cell: text for cell, text in cells.items() if text not in MISSING_VALUES}
    if all(map(IP_ADDRESS.fullmatch, cells.values())):
        return column
    marks = find_decimal_marks(cells.values(), "" if decimal == "," else separator)
    marks = "".join(mark for mark in marks if mark == (decimal or mark))
    if not marks:
        pattern = NUMBER["," if decimal == "," else "."]
        invalid = [cell for cell, text in cells.items() if not pattern.fullmatch(text)]
        if invalid and is_mostly_numeric(cells.values()):
            warn_caller(
                f"{_locate_cell(column, invalid[0])}, so the column was read as text. If it holds "
                "numbers, correct that cell, or pass decimal=, na_values= or skiprows=."
            )
        return column
    if marks == ".," and (cell := next((key for key in cells if MARK.search(cells[key])), None)):
        message = (
            f"{_locate_cell(column, cell)}, whose mark may separate decimals or thousands. "
            "Pass decimal='.' or decimal=','."
        )
        if separator == ";":
            raise ValueError(message)
        warn_caller(message)
        if "," in cells[cell]:
            return column
    table = str.maketrans(marks[0] + "−", ".-", OTHER_MARK[marks[0]] + GROUP_SEPARATORS)
    return pd.to_numeric(column.map({cell: text.translate(table) for cell, text in cells.items()}))


def _locate_cell(column: pd.Series, cell: object) -> str:
    row_number = column.tolist().index(cell) + 1
    return f"Data row {row_number} of column {column.name!r} has {cell!r}"
