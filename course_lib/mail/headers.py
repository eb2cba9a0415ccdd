"""Parse the values of headers: encoded words, addresses and dates. Malformed values never raise."""

import re
import sys
import time
from collections.abc import Callable, Mapping
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses, parsedate_to_datetime
from functools import lru_cache

type Decoder = Callable[[bytes, str | None], str]  # takes the data and its charset label

ADDRESS = re.compile(r'(?:"[^"]+"|[^\s@,;:<>()\[\]"]+)@[\w-]+(?:\.[\w-]+)*')
# List archives obfuscate addresses as "jo at x.org" or, irreversibly, as "jo @end|ng |rom x@org".
SPELLED_AT_SIGN = re.compile(r" at (?=[\w-]+\.\w)")
OBFUSCATED_SENDER = re.compile(r"(\S+ (?:@end\|ng \|rom|m@\S+ o\S\S) \S+)(?: \((.*)\))?")
MISSING_COMMA = re.compile(r"(@[\w.-]+) (?=[^\s<(@]+@)")
EMPTY_GROUP = re.compile(r"[^:]*: ?;?")
# An unset clock gives the year 1, 1970 or the start of 1980. Python parses "0001" as 2001.
MIN_TIMESTAMP, MAX_FUTURE_SECONDS = 315_619_200, 365 * 86_400
ZERO_PADDED_YEAR = re.compile(r" 00(?<=[a-z] 00)\d\d ")


def decode_words(value: str, decode: Decoder) -> str:
    """Decode the =?utf-8?q?encoded_words?= in `value`."""
    try:
        parts = decode_header(value[:2000] if "=?" in value else value)
        return "".join(_decode_word(data, label, decode) for data, label in parts)
    except HeaderParseError:
        return value


def _decode_word(data: bytes | str, label: str | None, decode: Decoder) -> str:
    if isinstance(data, str):
        return data
    if label is None:  # `decode_header` returns the text between encoded words in this codec
        return data.decode("raw-unicode-escape", "replace")
    return decode(data, label)


@lru_cache(maxsize=2048)
def parse_addresses(value: str) -> list[tuple[str, str]]:
    """Return (display name, lower-case address) pairs. An invalid entry has the address ""."""
    # Without quotes or comments every comma separates, so entries can be cached one by one.
    entries = [value] if '"' in value or "(" in value else value.split(",")
    return [pair for entry in entries for pair in _parse_entries(entry.strip())]


@lru_cache(maxsize=2**15)
def _parse_entries(value: str) -> list[tuple[str, str]]:
    if ADDRESS.fullmatch(value):
        pairs = [("", value)]
    elif not value or EMPTY_GROUP.fullmatch(value):
        return []
    else:
        value = MISSING_COMMA.sub(r"\1, ", SPELLED_AT_SIGN.sub("@", value))
        pairs = [pair for pair in getaddresses([value], strict=False) if any(pair)] or [("", "")]
    results = []
    for name, text in pairs:
        # An unclosed quotation mark makes one invalid entry of all the addresses that follow it.
        if not ADDRESS.fullmatch(text := text.lower().strip("'.")):
            results.append(("", ""))
        results += [(name, sys.intern(address)) for address in ADDRESS.findall(text[:500])]
    return results


def parse_sender(headers: Mapping[str, str], decode: Decoder) -> tuple[str, str]:
    """Return the author's display name and address, even if a list has rewritten From."""
    value = headers.get("x-original-from") or headers.get("from", "")
    if obfuscated := OBFUSCATED_SENDER.fullmatch(value):
        return decode_words(obfuscated[2] or "", decode), obfuscated[1].lower()
    name, address = next((pair for pair in parse_addresses(value) if pair[1]), ("", ""))
    name = decode_words(name, decode)
    author, via, _ = name.replace("(via ", "via ").partition(" via ")
    author = author.strip("\"' ")
    if not author or not (via or f":{address}>" in headers.get("list-post", "").lower()):
        return name.strip("\"' "), address
    # The list has put its own address in From. It usually moves the author's to Reply-To or Cc.
    for field in ("reply-to", "cc"):
        for other_name, other_address in parse_addresses(headers.get(field, "")):
            if decode_words(other_name, decode) == author and other_address != address:
                return author, other_address
    return author, f"{author.lower()} via {address}"


def parse_timestamp(value: str) -> float | None:
    """Return the seconds since 1970, or None if the date is missing or implausible."""
    try:
        date = parsedate_to_datetime(value)
    except ValueError, OverflowError:
        return None
    timestamp = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    is_plausible = MIN_TIMESTAMP < timestamp < time.time() + MAX_FUTURE_SECONDS
    return timestamp if is_plausible and not ZERO_PADDED_YEAR.search(value) else None
