"""Parse the bytes of one message into a record."""

import quopri
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from email import message_from_bytes
from email.message import Message
from email.parser import HeaderParser
from functools import lru_cache, partial
from typing import NamedTuple, cast

import webencodings

from course_lib.files import decode_text
from course_lib.mail.cleaning import convert_html
from course_lib.mail.headers import decode_words, parse_addresses, parse_sender, parse_timestamp

UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)
ASCII_LABELS = (None, "us-ascii", "utf-8", "iso-8859-1")
NON_HEADER_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]++:|\Z)")
LATER_HEADER = re.compile(rb"\n(?:from|to|cc|date|mime-version|content-type|x-[\w-]+):", re.I)
MIME_FIELDS = ("content-type", "content-transfer-encoding", "content-disposition")
RECIPIENT_FIELDS = ("to", "cc", "bcc")
READABLE_TYPES = ("text/plain", "text/html", "multipart/", "message/")
# How Thunderbird, Gmail, IMAP servers and spam filters mark a message as deleted or as spam.
DISCARD_MARKS = (
    ("x-mozilla-status", re.compile(r"^[0-9a-f]{3}[89a-f]$", re.I)),
    ("x-gmail-labels", re.compile(r"(?:^|,) ?(?:Spam|Trash)(?:,|$)")),
    ("x-status", re.compile("D")),
    ("x-spam-flag", re.compile("^yes", re.I)),
)
USED_FIELDS = ["from", "date", "subject", "message-id", "in-reply-to", "references", "reply-to"]
USED_FIELDS += ["list-post", "x-original-from", *MIME_FIELDS, *RECIPIENT_FIELDS]
USED_FIELDS += dict(DISCARD_MARKS)
# `HeaderParser` gives the same values, and takes ten times as long.
USED_FIELD = re.compile(rf"\n({'|'.join(USED_FIELDS)}):(.*+(?:\n[ \t].*+)*+)", re.I | re.A)
MESSAGE_ID = re.compile(r"<[^<>\s]+>")


class ParsedMessage(NamedTuple):
    """The fields of one message. A plain text has only a body."""

    body: str
    sender: str = ""
    sender_name: str = ""
    recipients: tuple[str, ...] = ()
    date: float | None = None
    subject: str = ""
    message_id: str = ""
    in_reply_to: str = ""
    damaged: bool = False
    bad_addresses: int = 0
    discarded: bool = False


def parse_message(raw: bytes, encoding: str | None = None, name: str = "raw") -> ParsedMessage:
    """Return the addresses, date, subject and text of a message, without its attachments.

    `encoding` applies to text that is not Unicode and names no charset. Warnings cite `name`.
    """
    if not isinstance(raw, bytes):
        raise ValueError(f"raw must be bytes, not {type(raw).__name__}. Pass text.encode().")
    decode = partial(_decode_bytes, encoding=encoding, name=name)
    head, content, is_damaged = _split_head(raw)
    if not (headers := _parse_headers(decode(head, None))):
        raise ValueError(f"{name} is not a message: it has no headers, such as From and Subject.")
    mime_head = "".join(f"{key}: {headers[key]}\n" for key in MIME_FIELDS if key in headers)
    try:
        if simple_part := _parse_simple_part(mime_head):
            charset, is_quoted_printable = simple_part
            body = decode(quopri.decodestring(content) if is_quoted_printable else content, charset)
        else:
            message = message_from_bytes(f"{mime_head}\n".encode() + content)
            body = _extract_text(message, decode)
            is_damaged |= any(part.defects for part in message.walk())
        sender_name, sender = parse_sender(headers, decode)
        address_lists = dict.fromkeys(headers.get(key, "") for key in RECIPIENT_FIELDS)
        recipients = [pair[1] for value in address_lists for pair in parse_addresses(value)]
    except RecursionError:
        raise ValueError(f"The parts or comments of {name} are nested too deeply.") from None
    parent_ids = MESSAGE_ID.findall(headers.get("in-reply-to") or headers.get("references", ""))
    return ParsedMessage(
        body=normalize_newlines(body),
        sender=sender,
        sender_name=sender_name,
        recipients=tuple(dict.fromkeys(filter(None, recipients))),
        date=parse_timestamp(headers.get("date", "")),
        subject=decode_words(headers.get("subject", ""), decode),
        message_id="".join(MESSAGE_ID.findall(headers.get("message-id", ""))[:1]),
        in_reply_to="".join(parent_ids[-1:]),
        damaged=is_damaged,
        bad_addresses=recipients.count("") + ("from" in headers and not sender),
        discarded=any(key in headers and mark.search(headers[key]) for key, mark in DISCARD_MARKS),
    )


def normalize_newlines(text: str) -> str:
    # Searching for one character is many times faster than searching for two.
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()


def _split_head(raw: bytes) -> tuple[bytes, bytes, bool]:
    """Return the header block, the content, and whether the block had a line that is no header.

    Parsers end the headers at such a line. If headers follow it, it is indented instead.
    """
    raw = decode_text(raw).encode() if raw.startswith(UTF16_MARKS) else raw.removeprefix(BOM_UTF8)
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head, separator, content = (b"\n" + raw.lstrip()).partition(b"\n\n")
    if not (non_header := NON_HEADER_LINE.search(head)):
        return head[1:], content, False
    if separator and LATER_HEADER.search(head, non_header.end()):
        return NON_HEADER_LINE.sub(b"\n ", head)[1:], content, True
    return head[1 : non_header.start()], head[non_header.end() :] + separator + content, True


def _parse_headers(head: str) -> dict[str, str]:
    """Map lower-case field names to unfolded values, in which encoded words are still encoded."""
    headers: dict[str, str] = {}
    for key, value in USED_FIELD.findall(f"\n{head}"):
        if (key := key.lower()) not in headers:
            headers[key] = " ".join(value.split())
        elif key in RECIPIENT_FIELDS:
            headers[key] = " ".join(f"{headers[key]}, {value}".split())
    return headers


@lru_cache(maxsize=256)
def _parse_simple_part(mime_head: str) -> tuple[str | None, bool] | None:
    """For plain text, which needs no MIME parser, return (charset label, is quoted-printable)."""
    part = HeaderParser().parsestr(mime_head)
    transfer = part.get("content-transfer-encoding", "7bit").lower()
    is_plain = part.get_content_type() == "text/plain" and not _is_attachment(part)
    if is_plain and transfer in ("7bit", "8bit", "quoted-printable"):
        return part.get_content_charset(), transfer == "quoted-printable"
    return None


def _decode_bytes(data: bytes, label: str | None, encoding: str | None, name: str) -> str:
    """Decode `data` as a browser reads the charset `label`, except that valid UTF-8 always wins."""
    if label in ASCII_LABELS and data.isascii():  # the usual case, which needs no codec lookup
        return data.decode()
    is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    if not is_utf8 and (charset := webencodings.lookup(label or "")):
        return webencodings.decode(data, charset)[0]
    return decode_text(data, None if data.isascii() else encoding, name)


def _is_attachment(part: Message) -> bool:
    disposition = part.get_content_disposition()
    return disposition == "attachment" or (disposition != "inline" and bool(part.get_filename()))


def _extract_text(part: Message, decode: Callable[..., str]) -> str:
    """Return the text of all parts except attachments. Of alternatives, use the first with text."""
    content_type = part.get_content_type()
    if _is_attachment(part) or not content_type.startswith(READABLE_TYPES):
        return ""
    if part.is_multipart():
        children = cast(list[Message], part.get_payload())
        texts = [text for child in children if (text := _extract_text(child, decode).strip())]
        return "\n\n".join(texts[:1] if content_type == "multipart/alternative" else texts)
    # `email` does not decode the payload if this header has a comment, as in "base64 (comment)".
    if transfer := re.search(r"[\w-]+", str(part.get("content-transfer-encoding", ""))):
        part.replace_header("content-transfer-encoding", transfer[0])
    text = decode(part.get_payload(decode=True), part.get_content_charset())
    return convert_html(text) if content_type == "text/html" else text
