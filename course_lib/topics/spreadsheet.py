"""Read one text column of a CSV file or workbook into the table that `analyse` takes."""

import os
import re
import warnings
from pathlib import Path

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from course_lib.datasets import read_table
from course_lib.mail.parser import ParsedMessage


def read_rows(
    path: str | os.PathLike[str],
    text: str,
    date: str | None = None,
    author: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Return a table like `read_mail`'s, with one document for every row of the file.

    `text`, `date` and `author` name columns. The result's column `row` holds each row's cells as
    written, and `.attrs["columns"]` holds their names.
    """
    try:
        cells = read_table(path, header=0, dtype=str, na_filter=False, encoding=encoding)
    except ValueError as error:
        if not re.search(r"\b(?:skiprows|skipfooter|sep)=", str(error)):
            raise
        raise ValueError(
            f"{error} Those options exist only in read_table. Here, correct {Path(path).name} so "
            "that it holds one header and its rows."
        ) from None
    cells = cells.rename(columns=str)
    names = {name.strip().casefold(): name for name in cells} | {name: name for name in cells}

    def get_column(name: str) -> pd.Series:
        if (key := names.get(name, names.get(name.strip().casefold()))) is None:
            choices = ", ".join(map(repr, cells.columns))
            raise ValueError(f"{Path(path).name} has no column {name!r}. Choose from {choices}.")
        return cells[key].fillna("").str.strip()

    table = pd.DataFrame(map(ParsedMessage, get_column(text)), columns=ParsedMessage._fields)
    table["document"] = [f"row {number}" for number in range(1, len(table) + 1)]
    table["sender"] = get_column(author).tolist() if author else ""
    table["date"] = (
        _parse_dates(get_column(date)) if date else pd.to_datetime(table["date"], utc=True)
    )
    table["row"] = list(cells.fillna("").itertuples(index=False, name=None))
    table.attrs = {"kind": "text", "counts": {}, "skipped": {}, "columns": cells.columns.tolist()}
    return table


def _parse_dates(cells: pd.Series) -> pd.Series:
    """Parse dates that share one format. Raise ValueError if day and month could be swapped."""
    is_filled = cells != ""
    formats = ["ISO8601"]
    if is_filled.any() and not (first := cells[is_filled].iloc[0])[:4].isdecimal():
        # pandas infers no format with a two-digit year, and warns if `dayfirst` is impossible.
        example = re.sub(r"^(\d\d?[/.-]\d\d?[/.-])(\d\d)\b", r"\g<1>20\2", first)
        year_code = "%Y" if example == first else "%y"
        with warnings.catch_warnings(action="ignore"):
            inferred_formats = [
                guess_datetime_format(example, dayfirst) for dayfirst in (False, True)
            ]
        formats = [
            date_format.replace("%Y", year_code) for date_format in inferred_formats if date_format
        ] or formats
    candidates = [pd.to_datetime(cells, format=f, errors="coerce", utc=True) for f in formats]
    dates = max(candidates, key=pd.Series.count)
    is_invalid, is_ambiguous = (
        is_filled & dates.isna(),
        is_filled & (candidates[0] != candidates[-1]),
    )
    if is_invalid.any():
        index, problem = is_invalid.argmax(), "is no date in the format of the first row"
    elif is_ambiguous.any() and candidates[0].count() == candidates[-1].count():
        index, problem = is_ambiguous.argmax(), "could be day/month or month/day"
    else:
        return dates
    raise ValueError(
        f"{cells.iloc[index]!r} in row {index + 1} of the column {cells.name!r} {problem}. "
        "Write the dates as YYYY-MM-DD, save the file as a workbook, or leave out --date."
    )
