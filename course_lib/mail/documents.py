"""Apply all the cleaning steps in order, and return the tokens of each message."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from course_lib.mail import cleaning
from course_lib.mail.chunks import map_chunks
from course_lib.text import ENGLISH_STOP_WORDS, FRENCH_STOP_WORDS, Corpus
lazy from course_lib.mail.names import SMALL_TALK, personal_names
lazy from course_lib.mail.repeats import drop_boilerplate, drop_repeats

MIN_ORIGINAL_TOKENS = 25  # a shorter message, such as "See below.", is about what it quotes


class CleanedMail(NamedTuple):
    """A document for each message, and the stop words to use with them."""

    documents: Corpus
    stop_words: frozenset[str]


def clean_mail(messages: pd.DataFrame, progress: bool = False) -> CleanedMail:
    """Return each message of `read_mail` as its subject followed by its cleaned body.

    Stop words are listed but not removed, because collocations depend on adjacent tokens.
    A plain text loses only its markup and links.
    """
    texts, label = messages["body"].tolist(), "Cleaning" if progress else None
    if messages.attrs.get("kind") == "text":
        corpus = Corpus.concatenate(map_chunks(_tokenize_texts, texts, len, label))
        return CleanedMail(corpus, _select_stop_words(corpus))
    # Workers start on the bodies immediately, while this process tokenises the subjects.
    prefixes = (text[: cleaning.MAX_MARKUP_LENGTH] for text in texts)
    chunks = map_chunks(_tokenize_bodies, prefixes, len, label)
    subjects = [cleaning.strip_subject(subject) for subject in messages["subject"].tolist()]
    titles = Corpus.from_texts(map(cache(cleaning.strip_addresses), subjects))
    bodies = Corpus.concatenate(chunks)
    with ThreadPoolExecutor(1) as pool:  # NumPy releases the GIL while it sorts
        names = pool.submit(personal_names, bodies, messages)
        stop_words = _select_stop_words(bodies) | SMALL_TALK
        bodies = drop_boilerplate(bodies, [subject.lower() for subject in subjects])
        originals = drop_repeats(bodies, messages["date"])
    stop_words |= names.result()
    is_short = originals.lengths < MIN_ORIGINAL_TOKENS
    parts = Corpus.concatenate([titles, originals, bodies.take(np.flatnonzero(is_short))])
    del bodies, originals
    # Interleave each title with its body, then remove the document boundary between the two.
    rows = np.arange(len(messages))
    body_rows = len(rows) + np.where(is_short, len(rows) + is_short.cumsum() - 1, rows)
    parts = parts.take(np.column_stack([rows, body_rows]).ravel())
    return CleanedMail(Corpus(parts.ids, parts.offsets[::2], parts.vocabulary), stop_words)


def _tokenize_bodies(bodies: list[str]) -> Corpus:
    return Corpus.from_texts(map(cleaning.clean_text, bodies))


def _tokenize_texts(texts: list[str]) -> Corpus:
    return Corpus.from_texts(map(cleaning.strip_markdown, texts))


def _select_stop_words(corpus: Corpus) -> frozenset[str]:
    """Return the stop list of each language that is frequent in `corpus`.

    Using both lists would remove "car" and "son" from English, and "but" and "as" from French.
    """
    frequencies = np.bincount(corpus.ids, minlength=len(corpus.vocabulary))
    # Shorter words are no evidence of a language: "ai" and "eu" are French stop words.
    english_count, french_count = (
        frequencies[corpus.mask_vocabulary([word for word in words if len(word) > 2])].sum()
        for words in (ENGLISH_STOP_WORDS, FRENCH_STOP_WORDS)
    )
    if 5 * french_count <= english_count:
        return ENGLISH_STOP_WORDS
    return FRENCH_STOP_WORDS | (ENGLISH_STOP_WORDS if 5 * english_count >= french_count else set())
