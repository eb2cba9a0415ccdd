"""Documents as arrays of integer token ids, so that NumPy can count them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from course_lib.text.packing import count_rows, factorize_words
from course_lib.text.tokenizer import BYTE_TRANSLATION, tokenize
from course_lib.validation import validate_integer

# Processing about this many tokens at a time bounds the size of temporary arrays.
BLOCK_TOKENS = 2**21
TOKEN_LIST_TYPES = (list, tuple, np.ndarray)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Document d is `vocabulary[ids[offsets[d] : offsets[d + 1]]]`. Iterating gives token lists.

    "to be", "or not to be"  →  vocabulary  be not or to   (always sorted)
                                ids         3 0 2 1 3 0
                                offsets     0 2 6
    """

    ids: np.ndarray
    offsets: np.ndarray
    vocabulary: np.ndarray

    @staticmethod
    def from_documents(documents: Any) -> Corpus:
        """Build from texts or from token lists, according to the type of the first document."""
        if isinstance(documents, Corpus):
            return documents
        rest = _iterate_documents(documents, object)
        first = list(islice(rest, 1))
        is_tokenized = first and isinstance(first[0], TOKEN_LIST_TYPES)
        return (Corpus.from_tokens if is_tokenized else Corpus.from_texts)(chain(first, rest))

    @staticmethod
    def from_tokens(token_lists: Any) -> Corpus:
        """Build from one list of strings for each document. Tokens are not normalized."""
        if isinstance(token_lists, Corpus):
            return token_lists
        ids_by_word: dict[str, int] = defaultdict(count().__next__)
        ids, lengths = bytearray(), list[int]()
        message = "Row {} of documents has a token that is not a string. Pass lists of strings."
        for tokens in _iterate_documents(token_lists, TOKEN_LIST_TYPES):
            try:
                ids += np.fromiter(
                    map(ids_by_word.__getitem__, tokens), np.int32, len(tokens)
                ).tobytes()
            except TypeError:
                raise ValueError(message.format(len(lengths))) from None
            lengths.append(len(tokens))
        part = np.frombuffer(ids, np.int32), np.array(lengths, int)
        for token, token_id in ids_by_word.items():
            if not isinstance(token, str):
                rows = np.repeat(np.arange(len(lengths)), lengths)
                raise ValueError(message.format(rows[part[0] == token_id][0]))
        return Corpus.from_ids([part], list(ids_by_word))

    @staticmethod
    def from_texts(texts: Iterable[str]) -> Corpus:
        """Equal to `from_tokens(map(tokenize, texts))`, but tokenizes each distinct word once."""
        ids_by_word: dict[bytes, int] = defaultdict(count().__next__)
        parts = []
        for batch in _encode_batches(texts):
            # No token spans an ASCII separator, so the words between them are independent.
            starts, ids, words = factorize_words(b" ".join(batch).translate(BYTE_TRANSLATION))
            text_offsets = _compute_offsets([len(text) + 1 for text in batch])
            word_ids = np.fromiter(map(ids_by_word.__getitem__, words), np.int32)
            parts.append((word_ids[ids], np.searchsorted(starts, text_offsets)))
        tokenized = [tokenize(word.decode("utf-8", "surrogatepass")) for word in ids_by_word]
        flat, lengths = list(chain.from_iterable(tokenized)), np.fromiter(map(len, tokenized), int)
        word_tokens = Corpus.from_ids([(np.arange(len(flat)), lengths)], flat)
        for index, (ids, offsets) in enumerate(parts):
            tokens = word_tokens.take(ids)
            parts[index] = tokens.ids, np.diff(tokens.offsets[offsets])
        ids, lengths = map(np.concatenate, zip(*parts))
        return Corpus(ids, _compute_offsets(lengths), word_tokens.vocabulary)

    @staticmethod
    def from_ids(parts: list[tuple[np.ndarray, np.ndarray]], words: list[str]) -> Corpus:
        """Build from (ids, document lengths) parts. Ids index `words`, which may be unsorted."""
        ids, lengths = map(np.concatenate, zip(*parts))
        vocabulary = sorted(dict.fromkeys(map(str, words)))
        ids_by_word = dict(zip(vocabulary, count()))
        new_ids = np.fromiter(map(ids_by_word.__getitem__, words), np.int32)
        return Corpus(new_ids[ids], _compute_offsets(lengths), np.array(vocabulary, dtype=object))

    @staticmethod
    def concatenate(corpora: Iterable[Corpus]) -> Corpus:
        """Join corpora that have different vocabularies."""
        parts = [(np.empty(0, np.int32), np.empty(0, np.int64))]
        words: list[str] = []
        for corpus in corpora:
            parts.append((corpus.ids + len(words), corpus.lengths))
            words.extend(corpus.vocabulary)
        return Corpus.from_ids(parts, words)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        for start, stop in pairwise(self.offsets.tolist()):
            yield self.vocabulary[self.ids[start:stop]].tolist()

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each document."""
        return np.diff(self.offsets)

    def take(self, rows: np.ndarray) -> Corpus:
        """Select documents by index. The vocabulary is unchanged."""
        lengths = self.lengths.take(rows)
        offsets = _compute_offsets(lengths)
        positions = np.repeat(self.offsets[:-1].take(rows) - offsets[:-1], lengths)
        positions += np.arange(len(positions))
        return Corpus(self.ids.take(positions), offsets, self.vocabulary)

    def iterate_blocks(self) -> Iterator[Corpus]:
        """Yield consecutive whole documents, about `BLOCK_TOKENS` tokens at a time."""
        splits = np.flatnonzero(np.diff(self.offsets[:-1] // BLOCK_TOKENS)) + 1
        for first, last in pairwise([0, *splits, len(self)]):
            offsets = self.offsets[first : last + 1]
            yield Corpus(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0], self.vocabulary)

    def mask_vocabulary(self, words: Collection[str]) -> np.ndarray:
        """Return a mask of the vocabulary entries that are in `words`."""
        return np.fromiter(map(frozenset(words).__contains__, self.vocabulary), bool)

    def drop_words(self, words: Collection[str]) -> Corpus:
        """Remove every occurrence of `words`. The other words keep their ids."""
        return self.drop(self.mask_vocabulary(words)[self.ids]) if words else self

    def drop(self, mask: np.ndarray) -> Corpus:
        """Remove the tokens where `mask` is true."""
        offsets = self.offsets - np.searchsorted(np.flatnonzero(mask), self.offsets)
        return Corpus(self.ids[~mask], offsets, self.vocabulary)

    def mask_ngram_starts(self, n: int) -> np.ndarray:
        """Return a mask of the tokens that start an n-gram within their document."""
        validate_integer("n", n)
        ngram_counts = np.maximum(self.lengths - (n - 1), 0)
        run_lengths = np.column_stack([ngram_counts, self.lengths - ngram_counts])
        return np.repeat(np.tile([True, False], len(self)), run_lengths.ravel())

    def ngrams(self, n: int) -> np.ndarray:
        """Return every n-gram as a row of n ids, in order. None crosses a document boundary."""
        is_start = self.mask_ngram_starts(n)
        rows = np.empty((np.count_nonzero(is_start), n), np.int32, order="F")
        for column in range(n if len(rows) else 0):
            rows[:, column] = self.ids[column:][is_start[: len(is_start) - column]]
        return rows


def count_terms(documents: Any, n: int = 1) -> Counter[str]:
    """Count each word, or each n-gram joined by spaces. Counts of chunks add up with `+`."""
    corpus = Corpus.from_documents(documents)
    terms, counts = count_rows(corpus.ngrams(n))
    return Counter(dict(zip(decode_terms(terms, corpus.vocabulary), counts.tolist())))


def decode_terms(terms: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """Convert rows of ids to strings, with a space between tokens."""
    names = vocabulary[terms[:, 0]]
    if terms.shape[1] > 1:
        for token in filter(re.compile(r"[\x00-\x20]").search, vocabulary):
            raise ValueError(
                f"Token {token!r} contains a space or a control character, so its n-grams would "
                "be ambiguous. Join its parts with an underscore."
            )
        suffixes = np.append(" " + vocabulary, "")  # PADDING, -1, selects the empty string.
        for column in terms.T[1:]:
            names += suffixes[column]
    return names


def _iterate_documents(documents: Any, expected_type: Any) -> Iterator[Any]:
    """Validate documents in one pass, so that they may come from a generator."""
    if isinstance(documents, str | bytes):
        raise ValueError("documents must be a list, not one string. Pass [text].")
    if isinstance(documents, Mapping):
        raise ValueError("documents must be a list, not a dictionary. Pass its .values().")
    if getattr(documents, "ndim", 1) > 1:
        raise ValueError("documents must be a list, not a table. Pass its column of text.")
    if not isinstance(documents, Iterable):
        raise ValueError(f"documents must be a list, not {type(documents).__name__}.")
    for row, document in enumerate(documents):
        if not isinstance(document, expected_type):
            location = f"Row {row} of documents (counting from 0)"
            if pd.isna(document) is True:
                raise ValueError(f"{location} is missing. Drop it, or use an empty document.")
            remedy = "a list of tokens. Pass [tokenize(text) for text in texts]"
            if expected_type is str:
                remedy = "a string. Pass every document as text"
            raise ValueError(f"{location} has type {type(document).__name__}, not {remedy}.")
        yield document


def _encode_batches(texts: Iterable[str]) -> Iterator[list[bytes]]:
    """Yield the texts as UTF-8, about `BLOCK_TOKENS` bytes at a time."""
    batch, byte_count = [], 0
    for text in _iterate_documents(texts, str):
        batch.append(text.encode("utf-8", "surrogatepass"))
        byte_count += len(batch[-1])
        if byte_count >= BLOCK_TOKENS:
            yield batch
            batch, byte_count = [], 0
    yield batch


def _compute_offsets(lengths: Any) -> np.ndarray:
    return np.cumulative_sum(lengths, dtype=np.int64, include_initial=True)
