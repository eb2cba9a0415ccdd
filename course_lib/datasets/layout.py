"""Infer a table's separator, first row and header from a sample of its rows.

`csv.Sniffer` is not used: it takes decimal commas for separators, and fails on a title.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from course_lib.datasets.numerals import MISSING_VALUES, is_mostly_numeric, is_number
from course_lib.files import warn_caller

SEPARATORS = "\t;|,"  # the first wins a tie, so the rarest within cells comes first
SAMPLE_ROW_COUNT = 200
YEAR = re.compile(r"(18|19|20)\d\d")


class Row(NamedTuple):
    position: int  # as `skiprows` counts: from 0, with empty rows
    cells: list[str]

    @property
    def filled_width(self) -> int:
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


def parse_rows(text: str, separator: str, **dialect: Any) -> Iterator[Row]:
    """Yield every row, with its cells stripped. The separator " " is any run of spaces."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = (match[0] for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text))
    dialect.setdefault("skipinitialspace", True)
    reader = csv.reader(lines, delimiter=separator, **dialect)
    for position, cells in enumerate(reader):
        yield Row(position, [cell.strip() for cell in cells if cell or separator != " "])


def find_separator(text: str) -> str:
    """Return the separator that splits the most rows into the same number of cells."""
    fractions = {}
    for separator in SEPARATORS + " ":
        rows = islice(parse_rows(text[: 2**18], separator), SAMPLE_ROW_COUNT)
        sample = [row.cells for row in rows if any(row.cells)] or [[]]
        widths = Counter(len(cells) for cells in sample if len(cells) > 1)
        fractions[separator] = max(widths.values(), default=0) / len(sample)
        # A character in a few cells of a single column is no separator.
        if len(sample[0]) < 2 and fractions[separator] <= 0.5 and not _ends_in_table(sample):
            fractions[separator] = 0
    best = max(SEPARATORS, key=fractions.__getitem__)
    if fractions[" "] > 0.9 and fractions[best] <= 0.5:
        numeric_count = sum(map(is_mostly_numeric, zip(*sample[1:])))
        # Spaces also separate words, so "Phone 12" alone is not enough.
        if numeric_count > 1 or (numeric_count and "  " in text[:1000]):
            return " "
        if numeric_count:
            warn_caller('The file was read as one column. If spaces separate cells, pass sep=" ".')
    return best if fractions[best] else ","


def _ends_in_table(sample: list[list[str]]) -> bool:
    return len(sample) > 1 and len(sample[-1]) == len(sample[-2]) > 1


def get_columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row.cells for row in rows), fillvalue=""))


def has_padded_cells(text: str, separator: str, sample: list[Row]) -> bool:
    """Return whether spaces around the separator are layout: the first two rows have them."""
    lines = re.sub(r'"[^"]*"', "", text[:10_000]).split("\n")
    first_lines = [lines[row.position] for row in sample[:2] if row.position < len(lines)] or [""]
    return all(f"{separator} " in line or f" {separator}" in line for line in first_lines)


def has_text_above_numbers(rows: list[Row]) -> bool:
    """Return whether the first row is certainly a header."""
    return any(
        cell not in MISSING_VALUES and not is_number(cell) and is_mostly_numeric(column)
        for cell, column in zip(rows[0].cells, get_columns(rows[1:]))
    )


def count_title_rows(rows: list[Row]) -> int:
    """Count the leading rows that are much narrower than the table, and are not its header."""
    width = sorted(row.filled_width for row in rows)[len(rows) // 2]
    max_title_width = max(width // 2, min(width - 1, 1))
    count = next(index for index, row in enumerate(rows) if row.filled_width > max_title_width)
    # A title that contains the separator is wider, but still has fewer cells than the header.
    start = next(index for index in range(count, len(rows)) if len(rows[index].cells) >= width)
    follows_blank = rows[start].position > rows[start - 1].position + 1
    if follows_blank or has_text_above_numbers(rows[start:]):
        count = start
    if not count or has_text_above_numbers(rows[count:]):
        return count
    last, first = rows[count - 1], rows[count]
    is_adjacent = last.position + 1 == first.position
    has_numbers = any(map(is_number, first.cells))
    if is_adjacent and len(last.cells) >= width and (last.filled_width > 1 or has_numbers):
        return count - 1  # a header with unnamed columns, such as "name,answers,,,"
    if has_numbers:
        raise ValueError(
            f"Line {last.position + 1} is shorter than the rows below, and no header follows. If "
            f"it is a title, pass skiprows={first.position}; if it is part of the table, "
            "skiprows=0; if it names a single column with decimal commas, sep=';'."
        )
    if is_adjacent:
        warn_caller(f"Line {last.position + 1} was skipped as a title. If not, pass skiprows=0.")
    return count


def has_header(rows: list[Row]) -> bool:
    """Return whether the first row names the columns. Raise ValueError if that is ambiguous."""
    first = rows[0].cells
    if len(rows) == 1 or has_text_above_numbers(rows):
        return not all(map(is_number, first))
    pairs = list(zip(first, get_columns(rows[1:])))
    numeric = [pair for pair in pairs if is_number(pair[0]) and is_mostly_numeric(pair[1])]
    numbers = [cell for cell, _ in numeric]
    recurs = [cell in column for cell, column in pairs if cell and not is_number(cell)]
    question = f"Line {rows[0].position + 1} ({', '.join(first[:3])[:60]}) may be a header or data."
    remedy = "Pass header=0 if it names the columns, or header=None."
    if not numbers:
        if len(recurs) > 1 and all(recurs):
            return False
        if len(recurs) > 1 and any(recurs):
            warn_caller(f"{question} It was read as a header. {remedy}")
        return True

    is_range = numbers == [str(index) for index in range(len(numbers))]
    are_years = all(map(YEAR.fullmatch, numbers))
    if not first[0] and all(pairs[0][1]) and (is_range or are_years):
        return True  # pandas and R leave the index column unnamed
    if any(recurs):
        return False
    are_outliers = all(
        cell.isdigit() and not any(value.isdigit() and len(value) == len(cell) for value in column)
        for cell, column in numeric
    )
    if (is_range or are_years) and (len(numbers) > 1 or are_outliers):
        raise ValueError(f"{question} {remedy}")
    # Numeric names, such as wavelengths, are distinct and in order.
    is_ordered = numbers == sorted(set(numbers), key=lambda cell: (len(cell), cell))
    if recurs and is_ordered and are_outliers and len(numbers) > 1:
        raise ValueError(f"{question} {remedy}")
    is_unique_zero = is_range and "0" not in numeric[0][1]
    if is_ordered and (are_outliers or is_unique_zero or (recurs and (are_years or numbers[1:]))):
        warn_caller(f"{question} It was read as data. {remedy}")
    return False


def validate_widths(text: str, separator: str, sample: list[Row]) -> None:
    """Report rows that pandas would pad or shift silently."""
    first, *others = sample
    longer = [row for row in others if row.filled_width > len(first.cells)]
    # R writes no header cell for the row names, and pandas makes them the index.
    if longer and (longer != others or len(first.cells) == 1):
        raise ValueError(
            f"Line {longer[0].position + 1} has {len(longer[0].cells)} cells, but line "
            f"{first.position + 1} has {len(first.cells)}. Correct it, or pass the keywords that "
            "describe the file, as in skiprows=2, sep=';'."
        )
    shorter = [row for row in others if len(row.cells) < first.filled_width]
    last_line = text[-10_000:].rstrip("\n").rpartition("\n")[2]
    is_cut = last_line.strip() and last_line.count(separator) + 1 < first.filled_width
    if is_cut and '"' not in last_line and shorter in ([], others[-1:]):
        raise ValueError(
            f"The last line, {last_line[:60]!r}, has too few cells. If it is a footer or was cut "
            "off, pass skipfooter=1; if it is data, skipfooter=0."
        )
    if shorter:
        warn_caller(f"Line {shorter[0].position + 1} has too few cells. The rest are missing.")


def find_filler_rows(text: str, separator: str, sample: list[Row], **dialect: Any) -> list[int]:
    """Return the positions of rows of bare separators, and of repeats of a certain header."""
    first = sample[0]
    header = first.cells if has_text_above_numbers(sample) and first.filled_width > 1 else None
    padding = f'[ "{re.escape(separator)}]'
    patterns = [rf"{padding}++(?:[\r\n]|\Z)"]
    if header:
        patterns.append("".join(f"{padding}*{re.escape(cell)}" for cell in header if cell))
    # Parsing every row in Python is slow, so first search for a line that might be one.
    start = text.find(max(first.cells, key=len)) + 1
    initials = re.escape(' "' + separator + "".join(first.cells)[0])  # rejects most lines at once
    if not re.compile(rf"\n(?=[{initials}])(?:{'|'.join(patterns)})").search(text, start):
        return []
    rows = islice(parse_rows(text, separator, **dialect), first.position + 1, None)
    return [
        row.position
        for row in rows
        if row.cells == header or (len(row.cells) > 1 and not any(row.cells))
    ]
