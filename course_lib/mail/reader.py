"""Read a mailbox or a directory of texts into a table, with a row for each distinct document."""

import os
import warnings
from collections import defaultdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

lazy import pandas as pd

from course_lib.files import EncodingGuessWarning, decode_text
from course_lib.mail.chunks import map_chunks
from course_lib.mail.parser import ParsedMessage, normalize_newlines, parse_message
from course_lib.mail.sources import MAX_ITEM_BYTES, SourceItem, iterate_items

COLUMNS = ["document", "sender", "recipients", "date", "subject", "body", "copies", "sender_name"]
COLUMNS += ["message_id", "in_reply_to", "damaged", "bad_addresses"]
SKIP_REASONS = ("unreadable", "oversized", "discarded", "other")
MAX_SKIPPED_NAMES = 100  # pandas copies `attrs` in every operation

type Row = tuple[str, int, ParsedMessage]  # a file name, a number within an mbox or 0, a message


def read_mail(
    path: str | os.PathLike[str], progress: bool = False, encoding: str | None = None
) -> pd.DataFrame:
    """Return the distinct messages, or all the plain texts, under `path`, sorted by name.

    `path` is a directory, a tar or zip archive, an mbox, or a CSV file with the columns file and
    message. `encoding` applies to text that is not Unicode and names no charset. The columns are:

    document        the path within `path`, or file#n in an mbox; the smallest among copies
    sender          a lower-case address, or "" (`sender_name` is its display name)
    recipients      a tuple of the distinct addresses in To, Cc and Bcc, over all copies
    date            in UTC; NaT if it is missing or implausible
    subject, body   decoded, but not cleaned
    copies          how many times the message was found, so 1 or more
    message_id, in_reply_to, damaged, bad_addresses

    `.attrs["kind"]` is "mail" or "text". In `.attrs["counts"]`, read = distinct + copies +
    unreadable + oversized + discarded (deleted or spam) + other (files that are no documents).
    `.attrs["skipped"]` lists the first 100 names for each of the last four.
    """
    path = Path(path).expanduser()
    decode_text(b"test", encoding)  # rejects an unknown encoding before any file is read
    items = iterate_items(path)
    parse, label = partial(_parse_items, encoding=encoding), "Reading" if progress else None
    documents: dict[str, list[Row]] = defaultdict(list)
    encoding_warnings, bodies = [], dict[str, str]()
    for results, chunk_warnings in map_chunks(parse, items, lambda item: len(item[3]), label):
        encoding_warnings += chunk_warnings
        for name, number, kind, (body, *fields) in results:
            message = ParsedMessage(bodies.setdefault(body, body), *fields)  # copies share a body
            documents[kind].append((name, number, message))
    # A mailbox may hold a few index or read-me files, and a directory of texts a few messages.
    is_mail = 2 * len(documents["mail"]) >= len(documents["text"])
    documents["other" if is_mail else "mail"] += documents.pop("text")
    rows = sorted(documents["mail"], key=lambda row: (*row[:2], row[2].body))
    counts = {reason: len(documents[reason]) for reason in SKIP_REASONS}
    if not rows:
        raise ValueError(_describe_empty_input(path, counts))
    if encoding_warnings:
        warnings.warn(min(encoding_warnings), EncodingGuessWarning, stacklevel=2)
    table = _merge_copies(rows, is_mail)
    totals = {"read": len(rows) + sum(counts.values()), "distinct": len(table)}
    table.attrs = {
        "kind": "mail" if is_mail else "text",
        "counts": totals | {"copies": len(rows) - len(table)} | counts,
        "skipped": {
            reason: sorted(_format_name(*row[:2]) for row in documents[reason])[:MAX_SKIPPED_NAMES]
            for reason in SKIP_REASONS
        },
    }
    return table


def _parse_items(items: list[SourceItem], encoding: str | None) -> tuple[list[Any], list[str]]:
    """Return the items with their bytes replaced by parsed fields, and any encoding warnings."""
    results = []
    with warnings.catch_warnings(record=True, action="always") as log:
        for name, number, kind, data in items:
            message = ParsedMessage("")
            try:
                if kind == "mail":
                    message = parse_message(data, encoding, name)
                elif kind == "text":
                    message = ParsedMessage(normalize_newlines(decode_text(data, encoding, name)))
            except ValueError:
                kind = "unreadable"
            # A plain tuple is pickled several times faster than a named one.
            results.append((name, number, "discarded" if message.discarded else kind, (*message,)))
    return results, [str(item.message) for item in log if item.category is EncodingGuessWarning]


def _merge_copies(rows: list[Row], is_mail: bool) -> pd.DataFrame:
    """Merge the copies of each message into the first. Equal texts may have different authors."""
    groups = defaultdict(list)
    for index, (name, number, message) in enumerate(rows):
        identity = message.sender, message.date, message.subject, message.body
        groups[identity if is_mail else index].append((_format_name(name, number), message))
    table = pd.DataFrame([group[0][1] for group in groups.values()])
    table["document"] = [group[0][0] for group in groups.values()]
    table["copies"] = [len(group) for group in groups.values()]
    table["recipients"] = [
        tuple(dict.fromkeys(chain.from_iterable(message.recipients for _, message in group)))
        for group in groups.values()
    ]
    table["date"] = pd.to_datetime(table["date"].astype(float), unit="s", utc=True)
    return table[COLUMNS]


def _format_name(name: str, number: int) -> str:
    return f"{name}#{number}" if number else name


def _describe_empty_input(path: Path, counts: dict[str, int]) -> str:
    if not any(counts.values()):
        return f"{path} is empty. Name a directory, archive or file that holds mail or plain texts."
    return (
        f"{path} holds no readable mail or plain text ({counts['unreadable']} damaged, "
        f"{counts['oversized']} over {MAX_ITEM_BYTES // 2**20} MB, {counts['discarded']} deleted "
        f"or spam, {counts['other']} of another kind). Name a directory, a .zip or .tar.gz, "
        "an mbox, or a CSV file with the columns file and message."
    )
