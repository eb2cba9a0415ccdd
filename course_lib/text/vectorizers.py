"""Term counts and TF-IDF weights, one sparse row for each document (lessons 04 to 08)."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from course_lib.distance import normalize_rows
from course_lib.text.corpus import Corpus, decode_terms
from course_lib.text.packing import PADDING, count_rows, find_rows, find_run_bounds
from course_lib.text.stop_words import StopWords, resolve_stop_words
from course_lib.validation import convert_to_dense, validate_integer, validate_matrix


class Scheme(NamedTuple):
    """A term with count tf, found in df of N documents, has weight tf(tf) · idf(df, N)."""

    tf: Callable[[np.ndarray], np.ndarray]
    idf: Callable[[np.ndarray, int], np.ndarray]


SCHEMES = {
    "textbook": Scheme(tf=lambda tf: tf, idf=lambda df, N: np.log(N / df)),
    "sklearn": Scheme(tf=lambda tf: tf, idf=lambda df, N: 1 + np.log((N + 1) / (df + 1))),
    "mahout": Scheme(tf=np.sqrt, idf=lambda df, N: 1 + np.log(N / (df + 1))),
}
NORMS = {"l2": 2, "l1": 1}
# Memory grows with the square of the longest n-gram in a range.
MAX_NGRAM_LENGTH = 10


class CountVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Count terms in strings, token lists or a `Corpus`. Columns are in alphabetical order.

    ngram_range     (1, 1) for words, (1, 2) for words and bigrams, and so on up to 10
    min_df, max_df  keep terms found in at least, at most, this many documents; a float is a
                    fraction of the documents, so max_df=1 is one document and max_df=1.0 is all
    stop_words      "english", "french" or a list; they are removed before n-grams are formed

    `fit` sets `vocabulary_` (term → column) and `document_frequency_` (one for each column).
    """

    def __init__(
        self,
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        stop_words: StopWords = None,
    ) -> None:
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.stop_words = stop_words

    def fit(self, documents: Any, y: Any = None) -> Self:
        self.fit_transform(documents)
        return self

    def fit_transform(self, documents: Any, y: Any = None) -> sparse.csr_array:
        self._validate_parameters()
        stop_words = resolve_stop_words(self.stop_words)
        sizes = range(self.ngram_range[0], self.ngram_range[1] + 1)
        unfiltered = Corpus.from_documents(documents)
        corpus = unfiltered.drop_words(stop_words)
        _validate_has_terms(unfiltered, corpus, sizes.start)

        blocks = [_count_block(block, sizes) for block in corpus.iterate_blocks()]
        terms, _ = count_rows(np.concatenate([block_terms for block_terms, _ in blocks]))
        counts = _stack_blocks(blocks, terms)
        df = np.bincount(counts.indices)
        kept = self._select_terms(df, len(corpus))

        names = decode_terms(terms[kept], corpus.vocabulary)
        self.vocabulary_ = {term: column for column, term in enumerate(names)}
        self._terms, self._words = terms[kept], pd.Index(corpus.vocabulary, dtype=object)
        self._stop_words, self._sizes = stop_words, sizes
        self.document_frequency_, self.n_documents_ = df[kept], len(corpus)
        return counts if len(kept) == len(df) else counts[:, kept]

    def transform(self, documents: Any) -> sparse.csr_array:
        """Count the terms that `fit` kept, and ignore all others."""
        check_is_fitted(self)
        corpus = Corpus.from_documents(documents).drop_words(self._stop_words)
        fitted_ids = self._words.get_indexer(corpus.vocabulary)
        fitted_ids[fitted_ids < 0] = len(self._words)  # An unseen word gets an unused id.
        fitted_ids = np.append(fitted_ids, PADDING)
        blocks = [_count_block(block, self._sizes) for block in corpus.iterate_blocks()]
        return _stack_blocks([(fitted_ids[terms], counts) for terms, counts in blocks], self._terms)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the term of each column."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def _select_terms(self, df: np.ndarray, N: int) -> np.ndarray:
        """Return the columns whose document frequency is between min_df and max_df."""
        is_frequent = (df if isinstance(self.min_df, Integral) else df / N) >= self.min_df
        is_rare = (df if isinstance(self.max_df, Integral) else df / N) <= self.max_df
        if not is_frequent.any():
            raise ValueError(
                f"min_df={self.min_df} removed every term: the most frequent is in {df.max()} "
                f"of {N} documents. Lower min_df."
            )
        if not (is_frequent & is_rare).any():
            qualifier = "" if is_frequent.all() else f" that min_df={self.min_df} left"
            raise ValueError(
                f"max_df={self.max_df} removed every term{qualifier}: the least frequent is in "
                f"{df[is_frequent].min()} of {N} documents. Raise max_df."
            )
        return np.flatnonzero(is_frequent & is_rare)

    def _validate_parameters(self) -> None:
        sizes = self.ngram_range
        if not isinstance(sizes, tuple | list) or len(sizes) != 2:
            raise ValueError(f"ngram_range must be a pair such as (1, 2), not {sizes!r}.")
        validate_integer("ngram_range[0]", sizes[0])
        validate_integer("ngram_range[1]", sizes[1], at_least=sizes[0], at_most=MAX_NGRAM_LENGTH)
        for name, value in {"min_df": self.min_df, "max_df": self.max_df}.items():
            maximum = np.inf if isinstance(value, Integral) else 1
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value <= maximum:
                raise ValueError(f"{name}={value!r} must be an int ≥ 0 or a float from 0 to 1.")


class TfidfVectorizer(CountVectorizer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """`CountVectorizer`, with each count tf weighted by how few of the N documents have the term.

    scheme        "textbook"  tf · ln(N / df), so a term in every document has weight 0
                  "sklearn"   tf · (1 + ln((N + 1) / (df + 1)))
                  "mahout"    √tf · (1 + ln(N / (df + 1)))
    sublinear_tf  replaces tf (or √tf) with 1 + ln(tf)
    norm          "l2" or "l1" scales each nonzero row to norm 1; None leaves it unscaled

    `fit` also sets `idf_`, the second factor, for each column.
    """

    def __init__(
        self,
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        stop_words: StopWords = None,
        scheme: str = "textbook",
        norm: str | None = "l2",
        sublinear_tf: bool = False,
    ) -> None:
        super().__init__(ngram_range, min_df, max_df, stop_words)
        self.scheme = scheme
        self.norm = norm
        self.sublinear_tf = sublinear_tf

    def fit_transform(self, documents: Any, y: Any = None) -> sparse.csr_array:
        if self.scheme not in list(SCHEMES):
            raise ValueError(f"scheme={self.scheme!r} must be one of {', '.join(SCHEMES)}.")
        if self.norm not in [*NORMS, None]:
            raise ValueError(f"norm={self.norm!r} must be 'l2', 'l1' or None.")
        counts = super().fit_transform(documents)
        self.idf_ = SCHEMES[self.scheme].idf(self.document_frequency_, self.n_documents_)
        return self._apply_weights(counts)

    def transform(self, documents: Any) -> sparse.csr_array:
        return self._apply_weights(super().transform(documents))

    def _apply_weights(self, matrix: sparse.csr_array) -> sparse.csr_array:
        tf = 1 + np.log(matrix.data) if self.sublinear_tf else SCHEMES[self.scheme].tf(matrix.data)
        matrix.data = tf * self.idf_[matrix.indices]
        matrix.eliminate_zeros()
        return matrix if self.norm is None else normalize_rows(matrix, NORMS[self.norm])


def top_terms(weights: Any, terms: Any, n: int = 10) -> pd.Series:
    """Return the n largest positive weights of one row or centre, indexed by term.

    Weights that differ only by rounding are tied, and ties keep the order of `terms`.
    """
    validate_integer("n", n)
    shape, terms = np.shape(weights), np.asarray(terms, dtype=object)
    if terms.ndim != 1 or shape not in [(len(terms),), (1, len(terms))]:
        raise ValueError(
            f"weights has shape {shape} and terms has shape {terms.shape}. "
            "Pass one row, with the vectorizer's get_feature_names_out()."
        )
    row = weights if sparse.issparse(weights) else np.asarray(weights)
    row = convert_to_dense(validate_matrix(row.reshape(1, -1), "weights"))[0]
    positive = np.flatnonzero(row > 0)
    rounded = np.round(row[positive] / row.max(), 12)
    top = positive[np.argsort(-rounded, kind="stable")[:n]]
    return pd.Series(row[top], index=pd.Index(terms[top], name="term"), name="weight")


def _count_block(block: Corpus, sizes: range) -> tuple[np.ndarray, sparse.csc_array]:
    """Return the block's terms, as rows of ids, and its documents × terms counts."""
    parts = []
    for n in sizes:  # One row (term, document) for each occurrence.
        ngram_counts = np.maximum(block.lengths - (n - 1), 0)
        rows = np.full((ngram_counts.sum(), sizes[-1] + 1), PADDING, np.int32, order="F")
        rows[:, :n] = block.ngrams(n)
        rows[:, -1] = np.repeat(np.arange(len(block), dtype=np.int32), ngram_counts)
        parts.append(rows)
    distinct, counts = count_rows(np.concatenate(parts))
    # Sorted by term and then by document, these are the columns of a sparse matrix.
    bounds = find_run_bounds(distinct[:, :-1]).astype(np.int32)
    terms = distinct[bounds[:-1], :-1]
    entries = (counts.astype(np.int32), distinct[:, -1].copy(), bounds)
    return terms, sparse.csc_array(entries, shape=(len(block), len(terms)))


def _stack_blocks(blocks: list[tuple[np.ndarray, Any]], terms: np.ndarray) -> sparse.csr_array:
    """Stack the blocks' counts, with one column for each of `terms`."""
    parts = []
    for block_terms, counts in blocks:
        columns = find_rows(terms, block_terms).astype(np.int32)
        kept = counts[:, columns >= 0].tocsr()
        entries = (kept.data.astype(np.int64), columns[columns >= 0][kept.indices], kept.indptr)
        parts.append(sparse.csr_array(entries, shape=(kept.shape[0], len(terms))))
    return sparse.vstack(parts, format="csr")


def _validate_has_terms(unfiltered: Corpus, corpus: Corpus, min_length: int) -> None:
    if len(corpus) == 0:
        raise ValueError("There are no documents. Pass at least one; a generator works only once.")
    if unfiltered.ids.size == 0:
        raise ValueError("documents contains no words. Numbers and punctuation are not tokens.")
    if corpus.ids.size == 0:
        raise ValueError("stop_words removed every word. Use a shorter list, or None.")
    if corpus.lengths.max() < min_length:
        qualifier = " once stop_words are removed" if unfiltered.lengths.max() >= min_length else ""
        raise ValueError(f"No document has ngram_range[0]={min_length} words{qualifier}. Lower it.")
