"""Read a user's text or table. For a table, infer the arguments of one pandas call."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy import python_calamine

from course_lib.datasets import layout, numerals
from course_lib.datasets.layout import SAMPLE_ROW_COUNT, Row
from course_lib.files import decode_strictly, decode_text, warn_caller

type Arguments = dict[str, Any]

OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TOTAL_LABELS = {"total", "totals", "grand total", "sum", "totaux", "total général"}
MAX_FILE_BYTES = 10**9


def read_text(path: str | PathLike[str], encoding: str | None = None) -> str:
    """Return the text of a file, with every line ending as "\\n".

    Without `encoding`, a file that is not Unicode is read as Windows-1252, with a warning.
    """
    text = _decode_file(_read_bytes(path), Path(path).name, encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_table(path: str | PathLike[str], **overrides: Any) -> pd.DataFrame:
    """Read a CSV file or a workbook, inferring `sep`, `skiprows`, `header` and `decimal`.

    Without a header, the columns are numbered from 0. If the file is ambiguous, the message names
    the keyword to add. Keywords go to `pandas.read_csv` or `pandas.read_excel`, and replace what
    would be inferred; `sep=" "` is any run of spaces.
    """
    data, name = _read_bytes(path), Path(path).name
    if overrides.get("header") == "infer":
        del overrides["header"]
    if overrides.get("names", ()) is None:
        del overrides["names"]
    encoding, errors = overrides.pop("encoding", None), overrides.pop("encoding_errors", "strict")
    if data.startswith(OFFICE_SIGNATURES):  # a workbook states its own encoding
        return _read_workbook(data, name, overrides)
    text = _decode_file(data, name, encoding, errors)
    try:
        return _read_csv(text, overrides)
    except pd.errors.ParserError as error:
        raise ValueError(
            f"Cannot split {name} into cells ({str(error).strip()}). Look there for an extra "
            "separator or an unclosed quotation mark, or pass sep= and skiprows=."
        ) from None


def _read_bytes(path: str | PathLike[str]) -> bytes:
    path = Path(path).expanduser().absolute()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"{path.name} is over 1 GB. Read it in parts, with pandas or open().")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Pass one file's path.") from None


def _decode_file(data: bytes, name: str, encoding: str | None, errors: str = "strict") -> str:
    if data.startswith((*OFFICE_SIGNATURES, b"%PDF-", b"\x1f\x8b")):
        raise ValueError(f"{name} is not plain text. Unpack it, or save it as text or CSV.")
    if encoding or errors != "strict":
        text = decode_strictly(data, encoding or "utf-8", name, errors)
    else:
        text = decode_text(data, source_name=name)
    if "\0" in text:
        raise ValueError(f"{name} contains NUL bytes, so it is not plain text. Save it as UTF-8.")
    return text


def _read_workbook(data: bytes, name: str, overrides: Arguments) -> pd.DataFrame:
    engine, options = overrides.pop("engine", "calamine"), overrides.pop("engine_kwargs", None)
    try:
        workbook = pd.ExcelFile(io.BytesIO(data), engine, engine_kwargs=options)
    except python_calamine.CalamineError:
        raise ValueError(f"{name} is not plain text or a workbook. Save it as CSV.") from None
    with workbook, warnings.catch_warnings():
        # pandas relies on this deprecated default of calamine, and has no option for it.
        warnings.filterwarnings("ignore", "The default load_merged_cells", DeprecationWarning)
        sheet = overrides.get("sheet_name", 0)
        if not isinstance(sheet, int | str) or isinstance(overrides.get("header"), list):
            return pd.read_excel(workbook, **overrides)
        if len(workbook.sheet_names) > 1 and "sheet_name" not in overrides:
            warn_caller(
                f"Only the first of {workbook.sheet_names} was read. To read another sheet, "
                "move it to the front, or pass sheet_name= to read_table."
            )
        head = pd.read_excel(workbook, sheet, header=None, nrows=SAMPLE_ROW_COUNT, na_filter=False)
        rows = [Row(index, list(map(str, cells))) for index, cells in enumerate(head.to_numpy())]
        arguments, _ = _infer_arguments(rows, overrides)
        table = pd.read_excel(workbook, **arguments | overrides)
    table = table.dropna(how="all", ignore_index="index_col" not in overrides)
    return _convert_columns(table, overrides, "", overrides.get("decimal"))


def _read_csv(text: str, overrides: Arguments) -> pd.DataFrame:
    # If the header's line ending is not "\n", line breaks within cells were converted too.
    if re.match(r"[^\r\n]*\r", text) and "lineterminator" not in overrides:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator = overrides.pop("sep", overrides.pop("delimiter", None))
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's convention
        separator, text = separator or hint[1], text[hint.end() - 1 :]
    separator = " " if separator == r"\s+" else separator or layout.find_separator(text)
    source, sep = io.BytesIO(text.encode()), r"\s+" if separator == " " else separator
    needs_python_engine = len(separator.encode()) > 1 or overrides.get("skipfooter")
    overrides.setdefault("engine", "python" if needs_python_engine else "c")
    is_multilevel = isinstance(overrides.get("header"), list)
    if len(separator) > 1 or is_multilevel or overrides.keys() & {"dialect", "lineterminator"}:
        return pd.read_csv(source, sep=sep, **overrides)

    dialect = {key: overrides[key] for key in overrides.keys() & {"quotechar", "escapechar"}}
    if overrides.get("quoting") == csv.QUOTE_NONE:
        dialect["quoting"] = csv.QUOTE_NONE
    arguments, sample = _infer_arguments(layout.parse_rows(text, separator, **dialect), overrides)
    if not overrides.keys() & {"skipfooter", "nrows", "comment", "on_bad_lines"}:
        layout.validate_widths(text, separator, sample)
    name_count = len(overrides.get("names", sample[0].cells))
    if all(row.filled_width <= name_count for row in sample):
        arguments["index_col"] = False  # a trailing separator does not make an index
    is_padded = separator == " " or layout.has_padded_cells(text, separator, sample)
    dialect["skipinitialspace"] = overrides.get("skipinitialspace", is_padded)
    if "skiprows" in arguments and "skipfooter" not in overrides:
        arguments["skiprows"] += layout.find_filler_rows(text, separator, sample, **dialect)

    columns = layout.get_columns(sample[arguments["header"] is not None :])
    decimal = overrides.get("decimal") or numerals.OTHER_MARK.get(overrides.get("thousands", ""))
    decimal = decimal or numerals.infer_decimal(columns, separator)
    # Without evidence, pandas gets a mark that no cell has, and leaves "1.234" to convert_column.
    arguments["decimal"] = decimal or ("." if separator in ", " else "\x01")
    arguments |= dialect | {"sep": sep}
    if overrides["engine"] == "c":
        arguments["low_memory"] = False  # one type for each column
        arguments["thousands"] = numerals.infer_thousands(text, columns, separator, decimal)
    elif arguments["decimal"] != ".":  # the Python engine reads "12.500" as 12.5 regardless
        arguments["dtype"] = {i: str for i, cells in enumerate(columns) if "." in "".join(cells)}
    table = pd.read_csv(source, **arguments | overrides)
    if not isinstance(table, pd.DataFrame):  # `chunksize` gives an iterator
        return table
    if is_padded and "skipinitialspace" not in overrides:
        for name in table.select_dtypes("str"):
            table[name] = table[name].str.rstrip()
    return _convert_columns(table, overrides, separator, decimal)


def _infer_arguments(rows: Iterable[Row], overrides: Arguments) -> tuple[Arguments, list[Row]]:
    """Return the arguments that CSV files and workbooks share, and the table's first rows."""
    skipped = overrides.get("skiprows") or 0
    if not callable(skipped):
        skipped = (range(skipped) if isinstance(skipped, int) else set(skipped)).__contains__
    comment = overrides.get("comment") or ()
    rows = (row for row in rows if not skipped(row.position) and any(row.cells))
    sample = list(
        islice((row for row in rows if not row.cells[0].startswith(comment)), SAMPLE_ROW_COUNT)
    )
    if sample and len(sample) < SAMPLE_ROW_COUNT:
        last_position = sample[-1].position - overrides.get("skipfooter", 0)
        sample = [row for row in sample if row.position <= last_position]
    sample = sample[overrides.get("header") or 0 :]
    if not sample:
        raise ValueError("The file has no rows. Check the path, and skiprows= if you passed it.")
    arguments: Arguments = {}
    if isinstance(overrides.get("skiprows"), int | None) and not overrides.get("header"):
        if overrides.pop("skiprows", None) is None:
            sample = sample[layout.count_title_rows(sample) :]
        arguments["skiprows"] = list(range(sample[0].position))
        if len(sample) > 1 and re.fullmatch(r"(:?-{3,}:?)+", "".join(sample[1].cells)):
            arguments["skiprows"].append(sample.pop(1).position)  # a rule below the header

    first, *others = sample
    without_repeats = [first, *(row for row in others if row.cells != first.cells)]
    if layout.has_text_above_numbers(without_repeats):
        sample = without_repeats
    if "header" in overrides:
        has_header = overrides["header"] is not None
    elif "names" in overrides:
        has_header = layout.has_text_above_numbers(sample)
    elif (has_header := layout.has_header(sample)) and not others:
        raise ValueError("The file has a header and no data. If it is data, pass header=None.")
    arguments["header"] = 0 if has_header else None

    if not overrides.keys() & {"na_values", "keep_default_na", "na_filter"}:
        arguments["keep_default_na"] = False
        arguments["na_values"] = _infer_missing_values(sample, has_header, overrides)
    return arguments, sample


def _infer_missing_values(
    sample: list[Row], has_header: bool, overrides: Arguments
) -> dict[int, set[str]]:
    """Return `na_values` by column index. Among text, only an empty cell is missing."""
    columns = layout.get_columns(sample)
    names = dict(enumerate(overrides.get("names", sample[0].cells if has_header else [])))
    missing_values = {}
    for index, column in enumerate(columns):
        name = names.get(index, index)
        is_date = isinstance(dates := overrides.get("parse_dates"), list) and name in dates
        is_text = _get_dtype(name, overrides) in (str, "str", "string", object, "object")
        is_numeric = not is_text and numerals.find_decimal_marks(column[has_header:])
        missing_values[index] = numerals.MISSING_VALUES if is_date or is_numeric else {""}
    return missing_values


def _get_dtype(name: object, overrides: Arguments) -> object:
    dtype = overrides.get("dtype")
    return dtype.get(name) if isinstance(dtype, dict) else dtype


def _convert_columns(
    table: pd.DataFrame, overrides: Arguments, separator: str, decimal: str | None
) -> pd.DataFrame:
    """Drop empty unnamed columns, and parse the columns of numbers that pandas left as text."""
    may_convert = not overrides.keys() & {"converters", "na_filter", "keep_default_na"}
    is_numbered = list(table.columns) == list(range(table.shape[1]))
    for name, column in list(table.items()):
        is_unnamed = is_numbered or str(name).startswith("Unnamed: ")
        if is_unnamed and len(column) and column.isna().all():
            del table[name]
        elif may_convert and column.dtype in ("str", object) and not _get_dtype(name, overrides):
            table[name] = numerals.convert_column(column, separator, decimal)
    if table.size and str(table.iat[-1, 0]).lower().strip(" :") in TOTAL_LABELS:
        warn_caller(f"The last row may hold totals. To omit it, pass nrows={len(table) - 1}.")
    if "names" not in overrides:
        names = [name.strip() if isinstance(name, str) else name for name in table.columns]
        table.columns = names if len(set(names)) == len(names) else table.columns
    return table
