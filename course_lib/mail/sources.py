"""Stream the raw items of a directory, an archive, an mbox or a CSV file of messages."""

import codecs
import csv
import io
import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from compression import zstd
from pathlib import Path
from typing import IO

# The name, the number within an mbox (or 0), the kind, and the bytes if the kind is mail or text.
type SourceItem = tuple[str, int, str, bytes]

MAX_ITEM_BYTES = 32 * 2**20  # mail servers refuse larger messages
PREFIX_BYTES = 2**15  # enough to classify a file, and to hold most messages
DECOMPRESSION_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)

EXTENSION = re.compile(r"\.(?=\d*[a-z])[a-z\d]{1,12}$")  # none in "Dr. Smith 1" or "notes v1.2"
TEXT_EXTENSIONS = {".txt", ".text", ".md", ".markdown", ".rst"}
HIDDEN_PATH = re.compile(r"(?:^|/)\.(?!\./|[^/]+/(?:cur|new)/)")  # except a Maildir's ".Sent/cur/"
DISCARDED_PATH = re.compile(r"(?:^|/)\.(?:Trash|Junk|Spam)/(?:cur|new)/|[:;!]2,[A-Z]*T[a-z]*$")
DATED_SEPARATOR = re.compile(rb"From \S.{0,300} \w{3},? +(?:\w{3} +\d+|\d+ \w{3} \d+) +\d+:\d\d")
HEADER_BLOCK = re.compile(rb"[!-9;-~]+:.*(?:\n(?!\r?\n).*)*+")
MAIL_HEADER = re.compile(
    rb"^(?:from:.*(?:\n[ \t].*)?(?:@| at \S+\.)|(?:message-id|received|mime-version):)", re.I | re.M
)


def iterate_items(path: Path) -> Iterator[SourceItem]:
    """Yield an item for every file under `path`, or for every message in such a file."""
    if path.is_dir():
        yield from _iterate_directory(path)
    elif not path.is_file():
        raise ValueError(f"There is no file or directory at {path}. Check the path.")
    elif archive := re.search(r"\.(?:(zip)|tar(?:\.\w+)?|tgz)$", path.name, re.I):
        try:
            yield from (_iterate_zip if archive[1] else _iterate_tar)(path)
        except (tarfile.TarError, zipfile.BadZipFile, *DECOMPRESSION_ERRORS) as error:
            if getattr(error, "errno", None):  # gzip and bz2 raise OSError without `errno`
                raise
            raise ValueError(
                f"The archive {path} is cut short or damaged. Download or copy it again."
            ) from None
    else:
        with path.open("rb") as file:
            yield from _iterate_file(path.name, file)


def _iterate_directory(root: Path) -> Iterator[SourceItem]:
    pending, visited = deque([root]), set(root.resolve().parents)
    while pending:
        path = pending.popleft()
        name = path.relative_to(root).as_posix()
        if path.is_dir() and path.resolve() not in visited:
            visited.add(path.resolve())
            # Links come last, so that a directory with two paths is read under its real one.
            for child in sorted(path.iterdir()):
                (pending.append if child.is_symlink() else pending.appendleft)(child)
        elif path.is_file() and not HIDDEN_PATH.search(name):
            with path.open("rb") as file:
                yield from _iterate_file(name, file)
        else:
            yield name, 0, "other", b""


def _iterate_zip(path: Path) -> Iterator[SourceItem]:
    with zipfile.ZipFile(path) as archive:
        for member in (member for member in archive.infolist() if not member.is_dir()):
            try:
                file = archive.open(member)
            except RuntimeError as error:  # an encrypted member, or an unsupported compression
                raise ValueError(f"Cannot read {path}: {error}. Extract it first.") from None
            with file:
                yield from _iterate_file(member.filename, file)


def _iterate_tar(path: Path) -> Iterator[SourceItem]:
    with tarfile.open(path) as archive:
        # `tarfile` makes several small reads and seeks for each member, which are slow in gzip.
        stream = archive.fileobj = io.BufferedReader(archive.fileobj, 2**18)  # type: ignore
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would cache every member
            name = posixpath.normpath(member.name)
            if member.isfile() and member.size <= PREFIX_BYTES and not member.issparse():
                yield from _iterate_file(name, io.BytesIO(stream.read(member.size)))
            elif member.isfile() and (file := archive.extractfile(member)):
                yield from _iterate_file(name, file)
            elif not member.isdir():
                yield name, 0, "other", b""
        # `tarfile` stops silently at an invalid header, but a complete archive ends in zeros.
        # Reading to the end also makes gzip verify its checksum.
        trailer = stream.read(2**22)
        if not trailer or trailer.strip(b"\0"):
            raise EOFError


def _iterate_file(name: str, file: IO[bytes]) -> Iterator[SourceItem]:
    """Classify a file by its content, and then by its extension."""
    data = file.read(PREFIX_BYTES)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    prefix = data.decode("utf-16", "ignore").encode() if is_utf16 else data
    prefix = prefix.removeprefix(codecs.BOM_UTF8).lstrip()
    if HIDDEN_PATH.search(name):
        kind = "other"
    elif _starts_mbox_message(prefix) and not is_utf16:
        file.seek(len(data) - len(prefix))
        yield from _iterate_mbox(name, file)
        return
    elif _starts_message(prefix) or name.lower().endswith(".eml"):
        kind = "discarded" if DISCARDED_PATH.search(name) else "mail"
    elif delimiter := _find_csv_delimiter(prefix):
        file.seek(0)
        yield from _iterate_csv(name, file, delimiter, "utf-16" if is_utf16 else "utf-8-sig")
        return
    else:
        extension = EXTENSION.search(name.rstrip(".").lower())
        is_text = b"\0" not in prefix and (not extension or extension[0] in TEXT_EXTENSIONS)
        kind = "text" if is_text else "other"
    if kind in ("mail", "text") and len(data) == PREFIX_BYTES:
        data += file.read(MAX_ITEM_BYTES)
    yield _create_item(name, 0, kind, data)


def _starts_message(data: bytes) -> bool:
    """Return whether `data` starts with mail headers, as opposed to a memo's "To: All staff"."""
    block = HEADER_BLOCK.match(data, 0, PREFIX_BYTES)
    return bool(block and MAIL_HEADER.search(block[0]))


def _starts_mbox_message(data: bytes) -> bool:
    """Return whether `data` starts with a "From " line that precedes headers, and is no prose."""
    if not data.startswith(b"From "):
        return False
    rest = data[:PREFIX_BYTES].partition(b"\n")[2]
    return bool(DATED_SEPARATOR.match(data) and HEADER_BLOCK.match(rest)) or _starts_message(rest)


def _iterate_mbox(name: str, file: IO[bytes]) -> Iterator[SourceItem]:
    """Split an mbox. The `mailbox` module reads no stream, and splits at every "From " line."""
    message, number = bytearray(), 0
    for section in _split_at_from_lines(file):
        if _starts_mbox_message(section):
            if number:
                yield _create_item(name, number, "mail", bytes(message))
            message, number = bytearray(section.partition(b"\n")[2]), number + 1
        elif len(message) <= MAX_ITEM_BYTES:
            message += section
    yield _create_item(name, number, "mail", bytes(message))


def _split_at_from_lines(file: IO[bytes]) -> Iterator[bytes]:
    section = bytearray()
    while line := file.readline(MAX_ITEM_BYTES):
        if line.startswith(b"From ") or len(section) > MAX_ITEM_BYTES:
            yield bytes(section)
            section.clear()
        section += line[1:] if line.startswith(b">From ") else line
    yield bytes(section)


def _find_csv_delimiter(prefix: bytes) -> str | None:
    """Return the delimiter if one of the first lines names the columns `file` and `message`."""
    for line in prefix.decode("latin-1").lower().splitlines()[:10]:
        for delimiter in ",;\t|" if "message" in line else "":
            if {"file", "message"} <= {cell.strip('" ') for cell in line.split(delimiter)}:
                return delimiter
    return None


def _iterate_csv(name: str, file: IO[bytes], delimiter: str, encoding: str) -> Iterator[SourceItem]:
    """Stream the rows (Kaggle's file has 1.4 GB), and leave decoding to each message's charset."""
    csv.field_size_limit(2**31 - 1)
    text = io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
    reader = csv.reader(text, delimiter=delimiter, strict=True, skipinitialspace=True)
    indices: list[int] = []
    try:
        for row in reader:
            cells = [cell.strip().lower() if len(cell) < 100 else "..." for cell in row]
            if {"file", "message"} <= set(cells):
                indices = [cells.index("file"), cells.index("message")]
            elif indices and any(cells):
                document, message = (row[i].encode(errors="surrogateescape") for i in indices)
                yield _create_item(document.decode(errors="replace").strip(), 0, "mail", message)
    except csv.Error, ValueError, IndexError:
        raise ValueError(
            f"{name} is cut short or damaged at line {reader.line_num:,}: every row must hold a "
            "file name and a quoted message. Download or export it again."
        ) from None


def _create_item(name: str, number: int, kind: str, data: bytes) -> SourceItem:
    kind = "oversized" if len(data) > MAX_ITEM_BYTES else kind
    return name, number, kind, data if kind in ("mail", "text") else b""
