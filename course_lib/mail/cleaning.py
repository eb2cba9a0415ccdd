"""Remove markup, headers and addresses from the text of one message (lesson 27).

Most patterns start with a literal character, which `re` searches for quickly.
"""

import re
import string
import textwrap

from selectolax.lexbor import LexborHTMLParser

# The subject of a message shows near its start, and long messages must not dominate the weights.
MAX_TEXT_LENGTH, MAX_MARKUP_LENGTH = 2500, 40_000

HTML_TAG = re.compile(r"<(?:html|body|br|p|div|font|table|td|span|img|a href|/[abip])\b[^@]", re.I)
BLOCK_TAGS = "br, p, div, tr, td, th, li, h1, h2, h3, h4, h5, h6, blockquote"
QUOTED_PRINTABLE = re.compile(r"=(?:20|09|3D)")
ESCAPE = re.compile(r"=(?:\n|[0-9A-F]{2})")
PLACEHOLDER = re.compile(r"\[(?:image|cid:|\[alternative)[^\]\n]{0,80}\]+", re.I)

QUOTE_MARKS = re.compile(r"\n[ \t]*[>|][>| \t]*")
FIELD = (
    r"from|sent|sent by|to|cc|bcc|date|subject|importance|reply-to|return-path"
    r"|message-id|mime-version|content-[\w-]+|x-[\w-]+|de|à|envoyé|objet"
)
FORWARDING = re.compile(
    rf"""\n[ \t]*+(?:
        (?:to|cc|bcc):.*(?:(?<=[,; ])\n.*[,;@].*)*            # a list of people, perhaps wrapped
      | received:.*(?:(?:(?<=[ ])\n\S|\n(?:[ \t]+\S|by[ ]|with[ ]|id[ ]|\()).*)*
      | (?:{FIELD})[ ]?:.*
      | -{{2,}}+[ ]?forwarded[ ]by.*(?:(?<!-)\n.*-)?
      | -{{2,}}+[ ]?[^\W\d_].{{0,60}}--[ \t]*$                # -----Original Message-----
      | (?:on|le)[ ].{{0,200}}(?:\n.{{0,100}})?(?:wrote|écrit)[ ]?:[ \t]*$
      | begin[ ]forwarded[ ]message:
      | please[ ]respond[ ]to[ ].{{0,60}}$
    )""",
    re.I | re.M | re.X,
)
# Lotus Notes opens a quoted message with its author and a time stamp, on one line or two.
TIMESTAMP = re.compile(r"/\d\d/\d{2,4} +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{3})?[ \t]*$", re.M)
SIGNATURE = re.compile(r"\n-- ?\n(?:[ \t]*+\S.*\n?){1,12}")
SUBJECT_PREFIX = re.compile(r"(?:\s*(?:(?:re|fwd?|tr|aw)\s?:|\[[^\]]{0,40}\]))*\s*", re.I)

# From the first sign that a word is an address, a link or a file name, to the end of that word.
ADDRESS_END = re.compile(
    r"[@\\:./](?:(?<=[@\\])|(?<=:)//|(?<=\.)(?:[a-z]{2}|[A-Z]{3}\b)|(?<=/)\w++/)\S*"
)
SPELLED_ADDRESS_END = re.compile(r" at [\w-]++\.[a-z]\S*")
# Front matter, the target of a link, a code fence, a bare URL, and the domain of an address.
MARKDOWN = re.compile(
    r"\A(---|\+\+\+)\n(?=[\w-]+ ?[:=])(?s:.*?)\n\1$|\]\([^()\n]*\)|^```.*|(?:https?://|www\.)\S+|@[\w-]+\.\S+",
    re.M,
)
WORD_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


def clean_text(text: str) -> str:
    """Apply every step below, and return at most `MAX_TEXT_LENGTH` characters."""
    prefix = strip_markup(text[:MAX_MARKUP_LENGTH])[: 2 * MAX_TEXT_LENGTH]
    prose = strip_addresses(strip_forwarding(strip_signature(strip_quote_marks(prefix))))
    return (
        prose if len(prose) <= MAX_TEXT_LENGTH else prose[:MAX_TEXT_LENGTH].rstrip(WORD_CHARACTERS)
    )


def strip_markup(text: str) -> str:
    """Remove HTML, [IMAGE] marks, and the =20 of undecoded quoted-printable text."""
    if QUOTED_PRINTABLE.search(text):
        text = ESCAPE.sub(lambda escape: "" if escape[0] == "=\n" else " ", text)
    text = convert_html(text) if HTML_TAG.search(text) else text.replace("&nbsp;", " ")
    return PLACEHOLDER.sub(" ", text)


def strip_markdown(text: str) -> str:
    """Remove front matter, link targets and HTML from a plain text."""
    return strip_markup(MARKDOWN.sub(" ", text))


def convert_html(html: str) -> str:
    """Return the visible text, with a line for each block, and "> " before each quoted line."""
    tree = LexborHTMLParser(html)
    tree.strip_tags(["head", "style", "script"])
    for node in tree.css(BLOCK_TAGS):
        node.insert_before("\n")
        node.insert_after("\n")
    for node in tree.css("blockquote:not(blockquote *)"):
        node.replace_with(textwrap.indent(node.text(), "> "))
    lines = (" ".join(line.split()) for line in tree.text().splitlines())
    return "\n".join(filter(None, lines))


def strip_quote_marks(text: str) -> str:
    """Remove the > that starts a quoted line. `drop_repeats` decides whether its words stay."""
    return QUOTE_MARKS.sub("\n", "\n" + text)[1:]


def strip_signature(text: str) -> str:
    """Remove the lines that follow a "-- " line. `drop_boilerplate` finds unmarked signatures."""
    return SIGNATURE.sub("\n", text)


def strip_forwarding(text: str) -> str:
    """Remove the headers that introduce a quoted or forwarded message. Its text stays."""
    *parts, rest = TIMESTAMP.split(text)
    text = "".join(map(strip_author, parts)) + rest
    return FORWARDING.sub("", "\n" + text)[1:]


def strip_addresses(text: str) -> str:
    """Remove mail addresses (jo@example.org, jo at example.org), links and file names."""
    for pattern in (SPELLED_ADDRESS_END, ADDRESS_END):
        *parts, rest = pattern.split(text)
        text = "".join(part.rstrip(WORD_CHARACTERS) for part in parts) + rest
    return text


def strip_subject(subject: str) -> str:
    """Remove Re:, Fwd: and a mailing list's [tag], so that a whole thread has one subject."""
    return SUBJECT_PREFIX.sub("", subject, count=1)


def strip_author(text: str) -> str:
    """Remove the last line of `text`, which held a timestamp, and an author's name above it."""
    earlier, _, line = text.rpartition("\n")
    if line.strip().isdigit():
        above, _, name = earlier.rpartition("\n")
        return above if len(name.split()) <= 6 else earlier
    return earlier if len(line) <= 120 else text
