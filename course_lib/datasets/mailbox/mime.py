"""Serialise a message as an mbox entry.

The `email` package would do this, but how it folds and encodes differs between Python versions.
"""

import base64
import html
import quopri
from email.utils import format_datetime

from course_lib.datasets.mailbox.company import Person
from course_lib.datasets.mailbox.generator import Message

# Body formats, each repeated in proportion to its probability.
FORMS = ["plain"] * 12 + ["html"] * 3 + ["quoted-printable"] * 2 + ["base64", "attachment"]
LABEL = "Generated for the course. The firm, its people and this text are fictional."
PAGE = "<html><head><style>p {margin: 0; color: navy}</style></head><body>\n%s\n</body></html>"
PARAGRAPH = '<p class="Normal"><font face="Arial" size="2">%s&nbsp;</font></p>'
ATTACHMENT = b"item,quarter,amount\n" + b"unread attachment,1,250\n" * 8


def format_mbox_entry(message: Message, form: str, number: int) -> bytes:
    """`form` is one of FORMS, or "damaged". `number` makes the Message-ID."""
    first, *copied = message.recipients
    headers = [
        f"From {message.sender.address} {message.date.ctime()}",
        f"Message-ID: <{number}@generated.example>",
        f"X-Generated: {LABEL}",
        f"Date: {format_datetime(message.date)}",
        f"From: {_format_address(message.sender)}",
        f"To: {_format_address(first)}",
        *(["Cc: " + ",\n\t".join(map(_format_address, copied))] if copied else []),
        f"Subject: {_encode_header(message.subject)}",
        *(["and the rest of a subject that lost its indent"] if form == "damaged" else []),
        "MIME-Version: 1.0",
    ]
    content = _encode_body(message.body + "\n", form).replace(b"\nFrom ", b"\n>From ")
    return "\n".join(headers).encode("ascii") + b"\n" + content + b"\n"


def _encode_body(text: str, form: str) -> bytes:
    if form == "html":
        paragraphs = (html.escape(part).replace("\n", "<br>\n") for part in text.split("\n\n"))
        page = PAGE % "\n".join(PARAGRAPH % paragraph for paragraph in paragraphs)
        return _format_part("text/html; charset=utf-8", "8bit", page.encode() + b"\n")
    if form == "quoted-printable":
        data = quopri.encodestring(text.encode("latin-1"))
        return _format_part("text/plain; charset=iso-8859-1", form, data)
    if form == "base64":
        return _format_part("text/plain; charset=utf-8", form, base64.encodebytes(text.encode()))
    plain = _format_part("text/plain; charset=utf-8", "8bit", text.encode())
    if form != "attachment":
        return plain
    file = b'Content-Disposition: attachment; filename="figures.csv"\n'
    file += _format_part("text/csv", "base64", base64.encodebytes(ATTACHMENT))
    parts = b"--=_part\n%s\n--=_part\n%s\n--=_part--\n" % (plain, file)
    return _format_part('multipart/mixed; boundary="=_part"', "8bit", parts)


def _format_part(content_type: str, encoding: str, data: bytes) -> bytes:
    headers = f"Content-Type: {content_type}\nContent-Transfer-Encoding: {encoding}\n\n"
    return headers.encode() + data


def _format_address(person: Person) -> str:
    return f"{_encode_header(person.name)} <{person.address}>"


def _encode_header(text: str) -> str:
    """Encode non-ASCII text as an RFC 2047 encoded word."""
    return text if text.isascii() else f"=?utf-8?b?{base64.b64encode(text.encode()).decode()}?="
