"""Decode users' files, and write results without losing any file of the user's."""

import csv
import hashlib
import io
import itertools
import json
import os
import re
import shutil
import tempfile
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
lazy import zipfile

lazy import bs4
lazy import psutil

type FileContents = Mapping[str, str | bytes]  # relative path, with "/" -> content

# A spreadsheet evaluates a cell that starts with one of these as a formula.
FORMULA_PREFIXES = ("=", "+", "-", "@")
WINDOWS_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)
MAX_STEM_LENGTH = 50  # at 4 bytes per character, this is within the usual limit of 255 bytes


class EncodingGuessWarning(UserWarning):
    """The input is not Unicode, so its encoding was assumed. The message is one line."""


def decode_text(data: bytes, encoding: str | None = None, source_name: str = "The text") -> str:
    """Decode `data`, without its byte-order mark. Line endings are unchanged.

    Valid UTF-8, and UTF-16 or UTF-32 with a byte-order mark, always win, so one `encoding` can
    serve a directory of mixed files. Other data is decoded as `encoding` (ValueError if that
    fails), or by default as Windows-1252 with one `EncodingGuessWarning` that names `source_name`.
    """
    # ASCII bytes can also be ISO-2022, or UTF-16 without a byte-order mark.
    if data.isascii():
        return decode_strictly(data, encoding or "ascii", source_name)
    # Latin-1 accepts the five bytes that Windows-1252 leaves undefined.
    decoded = bs4.UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    text = decoded.unicode_markup or ""
    if str(decoded.original_encoding).startswith("utf"):
        return text
    if encoding:
        return decode_strictly(data, encoding, source_name)
    line = next((line for line in text.splitlines() if not line.isascii()), "")
    start = max(0, len(re.split(r"[^\0-\x7f]", line, maxsplit=1)[0]) - 40)
    message = (
        f"{source_name} is not Unicode, so it was read as {decoded.original_encoding} (Western "
        f"European): {line[start : start + 80]!r}. If that is wrong, name the encoding, as in "
        'encoding="cp1250" or --encoding cp1250.'
    )
    warn_caller(message, EncodingGuessWarning)
    return text


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that is attributed to the first caller outside the library."""
    warnings.warn(message, category, skip_file_prefixes=(str(Path(__file__).parent),))


def decode_strictly(data: bytes, encoding: str, source_name: str, errors: str = "strict") -> str:
    """Decode `data` as `encoding` and no other, without its byte-order mark."""
    try:
        return data.decode(encoding, errors).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(
            f"Cannot read {source_name} with encoding={encoding!r} ({error}). "
            "Name another encoding, or save the file as UTF-8."
        ) from None


def format_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Return CSV text that starts with a byte-order mark, which Excel needs to read UTF-8.

    None is an empty cell. Text that a spreadsheet would evaluate gets a leading apostrophe.
    """
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_escape_formula, row) for row in [header, *rows])
    return "\ufeff" + buffer.getvalue()


def _escape_formula(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(FORMULA_PREFIXES)
    return f"'{value}" if is_formula else value


def make_file_names(names: Iterable[str], suffix: str = "") -> dict[str, str]:
    """Map each name, such as a person's, to a file name that is valid on every platform.

    The results are distinct even on a case-insensitive file system, and do not depend on the
    order of `names`: "Ada King" gives "Ada_King", "Con" gives "Con_", "ben" after "Ben" "ben-2".
    """
    file_names: dict[str, str] = {}
    used_names: set[str] = set()
    for name in sorted(set(names)):
        characters = unicodedata.normalize("NFC", name)[:MAX_STEM_LENGTH]
        # Keep letters, combining marks and numbers.
        stem = "".join(
            character if unicodedata.category(character)[0] in "LMN" or character == "-" else "_"
            for character in characters
        )
        if not stem or WINDOWS_DEVICE_NAME.fullmatch(stem):
            stem += "_"
        candidates = _generate_numbered_names(stem + suffix)
        file_names[name] = next(item for item in candidates if item.casefold() not in used_names)
        used_names.add(file_names[name].casefold())
    return file_names


def _generate_numbered_names(name: str) -> Iterator[str]:
    """Yield "a.csv", "a-2.csv", "a-3.csv" and so on."""
    yield name
    suffix = Path(name).suffix
    for number in itertools.count(2):
        yield f"{name.removesuffix(suffix)}-{number}{suffix}"


def create_zip_archive(files: FileContents) -> bytes:
    """Return a zip archive with constant timestamps, so that equal `files` give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, _encode_content(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _encode_content(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def validate_output_directory(directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise ValueError(f"{directory} is a file. Give --out a directory.")


def write_atomically(directory: Path, files: FileContents) -> None:
    """Write `files` (text as UTF-8), replacing existing ones. For results, use `write_outputs`.

    All are written before any is renamed into place, so a failed write changes nothing.
    """
    for name in files:
        if (directory / name).is_dir():
            raise ValueError(f"{directory / name} is a directory. Move it, or write elsewhere.")
    with _stage_files(directory, files) as staged_paths:
        for name, staged_path in staged_paths.items():
            staged_path.replace(directory / name)


@contextmanager
def _stage_files(directory: Path, files: FileContents) -> Iterator[dict[str, Path]]:
    """Write `files` to a temporary subdirectory, and remove those that killed processes left."""
    directory.mkdir(parents=True, exist_ok=True)
    for path in directory.glob(".writing-*"):
        match = re.fullmatch(r"\.writing-(?:(\d{1,9})-)?\w+", path.name)
        if match and not (match[1] and psutil.pid_exists(int(match[1]))):
            shutil.rmtree(path, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=directory, prefix=f".writing-{os.getpid()}-") as staging:
        staged_paths = {name: Path(staging, str(index)) for index, name in enumerate(files)}
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            staged_paths[name].write_bytes(_encode_content(content))
        yield staged_paths


@dataclass
class OutputReport:
    """`paths` maps each requested name to the path written. Print each of `messages`."""

    paths: dict[str, Path] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)


def write_outputs(
    directory: Path, files: FileContents, command: str, keep: Collection[str] = ()
) -> OutputReport:
    """Write the results of `command`, such as "grade", and record their digests in a hidden file.

    - A file is replaced only if `command` wrote it and it is unchanged. If not, or if it is
      locked, it is kept and the result gets a numbered name ("grades-2.csv"), which the next
      run reuses. A message says so.
    - An unchanged earlier result is removed if its name is in neither `files` nor `keep`.
      A changed one is kept, with a message.
    """
    report = OutputReport()
    record = _read_record(directory, command)
    with _stage_files(directory, files) as staged_paths:
        # Remove first: on a case-insensitive file system, an old name may equal a new one.
        for saved_name, (name, digest) in list(record.items()):
            if name not in files and name not in keep:
                if _remove_output(directory / saved_name, digest):
                    del record[saved_name]
                else:
                    report.messages.append(
                        f"Kept {directory / saved_name} from an earlier run, because it was "
                        "changed or is open in another program. This run does not produce it."
                    )
        try:
            for name, staged_path in staged_paths.items():
                saved_name = _install_output(directory, name, staged_path, record, files)
                report.paths[name] = directory / saved_name
                if saved_name != name:
                    report.messages.append(
                        f"Kept {directory / name}, because it has changes that `{command}` did "
                        f"not write or is open in another program. The new file is {saved_name}."
                    )
            for saved_name, (name, digest) in list(record.items()):
                path = directory / saved_name
                if report.paths.get(name, path) != path and _remove_output(path, digest):
                    del record[saved_name]
        finally:
            record_text = json.dumps({"format": 1, "files": record}, indent=1)
            write_atomically(directory, {f".mlcourse-{command}.json": record_text})
    return report


def find_unchanged_outputs(directory: Path, command: str) -> dict[str, Path]:
    """Map the name of each earlier result that is still as `command` wrote it to its path."""
    return {
        name: directory / saved_name
        for saved_name, (name, digest) in _read_record(directory, command).items()
        if _compute_digest(directory / saved_name) == digest
    }


type OutputRecord = dict[str, tuple[str, str | None]]  # saved name -> (requested name, SHA-256)


def _read_record(directory: Path, command: str) -> OutputRecord:
    """Return the record. If it is missing or invalid, every file counts as the user's."""
    try:
        entries = json.loads((directory / f".mlcourse-{command}.json").read_bytes())["files"]
        return {
            saved_name: (str(name), str(digest))
            for saved_name, (name, digest) in entries.items()
            if (directory / saved_name).resolve().is_relative_to(directory.resolve())
        }
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return {}


def _compute_digest(path: Path) -> str | None:
    """Return the SHA-256 of a regular file, or None for a link or an unreadable path."""
    with suppress(OSError):
        if path.is_file(follow_symlinks=False):
            return hashlib.sha256(path.read_bytes()).hexdigest()
    return None


def _install_output(
    directory: Path,
    name: str,
    staged_path: Path,
    record: OutputRecord,
    reserved_names: Collection[str],
) -> str:
    """Rename `staged_path` to the first name that loses nothing. Record and return that name."""
    new_entry = (name, _compute_digest(staged_path))
    for candidate in _generate_numbered_names(name):
        path = directory / candidate
        exists = path.exists(follow_symlinks=False)
        if candidate != name and candidate in reserved_names:
            continue
        if exists and (name, _compute_digest(path)) not in (record.get(candidate), new_entry):
            continue
        try:
            staged_path.replace(path)
            break
        except PermissionError:  # Windows locks a file that Excel has open
            if not exists:
                raise
    record[candidate] = new_entry
    return candidate


def _remove_output(path: Path, digest: str | None) -> bool:
    """Remove `path` if it has `digest` and is not locked. Return whether it is gone."""
    if _compute_digest(path) == digest:
        with suppress(PermissionError):
            path.unlink()
    return not path.exists(follow_symlinks=False)
