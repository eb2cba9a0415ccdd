"""The log-likelihood ratio, and the collocations that it finds (lesson 07)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from course_lib.text.corpus import TOKEN_LIST_TYPES, Corpus
from course_lib.text.packing import count_rows, find_rows
from course_lib.text.stop_words import StopWords, resolve_stop_words
from course_lib.validation import MAX_ABS_VALUE, validate_integer, validate_number

CELL_NAMES = ("k11", "k12", "k21", "k22")


def llr(k11: Any, k12: Any, k21: Any, k22: Any) -> Any:
    """Dunning's log-likelihood ratio, G² = 2 Σ k ln(k / expected), on numbers or arrays.

                 B     not B
        A       k11     k12       expected = row total · column total / N
        not A   k21     k22

    It is 0 when A and B are independent, and grows with positive or negative association.
    """
    k11, k12, k21, k22 = map(_validate_counts, CELL_NAMES, (k11, k12, k21, k22))
    row1, row2, column1, column2 = k11 + k12, k21 + k22, k11 + k21, k12 + k22
    tiny = np.finfo(float).tiny
    N = np.maximum((k11 + k22) + (k12 + k21), tiny)

    def score_cell(k: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        return rel_entr(k, np.maximum(row * column / N, tiny))  # k ln(k / expected); 0 if k is 0

    # Added in this order, a table and its transpose have exactly the same score.
    diagonal = score_cell(k11, row1, column1) + score_cell(k22, row2, column2)
    off_diagonal = score_cell(k12, row1, column2) + score_cell(k21, row2, column1)
    scores = np.where(k11 * k22 == k12 * k21, 0.0, np.maximum(2 * (diagonal + off_diagonal), 0))
    return scores.item() if scores.ndim == 0 else scores


def root_llr(k11: Any, k12: Any, k21: Any, k22: Any) -> Any:
    """√G², negative if k11 is below its expected value."""
    k11, k12, k21, k22 = map(_validate_counts, CELL_NAMES, (k11, k12, k21, k22))
    scores = np.sign(k11 * k22 - k12 * k21) * np.sqrt(llr(k11, k12, k21, k22))
    return scores.item() if scores.ndim == 0 else scores


def bigram_tables(token_lists: Any) -> pd.DataFrame:
    """Return every bigram in alphabetical order, with columns first, second, k11, k12, k21, k22.

    Of all the bigrams, k11 are this pair, k12 have only its first word first, k21 have only its
    second word second, and k22 have neither.
    """
    corpus = Corpus.from_tokens(token_lists)
    pairs, table = _count_tables(corpus, min_count=1)
    return _build_frame(corpus.vocabulary, pairs, **dict(zip(CELL_NAMES, table)))


def collocations(
    token_lists: Any, min_count: int = 2, min_llr: float = 0, stop_words: StopWords = None
) -> pd.DataFrame:
    """Return bigrams more frequent than expected, highest score first: first, second, count, llr.

    Ties are in alphabetical order. A pair with a stop word is omitted, but still counts in the
    other tables: no filter changes a score, or makes distant words adjacent.
    """
    validate_integer("min_count", min_count)
    validate_number("min_llr", min_llr)
    corpus = Corpus.from_tokens(token_lists)
    pairs, (k11, k12, k21, k22) = _count_tables(corpus, min_count)
    scores = llr(k11, k12, k21, k22)
    has_stop_word = corpus.mask_vocabulary(resolve_stop_words(stop_words))[pairs.T].any(axis=0)
    kept = np.flatnonzero((k11 * k22 > k12 * k21) & (scores >= min_llr) & ~has_stop_word)
    order = kept[np.argsort(-scores[kept], kind="stable")]
    return _build_frame(corpus.vocabulary, pairs[order], count=k11[order], llr=scores[order])


def join_collocations(token_lists: Any, pairs: Any) -> Any:
    """Merge each of `pairs` into one token: united, states → united_states.

    `pairs` is a table from `collocations`, or a list of (first, second). Where two overlap, the
    left one is joined. Token lists give token lists, and a `Corpus` gives a `Corpus`.
    """
    corpus = Corpus.from_tokens(token_lists)
    known = _encode_pairs(pairs, corpus.vocabulary)
    phrases = corpus.vocabulary[known[:, 0]] + "_" + corpus.vocabulary[known[:, 1]]
    parts = []
    for block in corpus.iterate_blocks():
        starts = np.flatnonzero(block.mask_ngram_starts(2) & np.isin(block.ids, known[:, 0]))
        matches = find_rows(known, block.ids[np.add.outer(starts, [0, 1])])
        ids, is_second = block.ids.copy(), np.zeros(len(block.ids), dtype=bool)
        for start in starts[matches >= 0].tolist():
            is_second[start + 1] = not is_second[start]
        ids[starts[matches >= 0]] = len(corpus.vocabulary) + matches[matches >= 0]
        parts.append((ids[~is_second], block.drop(is_second).lengths))
    joined = Corpus.from_ids(parts, [*corpus.vocabulary, *phrases])
    return joined if isinstance(token_lists, Corpus) else list(joined)


def _count_tables(corpus: Corpus, min_count: int) -> tuple[np.ndarray, list[np.ndarray]]:
    pairs, counts = count_rows(corpus.ngrams(2))
    # Totals count positions in bigrams, not words: a document's last word is never a first.
    as_first, as_second = (np.bincount(ids, weights=counts).astype(int) for ids in pairs.T)
    frequent = np.flatnonzero(counts >= min_count)
    pairs, k11 = pairs[frequent], counts[frequent]
    k12, k21 = as_first[pairs[:, 0]] - k11, as_second[pairs[:, 1]] - k11
    return pairs, [k11, k12, k21, counts.sum() - k11 - k12 - k21]


def _build_frame(vocabulary: np.ndarray, pairs: np.ndarray, **columns: Any) -> pd.DataFrame:
    words = pd.Series(vocabulary, dtype=str).array
    first, second = words.take(pairs[:, 0]), words.take(pairs[:, 1])
    return pd.DataFrame({"first": first, "second": second, **columns}, copy=False)


def _encode_pairs(pairs: Any, vocabulary: np.ndarray) -> np.ndarray:
    """Return the distinct pairs whose words are both in the vocabulary, as sorted rows of ids."""
    if isinstance(pairs, pd.DataFrame) and {"first", "second"} <= set(pairs.columns):
        pairs = zip(pairs["first"].tolist(), pairs["second"].tolist())
    words: list[str] = []
    for pair in pairs:
        is_pair = isinstance(pair, TOKEN_LIST_TYPES) and len(pair) == 2
        if not is_pair or not all(isinstance(word, str) for word in pair):
            raise ValueError(
                f"pairs contains {pair!r}. Pass a table from collocations, "
                "or a list such as [('united', 'states')]."
            )
        words.extend(pair)
    ids = pd.Index(vocabulary, dtype=object).get_indexer(words).reshape(-1, 2)
    return count_rows(ids[(ids >= 0).all(axis=1)])[0]


def _validate_counts(name: str, cell: Any) -> np.ndarray:
    counts = np.asarray(cell, dtype=float)
    is_valid = (counts >= 0) & (counts <= MAX_ABS_VALUE)
    if not is_valid.all():
        raise ValueError(
            f"{name} contains {counts[~is_valid][0]:g}, but a count must be from 0 to "
            f"{MAX_ABS_VALUE:g}. Check how that cell is computed."
        )
    return counts
