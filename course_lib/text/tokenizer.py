"""Split text into word tokens and n-grams (lessons 04 and 06)."""

import re
import unicodedata
from collections.abc import Iterable

from course_lib.validation import validate_integer

ELIDED = r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)(?=')"
# Not \w+, which would cut a Hindi or Arabic word at each of its vowel marks.
WORD = r"\w[^ ']*(?:'\w[^ ']*)*"
TOKEN = re.compile(f"{ELIDED}|{WORD}")


def tokenize(text: str) -> list[str]:
    r"""The words of a text, in lower case. A word is a run of letters and digits, in any script.

    accents       are kept, however they were typed: été, cœur; the ligature in ﬁn is spelt out
    apostrophes   ’ is read as ', and stays inside a word: don't, nation's, aujourd'hui
    elision       is cut off as a token of its own: l'eau → l, eau; qu'il → qu, il
    punctuation   separates, as do hyphens, underscores and quotes round a word
    numbers       are dropped unless they hold a letter: 1790 goes, 30th and mp3 stay
    soft hyphens  and other invisible characters are ignored

    Chinese, Japanese and Thai put no spaces between words, so a whole phrase becomes one token.

    On ordinary English or French text, all this comes down to:

        words = re.findall(ELIDED + r"|[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))
        [word for word in words if any(character.isalpha() for character in word)]
    """
    if not isinstance(text, str):
        raise ValueError(
            f"text must be one string, not {type(text).__name__}. "
            "Call tokenize on each text, and drop missing values."
        )
    words = TOKEN.findall(unicodedata.normalize("NFC", text.translate(_TRANSLATION).lower()))
    return [word for word in words if word.isalpha() or any(map(str.isalpha, word))]


def ngrams[T](tokens: Iterable[T], n: int) -> list[tuple[T, ...]]:
    """Return every run of n consecutive tokens. For character n-grams, pass `list(word)`."""
    validate_integer("n", n)
    if isinstance(tokens, str):
        raise ValueError("tokens must be a list, not one string. Use tokenize(text) or list(text).")
    sequence = tuple(tokens)
    return [sequence[start : start + n] for start in range(len(sequence) - n + 1)]


def _normalize_character(character: str) -> str:
    """Decompose a letter, mark or digit (NFKD). Map a separator to a space."""
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in "'’":
        return "'"
    if (category == "Cf" and name != "ZERO WIDTH SPACE") or "VARIATION SELECTOR" in name:
        return ""  # invisible
    if not category.startswith(("L", "M", "N")):
        return " "
    parts = unicodedata.normalize("NFKD", character)
    return character if parts == character else "".join(map(_normalize_character, parts))


class _TranslationTable(dict[int, str]):
    """A table for `str.translate` that computes each entry on first use."""

    def __missing__(self, code: int) -> str:
        self[code] = _normalize_character(chr(code))
        return self[code]


_TRANSLATION = _TranslationTable()
# The same for UTF-8. Bytes from 128 up are parts of multi-byte characters, and are unchanged.
BYTE_TRANSLATION = bytes(range(128)).decode().translate(_TRANSLATION).lower().encode()
BYTE_TRANSLATION += bytes(range(128, 256))
