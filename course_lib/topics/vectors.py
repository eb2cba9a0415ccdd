"""Convert documents to unit vectors: phrases, TF-IDF and SVD (lessons 05, 07 and 18)."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.embedding import TruncatedSVD
from course_lib.features import normalize
from course_lib.text import (
    Corpus,
    StopWords,
    TfidfVectorizer,
    collocations,
    join_collocations,
    resolve_stop_words,
)

MAX_PHRASES, MAX_DIMENSIONS = 1000, 40
SAMPLE_SIZE = 50_000  # more documents change the phrases and the SVD axes very little
# One letter, a common abbreviation, an ordinal, a time, or a long code. AI, 5G and CO2 are terms.
NON_TERM = re.compile(
    r"[^\u3040-\ud7af]|re|fw|cc|pm|ps|eg|ie|vs|\d+(?:st|nd|rd|th|[ap]m)|(?=.*\d\d|.{5}).*\d.*"
)
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between words.
UNSPACED_SCRIPT = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)"
)


class Weights(NamedTuple):
    """A sparse row for each document, and the term of each column."""

    matrix: sparse.csr_array
    terms: np.ndarray


def split_unspaced_scripts(documents: Any) -> Corpus:
    """Tokenise texts, and replace each run of a script without spaces by its character bigrams."""
    corpus = Corpus.from_documents(documents)
    if not UNSPACED_SCRIPT.search(" ".join(corpus.vocabulary)):
        return corpus
    replacements = []
    for token in corpus.vocabulary:
        parts = UNSPACED_SCRIPT.split(token)  # the runs are at the odd indices
        bigrams = [run[i : i + 2] for run in parts[1::2] for i in range(max(len(run) - 1, 1))]
        replacements.append([*filter(None, parts[::2]), *bigrams])
    tokens = Corpus.from_tokens(replacements).take(corpus.ids)
    return Corpus(tokens.ids, tokens.offsets[corpus.offsets], tokens.vocabulary)


def find_phrases(corpus: Corpus, stop_words: StopWords) -> pd.DataFrame:
    """Return the strongest collocations of two terms, in the columns `first` and `second`."""
    sample = corpus.take(sample_indices(len(corpus), SAMPLE_SIZE))
    pairs = collocations(sample, min_count=max(5, len(sample) // 2000), min_llr=50)
    words = pairs[["first", "second"]]
    candidates = set(words.to_numpy().flat)
    excluded = _find_non_terms(candidates, stop_words).union(
        filter(UNSPACED_SCRIPT.match, candidates)
    )
    return words[~words.isin(list(excluded)).any(axis=1)].head(MAX_PHRASES)


def join_phrases(documents: Any, stop_words: StopWords = "english") -> Corpus:
    """Return the documents with their strongest collocations as single tokens: natural_gas."""
    corpus = split_unspaced_scripts(documents)
    return join_collocations(corpus, find_phrases(corpus, stop_words))


def fit_vectorizer(corpus: Corpus, stop_words: StopWords) -> tuple[TfidfVectorizer, Weights]:
    """Return the fitted vectorizer of `weigh_terms`, and its result."""
    vectorizer = TfidfVectorizer(min_df=max(2, len(corpus) // 2000), sublinear_tf=True)
    terms_only = corpus.drop_words(_find_non_terms(corpus.vocabulary, stop_words))
    with suppress(ValueError):  # no term reaches min_df
        if (matrix := vectorizer.fit_transform(terms_only)).nnz:
            return vectorizer, Weights(matrix, vectorizer.get_feature_names_out())
    raise ValueError(
        f"The {len(corpus):,} documents have no words that some share and others lack, so "
        "there are no topics to find. Add more documents, or longer ones."
    )


def weigh_terms(documents: Any, stop_words: StopWords = "english") -> Weights:
    """Return TF-IDF weights (1 + ln tf) · ln(N / df) of the terms with df ≥ max(2, N / 2000)."""
    return fit_vectorizer(Corpus.from_documents(documents), stop_words)[1]


def fit_svd(matrix: Any, dimensions: int | None = None, min_dimensions: int = 1) -> TruncatedSVD:
    """Fit an SVD. For n rows, the default number of dimensions is 3∛n, and at most 40.

    With more dimensions, k-means depends more on its seed and forms a larger residual cluster.
    """
    if dimensions is None:
        dimensions = max(min(round(3 * matrix.shape[0] ** (1 / 3)), MAX_DIMENSIONS), min_dimensions)
    sample = matrix[sample_indices(matrix.shape[0], SAMPLE_SIZE)]
    return TruncatedSVD(min(dimensions, *sample.shape)).fit(sample)


def embed(matrix: Any, dimensions: int | None = None) -> np.ndarray:
    """Project each row onto the first SVD axes, and scale it to unit length."""
    return normalize(fit_svd(matrix, dimensions).transform(matrix))


def sample_indices(row_count: int, max_count: int) -> np.ndarray:
    """Return at most `max_count` evenly spaced row indices."""
    count = min(row_count, max_count)
    return np.arange(count) * row_count // max(count, 1)


def _find_non_terms(tokens: Any, stop_words: StopWords) -> frozenset[str]:
    # The words of a joined phrase have been checked already.
    return resolve_stop_words(stop_words).union(
        t for t in tokens if "_" not in t and NON_TERM.fullmatch(t)
    )
